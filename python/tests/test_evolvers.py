"""Exact positions, statistics by name, and playing on."""

import math

import numpy as np
import pytest

import ferromars as fm

SNIPER = fm.assemble("mov 2, 500\njmp 0")
DUCK = fm.assemble("jmp 0")


def test_positions_place_warriors_exactly():
    assert fm.battle([SNIPER, DUCK], positions=[7900, 400]).wins.tolist() == [1, 0]
    rows = np.array([[0, 500], [0, 501], [10, 12]])
    played = fm.battle([SNIPER, DUCK], positions=rows, rounds=5)
    assert played.scored[:, 1].tolist() == [False, True, True, False, True]
    score = fm.score(SNIPER, [DUCK], positions=rows[:2])
    assert (score.rounds, score.score) == (2, 200) and math.isnan(score.margin)

    sniper = fm.assemble("sw $0 500($0)\nj -1", "rvm")
    duck = fm.assemble("j -1", "rvm")
    played = fm.battle([sniper, duck], positions=rows[:2], statistics="death_cycle")
    assert played.statistics.death_cycle.tolist() == [[-1, 1], [-1, -1]]


def test_seats_take_turns_to_move_first_unless_one_is_named():
    quick = fm.assemble("mov 2, 4000\njmp 0")
    options = {"positions": [0, 4000], "rounds": 3}
    assert fm.battle([quick, quick], **options).scored[:, 0].tolist() == [True, False, True]
    assert fm.battle([quick, quick], first_mover=1, **options).wins.tolist() == [0, 3]


def test_a_winner_plays_on_until_the_limit_or_its_death():
    rules = fm.Rules(cycles=50)
    brief, mortal, imp = (fm.assemble(text) for text in ["dat 0", "djn 0, #9", "mov 0, 1"])
    options = {"rounds": 1, "positions": [0, 4000]}
    cut_short = fm.score_batch([mortal, imp], [brief], rules, statistics=True, **options)
    played_on = fm.score_batch([mortal, imp], [brief], rules, play_on=True, **options)
    assert cut_short.scores.tolist() == played_on.scores.tolist() == [300, 300]
    assert cut_short.statistics.death_cycle.ravel().tolist() == [-1, 1, -1, 1]
    assert played_on.statistics.death_cycle.ravel().tolist() == [10, 1, -1, 1]
    assert cut_short.statistics.written[1].ravel().tolist() == [1, 0]
    assert played_on.statistics.written[1].ravel().tolist() == [50, 0]


@pytest.mark.parametrize("rules", ["tiny", "rvm"])
def test_statistics_by_name_equal_those_of_a_full_run(rules):
    warriors = fm.corpus(rules)[:3]
    full = fm.battle(warriors, rounds=9, statistics=True).statistics
    for name in vars(full):
        only = vars(fm.battle(warriors, rounds=9, statistics=[name]).statistics)
        assert np.array_equal(only.pop(name), getattr(full, name))
        assert set(only.values()) == {None}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positions": [0]}, "one for each seat"),
        ({"positions": [0, -5]}, "whole numbers"),
        ({"positions": [0, 0.5]}, "whole numbers"),
        ({"positions": [0, 8000]}, "outside memory"),
        ({"positions": [0, 1]}, "overlaps"),
        ({"positions": [0, 9], "first_mover": 2}, "must be a seat"),
        ({"positions": [0, 9], "pmars_seed": 100}, "pmars_seed"),
        ({"positions": [0, 9], "margin": 2}, "cannot take positions"),
        ({"first_mover": 1}, "needs positions"),
        ({"statistics": ["deaths"]}, "no statistic 'deaths'"),
    ],
)
def test_mistakes_raise(options, cause):
    with pytest.raises(ValueError, match=cause):
        fm.score_batch([SNIPER], [DUCK], **options)


def test_each_opponent_can_have_positions_of_its_own():
    positions = [[[0, 500], [0, 500]], [[0, 501], [9, 509]], [[0, 400], [0, 600]]]
    batch = fm.score_batch([SNIPER, DUCK], [DUCK, DUCK, DUCK], positions=positions)
    assert batch.wins.tolist() == [[2, 1, 0], [0, 0, 0]]
    with pytest.raises(ValueError, match="for 3 opponents, not for 1"):
        fm.score_batch([SNIPER], [DUCK], positions=positions)
