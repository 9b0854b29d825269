"""A warrior remembers its rules."""

import pickle
from pathlib import Path

import pytest

import ferromars as fm

ROOT = Path(__file__).resolve().parents[2]
# With more than eight processes it has one that outlives the others.
SWARM = "spl 1\nspl 1\nspl 1\nspl 2\ndat 0\njmp 0"


def spawned(warriors, **options):
    return fm.battle(warriors, rounds=1, statistics=True, **options).statistics.spawned[0, 0]


def test_warriors_play_under_the_rules_that_they_were_loaded_for(tmp_path):
    (tmp_path / "swarm.redcode").write_text(SWARM)
    [swarm] = fm.load_all(tmp_path, "lp")
    assert swarm.rules == fm.Rules("lp")
    assert (spawned([swarm]), spawned([swarm], rules="94")) == (7, 15)
    assert spawned(pickle.loads(pickle.dumps([swarm]))) == 7
    assert swarm == fm.assemble(SWARM)

    brief = fm.Rules("nano", cycles=100)
    for mortal in [
        fm.assemble("nop 0\ndjn -1, #70", brief),
        fm.Warrior([("NOP", "F", "$", 0, "$", 0), ("DJN", "B", "$", -1, "#", 70)], brief),
    ]:
        assert fm.battle([mortal], rounds=1).wins.tolist() == [1]
        assert fm.battle([mortal], "nano", rounds=1).wins.tolist() == [0]


def test_a_mix_plays_under_the_usual_rules_with_a_warning():
    mix = [fm.assemble(SWARM, "lp"), fm.assemble("jmp 0")]
    with pytest.warns(UserWarning, match=r"different sets of rules \(lp, 94\).*'94'"):
        assert spawned(mix) == 15


@pytest.mark.filterwarnings("error")
def test_equal_rules_under_two_names_are_no_mix():
    assert spawned([fm.assemble(SWARM, "94b"), fm.assemble("jmp 0")]) == 15


def test_a_lone_program_that_halts_has_lost():
    assert fm.battle([fm.assemble("hlt", "rvm")], rounds=3).losses.tolist() == [3]


def test_a_damaged_store_costs_only_a_warning(tmp_path):
    (tmp_path / "results.db").write_bytes(b"SQLite format 3\0" + b"x" * 500)
    with pytest.warns(RuntimeWarning, match="is damaged"):
        stored = fm.tournament(rules="tiny", margin=20, db=tmp_path / "results.db")
    assert stored.scores.tolist() == fm.tournament(rules="tiny", margin=20).scores.tolist()


def test_a_huge_program_stops_only_a_battle():
    huge = fm.assemble("j -1\n" * 5000, "rvm")
    small = fm.assemble("j -1", "rvm")
    with pytest.warns(UserWarning, match="length 5000> forfeits"):
        played = fm.tournament([huge, small], fm.Rules("rvm", cycles=5), rounds=40)
    # If it is loaded, it wins by its cells.
    assert 0 < played.losses[0, 1] < 20 and played.ties[0, 1] == 0
    with pytest.raises(ValueError, match="no room"):
        fm.battle([huge, small], rounds=40)


def test_constants_are_defined_in_dcorewars_too():
    source = ".equ GAP, 1\nwait: j wait\n.space GAP"
    assert len(fm.assemble(source, "rvm", define={"GAP": 4})) == 5
