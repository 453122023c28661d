"""The checker, on solutions that were written without sight of it."""

import itertools
import random
import re

import pytest
from conftest import ROOT
from corpus import BASES, SOLUTIONS, is_octave, with_slips, write
from ex4py.checker.mistakes import BY_ID

from ex4py import check

# Where the checker's documented rules part from a solution's label.
EXCEPTIONS = {
    # Right, but as a method and as a closure. The report asks for a plain function around them.
    "untidy-class-with-state": {"verdict": "error"},
    "untidy-theta-only-closure": {"verdict": "error"},
    # It is passed num_labels, and ignores it.
    "typical-matrix-script-ten-labels": {"verdict": "wrong", "mistakes": ["hard-coded-size"]},
}


def named(report):
    return {finding.id for finding in report.findings} & BY_ID.keys()


def check_source(base, source, request, folder):
    if is_octave(base):
        request.getfixturevalue("needs_octave")
    return check(write(folder, {base["file"]: source}), timeout=60)


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda solution: solution["name"])
def test_whole_solutions_unedited(solution, request, tmp_path):
    if is_octave(solution):
        version = request.getfixturevalue("octave_version")
        if solution["name"] == "dot-plus" and version >= 9:
            solution = solution | {"verdict": "error"}
    solution = solution | EXCEPTIONS.get(solution["name"], {})
    report = check(write(tmp_path / "a" / "b", solution["files"]) / solution["path"], timeout=60)
    assert (report.verdict, named(report)) == (solution["verdict"], set(solution["mistakes"]))
    if solution["verdict"] == "correct":
        assert report.findings == []
        assert report.conventions["unrolling"] == solution["unrolling"]
        assert solution["labels"].replace("either", " or ") in report.conventions["labels"]
    if "uncatalogued" in solution:
        assert any(re.search(r"is wrong.*should be", f.message) for f in report.findings)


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
            yield pytest.param(base, slips, id="+".join([base["name"], *(s["id"] for s in slips)]))


@pytest.mark.parametrize(("base", "slips"), [*cases(1), *cases(2, 10), *cases(3, 3)])
def test_each_mistake_is_named(base, slips, request, tmp_path):
    report = check_source(base, with_slips(base, *slips), request, tmp_path)
    expected = {slip["id"] for slip in slips}
    if is_octave(base) and "broadcast" in expected:  # there, nothing tells the twins apart
        expected = expected - {"broadcast"} | named(report) & {"broadcast", "cost-matrix-product"}
        assert len(expected) == len(slips)
    assert (report.verdict, {finding.id for finding in report.findings}) == ("wrong", expected)
    assert report.score < 100


def test_the_table_the_test_data_and_the_docs_are_in_step():
    assert {slip["id"] for base in BASES for slip in base["slips"]} == BY_ID.keys()
    page = (ROOT / "docs" / "checker.md").read_text("utf-8")
    section = page.partition("## Mistakes")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([\w-]+)` \| (.*) \|$", section, re.MULTILINE)
    assert rows == [(m.id, m.what.replace("{", "*").replace("}", "*")) for m in BY_ID.values()]
