"""The world: requests, ticks, events, patches and copies."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native, events
from ._arrays import integer, present
from ._columns import Columns, single
from ._origin import Path
from ._records import record
from .callbacks import Callbacks
from .events import Event
from .host_data import HostData
from .outcomes import PatchReport, TickReport
from .requests import Request
from .rules import Migration, Rules, checked, fates
from .view import Names, listed

Result = TypeVar("Result")
# A world's first rules and then those of each patch, with their migrations. A replay's has none.
_Versions = tuple[tuple[Rules, "_native._Migration"], ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Checkpoint:
    """A copy of a world's state and rules in memory."""

    _state: _native.Checkpoint
    _versions: _Versions


class World(Callbacks, HostData):
    """One simulation. A call raises `WorldBusy` while another thread is inside."""

    def __init__(
        self, definitions: str | Rules, *, json: bool = False, parallel: bool = True
    ) -> None:
        """Makes an empty world from rules, or from the text of a definition file.

        Without `parallel` it uses no other thread. Results are the same.
        """
        rules = checked(definitions, json)
        self._start(rules, rules._rules.world(parallel), parallel)

    @classmethod
    def from_file(cls, path: Path, *, parallel: bool = True) -> Self:
        """Makes an empty world from a `.toml` or `.json` file."""
        rules = Rules.from_file(path)
        return cls._of(rules, rules._rules.world(parallel), parallel)

    @classmethod
    def from_dict(cls, table: Mapping[str, Any], *, parallel: bool = True) -> Self:
        """Makes an empty world from a dictionary with the keys of a definition file."""
        rules = Rules.from_dict(table)
        return cls._of(rules, rules._rules.world(parallel), parallel)

    @classmethod
    def _of(cls, rules: Rules | None, native: _native.World, parallel: bool) -> Self:
        world = cls.__new__(cls)
        world._start(rules, native, parallel)
        return world

    def _start(self, rules: Rules | None, native: _native.World, parallel: bool) -> None:
        self._world, self._parallel, self._lists_stages = native, parallel, False
        self._versions: _Versions = () if rules is None else ((rules, fates(None)),)
        self._log: tuple[list[str], int | None] = ([], None)
        self._forget_callbacks()
        self._forget_host_data()

    def __repr__(self) -> str:
        return f"<maniple.World of {self._versions[-1][0]._name if self._versions else 'a replay'}>"

    def apply(self, request: Request[Result]) -> Result:
        """Runs a request now."""
        columns = single(request)
        return cast(Result, _native.submit(self._world, columns.kind, columns.fields, False))

    def queue(self, request: Request[Any]) -> int:
        """Queues a request for its phase, and returns its number in that queue."""
        columns = single(request)
        return cast(int, _native.submit(self._world, columns.kind, columns.fields, True))

    def apply_many(self, request: Request[Any], count: int | None = None) -> NDArray[np.uint64]:
        """Runs a request for each row of its arrays, or `count` times, up to the first refusal.

        Returns the entity, effect instance, flight or lifecycle that each row made, or 0.
        """
        columns = Columns(request, count)
        made = _native.apply_many(self._world, columns.kind, columns.fields, columns.count)
        return np.frombuffer(made, np.uint64)

    def queue_many(self, request: Request[Any], count: int | None = None) -> int | None:
        """Queues the same rows. Returns the first one's number, which those in its queue follow."""
        columns = Columns(request, count)
        return _native.queue_many(self._world, columns.kind, columns.fields, columns.count)

    def tick(self, seconds: float | None = None) -> None:
        """Advances the world, by default by one step of its `rate`. Other threads run meanwhile."""
        self._world.tick(present("seconds", seconds))

    @property
    def last_tick(self) -> TickReport | None:
        """How the work of the last call of `tick` was done."""
        return self._world.last_tick()

    def log_events(self, kinds: Names, *, capacity: int | None = None) -> None:
        """Logs these kinds from now on, and no others. A `capacity` bounds the log."""
        names = listed(kinds)
        _native.log_events(self._world, names, present("capacity", capacity))
        self._log = (names, self._log[1] if capacity is None else capacity)

    def drain_events(self) -> NDArray[np.void]:
        """Empties the log into an array of `EVENT_DTYPE`, in order of publication."""
        return _native.drain_events(self._world).view(events.EVENT_DTYPE)

    def drain_records(self) -> list[Event]:
        """Empties the log into objects, which is far slower, but they have outcomes and contexts."""
        return [events.decode(parts, self.name) for parts in _native.drain_records(self._world)]

    def clear_events(self) -> None:
        """Empties the log."""
        self._world.clear_events()

    @property
    def dropped_events(self) -> int:
        """How many events a full log has dropped."""
        return self._world.dropped_events()

    def set_stage_listing(self, listed: bool) -> None:
        """Sets whether a hit's outcome lists its `stages`. That is slower, so at first it does not."""
        self._world.set_stage_listing(listed)
        self._lists_stages = listed

    def patch(self, rules: str | Rules, migration: Migration | None = None) -> PatchReport:
        """Replaces the definitions, whole or not at all. The policies and the rate stay."""
        return self._patch(checked(rules), fates(migration))

    def _patch(self, rules: Rules, migration: "_native._Migration") -> PatchReport:
        report = _native.patch(self._world, rules._rules, migration)
        self._versions += ((rules, migration),)
        return report

    def checkpoint(self) -> Checkpoint:
        """A copy of the state in memory."""
        return Checkpoint(self._world.checkpoint(), self._versions)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Goes back to a checkpoint of this world, also after a callback has raised."""
        if not isinstance(checkpoint, Checkpoint):
            raise TypeError(f"expected a Checkpoint, not {type(checkpoint).__name__}")
        self._world.restore(checkpoint._state)
        self._versions = checkpoint._versions

    def save(self) -> bytes:
        """The state by name, in the format that every language reads."""
        return self._world.save()

    def load(self, save: bytes, migration: Migration | None = None) -> PatchReport:
        """Takes on the state in a save, which may have been made under other rules."""
        return _native.load(self._world, bytes(memoryview(save)), fates(migration))

    def save_file(self, path: Path) -> None:
        """Writes a save whole or not at all."""
        self._world.save_file(path)

    def load_file(self, path: Path, migration: Migration | None = None) -> PatchReport:
        """Takes on the state in a save's file."""
        return _native.load(self._world, os.fsdecode(path), fates(migration))

    def start_recording(self, *, capacity: int | None = None) -> None:
        """Records the state, and all that changes it from now on, in up to `capacity` bytes."""
        _native.start_recording(self._world, present("capacity", capacity))

    def finish_recording(self) -> "Replay":
        """Stops recording."""
        return Replay._of(_native.finish_recording(self._world))

    def __getstate__(self) -> dict[str, Any]:
        if not self._versions:
            raise TypeError("a replay's world cannot be copied; load its `save` into another world")
        return {
            **vars(self),
            "_world": self.save(),
            "_callbacks": [entry[:2] for entry in self._callbacks.values()],
            "_columns": {name: dtype for name, (dtype, _) in self._columns.items()},
            "_resources": {name: dtype for name, (dtype, _) in self._resources.items()},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        (rules, _), *patches = state["_versions"]
        self._start(rules, rules._rules.world(state["_parallel"]), state["_parallel"])
        vars(self).update({key: value for key, value in state.items() if key not in vars(self)})
        for patch in patches:
            self._patch(*patch)
        self.load(state["_world"])
        self.log_events(state["_log"][0], capacity=state["_log"][1])
        self.set_stage_listing(state["_lists_stages"])
        for name, dtype in state["_columns"].items():
            self.register_column(name, dtype)
        for name, dtype in state["_resources"].items():
            self.register_resource(name, dtype)
        for name in state["_removed_policies"]:
            self.unregister_policy(name)
        for method, arguments in state["_callbacks"]:
            getattr(self, method)(*arguments)
        self._next_listener = state["_next_listener"]


@record
class Playback:
    """How a replay played."""

    ticks: int
    divergence: int | None
    """The first tick whose state was not the recorded one."""
    failure: str | None
    """The message of a callback that failed in the recorded game."""
    world: World
    """The last state. A replay stores no rate, so give its `tick` the seconds."""


class Replay:
    """A recorded game. It holds its rules and what your callbacks did, so it plays without them."""

    def __init__(self, stored: bytes) -> None:
        """Takes what `bytes(replay)` gave."""
        self._replay = _native.Replay(bytes(memoryview(stored)))

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Reads a file, such as one from `--record`."""
        return cls._of(_native.Replay(os.fsdecode(path)))

    @classmethod
    def _of(cls, native: _native.Replay) -> Self:
        replay = cls.__new__(cls)
        replay._replay = native
        return replay

    def __bytes__(self) -> bytes:
        return self._replay.bytes()

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (bytes(self),)

    @property
    def cut_short(self) -> bool:
        """Whether the recording was full before the game ended."""
        return self._replay.is_cut_short()

    def save_file(self, path: Path) -> None:
        """Writes it whole or not at all."""
        self._replay.write(path)

    def play(self) -> Playback:
        """Plays it, and compares the state after each tick with the recorded one."""
        ticks, divergence, failure, native = self._replay.play()
        world = World._of(None, native, True)
        return Playback(ticks=ticks, divergence=divergence, failure=failure, world=world)


class EventHistory:
    """Tells the events of a frame that is played again after a rollback from those that are new."""

    def __init__(self, depth: int) -> None:
        """For a game that plays at most its last `depth` frames again."""
        self._history = _native.History(integer("depth", depth))

    def record(self, frame: int, world: World) -> tuple[list[Event], list[Event]]:
        """Drains the log as one playing of `frame`. Returns the new events, and the undone ones."""
        found = self._history.record(integer("frame", frame), world._world)
        new, undone = ([events.decode(parts, world.name) for parts in own] for own in found)
        return new, undone


def set_threads(count: int = 0) -> None:
    """Ends the package's threads, and sets how many the next large call starts.

    With 0 there is one for each core. Results are the same.
    """
    if not 0 <= (count := integer("count", count)) <= 1024:
        raise ValueError("`count` must be from 0 to 1024")
    _native.set_threads(count)
