"""Forward propagation, backpropagation and the cost, for any number of layers.

Here each *column* is an example, as in the lectures: z, a and δ are (units, m), and the one-hot
Y is (K, m). X alone keeps a row for each example, (m, n). Θ is (units out, 1 + units in) with
the bias in column 0. Adding that column to z spares us a copy of X with ones in front.
"""

from collections.abc import Callable, Sequence
from operator import add

import numpy as np

from ex4py.blocks import fold_blocks

Layers = Sequence[np.ndarray]
Elementwise = Callable[[np.ndarray], np.ndarray]
Loss = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[float, np.ndarray]]

# exp(-z) may overflow, which rightly makes g(z) zero, and a NaN should simply pass through.
quietly = np.errstate(all="ignore")


def logistic(z: np.ndarray) -> np.ndarray:
    """g(z) = 1 / (1 + e^-z), worked out within one new array."""
    a = np.negative(z)
    np.exp(a, out=a)
    a += 1.0
    return np.reciprocal(a, out=a)


def logistic_slope(a: np.ndarray) -> np.ndarray:
    """g'(z) = a (1 - a), from a = g(z)."""
    slope = 1.0 - a
    slope *= a
    return slope


def step(z: np.ndarray) -> np.ndarray:
    """The perceptron's activation: 1 where z > 0, else 0."""
    return np.heaviside(z, 0.0)


def forward(thetas: Layers, X: np.ndarray, g: Elementwise = logistic) -> tuple[Layers, Layers]:
    """Return the z of each layer after the input, and the a of every layer."""
    zs, activations = [], [X.T.astype(float, copy=False)]
    for theta in thetas:
        z = theta[:, 1:] @ activations[-1]
        z += theta[:, :1]
        zs.append(z)
        activations.append(g(z))
    return zs, activations


def backward(
    thetas: Layers, activations: Layers, delta: np.ndarray, slope: Elementwise = logistic_slope
) -> Layers:
    """Carry the output layer's δ back, and return the δ of each layer after the input."""
    deltas = [delta]
    for theta, a in zip(thetas[:0:-1], activations[-2:0:-1], strict=True):
        delta = theta[:, 1:].T @ delta
        delta *= slope(a)
        deltas.insert(0, delta)
    return deltas


def accumulate(deltas: Layers, activations: Layers) -> np.ndarray:
    """Each layer's Δ = δ [1 a]ᵀ, a sum over the examples, unrolled like the parameters."""
    columns = []
    for delta, a in zip(deltas, activations[:-1], strict=True):
        columns += [delta.sum(axis=1), (delta @ a.T).ravel("F")]
    return np.concatenate(columns)


def cross_entropy(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return -Σ [Y log h + (1 - Y) log(1 - h)] and the output layer's δ.

    The sum is rewritten in z, where it stays exact after h has rounded to 0 or 1.
    """
    return (np.maximum(z, 0.0) - Y * z + np.log1p(np.exp(-abs(z)))).sum(), h - Y


def quadratic(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return ½ Σ (h - Y)² and the output layer's δ."""
    error = h - Y
    return (error * error).sum() / 2, error * logistic_slope(h)


def penalty(thetas: Layers, strength: float) -> tuple[float, np.ndarray]:
    """Return (λ/2m) Σ Θ² without the bias columns, and its unrolled gradient. `strength` is λ/m."""
    total, columns = 0.0, []
    for theta in thetas:
        weights = theta[:, 1:].ravel("F")
        pull = strength * weights
        total += (pull * weights).sum() / 2
        columns += [np.zeros(len(theta)), pull]
    return total, np.concatenate(columns)


@quietly
def cost_and_gradient(
    thetas: Layers, X: np.ndarray, Y: np.ndarray, lambda_: float, loss: Loss = cross_entropy
) -> tuple[float, np.ndarray]:
    """Return J and its unrolled gradient."""

    @quietly
    def sums(rows: slice) -> tuple[float, np.ndarray]:
        zs, activations = forward(thetas, X[rows])
        total, delta = loss(zs[-1], activations[-1], Y[:, rows])
        return total, accumulate(backward(thetas, activations, delta), activations)

    m = len(X)
    J, grad = penalty(thetas, lambda_ / m)
    total, Delta = fold_blocks(sums, lambda a, b: (a[0] + b[0], a[1] + b[1]), m, grad.size)
    grad += Delta / m
    return float(J + total / m), grad


@quietly
def cost(
    thetas: Layers, X: np.ndarray, Y: np.ndarray, lambda_: float, loss: Loss = cross_entropy
) -> float:
    """Return J alone, which needs no backward pass."""

    @quietly
    def total(rows: slice) -> float:
        zs, activations = forward(thetas, X[rows])
        return loss(zs[-1], activations[-1], Y[:, rows])[0]

    J, grad = penalty(thetas, lambda_ / len(X))
    return float(J + fold_blocks(total, add, len(X), grad.size) / len(X))


def outputs(thetas: Layers, X: np.ndarray, g: Elementwise = logistic) -> np.ndarray:
    """The output layer's activations, (K, m). They are NaN for an example that is not finite."""
    H = np.empty((len(thetas[-1]), len(X)))

    @quietly
    def fill(rows: slice) -> None:
        zs, activations = forward(thetas, X[rows], g)
        H[:, rows] = activations[-1]
        # g would hide an infinite input. Any such input shows in its z, so X needs no scan.
        if not np.isfinite(zs[0][0]).all():
            H[:, rows][:, ~np.isfinite(X[rows]).all(axis=1)] = np.nan

    fold_blocks(fill, lambda a, b: None, len(X), sum(theta.size for theta in thetas))
    return H
