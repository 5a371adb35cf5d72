"""Orders for the units of a `Fight`. Any unit, target, ability or point may be an array."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from .requests import Integers, Named


@dataclass(eq=False)
class Order:
    """The base of all orders. A unit obeys in its own turns, until it gets another."""

    unit: Integers


@dataclass(eq=False)
class Wait(Order):
    """Do nothing."""


@dataclass(eq=False)
class Move(Order):
    """Walk to a point, and wait there."""

    point: ArrayLike


@dataclass(eq=False)
class Attack(Order):
    """Fight this enemy, with the abilities and the attack that the battle gives the unit."""

    target: Integers


@dataclass(eq=False)
class Use(Order):
    """Walk into range, and use an ability whenever it is ready."""

    ability: Named
    _: KW_ONLY
    target: Integers | None = None
    point: ArrayLike | None = None


@dataclass(eq=False)
class Resume(Order):
    """Do what the battle's file says again."""
