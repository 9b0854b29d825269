"""Playing a job's matches on a Dask cluster. Scheduling and retries are Dask's."""

from __future__ import annotations

import math
import pickle
import threading
import time
from typing import Any, Protocol

import numpy as np

from ._job import Job, Lineups, Played
from ._native import BUILD

BLOCK_SECONDS = 3.0
# With fewer blocks than this for each thread, the last ones leave the others idle.
BLOCKS_PER_THREAD = 16
PROBE_MATCHES = 4
POLL_SECONDS = 0.02
VERSION_CHECK_SECONDS = 5.0


class VersionError(RuntimeError):
    """A worker has another build of ferromars, whose results might differ."""


class Shared(Protocol):
    """What each worker is sent once, and then plays parcels with."""

    def play_parcel(self, common: bytes, parcel: bytes, jobs: int | None, /) -> bytes: ...


def play(client: Any, job: Job, lineups: Lineups) -> Played:
    shared = _share(client, job)
    threads = _count_threads(client)
    blocks: list[Any] = []
    futures: list[Any] = []

    def run(matches: Any, count: int) -> list[tuple[Played, float]]:
        new = np.array_split(matches, min(count, len(matches))) if len(matches) else []
        blocks.extend(new)
        futures.extend(client.submit(_play, BUILD, shared, lineups[b], pure=False) for b in new)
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


class Parcels:
    """Plays a sampled run's stages or a search's seasons, which the native half has cut up."""

    def __init__(self, client: Any, job: Shared) -> None:
        self.client = client
        self.job = _share(client, job)
        self.threads = _count_threads(client)
        self.futures: list[Any] = []

    def start(self, common: bytes, parcels: list[bytes]) -> None:
        shared = self.client.submit(bytes, common, pure=False)
        self.futures = [
            self.client.submit(_play_parcel, BUILD, self.job, shared, parcel, pure=False)
            for parcel in parcels
        ]

    def collect(self) -> list[bytes] | None:
        """The results if they are all in, or else nothing, soon enough for Ctrl-C to be heard."""
        if all(future.done() for future in self.futures):
            return list(self.client.gather(self.futures))
        time.sleep(POLL_SECONDS)
        return None

    def play(self, parcels: list[bytes]) -> list[bytes]:
        """Plays parcels that have nothing in common, and waits for them."""
        self.start(b"", parcels)
        return list(self.client.gather(self.futures))

    def close(self) -> None:
        self.client.cancel([self.job, *self.futures])


def _share(client: Any, job: Shared) -> Any:
    _check_workers(client)
    # As a task rather than scattered data, the job survives the loss of every worker that has it.
    return client.submit(_receive, BUILD, pickle.dumps(job), pure=False)


def _count_threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


def _check_workers(client: Any) -> None:
    # Being local, this is sent as code, so it runs whatever ferromars a worker has, or none.
    def version() -> str:
        try:
            native = __import__("ferromars")._native
            return str(getattr(native, "BUILD", native.VERSION))
        except ImportError:
            return "none"

    # A worker that is dead or stuck is the scheduler's business. If it does take a task later, the
    # task checks its version.
    versions: dict[str, str] = {}
    asking = threading.Thread(
        target=lambda: versions.update(client.run(version, on_error="ignore")), daemon=True
    )
    asking.start()
    asking.join(VERSION_CHECK_SECONDS)
    for worker, theirs in dict(versions).items():
        if theirs != BUILD:
            raise VersionError(f"the worker {worker} has ferromars {theirs}, not {BUILD}")


def _check(wanted: str) -> None:
    """A worker may have joined since the run began."""
    if wanted != BUILD:
        raise VersionError(f"a worker has ferromars {BUILD}, not {wanted}")


def _receive(version: str, job: bytes) -> Any:
    _check(version)
    return pickle.loads(job)


def _play(version: str, job: Job, lineups: Lineups) -> tuple[Played, float]:
    _check(version)
    start = time.perf_counter()
    # Dask gives each task one thread.
    return job.play(lineups, jobs=1), time.perf_counter() - start


def _play_parcel(version: str, job: Shared, common: bytes, parcel: bytes) -> bytes:
    _check(version)
    return job.play_parcel(common, parcel, 1)
