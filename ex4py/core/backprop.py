"""Backpropagation in the lectures' symbols, for any number of layers. Start reading here.

Layers are numbered from 1, the input, to L, the output. Each *column* is an example:

    z[l], a[l], delta[l]    (units in layer l, m), without the bias unit
    Theta[l], Delta[l]      (units in layer l + 1, 1 + units in layer l), the bias in column 0
    Y                       (K, m), with a single 1 in each column

X alone has a row for each example, (m, n). `@` is the matrix product; `*` is Octave's `.*`.
The cost and its gradient are `backpropagate`, and then `regularise`. The types are at the end.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Layers = dict[int, np.ndarray]  # an array for each layer, by the layer's number


def forward(Theta: Layers, X: np.ndarray, g: Activation) -> tuple[Layers, Layers]:
    """Feed the examples through the network, and return every z and a."""
    z, a = {}, {1: X.T}
    for l in Theta:  # l = 1, ..., L - 1
        # z = Θ [1; a]. The bias unit is always 1, so it adds Θ's first column to every example.
        z[l + 1] = Theta[l][:, 1:] @ a[l]
        z[l + 1] += Theta[l][:, :1]
        a[l + 1] = g(z[l + 1])
    return z, a


def backpropagate(Theta: Layers, X: np.ndarray, Y: np.ndarray, loss: Loss) -> Steps:
    """One whole pass over the examples. The exercise's `loss` is `cross_entropy`, below."""
    L = len(Theta) + 1
    z, a = forward(Theta, X, sigmoid)

    delta, Delta = {}, {}
    cost, delta[L] = loss(z[L], a[L], Y)  # the output a[L] is the hypothesis h, and δ = h - Y
    for l in range(L - 1, 1, -1):  # the hidden layers, last to first: δ = Θᵀ δ .* g′(z)
        delta[l] = Theta[l][:, 1:].T @ delta[l + 1]  # the bias unit has no δ
        delta[l] *= sigmoid_slope(a[l])

    for l in Theta:
        Delta[l] = accumulate(delta[l + 1], a[l])  # Δ = δ [1; a]ᵀ
    return Steps(z, a, cost, delta, Delta)


def regularise(
    Theta: Layers, cost: float, Delta: Layers, m: int, lambda_: float
) -> tuple[float, Layers]:
    """Add the penalty to a pass, and average over its m examples. Return J, and D = ∂J/∂Θ."""
    D, penalty = {}, 0.0
    for l in Theta:
        decay = lambda_ * Theta[l]  # the penalty's gradient, λΘ,
        decay[:, 0] = 0.0  # which spares the bias
        penalty += float((decay * Theta[l]).sum()) / 2  # λ/2 Σ Θ² = ½ Σ decay .* Θ
        D[l] = (Delta[l] + decay) / float(m)
    return (float(cost) + penalty) / m, D


def sigmoid(z: np.ndarray) -> np.ndarray:
    """g(z) = 1 / (1 + np.exp(-z)), in one array for speed: `out=a` stores a result in a."""
    a = -z
    np.exp(a, out=a)
    a += 1.0
    return np.divide(1.0, a, out=a)


def sigmoid_slope(a: np.ndarray) -> np.ndarray:
    """g′(z) = g(z) (1 - g(z)), from the a = g(z) that the forward pass has kept."""
    slope = 1.0 - a
    slope *= a
    return slope


def accumulate(delta: np.ndarray, a: np.ndarray) -> np.ndarray:
    """Δ = δ [1; a]ᵀ. The product adds up the examples, as the lectures' loop Δ := Δ + δ aᵀ does."""
    Delta = np.empty((len(delta), 1 + len(a)), order="F")  # column by column, as it is unrolled
    delta.sum(axis=1, out=Delta[:, 0])  # Δ's column 0 is Σ δ, as the bias unit is 1
    Delta[:, 1:] = delta @ a.T
    return Delta


def cross_entropy(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """The exercise's cost, summed over the examples, and the output layer's δ."""
    # The lectures' formula is  -Y log(h) - (1 - Y) log(1 - h).  That is infinite once h rounds to
    # 0 or 1. Put in  log(h) = z - log(1 + e^z)  and  log(1 - h) = -log(1 + e^z),  and it becomes
    # log(1 + e^z) - Y z.  The first term could overflow, so write it  max(z, 0) + log(1 + e^-|z|).
    # That is the same, since for z > 0,  1 + e^z = e^z (1 + e^-z).
    costs = np.maximum(z, 0.0) - Y * z
    costs += np.log1p(np.exp(-abs(z)))  # log1p(x) = log(1 + x)
    return costs.sum(), h - Y


def quadratic(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Another loss, which the exercise does not use: ½ Σ (h - Y)², and its δ."""
    # δ = ∂cost/∂z, which has a factor g′(z). In the cross-entropy, that factor cancels.
    return ((h - Y) ** 2).sum() / 2, (h - Y) * sigmoid_slope(h)


class Steps(NamedTuple):
    """All that one pass works out. `cost` and `Delta` are sums over the examples."""

    z: Layers
    a: Layers
    cost: float
    delta: Layers
    Delta: Layers


Activation = Callable[[np.ndarray], np.ndarray]
Loss = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[float, np.ndarray]]
