"""Run a job on a learner's files in a child process with a time limit, leaving nothing behind."""

import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

GRACE = 2  # seconds past the timeout, for a call that cannot be interrupted


class Unfinished(Exception):
    """The child gave no result. The arguments are a finding's id, what happened, and a hint."""


def isolated(job: str, *arguments: object, timeout: float) -> Any:
    """Call the function "module:name" with these arguments and `publish`. Return what it last
    published, so that a late hang or crash loses only what came after."""
    with tempfile.TemporaryDirectory(prefix="ex4py-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        (scratch / "request").write_bytes(pickle.dumps((job, arguments, timeout + GRACE)))
        with (scratch / "errors").open("w+b") as errors:
            with _child(scratch, errors) as child, suppress(subprocess.TimeoutExpired):
                child.communicate(timeout=timeout + GRACE + 3)  # it ends itself sooner, if it can
            errors.seek(max(errors.seek(0, os.SEEK_END) - 300, 0))
            last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        with suppress(FileNotFoundError):
            return pickle.loads((scratch / "result").read_bytes())
        stuck = "".join(path.read_text(errors="replace") for path in scratch.glob("stuck"))
    if stuck or child.returncode == -9:
        # Only the learner's files have names that are not whole paths.
        match = re.search(r'File "(?![/<]|\w:)([^"]+)", line (\d+)', stuck)
        where = f" It was at {match[1]}, line {match[2]}." if match else ""
        what = f"The code did not finish in {timeout:g} s.{where}"
        raise Unfinished(
            "timeout", what, "Look for a wait or an endless loop, or raise the timeout."
        )
    hint = "Look for a call that ends the process, or that uses up the memory."
    raise Unfinished("crash", f"The code's process ended without a result. {last_words}", hint)


@contextmanager
def _child(scratch: Path, errors: Any) -> Iterator[subprocess.Popen[bytes]]:
    for folder in ("work", "temp"):
        (scratch / folder).mkdir()
    settings = {"TMPDIR": str(scratch / "temp"), "MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "ex4py.checker.child"],
        cwd=scratch / "work",
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # which closes as it ends, and so spares us from polling
        stderr=errors,
        start_new_session=True,
    ) as child:
        try:
            yield child
        finally:
            _end(child.pid)


def _end(pid: int) -> None:
    """End a process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
