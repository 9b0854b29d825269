"""What matches give. A score is points per 100 rounds, averaged over opponents.

A margin is half the width of a score's 95% confidence interval. It is 0 only if the score is
exact, and NaN after a single round.

A result that is `sampled` is an estimate. Its counts are the rounds that were begun, shared out in
the estimated proportions, and its `rounds` is only the length of a match with p-space.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._warrior import Warrior

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]


class Place(NamedTuple):
    """Where a candidate would rank in a tournament with its opponents, from 1."""

    rank: int
    best: int
    """If every opponent that it cannot be told from were worse."""
    worst: int
    """If all of those were better."""
    last: int


@dataclass(frozen=True, eq=False)
class Statistics:
    """What each warrior did in each round. Each array's last two axes are round and seat.

    If only some were asked for by name, the others are None.
    """

    death_cycle: Counts | Any
    """The cycle, or tick, in which it died; -1 if it survived."""
    spawned: Counts | Any
    """The processes that it added."""
    executed: Counts | Any
    """The distinct cells that it executed."""
    written: Counts | Any
    """The distinct cells that it wrote, incremented or decremented."""


@dataclass(frozen=True, eq=False)
class Battle:
    """One match. The counts are by seat."""

    rounds: int
    wins: Counts
    ties: Counts
    losses: Counts
    points: Counts
    scored: NDArray[np.bool_]
    """By round and seat, whether the warrior won or shared a tie."""
    statistics: Statistics | None


@dataclass(frozen=True, eq=False)
class Score:
    """One warrior against a benchmark. The counts are by opponent."""

    rounds: int
    score: float
    margin: float
    wins: Counts
    ties: Counts
    losses: Counts
    sampled: bool = False
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class Batch:
    """Many candidates against a benchmark.

    The counts and the statistics are by candidate and then by match: one for each opponent, or
    one melee. The candidate has seat 0.
    """

    rounds: int
    scores: Floats
    margins: Floats
    """NaN for melees, and for positions that were given."""
    wins: Counts
    ties: Counts
    losses: Counts
    statistics: Statistics | None
    sampled: bool = False
    places: list[Place] | None = None
    verdict: Literal["better", "level", "undecided"] | None = None
    """With `until_decided`, how the best candidate stands against the others."""
    played_on_until: int | None = None
    """With `play_on`, the limit of cycles or ticks."""


@dataclass(frozen=True, eq=False)
class Tournament:
    """A round robin. All is in the order given: `wins[i, j]` is of warrior i against warrior j."""

    rounds: int
    warriors: list[Warrior]
    scores: Floats
    margins: Floats
    wins: Counts
    ties: Counts
    losses: Counts
    sampled: bool = False

    @property
    def ranking(self) -> NDArray[np.intp]:
        """The warriors' indices, best first. Equals keep their order."""
        return np.argsort(-self.scores, kind="stable")
