"""A fitness of one's own, melees, and Digital Red Queen."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ferromars as fm

NANO = {"rules": "nano", "budget": 40_000, "from_scratch": True}


def dying_in(cycle):
    return fm.assemble(f"djn 0, #{cycle - 1}", "tiny")


def test_the_living_share_each_cycle():
    duck = fm.assemble("jmp 0", "tiny")
    options = {"rounds": 2, "play_on": True}
    duels = fm.score_batch([duck, dying_in(301)], [duck, dying_in(101)], **options)
    expected = [[1, (100 + 2 * 7900) / 8000], [300 / 8000, (100 + 2 * 200) / 8000]]
    assert fm.red_queen_fitness(duels) == pytest.approx(np.array(expected))
    melee = fm.score_batch([dying_in(701)], [dying_in(101), dying_in(301)], melee=True, **options)
    shares = [fm.red_queen_fitness(melee, seat)[0, 0] * 8000 for seat in range(3)]
    assert shares == pytest.approx([100 + 200 * 1.5 + 400 * 3, 100, 100 + 200 * 1.5])
    with pytest.raises(ValueError, match="play_on"):
        fm.red_queen_fitness(fm.score_batch([duck], [duck], statistics=True))


def test_generality_counts_wins_and_ties():
    opponents = [dying_in(cycle) for cycle in (100, 200, 300, 400)]
    duels = fm.red_queen_duels([dying_in(300), dying_in(50)], opponents, rounds=3)
    assert duels.generality.tolist() == [0.75, 0] and duels.batch.rounds == 3


def test_a_search_follows_its_fitness_and_not_the_points():
    def few_writes(batch):
        seen = batch.statistics
        return (seen.death_cycle[..., 0] < 0) - abs(seen.written[..., 0] - 3) / 10

    found = fm.evolve(**NANO, fitness=few_writes)
    assert found == fm.evolve(**NANO, fitness=few_writes, jobs=1)
    assert found.rounds_played <= NANO["budget"] and found.hill_place is None

    def measured(warrior):
        return few_writes(fm.score_batch([warrior], play_on=True)).mean()

    assert measured(found.best.warrior) > measured(fm.evolve(**NANO).best.warrior) + 1
    assert abs(found.fitness.score - measured(found.best.warrior)) < 0.5


@pytest.mark.parametrize(("melee", "seats"), [(True, 5), (3, 3)])
def test_it_trains_in_melees(melee, seats):
    seen = set()

    def noted(batch):
        seen.add(batch.statistics.death_cycle.shape[1::2])
        return batch.scores

    options = {"rules": "nano", "budget": 3000, "set_aside": 0, "melee": melee}
    assert fm.evolve(**options, fitness=noted).best == fm.evolve(**options).best
    assert seen == {(1, seats)}


def test_a_fitness_that_fails_ends_the_search_with_its_own_error(tmp_path):
    with pytest.raises(ZeroDivisionError):
        fm.evolve(**NANO, fitness=lambda _batch: 1 / 0)
    with pytest.raises(ValueError, match="finite"):
        fm.evolve(**NANO, fitness=lambda _batch: np.nan)
    with pytest.raises(ValueError, match="needs opponents"):
        fm.evolve([], **NANO, fitness=fm.red_queen_fitness)
    fm.evolve(rules="nano", budget=2000, state=tmp_path)
    with pytest.raises(ValueError, match="another aim"):
        fm.evolve(rules="nano", budget=9000, state=tmp_path, fitness=fm.red_queen_fitness)


def test_the_example_fills_niches_and_gains():
    example = Path(__file__).resolve().parents[1] / "examples/map_elites.py"
    lines = subprocess.check_output([sys.executable, example, "4"], text=True).splitlines()
    first, last = (line.split(":")[1].split() for line in (lines[0], lines[3]))
    assert int(last[0]) > int(first[0]) and float(last[-1]) >= float(first[-1])
    fm.assemble("\n".join(lines[4:]), "94nop")
