"""The starter notebook, run from top to bottom in a real kernel."""

import re
from html import unescape

import nbformat
import pytest
from nbclient import NotebookClient
from test_start import solved

from ex4py.cli import starters


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the notebook with an edit to each cell, and more cells. Any exception fails the test."""
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # so that the kernel is this Python
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.chdir(tmp_path)

    def run(exercise, edit, *more):
        notebook = nbformat.reads(starters.notebook(exercise), as_version=4)
        nbformat.validate(notebook)
        for cell in notebook.cells:
            cell.source = edit(cell.source)
        notebook.cells += map(nbformat.v4.new_code_cell, more)
        NotebookClient(notebook, timeout=120, shutdown_kernel="immediate").execute()
        return [cell for cell in notebook.cells if cell.cell_type == "code"]

    return run


def last(cells, words):
    return [cell for cell in cells if words in cell.source][-1]


def shown(cell):
    """The text of each output."""
    return [output.get("text") or output.data["text/plain"] for output in cell.outputs]


def reports(cells):
    return [shown(cell) for cell in cells if cell.source.startswith("ex4py.check(")]


def test_untouched(run):
    cells = run(
        4,
        str,
        "network = ex4py.train(X[::10], y[::10], progress=True)",
        "network.trace(X[:2], y[:2])",
    )
    assert len(reports(cells)) == 5
    for (report,) in reports(cells):
        assert report.startswith("Unfinished: 0/100")
        assert "Backpropagation" in report
        assert not re.search(r"--\w", report)
    (picture,) = last(cells, "displayData(X").outputs
    assert "image/png" in picture.data
    assert "Training waits" in shown(last(cells, "ready ="))[0]
    (progress,) = shown(cells[-2])
    assert re.fullmatch(r"Training ━+ (\d+)/\1 cost [\d.]+", progress)
    assert re.search(r">delta3</td>.*\(2, 10\).*<pre>\[\[", cells[-1].outputs[0].data["text/html"])


def test_a_slip_is_shown_by_cell_and_line(run):
    slip = "delta2 = delta3 @ Theta2[:, 1:] * sigmoid(z2)"
    cells = run(4, lambda code: re.sub("delta2 = .*", slip, solved(code)))
    cost, check = last(cells, slip), cells[-3].outputs[0].data
    line = cost.source.splitlines().index(f"    {slip}") + 1
    assert check["text/plain"].startswith("Wrong: 50/100")
    assert f"cell {cost.execution_count}, line {line}:  {slip}" in unescape(check["text/html"])
    assert not re.search(r"--\w", check["text/plain"])
    assert "Training waits" in shown(cells[-2])[0]


def test_training_waits_for_labels_that_count_from_1(run):
    cells = run(4, lambda code: solved(code).replace("[y - 1]", "[y]"))
    assert re.search(r"(?s)Training waits.*label", "".join(shown(cells[-2])))


def test_solved(run):
    cells = run(4, solved)
    scores = [re.search(r"\d+", report)[0] for (report,) in reports(cells)]
    assert scores == ["0", "5", "100", "100", "100"]
    progress, accuracy = shown(cells[-2])
    assert progress.startswith("Iteration   50 | Cost: ")
    assert float(re.fullmatch(r"Training accuracy: (.*)%\n", accuracy)[1]) > 90
    (picture,) = cells[-1].outputs
    assert "image/png" in picture.data


def test_exercise_3_solved(run):
    cells = run(3, lambda code: solved(code).replace("X[::50])", "X[::50])\nX, y = X[::9], y[::9]"))
    (report,) = reports(cells)[-1]  # and no progress from the oneVsAll that was checked
    assert report.startswith("Correct: 100/100")
    assert re.search(r"Ten classifiers: (9\d|100)\.", "".join(shown(cells[-2])))
    assert "image/png" in cells[-1].outputs[0].data
