"""Checks numbers and arrays, and gives them the types that the native module reads."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PLAIN = {int, float, bool, np.uint64, np.uint32, np.int64, np.float32, np.float64, str}


def _has_gaps(given: Any) -> bool:
    if type(given) in _PLAIN or type(given) is np.ndarray and given.dtype != object:
        return False
    if isinstance(given, np.ma.MaskedArray):
        return bool(np.ma.flatten_mask(np.ma.getmaskarray(given).ravel()).any())
    if isinstance(given, list | tuple | np.ndarray):
        items = given.ravel() if isinstance(given, np.ndarray) else given
        return not _PLAIN.issuperset(map(type, items)) and any(map(_has_gaps, items))
    # pandas, whose columns with NumPy's own types have no mask.
    if hasattr(given, "isna") and not isinstance(getattr(given, "dtype", None), np.dtype):
        return bool(np.any(np.asarray(given.isna())))
    # Arrow and Polars.
    nulls = getattr(given, "null_count", 0)
    return bool(np.any(np.asarray(nulls() if callable(nulls) else nulls))) or (
        type(given).__name__ == "NAType"
    )


def present(name: str, given: Any) -> Any:
    """`given`, unless it has an item that is masked or missing. NumPy would read that as a number."""
    if _has_gaps(given):
        raise ValueError(
            f"`{name}` has masked or missing items; fill them, or leave their rows out"
        )
    return given


def integer(name: str, given: Any) -> int:
    return operator.index(present(name, given))


def array(name: str, given: Any, dtype: Any) -> NDArray[Any]:
    """`given` as an array of `dtype`, copied only if it must be. No integer changes its value."""
    if type(given) is np.ndarray and given.dtype == dtype and given.flags.aligned:
        return given
    found = np.asarray(present(name, given))
    whole = np.dtype(dtype).kind != "f"
    if found.dtype == object and hasattr(given, "isna"):
        # A pandas column that could have gaps, and has none.
        found = np.array(found.tolist(), object if whole else None)
    if whole and (found.dtype == object or found.dtype.kind == "f" and not hasattr(given, "dtype")):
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


class Rows:
    """Arguments that each have one value for all rows, or an array with one for each."""

    def __init__(self, rows: int | None = None) -> None:
        if rows is not None and (rows := integer("count", rows)) < 0:
            raise ValueError("`count` cannot be negative")
        self.rows = rows
        """The length of the arrays, or `None` if there has been none."""

    @property
    def count(self) -> int:
        return 1 if self.rows is None else self.rows

    def column(self, name: str, given: Any, dtype: Any) -> Any:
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

    def axes(self, name: str, given: Any) -> list[Any]:
        """The three columns of one point or of many."""
        points = array(name, given, np.float32)
        if points.ndim > 2 or points.shape[-1:] != (3,):
            raise ValueError(f"`{name}` must have shape (3,) or (n, 3), not {points.shape}")
        return [self.column(name, axis, np.float32) for axis in points.T]
