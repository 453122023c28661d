"""The checker on exercise 3, in both languages, and its choice of exercise."""

import json

import pytest
from corpus import check_here, edited, ids, write
from test_faulty_lines import VECTORISED as EXERCISE_4

PYTHON = """\
import numpy as np
from scipy.optimize import minimize


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def lrCostFunction(theta, X, y, lam):
    m = len(y)
    h = sigmoid(X @ theta)
    J = -(y @ np.log(h) + (1 - y) @ np.log(1 - h)) / m
    J += lam / (2 * m) * np.sum(theta[1:] ** 2)
    grad = X.T @ (h - y) / m
    grad[1:] += lam / m * theta[1:]
    return J, grad


def oneVsAll(X, y, num_labels, lam):
    X = np.c_[np.ones(len(X)), X]
    all_theta = np.zeros((num_labels, X.shape[1]))
    for k in range(num_labels):
        wanted = 1.0 * (y == k + 1)
        all_theta[k] = minimize(lrCostFunction, all_theta[k], (X, wanted, lam), jac=True).x
    return all_theta


def predictOneVsAll(all_theta, X):
    scores = np.c_[np.ones(len(X)), X] @ all_theta.T
    return scores.argmax(axis=1) + 1


def predict(Theta1, Theta2, X):
    hidden = sigmoid(np.c_[np.ones(len(X)), X] @ Theta1.T)
    outputs = np.c_[np.ones(len(X)), hidden] @ Theta2.T
    return outputs.argmax(axis=1) + 1
"""
OCTAVE = {
    "lrCostFunction.m": """\
function [J, grad] = lrCostFunction(theta, X, y, lambda)
  m = numel(y);
  h = sigmoid(X * theta);
  J = -(y' * log(h) + (1 - y)' * log(1 - h)) / m;
  J = J + lambda / (2 * m) * sum(theta(2:end) .^ 2);
  grad = X' * (h - y) / m;
  grad = grad + lambda / m * [0; theta(2:end)];
end
""",
    "oneVsAll.m": """\
function all_theta = oneVsAll(X, y, num_labels, lambda)
  X = [ones(rows(X), 1), X];
  all_theta = zeros(num_labels, columns(X));
  options = optimset('GradObj', 'on', 'MaxIter', 50);
  for k = 1:num_labels
    wanted = y == k;
    all_theta(k, :) = fmincg(@(t) lrCostFunction(t, X, wanted, lambda), all_theta(k, :)', options);
  end
end
""",
    "predictOneVsAll.m": """\
function p = predictOneVsAll(all_theta, X)
  scores = [ones(rows(X), 1), X] * all_theta';
  [~, p] = max(scores, [], 2);
end
""",
    "predict.m": """\
function p = predict(Theta1, Theta2, X)
  hidden = sigmoid([ones(rows(X), 1), X] * Theta1');
  outputs = [ones(rows(X), 1), hidden] * Theta2';
  [~, p] = max(outputs, [], 2);
end
""",
}
POINTS = {"lrCostFunction": 30, "oneVsAll": 20, "predictOneVsAll": 20, "predict": 30}


@pytest.fixture
def grade(tmp_path, request):
    """Check a solution in which the text `old` of one file is replaced."""

    def run(file, *edits, **options):
        if file.endswith(".m"):
            request.getfixturevalue("needs_octave")
        files = OCTAVE if file in OCTAVE else {file: PYTHON}
        return check_here(write(tmp_path, files | {file: edited(files[file], *edits)}), **options)

    return run


@pytest.mark.parametrize("file", ["mine.py", "lrCostFunction.m"])
def test_a_right_solution_is_scored_as_in_the_course(grade, file):
    report = grade(file, strict=True)
    assert (report.exercise, report.verdict, report.findings) == (3, "correct", []), str(report)
    assert {part.name: part.points for part in report.parts if part.out_of} == POINTS


@pytest.mark.parametrize(
    ("file", "old", "new", "id_", "part"),
    [
        ("mine.py", "theta[1:] ** 2", "theta ** 2", "cost-penalises-bias", "lrCostFunction"),
        ("mine.py", "lam / m *", "lam / 2 / m *", "grad-penalty-scale", "lrCostFunction"),
        ("mine.py", "(h - y) / m", "(h - y)", "grad-not-averaged", "lrCostFunction"),
        ("mine.py", "y == k + 1", "y != k + 1", "oneVsAll-differs", "oneVsAll"),
        ("mine.py", "scores.argmax", "scores.argmin", "predictOneVsAll-differs", "predictOneVsAll"),
        (
            "mine.py",
            "np.ones(len(X)), hidden",
            "hidden, np.ones(len(X))",
            "predict-differs",
            "predict",
        ),
        ("lrCostFunction.m", "[0; theta", "[1; theta", "grad-penalty-ones", "lrCostFunction"),
        ("oneVsAll.m", "y == k;", "y == k - 1;", "labels-mismatch", "oneVsAll"),
        (
            "predictOneVsAll.m",
            "max(scores",
            "min(scores",
            "predictOneVsAll-differs",
            "predictOneVsAll",
        ),
    ],
)
def test_a_slip_is_named_and_located(grade, file, old, new, id_, part):
    report = grade(file, (old, new))
    assert (report.verdict, ids(report) - {"convention"}) == ("wrong", {id_}), str(report)
    assert {p.name: p.points for p in report.parts}[part] < POINTS[part]
    [finding] = (finding for finding in report.findings if finding.id == id_)
    assert finding.proved, str(report)
    assert finding.place.file == file
    assert new in finding.place.source


def test_labels_from_0_are_right_if_they_are_so_throughout(grade):
    ends = [(f"{name}.argmax(axis=1) + 1", f"{name}.argmax(1)") for name in ("scores", "outputs")]
    report = grade("mine.py", ("y == k + 1", "y == k"), *ends)
    assert (report.verdict, report.score) == ("correct", 100), str(report)


def test_a_repository_with_both_gets_exercise_4_and_is_told_of_the_other(cli, tmp_path):
    write(tmp_path, {"week4/logistic.py": PYTHON, "week5/network.py": EXERCISE_4})
    report = json.loads(cli("check", ".", "--json")[1])
    assert (report["exercise"], report["verdict"]) == (4, "correct")
    assert report["file"].endswith("network.py")
    assert "--exercise 3" in " ".join(report["notes"])
    report = json.loads(cli("check", ".", "--json", "--exercise", 3)[1])
    assert (report["exercise"], report["verdict"], report["score"]) == (3, "correct", 100)
    assert report["file"].endswith("logistic.py")


@pytest.mark.parametrize(("chosen", "graded"), [(None, 4), (4, 4), (3, 3)])
def test_one_file_with_both(tmp_path, chosen, graded):
    report = check_here(write(tmp_path, {"all.py": PYTHON + EXERCISE_4}), exercise=chosen)
    assert (report.exercise, report.verdict) == (graded, "correct"), str(report)


def test_exercise_3_does_not_pass_for_exercise_4(grade):
    report = grade("mine.py", exercise=4, lines=False)
    assert (report.exercise, report.verdict) == (4, "unfinished"), str(report)


@pytest.mark.parametrize("form", [(), ("--notebook",), ("--octave",)])
def test_the_starter_is_unfinished(cli, request, tmp_path, form):
    if "--octave" in form:
        request.getfixturevalue("needs_octave")
    assert cli("start", "mine", "--exercise", 3, *form)[0] == 0
    report = check_here(tmp_path / "mine")
    assert (report.exercise, report.verdict, report.score) == (3, "unfinished", 0), str(report)
    assert {part.status for part in report.parts if part.out_of} == {"unfinished"}, str(report)
