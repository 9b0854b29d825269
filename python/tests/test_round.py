"""Stepping through a round."""

import copy

import pytest

import ferromars as fm

IMP = fm.assemble("mov 0, 1")
FORK = fm.assemble("spl 2, <-5\njmp 0\njmp 0")


def test_the_core_and_the_queues_follow_each_step():
    round = fm.Round([IMP, FORK], positions=[7999, 100], first_mover=1)
    start = copy.copy(round)
    assert (round.next_seat, round.cycle, round.positions.tolist()) == (1, 1, [7999, 100])
    round.step(2)
    assert [queue.tolist() for queue in round.queues] == [[0], [101, 102]]
    core = round.core
    assert core.shape == (8000,) and core["b"][95] == 7999
    assert fm.Round.OPCODES[core["opcode"][0]] == "MOV"
    assert fm.Round.MODES[core["b_mode"][100]] == "<" and core["a"][100] == 2
    assert fm.Round.MODIFIERS[core["modifier"][0]] == "I"
    round.run(until_cycle=50)
    assert (round.cycle, round.steps, round.winner, round.is_over) == (50, 98, None, False)
    assert start.steps == 0 and start.core["b"][95] == 0


@pytest.mark.parametrize("rules", ["nano", "rvm"])
def test_a_round_ends_as_it_does_in_a_battle(rules):
    pair = fm.corpus(rules)[:2]
    played = fm.battle(pair, rounds=12, seed=5)
    for number, scored in enumerate(played.scored):
        round = fm.Round(pair, number=number, seed=5)
        round.run()
        assert round.is_over
        assert round.winner == (scored.argmax() if scored.sum() == 1 else None)


def test_an_rvm_s_cells_have_owners():
    sniper, duck = fm.assemble("sw $0 500($0)\nj -1", "rvm"), fm.assemble("j -1", "rvm")
    round = fm.Round([sniper, duck], positions=[10, 900])
    round.step()
    assert round.core["owner"][[9, 10, 500, 900]].tolist() == [-1, 0, 0, 1]
    assert round.core["word"][900] == int.from_bytes(duck.image, "little")
    assert [queue.tolist() for queue in round.queues] == [[11], [900]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positions": [5, 4]}, "overlaps"),
        ({"positions": [[0, 9], [0, 10]]}, "one row"),
        ({"number": -1}, "from 0"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        fm.Round([IMP, FORK], **options)
