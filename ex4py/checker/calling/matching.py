"""Find the fewest mistakes that reproduce one term of a learner's results."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ex4py.checker.task import Mistake, Probe, Slips, Task, Term, close

ANY_FACTOR = "factor"  # a step that any term has. A mistake that changes it has its factor fitted
# What a wrong factor can be made of, beside a constant: powers of m and of λ.
FACTORS = {"": (0, 0), "m": (1, 0), "m²": (2, 0), "1/m": (-1, 0), "λ": (0, 1), "λ·m": (1, 1)}


class Match(NamedTuple):
    """No mistakes means that the term is right. `factor` describes a fitted factor."""

    mistakes: tuple[Mistake, ...] = ()
    factor: str = ""


def explain(
    task: Task,
    term: Term,
    probes: Sequence[Probe],
    results: Sequence[np.ndarray],
    noise: float,
    most: int,
) -> Match | None:
    """The simplest account, in at `most` so many mistakes. `noise` is the results' rounding."""
    for count in range(most + 1):
        for mistakes, slips in _ways(task, term, count):
            predictions = (expected(term, probe, slips) for probe in probes)
            if any(step == ANY_FACTOR for step, _ in slips):
                if factor := fit_factor(probes, results, list(predictions), noise):
                    return Match(mistakes, factor)
            elif all(term.agrees(*pair, noise) for pair in zip(results, predictions, strict=True)):
                return Match(mistakes)
    return None


@np.errstate(all="ignore")
def fit_factor(
    probes: Sequence[Probe],
    results: Sequence[np.ndarray],
    right: Sequence[np.ndarray],
    noise: float = 1e-12,
) -> str | None:
    """Describe the one factor, such as "2" or "0.5·m", between results and expectations."""
    ratio = results[0] @ right[0] / (right[0] @ right[0])
    if not abs(ratio * right[0]).max() > 100 * noise or abs(ratio - 1) < 0.001:
        return None
    for symbol, (m_power, lambda_power) in FACTORS.items():
        shapes = [len(probe.X) ** m_power * probe.lambda_**lambda_power for probe in probes]
        constant = ratio / shapes[0]
        triples = zip(results, shapes, right, strict=True)
        if all(close(got, constant * shape * value, noise) for got, shape, value in triples):
            return f"{constant:.4g}·{symbol}".removeprefix("1·" * bool(symbol)).rstrip("·")
    return None


@cache
@np.errstate(all="ignore")
def expected(term: Term, probe: Probe, slips: Slips = ()) -> np.ndarray:
    return term.expected(probe, slips)


@cache
def _ways(task: Task, term: Term, count: int) -> list[tuple[tuple[Mistake, ...], Slips]]:
    relevant = [mistake for mistake in task.mistakes if term.name in mistake.terms]
    return [
        (chosen, slips) for chosen in combinations(relevant, count) for slips in _combine(chosen)
    ]


def _combine(mistakes: Sequence[Mistake]) -> Iterator[Slips]:
    for ways in product(*(mistake.ways for mistake in mistakes)):
        slips = tuple(slip for way in ways for slip in way.items())
        if len(dict(slips)) == len(slips):  # no two change the same step
            yield slips
