"""The checker, on the small inputs in cases/, each of which is easy to misjudge."""

import shutil
import tomllib
from pathlib import Path

import pytest
from corpus import check_here, ids

FOLDER = Path(__file__).parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text("utf-8"))["case"]


@pytest.fixture
def check_case(tmp_path, request):
    """Check a copy, so that the names of the folders above it play no part."""

    def run(path, **options):
        if path.endswith(".m"):
            request.getfixturevalue("needs_octave")
        top = Path(path).parts[0]
        shutil.copytree(FOLDER / top, tmp_path / "a" / "b" / top, dirs_exist_ok=True)
        return check_here(tmp_path / "a" / "b" / path, **options)

    return run


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["path"])
def test_verdict_findings_and_line(case, check_case):
    report = check_case(case["path"], lines="line" in case)
    expected = set(case.get("ids", []))
    assert report.verdict == case["verdict"], str(report)
    assert ids(report) >= expected, str(report)
    if case["verdict"] == "correct":
        assert ids(report) == expected, str(report)
    if "line" in case:
        assert case["line"] in [f.place.source for f in report.findings if f.place], str(report)
        proved = {f.place.source for f in report.findings if f.proved}
        assert proved <= {case["line"]}, str(report)


@pytest.mark.parametrize(
    ("path", "present", "absent"),
    [
        ("cost-loses-points-when-gradient-overwrites/ex4.py", "nn_grad overwrites", "15/30"),
        ("crash-from-a-guessed-label-shape-shown/ex4.ipynb", "NameError", "ValueError"),
        ("evidence-shows-two-equal-numbers/ex4.py", "3-7-5", "is 1.24982 and should be 1.24982"),
        ("folder-grades-template-instead-of-notebook", "in mine.ipynb", "[crash]"),
        ("graded-file-listed-as-not-checked", "in nnCostFunction.py", "not checked"),
        ("graded-with-another-students-file/class-a/student-1/ex4.py", "'common'", "student-2"),
        ("headline-gives-full-marks-beside-a-failure/uncentred.py", "is wrong", "Wrong: 100"),
        ("headline-gives-full-marks-beside-a-failure/zeros.py", "is unfinished", "Unfinished:"),
        ("notebook-function-defined-after-use-not-noted/ex4.ipynb", "cell 3 fails", "[crash]"),
        ("octave-text-pasted-from-pdf-gets-no-hint/nnCostFunction.m", "underscores", "Python"),
        ("octave-transposed-gradient-gets-numpy-hint/nnCostFunction.m", "transpose", "order='F'"),
        ("octave-two-hidden-layers-gets-index-hint/nnCostFunction.m", "number of layers", "Python"),
        ("penalty-in-the-loop-gets-a-second-finding/ex4.py", "inside the loop", "-differs]"),
        ("predict-without-the-ones-accepted/ex4.py", "predict: Your X must already", "[crash]"),
        ("sigmoid-gradient-imported-as-module-not-found/nnCostFunction.py", "100/100", "supplied"),
        ("source-encoding-mishandled/utf16.py", "UTF-8", "line None"),
        ("tuple-in-place-of-product-gets-no-hint/ex4.py", "tuple", "[old-library]"),
        ("vector-cost-buried-under-false-findings/builtin_sum.py", "both axes", "-differs]"),
    ],
)  # fmt: skip
def test_what_the_report_says(path, present, absent, check_case):
    text = " ".join(str(check_case(path, lines=False)).split())
    assert present in text
    assert absent not in text


def test_every_folder_has_a_case():
    folders = {path.name for path in FOLDER.iterdir() if path.is_dir()}
    assert {Path(case["path"]).parts[0] for case in CASES} == folders
