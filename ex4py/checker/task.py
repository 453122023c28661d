"""The terms in which an exercise is described. The engine reads these, and knows no exercise."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from ex4py.checker.calling.attempts import Attempt

# What can be passed, by role: X, y, lambda and so on. Beside those are facts about the function:
# its name, roles, parameters, words, callers and text, and whether it is octave and works.
Values = dict[str, Any]
Fixed = frozenset[tuple[str, int]]  # the sizes that some code takes for granted, by role
Slips = Sequence[tuple[str, Callable[..., Any]]]  # the steps to change, each with how

# Loose enough for float32, rounding or a small constant inside the log; mistakes are far larger.
TOLERANCE = 2e-4
NEVER = "(?!)"  # a pattern that matches nothing


@dataclass(frozen=True, eq=False)
class Probe:
    """Test inputs: weights, X (m, n), labels y (m,), and λ."""

    thetas: list[np.ndarray]
    X: np.ndarray
    y: np.ndarray
    lambda_: float

    @property
    def is_large(self) -> bool:
        """Whether it has the course's 5,000 examples, on which every call is slow."""
        return len(self.X) > 1000


class Role(NamedTuple):
    """What an argument may be for, and its usual names: first those that leave little doubt."""

    clear: str
    likely: str = ""
    size: str = ""  # for a size, what it counts


class Convention(NamedTuple):
    """A way to write the exercise that differs from Octave's without being wrong.

    `adapt` rewrites the values for it. Within a topic, Octave's way comes first. A `rare` one is
    tried only if nothing else is right, and any only `when` there is a sign of it.
    """

    topic: str
    name: str
    adapt: Callable[[Values], Values] = lambda values: {}
    change: str = ""  # what stops it from working with Octave, and what to change
    rare: bool = False
    when: Callable[[Values], object] = lambda values: True
    keyword: str = ""  # that gives our own function this convention


class Reading(NamedTuple):
    """One way to read what a function returned. `faults` are (what, hint), by term."""

    terms: dict[str, np.ndarray]
    conventions: Sequence[Convention] = ()
    faults: Mapping[str, tuple[str, str]] = {}


class Step(NamedTuple):
    """A value that right code may work out on its way, in any orientation. NaN matches anything.

    `rows` has its value on each turn of a loop, such as each example's share.
    A `minor` step is no landmark of the lectures.
    """

    name: str
    value: Any  # an array, or None if it exists only in a loop
    rows: Any = None
    minor: bool = False
    tolerance: float = TOLERANCE


class Mistake(NamedTuple):
    """Each *way* to make it changes some steps. It is named only if one gives the same numbers.

    `twin` may rename it, if another mistake gives those numbers too.
    """

    id: str
    terms: Sequence[str]  # those that it can change
    ways: Sequence[Mapping[str, Any]]
    what: str
    hint: str
    twin: Callable[[Attempt], str | None] | None = None


def close(got: np.ndarray, expected: np.ndarray, noise: float = 1e-12) -> bool:
    if got.shape != expected.shape:
        return False
    with np.errstate(all="ignore"):
        return bool(abs(got - expected).max() <= TOLERANCE * abs(expected).max() + noise)


@dataclass(frozen=True, eq=False)
class Term:
    """One thing to judge in a function's results, as a vector.

    A penalty has the `base` term that it adds to. Each other term may come from its own function,
    whose name then matches `names`. It is not blamed while a task that it `needs` is not right.
    """

    name: str
    expected: Callable[[Probe, Slips], np.ndarray]
    describe: Callable[[Attempt, Term], tuple[str, str]]  # what is off, and the evidence
    hint: str = ""
    unwritten: tuple[str, str] = ("", "")  # what is missing, and a hint
    base: str = ""
    names: str = ""
    needs: Sequence[str] = ()
    pieces: Callable[[Probe], Sequence[slice]] = lambda probe: [slice(None)]  # mended one by one
    agrees: Callable[[np.ndarray, np.ndarray, float], bool] = close


@dataclass(frozen=True, eq=False)
class Task:
    """One function that an exercise asks for."""

    name: str
    aliases: Sequence[str]  # other names for it, the likeliest first
    order: Sequence[str]  # the roles of the course's arguments
    roles: Mapping[str, Role]
    needs: Sequence[Sequence[str]]  # a function has to get one role from each of these
    probes: Callable[[Fixed], Sequence[Probe]]
    values: Callable[[Probe, Values], Values]
    read: Callable[[list[Any], Probe, Values], Iterable[Reading]]
    terms: Sequence[Term]
    telltale: str  # a word that code for this task is bound to have
    # The calls that one reading takes.
    calls: Callable[[Probe], Sequence[Probe]] = lambda probe: [probe]
    conventions: Sequence[Convention] = ()
    # What code may turn out to demand, each with a probe on which that shows.
    demands: Sequence[tuple[Convention, Callable[[Probe], Probe]]] = ()
    mistakes: Sequence[Mistake] = ()
    steps: Callable[[Probe], Sequence[Step]] = lambda probe: []
    # The sizes that code with these words may take for granted.
    sizes: Callable[[set[str]], Sequence[Fixed]] = lambda words: []
    not_names: str = NEVER
    marks: Sequence[str] = ()  # roles, of which one shows that a function is meant for this task
    stage: str = NEVER  # the name of a function whose results it may take
    avoid: str = "minimize|fmin.*|imshow|savefig"  # words of functions that are not to be run

    def rank(self, name: str) -> int | None:
        """How likely a name is to be this task's, from 0 for the course's own."""
        name = plain(name)
        if name != self.name.lower() and re.search(self.not_names, name):
            return None
        patterns = (self.name.lower(), *self.aliases)
        return next((k for k, pattern in enumerate(patterns) if re.fullmatch(pattern, name)), None)

    @property
    def results(self) -> list[Term]:
        return [term for term in self.terms if not term.base]


@dataclass(frozen=True, eq=False)
class Exercise:
    """The first task is the main one. Each part has its points and its terms."""

    number: int
    tasks: Sequence[Task]
    parts: Mapping[str, tuple[int, Sequence[str]]]
    signs: Sequence[str]  # names that show this exercise, the surest first
    text_sign: str = NEVER  # in the text of a function, as sure as the second of those
    required: bool = False  # whether work without the main task is unfinished
    notes: Callable[[Mapping[str, str]], Iterable[str]] = lambda conventions: []
    compared: Sequence[Task] = field(default_factory=list)  # further tasks, for `ex4py compare`


def plain(name: str) -> str:
    return name.lower().replace("_", "")
