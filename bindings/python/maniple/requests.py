"""Requests. For `apply_many` and `queue_many`, any number or id may be an array."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Literal, SupportsFloat, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import CapturedSource
from .outcomes import AttributeOutcome, DamageOutcome, TagOutcome

Integers = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]
Floats = SupportsFloat | Sequence[SupportsFloat] | NDArray[np.number[Any]]
Named = str | Integers
"""A name, or ids from `World.id`."""
Values = Mapping[str, Floats]

Result_co = TypeVar("Result_co", covariant=True)


class Request(Generic[Result_co]):
    """The base of all requests. Its parameter is what `World.apply` returns."""


@dataclass(eq=False, kw_only=True)
class _Impact:
    impact: ArrayLike | None = None
    impact_normal: ArrayLike | None = None
    impact_detail: Integers | None = None


@dataclass(eq=False, kw_only=True)
class _Context(_Impact):
    crit_roll: Floats | None = None
    params: Values | None = None
    source_id: Integers | None = None
    source_actor: Integers | None = None
    credited_ability: Named | None = None
    origin: ArrayLike | None = None


@dataclass(eq=False)
class Spawn(Request[int]):
    """Makes an entity. `attributes` replace the template's start values."""

    template: Named
    _: KW_ONLY
    position: ArrayLike | None = None
    attributes: Values | None = None


@dataclass(eq=False)
class Destroy(Request[None]):
    """Removes an entity."""

    target: Integers


@dataclass(eq=False)
class SetPosition(Request[None]):
    """Moves an entity."""

    target: Integers
    position: ArrayLike


@dataclass(eq=False)
class AddAttribute(Request[None]):
    """Gives an entity an attribute."""

    target: Integers
    attribute: Named
    value: Floats


@dataclass(eq=False)
class RemoveAttribute(Request[None]):
    """Takes an attribute from an entity."""

    target: Integers
    attribute: Named


@dataclass(eq=False)
class BindActor(Request[None]):
    """Ties a number of yours, other than 0, to an entity."""

    actor: Integers
    target: Integers


@dataclass(eq=False)
class UnbindActor(Request[None]):
    """Undoes `BindActor`."""

    actor: Integers


@dataclass(eq=False)
class ChangeAttribute(Request[AttributeOutcome]):
    """Writes an attribute's base."""

    target: Integers
    attribute: Named
    op: Literal["add", "set", "multiply"]
    value: Floats


@dataclass(eq=False)
class ChangeTag(Request[TagOutcome]):
    """Adds counts of a tag, or removes them if `count` is negative."""

    target: Integers
    tag: Named
    count: Integers = 1


@dataclass(eq=False)
class ApplyEffect(Request[int], _Context):
    """Applies an effect to a `target`, a `point` or an `actor`. The result is its instance, or 0."""

    effect: Named
    target: Integers | None = None
    _: KW_ONLY
    source: Integers | None = None
    point: ArrayLike | None = None
    actor: Integers | None = None


@dataclass(eq=False)
class RemoveEffect(Request[None]):
    """Ends an effect instance. The `target` can be 0, as it is for a zone."""

    target: Integers
    instance: Integers


@dataclass(eq=False)
class Damage(Request[DamageOutcome], _Context):
    """A hit."""

    definition: Named
    target: Integers
    amount: Floats
    _: KW_ONLY
    source: Integers | None = None
    penetration: Floats | None = None
    shield_bypass: Floats | None = None
    damage_type: Named | None = None
    captured: CapturedSource | None = None


@dataclass(eq=False)
class Launch(Request[int], _Context):
    """Launches a projectile at a `target` or a `point`, or in a `direction`. The result is its flight."""

    projectile: Named
    source: Integers
    target: Integers | None = None
    _: KW_ONLY
    point: ArrayLike | None = None
    direction: ArrayLike | None = None


@dataclass(eq=False)
class ReportImpact(Request[None], _Impact):
    """Says that your physics has landed a flight."""

    flight: Integers
    target: Integers | None = None


@dataclass(eq=False)
class CancelFlight(Request[None]):
    """Ends a flight."""

    flight: Integers


@dataclass(eq=False)
class Grant(Request[None]):
    """Gives an entity an ability."""

    source: Integers
    ability: Named
    _: KW_ONLY
    params: Values | None = None


@dataclass(eq=False)
class Revoke(Request[None]):
    """Takes an ability from an entity."""

    source: Integers
    ability: Named


@dataclass(eq=False)
class Activate(Request[int], _Context):
    """Uses an ability. The result is its lifecycle."""

    source: Integers
    ability: Named
    _: KW_ONLY
    target: Integers | None = None
    point: ArrayLike | None = None
    direction: ArrayLike | None = None


@dataclass(eq=False)
class ChangeAbility(Request[None]):
    """Changes the seconds that are left of an ability's cooldowns, its charges or its parameters."""

    source: Integers
    ability: Named
    op: Literal["add", "set", "multiply", "at_least"]
    _: KW_ONLY
    cooldown: Floats | None = None
    shared_cooldown: Floats | None = None
    charges: Floats | None = None
    params: Values | None = None


@dataclass(eq=False)
class Cancel(Request[None]):
    """Ends an entity's cast or channel."""

    source: Integers


@dataclass(eq=False)
class Interrupt(Request[None]):
    """Ends an entity's cast or channel, if that is interruptible."""

    source: Integers


@dataclass(eq=False)
class RestoreState(Request[None]):
    """Gives an entity the state from `World.snapshot`."""

    target: Integers
    snapshot: Mapping[str, Any]


@dataclass(eq=False)
class RestoreAttributes(Request[None]):
    """Sets the bases of several attributes at once."""

    target: Integers
    attributes: Values


@dataclass(eq=False)
class SetSeed(Request[None]):
    """Sets the seed of the world's rolls."""

    seed: Integers
