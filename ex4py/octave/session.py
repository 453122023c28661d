"""A running Octave, which calls the functions in a scratch folder of its own.

Names and values travel as data, in files there, and are never written into a statement.
"""

import math
import os
import queue
import re
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ex4py.files.mat_writer import mat_bytes
from ex4py.octave import program

READY = b"ex4py is ready"
START_SECONDS = 60
# What stands in for the commands that would wait, draw, end Octave or reach the network.
SHADOWS = {
    "varargout = num2cell(zeros(1, nargout));": "pause clc close clf figure subplot hold axis grid "
    "plot plot3 scatter scatter3 contour surf mesh imagesc imshow colormap legend title text "
    "xlabel ylabel zlabel xlim ylim drawnow gca gcf set view bar hist errorbar semilogx semilogy "
    "loglog stem contourf colorbar saveas",
    "error('it waits for the keyboard');": "input keyboard kbhit",
    "error('it ends Octave');": "exit quit",
    "error('ex4py never submits');": "submit submitWeb submitWithConfiguration urlread webwrite",
}


class OctaveError(RuntimeError):
    """An error in Octave code. `frames` are the files and lines of the calls, innermost first."""

    def __init__(self, message: str, frames: Sequence[tuple[str, int]] = ()) -> None:
        super().__init__(message, frames)
        self.message, self.frames = message, frames
        self.file, self.line = frames[0] if frames else ("", 0)

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: " * bool(self.file) + self.message


class Reply(NamedTuple):
    values: list[Any]  # numbers keep Octave's shapes, so they are at least 2-D
    printed: str


class Session:
    """Octave starts at once, and again after a call that had to be ended."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="ex4py-")).resolve()
        self._running: list[subprocess.Popen[bytes]] = []
        self.close = weakref.finalize(self, _close, self._running, self.folder)
        self._sources: dict[str, str] = {}
        self._stale: list[str] = []
        self.data = ""  # a further folder in which `load` may find its files
        self._lock = threading.Lock()
        shutil.copy(Path(__file__).with_name("ex4py_serve.m"), self.folder)
        for body, names in SHADOWS.items():
            for name in names.split():
                source = f"function varargout = {name}(varargin)\n{body}\nend\n"
                (self.folder / f"{name}.m").write_text(source)
        (self.folder / "ex4py_reply").touch()
        self._start()

    def write(self, name: str, source: str) -> None:
        """Give Octave a function file. It forgets any older text, which it would else keep."""
        if self._sources.get(name) != source and not any(
            name in n.split() for n in SHADOWS.values()
        ):
            _overwrite(self.folder / f"{name}.m", source.encode(errors="replace"))
            self._sources[name] = source
            self._stale.append(name)

    def call(
        self, name: str, *inputs: object, outputs: int = 1, seconds: float | None = None
    ) -> Reply:
        """Call a function. Vectors go in as columns, and integers as doubles."""
        with self._lock:
            if not self.close.alive:
                raise ValueError("This Octave has been closed. Start another.")
            named = {f"input{k}": value for k, value in enumerate(inputs)}
            request = {
                "name": name,
                "outputs": outputs,
                "inputs": named,
                "stale": self._stale,
                "data": self.data,
            }
            _overwrite(self.folder / "ex4py_request", mat_bytes(request))
            self._stale = []
            try:
                self._exchange(seconds)
            except BaseException:  # after Ctrl-C too, Octave may be anywhere
                _end(self._running)
                raise
            reply, _ = _unpack(np.fromfile(self.folder / "ex4py_reply"), 0)
        if len(reply) == 2:
            return Reply(*reply)
        raise self._error(*reply)

    def _start(self) -> None:
        octave = program.start("ex4py_serve", self.folder)
        self._running.append(octave)
        self._started = False
        self._heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(octave.stdout, self._heard), daemon=True).start()

    def _exchange(self, seconds: float | None) -> None:
        if not self._running:
            self._start()
        if not self._started:
            if (heard := self._hear(START_SECONDS)) != READY:
                said = (heard or b"it gave no answer").decode(errors="replace")
                raise program.Unavailable(f"Octave did not start ({said}). {program.MISSING}")
            self._started = True
        pipe = self._running[0].stdin
        assert pipe is not None
        with suppress(OSError):
            pipe.write(b"\n")
            pipe.flush()
        if (heard := self._hear(seconds)) is None:
            raise TimeoutError(f"Octave did not finish in {seconds:g} s.")
        if heard != READY:
            raise OctaveError(f"Octave itself ended ({heard.decode(errors='replace')})")

    def _hear(self, seconds: float | None) -> bytes | None:
        with suppress(queue.Empty):
            return self._heard.get(timeout=seconds)
        return None

    def _error(self, message: str, files: list[str], lines: np.ndarray) -> OctaveError:
        frames = list(zip(files, map(int, lines.ravel()), strict=True))
        if match := re.search(
            r"(?:parse|syntax) error.*?near line (\d+).*?(\w+\.m)\b", message, re.S
        ):
            frames, message = [(match[2], int(match[1])), *frames], "parse error"
        ours = [
            (Path(file).name, line) for file, line in frames if Path(file).stem in self._sources
        ]
        return OctaveError(message.strip(), [frame for frame in ours if frame[1] > 0])


def _overwrite(path: Path, data: bytes) -> None:
    """Emptying a file first would make some file systems flush it, which takes a millisecond."""
    with os.fdopen(
        os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)), "r+b"
    ) as file:
        file.write(data)
        file.truncate()


def _listen(output: IO[bytes], heard: queue.SimpleQueue[bytes]) -> None:
    """Pass on each sign that Octave is ready and, when it ends, its last words."""
    last = b"it said nothing"
    with output:
        for line in map(bytes.strip, output):
            if line == READY:
                heard.put(line)
            elif line:
                last = line[:200]
    heard.put(last)


def _end(running: list[subprocess.Popen[bytes]]) -> None:
    while running:
        octave = running.pop()
        octave.kill()
        octave.wait()
        with suppress(OSError):
            octave.stdin and octave.stdin.close()


def _close(running: list[subprocess.Popen[bytes]], folder: Path) -> None:
    _end(running)
    shutil.rmtree(folder, ignore_errors=True)


def _unpack(packed: np.ndarray, at: int) -> tuple[Any, int]:
    """Undo ex4py_serve.m's `pack`, from the place `at`. Return the value and the next place."""
    kind, at = packed[at], at + 1
    if kind == 0:  # such as a function handle
        return None, at
    if kind in (4, 6):
        (first, second), at = _unpack(packed, at)
        return first + 1j * second if kind == 4 else dict(zip(first, second, strict=True)), at
    shape = packed[at + 1 : at + 1 + int(packed[at])].astype(int).tolist()
    at, size = at + 1 + len(shape), math.prod(shape)
    if kind == 5:
        items = []
        for _ in range(size):
            item, at = _unpack(packed, at)
            items.append(item)
        return items, at
    array = packed[at : at + size].reshape(shape, order="F")
    if kind == 3:
        return array.astype(np.uint8).tobytes().decode(errors="replace"), at + size
    return array != 0 if kind == 2 else array, at + size
