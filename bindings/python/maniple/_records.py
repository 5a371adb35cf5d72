"""Results are dataclasses with keywords only, so that they can gain fields."""

from dataclasses import dataclass
from typing import TypeAlias, TypeVar, dataclass_transform

Point: TypeAlias = tuple[float, float, float]
Record = TypeVar("Record")


@dataclass_transform(kw_only_default=True)
def record(kind: type[Record]) -> type[Record]:
    """The native module makes it by its name in the package."""
    return dataclass(frozen=True, slots=True, kw_only=True)(kind)
