"""Every intermediate value of one forward and one backward pass, under the courses' names."""

from collections.abc import Iterator, Mapping

import numpy as np

from ex4py.core import arguments
from ex4py.core.backprop import Steps
from ex4py.display.document import Block, Displayed, Table, Text

NOTATIONS = {
    "theta": "Each row is an example. Every a but the last starts with its bias unit.",
    "w": "Each column is an example. dW and db are averaged over the examples.",
}


class Trace(Mapping[str, np.ndarray], Displayed):
    """Arrays by name, in the order in which they are worked out. No penalty is included.

    In "theta" notation the input is layer 1: a1, z2, a2, ..., delta2, Delta1.
    In "W" notation it is layer 0: a0, z1, a1, ..., dz1, dW1, db1.
    """

    def __init__(self, steps: Steps, notation: str) -> None:
        self._legend = arguments.choice(notation, NOTATIONS, "notation")
        self._arrays = dict((_theta_names if notation.lower() == "theta" else _w_names)(steps))

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        lines = [self._legend]
        for name, array in self.items():
            label = f"{name:<7}{array.shape!s:<13}"
            lines.append(label + _abridged(array, 100, label))
        return "\n".join(lines)

    def blocks(self) -> Iterator[Block]:
        yield Text(self._legend)
        rows = [(name, str(array.shape), _abridged(array, 76)) for name, array in self.items()]
        yield Table(rows, ["Name", "Shape", "Values"])


def _abridged(array: np.ndarray, width: int, prefix: str = "") -> str:
    with np.printoptions(precision=4, suppress=True, threshold=60, linewidth=width):
        return np.array2string(array, prefix=prefix)


def _theta_names(steps: Steps) -> Iterator[tuple[str, np.ndarray]]:
    for l in steps.z:
        yield f"a{l - 1}", np.insert(steps.a[l - 1].T, 0, 1.0, axis=1)
        yield f"z{l}", steps.z[l].T
    yield f"a{l}", steps.a[l].T
    for l in steps.delta:
        yield f"delta{l}", steps.delta[l].T
        yield f"Delta{l - 1}", steps.Delta[l - 1]


def _w_names(steps: Steps) -> Iterator[tuple[str, np.ndarray]]:
    m = steps.a[1].shape[1]
    yield "a0", steps.a[1]
    for l in steps.z:
        yield f"z{l - 1}", steps.z[l]
        yield f"a{l - 1}", steps.a[l]
    for l in steps.delta:
        yield f"dz{l - 1}", steps.delta[l]
        yield f"dW{l - 1}", steps.Delta[l - 1][:, 1:] / m
        yield f"db{l - 1}", steps.Delta[l - 1][:, :1] / m
