"""Run a learner's `.m` files, copied to a scratch folder, through oct2py."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ex4py.checker.python_source import read_text
from ex4py.checker.signatures import usual_parameters
from ex4py.checker.solution import REQUIRED, Call, Crash, Function, Outcome, Solution, Unusable
from ex4py.octave import program
from ex4py.octave.session import OctaveError, Session

COMMENT = re.compile(r"^\s*[%#]\{\s*$.*?^\s*[%#]\}\s*$|[%#][^\n]*", re.MULTILINE | re.DOTALL)
HEADER = re.compile(r"\s*function\b\s*(?:([^=(\n]*)=)?\s*(\w+)\s*(?:\(([^)]*)\))?")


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
    # Octave knows a function by its file's name. But `main` may be "nnCostFunction (2).m".
    paths = [p for p in sorted(main.parent.glob("*.[mM]")) if p.is_file() and p != main]
    files = {p.stem: file for p in paths if p.stem.isidentifier() and (file := read(p))}
    if chosen := read(main):
        files[main.stem if main.stem == "nnCostFunction" else chosen.name] = chosen
    if not files:
        raise Unusable(f"{main.name} is a script. Put nnCostFunction in nnCostFunction.m.")
    session = Session()
    code = COMMENT.sub("", "\n".join(file.source for file in files.values()))
    for name in {"sigmoid", "sigmoidGradient"} - files.keys():
        shutil.copy(program.REFERENCE / f"{name}.m", session.folder)
        if re.search(rf"\b{name}\b", code) and not re.search(rf"function\b.*\b{name}\b", code):
            solution.supplied.add(name)
    for name, file in files.items():
        session.write(name, file.source)
        if name == file.name or file.name not in files:  # not a spare copy of another
            solution.functions[name] = partial(_wrap, name, files, session)
    yield
    session.close()


def _wrap(name: str, files: dict[str, File], session: Session) -> Function:
    file = files[name]

    def run(call: Call, outputs: int = max(len(file.outputs), 1)) -> Outcome:
        try:
            reply = session.call(name, *call.arguments.values(), outputs=outputs)
            return Outcome(tuple(reply.values), printed=bool(reply.printed))
        except OctaveError as error:
            where = source = ""
            if at := files.get(error.file[:-2]):
                where = f"{at.path.name}, line {error.line}"
                source = "".join(at.source.split("\n")[error.line - 1 : error.line]).strip()[:200]
            if re.search("undefined|too many outputs", error.message) and re.match(
                r"(end|endfunction|function)\b|$", source
            ):
                return run(call, 1) if outputs > 1 else Outcome()
            progress = max((line for _, line in error.frames), default=0)
            return Outcome(
                crash=Crash(error.message.partition("\n")[0], where, source, "", progress)
            )

    words = set(re.findall(r"\w+", COMMENT.sub("", file.source)))
    parameters = dict.fromkeys(file.parameters, REQUIRED)
    return Function(
        name, file.path.name, parameters, lambda calls: [*map(run, calls)], octave=True, words=words
    )
