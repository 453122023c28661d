"""Run two functions on the same arguments, and compare what they return."""

import inspect
import math
from collections.abc import Callable, Sequence

import numpy as np

from ex4py.checker.diagnosis.arrays import leaves
from ex4py.checker.loading.live import LiveProgram
from ex4py.checker.loading.program import Crash, Outcome
from ex4py.crosscheck.comparison import Comparison, Parting, Row
from ex4py.crosscheck.differences import difference, same
from ex4py.crosscheck.octave_functions import OctaveFunction
from ex4py.crosscheck.variables import Side, first_difference

Result = np.ndarray | str


def compare_callables(
    a: Callable[..., object], b: Callable[..., object], arguments: Sequence[object]
) -> Comparison:
    sides = _side("A", a, arguments), _side("B", b, arguments)
    outcomes = [side.run() for side in sides]
    crashes = [
        crash(side, outcome.crash)
        for side, outcome in zip(sides, outcomes, strict=True)
        if outcome.crash
    ]
    if crashes:
        return Comparison([Row(sides[0].function.name, "crashes")], partings=crashes)

    A, B = results(*outcomes)
    rows = [
        Row(f"result {k}", "agree")
        if agree(x, y)
        else Row(f"result {k}", "differ", difference(x, y))
        for k, (x, y) in enumerate(zip(A, B, strict=False), 1)
    ]
    if len(A) != len(B):
        rows.append(Row("results", "differ", f"A gives {len(A)}, and B gives {len(B)}"))
    comparison = Comparison(rows or [Row("results", "-", "neither gives one")])
    if not comparison.agree:
        comparison.partings += first_difference(*sides)
    return comparison


def _side(title: str, function: Callable[..., object], arguments: Sequence[object]) -> Side:
    if not callable(function):
        raise ValueError(
            "compare takes two functions and then their arguments, "
            f"but {title} is {function!r:.40}."
        )
    name = getattr(function, "__name__", "function")
    if isinstance(function, OctaveFunction):
        return Side(title, function.program, function.program.function(name), arguments)
    program = LiveProgram({}, math.inf)
    try:
        inspect.signature(function)
    except ValueError:  # some built-in functions, such as `max`, do not declare their parameters
        return Side(title, program, program.wrap(name, lambda *given: function(*given)), arguments)
    return Side(title, program, program.wrap(name, function), arguments)


def results(a: Outcome, b: Outcome) -> tuple[list[Result], list[Result]]:
    """Each side's results, as arrays without axes of length 1. One with no numbers is its text."""
    by_name = _has_fields(a.value) and _has_fields(b.value)  # they may be set in any order
    return _flattened(a.value, by_name), _flattened(b.value, by_name)


def _has_fields(value: object) -> bool:
    return type(value) is dict or (isinstance(value, tuple) and any(map(_has_fields, value)))


def _flattened(value: object, by_name: bool) -> list[Result]:
    if value is None:
        return []
    if type(value) is dict:
        value = tuple(value[key] for key in (sorted(value, key=str) if by_name else value))
    if isinstance(value, tuple):
        return [result for item in value for result in _flattened(item, by_name)]
    if isinstance(value, np.ndarray | np.generic | complex) and np.iscomplexobj(value):
        return [np.atleast_1d(np.asarray(value).squeeze())]
    if arrays := leaves(value):
        return [np.atleast_1d(array.squeeze()) * 1.0 for array in arrays]
    if (isinstance(value, np.ndarray) and not value.size) or (type(value) is list and not value):
        return [np.empty(0)]
    return [value if isinstance(value, str) else repr(value)]


def agree(a: Result, b: Result) -> bool:
    """A result that is nearly zero, like a gradient at a minimum, is mostly rounding."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return same(a, b, floor=1)
    return isinstance(a, str) and isinstance(b, str) and a == b


def crash(side: Side, error: Crash) -> Parting:
    places = [(side.title, error.place)] if error.place else []
    what = f"{side.function.name} crashes in {side.title}: {error.error}"
    return Parting(what, places, error.shapes)
