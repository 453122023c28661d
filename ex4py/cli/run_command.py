"""`ex4py run`: every step of the exercise, each beside what Octave gives."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ex4py import Network, load_digits, nnCostFunction, octave_rng, sigmoidGradient, train, unroll
from ex4py.cli import plots
from ex4py.cli.console import new_console
from ex4py.cli.data_command import make_folder
from ex4py.core import arguments
from ex4py.core.parameters import COURSE_SIZES
from ex4py.course.gradient_check import both_gradients, relative_difference
from ex4py.files.escaping import printable

# A step, our result, the expected one, and whether they agree (None if nothing is expected).
Row = tuple[str, str, str, bool | None]

# What the course's own code gives in Octave.
HANDOUT_COSTS = {0: "0.287629", 1: "0.383770", 3: "0.576051"}
SMALL_COSTS = {0: "7.406970", 4: "19.473637"}
SLOPES = {-1: "0.196612", -0.5: "0.235004", 0: "0.250000", 0.5: "0.235004", 1: "0.196612"}
SEED_42 = "0.48186", "95.06%"


def main(options: Namespace) -> None:
    arguments.scalar(options.lambda_, "--lambda")
    arguments.whole(options.iterations, "--iterations")
    rng, weights = octave_rng(options.seed), _course_weights(options.weights)
    make_folder(options.out)
    X, y = load_digits()
    console = new_console()

    if weights:
        _show(console, "1. The cost of the course's weights", _handout_costs(weights, X, y))
    else:
        _show(console, "1. The cost of a small 2-2-4 network", _small_costs())
        console.print(
            "There is no ex4weights.mat here, so that was a small case recorded in Octave.\n"
            "For the handout's three costs, pass --weights FILE.\n"
        )
    slopes = (_row(f"z = {z}", f"{sigmoidGradient(z):.6f}", SLOPES[z]) for z in SLOPES)
    _show(console, "2. The sigmoid's gradient", slopes)
    _show(console, "3. Backpropagation against finite differences", _gradient_checks())
    network = train(
        X, y, lambda_=options.lambda_, max_iter=options.iterations, rng=rng, progress=True
    )
    title = f"4. Training from seed {options.seed} at λ = {options.lambda_:g}"
    _show(console, title, _training(network, X, y, options))

    sample = X[octave_rng(options.seed).permutation(len(X))[:100]]
    figures = {
        "digits.png": plots.tiles(sample, "100 of the digits", options.show),
        "cost.png": plots.cost_curve(network.history, options.show),
        "hidden_units.png": plots.tiles(network.W[0], "The 25 hidden units", options.show),
    }
    for name, figure in figures.items():
        plots.write(figure, options.out / name)
        print(printable(f"Saved {options.out / name}"))
    if options.show:
        from matplotlib import pyplot

        if figure.canvas.required_interactive_framework is None:
            print("There is no screen to show them on. Open the saved files.")
        else:
            pyplot.show()


def _course_weights(given: Path | None) -> Network | None:
    path = given or Path("ex4weights.mat")
    if given is None and not path.exists():
        return None
    network = Network.load(path)
    if network.sizes != COURSE_SIZES:
        raise ValueError(
            f"{path} holds a {arguments.describe(network.sizes)} network, but the exercise's is "
            "400-25-10. Pass the course's ex4weights.mat."
        )
    return network


def _row(step: str, result: str, expected: str) -> Row:
    return step, result, expected, result == expected


def _handout_costs(weights: Network, X: np.ndarray, y: np.ndarray) -> Iterator[Row]:
    for lambda_, expected in HANDOUT_COSTS.items():
        J, _ = nnCostFunction(unroll(*weights.thetas), *COURSE_SIZES, X, y, lambda_)
        yield _row(f"Cost at λ = {lambda_}", f"{J:.6f}", expected)
    yield _row("Accuracy", f"{np.mean(weights.predict(X) == y):.2%}", "97.52%")


def _small_costs() -> Iterator[Row]:
    params, X, y = np.arange(1, 19) / 10, np.cos([[1, 2], [3, 4], [5, 6]]), [4, 2, 3]
    for lambda_, expected in SMALL_COSTS.items():
        J, _ = nnCostFunction(params, 2, 2, 4, X, y, lambda_)
        yield _row(f"Cost at λ = {lambda_}", f"{J:.6f}", expected)


def _gradient_checks() -> Iterator[Row]:
    for lambda_ in (0, 3):
        gap = relative_difference(*both_gradients(lambda_, nnCostFunction))
        yield f"Relative difference at λ = {lambda_}", f"{gap:.1e}", "under 1e-9", gap < 1e-9


def _training(network: Network, X: np.ndarray, y: np.ndarray, options: Namespace) -> Iterator[Row]:
    cost = (
        f"Cost after {len(network.history)} iterations",
        f"{network.cost(X, y, options.lambda_):.5f}",
    )
    accuracy = "Training accuracy", f"{np.mean(network.predict(X) == y):.2%}"
    as_handout = (options.lambda_, options.iterations) == (1, 50)
    if as_handout and options.seed == 42:
        yield from (_row(*cost, SEED_42[0]), _row(*accuracy, SEED_42[1]))
    else:
        yield *cost, "", None
        yield *accuracy, "about 95.3%" if as_handout else "", None


def _show(console: Console, title: str, rows: Iterator[Row]) -> None:
    table = Table(title=title, title_justify="left", title_style="bold", box=None)
    for heading, width in (("", 30), ("ex4py", 10), ("expected", 11), ("", 7)):
        table.add_column(heading, min_width=width)
    marks = {True: Text("ok", "green"), False: Text("differs", "red"), None: Text()}
    for *cells, agrees in rows:
        table.add_row(*map(str, cells), marks[agrees])
    console.print(table, "")
