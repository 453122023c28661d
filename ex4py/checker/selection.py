"""Choose which of a learner's functions to grade."""

import re
from collections.abc import Iterator

from ex4py.checker import signatures
from ex4py.checker.calling import Bound
from ex4py.checker.diagnosis import Diagnosis, diagnose
from ex4py.checker.recipe import COST, GRADIENT, TERMS
from ex4py.checker.solution import Crash, Function, Solution, Unusable

REGULARISED = re.compile(r"(?!.*(unreg|noreg|nonreg|without)).*reg")
EXPECTED = "(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_)"
MOST_TRIED = 8


def examine(
    solution: Solution, cost: str | None, gradient: str | None
) -> tuple[Diagnosis | None, Crash | None]:
    """Diagnose the likeliest function. If it is only a stage of the work, look for the rest."""
    named = [_named(solution, name) for name in (cost, gradient) if name]
    others = [] if len(named) == 2 else _candidates(solution)
    if not cost:
        named = [c for c in others if c.function.name != gradient][:1] + named
    if not named:
        _require_only_helpers(solution)
        return None, None
    best = diagnose(named)
    if isinstance(best, Crash):
        return None, best

    crash = None
    others = [*_modes(named[0]), *(c for c in others if c.function.name != named[0].function.name)]
    for other in others[:MOST_TRIED]:
        if _completeness(best) == len(TERMS):
            break
        options = [[best.functions[0], other]]  # the other function gives the gradient,
        if not cost or other.function is named[0].function:
            options = [[other], *options, [other, best.functions[-1]]]  # or all, or the cost
        for functions in [f for f in options if not gradient or f[-1] is named[-1]]:
            found = diagnose(functions)
            if isinstance(found, Crash):
                if signatures.GRADIENT_NAME.search(signatures.plain(other.function.name)):
                    crash = crash or found
                break
            if _completeness(found) > _completeness(best):
                best = found
    return best, None if {COST, GRADIENT} <= best.matches.keys() else crash


def helper(solution: Solution, course_name: str) -> Function | None:
    """The learner's own version of one of the course's other functions."""
    names = [name for name in solution.functions if signatures.course_name(name) == course_name]
    names.sort(key=lambda name: signatures.plain(name) != course_name.lower())
    return next(filter(None, (solution.functions[name]() for name in names)), None)


def _completeness(diagnosis: Diagnosis) -> int:
    """How many of the four terms are written, rightly or not."""
    return len([term for term in diagnosis.matches if diagnosis.results(term)[0].any()])


def _modes(bound: Bound) -> Iterator[Bound]:
    """The same function with a word that selects what it returns, as in `returnType="grad"`."""
    for name, default in bound.function.parameters.items():
        if isinstance(default, str) and name not in bound.roles:
            words = filter(signatures.MODE.fullmatch, sorted(bound.function.words))
            yield from (bound._replace(settings=((name, word),)) for word in words)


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
    found = []
    for name, load in solution.functions.items():
        if signatures.name_rank(name) is not None and (function := load()):
            roles = signatures.cost_roles(function.parameters)
            found += [Bound(function, roles)] if roles else []
    if not found:
        for name in solution.functions:
            if signatures.name_rank(name) == 0 and solution.functions[name]():
                _named(solution, name)  # says what is wrong with its arguments
    called = {name for bound in found for name in bound.function.calls}

    def unlikeliness(bound: Bound) -> tuple[object, ...]:
        name = bound.function.name
        plain, rank = signatures.plain(name), signatures.name_rank(name)
        return (
            "lambda" not in (bound.roles | bound.global_roles).values(),
            rank != 0,
            not REGULARISED.match(plain),
            plain != "nncostfunction",
            name in called,  # a helper of another may rightly return sums, not means
            rank,
        )

    return sorted(found, key=unlikeliness)


def _require_only_helpers(solution: Solution) -> None:
    """Just the course's helpers is unfinished work. Any other function might be the cost."""
    if not solution.functions or not all(map(signatures.course_name, solution.functions)):
        raise Unusable(
            "Cannot tell which function is the cost. Choose it with --cost NAME, and any separate "
            f"gradient with --gradient NAME. {_listing(solution)} A method or a nested function "
            f"needs a top-level wrapper, nnCostFunction{EXPECTED}."
        )


def _listing(solution: Solution) -> str:
    return f"Candidates: {', '.join(list(solution.functions)[:40]) or 'none'}."
