"""Playing a job's matches on a Dask cluster. Scheduling and retries are Dask's."""

from __future__ import annotations

import math
import pickle
import time
from typing import Any

import numpy as np

from ._job import Job, Lineups, Played
from ._native import VERSION

BLOCK_SECONDS = 3.0
# With fewer blocks than this for each thread, the last ones leave the others idle.
BLOCKS_PER_THREAD = 16
PROBE_MATCHES = 4


class VersionError(RuntimeError):
    """A worker has another version of ferromars, whose results might differ."""


def play(client: Any, job: Job, lineups: Lineups) -> Played:
    _check_workers(client)
    threads = max(1, sum(client.nthreads().values()))
    # As a task rather than scattered data, the job survives the loss of every worker that has it.
    shared = client.submit(_receive, VERSION, pickle.dumps(job), pure=False)
    blocks: list[Any] = []
    futures: list[Any] = []

    def run(matches: Any, count: int) -> list[tuple[Played, float]]:
        new = np.array_split(matches, min(count, len(matches))) if len(matches) else []
        blocks.extend(new)
        futures.extend(client.submit(_play, VERSION, shared, lineups[b], pure=False) for b in new)
        return list(client.gather(futures))

    try:
        # In a random order, the first blocks time the rest fairly, and all take about as long.
        order = np.random.default_rng(0).permutation(len(lineups))
        probe, rest = np.split(order, [threads * PROBE_MATCHES])
        seconds = sum(spent for _, spent in run(probe, threads)) * len(rest) / len(probe)
        count = max(math.ceil(seconds / BLOCK_SECONDS), threads * BLOCKS_PER_THREAD)
        played = [rows for rows, _ in run(rest, count)]
    finally:
        client.cancel([shared, *futures])
    places = np.argsort(np.concatenate(blocks))
    outcomes, statistics = (np.concatenate(part)[places] for part in zip(*played, strict=True))
    return outcomes, statistics


def _check_workers(client: Any) -> None:
    # Being local, this is sent as code, so it runs whatever ferromars a worker has, or none.
    def version() -> str:
        try:
            return str(__import__("ferromars").__version__)
        except ImportError:
            return "none"

    for worker, theirs in client.run(version).items():
        if theirs != VERSION:
            raise VersionError(f"the worker {worker} has ferromars {theirs}, not {VERSION}")


def _check(wanted: str) -> None:
    """A worker may have joined since the run began."""
    if wanted != VERSION:
        raise VersionError(f"a worker has ferromars {VERSION}, not {wanted}")


def _receive(version: str, job: bytes) -> Any:
    _check(version)
    return pickle.loads(job)


def _play(version: str, job: Job, lineups: Lineups) -> tuple[Played, float]:
    _check(version)
    start = time.perf_counter()
    # Dask gives each task one thread.
    return job.play(lineups, jobs=1), time.perf_counter() - start
