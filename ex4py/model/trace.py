"""Every intermediate value of one forward and one backward pass, under the courses' names."""

from collections.abc import Iterator, Mapping

import numpy as np

from ex4py.core import arguments, backprop, parameters
from ex4py.core.backprop import Layers

NOTATIONS = {
    "theta": "Each row is an example. Every a but the last starts with its bias unit.",
    "w": "Each column is an example. dW and db are averaged over the examples.",
}


class Trace(Mapping[str, np.ndarray]):
    """Arrays by name, in the order in which they are worked out. No penalty is included.

    In "theta" notation the input is layer 1: a1, z2, a2, ..., delta2, Delta1.
    In "W" notation it is layer 0: a0, z1, a1, ..., dz1, dW1, db1.
    """

    @backprop.quietly
    def __init__(
        self, thetas: Layers, X: np.ndarray, Y: np.ndarray, loss: backprop.Loss, notation: str
    ) -> None:
        self._legend = arguments.choice(notation, NOTATIONS, "notation")
        _, activations = backprop.forward(thetas, X.copy())
        zs = list(map(backprop.weigh, thetas, activations))
        deltas = backprop.backward(thetas, activations, loss(zs[-1], activations[-1], Y)[1])
        sums = backprop.accumulate(deltas, activations)
        Deltas = parameters.split(sums, parameters.layer_sizes(thetas))
        names = _theta_names if notation.lower() == "theta" else _w_names
        self._arrays = dict(names(zs, activations, deltas, Deltas))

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
            with np.printoptions(precision=4, suppress=True, threshold=60, linewidth=100):
                lines.append(label + np.array2string(array, prefix=label))
        return "\n".join(lines)


def _theta_names(
    zs: Layers, activations: Layers, deltas: Layers, Deltas: Layers
) -> Iterator[tuple[str, np.ndarray]]:
    for k, z in enumerate(zs):
        yield f"a{k + 1}", np.insert(activations[k].T, 0, 1.0, axis=1)
        yield f"z{k + 2}", z.T
    yield f"a{len(activations)}", activations[-1].T
    for k in reversed(range(len(zs))):
        yield f"delta{k + 2}", deltas[k].T
        yield f"Delta{k + 1}", Deltas[k]


def _w_names(
    zs: Layers, activations: Layers, deltas: Layers, Deltas: Layers
) -> Iterator[tuple[str, np.ndarray]]:
    m = activations[0].shape[1]
    yield "a0", activations[0]
    for k, z in enumerate(zs):
        yield f"z{k + 1}", z
        yield f"a{k + 1}", activations[k + 1]
    for k in reversed(range(len(zs))):
        yield f"dz{k + 1}", deltas[k]
        yield f"dW{k + 1}", Deltas[k][:, 1:] / m
        yield f"db{k + 1}", Deltas[k][:, :1] / m
