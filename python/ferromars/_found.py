"""What a search shows as it goes, and what it gives in the end."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ._results import Place
from ._warrior import Warrior


class Estimate(NamedTuple):
    """Points per 100 rounds, and their 95% margin, unless too few rounds were played for one."""

    score: float
    margin: float | None


class Island(NamedTuple):
    """How one population stands. Only an `active` one is still given work."""

    island: int
    origin: str
    score: float
    active: bool


class Ancestor(NamedTuple):
    """One step in a winner's descent, which was taken once the search had played `rounds`."""

    generation: int
    rounds: int
    score: float
    change: str


@dataclass(frozen=True)
class Candidate:
    """A warrior that a search has made."""

    warrior: Warrior
    source: str
    """Its source. It is empty if tuned values cannot be written into the source that was given."""
    values: dict[str, int | str]
    """The constants that `tune` chose. It is empty for `evolve`."""


@dataclass(frozen=True)
class Winner(Candidate):
    """One of the best, with its scores in a test that played no part in choosing it."""

    score: float
    margin: float | None
    training: Estimate | None
    """Its score against the opponents that it was trained on."""
    set_aside: Estimate | None
    """Its score against those that it never met before."""
    gap: Estimate | None
    """The first of those less the second."""
    origin: str
    ancestry: list[Ancestor]


@dataclass(frozen=True)
class Progress:
    """How a search stands. Its `score` is the leader's in training, and is rough."""

    done: float
    """The share of the search that is over, from 0 to 1."""
    seconds: float
    rounds_played: int
    candidates: int
    score: float
    islands: list[Island]
    leader: Candidate


@dataclass(frozen=True)
class Found:
    """The result of `evolve` or `tune`."""

    winners: list[Winner]
    baseline: Estimate | None
    """The score of the one warrior that the search was given, in the same test."""
    gain: Estimate | None
    """How much more the best scores than that. It may be negative."""
    curve: list[tuple[int, float]]
    """The rounds played, and the leader's score at that time."""
    opponents_trained_on: int
    opponents_set_aside: int
    test_seed: int
    test_rounds: int
    rounds_played: int
    candidates: int
    dropped: int
    interrupted: bool
    hill_score: Estimate | None = None
    """What the best scores in a round robin with the 25 strongest that it was trained on."""
    hill_place: Place | None = None
    """Its place there. Both are None unless the search aimed at a hill, and could afford this."""
    fitness: Estimate | None = None
    """The best's mean fitness in fresh bouts, if the search was for one. They are against the
    opponents that were set aside, if those are enough for a bout."""

    @property
    def best(self) -> Winner:
        """The first of the winners."""
        return self.winners[0]
