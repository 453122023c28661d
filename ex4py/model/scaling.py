"""Bring features to a scale that sigmoid units can learn from, and hide that in Theta1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Scaling(NamedTuple):
    """Training sees (X - centre) / spread. Each is (n,). A constant column's spread is infinite."""

    centre: np.ndarray
    spread: np.ndarray

    def apply(self, X: np.ndarray) -> np.ndarray:
        """X as floats on this scale. It is copied only if that changes it."""
        if not self.centre.any() and (self.spread == 1).all():
            return X.astype(float, copy=False)
        scaled = X - self.centre
        if (self.spread != 1).any():
            scaled /= self.spread
        return scaled

    def fold(self, thetas: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The weights that do to X what `thetas` do to the scaled X."""
        weights = thetas[0][:, 1:] / self.spread
        return [np.column_stack([thetas[0][:, 0] - weights @ self.centre, weights]), *thetas[1:]]

    def unfold(self, thetas: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Undo `fold`. What a constant column adds goes into the bias."""
        bias, weights = thetas[0][:, 0], thetas[0][:, 1:]
        scaled = weights * np.nan_to_num(self.spread, posinf=0)
        return [np.column_stack([bias + weights @ self.centre, scaled]), *thetas[1:]]


def choose(X: np.ndarray, scale: bool | None) -> Scaling:
    """Standardise X (m, n), or leave it. With `scale=None`, leave it only if it is near enough."""
    n = X.shape[1]
    unchanged = Scaling(np.zeros(n), np.ones(n))
    if scale is False:
        return unchanged
    ranges = X.max(axis=0).astype(float) - X.min(axis=0)
    if n >= 64 and math.isqrt(n) ** 2 == n and np.median(ranges) > ranges.max() / 2:
        # Square pictures. Scaling each pixel by itself would blow up the nearly blank ones at the
        # edge, so all share one spread. The course's digits come out unchanged.
        background = np.median(X[:: 1 + len(X) // 50].astype(float))
        return Scaling(np.full(n, background), np.full(n, 2.0 ** round(math.log2(ranges.max()))))
    centre, spread = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float)
    if scale is None and (abs(centre) <= 1).all() and (abs(spread - 1) <= 0.25).all():
        return unchanged
    return Scaling(centre, np.where(ranges > 0, spread, np.inf))
