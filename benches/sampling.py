#!/usr/bin/env python3
"""Measures `score --margin`: its speed beside other simulators, and whether its answers are honest.

Options that are not listed here, such as `--rules`, are passed on to `ferromars score`.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import peers

ERRORS_PER_MARGIN = 1.96
PILOT_ROUNDS = 50


def timed(command: list[str]) -> tuple[float, bytes]:
    """The CPU time of a command, and what it printed."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        printed = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, printed


class Trial:
    def __init__(self, options: argparse.Namespace, passed_on: list[str]) -> None:
        self.options = options
        self.command = [options.ferromars, "score", "--format", "json"]
        self.command += ["--against", str(options.against), *passed_on]

    def score(self, *arguments: object) -> Any:
        return json.loads(subprocess.check_output([*self.command, *map(str, arguments)]))

    def truth(self, candidate: Path) -> tuple[float, float]:
        """The exact score, or the mean of many plain runs, and its standard error."""
        runs = self.options.long_runs
        if not runs:
            return self.score(candidate, "--rounds", "all")["warriors"][0]["score"], 0.0
        reports = [
            self.score(candidate, "--placements", "own", "--seed", 1_000_000 + run)
            for run in range(runs)
        ]
        scores = [report["warriors"][0]["score"] for report in reports]
        return statistics.mean(scores), statistics.stdev(scores) / math.sqrt(runs)

    def coverage(self) -> None:
        """How often the interval holds the true score, and whether the errors lean one way."""
        for candidate in self.options.candidates:
            truth, doubt = self.truth(candidate)
            errors = []
            held = 0
            for seed in range(1, self.options.seeds + 1):
                report = self.score(candidate, "--margin", self.options.margin, "--seed", seed)
                sample = report["warriors"][0]
                if not sample["sampled"]:
                    sys.exit("the exact score was cheaper than a sample: give a wider margin")
                errors.append(sample["score"] - truth)
                held += abs(errors[-1]) <= sample["margin"]
            error = math.hypot(statistics.stdev(errors) / math.sqrt(len(errors)), doubt)
            print(
                f"{candidate.name}: {held / len(errors):.1%} hold {truth:.2f}; the mean error is",
                f"{statistics.mean(errors):+.2f} ± {ERRORS_PER_MARGIN * error:.2f}",
                flush=True,
            )

    def verdicts(self) -> None:
        """What `--until-decided` says of the candidates, seed after seed."""
        arguments = [*self.options.candidates, "--until-decided", "--margin", self.options.margin]
        verdicts = Counter(
            self.score(*arguments, "--seed", seed)["comparison"]["verdict"]
            for seed in range(1, self.options.seeds + 1)
        )
        print(dict(verdicts))

    def speed(self) -> None:
        """CPU time to the margin on one core, under the '94 rules."""
        built = peers.build()
        for candidate in self.options.candidates:
            ours = [str(candidate), "--margin", str(self.options.margin), "--jobs", "1"]
            seconds, printed = timed([*self.command, *ours])
            files = [row["file"] for row in json.loads(printed)["warriors"][0]["opponents"]]
            line = f"{candidate.name}: {seconds:.1f} s"
            with tempfile.TemporaryDirectory() as folder:
                matches = load_files(built / "pmars-fast", str(candidate), files, Path(folder))
                rounds = rounds_needed(built / "exhaust-ma", matches, self.options.margin)
                for name in ["exhaust-ma", "pmars-fast"]:
                    theirs = sum(spent for spent, _ in play(built / name, matches, rounds))
                    line += f"; {name} {theirs:.1f} s, {theirs / seconds:.1f}x"
            print(f"{line}; {rounds} rounds each", flush=True)


def load_files(pmars: Path, candidate: str, opponents: list[str], folder: Path) -> list[list[str]]:
    """The two files of each match. exhaust-ma reads only what pMARS has assembled."""
    files = []
    for index, source in enumerate([candidate, *opponents]):
        file = folder / f"{index}.rc"
        file.write_bytes(timed([str(pmars), "-A", source])[1])
        files.append(str(file))
    return [[files[0], opponent] for opponent in files[1:]]


def play(program: Path, matches: list[list[str]], rounds: int) -> list[tuple[float, bytes]]:
    """Every opponent has a fresh seed, which is the best that these programs can do."""
    draw = random.Random(rounds)
    command = [str(program), "-b", "-k", "-r", str(rounds)]
    return [timed([*command, "-F", str(draw.randint(100, 7900)), *files]) for files in matches]


def rounds_needed(program: Path, matches: list[list[str]], margin: float) -> int:
    """The rounds against each opponent that give the margin. This pilot is not timed."""
    variances = []
    for _, printed in play(program, matches, PILOT_ROUNDS):
        wins, ties = map(int, printed.split()[:2])
        losses = PILOT_ROUNDS - wins - ties
        variances.append(statistics.variance([3.0] * wins + [1.0] * ties + [0.0] * losses))
    in_all = statistics.mean(variances) * (100 * ERRORS_PER_MARGIN / margin) ** 2
    return math.ceil(in_all / len(matches))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("measure", choices=["speed", "coverage", "verdicts"])
    parser.add_argument("candidates", type=Path, nargs="+")
    parser.add_argument("--against", type=Path, required=True)
    parser.add_argument("--margin", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument(
        "--long-runs", type=int, help="plain runs to average, where no score is exact"
    )
    parser.add_argument("--ferromars", default="target/release/ferromars", help="the binary")
    options, passed_on = parser.parse_known_args()
    getattr(Trial(options, passed_on), options.measure)()


if __name__ == "__main__":
    main()
