"""The mistakes that we can name in a cost function. A new one also needs a row in docs/checker.md.

Each way of making one changes a step of reference.py. Earlier entries win ties. A hint with " | "
in it has one half for Python and one for Octave.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.matching import ANY_FACTOR
from ex4py.checker.task import Convention, Mistake, Values
from ex4py.core.backprop import Layers, sigmoid, sigmoid_slope

COST, COST_PENALTY = "cost", "cost's penalty"
GRADIENT, GRADIENT_PENALTY = "gradient", "gradient's penalty"
G1 = 1 / (1 + np.exp(-1))
Change = Callable[..., Any]


def _ways(step: str, *changes: Change) -> list[dict[str, Change]]:
    return [{step: change} for change in changes]


def _in_either_theta(
    step: str, wrong: Change, right: Change = np.asarray
) -> list[dict[str, Change]]:
    def change(pair: tuple[Change, Change]) -> Change:
        return lambda thetas: [each(theta) for each, theta in zip(pair, thetas, strict=False)]

    return _ways(step, *map(change, [(wrong, wrong), (wrong, right), (right, wrong)]))


def _no_bias(theta: np.ndarray, filler: float = 0.0) -> np.ndarray:
    return np.insert(theta[:, 1:], 0, filler, axis=1)


def _no_first_row(theta: np.ndarray, filler: float = 0.0) -> np.ndarray:
    return _no_bias(theta.T, filler).T


def _bias_unit(value: float) -> Change:
    """A hidden bias unit of this value scales the first column of Θ2, and of Δ2."""
    return lambda layers: layers | {2: np.c_[value * layers[2][:, 0], layers[2][:, 1:]]}


def _bias_unit_ways(value: float) -> list[dict[str, Change]]:
    change = _bias_unit(value)
    return [{"Theta": change, "Δ": change}, {"Theta": change}, {"Δ": change}]


def _summed(*layers: int) -> Change:
    def change(D: Layers, m: int) -> Layers:
        return {l: matrix * (m if l in layers else 1) for l, matrix in D.items()}

    return change


def _shares(m: int) -> np.ndarray:
    """Each example's weight, times m, when the running sum is divided by m in the loop."""
    return float(m) ** np.arange(1 - m, 1)


def _paired(pairing: Change) -> Change:
    """The lectures' cost, with another way to bring labels and logarithms together."""
    return lambda cost, h, Y: -(pairing(Y, np.log(h)) + pairing(1 - Y, np.log(1 - h))).sum()


def _bias_row_kept(slope: float) -> Change:
    return lambda delta, Theta2, delta3: np.vstack([slope * Theta2[:, 0] @ delta3, delta[:-1]])


def _product_or_broadcast(tried: Attempt) -> str | None:
    """Both give the same cost. In Python, pass arrays that watch what is done with them."""
    seen = set()

    class Watcher(np.ndarray):
        def __array_wrap__(self, result: Any, context: Any = None, scalar: bool = False) -> Any:
            ufunc, inputs = context[:2] if context else (None, ())
            square = result.ndim == 2 and len(result) == len(result.T)
            if ufunc is np.multiply and square and result.size > max(map(np.size, inputs)):
                seen.add("broadcast")
            if ufunc is np.log:
                seen.add("cost-matrix-product")
            return result[()] if scalar else result.view(Watcher)

    def watch(values: Values) -> Values:
        return {role: v.view(Watcher) for role, v in values.items() if type(v) is np.ndarray}

    tried.way._replace(form=(*tried.way.form, Convention("", "", watch))).run(tried.probes[0])
    return min(seen, default=None)


WITH_BIAS = _in_either_theta("penalised", np.asarray, _no_bias)
SKIPS_ROW = [
    *_in_either_theta("penalised", _no_first_row, _no_bias),
    *_in_either_theta("penalised", lambda theta: _no_bias(_no_first_row(theta)))[:1],
]
NO_PENALTY = [{"λ": lambda lambda_, m: 0.0, "penalised": list, ANY_FACTOR + " of nothing": list}]
BY_5000 = {
    "J": lambda J, m: J * m / 5000,
    "D": lambda D, m: {l: matrix * m / 5000 for l, matrix in D.items()},
    "λ": lambda lambda_, m: lambda_ * m / 5000,
}
IN_LOOP = {
    "cost": lambda cost, h, Y: _paired(lambda Y, log: Y * log * _shares(len(h.T)))(cost, h, Y),
    "shares": lambda delta: delta * _shares(len(delta.T)),
}

# These two lists are for any cost function, and for one with a hidden layer.
ANY_DEPTH = [
    Mistake(
        "cost-no-penalty", [COST_PENALTY], NO_PENALTY,
        "The cost ignores λ.",
        "J should grow with the squares of the weights. Is that term missing, zero or thrown away?",
    ),
    Mistake(
        "grad-no-penalty", [GRADIENT_PENALTY], NO_PENALTY,
        "The gradient ignores λ.",
        "The penalty is part of J, so its derivative is part of the gradient.",
    ),
    Mistake(
        "cost-penalises-bias", [COST_PENALTY], WITH_BIAS,
        "The cost's penalty includes the bias column.",
        "The first weight of each unit multiplies the bias, and is not regularised.",
    ),
    Mistake(
        "grad-penalises-bias", [GRADIENT_PENALTY], WITH_BIAS,
        "The gradient's penalty is added to the bias column too.",
        "The gradient of each unit's first weight should be the same whatever λ is.",
    ),
    Mistake(
        "grad-penalty-ones", [GRADIENT_PENALTY],
        _in_either_theta("penalised", lambda theta: _no_bias(theta, 1.0), _no_bias),
        "Each bias gradient gains λ/m: the penalty has ones in its bias column.",
        "Ones pad the activations. What should pad a term that must add nothing?",
    ),
    Mistake(
        "hard-coded-size", [COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY], [BY_5000],
        "The code works only with 5,000 examples.",
        "Take every size from the arguments, or from the shape of X.",
    ),
    Mistake(
        "averaged-in-loop", [COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY],
        [IN_LOOP | {"λ": lambda lambda_, m: lambda_ * _shares(m).sum()}],
        "The running sum is divided by m inside the loop over examples.",
        "Early examples get divided again and again. Look at where the loop ends.",
    ),
    Mistake(
        "cost-penalty-scale", [COST_PENALTY], [{ANY_FACTOR: list, "λ": lambda lambda_, m: lambda_}],
        "The cost's penalty is {factor} times what it should be.",
        "Check the factor in front of the sum, and its brackets: a/2*m means (a/2)*m.",
    ),
    Mistake(
        "grad-penalty-scale", [GRADIENT_PENALTY],
        [{ANY_FACTOR: list, "λ": lambda lambda_, m: lambda_}],
        "The gradient's penalty is {factor} times what it should be.",
        "Differentiate the cost's penalty by hand. What becomes of the 2, and of m?",
    ),
    Mistake(
        "cost-not-averaged", [COST], _ways("J", lambda J, m: J * m),
        "The cost is summed over the examples, not averaged.",
        "Listing every example twice should not change J.",
    ),
    Mistake(
        "grad-not-averaged", [GRADIENT], _ways("D", _summed(1, 2), _summed(1), _summed(2)),
        "The gradient is summed over the examples, not averaged.",
        "Each Δ is a sum over the examples, while J is a mean.",
    ),
    Mistake(
        "cost-sign", [COST], _ways("sign", np.negative),
        "The cost has lost its minus sign.",
        "The log of a probability is negative, and a cost should be positive.",
    ),
    Mistake(
        "broadcast", [COST], _ways("cost", _paired(lambda Y, log: Y.sum(axis=1) @ log)),
        "In the cost, a column is broadcast against a row, so labels meet the wrong outputs.",
        "An (m,1) array times an (m,) one is (m,m), as is the product Y · (log H)ᵀ. Print the "
        "shapes in your cost. | A column .* a row is m × m, as is the product Y * log(H)'. Check "
        "the sizes in your cost.",
        _product_or_broadcast,
    ),
    Mistake(
        "output-delta-scaled", [GRADIENT], _ways("δ3", lambda delta, h: delta * sigmoid_slope(h)),
        "The output's error h - y is multiplied by g′(z).",
        "That suits the quadratic cost. With the logarithmic cost, this factor cancels.",
    ),
]  # fmt: skip

HIDDEN_LAYER = [
    Mistake(
        "cost-penalty-skips-row", [COST_PENALTY], SKIPS_ROW,
        "The cost's penalty leaves out the first row of Theta.",
        "A row holds one unit's weights. The biases are the first column: check your index.",
    ),
    Mistake(
        "grad-penalty-skips-row", [GRADIENT_PENALTY],
        [*SKIPS_ROW, *_in_either_theta("penalised", lambda theta: _no_first_row(theta, 1.0))[:1]],
        "The gradient's penalty leaves out the first row of Theta.",
        "A row holds one unit's weights. The biases are the first column: check your index.",
    ),
    Mistake(
        "cost-matrix-product", [COST],
        _ways("cost", _paired(lambda Y, log: Y.sum(axis=0) * log.sum(axis=0))),
        "The cost has a matrix product of Y and log H, so labels meet the wrong outputs.",
        "Each label belongs with one output, so multiply element by element. A column that is "
        "broadcast against a row has the same effect as the product.",
        _product_or_broadcast,
    ),
    Mistake(
        "labels-not-one-hot", [COST, GRADIENT],
        _ways(
            "Y",
            lambda Y, y: Y * y,
            lambda Y, y: Y * (y - 1),
            lambda Y, y: np.ones_like(Y) * y,
            lambda Y, y: np.ones_like(Y) * (y - 1),
        ),
        "The targets hold class numbers where ones and zeros belong.",
        "Print the target of one example. It should be all zeros but for a single 1.",
    ),
    Mistake(
        "sigmoid-on-bias", [COST, GRADIENT], _bias_unit_ways(G1),
        "The hidden layer's bias unit goes through the sigmoid, so it is 0.73 and not 1.",
        "Which comes first, the sigmoid or the column of ones?",
    ),
    Mistake(
        "sigmoid-twice", [GRADIENT], _ways("g′", lambda slope, a: sigmoid_slope(sigmoid(a))),
        "δ2 uses g′(a2) in place of g′(z2), so the sigmoid is applied twice.",
        "sigmoidGradient applies the sigmoid itself. What are you passing to it?",
    ),
    Mistake(
        "no-sigmoid-gradient", [GRADIENT], _ways("g′", lambda slope, a: 1.0),
        "δ2 lacks the factor g′(z2).",
        "On its way back, the error passes through the hidden layer's sigmoid too.",
    ),
    Mistake(
        "wrong-bias-dropped", [GRADIENT],
        [
            {"Θ2 back": lambda theta: np.roll(theta, 1, axis=1)},
            *_ways("δ2", *map(_bias_row_kept, [G1 * (1 - G1), 0.25, 0.0, 1.0])),
        ],
        "Backpropagation drops the last column of Theta2 or δ2, not the first.",
        "Where did you put the bias unit on the way forward?",
    ),
    Mistake(
        "unroll-mismatch", [COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY],
        [
            *_in_either_theta("written", lambda D: D.reshape(D.T.shape).T),
            *_in_either_theta("written", lambda D: D.T.reshape(D.shape)),
            *_in_either_theta("read", lambda theta: theta.T.reshape(theta.shape))[1:],
            *_in_either_theta("read", lambda theta: theta.reshape(theta.T.shape).T)[1:],
        ],
        "The weights are not all read and unrolled in the same order.",
        "Give every reshape, ravel and flatten the same order. Octave's is order='F'. | "
        "Each gradient needs the shape of its Theta, and not the transpose, when you unroll it.",
    ),
]  # fmt: skip
