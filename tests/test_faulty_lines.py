"""The checker points to the line in which a slip was planted."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from corpus import check_here, edited, ids, write

from ex4py import check, nnCostFunction

VECTORISED = """\
import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def with_ones(A):
    return np.hstack([np.ones((len(A), 1)), A])


def nnCostFunction(params, inputs, hidden, labels, X, y, lam):
    m = len(X)
    split = hidden * (inputs + 1)
    W1 = params[:split].reshape(hidden, inputs + 1, order="F")
    W2 = params[split:].reshape(labels, hidden + 1, order="F")
    Y = np.eye(labels)[y.ravel() - 1]
    a1 = with_ones(X)
    a2 = with_ones(sigmoid(a1 @ W1.T))
    h = sigmoid(a2 @ W2.T)
    J = -np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h)) / m
    J += lam / (2 * m) * (np.sum(W1[:, 1:] ** 2) + np.sum(W2[:, 1:] ** 2))
    d3 = h - Y
    d2 = (d3 @ W2 * a2 * (1 - a2))[:, 1:]
    G1 = d2.T @ a1 / m
    G2 = d3.T @ a2 / m
    G1[:, 1:] += lam / m * W1[:, 1:]
    G2[:, 1:] += lam / m * W2[:, 1:]
    return J, np.concatenate([G1.ravel(order="F"), G2.ravel(order="F")])
"""
LOOPED = """\
import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def nnCostFunction(params, inputs, hidden, labels, X, y, lam):
    m, split = len(X), hidden * (inputs + 1)
    W1 = params[:split].reshape(hidden, -1)
    W2 = params[split:].reshape(labels, -1)
    J, G1, G2 = 0, np.zeros(W1.shape), np.zeros(W2.shape)
    for t in range(m):
        target = np.arange(1, labels + 1) == y[t]
        a1 = np.append(1, X[t])
        a2 = np.append(1, sigmoid(W1 @ a1))
        h = sigmoid(W2 @ a2)
        J -= np.sum(target * np.log(h) + (1 - target) * np.log(1 - h))
        d3 = h - target
        d2 = (W2.T @ d3 * a2 * (1 - a2))[1:]
        G1 += np.outer(d2, a1)
        G2 += np.outer(d3, a2)
    J += lam / 2 * (np.sum(W1[:, 1:] ** 2) + np.sum(W2[:, 1:] ** 2))
    G1[:, 1:] += lam * W1[:, 1:]
    G2[:, 1:] += lam * W2[:, 1:]
    return J / m, np.append(G1, G2) / m
"""
OCTAVE = """\
function [J, grad] = nnCostFunction(params, inputs, hidden, labels, X, y, lambda)
  m = rows(X);
  split = hidden * (inputs + 1);
  W1 = reshape(params(1:split), hidden, inputs + 1);
  W2 = reshape(params(split + 1:end), labels, hidden + 1);
  Y = y == 1:labels;
  a1 = [ones(m, 1), X];
  a2 = [ones(m, 1), sigmoid(a1 * W1')];
  h = sigmoid(a2 * W2');
  J = -sum(sum(Y .* log(h) + (1 - Y) .* log(1 - h))) / m;
  J = J + lambda / (2 * m) * (sumsq(W1(:, 2:end)(:)) + sumsq(W2(:, 2:end)(:)));
  d3 = h - Y;
  d2 = d3 * W2 .* a2 .* (1 - a2);
  G1 = d2(:, 2:end)' * a1 / m;
  G2 = d3' * a2 / m;
  G1(:, 2:end) += lambda / m * W1(:, 2:end);
  G2(:, 2:end) += lambda / m * W2(:, 2:end);
  grad = [G1(:); G2(:)];
end
"""
SOURCES = {"vectorised": VECTORISED, "looped": LOOPED, "octave": OCTAVE}
SLOPE = ("(1 - a2)", "(1 + a2)")
SLOPE_LINE = "d2 = (d3 @ W2 * a2 * (1 + a2))[:, 1:]"


@pytest.fixture
def plant(tmp_path, request):
    """Write one of the sources with some edits. Return its path."""

    def run(name, *edits):
        file = "ex4.py"
        if name == "octave":
            request.getfixturevalue("needs_octave")
            file = "nnCostFunction.m"
        return write(tmp_path, {file: edited(SOURCES[name], *edits)}) / file

    return run


def line_of(text, path):
    """The number and the stripped text of the one line that has this text."""
    lines = enumerate(path.read_text().splitlines(), 1)
    [found] = [(number, line.strip()) for number, line in lines if text in line]
    return found


def proved(report):
    places = (finding.place for finding in report.findings if finding.proved)
    return list(dict.fromkeys((place.line, place.source) for place in places))


@pytest.mark.parametrize("name", SOURCES)
def test_right_code_has_no_line(plant, name):
    report = check_here(plant(name), fix=True)
    assert (report.verdict, report.findings) == ("correct", [])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("vectorised", *SLOPE),
        ("vectorised", "h = sigmoid(a2 @ W2.T)", "h = sigmoid(np.tanh(a2) @ W2.T)"),
        ("vectorised", "G2 = d3.T @ a2 / m", "G2 = d3.T @ a2 / (m - 1)"),
        ("vectorised", "np.sum(W2[:, 1:] ** 2)", "np.sum(abs(W2[:, 1:]))"),
        pytest.param(
            "vectorised", "np.ones((len(A), 1)), A", "A, np.ones((len(A), 1))", id="helper"
        ),
        ("looped", "X[t]", "X[0]"),
        ("looped", "G2 += np.outer", "G2 = np.outer"),
        ("looped", "range(m)", "range(0, m, 2)"),
        ("octave", *SLOPE),
        ("octave", "d3 = h - Y", "d3 = h + Y"),
    ],
)
def test_the_planted_line_is_proved(plant, name, old, new):
    path = plant(name, (old, new))
    report = check_here(path)
    assert report.verdict == "wrong", str(report)
    assert proved(report) == [line_of(new, path)], str(report)
    assert "With this line mended" in report.findings[0].about


def test_the_command_quotes_the_line_and_changes_no_file(cli, plant, tmp_path):
    path = plant("vectorised", SLOPE)
    before = path.read_bytes(), path.stat().st_mtime_ns
    status, printed, _ = cli("check", path, "--fix", "--steps")
    assert status == 1
    assert f"ex4.py, line 24:  {SLOPE_LINE}" in printed
    assert "d2 is the first value that is not." in printed
    assert "(1 - a2)" in printed
    assert "beside the lectures' steps" in printed
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_an_octave_file_is_not_changed(plant, tmp_path):
    path = plant("octave", SLOPE)
    before = path.read_bytes()
    [finding] = check_here(path, fix=True).findings
    assert "(1 - a2)" in finding.fix
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_json_has_the_place_and_does_not_give_the_answer_away(cli, plant):
    printed = cli("check", plant("vectorised", SLOPE), "--json")[1]
    [finding] = json.loads(printed)["findings"]
    assert (finding["file"], finding["line"], finding["source"]) == ("ex4.py", 24, SLOPE_LINE)
    assert not finding.keys() & {"cell", "fix"}
    assert "1 - a2" not in printed


def test_a_notebook_gives_the_cell(tmp_path):
    cells = edited(VECTORISED, SLOPE).split("\n\n\n")
    [finding] = check_here(write(tmp_path, {"ex4.ipynb": cells})).to_dict()["findings"]
    place = [finding[key] for key in ("file", "cell", "line", "source")]
    assert place == ["ex4.ipynb", 4, 13, SLOPE_LINE]


def test_a_live_function(plant):
    path = plant("vectorised", SLOPE)
    function = runpy.run_path(str(path))["nnCostFunction"]
    code = function.__code__
    report = check(function, timeout=60)
    assert proved(report) == [(24, SLOPE_LINE)], str(report)
    assert function.__code__ is code


def test_a_helper_in_another_file(tmp_path):
    helper = "def with_ones(A):\n    return np.hstack([np.ones((len(A), 1)), A])\n"
    files = {
        "ex4.py": edited(VECTORISED, (helper, "from padding import with_ones\n")),
        "padding.py": "import numpy as np\n" + helper.replace("np.ones", "np.zeros"),
    }
    report = check_here(write(tmp_path, files) / "ex4.py")
    assert {(f.place.file, f.place.line) for f in report.findings} == {("padding.py", 3)}, str(
        report
    )


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("vectorised", "(d3 @ W2 * a2 * (1 - a2))[:, 1:]", "(d3 @ W2 * a2 * (1 - a2))[1:, :]"),
        ("octave", "Y = y == 1:labels", "Y = (y == 1:labels)'"),
    ],
)
def test_a_crash_is_traced_to_the_earlier_line_that_caused_it(plant, name, old, new):
    path = plant(name, (old, new))
    [raised] = check_here(path, lines=False).findings
    report = check_here(path)
    assert (report.verdict, ids(report)) == ("error", {"crash"})
    assert proved(report) == [line_of(new, path)], str(report)
    assert raised.place.line > line_of(new, path)[0]


def test_two_faults_come_earliest_first(plant):
    path = plant("vectorised", ("np.log(1 - h)", "np.log(1 + h)"), SLOPE)
    report = check_here(path)
    assert proved(report) == [line_of("1 + h", path), line_of("1 + a2", path)], str(report)


def test_a_listed_mistake_gets_its_line_too(plant):
    path = plant("vectorised", ("lam / (2 * m)", "lam / 2 * m"))
    report = check_here(path)
    assert (ids(report), proved(report)) == ({"cost-penalty-scale"}, [line_of("2 * m", path)])


@pytest.mark.parametrize("name", ["vectorised", "octave"])
def test_a_missing_penalty_is_given_a_place(plant, name):
    [penalty] = [line for line in SOURCES[name].splitlines(True) if "(2 * m)" in line]
    path = plant(name, (penalty, ""))
    [finding] = check_here(path).findings
    assert finding.id == "cost-no-penalty"
    assert (finding.place.line, finding.place.source) == line_of("J = -", path)
    assert "belongs after this line" in finding.about


def quoted(finding):
    return {place.line for place in finding.places}


def test_a_fault_that_two_lines_can_mend_shows_both_and_proves_neither(plant):
    path = plant("vectorised", ("d2.T @ a1 / m", "d2.T @ a1"))
    [finding] = check_here(path).findings
    assert quoted(finding) == {line_of("d2 = ", path)[0], line_of("G1 = ", path)[0]}
    assert not finding.proved
    assert "more than one place" in finding.about
    [other] = finding.to_dict()["others"]
    assert other.keys() == {"file", "line", "source"}


def test_a_statement_of_two_lines_is_quoted_whole(plant):
    path = plant("vectorised", (" + np.sum(W2[:, 1:] ** 2))", "\n        + np.sum(np.cos(W2)))"))
    [finding] = check_here(path).findings
    assert quoted(finding) == {22, 23}
    assert "With this statement mended" in finding.about


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("J += lam", "penalty = lam", "J = -"),  # worked out, and never used
        ("m = len(X)", "m = len(params)", None),  # a crash far from its cause
        ("np.eye(labels)[y.ravel() - 1]", "np.ones((m, labels))", "Y = "),
    ],
)
def test_a_later_line_is_not_blamed_for_an_earlier_one(plant, old, new, line):
    path = plant("vectorised", (old, new))
    report = check_here(path)
    assert all(line_of(line or new, path)[0] in quoted(f) for f in report.findings), str(report)


def test_a_write_to_an_argument_shows_where_no_copy_was_made(plant):
    zeroed = "    R = W1\n    R[:, 0] = 0\n    G1 += lam / m * R\n"
    path = plant("vectorised", ("    G1[:, 1:] += lam / m * W1[:, 1:]\n", zeroed))
    [finding] = [f for f in check_here(path).findings if f.id == "mutates-input"]
    assert [place.source for place in finding.places] == ["R[:, 0] = 0", "R = W1"]


def test_an_optional_lambda_is_not_left_out_to_explain_a_wrong_penalty(plant):
    path = plant("vectorised", ("y, lam)", "y, lam=0)"), ("lam / m * W1[", "lam / m * G1["))
    report = check_here(path)
    assert ids(report) == {"gradient-differs"}, str(report)
    assert proved(report) == [line_of("* G1[", path)], str(report)


SCRIPT = """

def predict(Theta1, Theta2, X):
    return sigmoid(with_ones(sigmoid(with_ones(X) @ Theta1.T)) @ Theta2.T).argmax(axis=1) + 1


data = loadmat("ex4data1.mat")
X, y = data["X"], data["y"].ravel()
print(nnCostFunction(params, 400, 25, 10, X, y, 1))
pred = predict(Theta1, Theta2, X)
print(np.mean(pred == y))
"""


@pytest.mark.parametrize(
    ("edits", "verdict"),
    [
        ([], "correct"),
        ([("axis=1) + 1", "axis=1)")], "wrong"),
        ([("axis=1) + 1", "axis=1)"), ("pred == y", "pred + 1 == y")], "correct"),
        ([("axis=1) + 1", "axis=1)"), ("pred = ", "y = y.copy() - 1\npred = ")], "correct"),
        ([("y.ravel() - 1]", "y.ravel()]")], "error"),
        ([("y.ravel() - 1]", "y.ravel()]"), ('"].ravel()', '"].ravel() - 1')], "correct"),
    ],
)
def test_labels_are_held_to_the_script(tmp_path, edits, verdict):
    path = write(tmp_path, {"ex4.py": edited(VECTORISED + SCRIPT, *edits)})
    report = check_here(path, lines=False)
    assert report.verdict == verdict, str(report)


def test_another_version_is_named(tmp_path):
    second = VECTORISED[VECTORISED.index("def nnCost") :].replace("Function", "FunctionLoop")
    report = check_here(write(tmp_path, {"ex4.py": VECTORISED + second}))
    assert any("--cost nnCostFunctionLoop" in note for note in report.notes), str(report)


def test_the_fix_mends_the_code(plant):
    [finding] = check_here(plant("vectorised", SLOPE), fix=True).findings
    lines = {line[0]: line[1:].strip() for line in finding.fix.splitlines()}
    assert lines["-"] == SLOPE_LINE
    assert check_here(plant("vectorised", SLOPE, (lines["-"], lines["+"]))).verdict == "correct"


def test_steps_are_matched_by_value_and_not_by_name(tmp_path):
    source = edited(VECTORISED, SLOPE).replace("a2", "z3").replace("d3", "apple")
    report = check_here(write(tmp_path, {"ex4.py": source}), steps=True)
    rows = {row.name: (row.line, row.step, row.status) for row in report.steps}
    assert rows["z3"] == ("19", "a2", "right")
    assert rows["apple"] == ("23", "δ3", "right")
    assert rows["d2"] == ("24", "δ2", "wrong")
    assert report.to_dict()["steps"][0].keys() == {"name", "line", "shape", "step", "status"}


@pytest.mark.parametrize("name", SOURCES)
def test_no_step_of_right_code_is_called_wrong(plant, name):
    statuses = {row.status for row in check_here(plant(name), steps=True).steps}
    assert statuses - {"on the way"} == {"right"}


def test_the_reports_inputs_show_the_fault(plant):
    path = plant("vectorised", SLOPE)
    inputs = check_here(path).inputs
    J, gradient = runpy.run_path(str(path))["nnCostFunction"](**inputs)
    right_J, right_gradient = nnCostFunction(*inputs.values())
    assert np.isclose(J, right_J)
    assert not np.allclose(gradient, right_gradient)


@pytest.mark.parametrize(
    "slip", [SLOPE, ("lam / (2 * m)", "lam / m"), ("a1 @ W1.T", "a1 @ W1"), ("h - Y", "h - Y")]
)
def test_finding_a_line_changes_no_verdict(plant, slip):
    path = plant("vectorised", slip)
    before, after = check_here(path, lines=False), check_here(path, fix=True, steps=True)
    assert (after.verdict, after.parts, ids(after)) == (before.verdict, before.parts, ids(before))


def test_an_edited_copy_that_never_ends_does_not_lose_the_verdict(cli, plant):
    loop = ("    for t in range(m):\n", "    t = -1\n    while t != m - 1:\n        t += 1\n")
    wait = (
        "        d3 =",
        "        n = 0\n        while n != 2:\n            n += 1\n        d3 =",
    )
    plant("looped", loop, wait, ("h - target", "np.sin(h) - target"))
    status, printed, _ = cli("check", Path("ex4.py"), "--json", "--timeout", 5)
    report = json.loads(printed)
    assert (status, report["verdict"], report["score"]) == (1, "wrong", 45), printed


def test_a_caller_is_not_blamed_for_a_helper_that_it_imports_as_it_runs(tmp_path):
    main = edited(
        VECTORISED,
        ("a2 * (1 - a2)", "sigmoidGradient(np.c_[np.ones(m), a1 @ W1.T])"),
        ("    a1 = ", "    from slope import sigmoidGradient\n    a1 = "),
    )
    helper = "from scipy.special import expit\n\ndef sigmoidGradient(z):\n"
    helper += "    return expit(z) * expit(1 - z)\n"
    report = check_here(write(tmp_path, {"ex4.py": main, "slope.py": helper}))
    assert [(f.id, f.place.file) for f in report.findings] == [
        ("sigmoidGradient-differs", "slope.py")
    ]
