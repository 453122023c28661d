"""The small test networks that a solution is tried on."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ex4py.core import parameters

# The course's sizes, which some solutions take for granted.
COURSE = {"inputs": 400, "hidden": 25, "labels": 10, "examples": 5000}
SIZE_WORDS = {
    "inputs": "inputs",
    "hidden": "hidden units",
    "labels": "labels",
    "examples": "examples",
}


@dataclass(frozen=True, eq=False)
class Probe:
    """Theta1 and Theta2, X (m, n), labels y (m,) in 1..K, and λ."""

    thetas: list[np.ndarray]
    X: np.ndarray
    y: np.ndarray
    lambda_: float

    @property
    def sizes(self) -> tuple[int, ...]:
        return parameters.layer_sizes(self.thetas)

    @property
    def m(self) -> int:
        return len(self.X)

    @property
    def Y(self) -> np.ndarray:
        """One-hot, (K, m)."""
        return np.eye(self.sizes[-1])[:, self.y - 1]

    def unregularised(self) -> "Probe":
        return replace(self, lambda_=0.0)


@cache
def probes(fixed: frozenset[str] = frozenset()) -> tuple[Probe, ...]:
    """Three probes, with the course's value for each size that is named in `fixed`.

    Within each, all sizes differ and every class is present. Between them, m and λ differ too, so
    that a wrong factor shows what it is made of.
    """
    made = []
    for seed, (*sizes, lambda_) in enumerate(
        [(6, 4, 3, 11, 1.5), (3, 7, 5, 13, 4.0), (8, 6, 4, 17, 0.7)]
    ):
        n, hidden, K, m = (
            COURSE[k] if k in fixed else size for k, size in zip(COURSE, sizes, strict=True)
        )
        m += 2 * (m == K + 1)
        rng = np.random.default_rng(seed)
        thetas = [
            rng.uniform(-1, 1, (out, 1 + in_)) * min(1.2, 3 / in_**0.5)
            for in_, out in ((n, hidden), (hidden, K))
        ]
        y = rng.permutation(np.arange(m) % K + 1)
        made.append(Probe(thetas, rng.uniform(-1, 1.5, (m, n)), y, lambda_))
    return tuple(made)
