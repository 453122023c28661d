"""The mistakes that we can name. To add one, add an entry here and a row to docs/checker.md.

Each *way* of making a mistake changes some steps of the `Recipe`. A mistake is named only when
one of its ways reproduces the learner's numbers on every probe. Earlier entries win ties.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY, TERMS, without_bias
from ex4py.core.backprop import sigmoid as logistic
from ex4py.core.backprop import sigmoid_slope as logistic_slope


class Mistake(NamedTuple):
    id: str
    terms: Sequence[str]  # those that it can change
    ways: Sequence[dict[str, Any]]
    what: str
    hint: str


def _ways(step: str, *choices: Any) -> list[dict[str, Any]]:
    return [{step: choice} for choice in choices]


def _in_either_theta(step: str, wrong: Any, right: Any) -> list[dict[str, Any]]:
    return _ways(step, (wrong, wrong), (wrong, right), (right, wrong))


def _without_first_row(theta: np.ndarray) -> np.ndarray:
    return without_bias(theta.T).T


G0, G1 = logistic(np.array([0.0, 1.0]))
WITH_BIAS = _in_either_theta("penalised", np.asarray, without_bias)
SKIPS_ROW = [
    *_in_either_theta("penalised", _without_first_row, without_bias),
    {"penalised": (lambda theta: without_bias(_without_first_row(theta)),) * 2},
]
NO_PENALTY = [{"penalised": (np.zeros_like,) * 2, "strength": lambda probe: 0.0}]
ANY_FACTOR = [{"any_factor": True}]
NOT_AVERAGED = [{"average": lambda m: 1.0}]

MISTAKES = [
    Mistake(
        "cost-no-penalty", [COST_PENALTY], NO_PENALTY,
        "The cost ignores λ.",
        "J should grow with the squares of the weights. Which term of the formula is missing?",
    ),
    Mistake(
        "grad-no-penalty", [GRADIENT_PENALTY], NO_PENALTY,
        "The gradient ignores λ.",
        "The penalty is part of J, so its derivative is part of the gradient.",
    ),
    Mistake(
        "cost-penalises-bias", [COST_PENALTY], WITH_BIAS,
        "The cost's penalty includes the bias column.",
        "The first column of each Theta multiplies the bias unit, and is not regularised.",
    ),
    Mistake(
        "grad-penalises-bias", [GRADIENT_PENALTY], WITH_BIAS,
        "The gradient's penalty is added to the bias column too.",
        "The first column of each gradient should be the same whatever λ is.",
    ),
    Mistake(
        "grad-penalty-ones", [GRADIENT_PENALTY],
        _in_either_theta("penalised", lambda theta: without_bias(theta, 1.0), without_bias),
        "Each bias gradient gains λ/m: the penalty has ones in its bias column.",
        "Ones pad the activations. What should pad a term that must add nothing?",
    ),
    Mistake(
        "cost-penalty-skips-row", [COST_PENALTY], SKIPS_ROW,
        "The cost's penalty leaves out the first row of Theta.",
        "A row holds one unit's weights. The biases are the first column: check your index.",
    ),
    Mistake(
        "grad-penalty-skips-row", [GRADIENT_PENALTY],
        [*SKIPS_ROW, {"penalised": (lambda theta: without_bias(theta.T, 1.0).T,) * 2}],
        "The gradient's penalty leaves out the first row of Theta.",
        "A row holds one unit's weights. The biases are the first column: check your index.",
    ),
    Mistake(
        "hard-coded-size", TERMS,
        [{"average": lambda m: 1 / 5000, "strength": lambda probe: probe.lambda_ / 5000}],
        "The code works only with {sizes}.",
        "Take every size from the arguments, or from the shape of X.",
    ),
    Mistake(
        "cost-penalty-scale", [COST_PENALTY], ANY_FACTOR,
        "The cost's penalty is {factor} times what it should be.",
        "Check the factor in front of the sum, and its brackets: a/2*m means (a/2)*m.",
    ),
    Mistake(
        "grad-penalty-scale", [GRADIENT_PENALTY], ANY_FACTOR,
        "The gradient's penalty is {factor} times what it should be.",
        "Differentiate the cost's penalty by hand. What becomes of the 2, and of m?",
    ),
    Mistake(
        "cost-not-averaged", [COST], NOT_AVERAGED,
        "The cost is summed over the examples, not averaged.",
        "Listing every example twice should not change J.",
    ),
    Mistake(
        "grad-not-averaged", [GRADIENT], NOT_AVERAGED,
        "The gradient is summed over the examples, not averaged.",
        "Δ is a sum over the examples, while J is a mean.",
    ),
    Mistake(
        "averaged-in-loop", [COST, GRADIENT],
        [{"average": lambda m: float(m) ** np.arange(-m, 0)}],
        "The running sum is divided by m inside the loop over examples.",
        "Early examples get divided again and again. Look at where the loop ends.",
    ),
    Mistake(
        "cost-sign", [COST], [{"sign": -1.0}],
        "The cost has lost its minus sign.",
        "The log of a probability is negative, and a cost should be positive.",
    ),
    # Either of the next two can be made in the other's way: see broadcasting.py.
    Mistake(
        "cost-matrix-product", [COST],
        [{"pairing": lambda Y, log: Y.sum(axis=0) * log.sum(axis=0)}],
        "The cost has a matrix product of Y and log H, so labels meet the wrong outputs.",
        "Each label belongs with one output, so multiply element by element. A column that is "
        "broadcast against a row has the same effect as the product.",
    ),
    Mistake(
        "broadcast", [COST],
        [{"pairing": lambda Y, log: Y.sum(axis=1) @ log}],
        "In the cost, a column is broadcast against a row, so labels meet the wrong outputs.",
        "An (m,1) array times an (m,) one is (m,m), as is the product Y · (log H)ᵀ. Print the "
        "shapes in your cost.",
    ),
    Mistake(
        "labels-not-one-hot", [COST, GRADIENT],
        _ways(
            "targets",
            lambda probe: probe.Y * probe.y,
            lambda probe: probe.Y * (probe.y - 1),
            lambda probe: np.ones_like(probe.Y) * probe.y,
            lambda probe: np.ones_like(probe.Y) * (probe.y - 1),
        ),
        "The targets hold class numbers where ones and zeros belong.",
        "Print the target of one example. It should be all zeros but for a single 1.",
    ),
    Mistake(
        "sigmoid-on-bias", [COST, GRADIENT],
        [
            {"hidden_bias": G1, "hidden_bias_back": G1},
            {"hidden_bias": G1},
            {"hidden_bias_back": G1},
        ],
        "The hidden layer's bias unit goes through the sigmoid, so it is 0.73 and not 1.",
        "Which comes first, the sigmoid or the column of ones?",
    ),
    Mistake(
        "sigmoid-twice", [GRADIENT], [{"slope": lambda a: logistic_slope(logistic(a))}],
        "δ2 uses g′(a2) in place of g′(z2), so the sigmoid is applied twice.",
        "sigmoidGradient applies the sigmoid itself. What are you passing to it?",
    ),
    Mistake(
        "no-sigmoid-gradient", [GRADIENT], [{"slope": np.ones_like}],
        "δ2 lacks the factor g′(z2).",
        "On its way back, the error passes through the hidden layer's sigmoid too.",
    ),
    Mistake(
        "output-delta-scaled", [GRADIENT],
        [{"output_delta": lambda delta, H: delta * logistic_slope(H)}],
        "δ3 is multiplied by g′(z3).",
        "That suits the quadratic cost. With the logarithmic cost, this factor cancels.",
    ),
    Mistake(
        "wrong-bias-dropped", [GRADIENT],
        [
            {"theta_back": lambda theta: np.roll(theta, 1, axis=1)},
            *_ways("kept_bias_slope", G1 * (1 - G1), G0 * (1 - G0), 0.0, 1.0),
        ],
        "Backpropagation drops the last column of Theta2 or δ2, not the first.",
        "Where did you put the bias unit on the way forward?",
    ),
    Mistake(
        "unroll-mismatch", [GRADIENT, GRADIENT_PENALTY],
        [
            *_in_either_theta("written", lambda g: g.reshape(g.T.shape).T, np.asarray),
            *_in_either_theta("written", lambda g: g.T.reshape(g.shape), np.asarray),
        ],
        "The weights are read in one order, but the gradient is unrolled in the other.",
        "Give every reshape, ravel and flatten the same order. Octave's is order='F'.",
    ),
    Mistake(
        "mutates-input", [], [],  # seen directly, by comparing the arguments before and after
        "The function overwrites its argument {argument}, so the next call gets other numbers.",
        "Slices and reshapes are views of the caller's array. Copy before you assign to one.",
    ),
]  # fmt: skip

BY_ID = {mistake.id: mistake for mistake in MISTAKES}
