"""Tell ink from paper: ink is what is neither broad, as shade and desks are, nor ruled."""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 480  # every picture is brought to this size, so that lengths below can be in pixels
BROAD = 201  # no stroke is this wide
USUAL = 55  # few strokes are this wide
FINE = 17  # no ruled line is this wide
COARSE = 3  # ruled lines are sought in blocks of this many pixels a side


def find_ink(grey: np.ndarray) -> np.ndarray:
    """From grey pixels of any size to each one's contrast with its paper, 480 on the long side."""
    grey = ndimage.gaussian_filter(resized(grey, SIDE), 0.7).clip(0, 1)
    if _evidence(1 - grey) > 3 * _evidence(grey):  # light ink is rare, so it needs a clear case
        grey = 1 - grey
    paper = _paper(grey, BROAD)
    light = (paper + 0.01) / (paper[middle(paper) > 0.5].max() + 0.01)
    sheet = ndimage.minimum_filter(light, 7) > 0.4  # what is darker than a shadow is the desk
    ink = (paper - grey) / light * sheet
    ink = (ink - np.quantile(ink, 0.4)).clip(0)  # the paper's grain
    ruled = ink < 1.5 * np.maximum(_rules(ink), _rules(ink.T).T)
    # A stroke that was cut along with a line is joined up again.
    return np.where(ruled, np.minimum(ink, ndimage.grey_closing(ink * ~ruled, FINE)), ink)


def resized(pixels: np.ndarray, side: int) -> np.ndarray:
    """Scale (height, width) pixels until the longer is `side`."""
    height, width = (max(1, round(n * side / max(pixels.shape))) for n in pixels.shape)
    image = Image.fromarray(pixels.astype(np.float32))
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))


def middle(pixels: np.ndarray) -> np.ndarray:
    """A weight for each of (height, width) pixels: 1 in the middle, and nearly 0 at the edge."""
    return np.outer(*(np.hanning(n + 2)[1:-1] for n in pixels.shape))


def edge(pixels: np.ndarray) -> np.ndarray:
    """The outermost few rows and columns of (height, width) pixels, as one vector."""
    return np.concatenate([pixels[:4], pixels[-4:], pixels.T[:4], pixels.T[-4:]], axis=None)


def _paper(grey: np.ndarray, width: int) -> np.ndarray:
    """The picture without its dark marks of less than `width`, which a closing wipes out."""
    paper = ndimage.grey_closing(np.pad(grey, width, mode="edge"), width)
    return paper[width:-width, width:-width]


def _evidence(grey: np.ndarray) -> float:
    """The case for dark ink: light paper, and strong dark strokes near the middle."""
    # The gaps between light strokes are dark marks too, but they are like most of what is near.
    near = _enlarged(ndimage.median_filter(grey[::5, ::5], 15, mode="nearest"), 5, grey.shape)
    strokes = (np.minimum(_paper(grey, USUAL), near) - grey).clip(0)
    paper = (np.median(grey) + np.median(edge(grey))) / 2
    return (0.3 + (strokes**3 * middle(grey) ** 2).sum()) * (0.02 + paper) ** 1.5


def _rules(ink: np.ndarray) -> np.ndarray:
    """At each pixel, the strength of any ruled line through it that is within 45° of level."""
    fine = ink - ndimage.grey_opening(ink, (FINE, 1))
    blocks = ndimage.maximum_filter(fine, (2 * COARSE, COARSE))[::COARSE, ::COARSE]
    height, width = blocks.shape
    columns, slopes = np.arange(width), np.linspace(-1, 1, 81)
    # The row that each straight line has reached in each column: (slopes, lines, columns).
    rise = np.outer(slopes, columns - width / 2).round().astype(int)
    rows = (np.arange(height)[:, None] + rise[:, None]).clip(-1, height) + 1
    along = np.sort(np.pad(blocks, ((1, 1), (0, 0)))[rows, columns])

    # A line is ruled if it crosses the whole picture, or half of it in the company of more
    # parallel lines than a digit has.
    strength, half = along[..., width // 50], along[..., width // 2]
    across = half[(half**2).sum(axis=1).argmax()]
    lines, count = ndimage.label(across > max(0.01, across.max() / 4))
    if count > 3:
        usual = np.median(ndimage.maximum(across, lines, range(1, count + 1)))
        strength = np.maximum(strength, half.clip(0, 1.3 * usual))

    found = np.zeros((height + 2, width), ink.dtype)
    for line_rows, line_strength in zip(rows, strength, strict=True):
        found[line_rows, columns] = np.maximum(found[line_rows, columns], line_strength[:, None])
    return _enlarged(ndimage.maximum_filter(found[1:-1], 3), COARSE, ink.shape)


def _enlarged(blocks: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    return blocks.repeat(factor, axis=0).repeat(factor, axis=1)[: shape[0], : shape[1]]
