"""The driver that plays any job on a Dask cluster. Scheduling and retries are Dask's."""

from __future__ import annotations

import pickle
import threading
import time
from typing import Any, Protocol

from ._native import BUILD, Job
from ._threads import threads

POLL_SECONDS = 0.02
VERSION_CHECK_SECONDS = 5.0


class VersionError(RuntimeError):
    """A worker has another build of ferromars, whose results might differ."""


class Recipe(Protocol):
    """What each worker is sent once, and makes its own copy of a job from."""

    @property
    def job(self) -> Job: ...


class Cluster:
    """Plays the waves of one job."""

    def __init__(self, client: Any, recipe: Recipe) -> None:
        # Dask's own can pickle a fitness that is a lambda.
        from distributed.protocol.pickle import dumps

        self.job = recipe.job
        self.client = client
        _check_workers(client)
        # As a task rather than scattered data, it survives the loss of every worker that has it.
        self.recipe = client.submit(_receive, BUILD, dumps(recipe), pure=False)

    def step(self) -> bool:
        """Plays the next wave, and tells whether there was one."""
        shipment = self.job.send(sum(self.client.nthreads().values()), threads(None))
        if shipment is None:
            return False
        briefing, parcels, seconds = shipment
        shared = self.client.submit(bytes, briefing, pure=False)
        futures = [
            self.client.submit(_play, BUILD, self.recipe, shared, it, pure=False, priority=-place)
            for place, it in enumerate(parcels)
        ]
        try:
            wanted = futures if seconds is None else _done_within(futures, seconds)
            played = self.client.gather(wanted)
        finally:
            self.client.cancel([shared, *futures])
        self.job.receive([*played, *parcels[len(played) :]])
        return True

    def close(self) -> None:
        self.client.cancel([self.recipe])


def _done_within(futures: list[Any], seconds: float) -> list[Any]:
    """The futures before the first that is not done in time."""
    deadline = time.monotonic() + seconds
    for place, future in enumerate(futures):
        while not future.done():
            if time.monotonic() >= deadline:
                return futures[:place]
            time.sleep(POLL_SECONDS)
    return futures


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


def _receive(version: str, recipe: bytes) -> Any:
    _check(version)
    return pickle.loads(recipe)


def _play(version: str, recipe: Recipe, briefing: bytes, parcel: bytes) -> bytes:
    _check(version)
    # Dask gives each task one thread.
    return recipe.job.play_parcel(briefing, parcel, threads(1))
