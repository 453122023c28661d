"""The checker's reports, its loading of files, and its hold on the code that it runs."""

import io
import json
import keyword
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from corpus import check_here, edited, write
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import ex4py
from ex4py import check, save
from ex4py.cli import main
from ex4py.octave import program

RIGHT = """\
import numpy as np

def nnCostFunction(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_):
    cut, m = hidden_layer_size * (input_layer_size + 1), len(X)
    T1 = nn_params[:cut].reshape(hidden_layer_size, -1, order="F")
    T2 = nn_params[cut:].reshape(num_labels, -1, order="F")
    a1 = np.c_[np.ones(m), X]
    a2 = np.c_[np.ones(m), sigmoid(a1 @ T1.T)]
    h, Y = sigmoid(a2 @ T2.T), np.eye(num_labels)[y.ravel() - 1]
    R1, R2 = (np.c_[0 * T[:, 0], T[:, 1:]] for T in (T1, T2))
    J = -np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h)) / m
    J += lambda_ / (2 * m) * (np.sum(R1**2) + np.sum(R2**2))
    d2 = ((h - Y) @ T2 * a2 * (1 - a2))[:, 1:]
    G1, G2 = (d2.T @ a1 + lambda_ * R1) / m, ((h - Y).T @ a2 + lambda_ * R2) / m
    return J, np.r_[G1.ravel(order="F"), G2.ravel(order="F")]

def sigmoid(z):
    return 1 / (1 + np.exp(-z))

def sigmoidGradient(z):
    return sigmoid(z) * (1 - sigmoid(z))
"""
FIRST_LINE = "    cut, m ="


@pytest.fixture
def grade(cli):
    """Check RIGHT with some text replaced. Return the exit status, the JSON and its messages."""

    def run(old="", new="", *options, more=""):
        assert old in RIGHT
        Path("ex4.py").write_text(RIGHT.replace(old, new) + more)
        status, printed, _ = cli("check", "ex4.py", "--json", *options)
        report = json.loads(printed)
        return status, report, " ".join(f"[{f['id']}] {f['message']}" for f in report["findings"])

    return run


@pytest.fixture
def grade_here(tmp_path):
    """The report on RIGHT with some text replaced or added, without a process or faulty lines."""

    def run(old="", new="", more="", **options):
        assert old in RIGHT
        write(tmp_path, {"ex4.py": RIGHT.replace(old, new) + more})
        return check_here(tmp_path / "ex4.py", lines=False, **options)

    return run


def said(report):
    return " ".join(f"[{finding.id}] {finding.message}" for finding in report.findings)


def test_json_of_a_right_solution(grade):
    status, report, _ = grade("", "", "--strict")
    assert " ".join(report) == "verdict score parts conventions findings file exercise notes"
    assert (report["file"], report["exercise"]) == ("ex4.py", 4)
    assert (status, report["verdict"], report["score"], report["findings"]) == (
        0,
        "correct",
        100,
        [],
    )
    assert [part["points"] for part in report["parts"]] == [30, 15, 5, 40, 10, 0, 0, 0]
    assert report["parts"][-1]["status"] == "not found"


def test_another_convention_is_correct_unless_strict(grade):
    assert grade('"F"', '"C"')[0] == 0
    assert "order='F'" in str(check("ex4.py"))
    status, _, messages = grade('"F"', '"C"', "--strict")
    assert status == 1
    assert "[convention]" in messages


@pytest.mark.parametrize(
    ("old", "new", "verdict", "score", "words"),
    [
        ("return J, np", "return J, 0 * np", "unfinished", 50, "Next comes backpropagation"),
        ("lambda_ / (2 * m)", "lambda_ / 2 * m", "wrong", 85, "is m² times"),
        ("lambda_ * R", "lambda_ / 2 * R", "wrong", 90, "is 0.5 times"),
        ("np.eye(num_labels)", "np.eye(10)", "wrong", 52, "only with 10 labels."),
        ("np.log(1 - h)", "np.log(1 - h + 1e-5)", "correct", 100, ""),
        ("return J,", "return round(J, 4),", "correct", 100, ""),
        ("R1**2", "R1^2", "error", 5, "**"),
        ("len(X)", "len(X); y -= 0; X *= 1", "correct", 100, ""),
        (" + np.sum(R2**2)", "", "wrong", 85, "in Theta2's non-bias columns, and right elsewhere"),
        (
            "(d2.T @ a1",
            "(3 * d2.T @ a1",
            "wrong",
            50,
            "all of Theta1, and right elsewhere: it is 3 times",
        ),
        ('G1.ravel(order="F"), ', "", "wrong", 50, "[gradient-shape]"),
        (
            "-np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h))",
            "-(Y.T @ np.log(h) + (1 - Y).T @ np.log(1 - h))",
            "wrong",
            55,
            "[cost-matrix-product]",
        ),
        ("a1 @ T1.T", "a1 @ T1", "error", 5, "ex4.py, line 8: ValueError"),
        ("a1 @ T1.T", "a1 @ T1", "error", 5, "a1 is (11, 7), T1 is (4, 7) The inner sizes"),
        ("len(X)", "len(xrange(X))", "error", 5, "[old-library]"),
        ("len(X)", "len(xrange(len(X)))", "correct", 100, "[old-library]"),
        (FIRST_LINE, "    print 'hello'\n" + FIRST_LINE, "correct", 100, "Python 2"),
        (FIRST_LINE, "    input()\n" + FIRST_LINE, "error", 5, "waits for input"),
        (FIRST_LINE, "    exit()\n" + FIRST_LINE, "error", 5, "ends the program"),
        ("lambda_):", "lambda_)", "error", 0, "line 3: SyntaxError"),
    ],
)
def test_reports(grade_here, old, new, verdict, score, words):
    report = grade_here(old, new)
    assert (report.verdict, report.score) == (verdict, score), str(report)
    assert words in said(report)


@pytest.mark.parametrize(
    ("line", "status", "verdict", "score", "words"),
    [
        ("import os; os.write(1, b'{'); print(1)", 0, "correct", 100, ""),
        ("lambda_ = 0", 1, "wrong", 75, "ignores λ"),
        ("return 0, 0 * nn_params", 1, "unfinished", 5, "[unfinished]"),
        ("input()", 2, "error", 5, "waits for input"),
        ("import os; os._exit(0)", 2, "error", 0, "without a result"),
    ],
)
def test_the_commands_status_and_json(grade, line, status, verdict, score, words):
    got, report, messages = grade(FIRST_LINE, f"    {line}\n{FIRST_LINE}")
    assert (got, report["verdict"], report["score"]) == (status, verdict, score), messages
    assert words in messages


def test_strict_refuses_code_for_an_old_library(grade_here):
    report = grade_here("len(X)", "len(xrange(len(X)))", strict=True)
    assert report.verdict == "error", str(report)
    assert "[old-library]" in said(report)


PARAMETERS = RIGHT.partition("(")[2].partition(")")[0].split(", ")
TAKEN = {*re.findall(r"\w+", RIGHT), *keyword.kwlist}
NAMES = st.from_regex(r"[a-z][a-z_]{0,7}[0-9]?", fullmatch=True).filter(lambda n: n not in TAKEN)


def assert_correct_with(names):
    renamed = dict(zip(PARAMETERS, names, strict=True))
    source = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), RIGHT)
    with tempfile.TemporaryDirectory() as folder:
        report = check_here(write(Path(folder), {"ex4.py": source}), lines=False)
    assert (report.verdict, report.score) == ("correct", 100), str(report)


@settings(max_examples=8, phases=[Phase.generate])  # to shrink a failure would take minutes
@given(st.lists(NAMES, min_size=7, max_size=7, unique=True))
def test_right_code_is_correct_under_any_parameter_names(names):
    assert_correct_with(names)


@pytest.mark.parametrize(
    "names",
    [
        "params l1 l2 l3 X y reg",
        "p a b c d e f",
        "theta n l1 K data labels reg",
        "a b c d n e f",
        "a b data c d e f",
        "a b c d e l2 l1",
    ],
)
def test_the_courses_order_is_tried_whatever_the_names_suggest(names):
    assert_correct_with(names.split())


def test_a_report_prints_under_cp1252(tmp_path, monkeypatch):
    source = edited(RIGHT, (" * a2 * (1 - a2)", ""), ("[:, 1:]\n", "[:, 1:]  # δ²\n"))
    write(tmp_path, {"ex4.py": source})
    report = check_here(tmp_path, steps=True)
    for show in (lambda: print(report), lambda: main(["check", str(tmp_path), "--steps"])):
        stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        show()
        printed = stream.buffer.getvalue().decode("cp1252")
        assert "[no-sigmoid-gradient]" in printed
        assert "ex4.py, line 13" in printed


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("np.random.rand(L_out, L_in + 1) * 0.24 - 0.12", ""),
        ("np.random.rand(L_out, L_in + 1) * 0.12", "not centred"),
        ("np.random.rand(L_out, L_in) * 0.24 - 0.12", "wrong shape"),
        ("np.random.randn(L_out, L_in + 1)", "saturate"),
        ("np.full((L_out, L_in + 1), 0.1)", "same for every unit"),
    ],
)
def test_random_weights(grade_here, body, words):
    report = grade_here(more=f"def randInitializeWeights(L_in, L_out):\n    return {body}\n")
    assert report.verdict == ("wrong" if words else "correct"), str(report)
    assert words in said(report)


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("argmax(1) + 1", "correct"),
        ("argmax(1)", "correct"),
        ("argmin(1)", "wrong"),
        ("argmax(0)", "wrong"),
    ],
)
def test_predict(grade_here, ending, verdict):
    more = "def predict(Theta1, Theta2, X):\n    a = sigmoid(np.insert(X, 0, 1, 1) @ Theta1.T)\n"
    report = grade_here(more=f"{more}    return (np.insert(a, 0, 1, 1) @ Theta2.T).{ending}\n")
    assert report.verdict == verdict, str(report)


def test_a_predict_that_counts_from_0_is_pointed_out(grade_here):
    more = "from ex4py import predict as p\ndef predict(T1, T2, X):\n    return p(T1, T2, X) - 1\n"
    assert grade_here(more=more, strict=True).verdict == "wrong"
    assert "count the labels differently" in str(grade_here(more=more))


def test_a_later_definition_that_does_not_parse_is_pointed_out(tmp_path):
    write(tmp_path, {"ex4.ipynb": [RIGHT, "def nnCostFunction(p:"]})
    assert "cell 2 does not parse" in check_here(tmp_path).notes[0]


def test_an_octave_gradient_that_is_never_set_is_unfinished(needs_octave, tmp_path):
    source = (program.REFERENCE / "nnCostFunction.m").read_text().replace("[J, grad]", "[J, later]")
    report = check_here(write(tmp_path, {"nnCostFunction.m": source}))
    assert (report.verdict, report.score) == ("unfinished", 45)


def test_an_unusual_name_is_found_unaided(grade_here):
    report = grade_here("nnCostFunction", "homework")
    assert (report.verdict, report.subject) == ("correct", "homework in ex4.py")


def test_a_chosen_function_is_graded_in_place_of_the_usual_one(grade):
    stub = "def nnCostFunction(p, a, b, c, X, y, lam):\n    return 1, p\n"
    assert grade("nnCostFunction", "homework", "--cost", "homework", more=stub)[0] == 0


def test_top_level_code_never_runs_and_nothing_changes(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    script = RIGHT.replace(
        "def sigmoid(z)", f"from helper import sigmoid\n{trap}\ndef other(z={trap})"
    )
    script = script.replace(FIRST_LINE, "    open('log.txt', 'w')\n" + FIRST_LINE)
    helper = f"import numpy\nONE = 1\nx = {trap}\ndef sigmoid(z, w={trap}):\n"
    helper += "    return ONE / (1 + numpy.exp(-z))"
    write(tmp_path, {"ex4.py": script, "helper.py": helper})
    assert check(tmp_path).verdict == "correct"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ex4.py", "helper.py"]


def has_ended(pid):
    for _ in range(100):
        status = Path(f"/proc/{pid}/stat")
        if not status.exists() or ") Z" in status.read_text():
            return True
        time.sleep(0.05)
    return False


def test_an_endless_loop_is_ended_with_all_that_it_started(grade, tmp_path):
    code = (
        "    import subprocess\n"
        "    child = subprocess.Popen(['sleep', '99']); "
        f"print(child.pid, file=open({str(tmp_path / 'pid')!r}, 'w'))\n"
        "    while True: print('again')\n"
    )
    status, _, messages = grade(FIRST_LINE, code + FIRST_LINE, "--timeout", 3)
    assert status == 2
    assert "[timeout]" in messages
    assert "ex4.py, line 6" in messages
    assert has_ended(int(Path("pid").read_text()))


@pytest.mark.parametrize(
    ("body", "id_"),
    [("while true, x = 1, end", "timeout"), ("keyboard", "crash"), ("exit", "crash")],
)
def test_octave_code_cannot_hang_the_check(needs_octave, tmp_path, body, id_):
    source = "function [J, g] = nnCostFunction(p, a, b, c, X, y, l)\n"
    source += f"dlmwrite('{tmp_path}/pid', getpid(), 'precision', 10);\n{body}\nend\n"
    folder = write(tmp_path / 'é: "odd', {"nnCostFunction.m": source, "octave-workspace": "mine"})
    assert [
        finding.id for finding in check(folder, timeout=6 if id_ == "timeout" else 60).findings
    ] == [id_]
    assert has_ended(int((tmp_path / "pid").read_text()))
    assert sorted(path.name for path in folder.iterdir()) == [
        "nnCostFunction.m",
        "octave-workspace",
    ]


def test_a_live_session(capsys):
    space = {}
    exec(RIGHT.replace("lambda_ * R", "(print(1) or lambda_) * R").replace("(2 * m)", "m"), space)
    state = np.random.get_state()[1].copy()
    report = check(space["nnCostFunction"], space["sigmoidGradient"], ex4py.randInitializeWeights)
    assert capsys.readouterr().out == ""
    assert (np.random.get_state()[1] == state).all()
    assert report.parts[5].status == "right"  # sigmoid was found through its caller
    assert "cost-penalty-scale" in repr(report)
    assert re.fullmatch(r"(?s)<style>.*</style>\s*<div.*</div>", report._repr_html_())
    assert check(lambda *a: ex4py.nnCostFunction(*a)).verdict == "correct"


def test_a_nameless_live_cost_beside_predict():
    report = check(lambda *a: ex4py.nnCostFunction(*a), ex4py.predict)
    assert (report.exercise, report.verdict) == (4, "correct"), str(report)


def test_a_learners_text_stays_text():
    def nnCostFunction(*arguments):
        raise ValueError("<script>[/bold]\x1b[2J")

    report = check(nnCostFunction)
    assert "<script>[/bold]\\x1b[2J" in str(report)
    assert "<script>" not in report._repr_html_()


def test_compare_with_the_reference(needs_octave, cli):
    write(
        Path(),
        {
            "rows.py": RIGHT.replace('"F"', '"C"'),
            "bad.py": RIGHT.replace("lambda_ * R1", "lambda_ * T1"),
        },
    )
    status, printed, _ = cli("compare", "rows.py", "--timeout", 60)
    assert status == 0, printed
    assert "same numbers" in printed
    assert "order='F'" in printed
    status, printed, _ = cli("compare", "bad.py", "--timeout", 60)
    assert status == 1
    assert "first differ in nnCostFunction: gradient's penalty" in printed
    assert "A: The gradient's penalty is added to the bias column" in printed


def test_compare_when_one_side_has_fixed_sizes(cli):
    write(Path(), {"a.py": RIGHT, "b.py": RIGHT.replace("eye(num_labels)", "eye(10)")})
    assert cli("compare", "a.py", "b.py")[0] == 0


A, B, LABELS = (
    np.sin(np.arange(12)).reshape(3, 4),
    np.cos(np.arange(8)).reshape(2, 4),
    np.array([10, 1, 2]),
)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (A, A + 1e-15, "agree"),
        ({"W": [A, "text"]}, {"W": [A, "text"]}, "v.W{2}"),
        (A, A.T, "transpose"),
        (ex4py.unroll(A, B), np.r_[A.ravel(), B.ravel()], "other unrolling order"),
        (A, A.ravel("F").reshape(3, 4), "other unrolling order"),
        (LABELS, LABELS - 1, "off by one"),
        (LABELS, LABELS % 10, "label 10 in A is 0 in B"),
        (A * 5000, A, "5000 times"),
        (A, np.c_[np.ones(3), A], "B has an extra first column of ones"),
        (A, A + np.eye(3, 4, 3), "at [0, 3]"),
        (1.5, np.nan, "1.5 in A, nan in B"),
    ],
)
def test_compare_workspaces(cli, a, b, words):
    save("a.mat", v=a, extra=1)
    save("b.mat", v=b)
    status, printed, _ = cli("compare", "a.mat", "b.mat")
    assert status == ("differ" in printed), printed
    assert words in printed
    assert "only in A" in printed


def test_an_undefined_name_in_octave_is_a_crash_on_any_line(needs_octave, tmp_path):
    source = "function [J, g] = nnCostFunction(p, a, b, c, X, y, l)\nendIndex = oops;\nend\n"
    [finding] = check_here(write(tmp_path, {"nnCostFunction.m": source})).findings
    assert (finding.id, finding.place.line) == ("crash", 2)
    assert "line 2" in finding.what
