"""The DATA argument of `train` and `predict`."""

from pathlib import Path
from typing import Any

import numpy as np

from ex4py import load_digits
from ex4py.files import read
from ex4py.files.table import Table


def read_data(path: Path) -> dict[str, Any] | Table | np.ndarray:
    """Read a file. The name `digits` stands for the course's digits, unless a file has it."""
    if str(path) == "digits" and not path.is_file():
        return dict(zip("Xy", load_digits(), strict=True))
    return read(path)
