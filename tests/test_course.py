"""The course's functions, on what learners really pass."""

import inspect
import pickle

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ex4py import (
    checkNNGradients,
    computeNumericalGradient,
    displayData,
    lrCostFunction,
    nnCostFunction,
    octave_rng,
    oneVsAll,
    predict,
    predictOneVsAll,
    randInitializeWeights,
    reroll,
    sigmoid,
    sigmoidGradient,
    unroll,
)

rng = np.random.default_rng(0)
PARAMS, X, Y = rng.normal(size=43), rng.integers(0, 4, (7, 4)).astype(float), np.arange(7) % 3 + 1
THETAS = reroll(PARAMS, [4, 5, 3])
POSITIONAL = list(inspect.signature(nnCostFunction).parameters)[:7]
USUAL = dict(zip(POSITIONAL, (PARAMS, 4, 5, 3, X, Y, 2), strict=True))


def cost(**changes):
    return nnCostFunction(**USUAL | changes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("nn_params", v) for v in (PARAMS[:, None], PARAMS[None], list(PARAMS))),
        *(("y", v) for v in (Y[:, None], Y[None], list(Y), Y.astype("u1"), Y * 1.0, pd.Series(Y))),
        *(("y", v) for v in (np.eye(3)[Y - 1], pd.get_dummies(Y))),
        *(("X", X.astype(kind)) for kind in ("u1", "i4", "f2", "f4", object)),
        *(("X", v) for v in (X.copy("F"), X.view(np.matrix), pd.DataFrame(X), X.tolist())),
        *(("lambda_", v) for v in (2.0, np.array([[2]], "u1"), np.float32(2))),
        *(("hidden_layer_size", v) for v in (5.0, np.array([[5.0]]), [5], np.uint8(5))),
    ],
)
def test_every_form_gives_the_same_numbers(name, value):
    before = pickle.dumps(value)
    J, grad = cost(**{name: value})
    assert type(J) is float
    assert pytest.approx(cost()[0], rel=1e-14) == J
    assert grad.shape == np.shape(value if name == "nn_params" else PARAMS)
    assert_allclose(grad.ravel(), cost()[1], rtol=1e-13)
    assert pickle.dumps(value) == before


def test_one_example():
    expected = cost(X=X[:1], y=Y[:1])[0]
    assert cost(X=X[0], y=1)[0] == cost(X=X[0], y=[1, 0, 0])[0] == expected
    assert predict(*THETAS, X[0]).shape == (1,)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": Y - 1}, r"1\.\.3.*y \+ 1"),
        ({"y": Y + 1}, "holds 4"),
        ({"y": Y / 2}, "whole numbers"),
        ({"y": Y[:-1]}, "7 examples"),
        ({"y": np.eye(4)[Y][:, :3]}, "not one-hot"),
        ({"y": np.eye(3)[Y - 1].T}, r"y\.T"),
        ({"y": Y.astype(str)}, "real numbers"),
        ({"X": np.c_[np.ones(7), X]}, r"ones.*X\[:, 1:\]"),
        ({"X": X.T}, r"transposed.*X\.T"),
        ({"X": X[:0], "y": []}, "no examples"),
        ({"X": np.where(X == 3, np.nan, X)}, r"NaN.*X\[\d, \d\]"),
        ({"X": np.where(np.eye(7, 4, -6), np.inf, X)}, r"Inf.*X\[6, 0\]"),
        ({"X": scipy.sparse.csr_array(X)}, "sparse.*toarray"),
        ({"nn_params": PARAMS[1:]}, "needs 43"),
        ({"lambda_": -1}, "negative"),
        ({"num_labels": 2.5}, "whole number"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        cost(**changes)
    if "X" in changes:
        with pytest.raises(ValueError, match=message):
            predict(*THETAS, changes["X"])


def test_predict_checks_its_weights():
    with pytest.raises(ValueError, match="do not chain"):
        predict(*THETAS[::-1], X)
    with pytest.raises(ValueError, match="Theta1 holds NaN"):
        predict(THETAS[0] * np.nan, THETAS[1], X)
    assert_array_equal(predict(THETAS[0], X=X, Theta2=THETAS[1]), predict(*THETAS, X))


@pytest.mark.parametrize(
    "form", [np.ravel, np.vstack, list, lambda y: np.vstack(y).view(np.matrix), pd.Series]
)
def test_accuracy_is_true_for_any_shape_of_y(form):
    pred = predict(*THETAS, X)
    y = np.where(np.arange(7) < 2, 9, pred).astype("u1")
    assert np.mean(pred == form(y)) == np.mean(form(y) == pred) == 5 / 7
    assert np.mean(pred != form(y)) == np.mean(pred % 10 != form(y)) == 2 / 7


def test_predictions_are_otherwise_a_plain_integer_array():
    pred = predict(*THETAS, X)
    plain = np.array(pred)
    assert (pred.shape, pred.dtype.kind, repr(pred)) == ((7,), "i", repr(plain))
    assert isinstance(pred.max(), np.integer)
    assert type(pred == plain) is np.ndarray
    assert (pred[:, None] == np.arange(7)).shape == (7, 7)
    pred -= 1
    assert pred.tolist() == (plain - 1).tolist()


@given(st.floats(-800, 800), st.sampled_from([0, 1]))
def test_the_cost_is_exact_where_octave_overflows(z, y):
    J, grad = nnCostFunction([z, 0], 1, [], 1, [[0]], [y], 0)
    assert (
        pytest.approx(float(mpmath.log1p(mpmath.exp(-z if y else z))), rel=1e-14, abs=1e-300) == J
    )
    assert np.isfinite(grad).all()


def test_huge_weights_have_a_finite_cost():
    assert np.isfinite(cost(nn_params=PARAMS * 1e200, lambda_=0)[0])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_non_finite_parameters_give_nan(bad):
    J, grad = cost(nn_params=np.r_[bad, PARAMS[1:]])
    assert np.isnan(J)
    assert np.isnan(grad).all()


@given(st.floats(-700, 700))
def test_sigmoid_and_its_gradient_in_the_tails(z):
    e = mpmath.exp(-z)
    assert sigmoid(z) == pytest.approx(float(1 / (1 + e)), rel=1e-14, abs=0)
    assert sigmoidGradient(z) == pytest.approx(float(e / (1 + e) ** 2), rel=1e-14, abs=0)


def test_sigmoid_keeps_the_kind_of_its_argument():
    assert isinstance(sigmoid(0), float)
    assert isinstance(sigmoidGradient(X.view(np.matrix)), np.matrix)
    assert_array_equal(sigmoid(np.array([0, 200], "u1")), [0.5, 1])
    assert_array_equal(sigmoid([-1e9, 1e9]), [0, 1])


@given(st.lists(st.integers(1, 5), min_size=2, max_size=5))
def test_unroll_and_reroll(sizes):
    thetas = [rng.random((b, a + 1)) for a, b in zip(sizes, sizes[1:], strict=False)]
    params = unroll(*thetas)
    assert_array_equal(params[: sizes[1]], thetas[0][:, 0])
    for got, expected in zip(reroll(params, sizes), thetas, strict=True):
        assert_array_equal(got, expected)
        assert not np.shares_memory(got, params)


def test_sources_of_randomness():
    assert octave_rng(42).random() == 0.6394267984578837
    assert_array_equal(
        randInitializeWeights(3, 2, rng=5), randInitializeWeights(3, 2, rng=octave_rng(5))
    )
    W = randInitializeWeights(300, 20, epsilon_init=2, rng=np.random.default_rng(0))
    assert W.shape == (20, 301)
    assert 1.9 < abs(W).max() <= 2
    draws = [np.random.seed(3) or randInitializeWeights(3, 2) for _ in range(2)]
    assert_array_equal(*draws)


def test_gradient_check_catches_a_planted_mistake():
    def halved(*arguments):
        J, grad = nnCostFunction(*arguments)
        return J, grad[:, None] / 2

    assert checkNNGradients(3, costFunction=halved) == pytest.approx(1 / 3)
    assert_allclose(computeNumericalGradient(lambda t: (t**2).sum(), [[1], [2]]), [[2], [4]])


def test_display_of_blank_and_unfit_examples():
    assert_array_equal(displayData(np.zeros(4))[1], np.pad(np.zeros((2, 2)), 1, constant_values=-1))
    with pytest.raises(ValueError, match="bias column"):
        displayData(np.ones((25, 401)))


def test_binary_classification():
    assert_array_equal(predict([[0, 1]], [-1, 0, 1]), [0, 1, 1])
    with pytest.raises(ValueError, match="0 and 1"):
        nnCostFunction([0, 1], 1, [], 1, [1, 2], [1, 2], 0)
    with pytest.raises(ValueError, match="column of ones"):
        lrCostFunction(np.zeros(5), X, Y == 1, 0)


def test_one_vs_all_on_the_digits(digits):
    X, y = digits
    accuracy = np.mean(predictOneVsAll(oneVsAll(X, y, 10, 0.1), X) == y)
    assert accuracy == pytest.approx(0.949, abs=0.004)
