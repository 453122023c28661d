"""The cost along a straight line through the weights, with few products with X.

The first layer's z is linear in the weights, so a step t along s has z(x + t s) = z(x) + t z(s).
A whole line search then needs one product with X to find z(s), and one for its last gradient.
"""

from collections.abc import Callable
from operator import add

import numpy as np

from ex4py.core import backprop, parameters
from ex4py.core.threads import add_up, fold_blocks
from ex4py.optimize.conjugate_gradient import Line, dot


class Lines:
    """The `along` option of `minimize_fmincg`, for one run on X (m, n) and Y (K, m)."""

    def __init__(
        self,
        sizes: tuple[int, ...],
        X: np.ndarray,
        Y: np.ndarray,
        lambda_: float,
        loss: backprop.Loss,
    ) -> None:
        self.sizes, self.X, self.Y, self.lambda_, self.loss = sizes, X, Y, lambda_, loss
        # Each is (first layer's units, m): z at the line's start, z(s), and δ at the last probe.
        self.z, self.z_of_s, self.delta = np.empty((3, sizes[1], len(X)))
        self.last: tuple[float, np.ndarray | None] = (0.0, None)  # that probe's step and point

    def __call__(self, start: np.ndarray, s: np.ndarray) -> Line:
        """Return the probe for the line from `start` along s."""
        X, m, sizes = self.X, len(self.X), self.sizes
        moved, last_point = self.last
        origin, direction = (parameters.split(vector, sizes)[0] for vector in (start, s))
        ready = False

        def prepare(rows: slice) -> None:
            if start is last_point:  # the search before ended here
                self.z[:, rows] += moved * self.z_of_s[:, rows]
            else:
                self.z[:, rows] = backprop.weigh(origin, X[rows].T)
            self.z_of_s[:, rows] = backprop.weigh(direction, X[rows].T)

        @backprop.quietly
        def probe(t: float, x: np.ndarray) -> tuple[float, float, Callable[[], np.ndarray]]:
            nonlocal ready
            thetas = parameters.split(x, sizes)

            def sums(rows: slice) -> tuple[float, float, np.ndarray]:
                if not ready:
                    prepare(rows)
                z = t * self.z_of_s[:, rows]
                z += self.z[:, rows]
                z, activations = backprop.forward(thetas, X[rows], z=z)
                total, delta = self.loss(z, activations[-1], self.Y[:, rows])
                deltas = backprop.backward(thetas, activations, delta)
                self.delta[:, rows] = deltas[0]
                first_slope = np.einsum("ij,ij", deltas[0], self.z_of_s[:, rows])
                return total, first_slope, backprop.accumulate(deltas[1:], activations[1:])

            total, first_slope, later = fold_blocks(sums, add_up, X, sizes)
            ready, self.last = True, (t, x)
            J, grad = backprop.penalty(x, sizes, self.lambda_ / m)
            grad[origin.size :] += later / m

            def first_sum(rows: slice) -> np.ndarray:
                return backprop.accumulate([self.delta[:, rows]], [X[rows].T])

            @backprop.quietly
            def gradient() -> np.ndarray:
                grad[: origin.size] += fold_blocks(first_sum, add, X, sizes) / m
                return grad

            return J + total / m, first_slope / m + dot(grad, s), gradient

        return probe
