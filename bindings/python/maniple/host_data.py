"""Your own data in a world, and passes over many entities."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arrays, _native
from .errors import UnknownName
from .requests import Integers
from .view import Names, View, listed

_Registered = dict[str, tuple[np.dtype[Any], "_native._Handle"]]


@dataclass(slots=True, kw_only=True, eq=False)
class Pass:
    """The entities of `World.calculate`, and arrays with a row for each."""

    entities: NDArray[np.uint64]
    attributes: Mapping[str, NDArray[np.float32]]
    """These are read-only. Change an attribute with a request."""
    columns: dict[str, NDArray[Any]]
    _positions: NDArray[np.float32] | None

    @property
    def positions(self) -> NDArray[np.float32]:
        """A row of three for each entity."""
        if self._positions is None:
            raise ValueError("for positions, give the pass `positions=True`")
        return self._positions

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self.positions[:] = _arrays.present("positions", positions)


def _plain(dtype: DTypeLike) -> np.dtype[Any]:
    found: np.dtype[Any] = np.dtype(dtype)
    if found.hasobject or found.base.char in "gG":
        raise TypeError(f"{found} is no plain data, whose bytes are the same everywhere")
    return found


def _packed(name: str, dtype: np.dtype[Any], given: Any, rows: int) -> NDArray[Any]:
    """`rows` values, with zeros between their fields."""
    values, base = np.zeros(rows, dtype), dtype.base
    given = _arrays.array(name, given, base) if base.kind in "iuf" else _arrays.present(name, given)
    try:
        given = np.asarray(given, base)
        if base.names is None:
            values[...] = given
        for field in base.names or ():
            values[field] = given[field]
    except ValueError as error:
        raise ValueError(f"`{name}` does not fit {rows} of {dtype}: {error}") from None
    return values


def _find(kind: str, name: str, registered: _Registered) -> tuple[np.dtype[Any], "_native._Handle"]:
    if name not in registered:
        raise UnknownName(f"there is no {kind} `{name}`; call `register_{kind}` first")
    return registered[name]


def _differ(old: NDArray[Any], new: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows have other bytes."""
    width = old.nbytes // max(1, len(old))
    both = (np.frombuffer(own.tobytes(), np.uint8).reshape(len(old), width) for own in (old, new))
    return np.asarray(np.not_equal(*both).any(axis=1))


class HostData(View):
    """The part of a `World` that holds your columns and resources. They are hashed and saved."""

    def _forget_host_data(self) -> None:
        self._columns: _Registered = {}
        self._resources: _Registered = {}

    def register_column(self, name: str, dtype: DTypeLike) -> None:
        """Lets each entity have a value of a NumPy type, such as `"f4"`, `"3f4"` or a structure."""
        own = _plain(dtype)
        self._columns[name] = own, _native.register_column(self._world, name, own.itemsize)

    def set_column(self, entities: Integers, column: str, values: Any) -> None:
        """Gives the entities one value each, or all the same. If one is stale, none is set."""
        (dtype, handle), handles = (
            _find("column", column, self._columns),
            _arrays.entities(entities),
        )
        packed = _packed("values", dtype, values, len(handles))
        _native.set_column(self._world, handle, handles, packed.tobytes())

    def unset_column(self, entity: SupportsIndex, column: str) -> None:
        """Takes a column from an entity."""
        handle = _find("column", column, self._columns)[1]
        _native.unset_column(self._world, handle, _arrays.integer("entity", entity))

    def read_column(self, entities: Integers, column: str) -> np.ma.MaskedArray[Any, Any]:
        """The value of each entity, which is masked if the entity is stale or has none."""
        values, found = self._read_column(_arrays.entities(entities), column)
        masked: np.ma.MaskedArray[Any, Any] = np.ma.MaskedArray(values)
        masked[~found] = np.ma.masked
        return masked

    def _read_column(
        self, entities: NDArray[np.uint64], column: str
    ) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        dtype, handle = _find("column", column, self._columns)
        values, found = _native.read_column(self._world, handle, entities)
        shaped = np.frombuffer(values, dtype.base).reshape(len(entities), *dtype.shape)
        return shaped, np.frombuffer(found, np.bool_)

    def register_resource(self, name: str, dtype: DTypeLike, initial: Any = None) -> None:
        """Adds one value of a NumPy type, by default zeros. One that the world has keeps its value."""
        own = _plain(dtype)
        value = np.zeros(1, own) if initial is None else _packed("initial", own, initial, 1)
        self._resources[name] = own, _native.register_resource(self._world, name, value.tobytes())

    def set_resource(self, name: str, value: Any) -> None:
        """Sets a resource."""
        dtype, handle = _find("resource", name, self._resources)
        _native.set_resource(self._world, handle, _packed("value", dtype, value, 1).tobytes())

    def resource(self, name: str) -> Any:
        """A copy of a resource's value."""
        dtype, handle = _find("resource", name, self._resources)
        return np.frombuffer(bytearray(_native.resource(self._world, handle)), dtype)[0]

    def set_positions(self, entities: Integers, positions: ArrayLike) -> None:
        """Moves every entity, or none if one is stale or a number is not finite."""
        handles = _arrays.entities(entities)
        axes = _arrays.Rows(len(handles)).axes("positions", positions)
        _native.set_positions(self._world, handles, axes)

    @contextmanager
    def calculate(
        self, *, positions: bool = False, attributes: Names = (), columns: Names = (), **query: Any
    ) -> Iterator[Pass]:
        """Lends a `with` block the arrays of all entities that have them, and writes back its changes.

        The keywords of `entities` narrow it. If the block raises, nothing is written.
        """
        handles = self.entities(**query)
        places = self.read_positions(handles) if positions else None
        values = {name: self.read_attribute(handles, name) for name in listed(attributes)}
        stored = {name: self._read_column(handles, name) for name in listed(columns)}
        has = [~np.isnan(own) for own in values.values()] + [own[1] for own in stored.values()]
        has += [] if places is None else [~np.isnan(places[:, 0])]
        rows = np.logical_and.reduce([np.ones(len(handles), np.bool_), *has])
        handles, values = handles[rows], {name: own[rows] for name, own in values.items()}
        fixed: list[NDArray[Any]] = [handles, *values.values()]
        for array in fixed:
            array.flags.writeable = False
        lent = Pass(
            entities=handles,
            attributes=MappingProxyType(values),
            columns={name: own[rows] for name, (own, _) in stored.items()},
            _positions=None if places is None else places[rows],
        )
        yield lent
        # Rows that the block left alone keep what its requests did to them.
        exists = self.exists(handles)
        packed = {
            name: _packed(name, self._columns[name][0], lent.columns[name], len(handles))
            for name in stored
        }
        if places is not None:
            moved = exists & _differ(places[rows], lent.positions)
            self.set_positions(handles[moved], lent.positions[moved])
        for name, new in packed.items():
            changed = exists & _differ(stored[name][0][rows], new)
            self.set_column(handles[changed], name, new[changed])
