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

# For each field of a request, the field of C's request that it fills, and its type.
_NUMBERS: dict[str, tuple[str, type]] = {
    **{key: (key, np.uint64) for key in ("source", "target", "actor", "source_actor")},
    **{key: (key, np.uint64) for key in ("source_id", "impact_detail")},
    **{key: ("number", np.uint64) for key in ("instance", "flight", "seed")},
    **{key: (key, np.float32) for key in ("value", "penetration", "shield_bypass")},
    **{key: (key, np.float32) for key in ("cooldown", "shared_cooldown", "charges")},
    "count": ("count", np.int64),
    "amount": ("value", np.float32),
    "crit_roll": ("roll", np.float32),
}
# For each field that takes a name, C's field and the kind of name.
_NAMES = {
    **{kind: ("id", kind) for kind in ("template", "attribute", "tag", "effect", "projectile")},
    "ability": ("id", "ability"),
    "definition": ("id", "damage"),
    "damage_type": ("damage_type", "tag"),
    "credited_ability": ("credited_ability", "ability"),
}
_VALUES = {"attributes": "attribute", "params": "param"}
_POINTS = {"position", "point", "direction", "origin", "impact", "impact_normal"}
_BIND_ACTOR, _UNBIND_ACTOR = (_native.REQUEST_KINDS[own] for own in ("BindActor", "UnbindActor"))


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
        if name == "actor" and self.kind in (_BIND_ACTOR, _UNBIND_ACTOR):
            self.fields["number"] = self.column(name, given, np.uint64)
            if self.kind == _BIND_ACTOR and not np.all(self.fields["number"]):
                raise ValueError("`actor` cannot be 0, which in an event is none")
        elif name in _NUMBERS:
            key, dtype = _NUMBERS[name]
            self.fields[key] = self.column(name, given, dtype)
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
        elif name in _POINTS:
            self.fields[name] = self.axes(name, given)
        elif name == "op":
            if given not in (ops := _native.OPS[self.kind]):
                raise UnknownName(f"there is no op `{given}`; expected {', '.join(ops)}")
            self.fields[name] = ops.index(given)
        elif name == "captured":
            self.fields[name] = given
        elif name == "snapshot":
            self.fields[name] = json.dumps(dict(given))


def single(request: Request[Any], *kinds: type) -> Columns:
    """The fields of a request that has no arrays. With `kinds`, it must be of one of them."""
    if kinds and not isinstance(request, kinds):
        raise TypeError(f"expected {' or '.join(kind.__name__ for kind in kinds)}")
    columns = Columns(request)
    if columns.rows is not None:
        raise TypeError("a request with arrays is for `apply_many` or `queue_many`")
    return columns
