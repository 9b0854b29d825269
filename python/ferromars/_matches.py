"""Battles, scores and tournaments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._job import Goal, Matches, Placements, Store
from ._loading import corpus
from ._results import Batch, Battle, Place, Score, Tournament
from ._rules import Rounds, Rules, as_rules
from ._warrior import Warrior
from ._wishes import Wanted, Wishes


def rules_for(rules: Rules | str | None, warriors: list[Warrior]) -> Rules:
    """The rules that are given, or else those that the warriors were made for."""
    if strangers := [item for item in warriors if not isinstance(item, Warrior)]:
        raise TypeError(f"{strangers[0]!r} is not a Warrior: use assemble or load")
    if rules is not None or not warriors:
        return as_rules(rules or "94")
    known = {id(warrior.rules): warrior.rules for warrior in warriors if warrior.rules}
    if len(known) == 1 and all(warrior.rules for warrior in warriors):
        return next(iter(known.values()))
    return _common_rules([warrior.rules or _usual_rules(warrior) for warrior in warriors])


def _common_rules(made_for: list[Rules]) -> Rules:
    """The rules that most of some warriors were made for, if those suit the rest too."""
    options = " or ".join(repr(preset) for preset in dict.fromkeys(r.preset for r in made_for))
    if len({each._settings["core_size"] for each in made_for if each.machine == "mars"}) > 1:
        raise ValueError(f"these warriors were made for different cores; load them under {options}")
    # Dialects differ only in what they refuse.
    votes = Counter(repr({**each._settings, "dialect": None}) for each in made_for)
    [(commonest, count)] = votes.most_common(1)
    if 2 * count <= len(made_for) and len({each.machine for each in made_for}) == 1:
        raise ValueError(f"these warriors were made for different rules; give `rules`: {options}")
    chosen = next(r for r in made_for if repr({**r._settings, "dialect": None}) == commonest)
    dialects = {each._settings.get("dialect") for each in made_for} - {None}
    if len(dialects) > 1 and chosen.machine == "mars":
        settings: dict[str, Any] = {**chosen._settings, "dialect": "94"}
        return Rules(chosen.preset, **settings)
    return chosen


def _usual_rules(warrior: Warrior) -> Rules:
    """The first preset for the machine and the core of a warrior from an older pickle."""
    size = warrior.core_size
    if size is None:
        return Rules("rvm")
    presets = (Rules(name) for name in Rules.PRESETS if name != "rvm")
    return next((preset for preset in presets if preset.core_size == size), Rules(core_size=size))


def battle(
    warriors: Iterable[Warrior],
    rules: Rules | str | None = None,
    *,
    rounds: Rounds = None,
    seed: int = 1,
    pmars_seed: int | None = None,
    statistics: Wanted = False,
    jobs: int | None = None,
    placements: Placements = None,
    positions: ArrayLike | None = None,
    first_mover: int | None = None,
    play_on: bool = False,
) -> Battle:
    """Plays one match, seated in the order given: a solo run, a duel or a melee.

    These arguments are common to all that play:

    - `rules`: by default, those that the warriors were made for. If those differ, more than
      half of them must agree, and all must have one core size.
    - `rounds`: a number, or `"all"`; by default 200, or all where there are fewer.
    - `seed`, or `pmars_seed` to place warriors as `pmars -F` does.
    - `placements`: in a score or a tournament each match has its `"own"`, so that luck averages
      out, unless they are `"shared"`. Give a battle `"own"` to play the match that `score` does.
    - `positions`: each seat's address, or a row of them for each round, in place of a seed's. By
      default there is then one round for each row. The seats take turns to move first, unless a
      `first_mover` is named.
    - `statistics`: True to see what each warrior did, or the names of the `Statistics` that are
      wanted. `"death_cycle"` alone costs next to nothing.
    - `play_on`: a winner plays on until the cycle limit or its own death. That adds to its
      statistics, and changes no result.
    - `jobs`: threads; by default, one for each core. The GIL is released, and Ctrl-C stops them.
    """
    seated = list(warriors)
    rules = rules_for(rules, seated)
    wishes = Wishes.of(rules, len(seated), statistics, play_on, positions, first_mover)
    match = Matches(
        seated,
        1,
        rules,
        rounds,
        seed,
        pmars_seed,
        jobs,
        placements,
        wishes,
        melee=True,
        is_one_match=True,
    )
    match.play()
    packed, counts = match.outcomes()
    wins, ties, losses, points = counts[:, 0]
    played = match.contest.rounds()
    bits = np.unpackbits(
        np.frombuffer(packed, np.uint8), count=played * len(seated), bitorder="little"
    )
    scored = bits.reshape(played, len(seated)).astype(bool)
    return Battle(played, wins, ties, losses, points, scored, match.statistics())


def score(
    warrior: Warrior,
    against: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    rounds: Rounds = None,
    seed: int = 1,
    pmars_seed: int | None = None,
    jobs: int | None = None,
    client: Any = None,
    placements: Placements = None,
    margin: float | None = None,
    time: float | None = None,
    db: Store = None,
    rank: bool = False,
    positions: ArrayLike | None = None,
    first_mover: int | None = None,
) -> Score:
    """Scores a warrior against a benchmark, by default the built-in corpus. See `battle`.

    Any of these samples the score, in place of playing a fixed number of rounds:

    - `margin`: play until the score is within that many points.
    - `time`: play for that many seconds, or with a margin for at most that long.
    - `rank`: also find its `place` among the opponents.

    `db` is the path of a store, which keeps sampled rounds for later runs.
    """
    batch = score_batch(
        [warrior],
        against,
        rules,
        rounds=rounds,
        seed=seed,
        pmars_seed=pmars_seed,
        jobs=jobs,
        client=client,
        placements=placements,
        margin=margin,
        time=time,
        db=db,
        rank=rank,
        positions=positions,
        first_mover=first_mover,
    )
    return Score(
        batch.rounds,
        float(batch.scores[0]),
        float(batch.margins[0]),
        batch.wins[0],
        batch.ties[0],
        batch.losses[0],
        batch.sampled,
        batch.places[0] if batch.places else None,
    )


def score_batch(
    candidates: Iterable[Warrior],
    against: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    rounds: Rounds = None,
    seed: int = 1,
    pmars_seed: int | None = None,
    melee: bool = False,
    statistics: Wanted = False,
    jobs: int | None = None,
    client: Any = None,
    placements: Placements = None,
    margin: float | None = None,
    time: float | None = None,
    db: Store = None,
    rank: bool = False,
    until_decided: bool = False,
    positions: ArrayLike | None = None,
    first_mover: int | None = None,
    play_on: bool = False,
) -> Batch:
    """Scores many candidates at once, on the same placements against each opponent.

    See `battle` and `score` for the arguments that they share. Here `positions` may also have a
    list of rows for each opponent.

    With `melee`, each fights all the opponents in one match. With a `dask.distributed` `client`,
    the matches are played on its cluster, with the same result. `until_decided` samples until one
    candidate is really better, or the best are within the margin, and gives a `verdict`.
    """
    own = list(candidates)
    theirs = None if against is None else list(against)
    rules = rules_for(rules, own + (theirs or []))
    if theirs is None:
        theirs = corpus(rules, rounds=rounds)
    if not theirs:
        raise ValueError("there is no opponent")
    seats = 1 + len(theirs) if melee else 2
    count = 1 if melee else len(theirs)
    wishes = Wishes.of(rules, seats, statistics, play_on, positions, first_mover, count)
    limit = rules._settings["cycles" if rules.machine == "mars" else "ticks"] if play_on else None
    goal = Goal(margin, time, db, until_decided, rank)
    matches = Matches(
        own + theirs,
        len(own),
        rules,
        rounds,
        seed,
        pmars_seed,
        jobs,
        placements,
        wishes,
        goal,
        melee,
    )
    matches.play(client)
    played = matches.contest.rounds()
    if melee:
        wins, ties, losses, points = matches.outcomes()[1][:, :, :1]
        scores, margins = 100.0 * points[:, 0] / played, np.full(len(own), np.nan)
        seen = matches.statistics(len(own), 1)
        return Batch(played, scores, margins, wins, ties, losses, seen, played_on_until=limit)

    found, first, second, counts = matches.findings()
    # To give a rank, the opponents have played each other too.
    is_own = first < len(own)
    matrices = np.zeros((3, len(own), len(theirs)), np.int64)
    matrices[:, first[is_own], second[is_own] - len(own)] = counts[:, is_own]
    wins, ties, losses = matrices
    return Batch(
        played,
        np.array(found["scores"][: len(own)]),
        np.array(found["margins"][: len(own)]),
        wins,
        ties,
        losses,
        matches.statistics(len(own), len(theirs)),
        found["sampled"],
        [Place(*place) for place in found["places"]] or None,
        found["verdict"],
        limit,
    )


def tournament(
    warriors: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    rounds: Rounds = None,
    seed: int = 1,
    pmars_seed: int | None = None,
    jobs: int | None = None,
    client: Any = None,
    placements: Placements = None,
    margin: float | None = None,
    time: float | None = None,
    db: Store = None,
) -> Tournament:
    """Plays a round robin, by default of the built-in corpus. See `battle` and `score_batch`."""
    field = corpus(rules or "94", rounds=rounds) if warriors is None else list(warriors)
    count = len(field)
    if count < 2:
        raise ValueError("a tournament needs two warriors")
    rules = rules_for(rules, field)
    goal = Goal(margin, time, db)
    matches = Matches(field, None, rules, rounds, seed, pmars_seed, jobs, placements, goal=goal)
    matches.play(client)
    found, first, second, counts = matches.findings()
    matrices = np.zeros((3, count, count), np.int64)
    matrices[:, first, second] = counts
    # One's wins are the other's losses.
    matrices[:, second, first] = counts[::-1]
    wins, ties, losses = matrices
    scores, margins = np.array(found["scores"]), np.array(found["margins"])
    played = matches.contest.rounds()
    return Tournament(played, field, scores, margins, wins, ties, losses, found["sampled"])
