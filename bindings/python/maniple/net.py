"""A server with authority, and clients with replicas. They take and give bytes, and own no socket."""

from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import integer, present
from ._columns import single
from ._records import Point, record
from .requests import Activate, Cancel, Integers
from .rules import Rules, checked
from .view import View, _point
from .world import World


@record
class Answer:
    """The server's answer to the request with this `key`. A `fault` says why it was rejected."""

    key: int
    fault: str | None


@record
class SeenHit:
    """A hit as a client learns of it. What it may not see is `None`."""

    target: int
    source: int | None
    definition: str | None
    damage_type: str | None
    ability: str | None
    effect: str | None
    health_damage: float | None
    shield_damage: float | None
    position: Point | None
    critical: bool
    killed: bool


@record
class SeenKill:
    """A kill as a client learns of it. `owner` is that of a summon that killed."""

    entity: int
    source: int | None
    owner: int | None
    position: Point | None


class Server:
    """Lets clients act in a world, and keeps their replicas up to date. A client is a number of yours."""

    EVENTS = tuple(_native.SERVER_EVENTS)
    """The kinds of event that the world must log for clients to learn of hits and kills."""

    def __init__(
        self,
        world: World,
        *,
        packet_bytes: int | None = None,
        packets_per_update: int | None = None,
        requests_per_second: int | None = None,
        request_burst: int | None = None,
        clients: int | None = None,
    ) -> None:
        """Makes a server with no client. The keywords replace its usual limits."""
        limits = [packet_bytes, packets_per_update, requests_per_second, request_burst, clients]
        self._server = _native.Server(world._world, present("a limit", limits))
        self.world = world
        """The world that it serves."""

    def connect(self, client: int) -> None:
        """Awaits the handshake of a connection that your transport has accepted."""
        self._server.connect(integer("client", client))

    def disconnect(self, client: int) -> None:
        """Forgets a client. Its entities stay in the world, with no owner."""
        self._server.disconnect(integer("client", client))

    @property
    def clients(self) -> list[int]:
        """Those that are connected."""
        return self._server.clients()

    def is_playing(self, client: int) -> bool:
        """Whether a client has passed the handshake, and its session has not ended."""
        return self._server.is_playing(integer("client", client))

    def set_owner(self, entity: SupportsIndex, client: int | None) -> None:
        """Gives an entity to a client, which then always sees it and can ask for its abilities."""
        self._server.set_owner(integer("entity", entity), present("client", client))

    def owner(self, entity: SupportsIndex) -> int | None:
        """The client that owns an entity."""
        return self._server.owner(integer("entity", entity))

    def set_interest(
        self,
        client: int,
        *,
        around: SupportsIndex | None = None,
        centre: ArrayLike | None = None,
        radius: float | None = None,
        everything: bool = False,
        entities: Integers = (),
    ) -> None:
        """Says what a client sees besides its own: these `entities`, and all in one region.

        The region is `everything`, or a `radius` with an entity to be `around` or a `centre`.
        """
        self._server.set_interest(
            integer("client", client),
            None if around is None else integer("around", around),
            None if centre is None else _point("centre", centre),
            present("radius", radius),
            everything,
            _arrays.entities(entities).tolist(),
        )

    def set_visibility(self, attribute: str, to: Literal["everyone", "owner", "server"]) -> None:
        """Says who is sent an attribute."""
        self._server.set_visibility(attribute, to)

    def receive(self, client: int, packet: bytes) -> None:
        """Takes a client's packet, and applies its new requests. A `NetError` is no reason to stop."""
        self._server.receive(integer("client", client), bytes(memoryview(packet)))

    def publish(self) -> None:
        """Takes the hits and kills in the world's log. Call it once before you empty the log."""
        self._server.publish()

    def send(self) -> list[tuple[int, bytes]]:
        """Makes an update, and returns its packets, each after its client."""
        return self._server.send()


class Client(View):
    """One session with a server. It reads as a world does, with what it may see and has predicted."""

    def __init__(self, rules: str | Rules) -> None:
        """The rules need the fingerprint of the server's. After a patch, make a new client."""
        self._client = _native.Client(checked(rules)._rules)
        self._world = self._client.world

    @property
    def status(self) -> str:
        """`"connecting"`, `"playing"` or `"refused"`."""
        return self._client.status()

    def send(self) -> bytes:
        """The packet for the server. Once the client is refused, a `NetError` says why."""
        return self._client.send()

    def receive(self, packet: bytes) -> None:
        """Takes a packet from the server. A `NetError` is no reason to stop."""
        self._client.receive(bytes(memoryview(packet)))

    def advance(self, seconds: float) -> None:
        """Moves the replica's clock on, so that times count down between updates."""
        self._client.advance(present("seconds", seconds))

    def request(self, request: Activate | Cancel) -> int:
        """Asks the server for this, and predicts it. Returns the key of its `Answer`."""
        columns = single(request, Activate, Cancel)
        return self._client.request(columns.kind, columns.fields)

    def owned(self) -> NDArray[np.uint64]:
        """The entities that it owns, in handle order."""
        return np.array(self._client.owned(), np.uint64)

    def drain_events(self) -> list[Answer | SeenHit | SeenKill]:
        """What it has learnt of since the last call, in order."""
        return self._client.drain_events()
