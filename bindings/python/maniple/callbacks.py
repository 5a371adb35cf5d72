"""Your code inside a tick: listeners, policies, stage functions and the receiver."""

import weakref
from collections.abc import Callable
from typing import Any, Self, cast

from . import _native, events
from ._records import record
from .events import Event
from .outcomes import Context
from .view import Names, View, listed


@record
class PolicyQuery:
    """The hit that a policy or a stage function is asked about."""

    definition: str
    source: int | None
    target: int
    source_actor: int | None
    target_actor: int | None
    source_id: int
    ability: str | None
    effect: str | None
    damage_type: str | None
    amount: float
    penetration: float
    crit_roll: float
    has_crit_roll: bool
    shield_bypass: float
    context: Context | None


@record
class ReceivedHit:
    """The hit of a `ReceivedEffect`, with what it read of its source."""

    definition: str
    damage_type: str | None
    amount: float
    penetration: float
    shield_bypass: float
    crit_roll: float
    power: float
    crit_chance: float
    crit_multiplier: float


@record
class ReceivedEffect:
    """An instant effect on an actor that has no entity, for you to apply to your own state."""

    effect: str
    actor: int
    source: int | None
    changes: list[tuple[str, str, float]]
    """The attribute, the op and the operand of each."""
    remove_tags: list[str]
    add_tags: list[str]
    damage: ReceivedHit | None
    context: Context | None


class Callbacks(View):
    """The part of a `World` that calls your code. Each callback gets the world first."""

    def _forget_callbacks(self) -> None:
        # By kind and key: the method that added it, its arguments, and the adapter. The engine has
        # only a weak reference to an adapter.
        self._callbacks: dict[tuple[str, Any], tuple[str, tuple[Any, ...], object]] = {}
        self._listeners: dict[int, int] = {}
        self._removed_policies: list[str] = []
        self._next_listener = 0

    def _adapter(self, callback: Callable[..., object]) -> Callable[..., object]:
        """It holds the world weakly, so that a large one need not wait for a collection."""
        if not callable(callback):
            raise TypeError(f"expected a function, not {type(callback).__name__}")
        this = weakref.ref(self)
        return lambda *arguments: callback(this(), *arguments)

    def observe(self, kinds: Names, listener: Callable[[Self, Event], object]) -> int:
        """Calls `listener`, which may only read. Returns a number for `remove_listener`."""
        return self._listen(self._next_listener, listed(kinds), False, listener)

    def react(self, kinds: Names, listener: Callable[[Self, Event], object]) -> int:
        """Calls `listener`, which may also apply and queue requests, and write your data."""
        return self._listen(self._next_listener, listed(kinds), True, listener)

    def _listen(self, number: int, kinds: list[str], reacts: bool, listener: Any) -> int:
        call = self._adapter(listener)
        adapter = self._adapter(
            lambda world, *parts: call(events.decode(cast("_native._Event", parts), world.name))
        )
        self._listeners[number] = _native.listen(self._world, kinds, reacts, adapter)
        self._callbacks["listener", number] = "_listen", (number, kinds, reacts, listener), adapter
        self._next_listener = number + 1
        return number

    def remove_listener(self, number: int) -> None:
        """Removes a listener."""
        self._world.remove_listener(self._listeners.get(number))
        del self._listeners[number], self._callbacks["listener", number]

    def register_policy(
        self, name: str, reason: str, denies: Callable[[Self, PolicyQuery], object]
    ) -> None:
        """Asks `denies`, which may only read, about every hit."""
        adapter = self._adapter(denies)
        _native.register_policy(self._world, name, reason, adapter)
        self._callbacks[_key("policy", name)] = "register_policy", (name, reason, denies), adapter

    def unregister_policy(self, name: str) -> None:
        """Removes a policy, which may be one of the definition file's."""
        self._world.unregister_policy(name)
        if self._callbacks.pop(_key("policy", name), None) is None:
            self._removed_policies.append(name)

    def register_stage(
        self, name: str, stage: Callable[[Self, PolicyQuery, float, float], float]
    ) -> None:
        """Lets damage stages with the op `host` and this name call `stage`, which may only read.

        It gets the hit, the damage so far and the stage's operand, and returns the damage.
        """
        adapter = self._adapter(stage)
        _native.register_stage(self._world, name, adapter)
        self._callbacks[_key("stage", name)] = "register_stage", (name, stage), adapter

    def unregister_stage(self, name: str) -> None:
        """Removes a stage function."""
        self._world.unregister_stage(name)
        del self._callbacks[_key("stage", name)]

    def set_receiver(self, receiver: Callable[[Self, ReceivedEffect], object]) -> None:
        """Gives `receiver` the instant effects on actors that have no entity.

        It may only read the world, and returns `False` to reject an effect.
        """
        adapter = self._adapter(receiver)
        _native.set_receiver(self._world, adapter)
        self._callbacks["receiver", None] = "set_receiver", (receiver,), adapter

    def remove_receiver(self) -> None:
        """Removes the receiver."""
        self._world.remove_receiver()
        del self._callbacks["receiver", None]


def _key(kind: str, name: str) -> tuple[str, bytes]:
    # The engine matches names whatever their ASCII case.
    return kind, name.encode().lower()
