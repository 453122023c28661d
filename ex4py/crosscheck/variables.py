"""Record the variables of two functions as they run, and find the first in which they differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ex4py.checker.diagnosis.arrays import leaves
from ex4py.checker.loading.program import Call, Function, Outcome, Program
from ex4py.checker.loading.statements import RESULT, Statement, record, statements
from ex4py.checker.task import plain
from ex4py.crosscheck.comparison import Parting
from ex4py.crosscheck.differences import difference, same

MOST_LINES = 3  # shown for each side


class Side(NamedTuple):
    """One function, with the arguments that it is to get."""

    title: str
    program: Program
    function: Function
    arguments: Sequence[object]

    def run(self) -> Outcome:
        unnamed = (f"argument {k}" for k in range(len(self.arguments)))
        names = [*self.function.parameters, *unnamed]
        return self.function.run(Call(dict(zip(names, self.arguments, strict=False))))


class Value(NamedTuple):
    """What one statement put in one variable, one time."""

    statement: Statement
    name: str
    array: np.ndarray


def first_difference(a: Side, b: Side) -> list[Parting]:
    """The earliest suspect of `a` that has a counterpart among those of `b`, if there is one."""
    A, B = _values(a), _values(b)
    in_a, in_b = _suspects(A, B), _suspects(B, A)
    shared_names = {plain(value.name) for value in A} & {plain(value.name) for value in B}
    for value in in_a:
        if other := _counterpart(value, in_b, shared_names):
            return [_parting(a, _chain(value, in_a), b, _chain(other, in_b))]
    return []


def _values(side: Side) -> list[Value]:
    watched = statements(side.function.spans, side.program.octave)
    _, events = record(side.program, watched, side.run)
    return [
        Value(statement, name, np.atleast_1d(array.squeeze()) * 1.0)
        for statement, values in events
        for name, value in zip(statement.targets, values, strict=False)
        for array in leaves(value)
    ]


def _suspects(own: list[Value], others: list[Value]) -> list[Value]:
    """The values that the other side never has, unless something that it has is made from them."""
    filled = [value for value in own if value.array.any()]  # zeros only make room
    lone = [
        value
        for value in filled
        if not any(same(value.array, other.array, floor=1) for other in others)
    ]
    doubted = {value.statement for value in lone}
    # Whole numbers may agree by chance, so they excuse nothing.
    worked_out = dict.fromkeys(value.statement for value in filled if (value.array % 1).any())
    excused: set[tuple[str, str]] = set()  # by function and name
    for statement in reversed(worked_out):
        targets = {(statement.function, name) for name in statement.targets}
        if statement not in doubted or targets <= excused:
            excused |= {(statement.function, name) for name in statement.reads} - targets
    unexcused = [value for value in lone if (value.statement.function, value.name) not in excused]
    return unexcused or lone


def _counterpart(value: Value, others: list[Value], shared_names: set[str]) -> Value | None:
    """The first with the same name, or else the most alike of those with the same size."""
    for other in others:
        if plain(other.name) == plain(value.name):
            return other
    if value.name != RESULT:  # a name that both sides use goes only with itself
        if plain(value.name) in shared_names:
            return None
        others = [other for other in others if plain(other.name) not in shared_names]
    same_size = [other for other in others if other.array.size == value.array.size]
    return max(same_size, key=lambda other: _likeness(value.array, other.array), default=None)


@np.errstate(all="ignore")
def _likeness(a: np.ndarray, b: np.ndarray) -> float:
    """How closely two arrays of one size go together, either way round, from 0 to 1."""
    cosines = (abs(np.vdot(form, b)) / np.linalg.norm(a) / np.linalg.norm(b) for form in (a, a.T))
    return float(np.nan_to_num(max(cosines)))


def _chain(first: Value, suspects: list[Value]) -> list[Value]:
    """A value, and the later lines that add to the same variable."""
    later: dict[int, Value] = {}  # by place in the text
    for value in suspects:
        statement = value.statement
        if (
            value.name == first.name
            and value.name in statement.reads
            and statement.function == first.statement.function
            and statement.start > first.statement.start
        ):
            later.setdefault(statement.start, value)
    return [first, *(later[start] for start in sorted(later))][:MOST_LINES]


def _parting(a: Side, in_a: list[Value], b: Side, in_b: list[Value]) -> Parting:
    """If one side builds the value up over more lines than the other, all of them are shown."""
    if len(in_a) == len(in_b):
        in_a, in_b = in_a[:1], in_b[:1]
    names = dict.fromkeys(chain[0].name.replace(RESULT, "the result") for chain in (in_a, in_b))
    places = [(a.title, value.statement.place) for value in in_a]
    places += [(b.title, value.statement.place) for value in in_b]
    return Parting(
        f"In {a.function.name}, the first variable that differs is {' / '.join(names)}.",
        places,
        difference(in_a[-1].array, in_b[-1].array, a.title, b.title),
    )
