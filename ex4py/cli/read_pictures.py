"""`ex4py predict` on pictures: the digit in each."""

from pathlib import Path

import numpy as np

from ex4py import Network
from ex4py.files.dataset import label_text
from ex4py.files.escaping import printable
from ex4py.images.digits import as_examples


def read_pictures(network: Network, paths: list[Path], first: np.ndarray) -> int:
    """Print each picture's digit, and return the exit status. `first` is the first one's pixels."""
    print(printable(_read_digit(network, first, paths[0])))
    return 0


def _read_digit(network: Network, grey: np.ndarray, path: Path) -> str:
    from ex4py.images.handwriting import as_mnist

    side = {400: 20, 784: 28}.get(network.sizes[0])
    if side is None:
        raise ValueError(
            f"A picture needs a model with 400 or 784 inputs, not {network.sizes[0]}. "
            "Make one with `ex4py train digits --out digits.mat`."
        )
    try:
        image = as_mnist(grey)
    except ValueError as error:
        raise ValueError(f"Cannot find a digit in {path}: {error}.") from None
    [label] = map(label_text, network.predict(as_examples(image[None], side)).tolist())
    return "0" if label == "10" else label  # the course's label for zero
