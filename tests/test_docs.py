"""The code in the README and the docs runs, and prints what they say."""

import doctest
import re

import matplotlib.pyplot as plt
import pytest
from conftest import ROOT

import ex4py
from ex4py.octave import program

README = (ROOT / "README.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(text, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_and_links(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, space = page.read_text("utf-8"), {}
    for language, code in blocks(text, "python|pycon"):
        if language == "python":
            exec(code, space)
            assert all(
                shown in capsys.readouterr().out for shown in re.findall(r"\)  # (.*)", code)
            )
        else:
            test = doctest.DocTestParser().get_doctest(code, space, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            space = test.globs
    plt.close("all")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()


def test_the_readme_shows_a_real_report():
    [(_, shown)] = blocks(README, "console")
    command, _, report = shown.strip().partition("\n")
    assert str(ex4py.check(ROOT / command.split()[-1], timeout=60)) == report


def test_the_readmes_octave(needs_octave, cli, tmp_path):
    cli("data", ".")
    (tmp_path / "reference").write_text(str(program.REFERENCE))
    [(_, code)] = blocks(README, "matlab")
    printed = program.run(f"addpath(fileread('reference'));\n{code}", tmp_path, 120).stdout
    assert printed.split()[-1] == "0.9506"


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in ex4py.__all__ if f"`{name}" not in page] == []
