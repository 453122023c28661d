"""Check functions that are already defined, in the learner's own session."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ex4py.checker import python_functions, signatures
from ex4py.checker.grading import grade
from ex4py.checker.report import Report, failure
from ex4py.checker.solution import Solution, Unusable


def check_functions(functions: Sequence[Any], cost: Any, gradient: Any, strict: bool) -> Report:
    found: dict[str, Callable[..., Any]] = {}

    def add(function: Any) -> str:
        if not callable(function):
            raise ValueError(
                f"check takes functions or one path, not {function!r}. Pass them uncalled."
            )
        name = getattr(getattr(function, "func", function), "__name__", "function")
        while found.get(name, function) is not function:  # two lambdas
            name += "_"
        found[name] = function
        return name

    unknown = [name for name in map(add, functions) if not signatures.course_name(name)]
    cost, gradient = (f if f is None or isinstance(f, str) else add(f) for f in (cost, gradient))
    unknown = [name for name in unknown if name not in (cost, gradient)]
    if not cost and any(signatures.name_rank(name) is None for name in unknown):
        cost = unknown.pop(0)
    if not gradient and cost and unknown:
        gradient = unknown[0]
    for function in list(found.values()):  # the learner's own helpers, which those functions call
        for space, name in python_functions.globals_read(function):
            if signatures.course_name(name) and python_functions.own_file(space.get(name)):
                found.setdefault(name, space[name])

    wrapped = {
        name: partial(python_functions.wrap, name, f, "this session") for name, f in found.items()
    }
    state = np.random.get_state()
    try:
        return grade(Solution(dict(wrapped)), cost, gradient, strict).report
    except Unusable as error:
        return failure("load-error", str(error))
    finally:
        np.random.set_state(state)
