"""`ex4py predict`: a label for each example, or the digit in a picture."""

import sys
from argparse import Namespace

import numpy as np

from ex4py import Network
from ex4py.cli.examples import read_data
from ex4py.files import dataset
from ex4py.files.escaping import printable


def main(options: Namespace) -> int:
    network, content = Network.load(options.model), read_data(options.data[0])
    if isinstance(content, np.ndarray):
        from ex4py.cli.read_pictures import read_pictures

        return read_pictures(network, options.data, content)
    path, inputs = options.data[0], network.sizes[0]
    if isinstance(content, dict):
        data = dataset.from_variables(content, path, options.label or "y", inputs)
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
    return 0


def _as_text(labels: np.ndarray) -> list[str]:
    return [dataset.label_text(label) for label in labels.tolist()]
