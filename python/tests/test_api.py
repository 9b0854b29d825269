import json
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import ferromars as fm

ROOT = Path(__file__).resolve().parents[2]
WARRIORS = ROOT / "corpus/warriors"


@pytest.fixture
def cli(binary):
    def run(arguments):
        command = [binary, *arguments.split(), "--format", "json"]
        return json.loads(subprocess.check_output(command, cwd=WARRIORS))

    return run


@pytest.mark.parametrize(
    ("folder", "rules", "options"),
    [
        ("94", fm.Rules(cycles=5000), "--cycles 5000"),
        ("tiny", "tiny", "--rules tiny"),
        ("rvm", fm.Rules("rvm", rvms=2, speed=[1, 2], cycles=3000), None),
    ],
)
def test_the_numbers_are_the_command_line_s(cli, folder, rules, options):
    options = (options or "--rvms 2 --speed 1,2 --cycles 3000") + " --rounds 12 --seed 7"
    warriors = fm.load_all(WARRIORS / folder, rules)
    files = sorted(f"{folder}/{path.name}" for path in (WARRIORS / folder).iterdir())

    ours, theirs = (
        fm.tournament(warriors, rules, rounds=12, seed=7),
        cli(f"tournament {folder} {options}"),
    )
    assert [(files[i], ours.scores[i], ours.margins[i]) for i in ours.ranking] == [
        (row["file"], row["score"], row["margin"]) for row in theirs["standings"]
    ]
    for match in theirs["matches"]:
        a, b = files.index(match["a"]), files.index(match["b"])
        assert (ours.wins[a, b], ours.ties[a, b], ours.wins[b, a]) == (
            match["wins"],
            match["ties"],
            match["losses"],
        )

    ours, [theirs] = (
        fm.score(warriors[1], None, rules, rounds=12, seed=7),
        cli(f"score {files[1]} {options}")["warriors"],
    )
    assert (ours.score, ours.margin) == (theirs["score"], theirs["margin"])
    assert ours.losses.tolist() == [opponent["losses"] for opponent in theirs["opponents"]]

    ours = fm.battle(warriors[:3], rules, rounds=12, seed=7, statistics=True)
    theirs = cli(f"battle {' '.join(files[:3])} {options} --detail")
    assert ours.points.tolist() == [warrior["points"] for warrior in theirs["warriors"]]
    for deaths, game in zip(ours.statistics.death_cycle, theirs["games"], strict=True):
        assert (deaths < 0).sum() > 1 or deaths.max() == game["cycles"]


def test_a_warrior_is_built_inspected_printed_hashed_and_pickled():
    code = [
        fm.Instruction("DAT", "F", "#", 0, "<", -1),
        fm.Instruction("mov", "i", "$", 80, "}", 41),
    ]
    warrior = fm.Warrior(code, "nano", name="Zoë", start=1, pin=3)
    assert [str(line) for line in warrior.instructions] == ["DAT.F #0, <-1", "MOV.I $0, }-39"]
    assert (warrior.name, warrior.start, warrior.pin, warrior.core_size, len(warrior)) == (
        "Zoë",
        1,
        3,
        80,
        2,
    )
    words = fm.Warrior([0x0BFFFFFF, 13], "rvm", name="Spin")
    assert (str(words), words.instructions) == ("j -1\nhlt\n", [0x0BFFFFFF, 13])
    copies = [fm.assemble(str(warrior), "nano"), *pickle.loads(pickle.dumps([warrior, words]))]
    assert {warrior, words, *copies} == {warrior, words}
    assert fm.Warrior(code, "nano", start=1, pin=3).digest == warrior.digest != words.digest
    assert fm.assemble(b";name Ren\xe9e\x1b\njmp 0").raw_names[0] == b"Ren\xe9e\x1b"
    assert "\x1b" not in str(fm.assemble(b";name \x1b[2J\njmp 0"))


def test_rules():
    rules = fm.Rules("nano", core_size=160, cycles=400)
    assert (rules.cycles, rules.pspace, rules.machine) == (400, 10, "mars")
    assert {pickle.loads(pickle.dumps(rules)), eval(repr(rules), vars(fm))} == {rules}
    assert all(len(fm.corpus(name)) >= 2 for name in fm.Rules.PRESETS)


def test_an_assembly_error_has_its_line_and_message():
    with pytest.raises(fm.AssemblyError, match="did you mean `MOV`") as caught:
        fm.assemble("dat 0\n  mvo 0, 1")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, error.message) == (2, 3, "`mvo` is not an opcode")
    with pytest.warns(fm.AssemblyWarning, match="run together"):
        assert fm.assemble("k equ 1\ndat k, 1 2", define={"k": 5}).instructions[0].a == 5
    with pytest.warns(fm.AssemblyWarning, match="skipping"):
        assert fm.load_all(WARRIORS / "tiny", "94") == []


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda imp: fm.Rules("huge"), ValueError, "no rules named"),
        (lambda imp: fm.Rules(speed=2), TypeError, "no setting"),
        (lambda imp: fm.Warrior([("MVO", "I", "$", 0, "$", 1)]), ValueError, "not an opcode"),
        (lambda imp: fm.load("nowhere.red"), FileNotFoundError, "nowhere"),
        (lambda imp: fm.battle([]), ValueError, "number of warriors"),
        (lambda imp: fm.battle([imp, "imp.red"]), TypeError, "not a Warrior"),
        (lambda imp: fm.battle([imp, imp], "nano"), ValueError, "core size of 8000"),
        (lambda imp: fm.battle([imp, imp], rounds=0), ValueError, "at least one"),
        (lambda imp: fm.score(imp, fm.corpus("rvm"), "94"), ValueError, "DCoreWars program"),
    ],
)
def test_mistakes_raise(mistake, error, cause):
    with pytest.raises(error, match=cause):
        mistake(fm.assemble("mov 0, 1"))


def test_statistics_of_duels_and_melees():
    rules = fm.Rules(cycles=10)
    sources = ["spl 2\nmov 0, <-5\njmp 0", "nop 0\nnop 0", "jmp 0"]
    busy, brief, still = (fm.assemble(source) for source in sources)
    duels = fm.score_batch([busy, brief], [still] * 3, rules, rounds=4, statistics=True)
    assert duels.scores.tolist() == [100, 0] and duels.statistics.spawned.shape == (2, 3, 4, 2)
    melee = fm.score_batch([busy], [brief, still], rules, rounds=4, melee=True, statistics=True)
    seen = [np.unique(part[0, 0], axis=0).tolist() for part in vars(melee.statistics).values()]
    assert seen == [[[-1, 3, -1]], [[1, 0, 0]], [[3, 3, 1]], [[2, 0, 0]]]
    assert melee.scores.tolist() == [400] and math.isnan(melee.margins[0])

    forker = fm.assemble("mfpc $1\naddi $1 $1 2\nfrk $1\nsw $0 9($1)\nhlt", "rvm")
    alone = fm.battle([forker], rounds=1, statistics=True).statistics
    assert [part.item() for part in vars(alone).values()] == [7, 1, 5, 2]
    assert fm.score_batch([], [still], statistics=True).wins.shape == (0, 1)


def test_other_threads_run_and_ctrl_c_stops_a_match():
    # The timer can fire only if the GIL is free, and the match would take hours.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fm.tournament(rounds=10_000_000)


def test_ctrl_c_stops_a_round_that_would_take_hours():
    rules = fm.Rules(cycles=10**12)
    idle = fm.assemble("jmp 0", rules)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fm.battle([idle, idle], rules=rules, rounds=1)


def test_the_example_improves():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "python/examples/evolve.py", "8"], text=True
    )
    best = [float(line.split()[3].rstrip(",")) for line in printed.splitlines() if "best" in line]
    assert len(best) == 8 and best[-1] > best[0] and ";name Evolved" in printed
