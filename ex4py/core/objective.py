"""The pass in backprop.py on a whole data set: from unrolled weights, a block of rows at a time.

X is (m, n), of any real type, and Y is (K, m). Overflow and NaN pass through without a warning.
"""

from collections.abc import Iterable, Sequence
from operator import add

import numpy as np

from ex4py.core import parameters
from ex4py.core.backprop import (
    Activation,
    Layers,
    Loss,
    backpropagate,
    cross_entropy,
    forward,
    regularise,
    sigmoid,
)
from ex4py.core.threads import fold_blocks

Sums = tuple[float, Layers]  # the cost and Δ of some examples


@np.errstate(all="ignore")
def cost_and_gradient(
    params: np.ndarray,
    sizes: Sequence[int],
    X: np.ndarray,
    Y: np.ndarray,
    lambda_: float,
    loss: Loss = cross_entropy,
    order: parameters.Order = "F",
) -> tuple[float, np.ndarray]:
    """Return J and its gradient, unrolled like `params`."""
    Theta = by_layer(parameters.split(params, sizes, order))

    def sums(rows: slice) -> Sums:
        steps = backpropagate(Theta, np.asarray(X[rows], float), Y[:, rows].astype(float), loss)
        return steps.cost, steps.Delta

    total, Delta = fold_blocks(sums, _add_sums, X, sizes)
    J, D = regularise(Theta, total, Delta, len(X), lambda_)
    return J, parameters.flatten(D.values(), order)


def _add_sums(first: Sums, second: Sums) -> Sums:
    return first[0] + second[0], {l: Delta + second[1][l] for l, Delta in first[1].items()}


@np.errstate(all="ignore")
def cost(
    thetas: Sequence[np.ndarray], X: np.ndarray, Y: np.ndarray, lambda_: float, loss: Loss
) -> float:
    """Return J alone, which needs no backward pass."""
    Theta, L = by_layer(thetas), len(thetas) + 1

    def block_cost(rows: slice) -> float:
        z, a = forward(Theta, X[rows].astype(float, copy=False), sigmoid)
        return loss(z[L], a[L], Y[:, rows])[0]

    total = fold_blocks(block_cost, add, X, parameters.layer_sizes(thetas))
    return total / len(X) + penalty(thetas, len(X), lambda_)[0]


@np.errstate(all="ignore")
def penalty(thetas: Sequence[np.ndarray], m: int, lambda_: float) -> tuple[float, Layers]:
    """What λ adds to J, and to each Theta's gradient."""
    return regularise(by_layer(thetas), 0, by_layer(map(np.zeros_like, thetas)), m, lambda_)


@np.errstate(all="ignore")
def outputs(thetas: Sequence[np.ndarray], X: np.ndarray, g: Activation = sigmoid) -> np.ndarray:
    """The output layer's activations, (K, m). They are NaN for an example that is not finite."""
    sizes = parameters.layer_sizes(thetas)
    H = np.empty((sizes[-1], len(X)))

    def fill(rows: slice) -> None:
        z, a = forward(by_layer(thetas), X[rows].astype(float, copy=False), g)
        H[:, rows] = a[len(sizes)]
        # g would hide an infinite input. Any such input shows in its z, so X needs no scan.
        if not np.isfinite(z[2][0]).all():
            H[:, rows][:, ~np.isfinite(a[1]).all(axis=0)] = np.nan

    fold_blocks(fill, lambda a, b: None, X, sizes)
    return H


def by_layer(thetas: Iterable[np.ndarray]) -> Layers:
    """Number the matrices from 1, as the lectures do."""
    return dict(enumerate(thetas, 1))
