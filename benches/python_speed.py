"""Times the Python package against the command line, in turns. It needs `ferromars[dask]`.

Usage: python benches/python_speed.py FERROMARS [ROUNDS OF THE CLUSTER'S TOURNAMENT]
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from distributed import Client, LocalCluster

import ferromars


def compare(label: str, turns: int, ours: Callable[[], object], command: list[str]) -> None:
    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    times = [(timed(ours), timed(lambda: subprocess.check_output(command))) for _ in range(turns)]
    python, command_line = map(min, zip(*times, strict=True))
    print(f"{label}: {python:.2f} s, {python / command_line:.2f} of the command line's time")


def mutant(rng: random.Random, warrior: ferromars.Warrior) -> ferromars.Warrior:
    code = [line._replace(b=rng.randint(-40, 40)) for line in warrior.instructions]
    return ferromars.Warrior(code, "nano", start=warrior.start)


def main(binary: str, rounds: int) -> None:
    rng = random.Random(1)
    candidates = [mutant(rng, warrior) for warrior in ferromars.corpus("nano") * 250]
    with tempfile.TemporaryDirectory() as folder:
        for index, candidate in enumerate(candidates):
            Path(folder, f"{index}.rci").write_bytes(candidate.image)
        command = [binary, "score", folder, "--rules", "nano", "--format", "csv"]
        compare("1,000 nano candidates", 9, lambda: ferromars.score_batch(candidates), command)

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        command = [binary, "tournament", "--rounds", str(rounds), "--jobs", "2"]
        compare(
            "two Dask workers",
            1,
            lambda: ferromars.tournament(rounds=rounds, client=client),
            command,
        )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 4000)
