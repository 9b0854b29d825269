"""Why a warrior loses."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from . import _native
from ._loading import assemble, corpus
from ._rules import Rules, contest
from ._search import Source, choose_rules, read_source
from ._threads import threads
from ._warrior import Warrior, unwrap


@dataclass(frozen=True)
class Cause:
    """The rounds in which one part was first hit in one way."""

    part: str | None
    """The part's first label, or its first line. There is none if nothing was hit."""
    harm: str
    """What hit it, such as `"dat"`, `"stun"` or `"ourselves"`."""
    points: float
    """The points per 100 rounds that it costs."""
    margin: float | None
    share: float
    """The percentage of all rounds that have it."""
    score_with: float
    score_without: float
    """The scores of those rounds, and of like ones that were spared it."""
    line: int | None
    """The line that is hit most."""
    mostly_from: str
    """The strategy that it comes from most."""
    when: dict[str, int]
    """The quartiles of its cycle: `early`, `median` and `late`."""
    example: dict[str, Any]
    """A typical round: the `opponent`'s index, and the `seed`, `round`, `cycle` and `story`."""


@dataclass(frozen=True)
class Explanation:
    """What `explain` has found. Its tables are lists of rows, as in the command's JSON."""

    score: float
    margin: float | None
    causes: list[Cause]
    """The dearest first."""
    strategies: list[str]
    """That of each opponent."""
    against: list[dict[str, Any]]
    """The score against each strategy."""
    parts: list[dict[str, Any]]
    """What ran, by part and by line."""
    endings: list[dict[str, Any]]
    distances: list[dict[str, Any]]


def explain(
    warrior: Source | Warrior,
    against: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    rounds: int | None = None,
    seed: int = 1,
    jobs: int | None = None,
) -> Explanation:
    """Says why a warrior loses, as `ferromars explain` does.

    Give its source, or the `Path` of that, to be told in its own labels and lines. `rounds` are
    against each opponent: by default 200, or about 10,000 in all if that is fewer.
    """
    opponents = [] if against is None else list(against)
    if isinstance(warrior, Warrior):
        chosen = choose_rules(rules, [warrior, *opponents], [])
        source, subject = None, warrior
    else:
        chosen = choose_rules(rules, opponents, [warrior])
        source = read_source(warrior)
        subject = assemble(source, chosen, rounds=rounds)
    if against is None:
        opponents = corpus(chosen, rounds=rounds)
    played = contest(chosen, rounds, seed, None, 2).with_own_placements(per_match=False)
    [program] = unwrap([subject])
    text = _native.explain(played, program, source, unwrap(opponents), rounds, threads(jobs))
    found = json.loads(text)
    found["causes"] = [Cause(**cause) for cause in found["causes"]]
    found["strategies"] = [opponent["strategy"] for opponent in found["opponents"]]
    return Explanation(**{field.name: found[field.name] for field in fields(Explanation)})
