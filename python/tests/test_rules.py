"""A warrior remembers its rules."""

import json
import pickle
import shutil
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


def test_a_mix_plays_under_the_rules_of_most_or_is_refused():
    swarm, loop = fm.assemble(SWARM, "lp"), fm.assemble("jmp 0")
    assert spawned([swarm, swarm, loop]) == 7
    with pytest.raises(ValueError, match="different rules; give `rules`: 'lp' or '94'"):
        spawned([swarm, loop])
    with pytest.raises(ValueError, match="different cores; load them under 'nano' or '94x'"):
        fm.battle([fm.assemble("jmp 0", "nano"), fm.assemble("jmp 0", "94x")])
    assert spawned([fm.assemble(SWARM, "94nop"), fm.assemble("ldp 0, 0\njmp 0")]) == 15


@pytest.mark.filterwarnings("error")
def test_files_choose_the_rules_unless_some_are_given(tmp_path):
    folder = ROOT / "cli/tests/fixtures/cases/nano-folder"
    assert [warrior.rules for warrior in fm.load_all(folder)] == [fm.Rules("nano")] * 3
    assert fm.load(folder / "crumb.red").rules == fm.Rules("nano")
    assert fm.load(folder / "crumb.red", "94").core_size == 8000
    assert fm.assemble(";redcode-94x\n;assert CORESIZE == 800\njmp 0").rules == fm.Rules("tiny")
    stone = ";redcode-nano\nstep equ 1\nadd #step, 3\nmov 2, @2\njmp -2"
    assert fm.tune(stone, {"step": range(1, 9)}, budget=500).best.warrior.core_size == 80
    for name in ["nano", "94x"]:
        (tmp_path / f"{name}.red").write_text(f";redcode-{name}\njmp 0")
    with pytest.raises(ValueError, match="different cores; choose `rules=94x`"):
        fm.load_all(tmp_path)


def test_a_hill_is_its_present_members_their_players_and_its_rules(tmp_path):
    hill = shutil.copytree(ROOT / "cli/tests/fixtures/hill-v2", tmp_path / "hill")
    (hill / "warriors/1").mkdir(parents=True, exist_ok=True)
    (hill / "warriors/1/gone.red").write_text(";name Gone\njmp 0")
    stored = json.loads((hill / "hill.json").read_text())
    names = [row["player"] or bytes.fromhex(row["name"]).decode() for row in stored["members"]]
    members = fm.load_all(hill)
    assert [warrior.name for warrior in members] == names
    assert all(warrior.rules.settings == stored["rules"] for warrior in members)


def test_matches_have_their_own_placements_unless_told_otherwise():
    field = fm.corpus("tiny")
    for play in [fm.tournament, fm.score_batch]:
        usual, own, shared = (
            play(field, rounds=20, placements=choice).scores.tolist()
            for choice in [None, "own", "shared"]
        )
        assert usual == own != shared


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


def test_a_huge_program_stops_nothing():
    huge = fm.assemble("j -1\n" * 5000, "rvm")
    small = fm.assemble("j -1", "rvm")
    with pytest.warns(UserWarning, match="length 5000> forfeits"):
        played = fm.tournament([huge, small], fm.Rules("rvm", cycles=5), rounds=40)
    # If it is loaded, it wins by its cells.
    assert 0 < played.losses[0, 1] < 20 and played.ties[0, 1] == 0
    assert fm.battle([huge, huge], rounds=40).ties.tolist() == [40, 40]


def test_constants_are_defined_in_dcorewars_too():
    source = ".equ GAP, 1\nwait: j wait\n.space GAP"
    assert len(fm.assemble(source, "rvm", define={"GAP": 4})) == 5
