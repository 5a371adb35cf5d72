"""What the agents of an environment see of a fight."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .battles import Battle
from .fights import Fight
from .orders import Wait
from .requests import Spawn
from .view import View

# Each agent is measured against each unit, in blocks of about this many pairs.
_PAIRS_AT_ONCE = 1 << 20
_MOST_PAIRS = 1 << 28
_PLACE = ["x", "y", "z", "distance"]


@dataclasses.dataclass(frozen=True)
class Sight:
    """Each field but `state` has a row for each agent."""

    entities: NDArray[np.uint64]
    """Its unit, then its enemies and its allies from the nearest, with 0 where there is none."""
    positions: NDArray[np.float32]
    observations: NDArray[np.float32]
    state: NDArray[np.float32]


class Senses:
    """A *seat* is one unit's place in the battle's forces, which is the same whatever the seed."""

    def __init__(
        self,
        battle: Battle,
        attributes: list[str] | None,
        tags: list[str] | None,
        counts: tuple[int, int],
        sight: float,
    ) -> None:
        if battle.units**2 > _MOST_PAIRS:
            most = int(_MOST_PAIRS**0.5)
            raise ValueError(f"an environment can have {most} units, and this has {battle.units}")
        trial, models = battle.start(parallel=False), battle.world(parallel=False)
        self._attributes = models.names("attribute") if attributes is None else attributes
        self._tags = models.names("tag") if tags is None else tags
        self._counts, self._sight = counts, sight
        # By army and template, the first seat and the count.
        self._squads: dict[tuple[int, int], tuple[int, int]] = {}
        self.names: list[str] = []
        armies: list[int] = []
        for place, (army, templates) in enumerate(battle.forces.items()):
            for template, count in templates.items():
                self._squads[place, models.id("template", template)] = len(armies), count
                self.names += [f"{army}/{template}/{number}" for number in range(count)]
                armies += [place] * count
        self.armies = np.array(armies)
        self._kinds = list(dict.fromkeys(template for _, template in self._squads))
        kinds = [models.name("template", kind) for kind in self._kinds]
        self.feature_names = ["standing", *_PLACE, *self._attributes, *self._tags, *kinds]

        # The scales make the numbers of a fight's start lie within -1 to 1. Waves have not come yet,
        # so one of each kind is spawned as well.
        deployed, spawned = trial.units()["entity"], models.apply_many(Spawn(self._kinds))
        values = [self._values(trial.world, deployed), self._values(models, spawned)]
        largest = np.abs(np.concatenate(values)).max(axis=0)
        self._scales = np.where(largest > 0, largest, 1)
        positions = trial.world.read_positions(deployed)
        positions = positions[~np.isnan(positions[:, 0])]
        ends = (
            (positions.min(axis=0), positions.max(axis=0)) if len(positions) else np.zeros((2, 3))
        )
        self._centre, extent = (ends[0] + ends[1]) / 2, ends[1] - ends[0]
        self.size = max(float(np.linalg.norm(extent)), 1.0)
        self.plane = np.sort(np.argsort(-extent, kind="stable")[:2]) if len(positions) else None
        """The two axes along which the armies are spread the most."""

    def _values(self, world: View, entities: NDArray[np.uint64]) -> NDArray[np.float32]:
        values = np.zeros((len(entities), len(self._attributes) + len(self._tags)), np.float32)
        columns: list[Any] = [world.read_attribute(entities, name) for name in self._attributes]
        columns += [world.read_tag(entities, name) for name in self._tags]
        for place, column in enumerate(columns):
            values[:, place] = np.nan_to_num(column)
        return values

    def look(self, fight: Fight, seats: NDArray[np.intp]) -> Sight:
        """What the units in `seats` see now."""
        units = fight.units()
        entities, nobody = np.append(units["entity"], np.uint64(0)), len(units)
        # A beaten army's units have not fallen, but are out of the fight.
        stands = fight.can_obey(Wait(units["entity"]))
        positions = np.nan_to_num(fight.world.read_positions(entities))
        features = np.zeros((nobody + 1, len(self.feature_names)), np.float32)
        features[:-1] = np.column_stack(
            [
                stands,
                (positions[:-1] - self._centre) / self.size,
                np.zeros(nobody),
                self._values(fight.world, units["entity"]) / self._scales,
                units["template"][:, None] == self._kinds,
            ]
        )
        seated = np.full(len(self.names), nobody)
        for (army, template), (first, count) in self._squads.items():
            own = np.flatnonzero((units["army"] == army) & (units["template"] == template))
            own = own[~units["summoned"][own]][:count]
            seated[first : first + len(own)] = np.where(stands[own], own, nobody)

        seen = np.full((len(seats), 1 + sum(self._counts)), nobody)
        seen[:, 0] = seated[seats]
        watchers, others = np.flatnonzero(seen[:, 0] != nobody), np.flatnonzero(stands)
        block = max(1, _PAIRS_AT_ONCE // max(1, len(others)))
        for first in range(0, len(watchers), block):
            rows = watchers[first : first + block]
            seen[rows, 1:] = self._nearest(seen[rows, 0], others, positions, units["team"])
        observations = features[seen]
        offsets = (positions[seen[:, 1:]] - positions[seen[:, :1]]) / self.size
        offsets[seen[:, 1:] == nobody] = 0
        observations[:, 1:, 1:4], observations[:, 1:, 4] = offsets, np.linalg.norm(offsets, axis=2)
        return Sight(
            entities[seen],
            positions[seen[:, 0]],
            observations.reshape(len(seats), seen.shape[1] * len(self.feature_names)),
            features[seated].ravel(),
        )

    def _nearest(
        self,
        watchers: NDArray[np.intp],
        others: NDArray[np.intp],
        positions: NDArray[np.float32],
        teams: NDArray[np.uint32],
    ) -> NDArray[np.intp]:
        """For each watcher, the nearest enemies and allies among `others`. Of equals, the first."""
        gaps = np.linalg.norm(positions[others] - positions[watchers, None], axis=2)
        is_seen = (gaps <= self._sight) & (others != watchers[:, None])
        is_ally = teams[others] == teams[watchers, None]
        found = []
        for count, is_wanted in zip(self._counts, (~is_ally, is_ally), strict=True):
            wanted = np.where(is_seen & is_wanted, gaps, np.inf)
            order = np.argsort(wanted, axis=1, kind="stable")[:, :count]
            nearest = np.full((len(watchers), count), len(teams))
            is_found = np.take_along_axis(wanted, order, axis=1) < np.inf
            nearest[:, : order.shape[1]] = np.where(is_found, others[order], len(teams))
            found.append(nearest)
        return np.concatenate(found, axis=1)
