"""A MAP-Elites loop with Digital Red Queen's fitness. Each niche keeps the best warrior that spawns
about so many processes and covers about so many cells.

Usage: python map_elites.py [GENERATIONS [FOLDER OF OPPONENTS]]

To plug in a language model, give `map_elites` a `mutate` that asks it to change a source.
"""

import random
import sys
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import ferromars
from ferromars import Warrior

RULES = "94nop"
BROOD = 24
OPCODES = ["mov.i", "mov.i", "spl", "spl", "djn.f", "add", "jmp", "dat"]
FOUNDERS = ["mov 0, 1", "add #4, 3\nmov 2, @2\njmp -2", "spl 1\nspl @0, 2000\nmov }-1, >-1"]

Niche = tuple[int, int]
rng = random.Random(1)


class Elite(NamedTuple):
    source: str
    fitness: float
    generality: float


def change_a_line(source: str) -> str:
    """Inserts, replaces or deletes one line at random."""
    a, b = (
        rng.choice("#$@<>*{}") + str(rng.randint(-far, far)) for far in rng.choices([3, 4000], k=2)
    )
    lines = source.splitlines()
    place = rng.randint(0, len(lines))
    new = rng.choice([[], *3 * [[f"{rng.choice(OPCODES)} {a}, {b}"]]])
    lines[place : place + rng.randint(0, 1)] = new
    return "\n".join(lines)


def assembled(sources: list[str]) -> dict[str, Warrior]:
    """A model's replies may be anything, so those that are no warriors are passed over."""
    warriors = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ferromars.AssemblyWarning)
        for source in sources:
            try:
                warriors[source] = ferromars.assemble(source, RULES)
            except ferromars.AssemblyError:
                continue
    return warriors


def map_elites(
    opponents: list[Warrior], mutate: Callable[[str], str], generations: int
) -> dict[Niche, Elite]:
    archive: dict[Niche, Elite] = {}
    sources = FOUNDERS
    for generation in range(generations):
        brood = assembled(sources)
        duels = ferromars.red_queen_duels(
            brood.values(), opponents, RULES, statistics=["spawned", "written"]
        )
        counts = duels.batch.statistics
        assert counts is not None
        for index, source in enumerate(brood):
            # The candidate has seat 0. A niche is a power of four of each count.
            spawned, covered = (it[index, ..., 0].mean() for it in (counts.spawned, counts.written))
            niche = int(np.log2(1 + spawned) / 2), int(np.log2(1 + covered) / 2)
            elite = Elite(source, duels.fitness[index].mean(), duels.generality[index])
            if niche not in archive or elite.fitness > archive[niche].fitness:
                archive[niche] = elite
        best = max(elite.fitness for elite in archive.values())
        print(f"generation {generation:2}: {len(archive):2} niches, best fitness {best:.3f}")
        parents = rng.choices(list(archive.values()), k=BROOD)
        sources = [mutate(parent.source) for parent in parents]
    return archive


def main(generations: str = "30", folder: str | None = None) -> None:
    opponents = ferromars.load_all(folder, RULES) if folder else ferromars.corpus(RULES)
    archive = map_elites(opponents, change_a_line, int(generations))
    best = max(archive.values(), key=lambda elite: elite.fitness)
    print(f"; fitness {best.fitness:.3f}, generality {best.generality:.2f}\n{best.source}")


if __name__ == "__main__":
    main(*sys.argv[1:])
