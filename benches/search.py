#!/usr/bin/env python3
"""Measures `evolve`: it trains on every second warrior of a hill, and is scored on the others.

Options that are not listed here, such as `--rules` and `--budget`, are passed on to it.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("ferromars")
    parser.add_argument("hill", type=Path, help="a folder of warriors")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--winners", type=Path, help="a folder to write each seed's winner in")
    options, passed_on = parser.parse_known_args()

    command = [options.ferromars, "evolve", "--format", "json", *passed_on]
    for place, file in enumerate(sorted(options.hill.glob("*.red"))):
        command += ["--test" if place % 2 else "--against", str(file)]

    scores = []
    for seed in options.seeds:
        output = ["-o", str(options.winners / f"{seed}.red")] if options.winners else []
        report = json.loads(subprocess.check_output([*command, "--seed", str(seed), *output]))
        winner = report["winners"][0]
        test = winner["set_aside"]
        scores.append(test["score"])
        print(
            f"seed {seed}: {test['score']:.1f} ± {test['margin']:.1f} in the test,"
            f" {winner['training']['score']:.1f} in training;"
            f" {report['candidates']} candidates; from {winner['origin']}",
            flush=True,
        )
    print(f"median: {statistics.median(scores):.1f}")


if __name__ == "__main__":
    main()
