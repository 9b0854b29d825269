"""One round, which is played an instruction at a time."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._matches import rules_for
from ._results import Counts
from ._rules import Rules, contest
from ._warrior import Warrior, unwrap
from ._wishes import Wishes

NO_LIMIT = 2**64 - 1
SHAPE = [(name, "u1") for name in ("opcode", "modifier", "a_mode", "b_mode")]
CELLS = {
    "mars": np.dtype([*SHAPE, ("a", "<i4"), ("b", "<i4")]),
    "rvm": np.dtype([("word", "<u4"), ("owner", "<i2"), ("rvm", "<i2")]),
}


class Round:
    """A round at its start. It is the one of this `number`, from 0, that `battle` plays with the
    same seed; or else it has these `positions` and this `first_mover`.

    `copy.copy` gives a checkpoint to come back to.
    """

    OPCODES: ClassVar[tuple[str, ...]] = tuple(_native.NAMES[0])
    MODIFIERS: ClassVar[tuple[str, ...]] = tuple(_native.NAMES[1])
    MODES: ClassVar[tuple[str, ...]] = tuple(_native.NAMES[2])

    def __init__(
        self,
        warriors: Iterable[Warrior],
        rules: Rules | str | None = None,
        *,
        number: int = 0,
        seed: int = 1,
        pmars_seed: int | None = None,
        positions: ArrayLike | None = None,
        first_mover: int | None = None,
    ) -> None:
        seated = list(warriors)
        self.rules = rules_for(rules, seated)
        wishes = Wishes.of(self.rules, len(seated), positions=positions, first_mover=first_mover)
        if wishes.deals and (wishes.rows != 1 or number or pmars_seed is not None):
            raise ValueError("a round takes one row of positions, or else a number and a seed")
        if number < 0:
            raise ValueError("rounds are numbered from 0")
        arena = contest(self.rules, number + 1, seed, pmars_seed, len(seated))
        deal = wishes.deals[0][0] if wishes.deals else None
        self._round = _native.Round(arena, unwrap(seated), number, deal)

    def __copy__(self) -> Round:
        twin = Round.__new__(Round)
        twin.rules, twin._round = self.rules, self._round.copy()
        return twin

    def __deepcopy__(self, _: object) -> Round:
        return copy.copy(self)

    def step(self, count: int = 1) -> None:
        """Executes this many instructions, of whichever warriors are due, or until the end."""
        if count < 0:
            raise ValueError("a round cannot step back; keep a copy of it instead")
        self._round.advance(min(count, NO_LIMIT), NO_LIMIT)

    def run(self, until_cycle: int | None = None) -> None:
        """Plays to the end, or to the start of a cycle. Those are numbered from 1."""
        cycle = NO_LIMIT if until_cycle is None else min(max(until_cycle, 0), NO_LIMIT)
        self._round.advance(NO_LIMIT, cycle)

    @property
    def core(self) -> NDArray[np.void]:
        """A copy of every cell, as a structured array.

        On the MARS its fields are `a` and `b`, from 0 to the core's size; and `opcode`, `modifier`,
        `a_mode` and `b_mode`, as indices into `OPCODES`, `MODIFIERS` and `MODES`. On the RVM the
        memories follow each other, with the fields `word`, `rvm` and `owner`: a seat, or -1.
        """
        return np.frombuffer(bytearray(self._round.core()), CELLS[self.rules.machine])

    @property
    def queues(self) -> list[Counts]:
        """By seat, each process's index into `core`, in their order. One outside memory has -1."""
        return [np.array(queue, np.int64) for queue in self._round.queues()]

    @property
    def positions(self) -> Counts:
        """By seat, the index at which its first instruction was loaded."""
        return np.array(self._round.standing()["positions"], np.int64)

    @property
    def alive(self) -> NDArray[np.bool_]:
        """By seat, whether it can still take a turn."""
        return np.array(self._round.standing()["alive"])

    @property
    def cycle(self) -> int:
        """The cycle, or tick, of the next instruction, or the one in which the round ended."""
        return self._round.standing()["cycle"]

    @property
    def steps(self) -> int:
        """The instructions executed so far."""
        return self._round.standing()["steps"]

    @property
    def next_seat(self) -> int | None:
        """The seat that moves next, unless the round is over."""
        return self._round.standing()["next_seat"]

    @property
    def is_over(self) -> bool:
        """Whether the round has ended."""
        return self.next_seat is None

    @property
    def winner(self) -> int | None:
        """The seat that won alone, once the round is over."""
        return self._round.standing()["winner"]
