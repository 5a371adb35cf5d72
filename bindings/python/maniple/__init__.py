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
    BindActor,
    Cancel,
    CancelFlight,
    Change,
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
    UnbindActor,
)
from .view import AbilityState, EffectState, View
from .world import Checkpoint, Hit, World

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
    "Battle",
    "BindActor",
    "Cancel",
    "CancelFlight",
    "Change",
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
    "Hit",
    "Interrupt",
    "Launch",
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
    "UnbindActor",
    "UnknownName",
    "View",
    "World",
    "WorldBusy",
]
