"""A KeyboardInterrupt can be raised whenever a C function returns. A profile hook injects one there."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event, Thread

import pytest

from spacy_greedycws import Segmenter
from spacy_greedycws.batch.thread_pool import map_batches


@contextmanager
def interrupt_c_return(predicate):
    def raise_interrupt(frame, event, function):
        if event == "c_return" and predicate(frame):
            raise KeyboardInterrupt

    sys.setprofile(raise_interrupt)
    try:
        yield
    finally:
        sys.setprofile(None)


def test_thread_pool_executor_shutdown_blocks_after_interrupt():
    """This is the reason for `_ThreadPool`. If it fails, `ThreadPoolExecutor` may replace that class."""
    executor, interrupted = ThreadPoolExecutor(1), Event()
    future = executor.submit(interrupted.wait, 60)
    with (
        pytest.raises(KeyboardInterrupt),
        interrupt_c_return(lambda frame: frame.f_code.co_qualname == "Condition.__enter__"),
    ):
        future.result()
    interrupted.set()
    shutdown = Thread(target=executor.shutdown)
    shutdown.start()
    shutdown.join(0.1)
    was_blocked = shutdown.is_alive()
    future._condition.release()  # raises RuntimeError unless the interrupt leaked the lock
    shutdown.join()
    assert was_blocked


@pytest.mark.parametrize("call_index", range(6))
def test_map_batches_propagates_interrupt(call_index):
    predictor, counter = Segmenter.load().predictor, count()
    with (
        pytest.raises(KeyboardInterrupt),
        interrupt_c_return(
            lambda frame: frame.f_code.co_name == "_wait_for_result" and next(counter) == call_index
        ),
    ):
        map_batches(abs, range(6), 2, predictor)
