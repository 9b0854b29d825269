#!/usr/bin/env python3
"""Measures a search for Digital Red Queen's fitness. It trains on every second warrior of a hill,
and plays that benchmark's duels against the others. It needs the Python package.
"""

import argparse
import warnings
from pathlib import Path

import ferromars


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hill", type=Path, help="a folder of warriors")
    parser.add_argument("--rules", default="94nop")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--beside", type=Path, nargs="+", default=[], help="warriors to compare")
    parser.add_argument("--keep-in", type=Path, help="a folder for the winners")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ferromars.AssemblyWarning)
    hill = ferromars.load_all(options.hill, options.rules)

    def show(name: str, warrior: ferromars.Warrior) -> None:
        duels = ferromars.red_queen_duels([warrior], hill[1::2])
        print(
            f"{name}: fitness {duels.fitness.mean():.3f}, generality {duels.generality[0]:.3f}",
            flush=True,
        )

    for path in options.beside:
        show(path.name, ferromars.load(path, options.rules))
    for seed in options.seeds:
        found = ferromars.evolve(
            hill[::2],
            fitness=ferromars.red_queen_fitness,
            statistics="death_cycle",
            time=options.seconds,
            set_aside=0,
            seed=seed,
        )
        show(f"seed {seed}, from {found.best.origin}", found.best.warrior)
        if options.keep_in:
            (options.keep_in / f"{seed}.red").write_text(found.best.source)


if __name__ == "__main__":
    main()
