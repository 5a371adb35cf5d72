"""Battles, their fights and their studies."""

import json
import operator
import os
import time
from collections.abc import Mapping
from typing import Any

from . import _native
from .world import Path

MOST_RUNS = 2**32 - 1
# A local study runs in parts of about this long, between which Ctrl-C is noticed.
_PART_SECONDS = 0.5


class Battle:
    """A checked battle file. It reads no file again, so a pickle of it runs on any machine."""

    def __init__(
        self,
        path: Path,
        *,
        scale: float = 1.0,
        values: Mapping[str, float] | None = None,
        roster: Path | None = None,
    ) -> None:
        """Reads a battle and its rosters.

        `scale` multiplies each count, `values` replace the numbers at their keys, and `roster`
        replaces the file of the only roster.
        """
        source = _native.read_document(path)
        sheet = None if roster is None else os.fspath(roster)
        self.__setstate__(((source, scale, [*(values or {}).items()], sheet), []))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._origin, self._battle.roster_contents()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._origin, rosters = state
        source, scale, values, roster = self._origin
        self._battle = _native.Battle(source, scale, values, roster, rosters)

    def __repr__(self) -> str:
        return f"<maniple.Battle of {self.units} units: {', '.join(self.armies)}>"

    @property
    def armies(self) -> list[str]:
        """The armies' names, in the file's order."""
        return self._battle.armies()

    @property
    def units(self) -> int:
        """How many units the armies have in all."""
        return self._battle.units()

    @property
    def seed(self) -> int:
        """The seed that the file suggests, which is the default."""
        return self._battle.seed()

    def fight(self, seed: int | None = None, *, threads: int = 0) -> dict[str, Any]:
        """Fights once. With 0 `threads` it uses every core."""
        text = self._battle.fight(self.seed if seed is None else seed, threads)
        result: dict[str, Any] = json.loads(text)
        return result

    def study(self, runs: int, seed: int | None = None, *, threads: int = 0) -> dict[str, Any]:
        """Fights `runs` times on this machine, and sums the results."""
        study = self._study(runs, seed)
        parts, start, size = [], 0, threads or os.cpu_count() or 1
        while start < runs:
            began = time.monotonic()
            parts.append(self._part(study, range(start, start + size), threads))
            start += size
            if time.monotonic() - began < _PART_SECONDS:
                size *= 2
        return self._combine(study, parts)

    def _study(self, runs: int, seed: int | None) -> tuple[int, int]:
        runs, seed = operator.index(runs), self.seed if seed is None else operator.index(seed)
        if not 1 <= runs <= MOST_RUNS:
            raise ValueError(f"`runs` must be from 1 to {MOST_RUNS}")
        if not 0 <= seed < 2**64:
            raise ValueError(f"`seed` must be from 0 to {2**64 - 1}")
        return runs, seed

    def _part(self, study: tuple[int, int], runs: range, threads: int) -> str:
        return self._battle.part(study, runs.start, runs.stop, threads)

    def _combine(self, study: tuple[int, int], parts: list[str]) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self._battle.combine(study, parts))
        return result
