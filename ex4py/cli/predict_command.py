"""`ex4py predict`: a label for each example, or the digit in a picture."""

import sys
from argparse import Namespace

import numpy as np

from ex4py import Network
from ex4py.cli.examples import read_data
from ex4py.display.escaping import printable
from ex4py.files import dataset, is_picture


def main(options: Namespace) -> int:
    paths = [options.model, *options.data]
    # The model may be several files. The data are the pictures at the end, or else the last file.
    first = next((k for k, path in enumerate(paths) if k and is_picture(path)), len(paths) - 1)
    path = paths[first]
    network = Network.load(*paths[:first])
    if is_picture(path) or isinstance(content := read_data(path), np.ndarray):
        from ex4py.cli.read_pictures import read_pictures

        return read_pictures(network, paths[first:])
    if isinstance(content, dict):
        data = dataset.from_variables(content, path, options.label or "y", network.sizes[0])
    else:
        model = network.sizes[0], network.features, network.columns, _as_text(network.classes)
        data = dataset.for_predicting(content, options.label, *model)

    predicted = _as_text(network.predict(data.X))
    print(printable("\n".join(label.replace("\n", " ") for label in predicted)))
    right = [
        dataset.label_key(guess) == dataset.label_key(label)
        for guess, label in zip(predicted, data.labels or (), strict=False)
        if label
    ]
    if data.summary:
        print(printable(data.summary), file=sys.stderr)
    if right:
        print(f"Accuracy: {np.mean(right):.2%} ({sum(right)} of {len(right)})", file=sys.stderr)
    return 0


def _as_text(labels: np.ndarray) -> list[str]:
    return [dataset.label_text(label) for label in labels.tolist()]
