"""The learners' solutions in solutions/*.toml, and the means to write out and check any."""

import json
import tempfile
import tomllib
from contextlib import chdir, suppress
from pathlib import Path

import pytest

from ex4py.checker.checking import check_job
from ex4py.checker.options import Options
from ex4py.core.threads import one_blas_thread

BUNDLES = [
    tomllib.loads(p.read_text("utf-8"))
    for p in sorted(Path(__file__).parent.glob("solutions/*.toml"))
]
SOLUTIONS = [solution for bundle in BUNDLES for solution in bundle.get("solution", [])]
BASES = [base for bundle in BUNDLES for base in bundle.get("base", [])]


def is_octave(entry):
    return any(name.endswith(".m") for name in entry.get("files", [entry.get("file")]))


def write(folder, files):
    """A list of cells becomes a notebook."""
    for name, text in files.items():
        if isinstance(text, list):
            cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in text]
            text = json.dumps({"cells": cells, "nbformat": 4})
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "latin-1" if name.endswith(".m") else "utf-8", "replace")
    return folder


def with_slips(base, *slips):
    """The base's source with these mistakes made, or None if their edits collide."""
    source = base["source"]
    for old, new in (edit for slip in slips for edit in slip["edits"]):
        if source.count(old) != 1:
            return None
        source = source.replace(old, new)
    return source


class _Graded(BaseException):
    """Ends a check at its verdict."""


def check_here(path, lines=True, **options):
    """`ex4py.check` on a path, without the cost of a new process, so only for code that is tame.

    Without `lines`, this stops before the search for faulty lines, which takes most of the time.
    """
    published = []

    def publish(report):
        published.append(report)
        if not lines:
            raise _Graded

    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        suppress(_Graded),
        one_blas_thread(),
    ):
        check_job(path, Options(**{"timeout": 60} | options), publish)
    return published[-1]


def known_fault(reason):
    """Marks a test that the checker should pass and does not yet."""
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)


def ids(report):
    return {finding.id for finding in report.findings}


def edited(source, *edits):
    """Replace each old text, which must be there just once, with its new one."""
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source
