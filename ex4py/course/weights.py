"""Make weight matrices, and move between them and the unrolled vector."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ex4py.core import arguments, parameters

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def randInitializeWeights(
    L_in: ArrayLike,
    L_out: ArrayLike,
    epsilon_init: float = parameters.COURSE_EPSILON,
    *,
    rng: parameters.Seed = None,
) -> np.ndarray:
    """Random weights within ±`epsilon_init`, shape (L_out, 1 + L_in).

    `rng` is a NumPy generator, or a seed for `octave_rng`. The default follows `np.random.seed`.
    """
    sizes = arguments.whole(L_in, "L_in"), arguments.whole(L_out, "L_out")
    arguments.require_trainable(sizes)
    epsilon = arguments.scalar(epsilon_init, "epsilon_init")
    return parameters.random_theta(*sizes, epsilon, parameters.generator(rng))


def debugInitializeWeights(fan_out: ArrayLike, fan_in: ArrayLike) -> np.ndarray:
    """Fixed weights sin(1)/10, sin(2)/10, ..., column by column, shape (fan_out, 1 + fan_in)."""
    sizes = arguments.whole(fan_in, "fan_in", least=0), arguments.whole(fan_out, "fan_out")
    arguments.require_trainable(sizes)
    return parameters.split(np.sin(np.arange(1, parameters.count(sizes) + 1)) / 10, sizes)[0]


def unroll(*Thetas: ArrayLike, order: str = "F") -> np.ndarray:
    """`[Theta1(:); Theta2(:)]`: one 1-D vector of the matrices, each column by column.

    `order="C"` goes row by row, as NumPy does unless it is told otherwise.
    """
    if not Thetas:
        raise ValueError("There is nothing to unroll. Call unroll(Theta1, Theta2).")
    matrices = [arguments.floats(theta, f"Theta{k}") for k, theta in enumerate(Thetas, 1)]
    if any(matrix.ndim > 2 for matrix in matrices):
        raise ValueError("Pass each matrix as its own argument: unroll(*Thetas).")
    return parameters.flatten(matrices, arguments.order(order))


def reroll(nn_params: ArrayLike, layer_sizes: ArrayLike, *, order: str = "F") -> list[np.ndarray]:
    """Undo `unroll`. `reroll(nn_params, [400, 25, 10])` gives new (25, 401) and (10, 26) arrays."""
    sizes = arguments.sizes(layer_sizes, "layer_sizes")
    if len(sizes) < 2:
        raise ValueError("layer_sizes must list every layer, inputs first, as in [400, 25, 10].")
    return parameters.split(
        arguments.params(nn_params, sizes).flatten(), sizes, arguments.order(order)
    )
