"""What a battle is made from, as plain values that a pickle can hold."""

import csv
import dataclasses
import io
import json
import math
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from . import _native
from ._arrays import integer, present
from .errors import UnknownName

Path: TypeAlias = str | os.PathLike[str]
Values: TypeAlias = Mapping[str, float | bool | str] | Iterable[str] | str


class Frame(Protocol):
    """A pandas data frame."""

    def notna(self) -> Any: ...


Rosters: TypeAlias = Path | Frame | Mapping[str, Path | Frame]


@dataclasses.dataclass(frozen=True)
class Origin:
    text: "_native._Text | None"
    """`None` for the demo."""
    rosters: tuple[tuple[str, str, bytes], ...] = ()
    settings: tuple[str, ...] = ()
    scale: float = 1.0
    duel: tuple[str, str] | None = None
    side: int | None = None
    budget: float | None = None

    def source(self) -> _native.Source:
        return _native.Source(*(getattr(self, field.name) for field in dataclasses.fields(self)))

    def changed(self, values: Values | None, roster: Rosters | None) -> Self:
        """With more values, and other rosters."""
        rosters = {own[0]: own for own in (*self.rosters, *self._rosters(roster))}
        settings = (*self.settings, *_settings(values))
        return dataclasses.replace(self, rosters=tuple(rosters.values()), settings=settings)

    def sized(self, duel: tuple[str, str] | None, side: int | None, budget: float | None) -> Self:
        """With the size of a duel, or of each in a matrix."""
        if side is not None and budget is not None:
            raise ValueError("give a `side` or a `budget`, and not both")
        if side is not None and not 1 <= (side := integer("side", side)) < 2**32:
            raise ValueError(f"`side` must be from 1 to {2**32 - 1}")
        if budget is not None and not 0 < (budget := float(present("budget", budget))) < math.inf:
            raise ValueError("`budget` must be above 0")
        return dataclasses.replace(self, duel=duel, side=side, budget=budget)

    def _rosters(self, given: Rosters | None) -> list[tuple[str, str, bytes]]:
        if given is None:
            return []
        names = [] if self.text is None else _native.roster_names(self.text)
        known = ", ".join(f"`{name}`" for name in names) or "none"
        if not isinstance(given, Mapping):
            if len(names) != 1:
                raise ValueError(f"one `roster` needs a battle with one roster; this has {known}")
            given = {names[0]: given}
        for name in given:
            if name not in names:
                raise UnknownName(f"there is no roster `{name}`; the battle has {known}")
        return [(name, *_contents(name, own)) for name, own in given.items()]


def text_of_dict(table: Mapping[str, Any]) -> str:
    """The JSON of a file, which may have been given with NumPy's numbers and arrays."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return present("a value", value).tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"a file cannot hold a {type(value).__name__}")

    if not isinstance(table, Mapping):
        raise TypeError(f"expected a dictionary, not {type(table).__name__}")
    return json.dumps(table, default=plain, indent=1, ensure_ascii=False, allow_nan=False)


def _settings(values: Values | None) -> list[str]:
    if isinstance(values, str):
        return [values]
    if not hasattr(values, "items"):
        return [] if values is None else list(values)
    return [_setting(key, value) for key, value in values.items()]  # type: ignore[union-attr]


def _setting(key: str, value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        value = str(value).lower()
    elif not isinstance(value, str):
        if not hasattr(present(key, value), "__float__"):
            raise TypeError(f"`{key}` takes a number, a flag or text, not {type(value).__name__}")
        value = repr(float(value))
    # The space keeps the last sign of a name out of the operator.
    return f"{key} {value}" if value.lstrip().startswith(("+=", "-=")) else f"{key} ={value}"


def _contents(name: str, given: Any) -> tuple[str, bytes]:
    """What errors call a roster, and the bytes of its file."""
    if isinstance(given, str | os.PathLike):
        with open(given, "rb") as file:
            # One more than the limit shows that it is past it.
            return os.fspath(given), file.read(_native.MOST_BYTES + 1)
    if not hasattr(given, "notna") or not hasattr(given, "columns"):
        raise TypeError(f"a roster is a path or a pandas DataFrame, not {type(given).__name__}")
    if levels := [own for own in given.index.names if own is not None and own not in given.columns]:
        given = given.reset_index(levels)
    text = io.StringIO()
    sheet = csv.writer(text, quoting=csv.QUOTE_ALL)
    sheet.writerow(given.columns)
    for row, filled in zip(given.astype(object).to_numpy(), given.notna().to_numpy(), strict=True):
        sheet.writerow(_cell(cell) if has else "" for cell, has in zip(row, filled, strict=True))
    # The byte order mark overrules the roster's `encoding`.
    return f"<{name}>", text.getvalue().encode("utf-8-sig")


def _cell(value: Any) -> str:
    if value is np.ma.masked:
        return ""
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return "|".join(map(str, present("a cell", value)))
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value):
        # With no decimal mark, a number reads the same whatever the roster's `decimal`.
        whole, _, fraction = format(Decimal(str(value)), "f").partition(".")
        fraction = fraction.rstrip("0")
        return f"{int(whole + fraction)}e-{len(fraction)}" if fraction else whole
    return str(value)
