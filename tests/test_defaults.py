"""`train` gives a useful network under its defaults, or says that it did not."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets

from ex4py import Network, save, train
from ex4py.model import optimizers

IRIS, WINE = datasets.load_iris(return_X_y=True), datasets.load_wine(return_X_y=True)
PROBLEMS = {
    "xor": ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]),
    "circles": datasets.make_circles(300, noise=0.03, random_state=0),
    "wine": WINE,
    "constant column": (np.c_[IRIS[0], np.full(150, 2024)], IRIS[1]),
}


def accuracy(network, X, y):
    return np.mean(network.predict(X) == y)


@pytest.mark.parametrize("name", PROBLEMS)
def test_small_problems(name):
    assert accuracy(train(*PROBLEMS[name], rng=0), *PROBLEMS[name]) > 0.95


def test_sgd_on_bytes_for_pixels(digits):
    X, y = (digits[0][::4].clip(0, 1) * 255).astype("u1"), digits[1][::4]
    assert accuracy(train(X, y, method="sgd", max_iter=15, rng=0), X, y) > 0.9


def test_the_command_has_the_same_defaults(cli):
    save("wine.mat", X=WINE[0], y=WINE[1])
    assert cli("train", "wine.mat", "--out", "model.mat")[0] == 0
    assert_allclose(Network.load("model.mat").history[:20], train(*WINE, rng=42).history[:20])


@pytest.mark.parametrize("method", ["L-BFGS-B", "sgd", "adam"])
@pytest.mark.parametrize("from_file", [False, True])
def test_resuming_goes_on_with_the_same_objective(tmp_path, method, from_file):
    X, y = np.c_[WINE[0] * np.logspace(-4, 2, 13), np.full(178, 7)], WINE[1]
    first = start = train(X, y, lambda_=0.5, loss="quadratic", rng=0)
    if from_file:
        first.save(tmp_path / "model.mat")
        start = Network.load(tmp_path / "model.mat")
    with warnings.catch_warnings(action="error"):  # near the optimum, noise is not divergence
        second = train(X, y, initial=start, method=method, max_iter=20, rng=0)
    assert (second.lambda_, second.loss) == (0.5, "quadratic")
    assert second.cost(X, y, 0.5) == pytest.approx(first.history[-1], rel=1e-3)
    assert accuracy(second, X, y) > 0.98


@pytest.mark.parametrize("classes", [WINE[1], WINE[1] == 0])
def test_a_run_that_learns_nothing_says_so(classes):
    with pytest.warns(UserWarning, match="no better than always giving the commonest class"):
        train(WINE[0], classes, lambda_=1e5, rng=0)


def test_newton_cg_has_a_bound_on_its_evaluations(monkeypatch):
    calls, real = [], optimizers.Run.objective
    monkeypatch.setattr(optimizers.Run, "objective", lambda *a: calls.append(1) or real(*a))
    X, y = datasets.load_digits(return_X_y=True)
    assert accuracy(train(X, y, method="Newton-CG", max_iter=25, rng=0), X, y) > 0.97
    assert len(calls) < 25 * 35


def test_after_ctrl_c_the_printed_cost_is_that_of_the_saved_weights(cli, monkeypatch):
    real = optimizers.Run.record

    def record(run, *arguments):
        real(run, *arguments)
        if run.last_cost > run.best_cost:
            raise KeyboardInterrupt

    monkeypatch.setattr(optimizers.Run, "record", record)
    save("iris.mat", X=IRIS[0], y=IRIS[1])
    printed = cli("train", "iris.mat", "--out", "model.mat", "--method", "sgd")[1]
    history = Network.load(Path("model.mat")).history
    assert re.search(r"iterations: (\S+)", printed)[1] == f"{history.min():.5f}"
    assert f"{history.min():.5f}" != f"{history[-1]:.5f}"


def test_one_label_in_two_spellings_is_refused():
    with pytest.raises(ValueError, match="Unicode"):
        train([1, 2, 3], ["\u00e9", "e\u0301", "b"])
