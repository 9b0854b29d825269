#!/usr/bin/env python3
"""Measures `evolve` by the rank that its winner takes among strong warriors that it has never met.

It trains on every second warrior of a hill. The strong field is the best 25 of the others, by the
whole hill's ranking, and the winner joins their round robin.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FIELD = 25


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    epilog = "Other options, such as --budget, are passed on to `evolve`."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, allow_abbrev=False)
    parser.add_argument("ferromars")
    parser.add_argument("hill", type=Path, help="a folder of warriors")
    parser.add_argument("--rules", required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--split", default="10", help="1 for each file in turn that is trained on")
    parser.add_argument("--also", type=Path, help="a benchmark to score each winner against")
    parser.add_argument("--keep-in", type=Path, help="a folder for the winners and the rankings")
    return parser.parse_known_args()


def measure(options: argparse.Namespace, passed_on: list[str], folder: Path) -> None:
    def run(*arguments: object) -> Any:
        command = [options.ferromars, *arguments, "--rules", options.rules, "--format", "json"]
        done = subprocess.run([str(word) for word in command], capture_output=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        return json.loads(done.stdout)

    def sample(*arguments: object, margin: float) -> Any:
        return run(*arguments, "--margin", margin, "--db", folder / "rounds.db")

    files = sorted(options.hill.glob("*.red"))
    split = options.split
    training = [file for place, file in enumerate(files) if split[place % len(split)] == "1"]

    # Only those near the top need a fine ranking.
    rough = [Path(row["file"]) for row in sample("tournament", *files, margin=6)["standings"]]
    unseen = [file for file in rough if file not in training][: 2 * FIELD]
    fine = sample("score", *unseen, "--against", options.hill, margin=2)["warriors"]
    field = [row["file"] for row in sorted(fine, key=lambda row: -row["score"])[:FIELD]]

    against = [word for file in training for word in ("--against", file)]
    ranks = []
    for seed in options.seeds:
        winner = folder / f"{seed}.red"
        report = run("evolve", *against, "--set-aside", 0, "--seed", seed, "-o", winner, *passed_on)
        table = sample("tournament", winner, *field, margin=1.5)["standings"]
        own = next(row for row in table if Path(row["file"]) == winner)
        others = [row["score"] for row in table if row is not own]
        ranks.append(own["rank"])
        line = (
            f"seed {seed}: rank {own['rank']} of {len(table)},"
            f" {own['score']:.1f} ± {own['margin']:.1f}"
            f" beside a median of {statistics.median(others):.1f} and a best of {max(others):.1f};"
            f" {report['candidates']} candidates; from {report['winners'][0]['origin']}"
        )
        if options.also:
            [row] = sample("score", winner, "--against", options.also, margin=1)["warriors"]
            line += f"; {row['score']:.1f} ± {row['margin']:.1f} against {options.also.name}"
        print(line, flush=True)
    print(f"median rank: {statistics.median(ranks)}")


def main() -> None:
    options, passed_on = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep_in or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        measure(options, passed_on, folder)


if __name__ == "__main__":
    main()
