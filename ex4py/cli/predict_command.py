"""`ex4py predict`: a label for each example, or the digit in a picture."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from ex4py import Network
from ex4py.cli.examples import read_data
from ex4py.digits import as_examples
from ex4py.files import dataset
from ex4py.text import printable


def main(options: Namespace) -> None:
    network, content = Network.load(options.model), read_data(options.data)
    inputs = network.sizes[0]
    if isinstance(content, np.ndarray):
        print(printable(_read_digit(network, content, options.data)))
        return
    if isinstance(content, dict):
        data = dataset.from_variables(content, options.data, options.label or "y", inputs)
    else:
        classes = _as_text(network.classes)
        data = dataset.for_predicting(content, options.label, inputs, network.features, classes)

    predicted = _as_text(network.predict(data.X))
    print(printable("\n".join(label.replace("\n", " ") for label in predicted)))
    right = [
        dataset.label_key(guess) == dataset.label_key(label)
        for guess, label in zip(predicted, data.labels or (), strict=False)
        if label
    ]
    if right:
        print(f"Accuracy: {np.mean(right):.2%} ({sum(right)} of {len(right)})", file=sys.stderr)


def _as_text(labels: np.ndarray) -> list[str]:
    return [dataset.label_text(label) for label in labels.tolist()]


def _read_digit(network: Network, grey: np.ndarray, path: Path) -> str:
    from ex4py.handwriting import as_mnist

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
    [label] = _as_text(network.predict(as_examples(image[None], side)))
    return "0" if label == "10" else label  # the course's label for zero
