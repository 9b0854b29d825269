"""All that is needed to play some matches, here or on another machine."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._rules import Rounds, Rules, contest
from ._threads import threads
from ._warrior import Warrior, unwrap
from ._wishes import Wishes

Lineups = NDArray[np.uint32]
"""For each match, the index of the warrior in each seat."""

Placements = Literal["shared", "own"] | None

Played = tuple[NDArray[np.uint8], NDArray[np.uint8]]
"""A row of packed outcomes for each match, and one of packed statistics."""


@dataclass(frozen=True)
class Job:
    warriors: list[Warrior]
    rules: Rules
    rounds: Rounds
    seed: int
    pmars_seed: int | None
    seats: int
    wishes: Wishes = Wishes()
    placements: Placements = None
    is_round_robin: bool = False
    is_one_match: bool = False

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "contest"}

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
            return shared.with_own_placements(per_match=self.is_round_robin)
        return shared

    def warn_of_forfeits(self) -> None:
        for index in self.contest.may_forfeit(unwrap(self.warriors)):
            message = f"{self.warriors[index]!r} forfeits any game in which there is no room for it"
            warnings.warn(message, stacklevel=3)

    def play_parcel(self, common: bytes, parcel: bytes, jobs: int | None) -> bytes:
        return self.contest.play_parcel(unwrap(self.warriors), common, parcel, threads(jobs))

    def play(self, lineups: Lineups, jobs: int | None) -> Played:
        outcomes, statistics = self.contest.play(
            unwrap(self.warriors), pack(lineups), self.wishes, threads(jobs)
        )
        return _rows(outcomes, len(lineups)), _rows(statistics, len(lineups))


def pack(lineups: Lineups) -> bytes:
    return lineups.astype("<u4").tobytes()


def unpack_pairs(packed: bytes) -> Lineups:
    return np.frombuffer(packed, "<u4").reshape(-1, 2)


def _rows(packed: bytes, count: int) -> NDArray[np.uint8]:
    return np.frombuffer(packed, np.uint8).reshape(count, len(packed) // max(count, 1))
