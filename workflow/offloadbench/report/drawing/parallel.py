"""Shares slow drawing among the cores. Figures cannot be pickled, so the workers are forked."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# With fewer items each, starting the workers costs more than it saves.
_ITEMS_A_WORKER = 3
_work: Callable[[int], Any]


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    # The parent handles an interruption, and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _do(index: int) -> Any:
    return _work(index)


def map_on_all_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    workers = min(len(os.sched_getaffinity(0)), len(items) // _ITEMS_A_WORKER)
    if workers < 2:
        return list(map(function, items))
    forking = multiprocessing.get_context("fork")
    with forking.Pool(workers, _start_worker, [lambda index: function(items[index])]) as pool:
        return pool.map(_do, range(len(items)), chunksize=1)
