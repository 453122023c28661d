"""`ex4py start`: untouched starters are unfinished, and filled in they are correct."""

import json
from pathlib import Path

import pytest

import ex4py
from ex4py.cli.starters import STUBS

# What a learner who follows the lessons would put between each docstring and its `return`.
PYTHON = {
    "sigmoid": "g = 1 / (1 + np.exp(-z))",
    "sigmoidGradient": "g = sigmoid(z) * (1 - sigmoid(z))",
    "nnCostFunction": """m = len(X)
    Theta1, Theta2 = reroll(nn_params, [input_layer_size, hidden_layer_size, num_labels])
    a1 = np.c_[np.ones(m), X]
    z2 = a1 @ Theta1.T
    a2 = np.c_[np.ones(m), sigmoid(z2)]
    h = sigmoid(a2 @ Theta2.T)
    Y = np.eye(num_labels)[y - 1]
    J = -np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h)) / m
    J += lambda_ / (2 * m) * (np.sum(Theta1[:, 1:] ** 2) + np.sum(Theta2[:, 1:] ** 2))
    delta3 = h - Y
    delta2 = delta3 @ Theta2[:, 1:] * sigmoidGradient(z2)
    D1, D2 = delta2.T @ a1 / m, delta3.T @ a2 / m
    D1[:, 1:] += lambda_ / m * Theta1[:, 1:]
    D2[:, 1:] += lambda_ / m * Theta2[:, 1:]
    grad = unroll(D1, D2)""",
    "randInitializeWeights": "W = np.random.uniform(-0.12, 0.12, (L_out, 1 + L_in))",
    "predict": """a2 = sigmoid(np.c_[np.ones(len(X)), X] @ Theta1.T)
    p = np.argmax(np.c_[np.ones(len(X)), a2] @ Theta2.T, axis=1) + 1""",
    "lrCostFunction": """m, h, rest = len(X), sigmoid(X @ theta), np.r_[0, theta[1:]]
    J = -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h)) + lambda_ / (2 * m) * rest @ rest
    grad = (X.T @ (h - y) + lambda_ * rest) / m""",
    "oneVsAll": """X, options = np.c_[np.ones(len(X)), X], optimset("MaxIter", 50)
    all_theta = np.zeros((num_labels, X.shape[1]))
    for k in range(num_labels):
        answers = (y == k + 1).astype(float)
        all_theta[k] = fmincg(lrCostFunction, all_theta[k], options, X, answers, lambda_)[0]""",
    "predictOneVsAll": "p = np.argmax(np.c_[np.ones(len(X)), X] @ all_theta.T, axis=1) + 1",
}
OCTAVE = {
    "sigmoid": "g = 1 ./ (1 + exp(-z));",
    "lrCostFunction": """m = rows(X); h = sigmoid(X * theta); rest = [0; theta(2:end)];
    J = -mean(y .* log(h) + (1 - y) .* log(1 - h)) + lambda / (2 * m) * rest' * rest;
    grad = (X' * (h - y) + lambda * rest) / m;""",
    "oneVsAll": """X = [ones(rows(X), 1), X]; options = optimset('GradObj', 'on', 'MaxIter', 50);
    for k = 1:num_labels
      cost = @(theta) lrCostFunction(theta, X, y == k, lambda);
      all_theta(k, :) = fminunc(cost, zeros(columns(X), 1), options);
    end""",
    "predictOneVsAll": "[~, p] = max([ones(rows(X), 1), X] * all_theta', [], 2);",
    "predict": """a2 = sigmoid([ones(rows(X), 1), X] * Theta1');
    [~, p] = max([ones(rows(X), 1), a2] * Theta2', [], 2);""",
}


def solved(code):
    for stub in STUBS[3] + STUBS[4]:
        empty = stub.python().format(minimiser="fmincg").strip()
        head, body = empty.rsplit('"""\n', 1)
        filled = f'{head}"""\n    {PYTHON[stub.name]}\n{body.splitlines()[-1]}'
        code = code.replace(empty, filled)
    return code


@pytest.mark.parametrize("exercise", [3, 4])
@pytest.mark.parametrize("kind", ["", "--octave", "--notebook"])
def test_the_starter_is_unfinished_and_overwrites_nothing(cli, request, kind, exercise):
    if kind == "--octave":
        request.getfixturevalue("needs_octave")
    command = "start", "mine", "--exercise", exercise, *kind.split()
    assert cli(*command)[0] == 0
    if kind != "--notebook":
        assert ex4py.load(f"mine/ex{exercise}data1.mat")["X"].shape == (5000, 400)
    report = ex4py.check("mine", timeout=60)
    assert (report.verdict, report.exercise) == ("unfinished", exercise), report
    assert {part.status for part in report.parts} == {"unfinished"}, report
    assert "already has" in cli(*command)[2]


def test_exercise_3_solved_in_python(cli):
    cli("start", ".", "--exercise", 3)
    Path("ex3.py").write_text(solved(Path("ex3.py").read_text()))
    report = ex4py.check(".", timeout=60)
    assert (report.verdict, report.score) == ("correct", 100), report


def test_exercise_3_solved_in_octave(cli, needs_octave):
    cli("start", ".", "--exercise", 3, "--octave")
    for name, body in OCTAVE.items():
        file = Path(f"{name}.m")
        file.write_text(file.read_text().removesuffix("end\n") + f"{body}\nend\n")
    report = ex4py.check(".", timeout=60)
    assert (report.verdict, report.score) == ("correct", 100), report


@pytest.mark.parametrize("exercise", [3, 4])
def test_a_solved_notebook_is_correct_as_a_file(cli, exercise):
    cli("start", ".", "--exercise", exercise, "--notebook")
    file = Path(f"ex{exercise}.ipynb")
    notebook = json.loads(file.read_text())
    for cell in notebook["cells"]:
        cell["source"] = solved("".join(cell["source"]))
    file.write_text(json.dumps(notebook))
    report = ex4py.check(file, timeout=60)
    assert (report.verdict, report.score) == ("correct", 100), report


def test_there_is_no_octave_notebook(cli):
    status, _, error = cli("start", "mine", "--notebook", "--octave")
    assert status == 2
    assert "Choose --notebook or --octave" in error
    assert not Path("mine").exists()
