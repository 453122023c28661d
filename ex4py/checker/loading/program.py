"""A learner's code, in whichever language, as the rest of the checker sees it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

REQUIRED = object()  # the default of a parameter that has none
MAX_BYTES = 100_000_000  # a notebook carries its pictures


class Unusable(Exception):
    """The code cannot be graded at all. The message says why, and what to do."""


class Place(NamedTuple):
    """A line, with its text as the learner wrote it."""

    file: str
    line: int
    source: str
    cell: int | None = None

    def __str__(self) -> str:
        return f"{label(self.file, self.cell)}, line {self.line}"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


def label(file: str, cell: int | None) -> str:
    return ", ".join(filter(None, [file, f"cell {cell}" if cell else ""]))


@dataclass(eq=False)
class Source:
    """A file or a notebook's cell. `text` is the copy that runs, line for line like `original`."""

    file: str
    original: str
    cell: int | None = None

    def __post_init__(self) -> None:
        self.text, self.label = self.original, label(self.file, self.cell)

    def place(self, line: int) -> Place:
        quoted = "".join(self.original.split("\n")[line - 1 : line]).strip()[:200]
        return Place(self.file, line, quoted, self.cell)


class Crash(NamedTuple):
    """An error in the learner's code. `progress` has the line in each call, outermost first."""

    error: str
    place: Place | None = None
    shapes: str = ""
    progress: tuple[int, ...] = ()


class Outdated(NamedTuple):
    """A line that ran for its author, and what it has to be today."""

    place: Place
    advice: str


class Call(NamedTuple):
    """One call. Python code may also read `variables` by name, at the top level or from its object.

    `fallbacks` are for the variables that its own top-level code cannot set, and `data` is what
    that code gets from `loadmat`. `answers` are handed out by `ex4py_answer()`, one at a time.
    """

    arguments: Mapping[str, Any]
    variables: Mapping[str, Any] = {}
    fallbacks: Mapping[str, Any] = {}
    data: Mapping[str, Any] = {}
    answers: Sequence[Any] = ()
    read_only: bool = False


class Outcome(NamedTuple):
    value: Any = None
    crash: Crash | None = None
    printed: bool = False
    overwritten: str = ""  # the name of an argument that the call changed
    outdated: tuple[Outdated, ...] = ()


class Span(NamedTuple):
    """The lines of one function."""

    source: Source
    first: int
    last: int


@dataclass(eq=False)
class Function:
    """One of the learner's functions, and what can be read from its text."""

    name: str
    parameters: dict[str, Any]  # each name's default
    run: Callable[[Call], Outcome]
    spans: list[Span]  # its own lines, and then those of the helpers that it uses
    words: set[str]  # the names, strings and whole numbers in those lines
    variadic: bool = False  # whether it takes further arguments, by position
    variables: set[str] = field(default_factory=set)  # at the top level, or in its object
    constructor: dict[str, Any] = field(default_factory=dict)  # a method's class's parameters

    @property
    def file(self) -> str:
        return self.spans[0].source.file if self.spans else ""


class Definition(NamedTuple):
    """A function that is not loaded yet. `load` gives None if it is not the learner's after all."""

    name: str
    load: Callable[[], Function | None]
    text: str = ""


class Program:
    """All of one solution. Each language's subclass runs it."""

    octave = False

    def __init__(self, timeout: float = math.inf) -> None:
        self.started = time.monotonic()
        self.deadline = self.started + 0.8 * timeout  # for trying further ways to call it
        self.seconds = timeout / 4  # for one call
        self.definitions: list[Definition] = []
        self.sources: dict[str, Source] = {}
        self.supplied: set[str] = set()  # the course's helpers that we had to provide
        self.notes: list[str] = []
        self.syntax_errors: list[Crash] = []

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    @contextmanager
    def edited(self, texts: Mapping[Source, str]) -> Iterator[None]:
        """Run other texts for a while. Each line must keep its number."""
        before = {source: source.text for source in texts}
        try:
            self._use(texts)
            yield
        finally:
            self._use(before)

    def _use(self, texts: Mapping[Source, str]) -> None:
        for source, text in texts.items():
            source.text = text

    def calls(self, name: str) -> list[list[str]]:
        """The text of the arguments in each of the learner's own calls of a function."""
        return []

    def is_trained(self, name: str) -> bool:
        """Whether the learner hands a function to an optimiser, directly or through another."""
        return False

    def take_records(self) -> list[tuple[int, list[Any]]]:
        """What `ex4py_record(k, values...)` has been given since the last time."""
        raise NotImplementedError

    def close(self) -> None:
        pass


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise Unusable(f"{path.name} is over {MAX_BYTES // 10**6} MB. Clear a notebook's outputs.")
    return path.read_bytes()


def ran_too_long(seconds: float) -> str:
    return f"TimeoutError: one call did not finish in {seconds:.2g} s"
