"""Evolving warriors, and tuning their constants."""

from __future__ import annotations

import itertools
import json
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

from . import _cluster, _native
from ._found import Ancestor, Candidate, Estimate, Found, Island, Progress, Winner
from ._judge import Fitness, Judge, points
from ._loading import FilePath, assemble, corpus, rules_asked_by
from ._matches import rules_for
from ._results import Place
from ._rules import Rounds, Rules, contest
from ._threads import threads
from ._warrior import Warrior, unwrap, wrap
from ._wishes import Wanted, Wishes

Source = str | bytes | os.PathLike[str]
"""The text of a warrior, or the `Path` of its file."""
Choices = str | Iterable[int] | Iterable[str]
Suggestion = Warrior | str | Mapping[str, int | str]
Mutate = Callable[[Candidate], Suggestion | Iterable[Suggestion] | None]

SAVE_SECONDS = 2.0


class SuggestionWarning(UserWarning):
    """Something that `mutate` returned cannot be a candidate, and was passed over."""


@dataclass(frozen=True)
class Brief:
    """The size of a search and its opponents, as the native half takes them."""

    opponents: list[_native.Program]
    test: list[_native.Program] | None
    set_aside: int | None
    rounds: int | None
    seconds: float | None
    keep: int
    islands: int | None
    is_flat: bool
    judge: Judge | None


@dataclass(frozen=True)
class Recipe:
    """All that is needed to make a search, here or on another machine."""

    rules: Rules
    rounds: Rounds
    seed: int
    opponents: list[Warrior]
    budget: int | None
    time: float | None
    keep: int
    islands: int | None
    set_aside: int | list[Warrior] | None = 0
    founders: list[tuple[Warrior, bytes]] | None = None
    from_scratch: bool = False
    frozen: tuple[str, ...] = ()
    is_flat: bool = True
    judge: Judge | None = None
    tuned: tuple[bytes, list[str]] | None = None
    """A source, and its constants as `--vary` takes them."""

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "job"}

    @cached_property
    def job(self) -> _native.Job:
        if self.budget is not None and self.time is not None:
            raise ValueError("give a budget of rounds or a time, but not both")
        aside = self.set_aside
        test, count = (unwrap(aside), None) if isinstance(aside, list) else (None, aside)
        opponents = unwrap(self.opponents)
        size = self.budget, self.time, self.keep, self.islands
        brief = Brief(opponents, test, count, *size, self.is_flat, self.judge)
        arena = contest(self.rules, self.rounds, self.seed)
        if self.tuned is not None:
            return _native.Job.tuning(arena, *self.tuned, brief)
        founders = None
        if self.founders is not None:
            founders = [(warrior._program, source) for warrior, source in self.founders]
        return _native.Job.evolving(arena, founders, self.from_scratch, list(self.frozen), brief)


def evolve(
    against: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    time: float | None = None,
    budget: int | None = None,
    start: Iterable[Warrior | Source] | None = None,
    from_scratch: bool = False,
    freeze: str | Iterable[str] = (),
    flat: bool = False,
    fitness: Fitness | None = None,
    melee: bool | int = False,
    statistics: Wanted = True,
    play_on: bool = True,
    set_aside: int | Iterable[Warrior] | None = None,
    keep: int = 1,
    islands: int | None = None,
    rounds: Rounds = None,
    seed: int = 1,
    state: FilePath | None = None,
    progress: Callable[[Progress], object] | None = None,
    mutate: Mutate | None = None,
    jobs: int | None = None,
    client: Any = None,
) -> Found:
    """Breeds a Redcode warrior, as `ferromars evolve` does.

    - `against`: the opponents, by default the built-in corpus. With `[]` it plays itself.
    - `time` in seconds, by default 60, or a `budget` of rounds, with which a run repeats exactly.
    - `start`: warriors or sources to start from, in place of the classic strategies. A single
      source comes back with a few lines changed, but none in the regions to `freeze`, which are as
      `--freeze` takes them. `from_scratch` starts from random code.
    - `flat`: every opponent counts alike. By default the strong count for more, as on a hill.
    - `fitness` is called with many a `Batch` of one candidate against a few opponents, and the
      search makes the mean of what it returns as high as it can. It is called from any thread.
      `statistics` and `play_on` say what the batches hold, as for `score_batch`.
    - `melee`: each candidate fights all the opponents at once; or, given a number of seats, as many
      as fill those. By default its fitness is then its score.
    - `set_aside`: how many opponents to keep for the test, by default an eighth; or other warriors.
    - `keep`: how many winners to give, if so many really differ.
    - `state`: a folder that the search is saved in, and resumed from.
    - `progress` is called with a `Progress` after each epoch, which is a few seconds at most. It
      may raise `StopIteration`. That or Ctrl-C ends the search with the best so far.
    - `mutate` is called before each epoch with the leader of one island, each in turn. It returns
      a `Warrior`, a source, several of them or nothing. Each races that leader for its place.
    - `client`: a Dask client, whose workers then run the islands.
    """
    if start is not None and from_scratch:
        raise ValueError("give start or from_scratch, but not both")
    if isinstance(start, Warrior | str | bytes | os.PathLike):
        start = [start]
    given = None if start is None else list(start)
    opponents = None if against is None else list(against)
    aside = list(set_aside) if isinstance(set_aside, Iterable) else set_aside
    made = [item for item in given or [] if isinstance(item, Warrior)]
    made += (opponents or []) + (aside if isinstance(aside, list) else [])
    sources = [item for item in given or [] if not isinstance(item, Warrior)]
    chosen = choose_rules(rules, made, sources)
    if opponents is None:
        opponents = corpus(chosen, rounds=rounds)
    if isinstance(aside, list):
        unseen = {warrior.digest for warrior in aside}
        opponents = [warrior for warrior in opponents if warrior.digest not in unseen]
    founders = None if given is None else [_with_source(item, chosen, rounds) for item in given]
    judge = None
    if fitness is not None:
        wishes = Wishes.of(chosen, 2, statistics, play_on and bool(statistics))
        judge = Judge(fitness, chosen, melee, wishes.statistics, wishes.play_on)
    elif melee is not False:
        judge = Judge(points, chosen, melee, (), False)
    recipe = Recipe(
        *(chosen, rounds, seed, opponents, budget, time, keep, islands),
        set_aside=aside,
        founders=founders,
        from_scratch=from_scratch,
        frozen=(freeze,) if isinstance(freeze, str) else tuple(freeze),
        is_flat=flat,
        judge=judge,
    )
    return _Search(recipe, progress, mutate, jobs).run(state, client)


def tune(
    source: Source,
    vary: Mapping[str, Choices],
    against: Iterable[Warrior] | None = None,
    rules: Rules | str | None = None,
    *,
    time: float | None = None,
    budget: int | None = None,
    keep: int = 3,
    islands: int | None = None,
    rounds: Rounds = None,
    seed: int = 1,
    state: FilePath | None = None,
    progress: Callable[[Progress], object] | None = None,
    mutate: Mutate | None = None,
    jobs: int | None = None,
    client: Any = None,
) -> Found:
    """Searches for the best values of the constants of a source, as `ferromars tune` does.

    `vary` gives each constant, or pattern of names, a `range`, a list of numbers or of pieces of
    code, or text such as `"1..CORESIZE/2:gcd=4"`. `mutate` returns a mapping of the constants that
    it would change, or several. For the rest, see `evolve`.
    """
    opponents = None if against is None else list(against)
    chosen = choose_rules(rules, opponents or [], [source])
    if opponents is None:
        opponents = corpus(chosen, rounds=rounds)
    varied = [f"{name}={_as_list(choices)}" for name, choices in vary.items()]
    tuned = (read_source(source), varied)
    recipe = Recipe(chosen, rounds, seed, opponents, budget, time, keep, islands, tuned=tuned)
    return _Search(recipe, progress, mutate, jobs).run(state, client)


def choose_rules(
    rules: Rules | str | None, warriors: list[Warrior], sources: list[Source]
) -> Rules:
    """The rules that are given, or that the warriors were made for, or that a source asks for."""
    if rules is not None or warriors or not sources:
        return rules_for(rules, warriors)
    path = sources[0] if isinstance(sources[0], os.PathLike) else ""
    return rules_asked_by(path, read_source(sources[0]))


def read_source(source: Source) -> bytes:
    if isinstance(source, os.PathLike):
        return Path(source).read_bytes()
    if isinstance(source, Warrior):
        raise TypeError("a Warrior has no constants left: give its source, or the Path of that")
    return source.encode() if isinstance(source, str) else source


def _with_source(item: Warrior | Source, rules: Rules, rounds: Rounds) -> tuple[Warrior, bytes]:
    if isinstance(item, Warrior):
        return item, b""
    source = read_source(item)
    return assemble(source, rules, rounds=rounds), source


def _as_list(choices: Choices) -> str:
    if isinstance(choices, str):
        return choices
    if isinstance(choices, range) and choices:
        low, high = sorted([choices[0], choices[-1]])
        return f"{low}..{high}:{abs(choices.step)}"
    listed: list[Any] = list(choices)
    if any(isinstance(choice, str) for choice in listed):
        # A lone text needs a bar too, or it would be taken for a number.
        return "|".join(map(str, listed * 2 if len(listed) == 1 else listed))
    return ",".join(str(operator.index(value)) for value in listed)


class _Search:
    """Takes a search through its epochs, with the caller's hooks in between."""

    def __init__(
        self,
        recipe: Recipe,
        progress: Callable[[Progress], object] | None,
        mutate: Mutate | None,
        jobs: int | None,
    ) -> None:
        self.recipe = recipe
        self.job = recipe.job
        self.progress = progress
        self.mutate = mutate
        self.jobs = jobs

    def run(self, state: FilePath | None, client: Any) -> Found:
        if state is not None:
            self.job.keep_in(state)
        try:
            self.play(client)
            return self.finish(is_early=False)
        except (KeyboardInterrupt, StopIteration):
            if self.job.leader(None) is None:
                raise
            return self.finish(is_early=True)
        except ValueError:
            if self.recipe.judge is not None and self.recipe.judge.failure is not None:
                raise self.recipe.judge.failure from None
            raise
        finally:
            self.job.close()

    def play(self, client: Any) -> None:
        cluster = None if client is None else _cluster.Cluster(client, self.recipe)
        saved = monotonic()
        try:
            for epoch in itertools.count():
                islands = self.job.islands()
                if not islands:
                    break
                self.ask_for_suggestions(epoch % islands)
                if cluster is None:
                    self.job.play(True, threads(self.jobs))
                else:
                    cluster.step()
                if monotonic() - saved >= SAVE_SECONDS:
                    self.job.save()
                    saved = monotonic()
                self.report()
        finally:
            if cluster is not None:
                cluster.close()
            self.job.save()

    def ask_for_suggestions(self, island: int) -> None:
        if self.mutate is None or (leader := self.leader(island)) is None:
            return
        returned = self.mutate(leader)
        is_one = isinstance(returned, Warrior | str | Mapping)
        suggestions: Any = [returned] if is_one else returned or []
        for suggestion in suggestions:
            try:
                self.suggest(island, suggestion)
            except ValueError as error:
                warnings.warn(
                    f"passing over a suggestion: {error}", SuggestionWarning, stacklevel=5
                )

    def suggest(self, island: int, suggestion: Suggestion) -> None:
        if isinstance(suggestion, Mapping):
            self.job.suggest_values(island, list(suggestion.items()))
        else:
            warrior, source = _with_source(suggestion, self.recipe.rules, self.recipe.rounds)
            arena = contest(self.recipe.rules, self.recipe.rounds, self.recipe.seed)
            self.job.suggest_warrior(island, arena, warrior._program, source)

    def report(self) -> None:
        if self.progress is None or (leader := self.leader(None)) is None:
            return
        fields = json.loads(self.job.progress())
        fields["islands"] = [Island(**island) for island in fields["islands"]]
        self.progress(Progress(**fields, leader=leader))

    def leader(self, island: int | None) -> Candidate | None:
        parts = self.job.leader(island)
        return None if parts is None else self.candidate(*parts)

    def candidate(
        self, program: _native.Program, source: str, values: list[tuple[str, int | str]]
    ) -> Candidate:
        if self.recipe.tuned is None:
            # Its name is in its source.
            return Candidate(assemble(source, self.recipe.rules), source, {})
        return Candidate(wrap(program, self.recipe.rules), source, dict(values))

    def finish(self, is_early: bool) -> Found:
        text, candidates = self.job.finish(is_early, threads(self.jobs))
        report = json.loads(text)
        winners = []
        for parts, fields in zip(candidates, report["finalists"], strict=True):
            known = {key: fields[key] for key in ("score", "margin", "origin")}
            known |= {key: _estimate(fields[key]) for key in ("training", "set_aside", "gap")}
            known["ancestry"] = [Ancestor(**step) for step in fields["ancestry"]]
            winners.append(Winner(**vars(self.candidate(*parts)), **known))
        baseline = report["baseline"]
        gain = _estimate(baseline and baseline["gain"])
        curve = [(point["rounds"], point["score"]) for point in report["curve"]]
        hill = report["hill"]
        ranks = ("rank", "best_rank", "worst_rank", "last_rank")
        return Found(
            winners,
            _estimate(baseline),
            gain,
            curve,
            **report["effort"],
            hill_score=_estimate(hill),
            hill_place=hill and Place(*(hill[key] for key in ranks)),
            fitness=_estimate(report["fitness"]),
        )


def _estimate(fields: dict[str, Any] | None) -> Estimate | None:
    return None if fields is None else Estimate(fields["score"], fields["margin"])
