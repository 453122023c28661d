"""A network as an object: its weights, and what it makes of examples."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.core import arguments, backprop, objective, parameters
from ex4py.files.model import read_model, write_model
from ex4py.model.labels import Labels
from ex4py.model.scaling import Scaling
from ex4py.model.trace import Trace

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

ACTIVATIONS = {"sigmoid": backprop.sigmoid, "step": lambda z: np.heaviside(z, 0.0)}
LOSSES = {"cross-entropy": backprop.cross_entropy, "quadratic": backprop.quadratic}


class Network:
    """Layers of sigmoid units or, with `activation="step"`, of perceptrons.

    `thetas` has a matrix (units out, 1 + units in) for each layer, bias first. `classes` has the
    label of each output unit, 1..K by default; a single output chooses between two, 0 and 1.
    `features` may name the inputs. `history` is the cost after each iteration of `train`.

    `train` also records its objective, `lambda_` and `scaling`, so that it can go on with it.
    `columns` has a letter for each column of the table that was learnt: x for a feature, y for the
    label, and - for one that was left out.
    """

    def __init__(
        self,
        thetas: Sequence[ArrayLike],
        activation: str = "sigmoid",
        *,
        classes: ArrayLike | None = None,
        features: Sequence[str] | None = None,
        loss: str = "cross-entropy",
        history: ArrayLike = (),
        lambda_: float | None = None,
        scaling: ArrayLike | None = None,
        columns: str | None = None,
    ) -> None:
        arguments.choice(activation, ACTIVATIONS, "activation")
        arguments.choice(loss, LOSSES, "loss")
        self.thetas = [theta.copy("F") for theta in arguments.thetas(thetas)]
        self.activation, self.loss = activation.lower(), loss.lower()
        self.history = np.array(history, dtype=float).ravel()
        self.features = None if features is None else list(features)
        n, K = self.sizes[0], self.sizes[-1]
        self.lambda_ = None if lambda_ is None else arguments.scalar(lambda_, "lambda_")
        self.scaling = None if scaling is None else Scaling(*np.array(scaling, float).reshape(2, n))
        self.columns = columns
        if classes is None:
            classes = np.arange(1, K + 1) if K > 1 else [0, 1]
        self.classes = np.array(classes).ravel()
        if self.classes.dtype.kind == "f" and (self.classes % 1 == 0).all():
            self.classes = self.classes.astype(int)
        if not len(set(self.classes.tolist())) == len(self.classes) == max(K, 2):
            raise ValueError(f"{K} output unit(s) need {max(K, 2)} different classes.")
        if self.features is not None and len(self.features) != n:
            raise ValueError(f"{n} inputs need {n} feature names, not {len(self.features)}.")

    def __repr__(self) -> str:
        return f"<Network {arguments.describe(self.sizes)}, {self.activation}>"

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of units in each layer, such as (400, 25, 10)."""
        return parameters.layer_sizes(self.thetas)

    def outputs(self, X: ArrayLike) -> np.ndarray:
        """The output layer's activations, (m, K), for X of shape (m, n)."""
        X = self._examples(X)
        H = objective.outputs(self.thetas, X, ACTIVATIONS[self.activation])
        if np.isnan(H[0]).any():
            arguments.require_finite(X)
        return H.T

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row of X, (m,): the first largest output, or a single output ≥ 0.5."""
        H = self.outputs(X)
        chosen = H.argmax(axis=1) if H.shape[1] > 1 else (H[:, 0] >= 0.5).astype(int)
        return self.classes[chosen].view(Labels)

    def cost(
        self, X: ArrayLike, y: ArrayLike, lambda_: float = 0, loss: str | None = None
    ) -> float:
        """The regularised cost as `train` counts it: with the network's own loss and scaling."""
        X, Y = self.training_set(X, y)
        loss_function = arguments.choice(loss or self.loss, LOSSES, "loss")
        thetas, lambda_ = self.thetas, arguments.scalar(lambda_, "lambda_")
        scaled = self.scaling.unfold(thetas) if self.scaling else thetas
        penalty, _ = objective.penalty(scaled, len(X), lambda_)
        return objective.cost(thetas, X, Y, 0, loss_function) + penalty

    @np.errstate(all="ignore")
    def trace(self, X: ArrayLike, y: ArrayLike, notation: str = "theta") -> Trace:
        """Every z, a, δ and Δ of one pass, named in the `"theta"` or the `"W"` notation."""
        X, Y = self.training_set(X, y)
        Theta = objective.by_layer(self.thetas)
        return Trace(backprop.backpropagate(Theta, X.astype(float), Y, LOSSES[self.loss]), notation)

    def training_set(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check examples and their classes. Return X (m, n) and the one-hot Y (K, m)."""
        if self.activation == "step":
            raise ValueError(
                "A step network has no cost to descend and cannot be trained: the step's slope is "
                "zero, so there is no gradient. Use Network(network.thetas) for sigmoid units."
            )
        X, K = self._examples(X), self.sizes[-1]
        arguments.require_finite(X)
        if np.size(y) == len(X):
            labels = np.ravel(y)
            matches = labels == self.classes[:, None]
            if not matches.any(axis=0).all():
                raise ValueError(
                    f"y holds {labels[~matches.any(axis=0)].tolist()[0]!r}, which is not among the "
                    f"network's classes, {self.classes.tolist()}. Relabel y with those."
                )
            return X, matches[-K:]  # a single output stands for the second class
        return X, arguments.targets(y, len(X), K)

    def _examples(self, X: Any) -> np.ndarray:
        """X as (m, n). If we and a DataFrame both have names for the columns, they are matched."""
        if self.features and (names := arguments.column_names(X)):
            if missing := [name for name in self.features if name not in names]:
                raise ValueError(f"X lacks the columns {missing}. Rename its columns to match.")
            X = X[self.features]
        return arguments.examples(X, self.sizes[0])

    @property
    def W(self) -> list[np.ndarray]:
        """Each layer's weights without the bias, (units out, units in)."""
        return [theta[:, 1:].copy() for theta in self.thetas]

    @property
    def b(self) -> list[np.ndarray]:
        """Each layer's biases, as a column (units out, 1)."""
        return [theta[:, :1].copy() for theta in self.thetas]

    @classmethod
    def from_W_b(
        cls, W: Sequence[ArrayLike], b: Sequence[ArrayLike], activation: str = "sigmoid"
    ) -> Network:
        """Build a network from the deep-learning course's lists [W1, W2, ...] and [b1, b2, ...]."""
        matrices = [np.atleast_2d(arguments.floats(w, "W")) for w in W]
        biases = [arguments.floats(bias, "b").reshape(-1, 1) for bias in b]
        if [len(w) for w in matrices] != [len(bias) for bias in biases]:
            raise ValueError(
                "Each W must be (units out, units in), with one bias for each row. W has shapes "
                f"{[w.shape for w in matrices]} and b has lengths {[len(v) for v in biases]}."
            )
        return cls([np.hstack(pair) for pair in zip(biases, matrices, strict=True)], activation)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a MAT file with Theta1, Theta2, ... and the rest of the network."""
        write_model(path, **vars(self))

    @classmethod
    def load(cls, path: str | PathLike[str], *more: str | PathLike[str]) -> Network:
        """Read a saved network, or weights from one file or from a file for each Theta."""
        fields = read_model([path, *more])
        try:
            return cls(**fields)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
