"""Run a learner's `.m` files, copied to a scratch folder, through oct2py."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.process import OCTAVE_PID
from ex4py.checker.python_source import read_text
from ex4py.checker.signatures import usual_parameters
from ex4py.checker.solution import REQUIRED, Call, Crash, Function, Outcome, Solution, Unusable
from ex4py.octave import program

COMMENT = re.compile(r"^\s*[%#]\{\s*$.*?^\s*[%#]\}\s*$|[%#][^\n]*", re.MULTILINE | re.DOTALL)
HEADER = re.compile(r"\s*function\b\s*(?:([^=(\n]*)=)?\s*(\w+)\s*(?:\(([^)]*)\))?")
# Commands that would hang or end the session.
SHADOWS = {
    "pause": "",
    **dict.fromkeys(["input", "keyboard", "kbhit"], "error('it waits for the keyboard');"),
    **dict.fromkeys(["exit", "quit"], "error('it ends Octave');"),
}


class File(NamedTuple):
    """A function file."""

    path: Path
    source: str
    name: str
    outputs: list[str]
    parameters: list[str]


def read(path: Path) -> File | None:
    """None for a script, which is never run."""
    source = read_text(path)
    code = re.sub(r"\.\.\.[^\n]*\n", " ", COMMENT.sub("", source))
    header = HEADER.match(code)
    if header is None and re.search(
        rf"^\s*function\b.*\b{re.escape(path.stem)}\b", code, re.MULTILINE
    ):
        header = HEADER.search(code)  # something stray comes first, and Octave will say what
    if header is None:
        return None
    outputs, parameters = (
        re.findall(r"(?:^|[\s,\[])([A-Za-z_]\w*|~)", header[k] or "") for k in (1, 3)
    )
    if "varargin" in parameters:
        parameters = usual_parameters(header[2])
    return File(path, source, header[2], outputs, parameters)


@contextmanager
def load(main: Path, solution: Solution) -> Iterator[None]:
    """Add the functions in `main` and beside it to the solution, for as long as Octave runs."""
    if advice := program.missing():
        raise Unusable(advice)
    # Octave knows a function by its file's name. But `main` may be "nnCostFunction (2).m".
    paths = [p for p in sorted(main.parent.glob("*.[mM]")) if p.is_file() and p != main]
    files = {p.stem: file for p in paths if p.stem.isidentifier() and (file := read(p))}
    if chosen := read(main):
        files[main.stem if main.stem == "nnCostFunction" else chosen.name] = chosen
    if not files:
        raise Unusable(f"{main.name} is a script. Put nnCostFunction in nnCostFunction.m.")
    folder = Path.cwd()
    _write(files, folder, solution)
    with program.session(folder) as session:
        # Octave has a process group of its own, so whoever ends us needs to know about it.
        (folder.parent / OCTAVE_PID).write_text(str(int(session.feval("getpid"))))
        # oct2py's own `pause` and `input` would win over ours.
        session.eval("rmpath(fileparts(which('_make_figures')));")
        for name, file in files.items():
            if name == file.name or file.name not in files:  # not a spare copy of another
                solution.functions[name] = partial(_wrap, name, files, session)
        yield


def _write(files: dict[str, File], folder: Path, solution: Solution) -> None:
    """Write the files under their functions' names, with any course helper that is missing."""
    for name, file in files.items():
        (folder / f"{name}.m").write_text(file.source, encoding="utf-8")
    code = COMMENT.sub("", "\n".join(file.source for file in files.values()))
    for name in {"sigmoid", "sigmoidGradient"} - files.keys():
        shutil.copy(program.REFERENCE / f"{name}.m", folder)
        (folder / f"{name}.supplied").touch()
        if re.search(rf"\b{name}\b", code) and not re.search(rf"function\b.*\b{name}\b", code):
            solution.supplied.add(name)
    for name, body in SHADOWS.items():
        (folder / f"{name}.m").write_text(f"function varargout = {name}(varargin)\n{body}\nend\n")
        (folder / f"{name}.supplied").touch()
    shutil.copy(Path(__file__).with_name("ex4py_call.m"), folder)


def _wrap(name: str, files: dict[str, File], session: Any) -> Function:
    file = files[name]
    count = float(max(len(file.outputs), 1))
    unset = f"'({'|'.join(file.outputs)})' undefined|return list"

    def run(calls: Sequence[Call]) -> list[Outcome]:
        if not calls:
            return []
        batch = {
            f"call{k}": {f"a{j}": _for_octave(v) for j, v in enumerate(call.arguments.values())}
            for k, call in enumerate(calls)
        }
        results = session.feval("ex4py_call", name, count, unset, batch, verbose=False)
        return [_outcome(results[key], files) for key in batch]

    words = set(re.findall(r"\w+", COMMENT.sub("", file.source)))
    parameters = dict.fromkeys(file.parameters, REQUIRED)
    return Function(name, file.path.name, parameters, run, octave=True, words=words)


def _for_octave(value: Any) -> np.ndarray:
    """Doubles, since an integer class makes Octave round; and columns, since 1-D becomes a row."""
    array = np.asarray(value, dtype=float)
    return array.reshape(-1, 1) if array.ndim < 2 else array


def _outcome(result: dict[str, Any], files: dict[str, File]) -> Outcome:
    if not np.size(result["error"]) or not (error := str(result["error"])):
        values = tuple(result[key] for key in sorted(result) if key.startswith("value"))
        return Outcome(values, printed=bool(result["printed"]))
    name, line = str(result["file"]), int(result["line"])
    if match := re.search(r"error near line (\d+).*?(\w+)\.m\b", error):
        name, line, error = match[2], int(match[1]), "parse error"
    where = source = ""
    if name in files:
        where = f"{files[name].path.name}, line {line}"
        source = "".join(files[name].source.split("\n")[line - 1 : line]).strip()[:200]
    if re.search("undefined|too many outputs", error) and re.match(
        r"(end|endfunction|function)\b|$", source
    ):
        return Outcome()  # it ran to its end, but has no result yet
    return Outcome(
        crash=Crash(error.partition("\n")[0][:300], where, source, "", int(result["progress"]))
    )
