"""Read a picture of one digit, prepared as MNIST's images were prepared."""

from itertools import product

import numpy as np
from scipy import ndimage

from ex4py.images.ink import find_ink, resized
from ex4py.images.layout import Layout
from ex4py.images.strokes import one_digit

BOX, FRAME = 20, 28  # MNIST fits each digit in a 20-pixel box, within a 28-pixel frame
DETAIL = 4  # we draw this many times larger, and then shrink
STROKES = (0.11, 0.15)  # usual widths of a stroke in MNIST, as shares of the digit's size
SLANTS = (0, 0.15, 0.3)  # MNIST's writers lean to the right
WIDTHS = (0.8, 1, 1.25)
SIZES = (BOX - 2, BOX)


def read_digit(grey: np.ndarray, layout: Layout) -> tuple[int, float]:
    """The digit in (height, width) pixels, and the confidence in it from 0 to 1."""
    chances = layout.chances(as_mnist(one_digit(find_ink(grey)))).mean(axis=0)
    return int(layout.digits[chances.argmax()]), float(chances.max())


def as_mnist(digit: np.ndarray) -> np.ndarray:
    """From cropped ink to (m, 28, 28): the digit as several hands and pens might write it."""
    digit = np.pad(resized(digit, BOX * DETAIL), BOX * DETAIL // 2)
    pens = [_thickened(digit, stroke * BOX * DETAIL) for stroke in STROKES]
    spread = np.cov(np.nonzero(pens[0]))
    upright = spread[0, 1] / spread[0, 0] / 2  # undoes half of the writer's own slant
    hands = [_bent(*way) for way in product(pens, np.add(SLANTS, upright), WIDTHS)]
    return np.array([_framed(*way) for way in product(hands, SIZES)])


def _thickened(ink: np.ndarray, width: float) -> np.ndarray:
    """Widen a pen's fine line, which shrinking would otherwise fade away."""
    solid = ink > 0.45 * ink.max()
    # In a stroke of width w, the distance to the paper averages w/4 + 1/2.
    stroke = 4 * (ndimage.distance_transform_edt(solid)[solid].mean() - 0.5)
    return 1.0 * (ndimage.distance_transform_edt(~solid) <= max(0, width - stroke) / 2)


def _bent(ink: np.ndarray, slant: float, width: float) -> np.ndarray:
    """Lean a digit to the right by `slant`, and stretch it sideways by `width`."""
    matrix, centre = np.array([[1, 0], [slant, 1 / width]]), np.array(ink.shape) / 2
    return ndimage.affine_transform(ink, matrix, centre - matrix @ centre, order=0)


def _framed(ink: np.ndarray, size: int) -> np.ndarray:
    """Shrink a digit to `size`, and centre it by its mass in the (28, 28) frame."""
    small = resized(ink[ndimage.find_objects((ink > 0).astype(int))[0]], size)
    offset = np.array(ndimage.center_of_mass(small)) - FRAME / 2
    return ndimage.affine_transform(
        small, np.eye(2), offset, (FRAME, FRAME), order=1, mode="grid-constant"
    )
