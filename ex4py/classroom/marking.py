"""Check each student alone, on a copy, with every core at work."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

from ex4py.checker import check_path
from ex4py.checker.options import Options
from ex4py.checker.report import Report, failure
from ex4py.classroom.roster import Submission
from ex4py.classroom.unpacking import unpack

T = TypeVar("T")
# The checker seeks an import up to three folders above a file. Those must be this student's too.
PADDING = Path("_", "_", "_", "_")


@contextmanager
def marking(
    submissions: Iterable[Submission], title: str, options: Options
) -> Iterator[Iterator[tuple[Submission, Report]]]:
    """Yield the reports as they come. Leaving early waits only for the checks that have begun."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)  # threads are enough, as each check is a process
    try:
        # as_completed forgets what it has yielded, so the reports do not pile up.
        done = as_completed(
            pool.submit(lambda one: (one, mark(one, title, options)), submission)
            for submission in submissions
        )
        yield (future.result() for future in done)
    finally:
        pool.shutdown(cancel_futures=True)


def mark(submission: Submission, title: str, options: Options) -> Report:
    """The copy's folder is named `title`, as the class's is: that can tell which exercise it is."""
    with tempfile.TemporaryDirectory(prefix="ex4py-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        path = folder = scratch / PADDING / title
        try:
            path = unpack(submission, folder)
            report = check_path(path, options)
        except (ValueError, OSError) as error:
            report = failure("load-error", str(error))
        except Exception as error:  # whatever one student's work causes, the rest are marked
            report = failure("crash", f"The check failed: {error!r}", "Try `ex4py check` on it.")
        top = path if path.is_dir() else path.parent
    places = [re.escape(str(p)) for p in (top, *top.parents) if p.is_relative_to(scratch)]
    places.append(re.escape(str(scratch.with_name("ex4py-"))) + r"\w+(?:[/\\]work)?")  # the child's
    prefix = re.compile(rf"(?:{'|'.join(places)})[/\\]?")
    return replace(report, **{key: _without(prefix, value) for key, value in vars(report).items()})


def _without(prefix: re.Pattern[str], value: T) -> T:
    """A student's own error message may hold a whole path."""
    if isinstance(value, str):
        return cast(T, prefix.sub("", value))
    if isinstance(value, list | tuple):
        rebuild = getattr(value, "_make", type(value))
        return cast(T, rebuild(_without(prefix, item) for item in value))
    return value
