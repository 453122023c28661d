"""A picture as grey pixels, upright."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from ex4py.files import values

MAX_PIXELS = 120_000_000
WORKING_SIDE = 1000


def read_picture(data: bytes) -> np.ndarray:
    """Return (height, width) values from 0 (black) to 1 (white), at most 1000 a side."""
    with values.parsing(), warnings.catch_warnings(action="ignore"):
        image: Image.Image = Image.open(io.BytesIO(data))
        if image.width * image.height > MAX_PIXELS:
            raise values.Refused(f"it passes the limit of {MAX_PIXELS:,} pixels. Shrink it")
        image.draft("L", (WORKING_SIDE, WORKING_SIDE))
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):  # more than 8 bits, which convert() would clip
            deep = np.asarray(image, dtype=float)
            image = Image.fromarray((255 * deep / max(deep.max(), 1e-9)).astype(np.uint8))
        image = image.convert("RGBA").convert("LA")
        image.thumbnail((WORKING_SIDE, WORKING_SIDE))
    grey, opacity = np.moveaxis(np.asarray(image) / 255, -1, 0)
    if opacity.mean() > 0.5:  # transparent margins take the colour of the paper
        paper = np.median(grey[opacity > 0.5])
    else:  # only the ink is opaque: lay it on a contrasting paper
        paper = float((grey * opacity).sum() < opacity.sum() / 2)
    return grey * opacity + paper * (1 - opacity)
