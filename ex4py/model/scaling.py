"""Bring features to a scale that sigmoid units can learn from, and hide that in Theta1."""

import math

import numpy as np


def centres_and_spreads(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (n,), such that (X - centre) / spread trains well."""
    n, ranges = X.shape[1], np.ptp(X, axis=0)
    if n >= 64 and math.isqrt(n) ** 2 == n and np.median(ranges) > ranges.max() / 2:
        # Square pictures. Scaling each pixel by itself would blow up the nearly blank ones at the
        # edge, so all share one spread. The course's digits come out unchanged.
        spread = 2.0 ** round(math.log2(ranges.max()))
        return np.median(X[:: 1 + len(X) // 500]).repeat(n), np.full(n, spread)
    # An infinite spread makes a constant column zero, now and for any later value.
    return X.mean(axis=0), np.where(ranges > 0, X.std(axis=0), np.inf)


def fold(theta: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The first layer that does to X what `theta` does to (X - centre) / spread."""
    weights = theta[:, 1:] / spread
    return np.column_stack([theta[:, 0] - weights @ centre, weights])
