"""`ex4py compare`: two implementations, or two saved workspaces, side by side."""

from argparse import Namespace
from pathlib import Path

from ex4py import load
from ex4py.checker import SUFFIXES
from ex4py.cli.console import checker_options, show
from ex4py.crosscheck.comparison import Comparison
from ex4py.display.document import Text
from ex4py.octave.program import REFERENCE


def main(options: Namespace) -> int:
    a, b = options.a, options.b or REFERENCE
    for path in filter(None, (a, b, options.data)):
        if not path.exists():
            raise ValueError(f"There is no file or folder {path}. Check the name.")
    if _is_code(a) != _is_code(b):
        raise ValueError("Give two saved workspaces, or one or two solutions, but not a mix.")
    if options.script and options.data:
        raise ValueError("The arguments come from --script or from --data. Give only one.")
    is_replay = bool(options.script or options.data)
    if options.timeout is None:
        options.timeout = 60 if is_replay else 10
    settings = checker_options(options)
    heading = f"A: {a}\nB: {options.b or 'the Octave reference'}"
    if is_replay:
        a, b = (b, a) if _has_octave(a) and not _has_octave(b) else (a, b)
        comparison, heading = _replay(a, b, options), f"Python: {a}\nOctave: {b}"
    elif _is_code(a):
        from ex4py.crosscheck.solutions import compare_solutions

        comparison = compare_solutions(a, b, settings)
    else:
        from ex4py.crosscheck.workspaces import compare_workspaces

        comparison = compare_workspaces(load(a), load(b))
    show([Text(heading, "title"), *comparison.blocks()])
    if comparison.is_empty or any(row.status == "crashes" for row in comparison.rows):
        return 2
    return 0 if comparison.agree else 1


def _is_code(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def _has_octave(path: Path) -> bool:
    return any(path.glob("*.m")) if path.is_dir() else path.suffix.lower() == ".m"


def _replay(python: Path, octave: Path, options: Namespace) -> Comparison:
    from ex4py.checker.isolation import Unfinished, isolated
    from ex4py.crosscheck.translation import Request

    if not _has_octave(octave):
        raise ValueError(f"{octave} has no .m files. Give the Python, and then the Octave folder.")
    script = options.script
    if script:
        folder = octave if octave.is_dir() else octave.parent
        places = (folder / script, folder / f"{script}.m", script)
        if not (script := next((path.resolve() for path in places if path.is_file()), None)):
            raise ValueError(f"There is no script {options.script} in {folder}. Check the name.")
    data = options.data and options.data.resolve()
    request = Request(
        python.resolve(), octave.resolve(), script, data, options.strict, options.timeout
    )
    try:  # the script has its time, and so have the calls on each side
        found = isolated(
            "ex4py.crosscheck.translation:job", request, timeout=3 * options.timeout + 5
        )
    except Unfinished as error:
        found = " ".join(error.args[1:])
    if isinstance(found, str):
        raise ValueError(found)
    return found
