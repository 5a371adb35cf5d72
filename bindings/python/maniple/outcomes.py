"""What came of a request, a tick or a patch."""

from ._records import Point, record


@record
class Context:
    """What was attached to a request."""

    source_actor: int | None
    source_id: int | None
    credited_ability: str | None
    params: dict[str, float]
    point: Point | None
    direction: Point | None
    origin: Point | None
    impact: Point | None
    impact_normal: Point | None
    impact_detail: int | None


@record
class AttributeOutcome:
    """An attribute's value before and after a write."""

    old: float
    new: float


@record
class TagOutcome:
    """A tag's count before and after a change."""

    old: int
    new: int


@record
class EffectOutcome:
    """What came of an effect. `disposition` says how it stacked."""

    effect: str
    applied: bool
    instance: int | None
    disposition: str | None
    stacks: int


@record
class StageOutcome:
    """What one damage stage did. `effect` brought it, unless it is the definition's."""

    place: int
    effect: str | None
    op: str
    by: float
    before: float
    after: float


@record
class DamageOutcome:
    """All that a hit did, from the amount that was `requested` to the final `damage`."""

    target: int
    source: int | None
    source_actor: int | None
    target_actor: int | None
    definition: str
    damage_type: str | None
    ability: str | None
    effect: str | None
    instance: int | None
    flight: int | None
    position: Point | None
    requested: float
    power: float
    crit_chance: float
    crit_multiplier: float
    critical: bool
    pre_mitigation: float
    mitigation: float
    damage: float
    shield_before: float
    shield_after: float
    shield_damage: float
    health_before: float
    health_after: float
    health_damage: float
    overkill: float
    killed: bool
    death_tag_added: bool
    death_policy: str
    death: str
    death_id: int | None
    stages: list[StageOutcome]
    """Empty until `World.set_stage_listing`."""
    context: Context | None


@record
class TickReport:
    """How a tick's work was done. `operations` and `seconds` go by phase."""

    tick: int
    operations: dict[str, int]
    seconds: dict[str, float]
    planned_ahead: int
    planned_again: int
    refused: int


@record
class PatchReport:
    """What new rules did to a world or a save. Each name comes after its kind."""

    summary: str
    added: list[tuple[str, str]]
    changed: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    entities_updated: int
    effects_updated: int
    effects_left: int
    dropped: int
