"""The one place that finds and starts Octave."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

REFERENCE = Path(str(files("ex4py.reference_octave")))
INSTALL = "apt install octave, brew install octave, or conda install -c conda-forge octave"


def command() -> list[str] | None:
    """The command that starts Octave: `OCTAVE_EXECUTABLE`, or else the first on the PATH."""
    given = os.environ.get("OCTAVE_EXECUTABLE", "")
    for words in [[given], shlex.split(given)] if given else [["octave-cli"], ["octave"]]:
        if words and (found := shutil.which(words[0])):
            return [str(Path(found).absolute()), *words[1:], "--no-history"]
    return None


def environment(words: list[str]) -> dict[str, str]:
    """The variables that Octave needs. Conda's build cannot find its own files without a hint."""
    prefix = Path(words[0]).resolve().parent.parent
    home = {"OCTAVE_HOME": str(prefix)} if (prefix / "conda-meta").is_dir() else {}
    return {**home, "OCTAVE_EXECUTABLE": shlex.join(words)}


def missing() -> str | None:
    """One line on what to install before `session` can work, or None."""
    needs = [f"Octave ({INSTALL})"] * (command() is None)
    needs += ['oct2py (pip install ".[octave]" in the ex4py folder)'] * (not find_spec("oct2py"))
    return f"To run .m files, install {' and '.join(needs)}." if needs else None


@contextmanager
def session(folder: Path) -> Iterator[Any]:
    """A fresh oct2py session that works in `folder`.

    Use one for each folder: Octave prefers its current folder, and keeps a file's old text.
    """
    words = command()
    if words is None or missing():
        raise ValueError(missing())
    os.environ.update(environment(words))
    first = "oct2py" not in sys.modules
    import oct2py

    # The import opens a session. We use it, for left open it would delete ./octave-workspace.
    octave = oct2py.octave if first else oct2py.Oct2Py()
    try:
        octave.feval("crash_dumps_octave_core", 0.0, nout=0)
        octave.feval("cd", str(folder), nout=0)
        yield octave
    finally:
        octave.exit()


def run(code: str, folder: Path, timeout: float) -> subprocess.CompletedProcess[str]:
    """Run a fixed piece of Octave code in `folder`. This needs Octave but not oct2py."""
    words = command()
    if words is None:
        raise ValueError(f"Install Octave: {INSTALL}.")
    return subprocess.run(
        [*words, "--quiet", "--norc", "--eval", f"crash_dumps_octave_core(0); {code}"],
        cwd=folder,
        env=os.environ | environment(words),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
