"""Exercise 3: logistic regression, which is a network with no hidden layer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ex4py.core import arguments, backprop, objective, threads
from ex4py.course.cost import nnCostFunction, predict
from ex4py.model.optimizers import Run, minimize

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def lrCostFunction(
    theta: ArrayLike, X: ArrayLike, y: ArrayLike, lambda_: ArrayLike = 0
) -> tuple[float, np.ndarray]:
    """Return the regularised logistic cost and its gradient, in the shape of theta.

    theta has n + 1 values, X is (m, n + 1) with its column of ones, and y holds 0 and 1.
    """
    theta, X = arguments.floats(theta, "theta"), arguments.numbers(X, "X")
    if X.ndim == 2 and X.shape[1] == theta.size - 1:
        raise ValueError(
            f"theta has {theta.size} values but X has {X.shape[1]} columns. "
            "lrCostFunction needs X with its column of ones: np.c_[np.ones(len(X)), X]."
        )
    # Octave uses X's first column whatever it holds. So treat it as an input, with a bias of zero,
    # and then take its weight back out of the penalty.
    X, lambda_ = arguments.examples(X, theta.size), arguments.scalar(lambda_, "lambda_")
    J, grad = nnCostFunction(np.append(0.0, theta), theta.size, [], 1, X, y, 0)
    penalty, D = objective.penalty([theta.reshape(1, -1)], len(X), lambda_)
    return J + penalty, (grad[1:] + D[1]).reshape(theta.shape)


def oneVsAll(
    X: ArrayLike,
    y: ArrayLike,
    num_labels: ArrayLike,
    lambda_: ArrayLike = 0,
    *,
    first_label: int = 1,
) -> np.ndarray:
    """Train one classifier for each label, by 50 iterations of `fmincg` from zeros.

    X is (m, n), without ones. The result, (num_labels, n + 1), has a row for each label in turn.
    """
    X = arguments.examples(X).astype(float, copy=False)
    Y = arguments.targets(
        y, len(X), arguments.whole(num_labels, "num_labels"), arguments.first_label(first_label)
    )
    arguments.require_finite(X)
    all_theta, lambda_ = np.zeros((len(Y), X.shape[1] + 1)), arguments.scalar(lambda_, "lambda_")

    def fit(start: int, stop: int) -> None:
        for k in range(start, stop):
            run = Run([all_theta[[k]]], X, Y[[k]], lambda_, backprop.cross_entropy, progress=False)
            minimize(run, "fmincg", 50)
            all_theta[k] = run.params

    if X.size < threads.SMALL_JOB:  # too little to share out by rows, so share the classifiers
        threads.spread(fit, lambda a, b: None, len(Y))
    else:
        fit(0, len(Y))
    return all_theta


def predictOneVsAll(all_theta: ArrayLike, X: ArrayLike, *, first_label: int = 1) -> np.ndarray:
    """The label in 1..K whose classifier is surest of each row of X, shape (m,)."""
    return predict(all_theta, X, first_label=first_label)
