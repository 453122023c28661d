"""`ex4py run` and `ex4py data`, and what all the commands share."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from PIL import Image

from ex4py import Network
from ex4py.cli.parser import build_parser

COMMANDS = re.findall(r"(?m)^    (\w+) ", build_parser().format_help())


def test_run_needs_no_files(cli):
    status, printed, progress = cli("run", "--seed", 42, "--out", "[red]pictures", "--show")
    assert (status, printed.count(" ok")) == (0, 11), printed
    assert "50/50" in progress
    assert re.search(r"small case.*0\.48186 +0\.48186.*95\.06% +95\.06%", printed, re.DOTALL)
    for name in ("digits.png", "cost.png", "hidden_units.png"):
        assert str(Path("[red]pictures", name)) in printed
        assert Image.open(Path("[red]pictures", name)).height > 400


def test_run_finds_the_courses_weights(cli, course_weights):
    shutil.copy(course_weights, ".")
    printed = cli("run", "--iterations", 2, "--lambda", 3)[1]
    assert re.search(r"0\.576051 +0\.576051 +ok.*97\.52% +97\.52% +ok", printed, re.DOTALL)


def test_data_overwrites_only_when_asked(cli):
    Path("ex4data1.mat").write_text("mine")
    assert (cli("data", ".")[0], Path("ex4data1.mat").read_text()) == (2, "mine")
    assert cli("data", ".", "--force")[0] == 0
    assert Path("ex4data1.mat").read_bytes().startswith(b"MATLAB")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --lambda -1", "negative"),
        ("run --lambda 0,-1", "negative"),
        ("run --with gone.py", "no file or folder gone.py"),
        ("run --iterations 0", "1 or more"),
        ("run --seed -3", "seed"),
        ("run --weights gone.mat", "no file gone.mat"),
        ("run --weights small.mat", "400-25-10"),
        ("run --out small.mat", "is a file"),
        ("train digits --out gone/m.mat", "no folder"),
        ("train digits --out m.mat --holdout 20", "such as 0.2"),
        ("train small.mat --out m.mat", "no X"),
        ("predict small.mat digits", "400 columns"),
        ("compare small.mat", "two saved workspaces"),
        ("compare . . --script a.m --data small.mat", "only one"),
        ("compare . . --script a.m", "no .m files"),
        ("check . --timeout 0", "timeout"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    Network([[1, 2, 3]]).save("small.mat")
    status, _, error = cli(*arguments.split())
    assert words in error
    assert (status, error.count("\n")) == (2, 1)


def test_every_command_has_its_module():
    modules = (ROOT / "ex4py" / "cli").glob("*_command.py")
    assert sorted(COMMANDS) == sorted(path.stem.removesuffix("_command") for path in modules)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    printed = subprocess.check_output([sys.executable, "-m", "ex4py", command, "--help"], text=True)
    assert printed.startswith(f"usage: ex4py {command}")


def test_a_wheel_holds_all_that_the_commands_need(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "tests")
    source, site = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored), tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True)
    for name in ("py.typed", "data/digits.npz", "reference_octave/ex4.m", "octave/ex4py_serve.m"):
        assert (site / "ex4py" / name).exists()
    run = [sys.executable, "-m", "ex4py", "run"]
    assert b"95.06%" in subprocess.check_output(
        run, cwd=site, env=os.environ | {"PYTHONPATH": str(site)}
    )
