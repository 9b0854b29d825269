#!/usr/bin/env python3
"""Races ferromars against pMARS 0.9.4 and exhaust-ma, on one core, on any folder of warriors.

A shared machine's speed drifts within seconds, so the programs take turns on each match, and each
counts its fastest repeat. The time is CPU time, start-up included. Results must agree.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import peers

ROOT = Path(__file__).resolve().parent.parent
SEED = "4000"
EXHAUST_LONGEST = 100


def timed(command: list[str]) -> tuple[float, bytes]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        printed = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, printed


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.peers = peers.build()
        self.ferromars = str(options.ferromars or build_ferromars())
        found = options.warriors.rglob("*")
        self.files = sorted(str(path) for path in found if path.suffix.lower() in (".red", ".rc"))
        if len(self.files) < max(2, options.seats):
            sys.exit(f"there are too few warriors in {options.warriors}")
        rules = self.ask("battle", self.files[0], "--rules", options.rules, "--rounds", "1")[
            "rules"
        ]
        self.length: int = rules["length"]
        keys = {"-s": "core_size", "-c": "cycles", "-p": "processes", "-d": "distance"}
        self.flags = [word for flag, key in keys.items() for word in (flag, str(rules[key]))]
        self.pmars = [str(self.peers / "pmars-fast"), *self.flags, "-l", str(self.length)]
        self.cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(self.cores)})

    def ask(self, *arguments: str, engine: str = "") -> Any:
        command = [self.ferromars, *arguments, "--format", "json"]
        variables = os.environ | ({"FERROMARS_ENGINE": engine} if engine else {})
        done = subprocess.run(command, env=variables, capture_output=True, check=False)
        if done.returncode:
            sys.exit(done.stderr.decode(errors="replace"))
        return json.loads(done.stdout)

    def load_file(self, source: str) -> bytes:
        """exhaust-ma reads only what pMARS has assembled, so all are given that."""
        return timed([*self.pmars, "-A", source])[1]

    def matches(self) -> None:
        options, draw = self.options, random.Random(self.options.seed)
        if options.pspace:
            self.files = [file for file in self.files if b"LDP" in self.load_file(file)]
        programs = {
            "ferromars": [self.ferromars, "pmars", *self.pmars[1:]],
            "pMARS": self.pmars,
        }
        if options.seats == 2 and self.length <= EXHAUST_LONGEST and not options.pspace:
            programs["exhaust-ma"] = [str(self.peers / "exhaust-ma"), *self.flags]
        totals: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/{seat}.rc" for seat in range(options.seats)]
            for _ in range(options.matches):
                sources = draw.sample(self.files, options.seats)
                for source, file in zip(sources, files, strict=True):
                    Path(file).write_bytes(self.load_file(source))
                match = ["-b", "-k", "-F", SEED, "-r", str(options.rounds), *files]
                turns = [
                    {name: timed(program + match) for name, program in programs.items()}
                    for _ in range(options.repeats)
                ]
                printed = {tuple(output.split()) for turn in turns for _, output in turn.values()}
                if len(printed) != 1 or () in printed:
                    sys.exit(f"the results differ for {' '.join(sources)}: {printed}")
                for name in programs:
                    totals[name] += round(1e6 * min(turn[name][0] for turn in turns))
                if options.rvm:
                    self.race_rvm(files, totals)
        for name in list(programs)[1:]:
            print(f"{totals[name] / totals['ferromars']:.2f}x {name}")
        if options.rvm:
            ours, theirs = (
                totals[f"{name} steps"] / totals[name] for name in ("rvm", "exhaust-ma")
            )
            print(f"RVM: {ours:.0f} million instructions/s, {ours / theirs:.2f}x exhaust-ma's rate")

    def race_rvm(self, files: list[str], totals: Counter[str]) -> None:
        """The RVM takes its turn after each match. The stepping MARS counts exhaust-ma's steps."""
        options = self.options
        same_match = [
            "--rules",
            options.rules,
            "--rounds",
            str(options.rounds),
            "--pmars-seed",
            SEED,
        ]
        replay = self.ask("bench", *files, *same_match, engine="stepping")["workloads"][0]
        totals["exhaust-ma steps"] += replay["instructions"]
        runs = [self.ask("bench", *options.rvm)["workloads"][0] for _ in range(options.repeats)]
        totals["rvm"] += round(1e6 * min(run["seconds"] for run in runs))
        totals["rvm steps"] += runs[0]["instructions"]

    def round_robin(self) -> None:
        """Every placement of every pair, against pMARS's time less that of its start-up."""
        arguments = ["--rules", self.options.rules, "--rounds", "all", "--pmars-seed", SEED]
        command = [self.ferromars, "tournament", *self.files, *arguments, "--format", "json"]
        pairs = list(itertools.combinations(self.files, 2))
        seconds, printed = timed(command)
        results = {(m["a"], m["b"]): [m["wins"], m["ties"]] for m in json.loads(printed)["matches"]}
        ours, theirs = [seconds], 0.0
        for index, pair in enumerate(pairs, 1):
            seconds, printed = timed([*self.pmars, "-b", "-k", "-P", "-F", SEED, *pair])
            theirs += seconds - timed([*self.pmars, "-b", "-r", "0", *pair])[0]
            if [int(word) for word in printed.split()[:2]] != results[pair]:
                sys.exit(f"the results differ for {' '.join(pair)}")
            if index % max(1, len(pairs) // self.options.repeats) == 0:
                ours.append(timed(command)[0])
        # pMARS's time is a sum of single runs, so ours is a mean too.
        print(f"{theirs * len(ours) / sum(ours):.2f}x pMARS, on {len(pairs)} matches")

    def scaling(self) -> None:
        os.sched_setaffinity(0, self.cores)
        options = self.options
        arguments = ["--rules", options.rules, "--rounds", str(options.rounds)]
        files = random.Random(options.seed).sample(
            self.files, min(options.matches, len(self.files))
        )

        def wall_time(jobs: int) -> float:
            start = time.perf_counter()
            self.ask("tournament", *files, *arguments, "--jobs", str(jobs))
            return time.perf_counter() - start

        # One core is undisturbed more often than all are, so fastest times would not compare.
        ratios = [wall_time(1) / wall_time(len(self.cores)) for _ in range(options.repeats)]
        print(f"{statistics.median(ratios):.2f}x on {len(self.cores)} cores")


def build_ferromars() -> Path:
    subprocess.run(["cargo", "build", "--release", "-p", "ferromars"], cwd=ROOT, check=True)
    return ROOT / "target/release/ferromars"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warriors", type=Path, nargs="?", default=ROOT / "corpus/warriors/94")
    parser.add_argument("--rules", default="94", help="a preset of ferromars")
    parser.add_argument("--matches", type=int, default=24, help="how many to draw at random")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--ferromars", type=Path, help="a binary to use instead of building one")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--seats", type=int, default=2, help="warriors in a match")
    kind.add_argument("--pspace", action="store_true", help="draw only warriors that use p-space")
    kind.add_argument(
        "--rvm", nargs="+", metavar="PATH", help="also time these programs' round robin"
    )
    kind.add_argument("--round-robin", action="store_true", help="play all pairs and placements")
    kind.add_argument("--scaling", action="store_true", help="time all cores against one")
    options = parser.parse_args()
    race = Race(options)
    if options.round_robin:
        race.round_robin()
    elif options.scaling:
        race.scaling()
    else:
        race.matches()


if __name__ == "__main__":
    main()
