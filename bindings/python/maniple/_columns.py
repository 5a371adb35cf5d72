"""Checks the fields of a request, and gives them the types that the native module reads."""

import dataclasses
import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import Rows
from .errors import UnknownName
from .requests import Request

# For each field of a request, its key in the native module and its type.
_NUMBERS: dict[str, tuple[str, type]] = {
    "source": ("source", np.uint64),
    "target": ("target", np.uint64),
    "source_id": ("source_id", np.uint64),
    "actor": ("number", np.uint64),
    "instance": ("number", np.uint64),
    "flight": ("number", np.uint64),
    "seed": ("number", np.uint64),
    "count": ("count", np.int64),
    "amount": ("value", np.float32),
    "value": ("value", np.float32),
    "penetration": ("penetration", np.float32),
    "crit_roll": ("crit_roll", np.float32),
    "shield_bypass": ("shield_bypass", np.float32),
}
# The same with the kind of name.
_NAMES = {
    **{kind: ("id", kind) for kind in ("template", "attribute", "tag", "effect", "projectile")},
    "ability": ("id", "ability"),
    "definition": ("id", "damage"),
    "damage_type": ("damage_type", "tag"),
}
_VALUES = {"attributes": "attribute", "params": "param"}
_BIND_ACTOR = _native.REQUEST_KINDS["BindActor"]


@functools.lru_cache
def _shape(request: type) -> tuple[int, list[tuple[str, bool]]]:
    """The kind of a class of request, and its fields with whether each is optional."""
    names = [base.__name__ for base in request.__mro__]
    kinds = [_native.REQUEST_KINDS[name] for name in names if name in _native.REQUEST_KINDS]
    if not kinds or not dataclasses.is_dataclass(request):
        raise TypeError(f"expected a request, not {names[0]}")
    return kinds[0], [(field.name, field.default is None) for field in dataclasses.fields(request)]


class Columns(Rows):
    """One request's fields."""

    def __init__(self, request: Request[Any], rows: int | None = None) -> None:
        kind, fields = _shape(type(request))  # type: ignore[arg-type]
        super().__init__(rows)
        self.kind: int = kind
        self.fields: dict[str, Any] = {}
        for name, optional in fields:
            given = getattr(request, name)
            if given is not None or not optional:
                self._add(name, given)

    def _add(self, name: str, given: Any) -> None:
        if name in _NUMBERS:
            key, dtype = _NUMBERS[name]
            self.fields[key] = self.column(name, given, dtype)
            if name == "actor" and self.kind == _BIND_ACTOR and not np.all(self.fields[key]):
                raise ValueError("`actor` cannot be 0, which in an event is none")
        elif name in _NAMES:
            key, kind = _NAMES[name]
            named = given if isinstance(given, str) else self.column(name, given, np.uint32)
            self.fields[key] = (kind, named)
        elif name in _VALUES:
            if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
                raise TypeError(f"`{name}` must map names to numbers")
            self.fields["values"] = [
                ((_VALUES[name], key), self.column(key, value, np.float32))
                for key, value in given.items()
            ]
        elif name == "position":
            self.fields.update(zip("xyz", self.axes(name, given), strict=True))
        elif name == "op":
            if given not in _native.OPS:
                raise UnknownName(f"there is no op `{given}`; expected {', '.join(_native.OPS)}")
            self.fields[name] = _native.OPS[given]
        elif name == "snapshot":
            self.fields[name] = json.dumps(dict(given))
