"""Spread the examples over the processor's cores, one block of rows at a time.

BLAS spreads only the matrix products. Giving each thread its own rows spreads the sigmoids too,
keeps the work in cache, and bounds the memory however many examples there are.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, reduce
from itertools import pairwise
from operator import add
from typing import Any, TypeVar

import numpy as np

from ex4py.core import parameters

T = TypeVar("T")

BLOCK_VALUES = 64_000  # in one layer of a block: half a megabyte
FEWEST_ROWS = 500
SMALL_JOB = 4_000_000  # below this many multiplications, waking a thread costs more than it saves
MAX_THREADS = 4  # more would mostly wait for the interpreter's lock

_lock = threading.Lock()
_holders = 0  # how many calls are inside `one_blas_thread`
_limits: Any = None  # remembers BLAS's own settings while there are holders


def fold_blocks(
    work: Callable[[slice], T], join: Callable[[T, T], T], X: np.ndarray, sizes: Sequence[int]
) -> T:
    """Call `work` on each block of X's rows, and `join` the results from first to last.

    `sizes` are the network's. Each thread has a fixed share of the rows, so the rounding is the
    same in every run.
    """
    rows = len(X)
    small = rows * parameters.count(sizes) < SMALL_JOB
    if small and rows <= FEWEST_ROWS:
        return work(slice(None))
    widest = max(sizes[1:] if X.dtype == float else sizes)  # other types of X have to be converted
    block_rows = max(BLOCK_VALUES // widest, FEWEST_ROWS)

    def share(start: int, stop: int) -> T:
        return reduce(join, (work(slice(*ends)) for ends in _cut(start, stop, block_rows)))

    if small:
        return share(0, rows)
    with one_blas_thread() as threads:
        mine, *theirs = _cut(0, rows, -(-rows // threads))
        try:  # the context carries our `np.errstate` to the other threads
            others = [_pool().submit(copy_context().run, share, *ends) for ends in theirs]
        except RuntimeError:  # the pool closes when the main thread ends, and callers may not
            return reduce(join, (share(*ends) for ends in (mine, *theirs)))
        return reduce(join, (other.result() for other in others), share(*mine))


def add_up(a: Any, b: Any) -> Any:
    """Join two tuples of sums."""
    return tuple(map(add, a, b))


def _cut(start: int, stop: int, longest: int) -> Iterator[tuple[int, int]]:
    """The fewest equal pieces of start..stop of which none is longer than `longest`."""
    count = -(-(stop - start) // longest)
    return pairwise(start + (stop - start) * k // count for k in range(count + 1))


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many threads of our own may take its place.

    The setting belongs to the whole process: the first caller in changes it, the last restores it.
    """
    global _holders, _limits
    with _lock:
        if _holders == 0:
            _limits = _blas("scipy.linalg" in sys.modules).limit(limits=1)
        _holders += 1
    try:
        yield min(_limits.get_original_num_threads().get("blas") or 1, MAX_THREADS)
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limits.restore_original_limits()


@cache
def _blas(scipy_loaded: bool) -> Any:
    """Find the BLAS libraries, and again once SciPy has loaded its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(MAX_THREADS - 1, thread_name_prefix="ex4py")


def _forget_threads() -> None:
    """A forked child inherits our records of the parent's threads, but not the threads."""
    global _lock, _holders
    if _holders:
        _limits.restore_original_limits()
    _lock, _holders = threading.Lock(), 0
    _pool.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
