"""Reading a world."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._columns import single
from .requests import Activate, Integers
from .states import (
    AbilityState,
    Breakdown,
    EffectState,
    Estimate,
    FlightState,
    Preview,
    UnitState,
    ZoneState,
)

Names = str | Iterable[str]


def listed(names: Names) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def _filter(
    requires: Names,
    requires_any: Names,
    blocks: Names,
    same: Mapping[str, float] | None,
    other: Mapping[str, float] | None,
) -> "_native._Filter":
    tags = listed(requires), listed(requires_any), listed(blocks)
    teams = [_arrays.present("a team", [*(own or {}).items()]) for own in (same, other)]
    return *tags, teams[0], teams[1]


def _entity(given: SupportsIndex) -> int:
    return _arrays.integer("entity", given)


def _point(name: str, given: ArrayLike) -> list[float]:
    point = _arrays.array(name, given, np.float32)
    if point.shape != (3,):
        raise ValueError(f"`{name}` must have shape (3,), not {point.shape}")
    return [float(axis) for axis in point]


class View:
    """The part of a `World` that only reads, and that every callback may use.

    Each array is a copy, which outlives the world and may be changed.
    """

    _world: _native.World

    def __len__(self) -> int:
        return _native.clock(self._world)[2]

    def __contains__(self, entity: SupportsIndex) -> bool:
        return bool(self.exists([entity])[0])

    @property
    def ticks(self) -> int:
        """How many ticks have begun."""
        return _native.clock(self._world)[0]

    @property
    def elapsed(self) -> float:
        """The simulated seconds."""
        return _native.clock(self._world)[1]

    @property
    def seed(self) -> int:
        """The seed of the world's dice."""
        return _native.clock(self._world)[3]

    def state_hash(self) -> int:
        """The checksum that peers compare. Every language gives it for the same state and rules."""
        return self._world.state_hash()

    def fingerprint(self) -> int:
        """The hash of the rules alone, for peers to compare."""
        return self._world.fingerprint()

    def diff(self, other: "View") -> str | None:
        """Words for the first difference between two worlds' states, if they have one."""
        return self._world.diff(other._world)

    def id(self, kind: str, name: str) -> int:
        """The id of an attribute, tag, param, template, damage, effect, projectile or ability."""
        return _native.id(self._world, kind, name)

    def name(self, kind: str, id: SupportsIndex) -> str:
        """The name of an id."""
        return _native.name(self._world, kind, _arrays.integer("id", id))

    def names(self, kind: str) -> list[str]:
        """Every name of one kind."""
        return _native.all_names(self._world, kind)

    def entities(
        self,
        *,
        requires: Names = (),
        requires_any: Names = (),
        blocks: Names = (),
        same: Mapping[str, float] | None = None,
        other: Mapping[str, float] | None = None,
    ) -> NDArray[np.uint64]:
        """The entities with all tags of `requires` and none of `blocks`, in handle order.

        They must have one of `requires_any`, unless that is empty. Their attributes must equal the
        values in `same`, and differ from those in `other`.
        """
        wanted = _filter(requires, requires_any, blocks, same, other)
        return np.frombuffer(_native.select(self._world, wanted, None), np.uint64)

    def select(
        self,
        centre: ArrayLike,
        radius: float = math.inf,
        *,
        cone: tuple[ArrayLike, float] | None = None,
        box: ArrayLike | None = None,
        limit: int | None = None,
        without: SupportsIndex = 0,
        requires: Names = (),
        requires_any: Names = (),
        blocks: Names = (),
        same: Mapping[str, float] | None = None,
        other: Mapping[str, float] | None = None,
    ) -> NDArray[np.uint64]:
        """Those of `entities` that are in a sphere, nearest first.

        `cone` narrows it to an axis and a whole opening in degrees. `box` replaces it with a box
        whose edges have these lengths.
        """
        if box is not None and (cone is not None or radius != math.inf):
            raise ValueError("a `box` cannot have a `radius` or a `cone`")
        region = (
            _point("centre", centre),
            _arrays.present("radius", radius),
            None if cone is None else (_point("cone", cone[0]), _arrays.present("cone", cone[1])),
            None if box is None else _point("box", box),
            _arrays.present("limit", limit),
            _arrays.integer("without", without),
        )
        wanted = _filter(requires, requires_any, blocks, same, other)
        return np.frombuffer(_native.select(self._world, wanted, region), np.uint64)

    def _column(self, what: str, name: str, entities: Integers) -> bytearray:
        handles = _arrays.entities(entities)
        return _native.column(self._world, what, name, handles, len(handles))

    def exists(self, entities: Integers) -> NDArray[np.bool_]:
        """Whether each handle is of an entity that exists."""
        return np.frombuffer(self._column("exists", "", entities), np.bool_)

    def read_attribute(self, entities: Integers, attribute: str) -> NDArray[np.float32]:
        """The value for each entity, or NaN if it is stale or lacks the attribute."""
        return np.frombuffer(self._column("attribute", attribute, entities), np.float32)

    def read_tag(self, entities: Integers, tag: str) -> NDArray[np.bool_]:
        """Whether each entity exists and has the tag or a child of it."""
        return np.frombuffer(self._column("tag", tag, entities), np.bool_)

    def read_positions(self, entities: Integers) -> NDArray[np.float32]:
        """A row of three for each entity, which is NaN if it is stale or has no position."""
        return np.frombuffer(self._column("position", "", entities), np.float32).reshape(-1, 3)

    def attribute(self, entity: SupportsIndex, attribute: str) -> float:
        """One value, with its modifiers."""
        return _native.attribute(self._world, _entity(entity), attribute)

    def attributes(self, entity: SupportsIndex) -> dict[str, float]:
        """All of an entity's attributes."""
        return _native.attributes(self._world, _entity(entity))

    def breakdown(self, entity: SupportsIndex, attribute: str) -> Breakdown:
        """How an attribute's value comes about."""
        return _native.breakdown(self._world, _entity(entity), attribute)

    def unit(self, entity: SupportsIndex) -> UnitState:
        """All that an entity has one of, such as its template, its owner and its cast."""
        return _native.unit(self._world, _entity(entity))

    def params(self, entity: SupportsIndex, ability: str) -> dict[str, float]:
        """The parameters with which an entity was granted an ability."""
        return _native.params(self._world, _entity(entity), ability)

    def tags(self, entity: SupportsIndex) -> dict[str, int]:
        """An entity's tags and their counts."""
        return dict(_native.tags(self._world, _entity(entity)))

    def abilities(self, entity: SupportsIndex) -> list[AbilityState]:
        """An entity's abilities."""
        return _native.abilities(self._world, _entity(entity))

    def effects(self, entity: SupportsIndex) -> list[EffectState]:
        """An entity's effect instances, in handle order."""
        return _native.effects(self._world, _entity(entity))

    def actor(self, entity: SupportsIndex) -> int | None:
        """The actor that is bound to an entity."""
        return _native.actor(self._world, _entity(entity))

    def bound_entity(self, actor: SupportsIndex) -> int | None:
        """The entity that an actor is bound to."""
        return _native.bound_entity(self._world, _arrays.integer("actor", actor))

    def snapshot(self, entity: SupportsIndex) -> dict[str, Any]:
        """An entity's lasting state as JSON values, for `RestoreState`."""
        state: dict[str, Any] = json.loads(_native.snapshot(self._world, _entity(entity)))
        return state

    def zones(self) -> list[ZoneState]:
        """The persistent effects on the ground."""
        return _native.zones(self._world)

    def flights(self) -> list[FlightState]:
        """The projectiles in flight."""
        return _native.flights(self._world)

    def preview(self, activation: Activate) -> Preview:
        """What an activation would cost and do, or why it would be refused. It changes nothing."""
        columns = single(activation, Activate)
        return _native.preview(self._world, columns.kind, columns.fields)

    def estimate(
        self,
        formula: str,
        *,
        source: SupportsIndex = 0,
        target: SupportsIndex = 0,
        params: Mapping[str, float] | None = None,
    ) -> Estimate:
        """What a formula such as `"2d6 + source.might"` can come to. It rolls no dice."""
        values = _arrays.present("params", [*(params or {}).items()])
        return _native.estimate(self._world, formula, _entity(source), _entity(target), values)

    def capture_source(self, definition: str, source: SupportsIndex) -> _native.CapturedSource:
        """What a damage definition reads of `source` now, for the `captured` of a later `Damage`."""
        return _native.capture_source(self._world, definition, _entity(source))
