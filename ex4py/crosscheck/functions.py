"""Run two functions on the same arguments, and find the first variable in which they differ."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ex4py.checker.diagnosis.recognition import leaves
from ex4py.checker.loading.live import LiveProgram
from ex4py.checker.loading.program import Call, Function, Outcome, Program
from ex4py.checker.loading.statements import RESULT, Statement, record, statements
from ex4py.checker.task import plain
from ex4py.crosscheck.comparison import Comparison, Parting, Row
from ex4py.crosscheck.differences import difference, same
from ex4py.crosscheck.octave_functions import OctaveFunction


class Side(NamedTuple):
    """One function, with the arguments that it is to get."""

    title: str
    program: Program
    function: Function
    arguments: Sequence[object]

    def run(self) -> Outcome:
        extra = (f"argument {k}" for k in range(len(self.arguments)))
        return self.function.run(
            Call(dict(zip([*self.function.parameters, *extra], self.arguments, strict=False)))
        )


class Value(NamedTuple):
    """What one statement put in one variable, one time."""

    statement: Statement
    name: str
    array: np.ndarray


def compare_callables(
    a: Callable[..., object], b: Callable[..., object], arguments: Sequence[object]
) -> Comparison:
    sides = [_side(title, function, arguments) for title, function in (("A", a), ("B", b))]
    outcomes = [side.run() for side in sides]
    if partings := [
        crash(side, outcome) for side, outcome in zip(sides, outcomes, strict=True) if outcome.crash
    ]:
        return Comparison([Row(sides[0].function.name, "crashes")], [], partings)
    A, B = (results(outcome) for outcome in outcomes)
    details = ["" if agree(x, y) else difference(x, y) for x, y in zip(A, B, strict=False)]
    rows = [
        Row(f"result {k}", "differ" if detail else "agree", detail)
        for k, detail in enumerate(details, 1)
    ]
    if len(A) != len(B):
        rows.append(Row("results", "differ", f"A gives {len(A)}, and B gives {len(B)}"))
    comparison = Comparison(rows or [Row("results", "-", "neither gives one")])
    comparison.partings += [] if comparison.agree else first_difference(*sides)
    return comparison


def _side(title: str, function: Callable[..., object], arguments: Sequence[object]) -> Side:
    if not callable(function):
        raise ValueError(
            f"compare takes two functions and then their arguments, but {title} is {function!r:.40}."
        )
    if isinstance(function, OctaveFunction):
        return Side(
            title, function.program, function.program.function(function.__name__), arguments
        )
    program = LiveProgram({}, math.inf)
    return Side(
        title, program, program.wrap(getattr(function, "__name__", "function"), function), arguments
    )


def results(outcome: Outcome) -> list[np.ndarray | str]:
    """Each result as an array without axes of length 1. One that holds no numbers is its text."""
    found: list[np.ndarray | str] = []
    for value in outcome.value if isinstance(outcome.value, tuple) else [outcome.value]:
        for item in value.values() if type(value) is dict else [value]:
            arrays = [np.atleast_1d(leaf.squeeze()) for leaf in leaves(item)]
            found += arrays or (
                [] if item is None else [item if isinstance(item, str) else repr(item)]
            )
    return found


def agree(a: np.ndarray | str, b: np.ndarray | str) -> bool:
    """A result that is nearly zero, like a gradient at a minimum, is mostly rounding."""
    return a is b or (
        same(a, b, floor=1)
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        else str(a) == str(b)
    )


def crash(side: Side, outcome: Outcome) -> Parting:
    assert outcome.crash
    places = [(side.title, outcome.crash.place)] if outcome.crash.place else []
    return Parting(
        f"{side.function.name} crashes in {side.title}: {outcome.crash.error}",
        places,
        outcome.crash.shapes,
    )


def first_difference(a: Side, b: Side) -> Iterator[Parting]:
    """A value that the other side never has is a suspect, unless something shared is made from it.
    Of two suspects that belong together, by name or else by size, the earliest are shown."""
    A, B = _values(a), _values(b)
    ours, theirs = _suspects(A, B), _suspects(B, A)
    names = {plain(value.name) for value in A} & {plain(value.name) for value in B}
    for mine in ours:
        namesakes = [other for other in theirs if plain(other.name) == plain(mine.name)]
        is_free = plain(mine.name) not in names or mine.name == RESULT
        alike = [
            o
            for o in theirs
            if o.array.size == mine.array.size
            and (plain(o.name) not in names or mine.name == RESULT)
        ]
        alike.sort(key=lambda other: -_likeness(mine.array, other.array))
        for other in [*namesakes, *alike * is_free][:1]:
            called = " / ".join(
                dict.fromkeys(v.name.replace(RESULT, "the result") for v in (mine, other))
            )
            # One side may build the value up over more lines. Then all of them are shown.
            chains = [_chain(mine, ours), _chain(other, theirs)]
            chains = [chain[:1] for chain in chains] if len(chains[0]) == len(chains[1]) else chains
            detail = difference(chains[0][-1].array, chains[1][-1].array)
            for letter, side in (("A", a), ("B", b)):
                detail = " ".join(
                    word.replace(letter, side.title) if word.strip(",:.") == letter else word
                    for word in detail.split(" ")
                )
            places = [
                (side.title, v.statement.place)
                for side, chain in zip((a, b), chains, strict=True)
                for v in chain
            ]
            yield Parting(
                f"In {a.function.name}, the first variable that differs is {called}.",
                places,
                detail,
            )
            return


@np.errstate(all="ignore")
def _likeness(a: np.ndarray, b: np.ndarray) -> float:
    """How closely two arrays of one size go together, either way round, from 0 to 1."""
    cosines = (abs(np.vdot(form, b)) / np.linalg.norm(a) / np.linalg.norm(b) for form in (a, a.T))
    return float(np.nan_to_num(max(cosines)))


def _chain(first: Value, suspects: list[Value]) -> list[Value]:
    """A value, and the later lines that add to the same variable."""
    later = (
        v
        for v in suspects[::-1]
        if v.name == first.name
        and v.name in v.statement.reads
        and v.statement.function == first.statement.function
    )
    lines = {
        value.statement: value for value in later if value.statement.start > first.statement.start
    }
    return [first, *sorted(lines.values(), key=lambda value: value.statement.start)][:3]


def _values(side: Side) -> list[Value]:
    watched = statements(side.function.spans, side.program.octave)
    found = []
    for statement, values in record(side.program, watched, side.run)[1]:
        for name, value in zip(statement.targets, values, strict=False):
            found += [
                Value(statement, name, np.atleast_1d(leaf.squeeze()) * 1.0)
                for leaf in leaves(value)
            ]
    return found


def _suspects(own: list[Value], other: list[Value]) -> list[Value]:
    def is_shared(array: np.ndarray) -> bool:
        return any(
            value.array.shape == array.shape and same(array, value.array, floor=1)
            for value in other
        )

    def is_blank(array: np.ndarray) -> bool:
        return not array.any()

    lone = [value for value in own if not is_blank(value.array) and not is_shared(value.array)]
    doubted = {value.statement for value in lone}
    worked_out = dict.fromkeys(
        value.statement for value in own if not is_blank(value.array) and (value.array % 1).any()
    )
    excused: set[tuple[str, str]] = set()  # by function and name
    for statement in reversed(worked_out):
        if statement not in doubted or all(
            (statement.function, name) in excused for name in statement.targets
        ):
            excused |= {
                (statement.function, name) for name in statement.reads - set(statement.targets)
            }
    return [
        value for value in lone if (value.statement.function, value.name) not in excused
    ] or lone
