"""Checks the fields of a request, and gives them the types that the native module reads."""

import dataclasses
import functools
import json
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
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


def array(name: str, given: Any, dtype: Any) -> NDArray[Any]:
    """`given` as an array of `dtype`, copied only if it must be. No integer changes its value."""
    if type(given) is np.ndarray and given.dtype == dtype and given.flags.aligned:
        return given
    found = np.asarray(given)
    whole = dtype is not np.float32
    if whole and found.dtype.kind in "fO" and not hasattr(given, "dtype"):
        # NumPy makes floats of a list that mixes signed and unsigned integers.
        try:
            items = [operator.index(item) for item in np.asarray(given, object).flat]
        except TypeError:
            raise TypeError(f"`{name}` must be integers") from None
        found = np.array(items, object).reshape(found.shape)
    elif found.dtype.kind not in ("iu" if whole else "iuf"):
        raise TypeError(f"`{name}` must be {'integers' if whole else 'numbers'}, not {found.dtype}")
    if whole and found.size and not np.can_cast(found.dtype, dtype):
        limits = np.iinfo(dtype)
        if int(found.min()) < limits.min or int(found.max()) > limits.max:
            raise ValueError(f"`{name}` must be from {limits.min} to {limits.max}")
    return np.require(found, dtype, "A")


def entities(given: Any) -> NDArray[np.uint64]:
    found = array("entities", given, np.uint64)
    if found.ndim != 1:
        raise ValueError(f"`entities` must have one dimension, not {found.ndim}")
    return found


@functools.lru_cache
def _shape(request: type) -> tuple[int, list[tuple[str, bool]]]:
    """The kind of a class of request, and its fields with whether each is optional."""
    names = [base.__name__ for base in request.__mro__]
    kinds = [_native.REQUEST_KINDS[name] for name in names if name in _native.REQUEST_KINDS]
    if not kinds or not dataclasses.is_dataclass(request):
        raise TypeError(f"expected a request, not {names[0]}")
    return kinds[0], [(field.name, field.default is None) for field in dataclasses.fields(request)]


class Columns:
    """One request's fields. `rows` is the length of its arrays, or `None` if it has none."""

    def __init__(self, request: Request[Any], rows: int | None = None) -> None:
        kind, fields = _shape(type(request))  # type: ignore[arg-type]
        if rows is not None and operator.index(rows) < 0:
            raise ValueError("`count` cannot be negative")
        self.kind: int = kind
        self.rows: int | None = rows
        self.fields: dict[str, Any] = {}
        for name, optional in fields:
            given = getattr(request, name)
            if given is not None or not optional:
                self._add(name, given)

    def _add(self, name: str, given: Any) -> None:
        if name in _NUMBERS:
            key, dtype = _NUMBERS[name]
            self.fields[key] = self._column(name, given, dtype)
            if name == "actor" and self.kind == _BIND_ACTOR and not np.all(self.fields[key]):
                raise ValueError("`actor` cannot be 0, which in an event is none")
        elif name in _NAMES:
            key, kind = _NAMES[name]
            named = given if isinstance(given, str) else self._column(name, given, np.uint32)
            self.fields[key] = (kind, named)
        elif name in _VALUES:
            if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
                raise TypeError(f"`{name}` must map names to numbers")
            self.fields["values"] = [
                ((_VALUES[name], key), self._column(key, value, np.float32))
                for key, value in given.items()
            ]
        elif name == "position":
            points = array(name, given, np.float32)
            if points.ndim > 2 or points.shape[-1:] != (3,):
                raise ValueError(f"`position` must have shape (3,) or (n, 3), not {points.shape}")
            for key, axis in zip("xyz", points.T, strict=True):
                self.fields[key] = self._column(name, axis, np.float32)
        elif name == "op":
            if given not in _native.OPS:
                raise UnknownName(f"there is no op `{given}`; expected {', '.join(_native.OPS)}")
            self.fields[name] = _native.OPS[given]
        elif name == "snapshot":
            self.fields[name] = json.dumps(dict(given))

    def _column(self, name: str, given: Any, dtype: Any) -> Any:
        if type(given) is float and dtype is np.float32:
            return given
        found = array(name, given, dtype)
        if found.ndim == 0:
            return found.item()
        if found.ndim > 1:
            raise ValueError(f"`{name}` must have one dimension, not {found.ndim}")
        if self.rows not in (None, len(found)):
            raise ValueError(f"`{name}` has {len(found)} items, but there are {self.rows} rows")
        self.rows = len(found)
        return found
