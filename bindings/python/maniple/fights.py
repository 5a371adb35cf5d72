"""One fight, step by step."""

import json
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Rows, integer
from .errors import UnknownName
from .orders import Attack, Move, Order, Resume, Use, Wait
from .world import World

UNIT_DTYPE = np.dtype(
    [
        ("entity", "u8"),
        ("army", "u4"),
        ("team", "u4"),
        ("template", "u4"),
        ("summoned", "?"),
        ("fallen", "?"),
    ],
    align=True,
)
"""The rows of `Fight.units`."""

_KINDS = {Wait: "wait", Move: "move", Attack: "attack", Use: "use", Resume: "resume"}


class Fight:
    """One run of a battle, from `Battle.start`."""

    def __init__(self, native: _native.Fight, world: World, armies: list[str]) -> None:
        self._fight = native
        self.world = world
        """The fight's own world. Read it, listen to it and send it requests, but do not tick it."""
        self.armies = armies
        """The armies' names, in the file's order."""

    def __repr__(self) -> str:
        return f"<maniple.Fight of {', '.join(self.armies)}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a fight cannot be copied; start its battle with the same seed and orders")

    def step(self, ticks: int = 1) -> bool:
        """Lets units take their turns and runs a tick, so many times. False if it was already over."""
        if (ticks := integer("ticks", ticks)) < 1:
            raise ValueError("`ticks` must be at least 1")
        ran = 0
        while ran < ticks and self._fight.step():
            ran += 1
        return ran > 0

    def finish(self) -> dict[str, Any]:
        """Steps to the end, and gives the `result`."""
        while self._fight.step():
            pass
        return self.result()

    @property
    def ending(self) -> str | None:
        """`"victory"`, `"draw"` or `"time_out"`, or `None` while the fight goes on."""
        return self._fight.ending()

    def result(self) -> dict[str, Any]:
        """How the fight stands, as `Battle.fight` gives it. It hashes the whole world."""
        result: dict[str, Any] = json.loads(self._fight.result())
        return result

    def units(self) -> NDArray[np.void]:
        """Every unit that has come so far, in that order, as an array of `UNIT_DTYPE`.

        `army` is a place in `armies`, and `team` that of the team's first army.
        """
        names = UNIT_DTYPE.names or ()
        numbers = np.frombuffer(self._fight.units(), np.uint64).reshape(-1, len(names))
        units = np.zeros(len(numbers), UNIT_DTYPE)
        for name, column in zip(names, numbers.T, strict=True):
            units[name] = column
        return units

    def survivors(self, army: str | int) -> NDArray[np.uint64]:
        """The units of an army, given by name or by place, that have come and not fallen."""
        return np.frombuffer(self._fight.survivors(place_of(army, self.armies)), np.uint64)

    def order(self, order: Order) -> None:
        """Gives each unit in `order` its row of it. If one row is refused, they all are."""
        self._fight.give_orders(self._columns(order))

    def can_obey(self, order: Order) -> NDArray[np.bool_]:
        """Whether each row of `order` would make its unit act now."""
        return np.frombuffer(self._fight.can_obey(self._columns(order)), np.bool_)

    def _columns(self, order: Order) -> "_native._Orders":
        kind = next((name for own, name in _KINDS.items() if isinstance(order, own)), None)
        if kind is None:
            raise TypeError(f"expected an order, not {type(order).__name__}")
        rows, ability = Rows(), getattr(order, "ability", 0)
        target, point = getattr(order, "target", None), getattr(order, "point", None)
        columns = [
            rows.column("unit", order.unit, np.uint64),
            rows.column("target", 0 if target is None and kind != "attack" else target, np.uint64),
            self.world.id("ability", ability)
            if isinstance(ability, str)
            else rows.column("ability", ability, np.uint32),
        ]
        axes = None if point is None and kind != "move" else rows.axes("point", point)
        return kind, rows.count, columns, axes


def place_of(army: str | int, armies: list[str]) -> int:
    """The place in `armies` of one that is given by name, whatever its case, or by place."""
    for place, name in enumerate(armies):
        if (
            army.lower() == name.lower()
            if isinstance(army, str)
            else integer("army", army) == place
        ):
            return place
    raise UnknownName(f"there is no army `{army}`; expected one of {', '.join(armies)}")
