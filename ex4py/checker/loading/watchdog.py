"""End a call of Python code that runs too long, on any platform and in any thread."""

import ctypes
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class TimeUp(BaseException):
    """Not an `Exception`, so that the learner's `except Exception` lets it through."""


_lock = threading.Lock()
_busy = threading.Event()
_deadlines: dict[int, tuple[float, float]] = {}  # by thread: when, and after how many seconds


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    thread = threading.get_ident()
    if seconds == math.inf or thread in _deadlines:
        yield
        return
    _start(os.getpid())
    _deadlines[thread] = time.monotonic() + seconds, seconds
    _busy.set()
    try:
        yield
    finally:
        with _lock:
            _deadlines.pop(thread, None)


@cache
def _start(process: int) -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    while _busy.wait():
        time.sleep(0.03)
        with _lock:
            _busy.clear()
            for thread, (deadline, seconds) in list(_deadlines.items()):
                _busy.set()
                if _is_importing(thread):  # a library's slow start is not the learner's loop
                    _deadlines[thread] = time.monotonic() + seconds, seconds
                elif time.monotonic() > deadline:
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(thread), ctypes.py_object(TimeUp))
                    _deadlines[thread] = time.monotonic() + 0.2, seconds


def _is_importing(thread: int) -> bool:
    """Whether there is an import between the running line and the call that set the limit."""
    frame = sys._current_frames().get(thread)
    while frame and not frame.f_code.co_filename.endswith("python_program.py"):
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
