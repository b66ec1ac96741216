"""Searches beside other work in one process."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import autonn
from autonn.execution.cancel import CancelToken
from autonn.execution.job import Job, Task
from autonn.execution.journal import Journal
from autonn.execution.pool import Pool
from tests.helpers import TINY, numbers_table


def found(**options):
    return autonn.search(numbers_table(100), **TINY | options).findings_.summary()


def test_the_first_search_to_end_leaves_the_others_workers_alone():
    with ThreadPoolExecutor(2) as threads:
        short, long = (threads.submit(found, n_jobs=2, generations=n) for n in (1, 60))
        assert (short.result(), long.result()) == (found(), found(generations=60))


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_any_backend_gives_the_same_and_leaves_the_process_as_it_was(backend):
    expected = found(assessment="holdout")
    with threadpool_limits(2), joblib.parallel_config(backend=backend):
        before = threadpool_info(), list(warnings.filters)
        assert found(n_jobs=2, assessment="holdout") == expected
        assert (threadpool_info(), warnings.filters) == before


def test_a_task_carries_no_path_of_this_system():
    class Probe(Job):
        answer_type = bytes

        def run(self, data, pace):
            return pickle.dumps(pace)

    with CancelToken() as token, closing(Pool(1, Journal(), token, 0)) as pool:
        (sent,) = pool.run([Task(Probe(), None, "", 0)], None)
    assert (token.stop_file.name.encode() in sent, b"pathlib" in sent) == (True, False)
