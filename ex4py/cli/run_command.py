"""`ex4py run`: every step of the exercise, each beside what Octave gives."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ex4py
from ex4py import Network, load_digits, octave_rng, unroll
from ex4py.cli import plots
from ex4py.cli.console import show
from ex4py.cli.data_command import make_folder
from ex4py.cli.functions import Functions, functions, trained
from ex4py.core import arguments
from ex4py.core.parameters import COURSE_SIZES
from ex4py.course.gradient_check import both_gradients, relative_difference
from ex4py.display.document import Table, Text

Row = tuple[str, str, str, str]  # a step, the result, the expected one, and whether they agree

# What the course's own code gives in Octave.
HANDOUT_COSTS = {0: "0.287629", 1: "0.383770", 3: "0.576051"}
SMALL_COSTS = {0: "7.406970", 4: "19.473637"}
SLOPES = {-1: "0.196612", -0.5: "0.235004", 0: "0.250000", 0.5: "0.235004", 1: "0.196612"}
SEED_42 = "0.48186", "95.06%"


def main(options: Namespace) -> None:
    for lambda_ in options.lambdas:
        arguments.scalar(lambda_, "--lambda")
    arguments.whole(options.iterations, "--iterations")
    octave_rng(options.seed)
    weights = _course_weights(options.weights)
    make_folder(options.out)
    X, y = load_digits()
    with functions(options.own) as used:
        if len(options.lambdas) > 1:
            figures = _compare_lambdas(used, X, y, options)
        else:
            figures = _exercise(used, weights, X, y, options)
    plots.save_and_show(figures, options.out, options.show)


def _exercise(
    used: Functions, weights: Network | None, X: np.ndarray, y: np.ndarray, options: Namespace
) -> plots.Figures:
    def table(title: str, rows: Iterator[Row]) -> None:
        header = ["", "ex4py" if used is ex4py else "yours", "expected", ""]
        show([Text(title, "heading"), Table(list(rows), header)])
        print()

    [lambda_] = options.lambdas
    any_size = getattr(used, "takes_any_size", True)
    if weights:
        table("1. The cost of the course's weights", _handout_costs(used, weights, X, y))
    elif any_size:
        table("1. The cost of a small 2-2-4 network", _small_costs(used))
        print("There is no ex4weights.mat here, so that was a small case recorded in Octave.")
        print("For the handout's three costs, pass --weights FILE.\n")
    slopes = (_row(f"z = {z}", f"{used.sigmoidGradient(z):.6f}", SLOPES[z]) for z in SLOPES)
    table("2. The sigmoid's gradient", slopes)
    if any_size:
        table("3. Backpropagation against finite differences", _gradient_checks(used))
    else:
        print("Your functions take their sizes for granted, so the small networks are left out.\n")
    network = trained(used, X, y, lambda_, options.iterations, options.seed)
    title = f"4. Training from seed {options.seed} at λ = {lambda_:g}"
    table(title, _training(used, network, X, y, options))

    sample = X[octave_rng(options.seed).permutation(len(X))[:100]]
    return {
        "digits.png": plots.tiles(sample, "100 of the digits", options.show),
        "cost.png": plots.cost_curve(network.history, lambda_, options.show),
        "hidden_units.png": plots.tiles(
            network.W[0], f"The 25 hidden units at λ = {lambda_:g}", options.show
        ),
    }


def _compare_lambdas(
    used: Functions, X: np.ndarray, y: np.ndarray, options: Namespace
) -> plots.Figures:
    """The handout's optional part. Every fifth digit is held out, to show what overfits."""
    held, lambdas = np.arange(len(X)) % 5 == 0, sorted(set(options.lambdas))
    networks = [
        trained(used, X[~held], y[~held], lambda_, options.iterations, options.seed)
        for lambda_ in lambdas
    ]
    right = np.array([used.predict(*network.thetas, X) == y for network in networks])
    accuracies = {"Training": right[:, ~held].mean(axis=1), "Held out": right[:, held].mean(axis=1)}
    rows = [
        (f"{lambda_:g}", *(f"{share:.2%}" for share in shares))
        for lambda_, *shares in zip(lambdas, *accuracies.values(), strict=True)
    ]
    title = f"Accuracy after {options.iterations} iterations on 4,000 digits, with 1,000 held out"
    show([Text(title, "heading"), Table(rows, ["λ", *accuracies])])
    print()
    units = {
        f"λ = {lambda_:g}": network.W[0] for lambda_, network in zip(lambdas, networks, strict=True)
    }
    return {
        "lambda.png": plots.accuracy_by_lambda(lambdas, accuracies, options.show),
        "hidden_units.png": plots.panels(units, "The 25 hidden units", options.show),
    }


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


def _row(step: str, result: str, expected: str, agrees: bool | None = None) -> Row:
    if agrees is None:
        agrees = result == expected
    return step, result, expected, "ok" if agrees else "differs"


def _handout_costs(
    used: Functions, weights: Network, X: np.ndarray, y: np.ndarray
) -> Iterator[Row]:
    for lambda_, expected in HANDOUT_COSTS.items():
        J, _ = used.nnCostFunction(unroll(*weights.thetas), *COURSE_SIZES, X, y, lambda_)
        yield _row(f"Cost at λ = {lambda_}", f"{J:.6f}", expected)
    yield _row("Accuracy", f"{np.mean(used.predict(*weights.thetas, X) == y):.2%}", "97.52%")


def _small_costs(used: Functions) -> Iterator[Row]:
    params, X, y = np.arange(1, 19) / 10, np.cos([[1, 2], [3, 4], [5, 6]]), [4, 2, 3]
    for lambda_, expected in SMALL_COSTS.items():
        J, _ = used.nnCostFunction(params, 2, 2, 4, X, y, lambda_)
        yield _row(f"Cost at λ = {lambda_}", f"{J:.6f}", expected)


def _gradient_checks(used: Functions) -> Iterator[Row]:
    for lambda_ in (0, 3):
        gap = relative_difference(*both_gradients(lambda_, used.nnCostFunction))
        yield _row(f"Relative difference at λ = {lambda_}", f"{gap:.1e}", "under 1e-9", gap < 1e-9)


def _training(
    used: Functions, network: Network, X: np.ndarray, y: np.ndarray, options: Namespace
) -> Iterator[Row]:
    J, _ = used.nnCostFunction(unroll(*network.thetas), *COURSE_SIZES, X, y, options.lambdas[0])
    cost = f"Cost after {len(network.history)} iterations", f"{J:.5f}"
    accuracy = "Training accuracy", f"{np.mean(used.predict(*network.thetas, X) == y):.2%}"
    as_handout = (options.lambdas[0], options.iterations) == (1, 50)
    if as_handout and options.seed == 42:
        # Two right cost functions round differently, which grows to about 1e-5 over a run.
        yield _row(*cost, SEED_42[0], abs(J - float(SEED_42[0])) < 1e-4)
        yield _row(*accuracy, SEED_42[1])
    else:
        yield *cost, "", ""
        yield *accuracy, "about 95.3%" if as_handout else "", ""
