"""`evolve` and `tune`."""

import pytest

import ferromars as fm

STONE = "step equ 1\nadd #step, 3\nmov 2, @2\njmp -2\n"
NANO = {"rules": "nano", "budget": 30_000}


def test_a_winner_s_source_warrior_and_score_agree():
    found = fm.evolve(rules="nano", budget=200_000, from_scratch=True, keep=2, set_aside=1)
    best = found.best
    assert fm.assemble(best.source, "nano").digest == best.warrior.digest
    assert best.score == pytest.approx(fm.score(best.warrior, rounds="all").score)
    assert best.gap.score == pytest.approx(best.training.score - best.set_aside.score)
    assert len({winner.warrior.digest for winner in found.winners}) == 2
    assert found.rounds_played <= 200_000 and not found.interrupted


def test_threads_change_nothing():
    assert fm.evolve(**NANO, jobs=1) == fm.evolve(**NANO, jobs=3)


def test_progress_can_stop_a_search_and_its_state_resumes_it(tmp_path):
    seen = []

    def stop_halfway(progress):
        seen.append(progress)
        if progress.done > 0.5:
            raise StopIteration

    assert fm.evolve(**NANO, state=tmp_path, progress=stop_halfway).interrupted
    assert seen[-1].islands[0].score == seen[-1].score
    later = []
    assert fm.evolve(**NANO, state=tmp_path, progress=later.append) == fm.evolve(**NANO)
    assert later[0].rounds_played > seen[-1].rounds_played


def test_a_good_suggestion_joins_the_line_and_a_bad_one_is_passed_over():
    champion = fm.evolve(rules="nano", budget=300_000).best.source
    options = {"start": "jmp 0", "rules": "nano", "budget": 3000}
    with pytest.warns(fm.SuggestionWarning, match="nowhere"):
        found = fm.evolve(**options, mutate=lambda _leader: ["jmp nowhere", champion])
    assert "a suggestion" in [step.change for step in found.best.ancestry]
    assert found.best.score > fm.evolve(**options).best.score + 20


def test_tune_finds_the_best_value_and_gives_the_baseline():
    def score(step):
        source = STONE.replace("equ 1", f"equ {step}")
        return fm.score(fm.assemble(source, "nano"), rounds="all").score

    found = fm.tune(STONE, {"step": range(1, 80, 6)}, rules="nano", budget=60_000)
    step = found.best.values["step"]
    assert score(step) == max(map(score, range(1, 80, 6))) == pytest.approx(found.best.score)
    assert found.baseline.score == pytest.approx(score(1))
    assert found.best.source == STONE.replace("equ 1", f"equ {step}")


def test_tune_takes_suggestions_within_its_ranges():
    with pytest.warns(fm.SuggestionWarning, match="may not be 41"):
        fm.tune(STONE, {"step": "1..CORESIZE/2"}, **NANO, mutate=lambda _leader: {"step": 41})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"budget": 100, "time": 1}, "not both"),
        ({"budget": 1}, "at least"),
        ({"time": float("nan")}, "time"),
        ({"time": 0}, "positive number of seconds"),
        ({"keep": 0}, "from 1 to"),
        ({"melee": 1}, "seats from 2"),
        ({"start": []}, "no warrior"),
        ({"rules": "rvm"}, "only Redcode"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        fm.evolve(**options)


def test_a_source_comes_back_edited_and_the_hill_is_reported():
    source = "; mine\n" + STONE.replace("jmp -2", "last jmp -2")
    found = fm.evolve(start=source, freeze="last", rules="nano", budget=100_000)
    assert found.best.source.startswith("; mine\n") and "\nlast jmp -2\n" in found.best.source
    assert found.gain.score > 10
    assert found.hill_place.last == found.opponents_trained_on + 1
    assert fm.evolve(**NANO, flat=True).hill_score is None
