"""Events: rows of numbers in the log, and objects in a listener."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from .outcomes import AttributeOutcome, Context, DamageOutcome, EffectOutcome, TagOutcome

EVENT_KINDS = tuple(_native.EVENT_KINDS)
"""The name of each number in the field `kind`."""
PHASES = tuple(_native.PHASES)
"""The name of each number in the field `phase`."""
FAULTS = dict(_native.FAULTS)
"""The name of each number in the field `status`, but for 0, which is success."""
EVENT_DTYPE = np.dtype(
    {
        "names": [name for name, _, _ in _native.EVENT_FIELDS],
        "formats": [layout for _, layout, _ in _native.EVENT_FIELDS],
        "offsets": [offset for _, _, offset in _native.EVENT_FIELDS],
        "itemsize": _native.EVENT_SIZE,
    }
)
"""The rows of `World.drain_events`."""

_SUBJECTS = {
    "entity_spawned": "template",
    "entity_killed": "damage",
    "impact_failed": "projectile",
    "zone_opened": "effect",
    "zone_closed": "effect",
    "move_started": "effect",
}


def subject(kind: str) -> str:
    """The kind of name that the `id` of such an event stands for, if it has one."""
    return _SUBJECTS.get(kind, kind.partition("_")[0])


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """A row of the log with its numbers named. `name` stands for `id`, and `fault` for `status`."""

    kind: str
    phase: str | None
    tick: int
    request: int
    entity: int
    source: int
    handle: int
    number: int
    source_id: int
    name: str | None
    ability: str | None
    fault: str | None
    detail: str | None
    before: float
    after: float
    damage: float
    shield_damage: float
    overkill: float
    position: tuple[float, float, float]
    critical: bool
    killed: bool
    outcome: DamageOutcome | AttributeOutcome | TagOutcome | EffectOutcome | None
    """All that came of a hit, or of a queued request that has completed."""
    context: Context | None
    """What was attached to the request behind a hit, a kill or a committed ability."""


def decode(parts: "_native._Event", name: Callable[[str, int], str]) -> Event:
    """Names the numbers of one event."""
    raw, outcome, context = parts
    values = np.frombuffer(raw, EVENT_DTYPE).item()
    row: dict[str, Any] = dict(zip(EVENT_DTYPE.names or (), values, strict=True))
    kind, phase, id_, ability = EVENT_KINDS[row["kind"]], row["phase"], row["id"], row["ability"]
    details = _native.DETAILS.get(kind)
    row.update(
        kind=kind,
        phase=None if phase == _native.NONE else PHASES[phase],
        name=None if id_ == _native.NONE else name(subject(kind), id_),
        ability=None if ability == _native.NONE else name("ability", ability),
        fault=FAULTS.get(row["status"]),
        detail=details[row["detail"]] if details else None,
        position=tuple(row["position"].tolist()),
    )
    del row["id"], row["status"]
    return Event(**row, outcome=outcome, context=context)
