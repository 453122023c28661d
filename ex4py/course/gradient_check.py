"""Check backpropagation against finite differences."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.core import arguments
from ex4py.course.cost import nnCostFunction
from ex4py.course.weights import debugInitializeWeights, unroll

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

STEP = 1e-4


def computeNumericalGradient(J: Callable[[np.ndarray], Any], theta: ArrayLike) -> np.ndarray:
    """Central differences of J, in the shape of theta. J returns a cost, or (cost, gradient)."""
    point = arguments.floats(theta, "theta")

    def nudged(entry: int, by: float) -> float:
        moved = point.copy()
        moved.flat[entry] += by
        result = J(moved)
        cost = np.asarray(result[0] if isinstance(result, tuple | list) else result)
        if cost.size != 1:
            raise ValueError(f"The cost has shape {cost.shape}. Sum it to a single number.")
        return cost.item()

    slopes = [(nudged(k, STEP) - nudged(k, -STEP)) / (2 * STEP) for k in range(point.size)]
    return np.reshape(slopes, point.shape)


def checkNNGradients(
    lambda_: float = 0, *, costFunction: Callable[..., Any] = nnCostFunction, first_label: int = 1
) -> float:
    """Print the numerical and the analytical gradient of a 3-5-3 network side by side.

    Return their relative difference, which is under 1e-9 when backpropagation is right.
    """
    if callable(lambda_):
        raise ValueError("Pass your function by name: checkNNGradients(costFunction=yours).")
    numerical, analytical = both_gradients(lambda_, costFunction, first_label)
    difference = relative_difference(numerical, analytical)
    rows = (f"{a:14.6e}{b:14.6e}" for a, b in zip(numerical, analytical, strict=True))
    print(f"{'numerical':>14}{'analytical':>14}", "\n".join(rows), sep="\n")
    print(f"Relative difference: {difference:g} (under 1e-9 when backpropagation is right)")
    return difference


def both_gradients(
    lambda_: float, costFunction: Callable[..., Any], first_label: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The numerical and the analytical gradient, each (38,), of the exercise's small network."""
    params = unroll(debugInitializeWeights(5, 3), debugInitializeWeights(3, 5))
    X, y = (
        debugInitializeWeights(5, 2),
        np.array([1, 2, 0, 1, 2]) + arguments.first_label(first_label),
    )

    def J(p: np.ndarray) -> Any:
        return costFunction(p, 3, 5, 3, X.copy(), y.copy(), lambda_)

    result = J(params.copy())
    if not isinstance(result, tuple | list) or len(result) < 2:
        raise ValueError("costFunction must return the cost and the gradient: return J, grad")
    analytical = arguments.params(result[1], [3, 5, 3], "The gradient").flatten()
    return computeNumericalGradient(J, params), analytical


@np.errstate(all="ignore")
def relative_difference(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.linalg.norm(a - b) / np.linalg.norm(a + b))
