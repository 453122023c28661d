"""Find how a model wants its pixels, and which output is which digit, by trying our own digits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logit, softmax

from ex4py.images.digits import as_examples, load_digits

if TYPE_CHECKING:
    from ex4py.model.network import Network

SIDES = {400: 20, 784: 28}
# The usual values of paper and of ink. The last has MNIST's mean at 0 and its deviation at 1.
RANGES = [(0, 1), (0, 255), (-1, 1), (-0.5, 0.5), (-0.424, 2.821)]
CURE = "Make a model with `ex4py train digits --out digits.mat`."


@dataclass(frozen=True)
class Layout:
    """A way to show pictures to a network. Output `outputs[i]` stands for `digits[i]`."""

    network: Network
    rows_first: bool
    paper: float | np.ndarray  # one value, or one for each input
    ink: float | np.ndarray
    outputs: np.ndarray
    digits: np.ndarray

    def chances(self, images: np.ndarray) -> np.ndarray:
        """For (m, 28, 28) images with ink 1, the chance of each of `digits`, (m, len(digits))."""
        X = _unroll(images, self.network, self.rows_first)
        H = self.network.outputs(self.paper + (self.ink - self.paper) * X)
        if H.shape[1] == 1:  # a single output chooses between two classes
            H = np.hstack([1 - H, H])
        return softmax(logit(H[:, self.outputs].clip(1e-15, 1 - 1e-15)), axis=1)


def find_layout(network: Network) -> Layout:
    """The layout in which a network best reads 500 of our digits. Refuse one that reads none."""
    if network.sizes[0] not in SIDES:
        raise ValueError(
            f"A picture needs a model with 400 or 784 inputs, not {network.sizes[0]}. {CURE}"
        )
    X, y = load_digits(28)
    images, truth = X[::10].reshape(-1, 28, 28).transpose(0, 2, 1), y[::10] % 10
    outputs = np.arange(len(network.classes))
    trials = [
        _try(Layout(network, rows_first, paper, ink, outputs, outputs), images, truth)
        for rows_first in (False, True)
        for paper, ink in _scales(_unroll(images, network, rows_first))
    ]
    _, accuracy, layout = min(trials, key=lambda trial: trial[0])
    if accuracy < (1 + 1 / len(layout.digits)) / 2:  # less than halfway from guessing to perfect
        raise ValueError(
            f"This model does not read digits: it gets {accuracy:.0%} of ours right, in the best "
            f"of the usual layouts of pixels. {CURE}"
        )
    return layout


def _unroll(images: np.ndarray, network: Network, rows_first: bool) -> np.ndarray:
    """From (m, 28, 28) to (m, the network's inputs)."""
    return as_examples(images.transpose(0, 2, 1) if rows_first else images, SIDES[network.sizes[0]])


def _scales(X: np.ndarray) -> list[tuple[float | np.ndarray, float | np.ndarray]]:
    """Values of paper and ink: each range, and each pixel of X standardised, both ways round."""
    mean, deviation = X.mean(axis=0), X.std(axis=0).clip(0.05)
    standard = (-mean / deviation, (1 - mean) / deviation)
    return [
        *RANGES,
        *((ink, paper) for paper, ink in RANGES),
        standard,
        (-standard[0], -standard[1]),
    ]


def _try(layout: Layout, images: np.ndarray, truth: np.ndarray) -> tuple[float, float, Layout]:
    """Match outputs to digits. Return the squared error, the accuracy and the matched layout."""
    from scipy.optimize import linear_sum_assignment

    Y = truth[:, None] == np.arange(10)
    labels = [str(label) for label in layout.network.classes.tolist()]
    if len(labels) >= 10:
        outputs, digits = linear_sum_assignment(layout.chances(images).T @ Y, maximize=True)
    elif all(label.isdecimal() and int(label) <= 10 for label in labels):
        # A few outputs would match some digits by luck, so here the labels must say which.
        outputs, digits = layout.outputs, np.array([int(label) % 10 for label in labels])
    else:
        raise ValueError(f"This model tells {', '.join(labels)} apart, not digits. {CURE}")
    layout = replace(layout, outputs=outputs, digits=digits)
    known = np.isin(truth, digits)
    chances = layout.chances(images[known])
    error = np.mean((chances - Y[known][:, digits]) ** 2)
    return error, np.mean(digits[chances.argmax(axis=1)] == truth[known]), layout
