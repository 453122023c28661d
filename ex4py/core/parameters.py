"""Weights: unrolled into one vector, rolled back into matrices, and drawn at random."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

if TYPE_CHECKING:
    Generator = np.random.Generator | np.random.RandomState
    Seed = Generator | int | None

Order = Literal["F", "C"]

COURSE_SIZES = (400, 25, 10)
COURSE_EPSILON = 0.12


def count(sizes: Sequence[int]) -> int:
    """The number of weights, biases included, in a network with these layer sizes."""
    return _places(*sizes)[-1][1]


def layer_sizes(thetas: Sequence[np.ndarray]) -> tuple[int, ...]:
    """The number of units in each layer, inputs first, without the bias units."""
    return (thetas[0].shape[1] - 1, *(len(theta) for theta in thetas))


def flatten(thetas: Iterable[np.ndarray], order: Order = "F") -> np.ndarray:
    """The matrices one after another, each column by column: `[Theta1(:); Theta2(:)]`.

    With the order "C", each goes row by row.
    """
    return np.concatenate([theta.ravel(order) for theta in thetas])


def split(params: np.ndarray, sizes: Sequence[int], order: Order = "F") -> list[np.ndarray]:
    """Undo `flatten`. Each matrix is a view of `params`, (units out, 1 + units in)."""
    places = _places(*sizes)
    return [params[start:stop].reshape(shape, order=order) for start, stop, shape in places]


@lru_cache(64)
def _places(*sizes: int) -> list[tuple[int, int, tuple[int, int]]]:
    """Where each matrix starts and stops in the unrolled vector, and its shape."""
    places, start = [], 0
    for units_in, units_out in pairwise(sizes):
        stop = start + units_out * (1 + units_in)
        places.append((start, stop, (units_out, 1 + units_in)))
        start = stop
    return places


def octave_rng(seed: int) -> np.random.RandomState:
    """A generator that draws what Octave's `rand` draws after `rand('state', seed)`."""
    if not (isinstance(seed, int | float | np.number) and 0 <= seed < 2**32 and seed % 1 == 0):
        raise ValueError(f"The seed must be a whole number from 0 to 2**32 - 1, not {seed!r}.")
    return np.random.RandomState([int(seed)])  # without the list, it is another stream


def generator(rng: Seed) -> Generator:
    """What an `rng` argument stands for: NumPy's global generator, a seed's, or itself."""
    if rng is None:
        return cast("Generator", np.random)  # the module has the same methods
    return cast("Generator", rng) if hasattr(rng, "permutation") else octave_rng(rng)


def random_theta(units_in: int, units_out: int, epsilon: float, rng: Generator) -> np.ndarray:
    """Uniform weights in ±epsilon, (units_out, 1 + units_in), drawn column by column."""
    return rng.random((1 + units_in, units_out)).T * 2 * epsilon - epsilon


def random_thetas(sizes: Sequence[int], rng: Generator) -> list[np.ndarray]:
    """Starting weights: the exercise's ε for its own network, else √6 / √(units in + units out)."""
    thetas = []
    for units_in, units_out in pairwise(sizes):
        epsilon = (6 / (units_in + units_out)) ** 0.5
        if tuple(sizes) == COURSE_SIZES:
            epsilon = COURSE_EPSILON
        thetas.append(random_theta(units_in, units_out, epsilon, rng))
    return thetas
