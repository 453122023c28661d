"""Train a network of any depth."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.core import arguments, parameters
from ex4py.model import optimizers, scaling
from ex4py.model.network import LOSSES, Network

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_CLASSES = 1000


def train(
    X: ArrayLike,
    y: ArrayLike,
    hidden: ArrayLike = (25,),
    *,
    lambda_: float = 1,
    max_iter: int | None = None,
    method: str = "fmincg",
    loss: str = "cross-entropy",
    rng: Any = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    initial: Network | Sequence[ArrayLike] | None = None,
    scale: bool = False,
    progress: bool | None = None,
) -> Network:
    """Fit a network to X (m, n) and y, and return it with its cost `.history`.

    y holds m labels of any kind, or is one-hot. Labels that are just 0 and 1 get a single output
    unit. `max_iter` is 50 by default; for "sgd" and "adam" it counts passes over the data.
    `initial`, a network or its thetas, takes the place of `hidden` and of random weights.
    `scale=True` standardises the features, inside the network that is returned.
    After Ctrl-C, or if the run diverges, it warns and returns the best weights that it saw.
    """
    arguments.choice(method, optimizers.MINIMIZERS | optimizers.DESCENTS, "method")
    loss_function = arguments.choice(loss, LOSSES, "loss")
    method, rng = method.lower(), parameters.generator(rng)
    max_iter = None if max_iter is None else arguments.whole(max_iter, "max_iter")
    if method in optimizers.MINIMIZERS and (learning_rate, batch_size) != (None, None):
        raise ValueError(
            f"{method} takes no learning rate or batch size. They are for sgd and adam."
        )
    if initial is not None and scale:
        raise ValueError("Given weights already fix the features' scale. Leave out scale=True.")
    start = _random_network(X, y, hidden, rng) if initial is None else initial
    start = start if isinstance(start, Network) else Network(start)
    X, Y = start.training_set(X, y)
    X, thetas = X.astype(float, copy=False), list(start.thetas)

    rescaled = None
    if scale:
        rescaled = scaling.centres_and_spreads(X)
        X = (X - rescaled[0]) / rescaled[1]
    elif method == "adam":
        # Adam learns far sooner from centred features. That moves only the biases, which have no
        # penalty, so the cost is the same function.
        rescaled = X.mean(axis=0), np.ones(X.shape[1])
        X = X - rescaled[0]
        if initial is not None:
            thetas[0] = scaling.fold(thetas[0], -rescaled[0], rescaled[1])

    run = optimizers.Run(
        thetas, X, Y, arguments.scalar(lambda_, "lambda_"), loss_function, progress
    )
    trouble = None
    try:
        if method in optimizers.DESCENTS:
            optimizers.descend(run, method, max_iter, learning_rate, batch_size, rng)
        else:
            optimizers.minimize(run, optimizers.MINIMIZERS[method], max_iter)
        if run.diverged():
            trouble = (
                f"Training diverged: the cost went from {run.first_cost:.4g} to "
                f"{run.last_cost:.4g}. Try a smaller learning rate, or scale the features."
            )
    except KeyboardInterrupt:
        trouble = f"Training was interrupted after {len(run.history)} iterations. Keeping the best."
    if trouble:
        warnings.warn(trouble, stacklevel=2)

    thetas = parameters.split(run.best if trouble else run.params, start.sizes)
    if rescaled:
        thetas[0] = scaling.fold(thetas[0], *rescaled)
    return Network(
        thetas, classes=start.classes, features=start.features, loss=loss, history=run.history
    )


def _random_network(X: ArrayLike, y: ArrayLike, hidden: ArrayLike, rng: Any) -> Network:
    """A network to start from, with an input for each column of X and an output for each class."""
    features = arguments.column_names(X)
    X, y = arguments.examples(X), np.asarray(y)
    if y.ndim == 2 and len(y) == len(X) and y.shape[1] > 1:
        classes = np.arange(1, y.shape[1] + 1)
    elif y.size != len(X):
        raise ValueError(
            f"X has {len(X)} rows but y has shape {y.shape}. Give one label for each row. "
            "If X has a column for each example, pass X.T."
        )
    else:
        classes = _classes(y)
    outputs = 1 if classes.tolist() == [0, 1] else len(classes)
    sizes = [X.shape[1], *arguments.sizes(hidden, "hidden"), outputs]
    arguments.require_trainable(sizes)
    return Network(parameters.random_thetas(sizes, rng), classes=classes, features=features)


def _classes(y: np.ndarray) -> np.ndarray:
    """The different labels, sorted."""
    if y.dtype.kind == "O":
        if len({isinstance(label, str) for label in y.flat}) > 1 or None in y:
            raise ValueError("y mixes text with numbers or missing values. Label every example.")
        y = np.array(y.tolist())
    classes = np.unique(y)
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise ValueError("y holds NaN or Inf. Label those examples, or remove them.")
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"The labels have {len(classes)} different value(s), but a classifier needs from 2 to "
            f"{MAX_CLASSES}. Check that they name each example's class."
        )
    return classes
