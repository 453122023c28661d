"""Forward propagation, backpropagation and the cost, for any number of layers.

Here each *column* is an example, as in the lectures: z, a and δ are (units, m), and the one-hot
Y is (K, m). X alone keeps a row for each example, (m, n). Θ is (units out, 1 + units in) with
the bias in column 0. Adding that column to z spares us a copy of X with ones in front.
"""

from collections.abc import Callable, Sequence
from operator import add

import numpy as np

from ex4py.core import parameters
from ex4py.core.threads import add_up, fold_blocks

Layers = Sequence[np.ndarray]
Sizes = tuple[int, ...]
Elementwise = Callable[[np.ndarray], np.ndarray]
Activation = Callable[..., np.ndarray]  # elementwise, with an optional `out`
Loss = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[float, np.ndarray]]

# exp(-z) may overflow, which rightly makes g(z) zero, and a NaN should simply pass through.
quietly = np.errstate(all="ignore")


def logistic(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """g(z) = 1 / (1 + e^-z), worked out within one array."""
    a = np.negative(z, out=out)
    np.exp(a, out=a)
    a += 1.0
    return np.divide(1.0, a, out=a)


def logistic_slope(a: np.ndarray) -> np.ndarray:
    """g'(z) = a (1 - a), from a = g(z)."""
    slope = 1.0 - a
    slope *= a
    return slope


def step(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """The perceptron's activation: 1 where z > 0, else 0."""
    return np.heaviside(z, 0.0, out=out)


def weigh(theta: np.ndarray, a: np.ndarray) -> np.ndarray:
    """z = Θ [1 a]."""
    z = theta[:, 1:] @ a
    z += theta[:, :1]
    return z


def forward(
    thetas: Layers, X: np.ndarray, g: Activation = logistic, z: np.ndarray | None = None
) -> tuple[np.ndarray, Layers]:
    """Return the output layer's z, and the a of every layer.

    A caller that knows the first layer's z can hand it over, and spare the product with X.
    """
    activations = [X.T.astype(float, copy=False)]
    z = weigh(thetas[0], activations[0]) if z is None else z
    for theta in thetas[1:]:
        activations.append(g(z, out=z))  # a hidden z is not needed again
        z = weigh(theta, activations[-1])
    return z, [*activations, g(z)]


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
    columns = [np.empty(0)]
    for delta, a in zip(deltas, activations, strict=False):
        columns += [delta.sum(axis=1), (delta @ a.T).ravel("F")]
    return np.concatenate(columns)


def cross_entropy(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return -Σ [Y log h + (1 - Y) log(1 - h)] and the output layer's δ.

    The sum is rewritten in z, where it stays exact after h has rounded to 0 or 1.
    """
    terms = np.maximum(z, 0.0) - Y * z
    terms += np.log1p(np.exp(-abs(z)))
    return terms.sum(), h - Y


def quadratic(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return ½ Σ (h - Y)² and the output layer's δ."""
    error = h - Y
    return (error * error).sum() / 2, error * logistic_slope(h)


def penalty(params: np.ndarray, sizes: Sizes, strength: float) -> tuple[float, np.ndarray]:
    """Return (λ/2m) Σ Θ² without the bias columns, and its gradient. `strength` is λ/m."""
    pull = strength * params
    pull[parameters.biases(sizes)] = 0.0
    return (pull * params).sum() / 2, pull


@quietly
def cost_and_gradient(
    params: np.ndarray,
    sizes: Sizes,
    X: np.ndarray,
    Y: np.ndarray,
    lambda_: float,
    loss: Loss = cross_entropy,
) -> tuple[float, np.ndarray]:
    """Return J and its gradient, unrolled like `params`."""
    thetas, m = parameters.split(params, sizes), len(X)

    def sums(rows: slice) -> tuple[float, np.ndarray]:
        z, activations = forward(thetas, X[rows])
        total, delta = loss(z, activations[-1], Y[:, rows])
        return total, accumulate(backward(thetas, activations, delta), activations)

    J, grad = penalty(params, sizes, lambda_ / m)
    total, Delta = fold_blocks(sums, add_up, X, sizes)
    grad += Delta / m
    return float(J + total / m), grad


@quietly
def cost(
    params: np.ndarray,
    sizes: Sizes,
    X: np.ndarray,
    Y: np.ndarray,
    lambda_: float,
    loss: Loss = cross_entropy,
) -> float:
    """Return J alone, which needs no backward pass."""
    thetas, m = parameters.split(params, sizes), len(X)

    def total(rows: slice) -> float:
        z, activations = forward(thetas, X[rows])
        return loss(z, activations[-1], Y[:, rows])[0]

    J, _ = penalty(params, sizes, lambda_ / m)
    return float(J + fold_blocks(total, add, X, sizes) / m)


@quietly
def outputs(thetas: Layers, X: np.ndarray, g: Activation = logistic) -> np.ndarray:
    """The output layer's activations, (K, m). They are NaN for an example that is not finite."""
    sizes = parameters.layer_sizes(thetas)
    H = np.empty((sizes[-1], len(X)))

    def fill(rows: slice) -> None:
        block = X[rows].astype(float, copy=False)
        z = weigh(thetas[0], block.T)
        # g would hide an infinite input. Any such input shows in its z, so X needs no scan.
        suspect = not np.isfinite(z[0]).all()
        H[:, rows] = forward(thetas, block, g, z)[1][-1]
        if suspect:
            H[:, rows][:, ~np.isfinite(block).all(axis=1)] = np.nan

    fold_blocks(fill, lambda a, b: None, X, sizes)
    return H
