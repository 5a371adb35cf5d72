"""Battles, and the questions that many fights of them answer."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol, Self, TypedDict, Unpack

import numpy as np

from . import _native
from ._arrays import array, integer, present
from ._origin import Origin, Path, Rosters, Values, text_of_dict
from .fights import Fight
from .rules import Rules
from .world import World

MOST_RUNS = 2**32 - 1
_USUAL_RUNS = 100
_Batches = list[tuple[str, int, int]]


class Workers(Protocol):
    """Other machines, from `maniple.cluster.connect`."""

    def _spread(self, batches: _Batches) -> list[list[str]]: ...


class Changes(TypedDict, total=False):
    """What can be changed as a battle is read."""

    values: Values | None
    """Keys and their new values, or texts such as `"Brute.Health+=10%"`: all that `--set` takes."""
    roster: Rosters | None
    """A file or a data frame in place of the only roster, or those of several by name."""
    scale: float
    """Multiplies each count."""
    budget: float | None
    """Gives each army the units that this buys."""


class Where(TypedDict, total=False):
    """Where fights run. It never changes a result."""

    threads: int
    """How many of this machine's. By default there is one for each core."""
    workers: Workers | None
    """A cluster in place of this machine."""


class Options(Where, total=False):
    """Where fights run, and the files that their results also go to."""

    report: Path | None
    """An HTML page of charts."""
    csv: Path | None
    """A sheet of the figures."""


class _Fights(NamedTuple):
    runs: int
    seed: int
    threads: int
    spread: Callable[[_Batches], list[list[str]]] | None


def _known(options: Mapping[str, Any], kind: type) -> None:
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument '{min(unknown)}'")


def _seed(seed: int | None, usual: int) -> int:
    seed = usual if seed is None else integer("seed", seed)
    if not 0 <= seed < 2**64:
        raise ValueError(f"`seed` must be from 0 to {2**64 - 1}")
    return seed


def _threads(threads: int) -> int:
    if not 0 <= (threads := integer("threads", threads)) <= 1024:
        raise ValueError("`threads` must be from 0 to 1024")
    return threads


def _fights(runs: int, seed: int, where: Where) -> _Fights:
    if not 1 <= (runs := integer("runs", runs)) <= MOST_RUNS:
        raise ValueError(f"`runs` must be from 1 to {MOST_RUNS}")
    workers = where.get("workers")
    if workers is not None and not hasattr(workers, "_spread"):
        raise TypeError("`workers` must come from `maniple.cluster.connect`")
    spread = None if workers is None else workers._spread
    return _Fights(runs, seed, _threads(where.get("threads", 0)), spread)


class Battle:
    """A checked battle. It never changes and reads no file again, so a pickle of it runs anywhere.

    Results are dictionaries of plain values, as `--json` has them in `results`. A `seed` that is
    left out is the battle's own.
    """

    def __init__(self, path: Path, **changes: Unpack[Changes]) -> None:
        """Reads a `.toml` or `.json` file, or a folder with a `battle.toml`, and its rosters."""
        self._read(_native.read_battle(path), changes)

    @classmethod
    def from_text(cls, text: str, *, json: bool = False, **changes: Unpack[Changes]) -> Self:
        """Reads the text of a battle file. Its rosters' paths start from the current folder."""
        return cls.__new__(cls)._read(("<text>", text, json), changes)

    @classmethod
    def from_dict(cls, table: Mapping[str, Any], **changes: Unpack[Changes]) -> Self:
        """Reads a dictionary with the keys of a battle file."""
        return cls.__new__(cls)._read(("<dict>", text_of_dict(table), True), changes)

    @classmethod
    def demo(cls, **changes: Unpack[Changes]) -> Self:
        """The built-in battle of 200,000 units. It may change in any release."""
        return cls.__new__(cls)._read(None, changes)

    def _read(self, text: "_native._Text | None", changes: Changes) -> Self:
        _known(changes, Changes)
        scale, budget = present("scale", changes.get("scale", 1.0)), changes.get("budget")
        if scale != 1 and budget is not None:
            raise ValueError("give a `scale` or a `budget`, and not both")
        origin = Origin(text, scale=scale).sized(None, None, budget)
        return self._load(origin.changed(changes.get("values"), changes.get("roster")))

    def _load(self, origin: Origin) -> Self:
        self._battle = origin.source().load()
        self._origin = dataclasses.replace(origin, rosters=tuple(self._battle.rosters()))
        return self

    def _like(self, origin: Origin) -> Self:
        return type(self).__new__(type(self))._load(origin)

    def __getstate__(self) -> Origin:
        return self._origin

    def __setstate__(self, origin: Origin) -> None:
        self._load(origin)

    def __repr__(self) -> str:
        return f"<maniple.Battle of {self.units} units: {', '.join(self.armies)}>"

    @property
    def forces(self) -> dict[str, dict[str, int]]:
        """How many units of each template each army has."""
        return {army: dict(templates) for army, templates in self._battle.forces()}

    @property
    def armies(self) -> list[str]:
        """The armies' names, in the file's order."""
        return list(self.forces)

    @property
    def kinds(self) -> list[str]:
        """The templates that the armies list."""
        return self._battle.kinds()

    @property
    def units(self) -> int:
        """How many units the armies have in all."""
        return sum(sum(templates.values()) for templates in self.forces.values())

    @property
    def seed(self) -> int:
        """The seed that the file suggests, which is the default."""
        return self._battle.seed()

    @property
    def rules(self) -> Rules:
        """The battle's rules, with a template for each row of its rosters."""
        return Rules._of(self._origin, self._battle.rules())

    @property
    def warnings(self) -> list[str]:
        """The likely mistakes that `maniple check` would name."""
        return self._origin.source().warnings(self._battle)

    def changed(self, values: Values | None = None, *, roster: Rosters | None = None) -> Self:
        """This battle with more `values`, or another `roster`."""
        return self._like(self._origin.changed(values, roster))

    def duel(
        self, first: str, second: str, *, side: int | None = None, budget: float | None = None
    ) -> Self:
        """A battle of two of the `kinds`, with `side` units each or what `budget` buys, or one."""
        return self._like(self._origin.sized((first, second), side, budget))

    def world(self, *, parallel: bool = True) -> World:
        """An empty world with the battle's `rules`."""
        return World(self.rules, parallel=parallel)

    def start(self, seed: int | None = None, *, parallel: bool = True) -> Fight:
        """Deploys the armies, for a fight that you step. Without `parallel` it uses one thread."""
        native = _native.Fight(self._battle, _seed(seed, self.seed), parallel)
        return Fight(native, World._of(self.rules, native.world, parallel), self.armies)

    def fight(
        self, seed: int | None = None, *, threads: int = 0, report: Path | None = None
    ) -> dict[str, Any]:
        """Fights once. With 0 `threads` it uses every core."""
        if report is not None:
            self.study(1, seed, threads=threads, report=report)
        text = _native.fight(self._battle, _seed(seed, self.seed), _threads(threads))
        result: dict[str, Any] = json.loads(text)
        return result

    def study(
        self, runs: int = _USUAL_RUNS, seed: int | None = None, **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Fights `runs` times, and gives rates with their intervals."""
        return self._ask(("runs", None, []), runs, seed, options)

    def compare(
        self,
        after: "Battle",
        runs: int = _USUAL_RUNS,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Fights this battle and `after` on the same seeds, and gives the differences."""
        return self._ask(("runs", None, []), runs, seed, options, self._versus(after))

    def sweep(
        self,
        key: str,
        values: Iterable[float],
        runs: int = _USUAL_RUNS,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Studies the battle with each of `values` at `key`, and says where the fight is even."""
        numbers = array("values", list(present("values", values)), np.float64)
        return self._ask(("sweep", key, numbers.tolist()), runs, seed, options)

    def solve(
        self,
        key: str,
        low: float,
        high: float,
        runs: int = _USUAL_RUNS,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Searches from `low` to `high` for the value at `key` that makes the fight even."""
        ends = [present("low", low), present("high", high)]
        return self._ask(("solve", key, ends), runs, seed, options)

    def matrix(
        self,
        runs: int = _USUAL_RUNS,
        seed: int | None = None,
        *,
        side: int | None = None,
        budget: float | None = None,
        correlate: str | None = None,
        after: "Battle | None" = None,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Fights a `duel` of each two kinds, and ranks them.

        The ranking is held against the attribute `correlate`, or else against the cost. With `after`,
        it fights that battle's matrix too, and gives the matchups that changed.
        """
        if side is None and budget is None:
            side, budget = self._origin.side, self._origin.budget

        def sized(origin: Origin) -> Origin:
            return origin.sized(None, side, budget)

        versus = None if after is None else self._versus(after, sized)
        return self._ask(
            ("matrix", correlate, []), runs, seed, options, versus, sized(self._origin)
        )

    def gate(
        self, runs: int | None = None, seed: int | None = None, **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Tests the file's `expect` tables. With no `runs`, it takes more while it cannot tell."""
        if self._origin.duel is not None:
            raise ValueError("a duel expects nothing; ask the whole battle")
        asked = ("gate", None, [] if runs is None else [float(integer("runs", runs))])
        return self._ask(asked, _USUAL_RUNS if runs is None else runs, seed, options)

    def _versus(
        self, after: "Battle", sized: Callable[[Origin], Origin] = lambda origin: origin
    ) -> tuple[_native.Source, list[str]]:
        """The source of `after`, and words for how it differs."""
        if not isinstance(after, Battle):
            raise TypeError("`after` must be a Battle, such as one from `changed`")
        old, new = (own._origin.source().header(own._battle) for own in (self, after))
        changes = [words.removeprefix("--set ") for words in new if words not in old]
        return sized(after._origin).source(), changes or ["another version"]

    def _ask(
        self,
        question: tuple[str, str | None, list[float]],
        runs: int,
        seed: int | None,
        options: Options,
        after: tuple[_native.Source, list[str]] | None = None,
        origin: Origin | None = None,
    ) -> dict[str, Any]:
        _known(options, Options)
        fights, source = _fights(runs, _seed(seed, self.seed), options), origin or self._origin
        files = options.get("csv"), options.get("report")
        text = _native.ask(source.source(), question, after, fights, *files)
        result: dict[str, Any] = json.loads(text)
        return result


def study_each(
    battles: Iterable[Battle],
    runs: int = _USUAL_RUNS,
    seed: int | None = None,
    **where: Unpack[Where],
) -> list[dict[str, Any]]:
    """The study of each battle, all on the same seeds: by default those of the first battle.

    A cluster gets them all at once.
    """
    _known(where, Where)
    battles = list(battles)
    if not all(isinstance(battle, Battle) for battle in battles):
        raise TypeError("`battles` must be Battles")
    fights = _fights(runs, _seed(seed, battles[0].seed if battles else 0), where)
    text = _native.study_each([battle._battle for battle in battles], fights)
    results: list[dict[str, Any]] = json.loads(text)
    return results
