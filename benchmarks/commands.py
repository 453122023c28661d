"""Whole processes, as users wait for them, and the calls that reach into Octave."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import peers
from racing import FOLDER, peak_memory, race

import ex4py
from ex4py.octave import program

PORT = Path(peers.__file__).resolve()
SLIP = PORT.parents[1] / "docs" / "my_ex4.py"


def python(*arguments, status=0):
    def run():
        done = subprocess.run(
            [sys.executable, *map(str, arguments)], cwd=FOLDER, capture_output=True
        )
        assert done.returncode == status, done.stderr

    return run


def command(*arguments, status=0):
    return python("-m", "ex4py", *arguments, status=status)


def processes():
    numpy = python("-c", "import numpy")
    race("`from ex4py import *`", python("-c", "from ex4py import *"), import_numpy=numpy)
    race("`ex4py run`", command("run"))
    race("`ex4py run --lambda 0,1,3,10`", command("run", "--lambda", "0,1,3,10"))
    race("`ex4py train digits`", command("train", "digits", "--out", "model.mat"))
    race("`ex4py check`, right Python", command("check", PORT), import_numpy=numpy)
    race("… with a faulty line to find", command("check", SLIP, status=1), import_numpy=numpy)
    if program.command():
        race("`ex4py check`, right Octave", command("check", program.REFERENCE), import_numpy=numpy)
        race("`ex4py compare`, Python with Octave", command("compare", PORT))


def tables():
    X, y = ex4py.load_digits(28)
    header = ",".join(["label", *(f"pixel{k}" for k in range(784))])
    rows = np.c_[y, X * 255].round().astype(int).tolist()
    path = FOLDER / "pixels.csv"
    path.write_text("\n".join([header, *[",".join(map(str, row)) for row in rows] * 12]))
    calls = lambda: ex4py.load(path), lambda: np.loadtxt(path, delimiter=",", skiprows=1)
    ours, theirs = (peak_memory(call) / 1e6 for call in calls)
    task = f"`load`, a CSV of 60,000 × 785 ({ours:.0f} MB at the peak, against {theirs:.0f})"
    race(task, calls[0], loadtxt=calls[1])
    race("… `ex4py train --method adam`", command("train", path, "--method=adam", "--out=m.mat"))
    race("… `ex4py predict`", command("predict", "m.mat", path))


def crosscheck():
    if not program.command():
        return
    small = np.ones(38) / 10, 3, 5, 3, np.ones((5, 3)), np.array([1, 2, 3, 1, 2]), 1
    digits = np.ones(10285) / 100, 400, 25, 10, *ex4py.load_digits(), 1
    with ex4py.from_octave(program.REFERENCE) as octave:
        pair = ex4py.nnCostFunction, octave.nnCostFunction
        for name, given in {"5 × 3-5-3": small, "digits": digits}.items():
            race(f"`from_octave`'s `nnCostFunction`, {name}", lambda given=given: pair[1](*given))
            race("… `compare` with ours", lambda given=given: ex4py.compare(*pair, *given))


def grading():
    """A third each of right Python, faulty Python and right Octave."""
    work = [PORT, SLIP, program.REFERENCE][: 3 if program.command() else 2]
    for count in (10, 100):
        folder = FOLDER / f"class{count}"
        folder.mkdir()
        for k in range(count):
            path = work[k % len(work)]
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, folder / f"student-{k}{path.suffix}")
        run = command("grade", folder, "--out", f"marks{count}", "--force")
        race(f"`ex4py grade`, {count} mixed submissions", run, rounds=1)
