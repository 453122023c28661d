"""Spread the examples over the processor's cores, one block of rows at a time.

BLAS spreads only the matrix products. Giving each thread its own rows spreads the sigmoids too,
keeps the work in cache, and bounds the memory however many examples there are.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ex4py.core import parameters

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

T = TypeVar("T")

BLOCK_VALUES = 64_000  # in one layer of a block: half a megabyte
FEWEST_ROWS = 500
SMALL_JOB = 4_000_000  # below this many multiplications, waking a thread costs more than it saves
MAX_THREADS = 4  # more would mostly wait for the interpreter's lock

_lock = threading.Lock()  # guards the next two
_holder: threading.Thread | None = None  # the thread that is holding BLAS back
_limits: list[int] = []  # the limit that each BLAS library had before that


def fold_blocks(
    work: Callable[[slice], T], join: Callable[[T, T], T], X: np.ndarray, sizes: Sequence[int]
) -> T:
    """Call `work` on each block of X's rows, and `join` the results from first to last.

    `sizes` are the network's.
    """
    rows = len(X)
    widest = max(sizes[1:] if X.dtype == float else sizes)  # other types of X have to be converted
    # One block is best left to BLAS's own threads. If we hold those back, only a small one is.
    held = _holder and _holder is threading.current_thread()
    if rows * widest <= BLOCK_VALUES and not (held and rows * parameters.count(sizes) > SMALL_JOB):
        return work(slice(None))
    _keep_freed_memory()
    block_rows = max(BLOCK_VALUES // widest, FEWEST_ROWS)

    def share(start: int, stop: int) -> T:
        return reduce(join, (work(slice(*ends)) for ends in _cut(start, stop, block_rows)))

    return spread(share, join, rows)


def spread(share: Callable[[int, int], T], join: Callable[[T, T], T], count: int) -> T:
    """Cut 0..count into a `share(start, stop)` for each thread, and `join` the results in order.

    Each thread's share is fixed, so the rounding is the same in every run.
    """
    with one_blas_thread() as threads:
        mine, *theirs = _cut(0, count, -(-count // threads))
        # The pool is for the holder alone, and it closes when the main thread ends.
        if _holder is not threading.current_thread() or not threading.main_thread().is_alive():
            return reduce(join, (share(*ends) for ends in (mine, *theirs)))
        # The context carries our `np.errstate` to the other threads.
        others = [_pool().submit(copy_context().run, share, a, b) for a, b in theirs]
        try:
            return reduce(join, (other.result() for other in others), share(*mine))
        finally:
            for other in others:
                other.exception()  # none may still be at work once BLAS is let go


def _cut(start: int, stop: int, longest: int) -> Iterator[tuple[int, int]]:
    """The fewest equal pieces of start..stop of which none is longer than `longest`."""
    count = -(-(stop - start) // longest)
    return pairwise(start + (stop - start) * k // count for k in range(count + 1))


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many threads of our own may take its place.

    Some libraries have one limit for the process and some have one for each thread, so only the
    thread that set a limit can undo it. One caller at a time does so; the others leave BLAS alone.
    """
    global _holder, _limits
    with _lock:
        if first := _holder is None:
            blas = _blas("scipy.linalg" in sys.modules)
            _limits = [library.num_threads for library in blas.lib_controllers]
            _holder = threading.current_thread()
        threads = min(MAX_THREADS, min(_limits, default=1))
    if not first:
        yield threads
        return
    try:
        with blas.limit(limits=1):
            yield threads
    finally:
        _holder = None


@cache
def _blas(scipy_loaded: bool) -> ThreadpoolController:
    """Find the BLAS libraries, and again once SciPy has loaded its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    """Each worker sets its own limit, for the libraries that keep one for each thread."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(MAX_THREADS - 1, "ex4py", lambda: _blas(False).limit(limits=1))


@cache
def _keep_freed_memory() -> None:
    """glibc hands large freed arrays back to the system, and each block then waits for new pages.

    It keeps them once it has seen a larger one freed: see M_MMAP_THRESHOLD in `man mallopt`.
    """
    np.empty(30_000_000, np.uint8)


def _forget_threads() -> None:
    """A forked child inherits our records of the parent's threads, but not the threads."""
    global _lock, _holder
    if _holder:
        libraries = _blas("scipy.linalg" in sys.modules).lib_controllers
        for library, limit in zip(libraries, _limits, strict=False):
            library.set_num_threads(limit)
    _lock, _holder = threading.Lock(), None
    _pool.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
