"""Entities, events and results as pandas data frames."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import present
from .events import EVENT_DTYPE, EVENT_KINDS, FAULTS, PHASES, Event, subject
from .fights import Fight
from .outcomes import DamageOutcome
from .view import View

try:
    import pandas as pd
except ModuleNotFoundError as error:
    error.add_note("`maniple.frames` needs the extra `pandas` of the package `maniple`")
    raise

__all__ = ["entities", "events", "fights", "hits", "matchups", "ranking", "study", "sweep", "units"]

Table = Literal["armies", "templates", "damage", "refusals", "unused_abilities", "outliers"]


def entities(world: View) -> pd.DataFrame:
    """A row for each entity, by handle, and a column for each attribute."""
    handles = world.entities()
    columns = {name: world.read_attribute(handles, name) for name in world.names("attribute")}
    return pd.DataFrame(columns, index=pd.Index(handles, name="entity"))


def events(world: View, log: NDArray[np.void]) -> pd.DataFrame:
    """The rows of `drain_events` with the plain fields of `Event`, and `x`, `y`, `z` for `position`."""
    if getattr(log, "dtype", None) != EVENT_DTYPE:
        raise TypeError("`log` must be an array from `drain_events`")
    log = np.asarray(present("log", log))

    def named(field: str, name: Any) -> Any:
        # A number's name depends on the kind of event, and each such pair is looked up once.
        pairs = log["kind"].astype(np.uint64) << np.uint64(32) | log[field].astype(np.uint64)
        places, distinct = pd.factorize(pairs)
        kinds_and_numbers = (divmod(int(pair), 2**32) for pair in distinct)
        names = [
            None if number == _native.NONE else name(EVENT_KINDS[kind], number)
            for kind, number in kinds_and_numbers
        ]
        return pd.Categorical(names).take(places)

    def detail(kind: str, number: int) -> str | None:
        return _native.DETAILS[kind][number] if kind in _native.DETAILS else None

    names = {
        "kind": named("kind", lambda kind, _: kind),
        "phase": named("phase", lambda _, number: PHASES[number]),
        "name": named("id", lambda kind, number: world.name(subject(kind), number)),
        "ability": named("ability", lambda _, number: world.name("ability", number)),
        "fault": named("status", lambda _, number: FAULTS.get(number)),
        "detail": named("detail", detail),
    }
    left_out = ("position", "outcome", "context")
    fields = [field.name for field in dataclasses.fields(Event) if field.name not in left_out]
    columns = {field: names[field] if field in names else log[field] for field in fields}
    return pd.DataFrame(columns | dict(zip("xyz", log["position"].T, strict=True)))


def hits(records: Iterable[Event]) -> pd.DataFrame:
    """A row for each hit among the events of `drain_records`, with its tick and its whole outcome."""
    fields = [field.name for field in dataclasses.fields(DamageOutcome)]
    rows = [
        [event.tick, *(getattr(event.outcome, field) for field in fields)]
        for event in records
        if event.kind == "damage_applied"
    ]
    # A column of floats could not hold a handle beside a missing one.
    table = pd.DataFrame(rows, columns=["tick", *fields], dtype=object)
    handles = ["target", "source", "source_actor", "target_actor", "instance", "flight", "death_id"]
    return table.astype(dict.fromkeys(handles, "UInt64")).infer_objects()


def units(fight: Fight) -> pd.DataFrame:
    """A row for each unit that has come, by handle, with who it is, its place and its attributes."""
    rows, world = fight.units(), fight.world
    handles, templates = (
        rows["entity"],
        {own: world.name("template", own) for own in set(rows["template"])},
    )
    columns: dict[str, Any] = {
        "army": pd.Categorical.from_codes(rows["army"].astype(int), pd.Index(fight.armies)),
        "template": pd.Categorical([templates[own] for own in rows["template"]]),
        "summoned": rows["summoned"],
        "fallen": rows["fallen"],
    } | dict(zip("xyz", world.read_positions(handles).T, strict=True))
    for name in world.names("attribute"):
        columns[f"{name}_attribute" if name in columns else name] = world.read_attribute(
            handles, name
        )
    return pd.DataFrame(columns, index=pd.Index(handles, name="entity"))


def fights(results: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each army in each result of `Battle.fight`."""
    return pd.DataFrame(
        {key: value for key, value in fight.items() if key != "armies"}
        | {"army": army["name"], **{key: army[key] for key in ("won", "units", "survivors")}}
        for fight in results
        for army in fight["armies"]
    )


def study(result: Mapping[str, Any], table: Table = "armies") -> pd.DataFrame:
    """One table of a study. A rate or a mean becomes columns such as `wins.rate` and `wins.low`."""
    if "armies" not in result:
        raise ValueError("this is no study; for a sweep use `sweep`, and for a matrix `ranking`")
    if table == "templates":
        armies = result["armies"]
        rows = [{"army": army["name"], **row} for army in armies for row in army["templates"]]
    else:
        rows = result[table]
    return pd.json_normalize(rows).drop(columns="templates", errors="ignore")


def sweep(result: Mapping[str, Any], table: Table = "armies") -> pd.DataFrame:
    """That table for each value that `Battle.sweep` or `Battle.solve` tried, in the column `value`."""
    points = {point["value"]: study(point["study"], table) for point in result["points"]}
    table_of_all: pd.DataFrame = pd.concat(points, names=["value"])
    return table_of_all.reset_index("value").reset_index(drop=True)


def ranking(matrix: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each kind in a result of `Battle.matrix`, from the best."""
    return pd.json_normalize(matrix["ranking"])


def matchups(matrix: Mapping[str, Any], cells: Literal["wins", "margin"] = "wins") -> pd.DataFrame:
    """The win rate or the margin of each row's kind against each column's."""
    if cells not in ("wins", "margin"):
        raise ValueError('`cells` must be "wins" or "margin"')
    names = [kind["name"] for kind in matrix["ranking"]]
    grid = np.full((len(names), len(names)), np.nan)
    for pair in matrix["matchups"]:
        rates, margin = (pair["wins"]["rate"], pair["losses"]["rate"]), pair["margin"]["mean"]
        places = [pair["first"], pair["second"]]
        grid[places, places[::-1]] = rates if cells == "wins" else (margin, -margin)
    return pd.DataFrame(grid, index=names, columns=names)
