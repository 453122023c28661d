"""Prepare a picture of one digit as MNIST's images were prepared."""

import numpy as np
from PIL import Image
from scipy import ndimage

BOX, FRAME = 20, 28  # MNIST fits each digit in a 20-pixel box, within a 28-pixel frame
STROKE = 0.11  # the thinnest usual stroke in MNIST, as a share of the digit's size
FAINT = 0.2  # ink below this share of the darkest is the paper's grain


def as_mnist(grey: np.ndarray) -> np.ndarray:
    """From grey pixels of any size to (28, 28): ink 1, paper 0, centred by its mass."""
    ink = _thicken(_crop(_ink(grey)))
    height, width = (max(1, round(side * BOX / max(ink.shape))) for side in ink.shape)
    small = np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.LANCZOS))
    small = (small / small.max()).clip(0, 1)
    centre = np.array(ndimage.center_of_mass(small))
    top, left = np.round(FRAME / 2 - centre).clip(0, FRAME - np.array(small.shape)).astype(int)
    frame = np.zeros((FRAME, FRAME))
    frame[top : top + height, left : left + width] = small
    return frame


def _ink(grey: np.ndarray) -> np.ndarray:
    """How far each pixel stands out from the paper around it, from 0 to 1."""
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    smooth = ndimage.gaussian_filter(grey, max(grey.shape) / 700)
    # An opening wipes out light strokes and a closing dark ones, which leaves the paper's shading.
    window = max(grey.shape) // 2 | 1
    padded, inside = np.pad(smooth, window, mode="edge"), (slice(window, -window),) * 2
    light = smooth - ndimage.grey_opening(padded, window)[inside]
    dark = ndimage.grey_closing(padded, window)[inside] - smooth
    is_light = (light * (smooth - paper)).sum() > (dark * (paper - smooth)).sum()
    ink = light if is_light else dark
    ink = ink - np.median(ink) * (np.median(ink) < ink.max() / 3)
    if ink.max() < 0.05:
        raise ValueError("it looks blank. Draw one digit, in a colour that stands out")
    ink /= ink.max()
    return np.where(ink > FAINT, ink, 0).astype(np.float32)


def _crop(ink: np.ndarray) -> np.ndarray:
    """Cut down to the digit's strokes, leaving out specks."""
    blots, _ = ndimage.label(ink, np.ones((3, 3)))
    masses = np.bincount(blots.ravel(), ink.ravel())
    ink = ink * (masses > masses.max() / 12)[blots]
    return ink[ndimage.find_objects((ink > 0).astype(int))[0]]


def _thicken(ink: np.ndarray) -> np.ndarray:
    """Widen a pen's fine line, which shrinking would otherwise fade away."""
    solid = np.pad(ink > 0.5, 1)
    # In a stroke of width w, the distance to the paper averages w/4 + 1/2.
    stroke = 4 * (ndimage.distance_transform_edt(solid)[solid].mean() - 0.5) if solid.any() else 1
    extra = int((STROKE * max(ink.shape) - stroke) / 2)
    if extra < 1:
        return ink
    distance = ndimage.distance_transform_edt(np.pad(ink < 0.35, extra, constant_values=True))
    return (distance <= extra).astype(np.float32)
