"""A picture as grey pixels, upright."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, JpegImagePlugin, features

from ex4py.files import values

MAX_PIXELS = 120_000_000
MAX_JPEG_PIXELS = 250_000_000  # phones take 200 million, and a JPEG shrinks as it is unpacked
WORKING_SIDE = 1000


def read_picture(data: bytes) -> np.ndarray:
    """Return (height, width) values from 0 (black) to 1 (white), at most 1000 a side."""
    with values.parsing(), warnings.catch_warnings(action="ignore"):
        image = _open(data)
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


def _open(data: bytes) -> Image.Image:
    """Read the header only, and refuse what is too large or of a kind that Pillow lacks."""
    is_jpeg = data.startswith(b"\xff\xd8\xff")
    limit = MAX_JPEG_PIXELS if is_jpeg else MAX_PIXELS
    too_large = values.Refused(
        f"it is a picture of more than {limit // 10**6} megapixels. Crop it or save a smaller copy"
    )
    try:
        # Image.open has a limit of its own, which is lower than ours for a JPEG.
        image = (JpegImagePlugin.JpegImageFile if is_jpeg else Image.open)(io.BytesIO(data))
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        if data[4:8] == b"ftyp":
            _refuse_by_brand(data[8 : int.from_bytes(data[:4])])
        raise values.damaged("it is no picture that Pillow knows") from None
    if image.width * image.height > limit:
        raise too_large
    return image


def _refuse_by_brand(brands: bytes) -> None:
    """HEIC, AVIF and videos share one container, which opens with a list of brands."""
    if b"avif" in brands or b"avis" in brands:
        if "avif" not in features.get_supported_modules():
            raise values.Refused(
                "it is an AVIF picture, which this Pillow cannot open. "
                "Run `pip install --upgrade pillow`, or save it as JPEG or PNG"
            )
    elif any(brand in brands for brand in (b"hei", b"hev", b"mif1")):
        raise values.Refused(
            "it is a HEIC photo, which Pillow cannot open. Export it as JPEG or PNG, "
            "or on an iPhone choose Settings > Camera > Formats > Most Compatible"
        )
    else:
        raise values.Refused(
            "it is a video, a recording or a raw photo. Save one picture as JPEG or PNG"
        )
