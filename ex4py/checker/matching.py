"""Find the fewest mistakes that reproduce one term of a learner's results."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ex4py.checker.mistakes import MISTAKES, Mistake
from ex4py.checker.probes import Probe
from ex4py.checker.recipe import RIGHT, Recipe

# Loose enough for float32, rounding or a small constant inside the log; mistakes are far larger.
TOLERANCE = 2e-4
MOST_AT_ONCE = 3  # in one term
# What a wrong factor can be made of, beside a constant.
FACTORS = {"": (0, 0), "m": (1, 0), "m²": (2, 0), "1/m": (-1, 0), "λ": (0, 1), "λ·m": (1, 1)}


class Match(NamedTuple):
    """No mistakes means that the term is right. `factor` describes a fitted factor."""

    mistakes: tuple[Mistake, ...]
    factor: str = ""


def close(got: np.ndarray, expected: np.ndarray, noise: float = 1e-12) -> bool:
    with np.errstate(all="ignore"):
        return bool(abs(got - expected).max() <= TOLERANCE * abs(expected).max() + noise)


def explain(
    term: str, probes: Sequence[Probe], results: Sequence[np.ndarray], noise: float
) -> Match | None:
    """The simplest account of the `results` on all `probes`. `noise` is their rounding error."""
    for index, (mistakes, recipe) in enumerate(_recipes(term)):
        predictions = (_predict(term, index, probe) for probe in probes)
        if recipe.any_factor:
            if factor := fit_factor(probes, results, list(predictions), noise):
                return Match(mistakes, factor)
        elif all(close(*pair, noise) for pair in zip(results, predictions, strict=True)):
            return Match(mistakes)
    return None


@np.errstate(all="ignore")
def fit_factor(
    probes: Sequence[Probe],
    results: Sequence[np.ndarray],
    expected: Sequence[np.ndarray],
    noise: float = 1e-12,
) -> str | None:
    """Describe the one factor, such as "2" or "0.5·m", between results and expectations."""
    ratio = results[0] @ expected[0] / (expected[0] @ expected[0])
    if not abs(ratio * expected[0]).max() > 100 * noise or abs(ratio - 1) < 0.001:
        return None
    for symbol, (m_power, lambda_power) in FACTORS.items():
        shapes = [probe.m**m_power * probe.lambda_**lambda_power for probe in probes]
        constant = ratio / shapes[0]
        triples = zip(results, shapes, expected, strict=True)
        if all(close(got, constant * shape * right, noise) for got, shape, right in triples):
            return f"{constant:.4g}·{symbol}".removeprefix("1·" * bool(symbol)).rstrip("·")
    return None


@cache
def _predict(term: str, index: int, probe: Probe) -> np.ndarray:
    return _recipes(term)[index][1].term(term, probe)


@cache
def _recipes(term: str) -> list[tuple[tuple[Mistake, ...], Recipe]]:
    """The right recipe, then every way to make one mistake, then two, and so on."""
    relevant = [mistake for mistake in MISTAKES if term in mistake.terms]
    return [
        (mistakes, recipe)
        for count in range(MOST_AT_ONCE + 1)
        for mistakes in combinations(relevant, count)
        for recipe in _combine(mistakes)
    ]


def _combine(mistakes: Sequence[Mistake]) -> Iterator[Recipe]:
    for ways in product(*(mistake.ways for mistake in mistakes)):
        steps = {step: choice for way in ways for step, choice in way.items()}
        if len(steps) == sum(map(len, ways)):  # no two change the same step
            yield RIGHT._replace(**steps)
