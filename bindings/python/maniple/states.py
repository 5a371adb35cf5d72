"""What a world shows. Times are in seconds, and a `time_left` of `None` never ends."""

from ._records import Point, record
from .outcomes import Context


@record
class AbilityState:
    """An ability that an entity has. `cooldown` and `recharge` are what is left of their lengths."""

    name: str
    cooldown: float
    cooldown_length: float
    charges: int | None
    recharge: float | None
    recharge_length: float | None
    lifecycle: int | None


@record
class EffectState:
    """An instance of a persistent effect. `shield` is what is left of its own."""

    name: str
    instance: int
    source: int | None
    stacks: int
    time_left: float | None
    duration: float | None
    shield: float | None
    suspended: bool
    expiring: bool


@record
class CastState:
    """A cast or a channel that is under way. The times are those of its `stage`."""

    lifecycle: int
    ability: str
    target: int | None
    stage: str
    time_left: float
    duration: float
    pulses: int
    context: Context | None


@record
class UnitState:
    """All that an entity has one of. `owner` and `time_left` are a summon's."""

    template: str
    position: Point | None
    radius: float
    life: float | None
    dead: bool
    awaiting_destruction: bool
    owner: int | None
    time_left: float | None
    move_goal: Point | None
    move_time_left: float | None
    cast: CastState | None


@record
class ZoneState:
    """A persistent effect on the ground."""

    name: str
    instance: int
    source: int | None
    point: Point
    radius: float | None
    time_left: float | None
    duration: float | None


@record
class FlightState:
    """A projectile in flight. It is aimed at a `target` or at a `point`."""

    name: str
    flight: int
    source: int
    target: int | None
    position: Point
    point: Point | None


@record
class Estimate:
    """What a formula or a hit can come to."""

    least: float
    mean: float
    greatest: float


@record
class Preview:
    """What an activation would do. If it would be refused, `fault` and `refusal` say why."""

    fault: str | None
    refusal: str | None
    costs: dict[str, float]
    range: float | None
    cast_time: float
    cooldown: float
    damage: Estimate | None


@record
class ModifierState:
    """One modifier. It is part of the value if its `standing` is `"counts"`."""

    effect: str
    instance: int
    source: int | None
    stacks: int
    op: str
    magnitude: float | None
    standing: str


@record
class Breakdown:
    """An attribute's base, its modifiers in their order, its bounds, and the value that they give."""

    base: float
    modifiers: list[ModifierState]
    min: float | None
    max: float | None
    value: float
