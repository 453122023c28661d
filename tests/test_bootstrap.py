"""bootstrap.py, short of installing anything."""

import runpy
import shutil
import subprocess
import sys
import venv

from conftest import ROOT


def test_a_clone_that_has_moved_is_installed_again(tmp_path, monkeypatch):
    create, installs = venv.create, []
    monkeypatch.setattr(venv, "create", lambda folder, with_pip: create(folder, symlinks=True))
    monkeypatch.setattr(subprocess, "run", lambda command, cwd, **_: installs.append(cwd.name))
    (tmp_path / "before").mkdir()
    for name in ("bootstrap.py", "setup.cfg"):
        shutil.copy2(ROOT / name, tmp_path / "before")
    for name in ("before", "before", "after", "after"):
        clone = next(tmp_path.iterdir()).rename(tmp_path / name)
        runpy.run_path(clone / "bootstrap.py")["install"]("")
    assert installs == ["before", "after"]


def test_an_old_python_is_told_so():
    # Before 3.9, `list[str]` fails if it is evaluated.
    old = "import sys; source = open('bootstrap.py').read(); sys.version_info = (3, 8); list = None"
    code = f"import venv, subprocess; {old}; exec(source, dict(globals(), __file__='bootstrap.py'))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == "ex4py needs Python 3.11 or newer. Run this file with one.\n"
