"""All that is needed to play some matches, here or on another machine."""

from __future__ import annotations

import os
import warnings
from contextlib import closing
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from . import _native
from ._cluster import Cluster
from ._results import Counts, Statistics
from ._rules import Rounds, Rules, contest
from ._threads import threads
from ._warrior import Warrior, unwrap
from ._wishes import STATISTICS, Wishes

Placements = Literal["shared", "own"] | None
Store = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Goal:
    """What a caller wants of sampling. By default that is nothing."""

    margin: float | None = None
    time: float | None = None
    db: Store = None
    until_decided: bool = False
    rank: bool = False


@dataclass(frozen=True)
class Matches:
    """The first `candidates` against the rest, one by one or in a `melee`; or a round robin."""

    warriors: list[Warrior]
    candidates: int | None
    rules: Rules
    rounds: Rounds
    seed: int
    pmars_seed: int | None
    jobs: int | None
    placements: Placements
    wishes: Wishes = Wishes()
    goal: Goal = Goal()
    melee: bool = False
    is_one_match: bool = False

    @property
    def seats(self) -> int:
        return len(self.warriors) - (self.candidates or 0) + 1 if self.melee else 2

    def __getstate__(self) -> dict[str, object]:
        return {**{field.name: getattr(self, field.name) for field in fields(self)}, "jobs": 1}

    @cached_property
    def contest(self) -> _native.Contest:
        if self.placements not in (None, "shared", "own"):
            raise ValueError(f"placements must be 'shared' or 'own', not {self.placements!r}")
        if self.wishes.deals and (self.pmars_seed is not None or self.placements is not None):
            raise ValueError("positions place the warriors, so pmars_seed and placements cannot")
        rounds = self.wishes.rows if self.rounds is None else self.rounds
        shared = contest(self.rules, rounds, self.seed, self.pmars_seed, self.seats)
        is_dealt_otherwise = self.is_one_match or self.pmars_seed is not None or self.wishes.deals
        if self.placements == "own" or (self.placements is None and not is_dealt_otherwise):
            return shared.with_own_placements(per_match=self.candidates is None)
        return shared

    @cached_property
    def job(self) -> _native.Job:
        self._check_goal()
        programs = unwrap(self.warriors)
        return _native.Job.scoring(
            self.contest,
            programs,
            self.candidates,
            self.melee,
            self.goal,
            self.wishes,
            threads(self.jobs),
        )

    def _check_goal(self) -> None:
        """Raises an error for what sampling could not honour."""
        if self.goal == Goal():
            return
        if self.goal == Goal(db=self.goal.db):
            raise ValueError("db keeps sampled rounds, so it needs a margin or a time")
        obstacles = {
            "pmars_seed": self.pmars_seed is not None,
            "placements='shared'": self.placements == "shared",
            "statistics": bool(self.wishes.statistics),
            "positions": bool(self.wishes.deals),
        }
        for name, is_given in obstacles.items():
            if is_given:
                raise ValueError(f"sampling chooses its own rounds, so it cannot take {name}")
        if self.melee:
            raise ValueError("only duels can be sampled, not a melee")

    def play(self, client: Any = None) -> None:
        if not self.is_one_match:
            for index in self.contest.may_forfeit(unwrap(self.warriors)):
                risk = "forfeits any game in which there is no room for it"
                warnings.warn(f"{self.warriors[index]!r} {risk}", stacklevel=3)
        if client is None:
            self.job.play(False, threads(self.jobs))
            return
        with closing(Cluster(client, self)) as cluster:
            while cluster.step():
                pass

    def findings(self) -> tuple[_native._Findings, Counts, Counts, Counts]:
        """Also each duel's first warrior, its second, and the first's wins, ties and losses."""
        found = self.job.findings(threads(self.jobs))
        if found["trouble"]:
            warnings.warn(found["trouble"], RuntimeWarning, stacklevel=3)
        columns = np.frombuffer(found["duels"], "<i8").reshape(-1, 6).T
        return found, columns[0], columns[1], columns[2:5]

    def outcomes(self) -> tuple[bytes, Counts]:
        """The bits of who scored; and wins, ties, losses and points, each by match and seat."""
        bits, counts = self.job.outcomes()
        by_match = np.frombuffer(counts, "<i8").reshape(-1, self.seats, 4)
        return bits, np.moveaxis(by_match, -1, 0).copy()

    def statistics(self, *shape: int) -> Statistics | None:
        if not self.wishes.statistics:
            return None
        numbers = np.frombuffer(self.job.statistics(), "<i8")
        numbers = numbers.reshape(*shape, self.contest.rounds(), self.seats, 4)
        arrays: dict[str, Any] = dict.fromkeys(STATISTICS)
        for name in self.wishes.statistics:
            arrays[name] = numbers[..., STATISTICS.index(name)].copy()
        return Statistics(**arrays)
