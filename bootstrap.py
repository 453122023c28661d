"""Set up ex4py in ./.venv with nothing but Python, then run it or test it.

python bootstrap.py run     any ex4py command, with its options
python bootstrap.py test    the tests, with any pytest options; installs Octave if it can
"""

from __future__ import annotations  # so that an old Python gets as far as saying that it is too old

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
CONDA_OCTAVE = VENV / "octave"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install(extras: str) -> None:
    """Install the package with these extras, unless that is done and setup.cfg is no newer."""
    # A virtual environment holds the paths of the clone and of Python. If one has moved, renew it.
    home = VENV / "made-for"
    if not (home.exists() and home.read_bytes() == bytes(ROOT) and Path(PYTHON).exists()):
        for stale in (*VENV.glob("installed*"), *BIN.glob("python*")):
            stale.unlink()
        venv.create(VENV, with_pip=True)
        home.write_bytes(bytes(ROOT))
    stamp = VENV / f"installed{extras}"
    if stamp.exists() and stamp.stat().st_mtime >= (ROOT / "setup.cfg").stat().st_mtime:
        return
    say(f"Installing ex4py{extras} in {VENV} ...")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    subprocess.run(pip, cwd=ROOT, check=True, stdout=sys.stderr)
    stamp.touch()


def octave_installers() -> list[list[list[str]]]:
    """For each package manager that is here, the commands that install Octave."""
    found = []
    if shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")):
        apt = ["sudo"] * (os.geteuid() != 0) + ["apt-get", "-y", "-qq"]
        packages = ["--no-install-recommends", "octave", "libopenblas0-pthread"]
        found.append([[*apt, "update"], [*apt, "install", *packages]])
    if shutil.which("brew"):
        found.append([["brew", "install", "octave"]])
    for conda in filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))):
        found.append(
            [[conda, "create", "-y", "-p", str(CONDA_OCTAVE), "-c", "conda-forge", "octave"]]
        )
    return found


def has_octave() -> bool:
    if program := shutil.which("octave-cli", path=CONDA_OCTAVE / "bin"):
        os.environ.setdefault("OCTAVE_EXECUTABLE", program)
    return any([os.environ.get("OCTAVE_EXECUTABLE"), *map(shutil.which, ("octave-cli", "octave"))])


def install_octave() -> None:
    for commands in octave_installers():
        if has_octave():
            return
        say("Octave is missing, so installing it: " + " && ".join(map(" ".join, commands)))
        for command in commands:
            subprocess.run(command, stdout=sys.stderr)
    if not has_octave():
        say("Could not install Octave (see octave.org). The tests that need it will be skipped.")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ex4py needs Python 3.11 or newer. Run this file with one.")
    if arguments[:1] == ["test"]:
        install("[test]")
        install_octave()
        return subprocess.run(
            [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]], cwd=ROOT
        ).returncode
    install("" if arguments[:1] == ["run"] else "[hdf5]")
    has_octave()
    return subprocess.run([PYTHON, "-m", "ex4py", *arguments]).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed. The lines above say why.")
    except KeyboardInterrupt:
        sys.exit(130)
