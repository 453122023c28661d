"""The course's 5,000 digits, rebuilt from MNIST."""

import numpy as np


def load_digits(size: int = 20) -> tuple[np.ndarray, np.ndarray]:
    """Return the course's X (5000, 400) and y (5000,), in which the digit 0 has the label 10.

    `size=28` gives MNIST's unshrunk images, (5000, 784).
    """
    from importlib.resources import files

    if size not in (20, 28):
        raise ValueError(f"size must be 20 (the course's digits) or 28 (MNIST's), not {size!r}.")
    with (files("ex4py.data") / "digits.npz").open("rb") as file, np.load(file) as stored:
        images, digits = stored["images"], stored["digits"].astype(int)
    return as_examples(images / 255, int(size)), np.where(digits == 0, 10, digits)


def as_examples(images: np.ndarray, size: int) -> np.ndarray:
    """Shrink (m, 28, 28) images to `size`, and unroll each column by column into a row."""
    if size != 28:
        M = _bicubic(28, size)
        images = M @ images @ M.T
    return images.transpose(0, 2, 1).reshape(len(images), -1)


def _bicubic(old: int, new: int) -> np.ndarray:
    """The (new, old) matrix of antialiased bicubic shrinking, with the edge pixels repeated."""
    scale = old / new
    centres = scale * (np.arange(new) + 0.5) - 0.5
    positions = np.arange(-old, 2 * old)
    a = abs(centres[:, None] - positions) / scale
    weights = np.select(
        [a <= 1, a < 2], [1.5 * a**3 - 2.5 * a**2 + 1, -0.5 * a**3 + 2.5 * a**2 - 4 * a + 2]
    )
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ np.eye(old)[positions.clip(0, old - 1)]
