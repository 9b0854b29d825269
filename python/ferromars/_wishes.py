"""What evolvers ask of a match: exact positions, statistics, and playing on."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from ._results import Statistics
from ._rules import Rules

STATISTICS = tuple(field.name for field in fields(Statistics))

Wanted = bool | str | Iterable[str]
"""All the statistics, none, or those with these names."""

Deal = tuple[list[int], int]
"""The start of one round: each seat's position, and the seat that moves first."""


@dataclass(frozen=True)
class Wishes:
    """What a caller wants of some matches, besides their outcomes. By default that is nothing."""

    statistics: tuple[str, ...] = ()
    play_on: bool = False
    deals: tuple[tuple[Deal, ...], ...] = ()
    """A list for rounds to go through, or one for each opponent. Without any, the seed deals."""
    rows: int | None = None
    """How many rows of positions were given."""

    @classmethod
    def of(
        cls,
        rules: Rules,
        seats: int,
        statistics: Wanted = False,
        play_on: bool = False,
        positions: ArrayLike | None = None,
        first_mover: int | None = None,
        matches: int = 1,
    ) -> Wishes:
        # Playing on changes nothing but the statistics, so it asks for them.
        names = _names(statistics) or (STATISTICS if play_on else ())
        if positions is None:
            if first_mover is not None:
                raise ValueError("first_mover needs positions")
            return cls(names, bool(play_on))
        given = np.asarray(positions)
        if given.ndim == 3 and len(given) != matches:
            raise ValueError(f"there are positions for {len(given)} opponents, not for {matches}")
        tables = [_rows(table, rules, seats) for table in (given if given.ndim == 3 else [given])]
        deals = tuple(_deals(rows, first_mover) for rows in tables)
        return cls(names, bool(play_on), deals, len(tables[0]))


def _names(wanted: Wanted) -> tuple[str, ...]:
    if not isinstance(wanted, Iterable):
        return STATISTICS if wanted else ()
    names = (wanted,) if isinstance(wanted, str) else tuple(wanted)
    for name in names:
        if name not in STATISTICS:
            raise ValueError(f"there is no statistic {name!r}, only {', '.join(STATISTICS)}")
    return names


def _rows(positions: ArrayLike, rules: Rules, seats: int) -> list[list[int]]:
    rows = np.atleast_2d(np.asarray(positions))
    if rows.ndim != 2 or rows.shape[1] != seats or not rows.size:
        raise ValueError(f"positions must be {seats} addresses, one for each seat, or rows of them")
    if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() > np.iinfo(np.uint32).max:
        raise ValueError("positions must be whole numbers from 0 to the size of the core")
    if getattr(rules, "load", None) in ("apart", "scattered"):
        raise ValueError("positions are on the first RVM, so they need load='together'")
    return list(rows.tolist())


def _deals(rows: list[list[int]], first_mover: int | None) -> tuple[Deal, ...]:
    seats = len(rows[0])
    if first_mover is None:
        # The seats take turns to move first, so it takes this long for the deals to repeat.
        period = math.lcm(len(rows), seats)
        return tuple((rows[number % len(rows)], number % seats) for number in range(period))
    if first_mover not in range(seats):
        raise ValueError(f"first_mover must be a seat, from 0 to {seats - 1}")
    return tuple((row, first_mover) for row in rows)
