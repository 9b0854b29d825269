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
    key = (os.getpid(), jobs or 0)
    if getattr(_kept, "key", None) != key:
        _kept.threads = Threads(jobs or 0)
        _kept.key = key
    kept: Threads = _kept.threads
    return kept
