"""Pick out the strokes of one digit, from among specks and scraps of the background."""

import numpy as np
from scipy import ndimage

from ex4py.images.ink import edge, middle

FAINTEST = 0.05  # the least contrast that counts as ink, where black on white is 1
SMALLEST = 0.04  # the least size of a digit, as a share of the picture's longer side
BLANK = "it looks blank. Draw one large digit, in a colour that stands out"

Box = tuple[slice, slice]


def one_digit(ink: np.ndarray) -> np.ndarray:
    """Crop (height, width) ink to its digit, with 1 for full ink. Refuse none, or several."""
    # Twice, since the darkest ink may be a scrap of the desk, and the digit far fainter.
    blots, weights = _blots(ink, max(FAINTEST, 0.15 * ink.max()))
    full = np.quantile(ink[blots == weights.argmax()], 0.9)
    blots, weights = _blots(ink, max(FAINTEST, 0.33 * full))
    if full < 1.5 * FAINTEST or _is_speck(blots == weights.argmax()):
        raise ValueError(BLANK)

    kept, box = _gather(blots, weights)
    height, width = _size(box)
    if len(kept) > 10 or weights[kept].sum() < 0.65 * weights.sum():
        raise ValueError("it holds too many marks. Crop it to one digit")
    if width > 1.6 * height:
        raise ValueError("what it holds is too wide for one digit. Crop it to one, upright")
    return (ink * np.isin(blots, kept) / full)[box].clip(0, 1)


def _blots(ink: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Number the patches of ink from 1, and weigh each, counting most what is near the middle."""
    inked = ink > threshold  # small gaps are bridged, but not sideways, where the next digit is
    blots = inked * ndimage.label(ndimage.maximum_filter(inked, (9, 1)), np.ones((3, 3)))[0]
    weights = np.bincount(blots.ravel(), (ink**2 * middle(ink) * inked).ravel())
    # What comes in from the edge is background, unless it reaches the middle: a tight crop.
    weights[np.setdiff1d(edge(blots), blots[middle(ink) > 0.4])] = 0
    if not weights.any():
        raise ValueError(BLANK)
    return blots, weights


def _is_speck(blot: np.ndarray) -> bool:
    """Whether a (height, width) mask is too small for a stroke, or about as thick as it is long."""
    cropped = blot[ndimage.find_objects(blot.astype(int))[0]]
    thickness = 2 * ndimage.distance_transform_edt(np.pad(cropped, 1)).max()
    return max(cropped.shape) < max(SMALLEST * max(blot.shape), 1.5 * thickness)


def _gather(blots: np.ndarray, weights: np.ndarray) -> tuple[list[int], Box]:
    """The numbers of the heaviest blot and of those that belong with it, and the box round them."""
    boxes: dict[int, Box] = dict(enumerate(ndimage.find_objects(blots), 1))
    main, *others = (k for k in np.argsort(-weights) if weights[k] > weights.max() / 40)
    kept, box = [main], boxes[main]
    for k in sorted(others, key=lambda k: _gap(boxes[main], boxes[k])):
        is_near = _gap(box, boxes[k]) < 0.25 * max(_size(box))
        is_rival = weights[k] > weights[main] / 4 and _size(boxes[k])[0] > 0.7 * _size(box)[0]
        if _side_by_side(box, boxes[k]) or (is_rival and not is_near):
            raise ValueError("it seems to hold several digits. Crop it to one")
        if is_near:
            kept, box = [*kept, k], _around(box, boxes[k])
    return kept, box


def _size(box: Box) -> list[int]:
    return [side.stop - side.start for side in box]


def _around(a: Box, b: Box) -> Box:
    spans = [slice(min(p.start, q.start), max(p.stop, q.stop)) for p, q in zip(a, b, strict=True)]
    return spans[0], spans[1]


def _overlap(a: Box, b: Box) -> np.ndarray:
    """The rows and the columns that two boxes share, negative for a gap."""
    return np.add(_size(a), _size(b)) - _size(_around(a, b))


def _gap(a: Box, b: Box) -> int:
    return -_overlap(a, b).min()


def _side_by_side(a: Box, b: Box) -> bool:
    """Whether two marks stand as digits do in a number: level, of like height, and apart."""
    (rows, columns), heights, widths = _overlap(a, b), *np.transpose([_size(a), _size(b)])
    # The halves of a broken 0 or 4 are level too, but they are close, and narrow even together.
    spread = columns < -0.12 * heights.max() or widths.sum() - columns > heights.max()
    return rows > 0.55 * heights.max() and columns < 0.3 * widths.min() and spread
