"""`ex4py train` and `ex4py predict`, on tables."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from implementations import Octave
from PIL import Image

import ex4py
from ex4py.files import dataset, read

rng = np.random.default_rng(0)
NAMES = ["négatif", "007", "[bold]$x$"]
LABELS = [NAMES[k % 3] for k in range(45)]
X = ((np.eye(3)[np.arange(45) % 3, :2] * 6 + rng.normal(size=(45, 2))) * [1e-2, 1e4]).round(4)
ROWS = [f"{a},{b},{label}" for (a, b), label in zip(X, LABELS, strict=True)]
CLEAN = "\n".join(["größe,mass,class", *ROWS, ""])


def write(text, name="data.csv"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\n".join(ROWS),
        "Results 2026,,\n,,\n" + CLEAN,
        "Results, sorted, by day\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", ",,\r"),
        "\n".join('"' + line.replace(",", '", "') + '"' for line in CLEAN.split()),
        "\n".join(f"{k or ''},{line}" for k, line in enumerate(CLEAN.split())),
        "\n".join(["0,1,2", *ROWS]),
        "# made by hand\n# " + CLEAN,
        "\n".join(f'{a},"{b:,.4f}",{label}' for (a, b), label in zip(X, LABELS, strict=True)),
    ],
)
def test_tables_as_people_save_them(cli, text):
    data = dataset.for_training(read(write(text)), None)
    assert (data.X.tolist(), data.labels) == (X.tolist(), LABELS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,,007\n", "row 47, column 2 (mass): the cell is empty"),
        (CLEAN + "1,2,\n", "row 47, column 3 (class): the cell is empty"),
        (CLEAN + "n/a,2,007\n", "row 47, column 1 (größe): 'n/a' is not a number"),
        (CLEAN + "#DIV/0!,2,007\n", "row 47, column 1"),
        (CLEAN.replace(ROWS[0], "#N/A,2,007"), "row 2, column 1"),
        ("kind,a\nx,1\ny,2\n", "--label"),
        (CLEAN + "NaN,2,007\n", "row 47, column 1"),
        (CLEAN.replace(ROWS[0], "?,?,007"), "row 2, column 1"),
        ("?,2,007\n" + "\n".join(ROWS), "row 1, column 1"),
        (CLEAN + "1,2,3,007\n", "row 47 has 4 cells"),
        (CLEAN + "1,2,NÉGATIF\n", "Spell them alike"),
        ("400,500,kind\n" + "\n".join(ROWS), "may be a header"),
        ("a\tb\n1,200\tx\n950\ty\n", "decimals or thousands"),
        ("a;b\n1,5;x\n2.5;y\n", "one decimal mark"),
        ("a,b\n" + "".join(f"1,{k}.5\n" for k in range(50)), "--label"),
    ],
)
def test_faults_are_named_and_nothing_is_saved(cli, text, message):
    status, _, error = cli("train", write(text), "--out", "model.mat")
    assert (status, Path("model.mat").exists()) == (2, False)
    assert message in error


def test_labels_come_back_as_written_and_columns_match_by_name(cli):
    options = "--holdout", 0.2, "--curve", "curve.png", "--confusion", "confusion.png"
    status, printed, _ = cli("train", write(CLEAN), "--out", "model.mat", *options)
    assert status == 0
    assert "Held-out accuracy: 100.00%" in printed
    assert Image.open("curve.png").width == Image.open("confusion.png").width == 660

    shuffled = [
        "Class,note,MASS,Größe",
        *(f"{k},hi,{b},{a}" for (a, b), k in zip(X, LABELS, strict=True)),
    ]
    _, printed, error = cli("predict", "model.mat", write("\n".join(shuffled)))
    assert (printed.splitlines(), error) == (LABELS, "Accuracy: 100.00% (45 of 45)\n")
    assert cli("predict", "model.mat", write(f"{X[1, 0]},{X[1, 1]}")) == (0, "007\n", "")
    assert "'mass'" in cli("predict", "model.mat", write("größe,weight\n1,2\n"))[2]


def test_the_courses_predict_uses_a_model_unchanged(cli, live):
    y = np.arange(45) % 3 % 2 * 5
    ex4py.save("data.mat", X=X, y=y)
    assert cli("train", "data.mat", "--out", "model.mat")[0] == 0
    model = ex4py.load("model.mat")
    places = Octave(live).predict(model["Theta1"], model["Theta2"], X).astype(int)
    assert model["classes"][places - 1].tolist() == y.tolist()


def test_a_run_that_diverges_saves_nothing(cli):
    status, _, error = cli(
        "train", write(CLEAN), "--out", "m.mat", "--method", "sgd", "--learning-rate", 1e4
    )
    assert "diverged" in error
    assert (status, Path("m.mat").exists()) == (2, False)


def test_only_a_model_is_overwritten_unasked(cli):
    assert cli("train", write(CLEAN), "--out", "data.csv")[0] == 2
    assert "--force" in cli("train", "data.csv", "--out", write("notes", "notes.mat"))[2]
    assert [cli("train", "data.csv", "--out", "m.mat", "--label", "CLASS")[0] for _ in "12"] == [
        0,
        0,
    ]
    assert (Path("data.csv").read_text("utf-8"), Path("notes.mat").read_text()) == (CLEAN, "notes")


def table(header, *columns, name="data.csv"):
    rows = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    return write("\n".join([header, *rows] if header else rows), name)


def test_a_model_remembers_where_its_label_was(cli):
    y, noise = np.arange(45) % 3, np.arange(45) % 2
    options = "--label", 1, "--ignore", 2, "--out", "m.mat"
    assert cli("train", table("", y, noise, *X.T, noise), *options)[0] == 0
    assert "Accuracy: 100.00%" in cli("predict", "m.mat", "data.csv")[2]
    for columns in ((noise, *X.T, noise), (*X.T, noise)):
        assert cli("predict", "m.mat", table("", *columns))[1].split() == list(map(str, y))


def test_a_column_headed_label_is_the_label(cli):
    data = table("label,a,b,pixel", np.arange(45) % 3, *X.T, [0] * 45)
    printed = cli("train", data, "--out", "m.mat")[1]
    assert "Label: column 1 (label). Left out: none." in printed
    assert "Training accuracy: 100.00%" in printed
    assert "--label 1" in cli("train", table("", *X.T, [0] * 45), "--out", "m.mat")[2]


@pytest.mark.parametrize("header", ["a,Passenger,b,kind", ""])
@pytest.mark.parametrize("ids", [range(1, 46), range(892, 937), rng.permutation(60)[:45]])
def test_row_numbers_are_known_by_their_values(cli, header, ids):
    data = table(header, X[:, 0], ids, X[:, 1], LABELS)
    printed = cli("train", data, "--out", "m.mat")[1]
    assert "Left out: column 2" in printed
    assert "2 features" in printed
    new = table(header, X[:3, 0], [7000, 9000, 8000], X[:3, 1], LABELS[:3], name="new.csv")
    assert cli("predict", "m.mat", new)[1].splitlines() == LABELS[:3]
    assert "3 features" in cli("train", data, "--out", "m.mat", "--keep", 2)[1]


def test_ignoring_columns(cli):
    data = table("note,a,b,day,kind", ["x"] * 45, *X.T, [1] * 45, LABELS)
    assert "--ignore" in cli("train", data, "--out", "m.mat")[2]
    printed = cli("train", data, "--out", "m.mat", "--ignore", "Note,4")[1]
    assert "Left out: column 1 (note), column 4 (day)." in printed


def test_missing_labels_and_unicode_spellings_make_no_class(cli):
    error = cli("train", write(CLEAN + "1,2,NA\n"), "--out", "m.mat")[2]
    assert "row 47, column 3 (class): 'NA' stands for a missing label" in error
    data = write(CLEAN + ROWS[0].replace("é", "e\u0301"))
    assert "3 classes" in cli("train", data, "--out", "m.mat")[1]
    assert "(45 of 45)" in cli("predict", "m.mat", write(CLEAN + "1,2,NA\n"))[2]


def test_the_confusion_matrix_calls_zero_0(cli, monkeypatch):
    monkeypatch.setattr("ex4py.cli.plots.write", lambda figure, path: drawn.append(figure))
    drawn = []
    cli("train", "digits", "--out", "m.mat", "--iterations", 5, "--confusion", "c.png")
    assert [tick.get_text() for tick in drawn[0].axes[0].get_xticklabels()] == list("1234567890")


def test_mnists_own_files(cli):
    images, labels = ex4py.load_digits(28)
    pixels, labels = (images[::25] * 255).astype("u1"), (labels[::25] % 10).astype("u1")
    header = struct.pack(">4i", 2051, 200, 28, 28)
    Path("t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + pixels.tobytes()))
    with gzip.open("t10k-labels-idx1-ubyte.gz", "wb") as file:
        file.write(struct.pack(">2i", 2049, 200) + labels.tobytes())
    printed = cli("train", "t10k-images-idx3-ubyte.gz", "--out", "m.mat", "--iterations", 40)[1]
    assert "200 examples, 784 features, 10 classes" in printed
    assert "Training accuracy: 100.00%" in printed
