"""`Network`, `trace` and `train`."""

import numpy as np
import pandas as pd
import pytest
from conftest import RECORDED
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import ex4py
from ex4py import Network, reroll, train, unroll
from ex4py.core import backprop, objective, parameters
from ex4py.model import optimizers
from ex4py.model.network import LOSSES

rng = np.random.default_rng(1)
X = rng.normal(size=(90, 2))
Y = 1 + (X[:, 0] > 0) + (X.sum(axis=1) > 1)


def accuracy(network, X, y):
    return np.mean(network.predict(X) == y)


@given(
    st.lists(st.integers(1, 4), min_size=2, max_size=6),
    st.sampled_from(list(LOSSES)),
    st.floats(0, 3),
    st.integers(0, 999),
)
def test_gradients_agree_with_finite_differences(sizes, loss, lambda_, seed):
    rng = np.random.default_rng(seed)
    params, X = rng.normal(size=parameters.count(sizes)), rng.normal(size=(6, sizes[0]))
    network = Network(reroll(params, sizes))
    y = rng.choice(network.classes, 6)
    numerical = ex4py.computeNumericalGradient(
        lambda p: Network(reroll(p, sizes)).cost(X, y, lambda_, loss), params
    )
    _, grad = objective.cost_and_gradient(
        params, network.sizes, *network.training_set(X, y), lambda_, LOSSES[loss]
    )
    assert_allclose(grad, numerical, atol=1e-7)


def test_the_quadratic_cost_is_its_formula():
    network = Network(reroll(rng.normal(size=9), [2, 3]), loss="quadratic")
    assert network.cost(X, Y) == pytest.approx(
        ((np.eye(3)[Y - 1] - network.outputs(X)) ** 2).sum() / 180
    )


def test_trace_holds_the_gradient_in_both_notations():
    params = rng.normal(size=parameters.count([2, 4, 5, 3]))
    network = Network(reroll(params, [2, 4, 5, 3]))
    grad = ex4py.nnCostFunction(params, 2, [4, 5], 3, X, Y, 0)[1]
    theta, W = network.trace(X, Y), network.trace(X, Y, notation="W")
    assert_allclose(unroll(*(theta[f"Delta{k}"] for k in (1, 2, 3))) / 90, grad)
    assert_allclose(unroll(*(np.c_[W[f"db{k}"], W[f"dW{k}"]] for k in (1, 2, 3))), grad)
    assert_allclose(theta["z3"], theta["a2"] @ network.thetas[1].T)
    assert_allclose(W["z2"], network.W[1] @ W["a1"] + network.b[1])
    assert "delta4 (90, 3)" in str(theta)
    assert_array_equal(unroll(*Network.from_W_b(network.W, network.b).thetas), params)


def test_a_perceptron_predicts_but_does_not_train():
    perceptron = Network([[0, 1]], "step")
    assert_array_equal(perceptron.predict([-1, 0, 1]), [0, 0, 1])
    with pytest.raises(ValueError, match="slope is zero"):
        train([-1, 1], [0, 1], initial=perceptron)


def test_the_defaults_are_the_exercise(digits):
    network = train(*digits, rng=42)
    assert_allclose(network.history[:10], RECORDED["training"]["fX"][:10], rtol=0, atol=1e-10)
    assert_allclose(network.history, RECORDED["training"]["fX"], rtol=0, atol=1e-5)
    assert accuracy(network, *digits) == 0.9506


@pytest.mark.parametrize(
    ("size", "options", "least"),
    [
        (20, {"hidden": [30, 30], "max_iter": 150}, 0.95),
        (28, {"hidden": [15], "loss": "quadratic", "method": "sgd", "lambda_": 0}, 0.90),
        (20, {"hidden": [200], "loss": "quadratic", "method": "sgd", "max_iter": 5}, 0.75),
        (20, {"method": "sgd"}, 0.95),
        (20, {"method": "adam"}, 0.97),
        (20, {"method": "L-BFGS-B"}, 0.95),
        (20, {"method": "cg"}, 0.95),
    ],
)
def test_the_digits_train_well(size, options, least):
    X, y = ex4py.load_digits(size)
    assert accuracy(train(X, y, rng=0, **options), X, y) >= least


@pytest.mark.parametrize("method", [*optimizers.MINIMIZERS, *optimizers.DESCENTS])
def test_every_method_resumes_and_keeps_a_true_history(method):
    start = train(X + 3, Y, 4, max_iter=2, rng=0)
    before = unroll(*start.thetas)
    network = train(X + 3, Y, method=method, max_iter=12, initial=start, rng=0)
    assert 0 < len(network.history) <= 12
    assert network.history[-1] == pytest.approx(network.cost(X + 3, Y, network.lambda_))
    assert network.history[-1] < start.history[-1]
    assert_array_equal(unroll(*start.thetas), before)


def test_a_full_batch_is_gradient_descent():
    params = rng.normal(size=9)
    network = train(
        X,
        Y,
        method="sgd",
        lambda_=1,
        batch_size=90,
        learning_rate=0.3,
        max_iter=3,
        initial=reroll(params, [2, 3]),
    )
    for _ in range(3):
        params = params - 0.3 * ex4py.nnCostFunction(params, 2, [], 3, X, Y, 1)[1]
    assert_allclose(unroll(*network.thetas), params)


@pytest.mark.parametrize("labels", [Y - 1, Y * 10, np.array(["c", "a", "b"])[Y - 1], Y > 1])
def test_labels_and_scales_of_any_kind(labels):
    odd = np.c_[X * [1e-6, 1e5] + [3, 1e9], np.full(90, 7)]
    assert accuracy(train(odd, labels, lambda_=0.01, scale=True, rng=0), odd, labels) > 0.95


def test_a_dataframes_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b"])
    network = train(frame, Y, rng=0)
    assert_array_equal(network.predict(frame.assign(c=0)[["c", "b", "a"]]), network.predict(X))
    with pytest.raises(ValueError, match=r"lacks the columns \['b'\]"):
        network.predict(frame.rename(columns={"b": "z"}))


@pytest.mark.parametrize("loss", LOSSES)
def test_divergence_is_reported(digits, loss):
    with pytest.warns(UserWarning, match="diverged.*smaller learning rate"):
        network = train(
            *digits, method="sgd", loss=loss, learning_rate=1e4, lambda_=0, max_iter=2, rng=0
        )
    assert np.isfinite(unroll(*network.thetas)).all()


@pytest.mark.parametrize("method", ["fmincg", "L-BFGS-B", "sgd"])
def test_ctrl_c_keeps_the_best_weights(monkeypatch, method):
    real, budget = backprop.accumulate, iter(range(40))

    def interrupted(*arguments):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(backprop, "accumulate", interrupted)
    with pytest.warns(UserWarning, match="interrupted"):
        network = train(X, Y, method=method, rng=0)
    assert network.cost(X, Y, network.lambda_) == pytest.approx(network.history.min())


def test_progress_shows_in_terminals_and_notebooks_only(capsys, monkeypatch):
    monkeypatch.setattr("ex4py.model.progress.PATIENCE", 0)
    train(X, Y, max_iter=3)
    assert capsys.readouterr() == ("", "")
    train(X, Y, max_iter=3, progress=True)
    assert "3/3" in capsys.readouterr().err
    monkeypatch.setattr("ex4py.model.progress._in_notebook", lambda: True)
    train(X, Y, max_iter=3)
    assert "3/3" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "newton"}, "Choose from"),
        ({"learning_rate": 1}, "sgd and adam"),
        ({"hidden": [10**5, 10**5]}, "limit"),
        ({"hidden": 1000, "method": "BFGS"}, "L-BFGS-B"),
        ({"y": np.ones(90)}, "from 2"),
        ({"X": X.T}, r"X\.T"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        train(**{"X": X, "y": Y} | options)
