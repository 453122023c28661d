"""`from_octave`, `compare`, `ex4py compare`, `ex4py run --with`, and other ports' conventions."""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

import ex4py
from ex4py import compare, from_octave
from ex4py.octave.program import REFERENCE

X = np.sin(np.arange(1, 13) ** 2).reshape(4, 3)

OCTAVE = {
    "describe": "function [s, c] = describe(x)\n  s = size(x);\n  c = class(x);\nend\n",
    "identity": "function x = identity(x)\nend\n",
    "greet": "function greet()\n  disp('hello');\nend\n",
    "record": "function s = record(x)\n  s.twice = 2 * x;\n  s.count = numel(x);\nend\n",
    "bowl": """function [J, grad] = bowl(t, lambda)
  J = sum((t - [1; 2]) .^ 2) + lambda * t' * t;
  grad = 2 * (t - [1; 2]) + 2 * lambda * t;
end
""",
    "product": "function C = product(A, B)\n  % a comment\n  C = A * B;\nend\n",
    "scaled": """function [Z, mu] = scaled(X)
  mu = mean(X);
  sigma = std(X);
  Z = (X - mu) ./ sigma;
end
""",
}


def write(folder, files, suffix=""):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}{suffix}").write_text(text)
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def folder(needs_octave, tmp_path_factory):
    return write(tmp_path_factory.mktemp("functions"), OCTAVE, ".m")


@pytest.fixture(scope="module")
def mine(folder):
    with from_octave(folder) as functions:
        yield functions


class TestFromOctave:
    @pytest.mark.parametrize(
        ("value", "size"), [(3, [1, 1]), ([1, 2], [2, 1]), (np.arange(3), [3, 1]), (X, [4, 3])]
    )
    def test_vectors_go_in_as_columns_of_doubles(self, mine, value, size):
        shape, kind = mine.describe(value)
        assert (shape.tolist(), kind) == (size, "double")

    def test_what_comes_back(self, mine, capsys):
        assert isinstance(mine.identity(3), float)
        assert mine.identity(X[0]).shape == mine.identity(X[:1]).shape == (3,)
        assert_array_equal(mine.identity(X), X)
        assert mine.identity("text") == "text"
        assert mine.record(1.5) == {"twice": 3, "count": 1}
        assert mine.greet() is None
        assert capsys.readouterr().out == "hello\n"

    def test_arguments_have_their_names(self, mine):
        assert str(inspect.signature(mine.bowl)) == "(t, lambda_)"
        assert mine.bowl([0, 0], lambda_=1)[0] == 5
        assert repr(mine.bowl) == "<Octave function bowl(t, lambda_)>"

    def test_inside_optimisers(self, mine):
        found = ex4py.fmincg(lambda t: mine.bowl(t, 1), np.zeros(2), {"MaxIter": 10})[0]
        assert_allclose(found, [0.5, 1])
        assert_allclose(minimize(mine.bowl, np.zeros(2), (1,), jac=True).x, [0.5, 1], atol=1e-6)

    def test_inside_the_gradient_check(self, needs_octave):
        with from_octave(REFERENCE) as reference:
            assert ex4py.checkNNGradients(3, costFunction=reference.nnCostFunction) < 1e-9

    def test_an_edited_file_is_read_afresh(self, mine, folder):
        path = folder / "edited.m"
        path.write_text("function y = edited()\n  y = 1;\nend\n")
        edited = mine.edited
        assert edited() == 1
        path.write_text("function [y, z] = edited()\n  y = 2;\n  z = 3;\nend\n")
        assert edited() == (2, 3)

    def test_an_error_has_its_line_and_the_next_call_works(self, mine):
        with pytest.raises(RuntimeError, match=r"product\.m, line 3: .*nonconformant"):
            mine.product(X, X)
        assert_allclose(mine.product(X.T, X), X.T @ X)

    def test_a_file_may_hold_several_functions(self, needs_octave, tmp_path):
        path = write(tmp_path, {"all.m": OCTAVE["identity"] + OCTAVE["product"]}) / "all.m"
        with from_octave(path) as functions:
            assert functions.identity(2) == 2
            with pytest.raises(RuntimeError, match="line 5"):
                functions.product(X, X)

    def test_wrong_names_and_arguments(self, mine, tmp_path):
        with pytest.raises(AttributeError, match="no Octave function scale. There are: bowl, "):
            mine.scale(X)
        with pytest.raises(ValueError, match="Argument 1 of identity .* cannot go to Octave"):
            mine.identity(np.sin)
        with pytest.raises(ValueError, match="neither a folder nor a .m file"):
            from_octave(tmp_path / "gone")
        with pytest.raises(ValueError, match="holds no Octave function"):
            from_octave(tmp_path)

    @pytest.mark.skipif(not Path("/proc/self").exists(), reason="looks for the process in /proc")
    @pytest.mark.parametrize(
        "ending", ["f.close(); assert not os.path.exists(f'/proc/{pid}')", "", "alarm(1); f.spin()"]
    )
    def test_no_octave_is_left_behind(self, needs_octave, tmp_path, ending):
        files = {
            "pid.m": "function p = pid()\n  p = getpid();\nend\n",
            "spin.m": "function spin()\n  while true\n  end\nend\n",
        }
        code = f"""
import os, ex4py
from signal import SIGALRM, alarm, default_int_handler, signal
signal(SIGALRM, default_int_handler)  # as Ctrl-C
f = ex4py.from_octave(".")
print(pid := int(f.pid()))
{ending}"""
        command = [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=write(tmp_path, files), capture_output=True, text=True)
        assert "KeyboardInterrupt" in done.stderr if "spin" in ending else not done.stderr
        assert not Path("/proc", str(int(done.stdout))).exists()
        assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


def scaled(X):
    mu = X.mean(axis=0)
    sigma = X.std(axis=0, ddof=1)
    return (X - mu) / sigma, mu


def scaled_without_ddof(X):
    mu = X.mean(axis=0)
    sigma = X.std(axis=0)
    return (X - mu) / sigma, mu


def scaled_with_other_names(data):
    centred = data - data.mean(axis=0)
    spread = data.std(axis=0)
    return centred / spread, data.mean(axis=0)


class TestCompare:
    def test_agreement(self, mine):
        report = compare(scaled, mine.scaled, X)
        assert report.agree
        assert str(report).split() == ["result", "1", "agree", "result", "2", "agree"]

    def test_the_first_variable_that_differs_has_both_lines(self, mine):
        report = compare(scaled_without_ddof, mine.scaled, X)
        line = scaled_without_ddof.__code__.co_firstlineno + 2
        assert not report.agree
        assert "the first variable that differs is sigma." in str(report)
        assert f"A: test_crosscheck.py, line {line}:  sigma = X.std(axis=0)" in str(report)
        assert "B: scaled.m, line 3:  sigma = std(X);" in str(report)
        assert "A is 0.8660254 times B" in str(report)
        assert "scaled.m, line 3" in report._repr_html_()

    def test_variables_are_matched_by_value_too(self, mine):
        assert "differs is sigma / spread." in str(compare(mine.scaled, scaled_with_other_names, X))

    def test_two_python_functions_are_left_as_they_were(self):
        code = scaled.__code__
        assert "differs is sigma." in str(compare(scaled, scaled_without_ddof, X))
        assert scaled.__code__ is code

    @pytest.mark.parametrize(
        ("a", "b", "words"),
        [
            (X, X.T, "transpose"),
            (X.ravel("F"), X.ravel("C"), "other unrolling order"),
            ([3, 1, 2], [2, 0, 1], "A is B + 1"),
            (4 * X, X, "A is 4 times B"),
            (X, np.c_[np.ones(4), X], "B has an extra first column of ones"),
            (X, X + np.eye(4, 3, -3), "1 of 12 values; the worst, at [3, 0]"),
            ((X, 1), X, "A gives 2, and B gives 1"),
            ("yes", "no", "'yes' in A, 'no' in B"),
            (1j, 2j, "0+1j in A, 0+2j in B"),
            (np.nan, 1, "nan in A, 1 in B"),
            (np.empty(0), X, "shape (0,) in A, (4, 3) in B"),
        ],
    )
    def test_the_usual_slips_are_named(self, a, b, words):
        report = compare(lambda: a, lambda: b)
        assert words in str(report)
        assert not report.agree

    @pytest.mark.parametrize(
        ("a", "b"),
        [
            (X[:, :1], X[:, 0]),
            (np.array([[2.0]]), 2),
            (X > 0, 1.0 * (X > 0)),
            (1e-17, -1e-16),
            ([np.nan, np.inf], [np.nan, np.inf]),
            (np.empty(0), np.empty((0, 0))),
            ({"a": 1, "b": X}, {"b": X, "a": 1}),
            ({"z": 1, "a": X}, (1, X)),
        ],
    )
    def test_what_is_no_difference(self, a, b):
        assert compare(lambda: a, lambda: b).agree

    def test_a_crash_is_shown_with_its_line(self, mine):
        report = compare(np.multiply, mine.product, X, X)
        assert "B: product.m, line 3:  C = A * B;" in str(report)
        assert not report.agree

    def test_each_side_gets_its_own_arguments(self):
        def doubled_in_place(x):
            x *= 2
            return x

        x = np.ones(3)
        assert compare(doubled_in_place, lambda x: 2 * x, x).agree
        assert x.tolist() == [1, 1, 1]

    def test_library_functions(self, mine):
        assert not compare(max, min, 1, 2).agree
        assert compare(np.dot, mine.product, X.T, X).agree
        assert compare(ex4py.sigmoid, lambda z: 1 / (1 + np.exp(-z)), X).agree

    def test_a_result_in_place_of_a_function(self):
        with pytest.raises(ValueError, match="two functions and then their arguments, but B is 3"):
            compare(scaled, 3)


HOMEWORK = {
    "scaled": OCTAVE["scaled"],
    "product": OCTAVE["product"],
    "squaredError": """function J = squaredError(X, y, theta)
  J = sum((X * theta - y) .^ 2);
end
""",
    "columnWise": "function J = columnWise(y)\n  J = y' * y;\nend\n",
    "nearest": "function k = nearest(X)\n  [~, k] = min(abs(X), [], 2);\nend\n",
    "picked": "function v = picked(X, k)\n  v = X(1, k);\nend\n",
    "shuffled": "function X = shuffled(X)\n  X = X(randperm(rows(X)), :);\nend\n",
    "halved": "function x = halved(x)\n  x = x / 2;\nend\n",
    "plotAll": "function plotAll(X)\n  figure; plot(X);\nend\n",
    "homework": """clear; close all; clc
X = load('data.txt');
submitted = false;
plotAll(X);
pause;
Z = scaled(X);
for k = 1:3
  squaredError(Z, X(:, 1), [1; 2; k] / 7);
end
columnWise(X(:, 1));
picked(X, nearest(X));
shuffled(X);
halved(X);
product(X', X);
save result.mat Z
""",
}
TRANSLATION = """import numpy as np

def scaled(X):
    mu = X.mean(axis=0)
    sigma = X.std(axis=0)
    return (X - mu) / sigma, mu

def squared_error(theta, X, y):
    return np.sum((X @ theta - y) ** 2)

def columnwise(y):
    return y[:, 0] @ y[:, 0]

def nearest(X):
    return abs(X).argmin(axis=1)

def picked(X, k):
    return X[0, k]

def shuffled(X):
    return np.random.permutation(X)

def product(A, B):
    return A * B
"""
MENDED = TRANSLATION.replace("std(axis=0", "std(axis=0, ddof=1").replace("A * B", "A @ B")


def homework(top, python):
    write(top / "python", {"mine.py": python})
    np.savetxt(write(top / "octave", HOMEWORK, ".m") / "data.txt", X)
    return top / "python", top / "octave"


def rows(printed):
    """The table's rows, as each name's further cells."""
    cells = (re.split(r"  +", line.strip()) for line in printed.split("\n") if line[:2] == "  ")
    return {name: rest for name, *rest in cells}


@pytest.mark.usefixtures("needs_octave")
class TestReplay:
    def test_every_kind_of_verdict(self, cli, tmp_path):
        folders = homework(tmp_path, TRANSLATION)
        before = contents(tmp_path)
        status, printed, _ = cli("compare", *folders, "--script", "homework.m")
        expected = {
            "plotAll": ["not compared", "it only draws or prints"],
            "scaled": ["differ", "result 1: Python is 1.1547005 times Octave, a constant factor"],
            "squaredError": ["agree", "on 3 calls"],
            "columnWise": ["agree", "on 1 call"],
            "nearest": ["agree", "on 1 call, but its indices count from 0"],
            "picked": ["agree", "on 1 call, but its indices count from 0"],
            "shuffled": ["random", "it draws random numbers"],
            "halved": ["not translated"],
            "product": ["crashes", "in Python"],
        }
        assert {name: rows(printed).get(name) for name in expected} == expected
        assert "Python: mine.py, line 5:  sigma = X.std(axis=0)" in printed
        assert "Octave: scaled.m, line 3:  sigma = std(X);" in printed
        assert "Python: mine.py, line 24:  return A * B\n  A is (3, 4), B is (4, 3)" in printed
        assert status == 2
        assert contents(tmp_path) == before

    def test_only_strict_fails_indices_from_0(self, cli, tmp_path):
        python, octave = homework(tmp_path, MENDED)
        assert cli("compare", octave, python, "--script", "homework")[0] == 0
        status, printed, _ = cli("compare", python, octave, "--script", "homework.m", "--strict")
        assert [name for name, row in rows(printed).items() if "differ" in row] == [
            "nearest",
            "picked",
        ]
        assert status == 1

    @pytest.mark.parametrize(
        ("name", "text", "words"),
        [
            ("submit.m", "halved(1);", "never run"),
            ("finish.m", "halved(1);\nsubmit();", "never run"),
            ("halved.m", HOMEWORK["halved"], "is a function"),
            ("idle.m", "x = 1;", "None of the Octave functions got its arguments"),
        ],
    )
    def test_scripts_that_are_refused(self, cli, tmp_path, name, text, words):
        python, octave = homework(tmp_path, MENDED)
        status, _, error = cli("compare", python, write(octave, {name: text}), "--script", name)
        assert words in error
        assert status == 2

    @pytest.mark.parametrize(
        ("ending", "words"),
        [
            ("oops", "'oops' undefined"),
            ("if true, submit(); end", "never submits"),
            ("while true, halved(1); end", "its time was up"),
        ],
    )
    def test_a_script_that_stops_early_keeps_its_calls(self, cli, tmp_path, ending, words):
        python, octave = homework(tmp_path, MENDED)
        write(octave, {"short.m": f"product(2, [1 2]');\nscaled(magic(3));\n{ending}\n"})
        write(python, {"mine.py": MENDED.replace("A @ B", "A * B")})
        _, printed, error = cli("compare", python, octave, "--script", "short.m", "--timeout", 3)
        assert re.search(f"short.m stopped early.*{words}", printed), printed + error
        assert rows(printed)["scaled"][0] == "agree"

    def test_a_count_that_is_one_short_is_no_index(self, cli, tmp_path):
        python, octave = homework(tmp_path, "def count(X):\n    return len(X) - 1\n")
        write(octave, {"count.m": "function n = count(X)\n  n = rows(X);\nend\n"})
        ex4py.save("data.mat", X=X)
        printed = cli("compare", python, octave, "--data", "data.mat")[1]
        assert rows(printed)["count"][0] == "differ"

    def test_functions_with_their_own_optimiser(self, cli, tmp_path):
        fit = "function t = {}(X)\n  t = fminunc(@(t) sum((X(:, 1) - t) .^ 2), 0);\nend\n"
        python, octave = homework(
            tmp_path, "def near(X):\n    return 1.01 * X[:, 0].mean()\ndef far(X):\n    return 7\n"
        )
        write(octave, {name: fit.format(name) for name in ("near", "far")}, ".m")
        ex4py.save("data.mat", X=X)
        table = rows(cli("compare", python, octave, "--data", "data.mat")[1])
        assert table["near"] == ["agree", "on 1 call, but only to 2%, as the optimisers differ"]
        assert table["far"] == ["not compared", "it runs, but each side has its own optimiser"]

    def test_nothing_compared_is_no_success(self, cli, tmp_path):
        folders = homework(tmp_path, "def other(x):\n    return x\n")
        status, printed, _ = cli("compare", *folders, "--script", "homework.m")
        assert "Nothing was compared" in printed
        assert status == 2

    def test_a_syntax_error_is_shown(self, cli, tmp_path):
        folders = homework(tmp_path, MENDED.replace("X.mean(axis=0)", "X'"))
        status, printed, _ = cli("compare", *folders, "--script", "homework.m")
        assert "mine.py, line 4:  mu = X'" in printed
        assert status == 2

    def test_arguments_from_a_workspace(self, cli, tmp_path):
        folders = homework(tmp_path, TRANSLATION)
        ex4py.save("data.mat", X=X, y=X[:, 0], Theta=X[0])
        status, printed, _ = cli("compare", *folders, "--data", "data.mat")
        assert rows(printed)["squaredError"] == ["agree", "on 1 call"]
        assert "the first variable that differs is sigma." in printed
        assert "For picked, data.mat lacks k." in printed
        assert status == 1


FAULTY = (ROOT / "docs" / "my_ex4.py").read_text("utf-8")
RIGHT = FAULTY.replace("sigmoidGradient(a2)", "a2 * (1 - a2)")
OTHER_CONVENTIONS = RIGHT.replace('"F"', '"C"').replace("y.ravel() - 1", "y.ravel()")


class TestSolutions:
    @pytest.fixture
    def against_right(self, cli):
        def run(text, *options):
            write(Path(), {"a.py": text, "b.py": RIGHT})
            return cli("compare", "a.py", "b.py", "--timeout", 60, *options)[:2]

        return run

    def test_a_difference_has_its_line(self, against_right):
        status, printed = against_right(FAULTY)
        assert re.search(r"A: a\.py, line \d+:  delta2 = ", printed), printed
        assert status == 1

    def test_a_crash_is_shown(self, against_right):
        status, printed = against_right(RIGHT.replace("a1 @ Theta1.T", "a1 @ Theta"))
        assert "NameError" in printed
        assert status == 2

    @pytest.mark.parametrize(("options", "verdict"), [((), "agree"), (("--strict",), "differ")])
    def test_labels_from_0_are_in_the_row(self, against_right, options, verdict):
        status, printed = against_right(RIGHT.replace("y.ravel() - 1", "y.ravel()"), *options)
        assert re.search(f"{verdict} +labels off by one: A counts from 0", printed), printed
        assert status == len(options)


class TestRun:
    @pytest.fixture
    def drawn(self, monkeypatch):
        """The words in each picture that would have been saved."""
        found = {}

        def note(figure, path):
            found[path.name] = [axes.get_title() for axes in figure.axes]
            found[path.name] += [tick.get_text() for tick in figure.axes[0].get_xticklabels()]

        monkeypatch.setattr("ex4py.cli.plots.write", note)
        return found

    @pytest.mark.parametrize("text", [RIGHT, OTHER_CONVENTIONS], ids=["Octave's", "others"])
    def test_with_python(self, cli, drawn, text):
        status, printed, _ = cli("run", "--with", write(Path(), {"mine.py": text}) / "mine.py")
        assert "differs" not in printed
        assert re.search(r"95\.06% +95\.06% +ok", printed), printed
        assert (status, printed.count(" ok")) == (0, 11)

    def test_with_octave(self, needs_octave, cli, drawn):
        folder = shutil.copytree(REFERENCE, Path("mine"))
        before = contents(folder)
        ours, theirs = (
            cli("run", "--iterations", 3, "--lambda", 2, *options)[1]
            for options in ((), ("--with", folder))
        )
        assert "yours" in theirs
        assert "differs" not in theirs
        for step in ("Cost after 3 iterations", "Training accuracy"):
            assert rows(theirs)[step] == rows(ours)[step]
        assert contents(folder) == before
        assert "λ = 2" in drawn["cost.png"][0]
        assert "λ = 2" in drawn["hidden_units.png"][0]

    def test_it_is_really_the_learners_code_that_runs(self, cli, drawn):
        write(Path(), {"mine.py": FAULTY, "empty.py": "def sigmoid(z):\n    return z\n"})
        printed = cli("run", "--with", "mine.py", "--iterations", 2)[1]
        assert rows(printed)["Relative difference at λ = 0"][-1] == "differs"
        status, _, error = cli("run", "--with", "empty.py")
        assert "needs a cost and a gradient" in error
        assert status == 2

    def test_several_lambdas(self, cli, drawn):
        status, printed, _ = cli("run", "--lambda", "3,0,1", "--iterations", 10)
        table = rows(printed)
        assert (status, list(table)) == (0, ["λ", "0", "1", "3"])
        assert table["λ"] == ["Training", "Held out"]
        assert drawn["hidden_units.png"][:3] == ["λ = 0", "λ = 1", "λ = 3"]
        assert drawn["lambda.png"][1:] == ["0", "1", "3"]

        X, y = ex4py.load_digits()
        held = np.arange(len(X)) % 5 == 0
        network = ex4py.train(X[~held], y[~held], lambda_=3, max_iter=10, rng=42, scale=False)
        assert table["3"][1] == f"{np.mean(network.predict(X[held]) == y[held]):.2%}"


@st.composite
def networks(draw):
    """Layer sizes, weights, examples, and labels from 1."""
    sizes = draw(st.lists(st.integers(2, 5), min_size=2, max_size=4))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    thetas = [rng.normal(size=(b, a + 1)) for a, b in zip(sizes, sizes[1:], strict=False)]
    return sizes, thetas, rng.normal(size=(7, sizes[0])), rng.integers(1, sizes[-1] + 1, 7)


class TestConventions:
    @given(networks(), st.sampled_from("CF"))
    def test_unroll_and_reroll(self, network, order):
        sizes, thetas, *_ = network
        params = ex4py.unroll(*thetas, order=order)
        assert_array_equal(params, np.concatenate([theta.ravel(order) for theta in thetas]))
        for got, theta in zip(ex4py.reroll(params, sizes, order=order), thetas, strict=True):
            assert_array_equal(got, theta)

    @given(networks(), st.sampled_from("CF"), st.sampled_from([0, 1]), st.floats(0, 5))
    def test_the_cost_is_the_same_in_any(self, network, order, first, lambda_):
        sizes, thetas, X, y = network
        layers = sizes[0], sizes[1:-1], sizes[-1]
        J, grad = ex4py.nnCostFunction(ex4py.unroll(*thetas), *layers, X, y, lambda_)
        params, labels = ex4py.unroll(*thetas, order=order), y - 1 + first
        other_J, other_grad = ex4py.nnCostFunction(
            params, *layers, X, labels, lambda_, order=order, first_label=first
        )
        assert_allclose(other_J, J, rtol=1e-13)
        assert_allclose(
            other_grad, ex4py.unroll(*ex4py.reroll(grad, sizes), order=order), atol=1e-13
        )

    @given(networks())
    def test_predictions_from_0(self, network):
        _, thetas, X, _ = network
        assert_array_equal(ex4py.predict(*thetas, X, first_label=0), ex4py.predict(*thetas, X) - 1)

    def test_exercise_3(self):
        y = np.array([1, 2, 3, 1])
        all_theta = ex4py.oneVsAll(X, y, 3, 0.1)
        assert_array_equal(ex4py.oneVsAll(X, y - 1, 3, 0.1, first_label=0), all_theta)
        from_0 = ex4py.predictOneVsAll(all_theta, X, first_label=0)
        assert_array_equal(from_0, ex4py.predictOneVsAll(all_theta, X) - 1)

    def test_defaults_and_positions(self):
        arguments = np.cos(np.arange(14)), 3, 2, 2, X, [1, 2, 2, 1]
        assert ex4py.nnCostFunction(*arguments)[0] == ex4py.nnCostFunction(*arguments, 0)[0]
        assert 0.12 < abs(ex4py.randInitializeWeights(9, 9, 2, rng=0)).max() <= 2

    @pytest.mark.parametrize(
        ("y", "keywords", "message"),
        [
            ([0, 1, 1, 0], {}, "pass first_label=0"),
            ([1, 2, 2, 1], {"first_label": 0}, r"0\.\.1"),
            ([1, 2, 2, 1], {"first_label": 2}, "first_label must be 1"),
            ([1, 2, 2, 1], {"order": "rows"}, "order"),
        ],
    )
    def test_errors_name_the_keyword(self, y, keywords, message):
        with pytest.raises(ValueError, match=message):
            ex4py.nnCostFunction(np.zeros(14), 3, 2, 2, X, y, **keywords)


def test_the_page_on_translating(needs_octave, cli):
    """A block's first line names the file that it is saved as, or says that it is to be run."""
    page = (ROOT / "docs" / "translating.md").read_text("utf-8")
    blocks = re.findall(r"(?ms)^```(\w+) ?([^\n]*)\n(.*?)^```", page)
    assert {"console", "pycon"} <= {language for language, *_ in blocks}
    for language, name, code in blocks:
        if language == "console":
            command, _, shown = code.partition("\n")
            assert cli(*shlex.split(command)[2:])[1] == shown
        elif language == "pycon":
            with pytest.MonkeyPatch.context() as patch:
                patch.syspath_prepend(Path.cwd())
                test = doctest.DocTestParser().get_doctest(code, {}, "translating.md", None, 0)
                assert doctest.DocTestRunner().run(test).failed == 0
        elif language == "diff":
            old, new = (line[1:] for line in code.splitlines())
            Path(name).write_text(Path(name).read_text().replace(old, new))
        else:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(code)
