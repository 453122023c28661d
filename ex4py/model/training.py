"""Train a network of any depth."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ex4py.core import arguments, objective, parameters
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
    lambda_: float | None = None,
    max_iter: int | None = None,
    method: str = "fmincg",
    loss: str | None = None,
    rng: parameters.Seed = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    initial: Network | Sequence[ArrayLike] | None = None,
    scale: bool | None = None,
    progress: bool | None = None,
) -> Network:
    """Fit a network to X (m, n) and y, and return it with its cost `.history`.

    y holds m labels of any kind, or is one-hot. Labels that are just 0 and 1 get a single output
    unit. `max_iter` is 50, and up to 200 for small data; "sgd" and "adam" count passes instead.
    λ is m / 1000, at most 1, and features that need it are standardised, inside the network.
    `initial`, a network or its thetas, takes the place of `hidden` and of random weights. A trained
    network goes on with its own λ, loss and scaling.
    After Ctrl-C, or if the run diverges, it warns and returns the best weights that it saw.
    """
    arguments.choice(method, {**optimizers.MINIMIZERS, **optimizers.DESCENTS}, "method")
    method, rng = method.lower(), parameters.generator(rng)
    max_iter = None if max_iter is None else arguments.whole(max_iter, "max_iter")
    if method in optimizers.MINIMIZERS and (learning_rate, batch_size) != (None, None):
        raise ValueError(
            f"{method} takes no learning rate or batch size. They are for sgd and adam."
        )
    start = _random_network(X, y, hidden, rng) if initial is None else initial
    start = start if isinstance(start, Network) else Network(start)
    X, Y = start.training_set(X, y)

    loss = start.loss if loss is None else loss
    if lambda_ is None:  # the course's λ = 1 suits thousands of examples, but smothers a few
        lambda_ = min(1, len(X) / 1000) if start.lambda_ is None else start.lambda_
    lambda_ = arguments.scalar(lambda_, "lambda_")
    scaler = start.scaling if start.scaling and scale is None else scaling.choose(X, scale)
    if method == "adam":
        # Adam learns far sooner from centred features. That moves only the biases, which have no
        # penalty, so the cost is the same function.
        scaler = scaler._replace(centre=X.mean(axis=0, dtype=float))
    thetas = start.thetas if initial is None else scaler.unfold(start.thetas)

    loss_function = arguments.choice(loss, LOSSES, "loss")
    run = optimizers.Run(thetas, scaler.apply(X), Y, lambda_, loss_function, progress)
    try:
        if method in optimizers.DESCENTS:
            optimizers.descend(run, method, max_iter, learning_rate, batch_size, rng)
        else:
            # The exercise's 50 iterations, and more where there is less data to make them slow.
            optimizers.minimize(run, method, max_iter or min(max(10**8 // X.size, 50), 200))
        trouble = _trouble(run)
    except KeyboardInterrupt:
        trouble = f"Training was interrupted after {len(run.history)} iterations. Keeping the best."
    if trouble:
        warnings.warn(trouble, stacklevel=2)

    # Near a minimum, the noise of sgd's batches can leave it a little above where it began.
    params = run.best if trouble or run.last_cost > run.first_cost else run.params
    return Network(
        scaler.fold(parameters.split(params, start.sizes)),
        classes=start.classes,
        features=start.features,
        loss=loss,
        history=run.history,
        lambda_=lambda_,
        scaling=scaler,
        columns=start.columns,
    )


def _trouble(run: optimizers.Run) -> str | None:
    """Why a finished run is of no use, if it is not."""
    if run.diverged():
        return (
            f"Training diverged: the cost went from {run.first_cost:.4g} to "
            f"{run.last_cost:.4g}. Try a smaller learning rate, or scale the features."
        )
    H, Y = objective.outputs(parameters.split(run.best, run.sizes), run.X), run.Y
    if len(Y) == 1:
        H, Y = np.vstack([H, 1 - H]), np.vstack([Y, ~Y])
    right = Y[H.argmax(axis=0), np.arange(len(run.X))].mean()
    if right <= Y.mean(axis=1).max():
        return (
            f"Training ended at {right:.1%} accuracy, no better than always giving the commonest "
            "class. Try a smaller λ, more iterations or more hidden units, and check the labels."
        )
    return None


def _random_network(
    X: ArrayLike, y: ArrayLike, hidden: ArrayLike, rng: parameters.Generator
) -> Network:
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
    if len({unicodedata.normalize("NFC", str(label)) for label in classes}) < len(classes):
        raise ValueError(
            "y has one label in two Unicode spellings. Pass each through "
            "unicodedata.normalize('NFC', label)."
        )
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"The labels have {len(classes)} different value(s), but a classifier needs from 2 to "
            f"{MAX_CLASSES}. Check that they name each example's class."
        )
    return classes
