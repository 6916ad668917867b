import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest

import imbcore
from imbcore import ImbcoreError, Recipe, Task, Validation
from imbcore.evaluation.network_training import Trainer
from imbcore.runtime import CORES, Abandoned, Watch, watching
from pages.ui.workers import pool, process
from tests import tables

ENDLESS = partial(pow, 7, 10**10)  # one call that never gives up Python's lock


@pytest.fixture(scope="module")
def workers():
    return pool.Workers()


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.mark.parametrize(
    "recipe",
    [Recipe("smote", model="blend", weights="balanced"), Recipe("enn", model="network", calibration="sigmoid")],
)
def test_a_worker_gives_the_same_results_as_a_thread(workers, recipe):
    def results():
        task = Task.from_table(tables.mixed())
        scores = imbcore.evaluate(task, recipe, Validation(2)).scores
        return scores, imbcore.deploy(task, recipe).score_table(task.frame), imbcore.resample(task, recipe)

    with watching(watch := Watch(send=workers.run)):
        apart = results()
    assert watch.seconds > 0
    for theirs, own in zip(apart, results(), strict=True):
        pd.testing.assert_frame_equal(theirs, own, rtol=1e-9)


def test_training_that_loses_its_worker_ends_on_the_same_weights(workers, monkeypatch):
    recipe = Recipe(model="network", model_options={"epochs": 2000, "batch_size": 16})
    apart, whole = (Trainer(Task.from_table(tables.numeric()), recipe, Validation()) for _ in range(2))
    with watching(Watch(send=workers.run)):
        steps = apart.run()
        assert not next(steps).is_complete
        for worker in workers.idle:
            worker.close()
        *_, last = steps
    assert last.history.equals(list(whole.run())[-1].history)


def test_endless_work_holds_no_one_up_and_stop_kills_it(workers):
    slow = Watch()
    with ThreadPoolExecutor(CORES) as threads:
        endless = [threads.submit(workers.run, ENDLESS, slow) for _ in range(CORES)]
        pids = wait_until(
            lambda: len(found := [it.worker.process.pid for it in workers.jobs if it.worker]) == CORES and found
        )
        assert workers.run(partial(sum, [1, 2]), Watch()) == 3
        slow.stopped = True
        assert all(isinstance(it.exception(30), Abandoned) for it in endless)
    wait_until(lambda: not any(map(psutil.pid_exists, pids)))


def test_a_job_that_outgrows_the_memory_is_ended_and_no_other(monkeypatch):
    monkeypatch.setenv("IMBCORE_MEMORY_MB", str(psutil.Process().memory_info().rss // 2**20 + 500))
    own, theirs = pool.Workers(), []
    other = threading.Thread(target=lambda: theirs.append(own.run(partial(time.sleep, 1.5), Watch())))
    other.start()
    with pytest.raises(ImbcoreError, match="more memory than this server has free"):
        own.run(partial(np.ones, 2**28), Watch())
    other.join()
    assert theirs == [None]


def test_a_worker_that_dies_is_replaced_and_errors_come_back(workers):
    with pytest.raises(ImbcoreError, match="ended unexpectedly"):
        workers.run(partial(os._exit, 3), Watch())
    with pytest.raises(ValueError, match="invalid literal"):
        workers.run(partial(int, "x"), Watch())


def test_workers_also_start_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr(process, "CAN_FORK", False)
    own = pool.Workers()
    assert own.context.get_start_method() == "spawn"
    assert own.run(os.getppid, Watch()) == os.getpid()
    own.idle.pop().close()
