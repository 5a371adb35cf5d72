"""The world: requests, ticks, events, callbacks and copies."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native, events
from ._arrays import present
from ._columns import Columns
from ._origin import Origin, Path, text_of_dict
from ._records import from_row
from .events import Event
from .requests import Request
from .view import Names, View, listed

Checkpoint = _native.Checkpoint
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True, kw_only=True)
class PolicyQuery:
    """The hit that a policy is asked about."""

    definition: str
    source: int | None
    target: int
    source_id: int
    ability: str | None
    damage_type: str | None
    amount: float
    penetration: float
    crit_roll: float
    shield_bypass: float


Listener = Callable[["World", Event], object]
Policy = Callable[["World", PolicyQuery], object]


class World(View):
    """One simulation. A call raises `WorldBusy` while another thread is inside."""

    def __init__(self, definitions: str, *, json: bool = False, parallel: bool = True) -> None:
        """Makes an empty world from the text of a definition file.

        Without `parallel` it uses no other thread. Results are the same.
        """
        self._start(("<text>", definitions, json), parallel)

    @classmethod
    def from_file(cls, path: Path, *, parallel: bool = True) -> Self:
        """Makes an empty world from a `.toml` or `.json` file."""
        world = cls.__new__(cls)
        world._start(_native.read_document(path), parallel)
        return world

    @classmethod
    def from_dict(cls, table: Mapping[str, Any], *, parallel: bool = True) -> Self:
        """Makes an empty world from a dictionary with the keys of a definition file."""
        world = cls.__new__(cls)
        world._start(("<dict>", text_of_dict(table), True), parallel)
        return world

    @classmethod
    def _of(cls, rules: Origin, native: _native.World, parallel: bool) -> Self:
        world = cls.__new__(cls)
        world._start(rules, parallel, native)
        return world

    def _start(
        self, rules: "_native._Text | Origin", parallel: bool, native: _native.World | None = None
    ) -> None:
        if native is not None:
            self._world = native
        elif isinstance(rules, Origin):
            self._world = _native.World.of_battle(rules.source().load(), parallel)
        else:
            self._world = _native.World(rules, parallel)
        self._origin = (rules, parallel)
        self._log: tuple[list[str], int | None] = ([], None)
        # The last item of each entry is the adapter, to which the engine has a weak reference.
        self._listeners: dict[int, tuple[list[str], bool, Listener, int, object]] = {}
        self._policies: dict[bytes, tuple[str, str, Policy, object]] = {}
        self._removed_policies: list[str] = []
        self._next_listener = 0

    def __repr__(self) -> str:
        rules = self._origin[0]
        text = rules.text if isinstance(rules, Origin) else rules
        return f"<maniple.World of {text[0] if text else 'the demo'}>"

    def _submit(self, request: Request[Any], queued: bool) -> Any:
        columns = Columns(request)
        if columns.rows is not None:
            raise TypeError("a request with arrays is for `apply_many` or `queue_many`")
        return _native.submit(self._world, columns.kind, columns.fields, queued)

    def apply(self, request: Request[Result]) -> Result:
        """Runs a request now."""
        raw = self._submit(request, queued=False)
        return cast(Result, request._result(raw))

    def queue(self, request: Request[Any]) -> int:
        """Queues a request for its phase, and returns its number in that queue."""
        return cast(int, self._submit(request, queued=True))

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

    def log_events(self, kinds: Names, *, capacity: int | None = None) -> None:
        """Logs these kinds from now on, and no others. A `capacity` bounds the log."""
        names = listed(kinds)
        _native.log_events(self._world, names, present("capacity", capacity))
        self._log = (names, self._log[1] if capacity is None else capacity)

    def drain_events(self) -> NDArray[np.void]:
        """Empties the log into an array of `EVENT_DTYPE`, in order of publication."""
        return _native.drain_events(self._world).view(events.EVENT_DTYPE)

    @property
    def dropped_events(self) -> int:
        """How many events a full log has dropped."""
        return self._world.dropped_events()

    def observe(self, kinds: Names, listener: Listener) -> int:
        """Calls `listener`, which may only read. Returns a number for `remove_listener`."""
        return self._listen(self._next_listener, listed(kinds), False, listener)

    def react(self, kinds: Names, listener: Listener) -> int:
        """The same for a listener that may also apply and queue requests."""
        return self._listen(self._next_listener, listed(kinds), True, listener)

    def _listen(self, number: int, kinds: list[str], reacts: bool, listener: Listener) -> int:
        this = self._reference(listener)

        def adapter(raw: bytearray) -> None:
            listener(this(), events.decode(raw, this().name))

        native = _native.listen(self._world, kinds, reacts, adapter)
        self._listeners[number] = (kinds, reacts, listener, native, adapter)
        self._next_listener = number + 1
        return number

    def _reference(self, callback: object) -> Callable[[], "World"]:
        """A weak reference, so that a callback does not keep a large world until a collection."""
        if not callable(callback):
            raise TypeError(f"expected a function, not {type(callback).__name__}")
        return cast(Callable[[], World], weakref.ref(self))

    def remove_listener(self, number: int) -> None:
        """Removes a listener."""
        entry = self._listeners.get(number)
        self._world.remove_listener(entry[3] if entry else None)
        del self._listeners[number]

    def register_policy(self, name: str, reason: str, denies: Policy) -> None:
        """Asks `denies`, which may only read, about every hit."""
        this = self._reference(denies)

        def adapter(*row: Any) -> object:
            return denies(this(), from_row(PolicyQuery, row))

        _native.register_policy(self._world, name, reason, adapter)
        # The engine matches names whatever their ASCII case.
        self._policies[name.encode().lower()] = (name, reason, denies, adapter)

    def unregister_policy(self, name: str) -> None:
        """Removes a policy, which may be one of the definition file's."""
        self._world.unregister_policy(name)
        if self._policies.pop(name.encode().lower(), None) is None:
            self._removed_policies.append(name)

    def state_hash(self) -> int:
        """The hash that Rust and C give for the same state and rules."""
        return self._world.state_hash()

    def fingerprint(self) -> int:
        """The hash of the rules alone, for peers to compare."""
        return self._world.fingerprint()

    def checkpoint(self) -> Checkpoint:
        """A copy of the state in memory."""
        return self._world.checkpoint()

    def restore(self, checkpoint: Checkpoint) -> None:
        """Goes back to a checkpoint of this world, also after a callback has raised."""
        self._world.restore(checkpoint)

    def save(self) -> bytes:
        """The state by name, in the format that Rust and C read."""
        return self._world.save()

    def load(self, save: bytes) -> None:
        """Takes on the state in a save."""
        self._world.load(save)

    def save_file(self, path: Path) -> None:
        """Writes a save whole or not at all."""
        self._world.save_file(path)

    def load_file(self, path: Path) -> None:
        """Takes on the state in a save's file."""
        self._world.load_file(path)

    def __getstate__(self) -> dict[str, Any]:
        return {
            **vars(self),
            "_world": self.save(),
            "_listeners": {number: entry[:3] for number, entry in self._listeners.items()},
            "_policies": [entry[:3] for entry in self._policies.values()],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(*state["_origin"])
        vars(self).update({key: value for key, value in state.items() if key not in vars(self)})
        self.load(state["_world"])
        self.log_events(state["_log"][0], capacity=state["_log"][1])
        for name in state["_removed_policies"]:
            self.unregister_policy(name)
        for policy in state["_policies"]:
            self.register_policy(*policy)
        for number, listener in state["_listeners"].items():
            self._listen(number, *listener)
        self._next_listener = state["_next_listener"]
