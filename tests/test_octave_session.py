"""Finding Octave, and calling it."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

from ex4py import check
from ex4py.octave import program
from ex4py.octave.session import OctaveError, Session


@pytest.fixture(scope="module")
def session(needs_octave):
    session = Session()
    yield session
    session.close()


@given(array=arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=0)))
def test_arrays_come_back_as_they_went(session, array):
    assert_array_equal(session.call("transpose", array).values[0], array.T, strict=True)


def test_other_values_and_text_that_stays_text(session):
    text = "é'); exit; %"
    assert session.call("deal", text, {"k": [text, True]}, 1j, outputs=3).values == [
        text,
        {"k": [text, True]},
        1j,
    ]
    assert session.call("mrdivide", np.int32(1), np.uint8(4)).values == [0.25]


def test_edits_errors_and_endless_loops(session):
    for value in (1, 2):
        session.write("f", f"function y = f()\n  y = {value}\nend")
        assert session.call("f") == ([value], f"y = {value}\n")
    for body, message in (("y = oops;", "undefined"), ("y = (1;", "parse error")):
        session.write("f", f"function y = f()\n  {body}\nend")
        with pytest.raises(OctaveError, match=f"f.m, line 2: .*{message}"):
            session.call("f")
    session.write("f", "function y = f()\n  while true, y = 1, end\nend")
    with pytest.raises(TimeoutError):
        session.call("f", seconds=0.2)
    assert session.call("plus", 1, 2).values == [3]


def test_odd_folders_and_no_oct2py(needs_octave, tmp_path, monkeypatch):
    odd = tmp_path / 'é ü: "odd'
    (odd / "mine ñ").mkdir(parents=True)
    (tmp_path / "oct2py.py").write_text("raise ImportError")
    for file in program.REFERENCE.glob("*.m"):
        (odd / "mine ñ" / file.name).write_bytes(file.read_bytes())
    monkeypatch.setenv("TMPDIR", str(odd))
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    before = dict(os.environ)
    assert check(odd / "mine ñ", timeout=60).verdict == "correct"
    assert dict(os.environ) == before


def test_the_newest_octave_under_program_files_is_found(tmp_path, monkeypatch):
    for version in ("9.2.0", "10.3.0"):
        found = tmp_path / f"Program Files/GNU Octave/Octave-{version}/mingw64/bin/octave-cli.exe"
        found.parent.mkdir(parents=True)
        found.touch(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "Program Files"))
    monkeypatch.delenv("OCTAVE_EXECUTABLE", raising=False)
    assert program.command() == [str(found)]
    monkeypatch.setenv("OCTAVE_EXECUTABLE", f'"{found}" --traditional')
    assert program.command() == [str(found), "--traditional"]


@pytest.mark.parametrize("command", ["no-such-octave", "false"])
def test_a_failure_to_start_is_not_blamed_on_the_code(monkeypatch, command):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", command)
    [finding] = check(program.REFERENCE).findings
    assert finding.id == "load-error"
    assert "OCTAVE_EXECUTABLE" in finding.message
