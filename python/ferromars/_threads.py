"""The threads that play matches, which are kept from call to call."""

from __future__ import annotations

import os
import threading

from ._native import Threads

# Each Python thread has its own, so that Dask's tasks do not queue up behind each other.
_kept = threading.local()


def threads(jobs: int | None) -> Threads:
    """`jobs` threads, or by default one for each core."""
    # A forked child inherits its parent's objects but not their threads, so it starts its own.
    if getattr(_kept, "key", None) != (os.getpid(), jobs or 0):
        keep(Threads(jobs or 0), jobs)
    kept: Threads = _kept.threads
    return kept


def keep(threads: Threads, jobs: int | None) -> None:
    """Has this thread use these, whenever it asks for so many `jobs`."""
    _kept.threads = threads
    _kept.key = (os.getpid(), jobs or 0)
