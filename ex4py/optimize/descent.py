"""Gradient descent on batches of examples: plain, and with Adam's steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ex4py.core.parameters import Generator

Rows = slice | np.ndarray
# Given the parameters and some rows of the training set, the gradient on those rows.
Gradient = Callable[[np.ndarray, Rows], np.ndarray]
# Given a gradient, how far each parameter should move against it.
Rule = Callable[[np.ndarray], np.ndarray]

# Adam's usual 0.9 and 0.999 suit runs of many thousand steps. Ours take a few hundred.
BETA1, BETA2, EPSILON = 0.7, 0.85, 1e-8


def sgd(rate: float, steps: int) -> Rule:
    """The lectures' rule: θ := θ - α ∇J."""
    return lambda gradient: rate * gradient


def adam(rate: float, steps: int) -> Rule:
    """Kingma and Ba's rule: a running mean of the gradient over its running root mean square."""
    t, mean, square = 0, np.zeros(1), np.zeros(1)

    def rule(gradient: np.ndarray) -> np.ndarray:
        nonlocal t, mean, square
        alpha = rate * (1 - t / steps)  # falling to zero, so that the run settles
        t += 1
        # Running sums. Dividing by the sum of their weights makes them unbiased means.
        mean, square = BETA1 * mean + gradient, BETA2 * square + gradient * gradient
        to_mean, to_root = (1 - BETA1) / (1 - BETA1**t), ((1 - BETA2) / (1 - BETA2**t)) ** 0.5
        return alpha * to_mean / to_root * mean / (np.sqrt(square) + EPSILON / to_root)

    return rule


def passes(
    gradient: Gradient, params: np.ndarray, rule: Rule, m: int, batch_size: int, rng: Generator
) -> Iterator[np.ndarray]:
    """Go through the m examples in a new order each time. Yield the parameters after each pass."""
    while True:
        batches: Sequence[Rows] = [slice(None)]
        if batch_size < m:
            batches = np.array_split(rng.permutation(m), -(-m // batch_size))
        for rows in batches:
            params = params - rule(gradient(params, rows))
        yield params
