import compileall
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import ex4py
from ex4py.cli import main
from ex4py.octave import program

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "Agg"

ROOT = Path(__file__).parent.parent
RECORDED = json.loads((ROOT / "tests" / "recorded.json").read_text())
COURSE = Path(os.environ["EX4_COURSE_DIR"]).resolve() if os.environ.get("EX4_COURSE_DIR") else None
if COURSE and not COURSE.is_dir():
    raise pytest.UsageError(f"EX4_COURSE_DIR is {COURSE}, which is not a folder.")
COURSE_FILES = [p for p in program.REFERENCE.glob("*.m") if COURSE and (COURSE / p.name).exists()]


def pytest_sessionstart(session):
    """As pip would. Where Python keeps no bytecode, every child process would compile it again."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(Path(ex4py.__file__).parent, quiet=1)


@pytest.fixture(scope="session")
def needs_octave():
    if program.command() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(program.MISSING)


@pytest.fixture(scope="session", params=["reference", "course"][: 1 + bool(COURSE_FILES)])
def live(request, needs_octave, tmp_path_factory):
    """An Octave session on our .m files, and again with the course's own in their place."""
    folder = tmp_path_factory.mktemp("octave")
    sources = [program.REFERENCE, ROOT / "tests" / "octave"] + [COURSE] * (
        request.param == "course"
    )
    for file in (file for source in sources for file in source.glob("*.m")):
        shutil.copyfile(file, folder / file.name)
    # oct2py shares no code with our own way of running Octave, so it is an independent witness.
    words = program.command()
    prefix = Path(words[0]).resolve().parents[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OCTAVE_EXECUTABLE", shlex.join([*words, "--no-history"]))
        patch.chdir(folder)  # an Octave that is ended may leave its workspace there
        if (prefix / "conda-meta").is_dir():
            patch.setenv("OCTAVE_HOME", str(prefix))
        import oct2py

        oct2py.octave.exit()  # the session that the import itself opens
        session = oct2py.Oct2Py()
    session.feval("crash_dumps_octave_core", 0.0, nout=0)
    session.feval("cd", str(folder), nout=0)
    session.is_course = request.param == "course"
    yield session
    session.exit()


@pytest.fixture(scope="session")
def digits():
    X, y = ex4py.load_digits()
    X.flags.writeable = y.flags.writeable = False
    return X, y


@pytest.fixture(scope="session")
def course_weights():
    if not (COURSE and (COURSE / "ex4weights.mat").exists()):
        pytest.skip("Set EX4_COURSE_DIR to a folder with the course's ex4weights.mat.")
    return COURSE / "ex4weights.mat"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. Return its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
