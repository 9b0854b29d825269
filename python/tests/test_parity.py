"""The same jobs through Python and through the command line, and what the first release stored."""

import json
import multiprocessing
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ferromars as fm

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "cli/tests/fixtures/3aa23f9"

# It loops only in the first seat of three, in a match of seven rounds, and otherwise dies at once.
TELLTALE = """
for w == 3 && WARRIORS == 3 && ROUNDS == 7
  jmp 0
rof
  dat 0
"""


@pytest.fixture
def cli(binary):
    def run(*arguments):
        command = [binary, *map(str, arguments), "--format", "json"]
        return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))

    return run


def options(preset, settings):
    words = ["--machine", "rvm"] if preset == "rvm" else ["--rules", preset]
    for key, value in settings.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        words += [f"--{key.replace('_', '-')}", text]
    return words


JOBS = [
    *[(preset, {"cycles": 700}) for preset in fm.Rules.PRESETS],
    ("94", {"core_size": 4000, "cycles": 900, "processes": 9, "length": 30, "distance": 50}),
    ("94", {"cycles": 900, "pspace": 7, "read_limit": 4000, "write_limit": 2000}),
    ("rvm", {"cycles": 900, "rvms": 1}),
    ("rvm", {"cycles": 900, "rvms": 2, "speed": [1, 3], "buffer": 2, "load": "apart"}),
]


@pytest.mark.parametrize(("preset", "settings"), JOBS)
def test_rules_and_the_built_in_benchmark_are_the_same(cli, preset, settings):
    rules = fm.Rules(preset, **settings)
    theirs = cli("tournament", *options(preset, settings), "--rounds", 5, "--seed", 3)
    assert rules.settings == theirs["rules"]
    assert (
        fm.Rules("rvm" if preset == "rvm" else "94", **theirs["rules"]).settings == rules.settings
    )

    ours = fm.tournament(rules=rules, rounds=5, seed=3)
    assert [(ours.warriors[i].name, ours.scores[i], ours.margins[i]) for i in ours.ranking] == [
        (row["name"], row["score"], row["margin"]) for row in theirs["standings"]
    ]


@pytest.mark.filterwarnings("ignore::ferromars.AssemblyWarning")
def test_each_seat_is_assembled_alike(cli, tmp_path):
    path = tmp_path / "telltale.red"
    path.write_text(TELLTALE)
    seated = [fm.load(path, warriors=3, seat=seat, rounds=7) for seat in range(3)]
    theirs = cli("battle", path, path, path, "--rounds", 7)["warriors"]
    assert fm.battle(seated, rounds=7).wins.tolist() == [row["wins"] for row in theirs] == [7, 0, 0]


def test_the_dialect_is_a_setting():
    assert fm.Rules("icws").dialect == "88"
    with pytest.raises(fm.AssemblyError, match="no p-space"):
        fm.assemble("ldp #0, 1", fm.Rules("nano", dialect="94nop"))
    assert fm.Rules("rvm", rvms=np.int64(2), speed=np.array([1, 2])).speed == [1, 2]


def test_a_released_pickle_opens_whole():
    nano, rules, rvm = pickle.loads((RELEASED / "warriors.pickle").read_bytes())
    expected = json.loads((RELEASED / "expected.json").read_text())["answers"]["python"]
    assert [[list(line) for line in one.instructions] for one in nano] == expected["sources"]
    assert [warrior.image.hex() for warrior in rvm] == expected["images"]
    assert rules == fm.Rules("nano", cycles=rules.cycles) and rules.dialect == "94"


def thread_ids():
    return set(os.listdir("/proc/self/task"))


def nano_scores():
    return fm.tournament(rules="nano", jobs=2).scores.tolist()


def test_threads_are_kept_between_calls():
    nano_scores()
    before = thread_ids()
    nano_scores()
    assert len(before) >= 3 and thread_ids() <= before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_play():
    expected = nano_scores()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        children = [pool.apply_async(nano_scores) for _ in range(4)]
        assert [child.get(timeout=60) for child in children] == [expected] * 4
    assert nano_scores() == expected


def counts(row):
    return [row["wins"], row["ties"], row["losses"]]


@pytest.mark.parametrize("preset", ["tiny", "rvm"])
@pytest.mark.parametrize("how", [{"margin": 12}, {"placements": "own", "rounds": 6}])
def test_sampling_and_own_placements_are_the_same(cli, preset, how, tmp_path):
    rules = fm.Rules(preset, cycles=900)
    words = [*options(preset, {"cycles": 900, **how}), "--seed", 3]
    theirs = cli("tournament", *words)
    ours = fm.tournament(rules=rules, seed=3, **how)
    assert ours.sampled == ("sampling" in theirs) == ("margin" in how)
    assert [(ours.warriors[i].name, ours.scores[i], ours.margins[i]) for i in ours.ranking] == [
        (row["name"], row["score"], row["margin"]) for row in theirs["standings"]
    ]
    assert (ours.wins == ours.losses.T).all()
    assert ours.ties.sum() == 2 * sum(row["ties"] for row in theirs["matches"])

    path = tmp_path / ("mine.war" if preset == "rvm" else "mine.red")
    path.write_text(str(ours.warriors[0]))
    (row,) = cli("score", path, *words)["warriors"]
    score = fm.score(fm.load(path, rules), rules=rules, seed=3, **how)
    assert (score.score, score.margin) == (row["score"], row["margin"])
    by_opponent = np.transpose([score.wins, score.ties, score.losses]).tolist()
    assert by_opponent == [counts(opponent) for opponent in row["opponents"]]


def test_a_rank_and_its_store_are_shared_with_the_command_line(cli, tmp_path):
    path = tmp_path / "imp.red"
    path.write_text("mov 0, 1")
    store = tmp_path / "results.db"
    ours = fm.score(fm.load(path, "tiny"), rank=True, margin=10, db=store)
    kept = store.read_bytes()
    words = ["--rules", "tiny", "--rank", "--margin", 10, "--seed", 1, "--db", store]
    (row,) = cli("score", path, *words)["warriors"]
    assert ours.place == (row["rank"], row["best_rank"], row["worst_rank"], row["last_rank"])
    assert store.read_bytes() == kept
