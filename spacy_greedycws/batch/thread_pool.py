"""Process batches on a thread pool."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from queue import SimpleQueue
from threading import Thread
from typing import Any

from ..core.predictor import Predictor
from ..errors import InputError, Parameter

type ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def open_parallel_map(threads: object, predictor: Predictor) -> Iterator[ParallelMap]:
    """Yield a `map` that uses up to `threads` threads. An error or Ctrl-C cancels the pending batches.

    If `predictor` has patterns, the work runs in the calling thread: patterns need the GIL, and a signal can
    interrupt one only in the main thread.
    """
    if not isinstance(threads, Integral) or threads < 1:
        raise InputError(Parameter("threads"), f" must be an integer of at least 1, got {threads!r}.")
    if threads == 1 or (predictor.matcher and predictor.matcher.patterns):
        yield map
        return
    pool = _ThreadPool(int(threads))
    try:
        yield pool.map
    finally:
        pool.close()


class _ThreadPool:
    """A pool of daemon threads that is safe to interrupt.

    `ThreadPoolExecutor` is not: a KeyboardInterrupt in `Condition.__enter__` leaves a future's lock held, so
    its worker blocks and `shutdown` never returns. tests/batch/test_thread_pool.py reproduces that. This pool
    passes results through `SimpleQueue`, which has no Python-level lock, and never joins its threads: each
    exits after its current batch.
    """

    def __init__(self, size: int) -> None:
        self.size, self.n_started, self.closed = size, 0, False
        self.tasks: SimpleQueue[Any] = SimpleQueue()

    def map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        result_queues = []
        for batch in batches:
            result_queue: SimpleQueue[Any] = SimpleQueue()
            result_queues.append(result_queue)
            self.tasks.put((function, batch, result_queue))
            if self.n_started < self.size:
                self.n_started += 1
                Thread(target=self._run_worker, daemon=True).start()
        return map(_wait_for_result, result_queues)

    def _run_worker(self) -> None:
        while (task := self.tasks.get()) and not self.closed:
            function, batch, result_queue = task
            try:
                result_queue.put((function(batch), None))
            except Exception as error:
                result_queue.put((None, error))

    def close(self) -> None:
        self.closed = True
        for _ in range(self.n_started):
            self.tasks.put(None)


def _wait_for_result(result_queue: SimpleQueue[Any]) -> Any:
    result, error = result_queue.get()
    if error is not None:
        raise error
    return result


def map_batches[Batch, Result](
    function: Callable[[Batch], Result], batches: Iterable[Batch], threads: object, predictor: Predictor
) -> list[Result]:
    """Return `function(batch)` for each of `batches`, in order, using up to `threads` threads."""
    with open_parallel_map(threads, predictor) as parallel_map:
        return [result for result in parallel_map(function, batches)]  # noqa: C416  (`list` ignores Ctrl-C)
