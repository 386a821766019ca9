import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from jamroom.rooms.experiments.workers import in_order, processes, threads

COMMAND = [sys.executable, "-m", "jamroom", "bench"]


@pytest.fixture
def figures(cli):
    def figures(*arguments):
        arms = json.loads(cli("bench", *arguments, "--json")[1])["arms"]
        return {name: {**arm, "rooms_per_s": None} for name, arm in arms.items()}

    return figures


@pytest.mark.parametrize("bench", [("hive", "--rooms", "40000"), ("riff", "--rooms", "45", "--set", "rounds=3")])
def test_any_number_of_jobs_gives_the_same_result(figures, bench):
    assert figures(*bench) == figures(*bench, "--jobs", "3")


def test_a_dask_cluster_gives_the_same_result(figures):
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1", protocol="tcp", processes=False, n_workers=2, dashboard_address="127.0.0.1:0"
    ) as cluster:
        spread = figures("hive", "--rooms", "40000", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 3
        cases = figures("debate", "--repeats", "2", "--scheduler", cluster.scheduler_address)
    assert spread == figures("hive", "--rooms", "40000")
    assert cases == figures("debate", "--repeats", "2")


NOTHING_KEPT = (
    b"jamroom: stopped, and nothing was kept. With --save-runs FOLDER, a second start goes on from the first."
)


@pytest.mark.parametrize(("sent", "status", "said"), [(signal.SIGINT, 130, NOTHING_KEPT), (signal.SIGKILL, -9, b"")])
def test_an_ended_bench_leaves_no_worker(sent, status, said):
    bench = subprocess.Popen(
        [*COMMAND, "hive", "--engine", "tick", "--rooms", "9000000", "--jobs", "2"],
        stderr=subprocess.PIPE, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    while len(workers := psutil.Process(bench.pid).children(recursive=True)) < 2:
        assert bench.poll() is None
        time.sleep(0.05)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if sent == signal.SIGINT else os.kill)(bench.pid, sent)
    # The pipe closes only when every worker has let go of it.
    assert (bench.communicate(timeout=30)[1].strip(), bench.returncode) == (said, status)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=2)[1])


def test_a_worker_that_dies_after_its_work_was_given_up_dies_quietly(monkeypatch):
    failures, others, running = [], set(multiprocessing.active_children()), set(threading.enumerate())
    monkeypatch.setattr(threading, "excepthook", failures.append)
    with processes(1) as (executor, _):
        results = in_order((executor, 10), time.sleep, [0, *[60] * 30])
        next(results)
        results.close()
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        for thread in set(threading.enumerate()) - running:
            thread.join(30)
    assert failures == []


def test_threads_start_no_more_chunks_once_they_are_given_up():
    started, given_up = [], threading.Event()

    def work(chunk):
        started.append(chunk)
        return chunk and given_up.wait(30)

    with pytest.raises(KeyboardInterrupt), threads(1, given_up.set) as (executor, _):
        next(in_order((executor, 10), work, range(30)))
        raise KeyboardInterrupt
    assert started in ([0], [0, 1])
