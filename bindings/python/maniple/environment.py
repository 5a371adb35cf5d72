"""A battle as a PettingZoo environment, in which each unit of the chosen armies is an agent."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import array, integer
from ._senses import Senses, Sight
from .battles import Battle
from .fights import Fight, place_of
from .orders import Attack, Move, Order, Resume, Use, Wait
from .view import listed

try:
    from gymnasium import spaces
    from gymnasium.utils import EzPickle
    from pettingzoo import ParallelEnv
except ModuleNotFoundError as error:
    error.add_note("`maniple.environment` needs the extra `pettingzoo` of the package `maniple`")
    raise

__all__ = ["BattleEnv"]

Observation = dict[str, NDArray[Any]]
Infos = dict[str, dict[str, Any]]

_COMPASS = {
    "east": (1, 0),
    "northeast": (1, 1),
    "north": (0, 1),
    "northwest": (-1, 1),
    "west": (-1, 0),
    "southwest": (-1, -1),
    "south": (0, -1),
    "southeast": (1, -1),
}
# A move heads for a point this many times the field's size away, which no step reaches.
_FAR = 1000


@dataclasses.dataclass(frozen=True)
class _Action:
    name: str
    way: tuple[int, int] | None = None
    ability: str | None = None
    seen: int | None = None
    """The place of its target among those that the agent sees, where it is itself the first."""


class BattleEnv(ParallelEnv[str, Observation, int], EzPickle):  # type: ignore[misc]
    """An agent picks one order in each step, and shares its army's reward.

    Every agent lasts to the end of the episode. While its unit has not come or has fallen, it sees
    zeros and can only wait. An agent that is given no action does what the battle's file says.
    """

    metadata: ClassVar = {
        "name": "maniple_battle_v0",
        "render_modes": [],
        "is_parallelizable": True,
    }
    render_mode = None

    def __init__(
        self,
        battle: Battle,
        armies: str | Iterable[str] | None = None,
        *,
        seconds: float = 1.0,
        enemies: int = 5,
        allies: int = 4,
        sight: float = math.inf,
        attributes: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        win_reward: float = 1.0,
        max_cycles: int | None = None,
    ) -> None:
        """Puts agents in the `armies`, by default all. The others follow the battle's file.

        A step lasts `seconds` of game time. An agent sees its nearest `enemies` and `allies` within
        `sight`, with these `attributes` and `tags`, by default all. An episode is cut off after
        `max_cycles` steps.
        """
        names = battle.armies if armies is None else listed(armies)
        chosen = sorted({place_of(name, battle.armies) for name in names})
        if not chosen:
            raise ValueError("`armies` is empty")
        if integer("enemies", enemies) < 1 or integer("allies", allies) < 0:
            raise ValueError("`enemies` must be at least 1, and `allies` at least 0")
        if not (0 < seconds < math.inf and sight > 0):
            raise ValueError("`seconds` and `sight` must be above 0")
        attributes, tags = (None if own is None else listed(own) for own in (attributes, tags))
        options = {"seconds": seconds, "enemies": enemies, "allies": allies, "sight": sight}
        options |= {"attributes": attributes, "tags": tags}  # type: ignore[dict-item]
        EzPickle.__init__(
            self, battle, names, win_reward=win_reward, max_cycles=max_cycles, **options
        )
        self.battle, self.win_reward, self.max_cycles = battle, win_reward, max_cycles
        self._ticks = max(1, round(seconds * battle.rules.rate))
        self._senses = senses = Senses(battle, attributes, tags, (enemies, allies), sight)
        self._seats = np.flatnonzero(np.isin(senses.armies, chosen))
        self._actions = _actions(battle, chosen, enemies, allies, senses.plane is not None)
        self._random = np.random.default_rng()
        self._fight: Fight | None = None

        self.possible_agents = [senses.names[seat] for seat in self._seats]
        self.agents: list[str] = []
        self.action_names = [action.name for action in self._actions]
        """What each action does."""
        self.feature_names = senses.feature_names
        """What each number about a unit is. An observation has them for each unit that it sees."""
        self._places = {agent: place for place, agent in enumerate(self.possible_agents)}
        features, count = len(self.feature_names), len(self._actions)
        self.state_space = _box(len(senses.names) * features)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        seen, mask = _box((1 + enemies + allies) * features), spaces.Box(0, 1, (count,), np.int8)
        both = spaces.Dict({"observation": seen, "action_mask": mask})
        self.observation_spaces = dict.fromkeys(self.possible_agents, both)

    def observation_space(self, agent: str) -> spaces.Dict:
        """The same for every agent, so that they can share one policy."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        """A place in `action_names`."""
        return self.action_spaces[agent]

    @property
    def fight(self) -> Fight:
        """The fight of this episode."""
        if self._fight is None:
            raise RuntimeError("call `reset` first")
        return self._fight

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Starts the fight with this seed. With none, the seed follows from the last that was given."""
        own = int(self._random.integers(2**53)) if seed is None else seed
        self._fight = self.battle.start(own, parallel=False)
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self.agents, self._cycles = list(self.possible_agents), 0
        self._margins = self._standings()[0]
        return self._observe(), self._infos()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Gives the orders, and fights for one step. An action that is masked counts as a wait."""
        if not self.agents:
            raise RuntimeError("no episode is under way; call `reset`")
        if not isinstance(actions, Mapping):
            raise TypeError("`actions` must map the name of each agent to its action")
        self._give(actions)
        self.fight.step(self._ticks)
        self._cycles += 1
        (margins, won), ending = self._standings(), self.fight.ending
        rewards, self._margins = margins - self._margins, margins
        if ending == "victory":
            rewards += np.where(won, self.win_reward, -self.win_reward)
        is_over = ending in ("victory", "draw")
        is_late = self.max_cycles is not None and self._cycles >= self.max_cycles
        is_cut = not is_over and (ending is not None or is_late)
        agents, observations, infos = self.agents, self._observe(), self._infos()
        if is_over or is_cut:
            self.agents = []
            for agent, has_won in zip(agents, won.tolist(), strict=True):
                infos[agent]["won"] = has_won
        return (
            observations,
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, is_over),
            dict.fromkeys(agents, is_cut),
            infos,
        )

    def state(self) -> NDArray[np.float32]:
        """The features of every unit of every army, in a fixed order, for a central critic."""
        return self._senses.look(self.fight, self._seats[:0]).state

    def render(self) -> None:
        """It has no picture. Draw the positions in `fight.world`."""

    def _standings(self) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The margin of each agent's army, and whether that has won."""
        armies, own = self.fight.result()["armies"], self._senses.armies[self._seats]
        margins, won = (np.array([army[key] for army in armies]) for key in ("margin", "won"))
        return margins[own], won[own]

    def _order(self, action: _Action, sight: Sight, rows: Any) -> Order:
        """The order that `action` stands for, for the agents at `rows`."""
        units = sight.entities[rows, 0]
        target = None if action.seen is None else sight.entities[rows, action.seen]
        if action.way is not None:
            way = np.zeros(3, np.float32)
            way[self._senses.plane] = action.way
            return Move(units, sight.positions[rows] + way * (_FAR * self._senses.size))
        if action.ability is not None:
            return Use(units, action.ability, target=target)
        return Wait(units) if target is None else Attack(units, target)

    def _observe(self) -> dict[str, Observation]:
        self._sight = sight = self._senses.look(self.fight, self._seats)
        self._masks = np.ones((len(self._seats), len(self._actions)), np.int8)
        for place, action in enumerate(self._actions[1:], 1):
            can = self.fight.can_obey(self._order(action, sight, slice(None)))
            self._masks[:, place] = can & (sight.entities[:, action.seen or 0] != 0)
        rows = zip(self.agents, sight.observations, self._masks.copy(), strict=True)
        return {agent: {"observation": seen, "action_mask": mask} for agent, seen, mask in rows}

    def _infos(self) -> Infos:
        rows = zip(self.agents, self._sight.entities[:, 0].tolist(), strict=True)
        return {agent: {"standing": entity != 0} for agent, entity in rows}

    def _give(self, actions: Mapping[str, int]) -> None:
        if strangers := actions.keys() - self._places.keys():
            raise ValueError(f"there is no agent `{min(strangers)}`")
        given = array("actions", list(actions.values()), np.int64).reshape(len(actions))
        if np.any((given < 0) | (given >= len(self._actions))):
            raise ValueError(f"an action must be from 0 to {len(self._actions) - 1}")
        places = np.array([self._places[agent] for agent in actions], np.intp)
        chosen = np.full(len(self._seats), -1)
        chosen[places] = given * self._masks[places, given]
        stands = self._sight.entities[:, 0] != 0
        for number in np.unique(chosen[stands]):
            rows = stands & (chosen == number)
            if number < 0:
                self.fight.order(Resume(self._sight.entities[rows, 0]))
            else:
                self.fight.order(self._order(self._actions[number], self._sight, rows))


def _box(length: int) -> spaces.Box:
    return spaces.Box(-np.inf, np.inf, (length,), np.float32)


def _actions(
    battle: Battle, armies: list[int], enemies: int, allies: int, has_plane: bool
) -> list[_Action]:
    hostile = {f"enemy {rank}": 1 + rank for rank in range(enemies)}
    friendly = {"self": 0} | {f"ally {rank}": 1 + enemies + rank for rank in range(allies)}
    actions = [_Action("wait")]
    actions += [_Action(f"move {name}", way=way) for name, way in _COMPASS.items() if has_plane]
    actions += [_Action(f"attack {name}", seen=seen) for name, seen in hostile.items()]
    abilities = (own for army in armies for own in battle._battle.abilities_of(army))
    for ability, is_hostile in dict.fromkeys(abilities):
        if is_hostile is None:
            actions.append(_Action(f"use {ability}", ability=ability))
            continue
        for name, seen in (hostile if is_hostile else friendly).items():
            actions.append(_Action(f"use {ability} on {name}", ability=ability, seen=seen))
    return actions
