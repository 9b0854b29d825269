"""A real scheduler and real worker processes, on the loopback address."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream

import ferromars as fm


@pytest.fixture
def cluster():
    """A client, and a function that starts a worker after running some code in it."""
    workers = []
    local = LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )

    def start_worker(prelude=""):
        options = "--host 127.0.0.1 --dashboard-address 127.0.0.1:0 --no-dashboard"
        options += " --nthreads 1 --no-nanny"
        code = f"{prelude}\nfrom distributed.cli.dask_worker import main\nmain()"
        command = [sys.executable, "-c", code, local.scheduler_address, *options.split()]
        workers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        return workers[-1]

    with local, Client(local) as client:
        try:
            yield client, start_worker
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def assert_same(ours, theirs):
    for name, value in vars(theirs).items():
        if isinstance(value, fm.Statistics):
            assert_same(getattr(ours, name), value)
        elif name != "warriors":
            np.testing.assert_array_equal(getattr(ours, name), value)


def test_the_result_is_the_local_one_although_a_worker_is_killed(cluster):
    client, start_worker = cluster
    victim, _ = start_worker(), start_worker()
    client.wait_for_workers(2, timeout=120)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(fm.tournament, rounds=300, client=client)
        # It dies with results that the client has not yet fetched, and with work still to do.
        while min(map(len, client.has_what().values())) < 4:
            assert not running.done(), running.result()
            time.sleep(0.01)
        victim.kill()
        assert not running.done()
        assert_same(running.result(timeout=300), fm.tournament(rounds=300))
    assert len(client.nthreads()) == 1

    for options in [{}, {"melee": True}]:
        arguments = {"rounds": 9, "statistics": True, **options}
        assert_same(
            fm.score_batch(fm.corpus("nano"), client=client, **arguments),
            fm.score_batch(fm.corpus("nano"), **arguments),
        )


def test_a_worker_with_another_version_is_refused(cluster):
    client, start_worker = cluster
    start_worker("import ferromars as fm; fm._native.BUILD = fm._cluster.BUILD = fm.__version__")
    client.wait_for_workers(1, timeout=120)
    with pytest.raises(fm.VersionError, match=r"has ferromars ([\d.]+), not \1\+[0-9a-f]{16}$"):
        fm.tournament(rules="nano", client=client)
    # One that joins after the first check is caught by each task.
    with pytest.raises(fm.VersionError):
        client.submit(fm._cluster._play, fm._native.BUILD, None, None, None).result()


def test_a_sampled_run_is_the_local_one(cluster):
    client, start_worker = cluster
    start_worker(), start_worker()
    client.wait_for_workers(2, timeout=120)
    field = fm.corpus("tiny")
    for play, arguments in [
        (fm.tournament, {"margin": 10}),
        (fm.tournament, {"placements": "own", "rounds": 10}),
        (fm.score_batch, {"margin": 10, "rank": True}),
    ]:
        assert_same(play(field, client=client, **arguments), play(field, **arguments))


def test_a_workers_failure_ends_a_sampled_run(cluster):
    client, start_worker = cluster
    start_worker("import ferromars as fm; fm._job.Matches.job = property(lambda _: 1 / 0)")
    client.wait_for_workers(1, timeout=120)
    with pytest.raises(ZeroDivisionError):
        fm.tournament(rules="tiny", margin=10, client=client)


def test_a_worker_that_dies_when_it_is_asked_its_version_stops_nothing(cluster):
    client, start_worker = cluster
    start_worker("import distributed, os; distributed.Worker.run = lambda *_, **__: os._exit(1)")
    start_worker()
    client.wait_for_workers(2, timeout=120)
    assert_same(fm.tournament(rules="nano", client=client), fm.tournament(rules="nano"))


def test_islands_on_a_cluster_give_the_local_result(cluster):
    client, start_worker = cluster
    start_worker()
    client.wait_for_workers(1, timeout=120)
    options = {"rules": "nano", "budget": 40_000, "islands": 3}
    with get_task_stream(client) as stream:
        assert fm.evolve(**options, client=client) == fm.evolve(**options)
    assert len(stream.data) > 3
    options["fitness"] = lambda batch: batch.statistics.written[..., 0]
    assert fm.evolve(**options, client=client) == fm.evolve(**options)
