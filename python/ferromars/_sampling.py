"""Scores to a margin, or against the clock."""

from __future__ import annotations

import os
import warnings
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._cluster import Parcels
from ._job import Job, unpack_pairs
from ._results import Counts, Place
from ._threads import threads
from ._warrior import unwrap

Store = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Goal:
    """What a caller wants of sampling. By default that is nothing."""

    margin: float | None = None
    time: float | None = None
    db: Store = None
    until_decided: bool = False
    rank: bool = False

    def applies_to(self, job: Job) -> bool:
        """Whether to sample this job. Raises an error for what sampling could not honour."""
        if self.margin is None and self.time is None and not self.until_decided and not self.rank:
            if self.db is not None:
                raise ValueError("db keeps sampled rounds, so it needs a margin or a time")
            return False
        obstacles = {
            "pmars_seed": job.pmars_seed is not None,
            "placements='shared'": job.placements == "shared",
            "statistics": bool(job.wishes.statistics),
            "positions": bool(job.wishes.deals),
        }
        for name, is_given in obstacles.items():
            if is_given:
                raise ValueError(f"sampling chooses its own rounds, so it cannot take {name}")
        return True


class Sample:
    """A sampled run of the job's first `candidates` against the rest, or of a round robin."""

    def __init__(
        self, job: Job, candidates: int, goal: Goal, jobs: int | None, client: Any
    ) -> None:
        with nullcontext() if client is None else closing(Parcels(client, job)) as parcels:
            found = job.contest.sample(
                unwrap(job.warriors), candidates, goal, parcels, threads(jobs)
            )
        if found["trouble"]:
            warnings.warn(found["trouble"], RuntimeWarning, stacklevel=3)
        self.rounds = job.contest.rounds()
        self.scores = np.array(found["scores"])
        self.margins = np.array(found["margins"])
        self.pairs = unpack_pairs(found["pairs"])
        self.counts: Counts = np.frombuffer(found["counts"], "<i8").reshape(-1, 4).T[:3].copy()
        """Wins, ties and losses, each by pair and for its first warrior."""
        places = found["places"]
        self.places = None if places is None else [Place(*place) for place in places]
        self.verdict = found["verdict"]
        self.is_estimate = not found["is_exact"]
