"""`ex4py predict` on pictures: the digit in each."""

import sys
import warnings
from pathlib import Path

import numpy as np

from ex4py import Network
from ex4py.display.escaping import printable
from ex4py.files import read
from ex4py.images.handwriting import read_digit
from ex4py.images.layout import Layout, find_layout


def read_pictures(network: Network, paths: list[Path]) -> int:
    """Print each picture's digit, and return the exit status."""
    layout, status = find_layout(network), 0
    if len(layout.digits) < 10:
        known = ", ".join(map(str, sorted(layout.digits)))
        warnings.warn(f"this model knows only the digits {known}.", stacklevel=1)
    for path in paths:
        try:
            digit, confidence = _read(path, layout)
        except (ValueError, OSError) as error:
            if len(paths) == 1:
                raise
            # The mark keeps each later digit on its own picture's line.
            line, note, status = "?", f"ex4py: error: {error}", 2
        else:
            line, note = str(digit), f"{path}: {digit}, with confidence {confidence:.0%}"
        print(line, flush=True)
        print(printable(note), file=sys.stderr)
    return status


def _read(path: Path, layout: Layout) -> tuple[int, float]:
    content = read(path)
    if not isinstance(content, np.ndarray):
        raise ValueError(f"{path} is not a picture. Give it to `ex4py predict` by itself.")
    try:
        return read_digit(content, layout)
    except ValueError as error:
        raise ValueError(f"Cannot find a digit in {path}: {error}.") from None
