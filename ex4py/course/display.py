"""Draw examples as a grid of small pictures."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ex4py.core import arguments

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Drawing(NamedTuple):
    """The matplotlib image, and the array that it shows."""

    image: Any
    array: np.ndarray

    def _ipython_display_(self) -> None:
        """A notebook shows the figure by itself, and needs no numbers above it."""


def displayData(X: ArrayLike, example_width: int | None = None, *, ax: Any = None) -> Drawing:
    """Draw each row of X as a tile, on `ax` or on pyplot's current axes.

    Return the matplotlib image and the array that it shows. In a script, call `plt.show()` next.
    """
    array = display_array(X, example_width)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    ax.set_axis_off()
    return Drawing(ax.imshow(array, cmap="gray", vmin=-1, vmax=1, interpolation="nearest"), array)


def display_array(X: ArrayLike, example_width: int | None = None) -> np.ndarray:
    """The tiles, each scaled to ±1, left to right with a border of -1 around each."""
    X = arguments.examples(np.atleast_2d(arguments.floats(X, "X")))
    m, n = X.shape
    width = round(math.sqrt(n))
    if example_width is not None:
        width = arguments.whole(example_width, "example_width")
    if n % width:
        raise ValueError(
            f"{n} pixels do not fill a tile {width} wide. Pass an example_width that divides {n}, "
            "and leave out any bias column, as in Theta1[:, 1:]."
        )
    largest = abs(X).max(axis=1, keepdims=True)
    if not np.isfinite(largest).all():
        arguments.require_finite(X)
    height, rows = n // width, math.isqrt(m)
    columns = math.ceil(m / rows)

    pixels = np.full((rows * columns, n), -1.0)
    np.divide(X, np.where(largest > 0, largest, 1), out=pixels[:m])
    array = np.full((1 + rows * (height + 1), 1 + columns * (width + 1)), -1.0)
    cells = array[1:, 1:].reshape(rows, height + 1, columns, width + 1)  # a view: tile and border
    cells[:, :-1, :, :-1] = pixels.reshape(rows, columns, width, height).transpose(0, 3, 1, 2)
    return array
