"""The pictures that the command line saves. They need no screen."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ex4py.course.display import displayData
from ex4py.display.escaping import printable
from ex4py.files.writing import replacing

Figures = dict[str, Figure]  # by file name

FORMATS = ("png", "svg", "pdf", "jpg")


def _figure(size: tuple[float, float], on_screen: bool) -> Figure:
    make: Callable[..., Figure] = Figure
    if on_screen:
        from matplotlib.pyplot import figure as make
    return make(figsize=size, layout="constrained")


def new_axes(title: str, size: tuple[float, float], on_screen: bool = False) -> Axes:
    return _figure(size, on_screen).add_subplot(title=title)


def tiles(X: np.ndarray, title: str, on_screen: bool = False) -> Figure:
    axes = new_axes(title, (4.5, 4.8), on_screen)
    displayData(X, ax=axes)
    return cast(Figure, axes.figure)


def panels(examples: Mapping[str, np.ndarray], title: str, on_screen: bool) -> Figure:
    """A grid of tiles under each heading, four to a row."""
    columns, rows = min(len(examples), 4), -(-len(examples) // 4)
    figure = _figure((3 * columns, 3.2 * rows + 0.3), on_screen)
    figure.suptitle(title)
    for k, (heading, X) in enumerate(examples.items(), 1):
        displayData(X, ax=figure.add_subplot(rows, columns, k, title=heading))
    return figure


def cost_curve(history: np.ndarray, lambda_: float, on_screen: bool = False) -> Figure:
    axes = new_axes(f"Cost during training at λ = {lambda_:g}", (6, 4.8), on_screen)
    axes.plot(np.arange(1, len(history) + 1), history, marker="." if len(history) <= 60 else "")
    axes.set(xlabel="Iteration", ylabel="Cost J", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.grid(alpha=0.3)
    return cast(Figure, axes.figure)


def accuracy_by_lambda(
    lambdas: Sequence[float], accuracies: Mapping[str, np.ndarray], on_screen: bool
) -> Figure:
    """The values of λ are evenly spaced, since they may hold 0 and span several powers of ten."""
    axes = new_axes("Accuracy for each λ", (6, 4.8), on_screen)
    for name, shares in accuracies.items():
        axes.plot([f"{lambda_:g}" for lambda_ in lambdas], 100 * shares, "o-", label=name)
    axes.set(xlabel="λ", ylabel="Accuracy (%)")
    axes.grid(alpha=0.3)
    axes.legend()
    return cast(Figure, axes.figure)


def confusion(true: np.ndarray, predicted: np.ndarray, names: Sequence[str], title: str) -> Figure:
    """`true` and `predicted` are indices into `names`."""
    K = len(names)
    counts = np.bincount(true * K + predicted, minlength=K * K).reshape(K, K)
    axes = new_axes(title, (6, 6))
    axes.imshow(counts, cmap="Blues")
    axes.set(xlabel="Predicted class", ylabel="True class")
    if K <= 30:
        turn, side = (45, "right") if max(map(len, names)) > 3 else (0, "center")
        axes.set_xticks(range(K), names, parse_math=False, rotation=turn, ha=side)
        axes.set_yticks(range(K), names, parse_math=False)
        for row, column in np.argwhere(counts):
            count = counts[row, column]
            colour = "white" if count > counts.max() / 2 else "black"
            axes.text(
                column, row, count, ha="center", va="center", color=colour, size=min(11, 130 / K)
            )
    return cast(Figure, axes.figure)


def file_format(path: Path) -> str:
    kind = path.suffix[1:].lower()
    if kind not in FORMATS:
        raise ValueError(f"Cannot draw to {path}. End its name with .{', .'.join(FORMATS)}.")
    return kind


def write(figure: Figure, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=file_format(path), dpi=110)
    print(printable(f"Saved {path}"))


def save_and_show(figures: Figures, folder: Path, on_screen: bool) -> None:
    for name, figure in figures.items():
        write(figure, folder / name)
    if on_screen and figure.canvas.required_interactive_framework is None:
        print("There is no screen to show them on. Open the saved files.")
    elif on_screen:
        from matplotlib import pyplot

        pyplot.show()
