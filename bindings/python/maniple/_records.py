"""Results are dataclasses with keywords only, so that they can gain fields."""

from collections.abc import Iterable
from typing import Any, TypeVar

Record = TypeVar("Record")


def from_row(kind: type[Record], row: Iterable[Any]) -> Record:
    """A result from the native module's values, which are in the order of its fields."""
    return kind(**dict(zip(vars(kind)["__dataclass_fields__"], row, strict=True)))
