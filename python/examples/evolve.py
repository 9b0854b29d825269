"""Evolves a nano warrior from random code, against the built-in corpus.

Usage: python evolve.py [GENERATIONS]
"""

import random
import sys

from ferromars import Instruction, Warrior, score_batch

OPCODES = ["MOV", "MOV", "MOV", "SPL", "SPL", "DJN", "JMP", "ADD", "DAT"]
MODIFIERS = ["I", "I", "I", "F", "A", "B", "AB", "BA", "X"]
MODES = "#$@<>*{}"
POPULATION, PARENTS, LENGTH = 400, 40, 5

Genome = list[Instruction]
rng = random.Random(1)


def random_instruction() -> Instruction:
    a, b = (rng.randint(-reach, reach) for reach in rng.choices([3, 40], k=2))
    opcode, modifier = rng.choice(OPCODES), rng.choice(MODIFIERS)
    return Instruction(opcode, modifier, rng.choice(MODES), a, rng.choice(MODES), b)


def child(mother: Genome, father: Genome) -> Genome:
    """One parent's start and the other's end, with a few parts drawn afresh."""
    cut = rng.randint(0, LENGTH)
    genome = mother[:cut] + father[cut:]
    for line in rng.choices(range(LENGTH), k=rng.randint(1, 3)):
        part = rng.choice(Instruction._fields)
        genome[line] = genome[line]._replace(**{part: getattr(random_instruction(), part)})
    return genome


def main(generations: int) -> None:
    genomes = [[random_instruction() for _ in range(LENGTH)] for _ in range(POPULATION)]
    for generation in range(generations):
        warriors = [Warrior(genome, "nano", name="Evolved") for genome in genomes]
        scores = score_batch(warriors).scores
        ranking = (-scores).argsort(kind="stable")
        print(f"generation {generation:2}: best {scores.max():5.1f}, mean {scores.mean():5.1f}")
        parents = [genomes[index] for index in ranking[:PARENTS]]
        genomes = parents + [child(*rng.sample(parents, 2)) for _ in range(POPULATION - PARENTS)]
    print(Warrior(genomes[0], "nano", name="Evolved"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
