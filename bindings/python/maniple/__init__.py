"""A deterministic combat engine for hundreds of thousands of entities.

`maniple.frames` needs the extra `pandas`, and `maniple.cluster` the extra `dask`.
"""

from . import _native
from .battles import Battle
from .errors import DefinitionError, Error, Refused, SaveError, UnknownName, WorldBusy
from .events import EVENT_DTYPE, EVENT_KINDS, FAULTS, PHASES, Event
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
    "AbilityState",
    "Activate",
    "AddAttribute",
    "ApplyEffect",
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
    "Grant",
    "Interrupt",
    "Launch",
    "PolicyQuery",
    "Refused",
    "RemoveAttribute",
    "RemoveEffect",
    "ReportImpact",
    "Request",
    "RestoreAttributes",
    "RestoreState",
    "Revoke",
    "SaveError",
    "SetPosition",
    "SetSeed",
    "Spawn",
    "TagOutcome",
    "UnbindActor",
    "UnknownName",
    "View",
    "World",
    "WorldBusy",
]
