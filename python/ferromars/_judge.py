"""Plays a search's bouts for a caller's own fitness, on whichever thread the search asks."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._matches import score_batch
from ._results import Batch
from ._rules import Rules
from ._threads import keep
from ._warrior import wrap

Fitness = Callable[[Batch], ArrayLike]

# Enough that a call to Python costs little beside them, and so few that a loser is soon dropped.
DUELS_PER_BOUT = 4


def points(batch: Batch) -> ArrayLike:
    return batch.scores


@dataclass
class Judge:
    fitness: Fitness
    rules: Rules
    melee: bool | int
    statistics: tuple[str, ...]
    play_on: bool
    failure: BaseException | None = None
    """What the fitness raised, which the search itself passes on only as text."""
    lent: dict[int, _native.Threads] = field(default_factory=dict)
    """For each thread of the search, one that plays its matches."""

    def __post_init__(self) -> None:
        if not isinstance(self.melee, bool) and self.melee < 2:
            raise ValueError("melee must be True, or a number of seats from 2")

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "lent": {}}

    @property
    def name(self) -> str:
        name = getattr(self.fitness, "__qualname__", type(self.fitness).__qualname__)
        return f"{name} melee={self.melee} play_on={self.play_on}"

    @property
    def is_melee(self) -> bool:
        return bool(self.melee)

    @property
    def opponents(self) -> int:
        """The most that a bout has."""
        if self.melee is True:
            return 2**31
        return self.melee - 1 if self.melee else DUELS_PER_BOUT

    def play(
        self, candidate: _native.Program, opponents: list[_native.Program], rounds: int, seed: int
    ) -> float:
        # Python forgets what it keeps for a thread that it did not start, once a call returns.
        thread = threading.get_ident()
        if thread not in self.lent:
            self.lent[thread] = _native.Threads(1)
        keep(self.lent[thread], jobs=1)
        try:
            batch = score_batch(
                [wrap(candidate, self.rules)],
                [wrap(opponent, self.rules) for opponent in opponents],
                self.rules,
                rounds=rounds,
                seed=seed,
                melee=self.is_melee,
                statistics=self.statistics,
                play_on=self.play_on,
                jobs=1,
            )
            value = float(np.mean(np.asarray(self.fitness(batch), np.float64)))
            if not abs(value) < 1e30:
                raise ValueError(f"a fitness must be a finite number, not {value}")
        except BaseException as error:
            self.failure = error
            raise
        return value
