"""Scores to a margin. test_parity.py compares their numbers with the command line's."""

import pytest

import ferromars as fm

IMP = fm.assemble("mov 0, 1", "tiny")
STONE = fm.assemble("add #364, 3\nmov 2, @2\njmp -2", "tiny")


def test_a_verdict_names_the_better_candidate_or_none():
    batch = fm.score_batch([IMP, STONE], until_decided=True)
    assert batch.verdict == "better" and abs(batch.scores[0] - batch.scores[1]) > 2
    assert fm.score_batch([STONE, STONE], until_decided=True).verdict == "level"


def test_a_time_gives_an_estimate_and_a_tight_margin_the_exact_score():
    exact = fm.score(STONE, rounds="all")
    rough = fm.score(STONE, time=1e-6)
    assert rough.sampled and 0 < abs(rough.score - exact.score) < 2 * rough.margin
    tight = fm.score(STONE, margin=0.01)
    assert (tight.sampled, tight.margin) == (False, 0)
    assert tight.score == pytest.approx(exact.score)
    assert tight.wins.tolist() == exact.wins.tolist()


def test_a_battle_replays_a_match_with_its_own_placements():
    opponents = fm.corpus("tiny")
    score = fm.score(STONE, opponents, rounds=30, placements="own")
    battles = [fm.battle([STONE, one], rounds=30, placements="own") for one in opponents]
    assert [battle.wins[0] for battle in battles] == score.wins.tolist()
    shared = fm.score(STONE, opponents, rounds=30, placements="shared")
    assert score.wins.tolist() != shared.wins.tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"margin": 5, "pmars_seed": 100}, "cannot take pmars_seed"),
        ({"margin": 5, "placements": "shared"}, "cannot take placements"),
        ({"margin": 5, "statistics": True}, "cannot take statistics"),
        ({"margin": 5, "melee": True}, "not a melee"),
        ({"margin": float("nan")}, "at least 0.01"),
        ({"time": -1}, "positive number of seconds"),
        ({"until_decided": True}, "from 2 to 32 candidates"),
        ({"placements": "mine"}, "'shared' or 'own'"),
        ({"placements": "own", "pmars_seed": 100}, "cannot have their own"),
        ({"db": "unused.db"}, "needs a margin"),
        ({"margin": 5, "db": "."}, "not a ferromars store"),
    ],
)
def test_what_cannot_be_sampled_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        fm.score_batch([IMP], **arguments)
