"""What the exercise asks for: the sigmoid, the cost with its gradient, and predictions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.core import arguments, backprop, objective
from ex4py.model.network import Network

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def sigmoid(z: ArrayLike) -> Any:
    """g(z) = 1 / (1 + e^-z), element by element, in the shape of z."""
    return _elementwise(backprop.sigmoid, z)


def sigmoidGradient(z: ArrayLike) -> Any:
    """g'(z) = g(z) (1 - g(z)), element by element, in the shape of z."""
    # g' is even, and on the negative side 1 - g(z) loses no digits.
    return _elementwise(lambda z: backprop.sigmoid_slope(backprop.sigmoid(-abs(z))), z)


@np.errstate(all="ignore")
def _elementwise(function: backprop.Activation, z: ArrayLike) -> Any:
    array = arguments.floats(z, "z")
    result = function(np.atleast_1d(array)).reshape(array.shape)
    # Code that is written for np.matrix relies on `*` staying the matrix product.
    return result.view(np.matrix) if isinstance(z, np.matrix) else result[()]


def nnCostFunction(
    nn_params: ArrayLike,
    input_layer_size: ArrayLike,
    hidden_layer_size: ArrayLike,
    num_labels: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    lambda_: ArrayLike = 0,
    *,
    order: str = "F",
    first_label: int = 1,
) -> tuple[float, np.ndarray]:
    """Return the regularised cost J and its gradient, in the shape of `nn_params`.

        J    = 1/m Σ [-Y log h - (1 - Y) log(1 - h)]  +  λ/2m Σ Θ²
        grad = 1/m Δ  +  λ/m Θ             where Θ leaves out the bias columns

    This function checks its arguments. ex4py/core/backprop.py works out h, δ and Δ, line by line.

    `nn_params` is `unroll(Theta1, Theta2, ...)`. `hidden_layer_size` is a number or a list of
    them. X is (m, input_layer_size). y holds m labels in 1..num_labels, or is one-hot; with
    `num_labels=1` it holds 0 and 1. For code that unrolls row by row, or counts its labels from 0,
    pass `order="C"` or `first_label=0`.
    """
    sizes = (
        arguments.whole(input_layer_size, "input_layer_size"),
        *arguments.sizes(hidden_layer_size, "hidden_layer_size"),
        arguments.whole(num_labels, "num_labels"),
    )
    params = arguments.params(nn_params, sizes)
    X = arguments.examples(X, sizes[0])
    Y = arguments.targets(y, len(X), sizes[-1], arguments.first_label(first_label))
    lambda_ = arguments.scalar(lambda_, "lambda_")

    J, grad = objective.cost_and_gradient(
        params.ravel(), sizes, X, Y, lambda_, order=arguments.order(order)
    )
    # A NaN or Inf in the parameters shows in J, and one in X in the gradient.
    if not math.isfinite(J) or np.count_nonzero(np.isfinite(grad)) < grad.size:
        arguments.require_finite(X)
        if not np.isfinite(params).all():
            return math.nan, np.full(params.shape, math.nan)
    return J, grad.reshape(params.shape)


def predict(*Thetas_and_X: ArrayLike, first_label: int = 1, **named: ArrayLike) -> np.ndarray:
    """`predict(Theta1, ..., ThetaL, X)`: the label in 1..K of each row of X, shape (m,).

    A tie goes to the first label. With one output unit, the label is 1 from 0.5 up and else 0.
    `first_label=0` gives 0..K-1.
    """
    given = len(Thetas_and_X)
    expected = [*(f"Theta{k}" for k in range(given + 1, given + len(named))), "X"][: len(named)]
    if given + len(named) < 2 or named.keys() != set(expected):
        raise TypeError("Call predict(Theta1, Theta2, X), with one Theta for each layer.")
    values = [*Thetas_and_X, *(named[name] for name in expected)]
    network = Network(values[:-1])
    network.classes -= (1 - arguments.first_label(first_label)) * (network.sizes[-1] > 1)
    return network.predict(values[-1])
