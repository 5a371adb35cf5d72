"""A deterministic combat engine for hundreds of thousands of entities.

`maniple.frames` needs the extra `pandas`, `maniple.cluster` the extra `dask`, and
`maniple.environment` the extra `pettingzoo`.
"""

from . import _native
from .battles import Battle, study_each
from .errors import DefinitionError, Error, Refused, SaveError, UnknownName, WorldBusy
from .events import EVENT_DTYPE, EVENT_KINDS, FAULTS, PHASES, Event
from .fights import UNIT_DTYPE, Fight
from .orders import Attack, Move, Order, Resume, Use, Wait
from .requests import (
    Activate,
    AddAttribute,
    ApplyEffect,
    AttributeOutcome,
    BindActor,
    Cancel,
    CancelFlight,
    ChangeAttribute,
    ChangeTag,
    Damage,
    DamageOutcome,
    Destroy,
    Grant,
    Interrupt,
    Launch,
    RemoveAttribute,
    RemoveEffect,
    ReportImpact,
    Request,
    RestoreAttributes,
    RestoreState,
    Revoke,
    SetPosition,
    SetSeed,
    Spawn,
    TagOutcome,
    UnbindActor,
)
from .view import AbilityState, EffectState, View
from .world import Checkpoint, PolicyQuery, World

__version__ = _native.VERSION

__all__ = [
    "EVENT_DTYPE",
    "EVENT_KINDS",
    "FAULTS",
    "PHASES",
    "UNIT_DTYPE",
    "AbilityState",
    "Activate",
    "AddAttribute",
    "ApplyEffect",
    "Attack",
    "AttributeOutcome",
    "Battle",
    "BindActor",
    "Cancel",
    "CancelFlight",
    "ChangeAttribute",
    "ChangeTag",
    "Checkpoint",
    "Damage",
    "DamageOutcome",
    "DefinitionError",
    "Destroy",
    "EffectState",
    "Error",
    "Event",
    "Fight",
    "Grant",
    "Interrupt",
    "Launch",
    "Move",
    "Order",
    "PolicyQuery",
    "Refused",
    "RemoveAttribute",
    "RemoveEffect",
    "ReportImpact",
    "Request",
    "RestoreAttributes",
    "RestoreState",
    "Resume",
    "Revoke",
    "SaveError",
    "SetPosition",
    "SetSeed",
    "Spawn",
    "TagOutcome",
    "UnbindActor",
    "UnknownName",
    "Use",
    "View",
    "Wait",
    "World",
    "WorldBusy",
    "study_each",
]
