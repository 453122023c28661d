"""Choose which of a learner's functions to grade."""

import re
from collections.abc import Iterator

from ex4py.checker import signatures
from ex4py.checker.calling import Bound
from ex4py.checker.diagnosis import Diagnosis, diagnose
from ex4py.checker.recipe import COST, GRADIENT
from ex4py.checker.solution import Crash, Function, Solution, Unusable

REGULARISED = re.compile(r"(?!.*(unreg|noreg|nonreg|without)).*reg")
EXPECTED = "(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_)"


def examine(
    solution: Solution, cost: str | None, gradient: str | None
) -> tuple[Diagnosis | None, Crash | None]:
    """Diagnose the cost function, with a second function if it gives only half the answer."""
    named = [_named(solution, name) for name in (cost, gradient) if name]
    candidates = [] if len(named) == 2 else _candidates(solution)
    if gradient and not cost:
        costs = [c for c in candidates if c.function.name != gradient]
        named = costs[:1] + named
    functions = named or candidates[:1]
    if not functions:
        _require_only_helpers(solution)
        return None, None

    found = diagnose(functions)
    if isinstance(found, Crash):
        return None, found
    if len(functions) == 1 and (COST in found.matches) != (GRADIENT in found.matches):
        has_cost = COST in found.matches
        wanted = signatures.GRADIENT_NAME if has_cost else signatures.COST_NAME
        for other in candidates:
            name = other.function.name
            if name != functions[0].function.name and wanted.search(signatures.plain(name)):
                together = diagnose([*functions, other] if has_cost else [other, *functions])
                if isinstance(together, Crash):
                    return found, together
                if len(together.matches) > len(found.matches):
                    return together, None
    return found, None


def helper(solution: Solution, course_name: str) -> Function | None:
    """The learner's own version of one of the course's other functions."""
    names = [name for name in solution.functions if signatures.course_name(name) == course_name]
    names.sort(key=lambda name: signatures.plain(name) != course_name.lower())
    return next(filter(None, (solution.functions[name]() for name in names)), None)


def _named(solution: Solution, name: str) -> Bound:
    function = solution.functions[name]() if name in solution.functions else None
    if function is None:
        raise Unusable(f"There is no function named {name}. {_listing(solution)}")
    roles = signatures.cost_roles(function.parameters)
    if roles is None:
        raise Unusable(
            f"Cannot tell what to pass to {name}({', '.join(function.parameters)}). "
            f"Name its arguments as the course does: {EXPECTED}."
        )
    return Bound(function, roles)


def _candidates(solution: Solution) -> list[Bound]:
    """Functions that are named and called like a cost or a gradient, the most complete first."""
    found = list(_bindable(solution))
    called = {name for bound in found for name in bound.function.calls}

    def unlikeliness(bound: Bound) -> tuple[object, ...]:
        name, rank = (
            signatures.plain(bound.function.name),
            signatures.name_rank(bound.function.name),
        )
        has_lambda = "lambda" in (bound.roles | bound.global_roles).values()
        exact = name == "nncostfunction"
        return (
            not has_lambda,
            rank != 0,
            not REGULARISED.match(name),
            not exact,
            bound.function.name in called,
            rank,
        )

    return sorted(found, key=unlikeliness)


def _bindable(solution: Solution) -> Iterator[Bound]:
    for name, load in solution.functions.items():
        if signatures.name_rank(name) is not None and (function := load()):
            if roles := signatures.cost_roles(function.parameters):
                yield Bound(function, roles)
            elif signatures.plain(name) == "nncostfunction":
                yield _named(solution, name)  # says what is wrong with its arguments


def _require_only_helpers(solution: Solution) -> None:
    """With no cost function, a file of just the course's helpers is unfinished. Else we are lost."""
    if not solution.functions or not all(map(signatures.course_name, solution.functions)):
        raise Unusable(
            "Cannot tell which function is the cost. Choose it with --cost NAME, and any separate "
            f"gradient with --gradient NAME. {_listing(solution)}"
        )


def _listing(solution: Solution) -> str:
    names = ", ".join(list(solution.functions)[:40])
    return (
        f"Candidates: {names}."
        if names
        else f"No function was found: write nnCostFunction{EXPECTED}."
    )
