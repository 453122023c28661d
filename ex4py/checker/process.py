"""Check files in a child process, with a time limit, and leave nothing behind."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ex4py.checker.report import Report, failure

MAX_TIMEOUT = 86_400


def check_path(
    path: Path,
    cost: str | None = None,
    gradient: str | None = None,
    strict: bool = False,
    timeout: float = 10,
    sample: Sequence[str] | None = None,
) -> tuple[Report, dict[str, Any]]:
    """Return the report and, if `sample` lists the sizes to fix, what `samples.sample` gives."""
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ValueError(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
    if not path.exists():
        return failure("load-error", f"There is no file or folder {path}.", "Check the name."), {}
    request = {"path": str(path.resolve()), "cost": cost, "gradient": gradient, "strict": strict}
    deadline = time.time() + timeout
    with tempfile.TemporaryDirectory(prefix="ex4py-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        last_words = _run({**request, "sample": sample, "deadline": deadline}, scratch, timeout)
        with suppress(OSError, ValueError):
            result = json.loads((scratch / "result.json").read_text())
            return Report(**result.pop("report")), result
        if time.time() >= deadline:
            what = f"The code did not finish in {timeout:g} s.{_where_stuck(scratch)}"
            return failure("timeout", what, "Look for an endless loop, or raise --timeout."), {}
    hint = "Look for a call that ends the process, or that uses up the memory."
    return failure("crash", f"The code's process ended without a result. {last_words}", hint), {}


def _run(request: dict[str, Any], scratch: Path, timeout: float) -> str:
    """Run the child to its end, and return the last line of its error output."""
    for folder in ("work", "temp"):
        (scratch / folder).mkdir()
    settings = {
        "TMPDIR": str(scratch / "temp"),
        "MPLBACKEND": "Agg",
        "OPENBLAS_NUM_THREADS": "1",
    }
    with (scratch / "errors.txt").open("w+b") as errors:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "ex4py.checker.child", json.dumps(request)],
            cwd=scratch / "work",
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout + 0.5)  # it ends itself on time, if it can
        finally:
            _end(child.pid)
            child.wait()
        errors.seek(max(errors.seek(0, os.SEEK_END) - 300, 0))
        return errors.read().decode(errors="replace").strip().rpartition("\n")[2]


def _end(pid: int) -> None:
    """End a process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True)
        return
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def _where_stuck(scratch: Path) -> str:
    """The learner's innermost line. Only their files have names without a folder."""
    with suppress(OSError):
        dump = (scratch / "stuck.txt").read_text(errors="replace")
        if match := re.search(r'File "([^"/\\<]+)", line (\d+)', dump):
            return f" It was at {match[1]}, line {match[2]}."
    return ""
