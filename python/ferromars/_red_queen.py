"""The fitness and the duels of Digital Red Queen, Sakana AI's benchmark for evolvers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._matches import rules_for, score_batch
from ._results import Batch, Floats
from ._rules import Rules
from ._warrior import Warrior


def red_queen_fitness(batch: Batch, seat: int = 0) -> Floats:
    """Digital Red Queen's fitness of a seat, by candidate and match, as a mean over the rounds.

    After each of the C cycles, those of the N seats that are alive share N / C points. So a tie
    gives 1, and a duel that is won at once gives 2. The batch needs `play_on=True`, since a winner
    earns only for as long as it lives. Give this to `evolve` as its `fitness`.
    """
    cycles = batch.played_on_until
    if cycles is None or batch.statistics is None or batch.statistics.death_cycle is None:
        raise ValueError("this fitness needs a batch with play_on=True and the death_cycle")
    deaths = batch.statistics.death_cycle
    lifetimes = np.where(deaths < 0, cycles, deaths - 1)
    seats = lifetimes.shape[-1]
    # Between one death and the next, the same seats share.
    ends = np.minimum(np.sort(lifetimes), lifetimes[..., [seat]])
    shares = np.diff(ends, prepend=0) / np.arange(seats, 0, -1)
    fitness: Floats = shares.sum(axis=-1).mean(axis=-1) * seats / cycles
    return fitness


@dataclass(frozen=True, eq=False)
class RedQueenDuels:
    """Each array is by candidate and opponent."""

    fitness: Floats
    opponents_fitness: Floats
    batch: Batch

    @property
    def generality(self) -> Floats:
        """By candidate, the share of the opponents that it beats or ties."""
        shares: Floats = (self.fitness >= self.opponents_fitness).mean(axis=1)
        return shares


def red_queen_duels(
    candidates: Iterable[Warrior],
    against: Iterable[Warrior],
    rules: Rules | str | None = None,
    *,
    rounds: int = 20,
    seed: int = 1,
    statistics: Iterable[str] = (),
    jobs: int | None = None,
    client: Any = None,
) -> RedQueenDuels:
    """Plays Digital Red Queen's duels, in which the candidate always moves first. Each opponent has
    positions of its own, at random. `statistics` names any that the `batch` should have as well.
    """
    own, theirs = list(candidates), list(against)
    rules = rules_for(rules, own + theirs)
    if rules.machine != "mars":
        raise ValueError("Digital Red Queen plays Redcode")
    nearest, farthest = rules.distance, rules.core_size - rules.distance
    shape = (len(theirs), rounds)
    distances = np.random.default_rng(seed).integers(nearest, farthest, shape, endpoint=True)
    batch = score_batch(
        own,
        theirs,
        rules,
        positions=np.stack([np.zeros_like(distances), distances], axis=-1),
        first_mover=0,
        statistics=["death_cycle", *statistics],
        play_on=True,
        jobs=jobs,
        client=client,
    )
    return RedQueenDuels(red_queen_fitness(batch), red_queen_fitness(batch, seat=1), batch)
