"""The checker, on solutions that were written without sight of it."""

import itertools
import random
import re

import pytest
from conftest import ROOT
from corpus import BASES, SOLUTIONS, check_here, ids, is_octave, known_fault, with_slips, write

from ex4py.checker.exercises import EXERCISES

WORDS = {
    mistake.id: mistake.what.replace("{", "*").replace("}", "*")
    for exercise in EXERCISES.values()
    for task in exercise.tasks
    for mistake in task.mistakes
}
MISTAKES = {*WORDS, "mutates-input"}  # which is seen in the arguments, and not in the results
TWINS = {"broadcast", "cost-matrix-product"}
KNOWN_FAULTS = {
    "untidy-theta-only-closure": "A closure is not graded.",
    "loop-column-vectors+averaged-in-loop+cost-matrix-product": "Only one is named.",
    "two-functions+sigmoid-on-bias+labels-not-one-hot": "Neither is named.",
    "examples-in-columns+cost-penalty-scale+hard-coded-size": "Only one is named.",
}


def case(name, *values):
    marks = [known_fault(KNOWN_FAULTS[name])] if name in KNOWN_FAULTS else []
    return pytest.param(*values, id=name, marks=marks)


def check_source(base, source, request, folder):
    if is_octave(base):
        request.getfixturevalue("needs_octave")
    return check_here(write(folder, {base["file"]: source}), lines=False)


@pytest.mark.parametrize("solution", [case(entry["name"], entry) for entry in SOLUTIONS])
def test_whole_solutions_unedited(solution, request, tmp_path):
    is_old = solution.get("old_library", False)
    if is_octave(solution):
        request.getfixturevalue("needs_octave")
        is_old = solution["name"] == "dot-plus"
    folder = write(tmp_path / "a" / "b", solution["files"])
    report = check_here(folder / solution["path"], lines=False)
    assert report.verdict == solution["verdict"], str(report)
    assert ids(report) & MISTAKES == set(solution["mistakes"]), str(report)
    if solution["mistakes"]:
        assert ids(report) <= MISTAKES, str(report)
    if solution["verdict"] == "correct":
        assert ids(report) == ({"old-library"} if is_old else set()), str(report)
        assert report.conventions["unrolling"] == solution["unrolling"]
        labels = solution["labels"]
        if labels == "either":  # unless the script feeds it the course's labels as they are
            labels = "1-based" if "ex4data1" in str(solution["files"]) else " or "
        assert labels in report.conventions["labels"]
    if "uncatalogued" in solution:
        assert any(
            re.search(r"is wrong.*should be|wrong values.*gives .*, not ", f.message)
            for f in report.findings
        ), str(report)


@pytest.mark.parametrize("base", BASES, ids=lambda base: base["name"])
def test_the_bases_are_right(base, request, tmp_path):
    assert check_source(base, base["source"], request, tmp_path).verdict == "correct"


def hides(a, b):
    """Two slips in one term's penalty, or in its copy of Theta, can leave only one to be seen."""
    sides = [
        re.sub(r"-(no-)?penal.*", "", id_.replace("mutates-input", "grad-penal")) for id_ in (a, b)
    ]
    scaled = any("scale" in id_ for id_ in (a, b)) and not any(
        "no-penalty" in id_ for id_ in (a, b)
    )
    return sides[0] == sides[1] and not scaled


def cases(size, per_base=None):
    for base in BASES:
        possible = [
            slips
            for slips in itertools.combinations(base["slips"], size)
            if with_slips(base, *slips)
            and not any(hides(a["id"], b["id"]) for a, b in itertools.combinations(slips, 2))
        ]
        for slips in random.Random(0).sample(possible, per_base) if per_base else possible:
            name = "+".join([base["name"], *(slip["id"] for slip in slips)])
            # Code that needs the course's own sizes is slow to check, so few pairs have it.
            if size == 1 or "hard-coded-size" not in name or name in KNOWN_FAULTS:
                yield case(name, base, slips)


@pytest.mark.parametrize(("base", "slips"), [*cases(1), *cases(2, 10), *cases(3, 3)])
def test_each_mistake_is_named(base, slips, request, tmp_path):
    report = check_source(base, with_slips(base, *slips), request, tmp_path)
    expected = {slip["id"] for slip in slips}
    if is_octave(base) and "broadcast" in expected:  # there, nothing tells the twins apart
        expected = expected - {"broadcast"} | ids(report) & TWINS
        assert len(expected) == len(slips), str(report)
    assert (report.verdict, ids(report)) == ("wrong", expected), str(report)
    assert report.score < 100


def test_every_mistake_is_planted():
    planted = {slip["id"] for base in BASES for slip in base["slips"]}
    assert planted == MISTAKES - {"labels-mismatch"}  # test_exercise3.py plants that


def test_every_mistake_is_in_the_docs():
    page = (ROOT / "docs" / "checker.md").read_text("utf-8")
    section = page.partition("## Mistakes")[2].partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `([\w-]+)` \| (.*) \|$", section, re.MULTILINE))
    assert rows.keys() == MISTAKES
    assert rows == rows | WORDS | {"hard-coded-size": "The code works only with *sizes*."}
