"""Time some contenders by turns, and print a row of the table."""

import contextlib
import io
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from ex4py.octave import program

ROUNDS = 5
_SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)


def timed(call):
    """The median time of one call, over at least 0.3 s."""
    time.sleep(0.15)  # BLAS's threads spin for a while after the last contender's work
    times = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_octave(statement):
    """A contender that Octave times itself, after one call to warm up."""
    if not program.command():
        return None
    code = (
        "addpath(fileread('reference')); load('digits.mat'); t = [];"
        f"while numel(t) < 2 || sum(t(2:end)) < 0.3, tic; {statement}; t(end + 1) = toc; end;"
        "printf('\\n%g', median(t(2:end)));"
    )
    return OctaveCode(code)


class OctaveCode(str):
    def time(self):
        return float(program.run(self, FOLDER, 600).stdout.split()[-1])


def show(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.5 else f"{seconds * 1e3:.3g} ms"


def race(task, ours, rounds=ROUNDS, **others):
    """Let the contenders take turns, and print each one's median with its ratio to ours."""
    contenders = {"ex4py": ours} | {name: call for name, call in others.items() if call}
    times = {name: [] for name in contenders}
    with contextlib.redirect_stdout(io.StringIO()):
        for _ in range(rounds):
            for name, call in contenders.items():
                times[name].append(call.time() if isinstance(call, OctaveCode) else timed(call))
    mine, *theirs = map(statistics.median, times.values())
    names = [name.replace("_", " ") for name in contenders][1:]
    cells = [
        f"{name} {show(t)} (**{t / mine:.2f}**)" for name, t in zip(names, theirs, strict=True)
    ]
    print(f"| {task} | {show(mine)} | {', '.join(cells)} |", flush=True)


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
