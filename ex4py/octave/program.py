"""Find the Octave program, and start it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# In a wheel it is inside the package, and in a clone beside it.
REFERENCE = next(filter(Path.is_dir, (p / "reference_octave" for p in (_PACKAGE, _PACKAGE.parent))))
INSTALL = {
    "win32": "with its installer from octave.org",
    "darwin": "with `brew install octave`",
}.get(sys.platform, "with `sudo apt install octave` or `conda install -c conda-forge octave`")
MISSING = (
    f"To run .m files, install Octave {INSTALL}. "
    "If it is installed, set OCTAVE_EXECUTABLE to the path of its octave-cli."
)


class Unavailable(OSError):
    """Octave is missing or does not start, which is no fault of the code that it was to run."""


def command() -> list[str] | None:
    """The command in `OCTAVE_EXECUTABLE`, or else the Octave on the PATH or in a usual folder."""
    options = [["octave-cli"], ["octave"], *([str(path)] for path in _installed())]
    if given := os.environ.get("OCTAVE_EXECUTABLE"):
        # A bare path may hold spaces, and on Windows a backslash is no escape.
        options = [[given], [word.strip("\"'") for word in shlex.split(given, posix=False)]]
    for words in filter(None, options):
        if found := shutil.which(words[0]):
            return [str(Path(found).absolute()), *words[1:]]
    return None


def _installed() -> list[Path]:
    """Where the installers for Windows and macOS put Octave, the newest first."""
    windows = "GNU Octave/Octave-*/mingw*/bin/octave-cli.exe"
    places = [
        (os.environ.get("PROGRAMFILES"), windows),
        (os.environ.get("LOCALAPPDATA"), f"Programs/{windows}"),
        (os.environ.get("SYSTEMDRIVE", "") + "/Octave", "Octave-*/mingw*/bin/octave-cli.exe"),
        ("/Applications", "Octave*.app/Contents/Resources/usr/bin/octave-cli"),
        *((top, "bin/octave-cli") for top in ("/opt/homebrew", "/opt/local", "/usr/local")),
    ]
    found = [path for top, pattern in places if top for path in Path(top).glob(pattern)]
    return sorted(found, key=lambda p: [*map(int, re.findall(r"\d+", str(p)))], reverse=True)


def start(code: str, folder: Path) -> subprocess.Popen[bytes]:
    """Start Octave on a fixed piece of code in `folder`, with pipes for its input and output."""
    words = command()
    if words is None:
        raise Unavailable(MISSING)
    # Conda's build cannot find its own files without a hint.
    prefix = Path(words[0]).resolve().parent.parent
    home = {"OCTAVE_HOME": str(prefix)} if (prefix / "conda-meta").is_dir() else {}
    options = ["--no-history", "--quiet", "--norc", "--no-window-system"]
    try:
        return subprocess.Popen(
            [*words, *options, "--eval", f"crash_dumps_octave_core(0); {code}"],
            cwd=folder,
            env=os.environ | home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise Unavailable(f"Octave did not start ({error}). {MISSING}") from None


def run(code: str, folder: Path, timeout: float) -> subprocess.CompletedProcess[str]:
    """Run code to its end. The result's `stdout` holds Octave's errors too."""
    with start(code, folder) as octave:
        try:
            printed = octave.communicate(timeout=timeout)[0].decode(errors="replace")
        finally:
            octave.kill()
    return subprocess.CompletedProcess(octave.args, octave.returncode, printed)
