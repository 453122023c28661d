"""The cost and gradient as the core computes them, with a place for each mistake to go in.

A result has four terms, which are judged apart: the cost and the gradient at λ = 0, and what λ
adds to each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.probes import Probe
from ex4py.core import backprop, parameters

COST, COST_PENALTY = "cost", "cost's penalty"
GRADIENT, GRADIENT_PENALTY = "gradient", "gradient's penalty"
TERMS = COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY


def without_bias(theta: np.ndarray, filler: float = 0.0) -> np.ndarray:
    return np.insert(theta[:, 1:], 0, filler, axis=1)


class Recipe(NamedTuple):
    """The steps that a mistake can change. The defaults are right. Each column is an example."""

    targets: Callable[[Probe], np.ndarray] = lambda probe: probe.Y
    hidden_bias: float = 1.0  # the hidden layer's bias unit, going forward
    hidden_bias_back: float = 1.0  # and in Theta2's gradient
    pairing: Callable[[Any, Any], Any] = lambda Y, log: (Y * log).sum(axis=0)
    sign: float = 1.0
    average: Callable[[int], Any] = lambda m: 1 / m  # each example's share
    output_delta: Callable[[Any, Any], Any] = lambda delta, H: delta
    theta_back: Callable[[Any], Any] = lambda theta: theta  # Theta2, as backpropagation uses it
    slope: backprop.Activation = backprop.sigmoid_slope
    # If δ2 kept its bias row and lost its last, the slope that the bias row had.
    kept_bias_slope: float | None = None
    penalised: tuple[Callable[[Any], Any], ...] = (without_bias, without_bias)  # for each Theta
    strength: Callable[[Probe], float] = lambda probe: probe.lambda_ / probe.m
    any_factor: bool = False  # the penalty may be off by a factor, which is then fitted
    written: tuple[Callable[[Any], Any], ...] = (
        np.asarray,
        np.asarray,
    )  # each gradient, as returned

    @np.errstate(all="ignore")
    def term(self, term: str, probe: Probe) -> np.ndarray:
        """One term, as a vector: a single cost, or an unrolled gradient."""
        if term in (COST, GRADIENT):
            cost, gradients = self._data(probe, backwards=term == GRADIENT)
        else:
            kept = [keep(theta) for keep, theta in zip(self.penalised, probe.thetas, strict=True)]
            cost = self.strength(probe) / 2 * sum((matrix**2).sum() for matrix in kept)
            gradients = [self.strength(probe) * matrix for matrix in kept]
        if term in (COST, COST_PENALTY):
            return np.array([cost])
        return parameters.flatten([w(g) for w, g in zip(self.written, gradients, strict=True)])

    def _data(self, probe: Probe, backwards: bool) -> tuple[float, list[np.ndarray]]:
        Theta1, Theta2 = probe.thetas
        forward = without_bias(Theta2)
        forward[:, 0] = self.hidden_bias * Theta2[:, 0]
        _, a = backprop.forward({1: Theta1, 2: forward}, probe.X, backprop.sigmoid)
        H, Y, shares = a[3], self.targets(probe), self.average(probe.m)
        losses = -self.pairing(Y, np.log(H)) - self.pairing(1 - Y, np.log(1 - H))
        cost = self.sign * (losses * shares).sum()
        if not backwards:
            return cost, []

        delta = self.output_delta(H - Y, H) * shares
        deltas = [self.theta_back(Theta2)[:, 1:].T @ delta * self.slope(a[2]), delta]
        if self.kept_bias_slope is not None:
            deltas[0] = np.vstack([self.kept_bias_slope * Theta2[:, 0] @ delta, deltas[0][:-1]])
        gradients = list(map(backprop.accumulate, deltas, a.values()))
        gradients[1][:, 0] *= self.hidden_bias_back
        return cost, gradients


RIGHT = Recipe()
