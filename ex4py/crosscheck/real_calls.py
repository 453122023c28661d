"""Get real arguments for a learner's Octave functions: from their script, or from a workspace."""

import re
import shutil
from pathlib import Path

from ex4py.checker.loading.octave_program import OctaveProgram, header, read
from ex4py.checker.loading.program import Unusable
from ex4py.checker.loading.tokens import tokenise
from ex4py.checker.task import plain
from ex4py.files import load
from ex4py.octave.session import OctaveError

Calls = dict[str, list[list[object]]]  # by function, the arguments of a few calls
MAX_DATA = 2**30
SUBMITS = re.compile(r"(?m)^\s*submit(Web|WithConfiguration)?\b(?!\s*=)")
RUN_SCRIPT = "function ex4py_script(name)\n  source(name);\nend\n"  # so that `clear` clears little


def from_script(
    program: OctaveProgram, folder: Path, script: Path, seconds: float
) -> tuple[Calls, list[str]]:
    """Run the script among copies of its data. Return the calls, and a remark if it stopped."""
    text = read(script)
    if script.stem.lower().startswith("submit") or SUBMITS.search(text):
        raise Unusable(
            f"{script.name} submits to Coursera, so it is never run. Name the exercise's script."
        )
    if header(text, script.stem):
        raise Unusable(
            f"{script.name} is a function. Name the script that calls it, such as ex2.m."
        )
    _copy_data(folder, program.session.folder)
    for path in folder.glob("*.m"):
        if path.stem not in program.files:
            program.session.write(path.stem, read(path))
    program.session.write(script.stem, text)
    shutil.copy(Path(__file__).with_name("ex4py_called.m"), program.session.folder)
    (program.session.folder / "ex4py_script.m").write_text(RUN_SCRIPT)

    noting = {
        source: _noting(name, source.text, head.parameters)
        for name, (source, head) in program.files.items()
        if name != "fmincg"
    }
    remarks, limit = [], program.seconds
    program.seconds = seconds + 5  # a loop that calls none of the functions has to be ended
    try:
        with program.edited(noting):
            program.call("ex4py_called", seconds, outputs=0)
            program.call("ex4py_script", f"{script.stem}.m", outputs=0)
    except OctaveError as error:
        remarks.append(f"{script.name} stopped early, so later calls are missing: {error}")
    except TimeoutError:
        raise Unusable(f"{script.name} did not finish in {seconds:g} s. Raise --timeout.") from None
    calls = program.call("ex4py_called", outputs=1).values[0]
    program.seconds = limit
    return calls, remarks


def _copy_data(folder: Path, scratch: Path) -> None:
    def is_data(path: Path) -> bool:
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return path.is_file() and path.suffix.lower() != ".m" and not is_hidden

    files = list(filter(is_data, folder.rglob("*")))
    if sum(path.stat().st_size for path in files) > MAX_DATA:
        raise Unusable(f"{folder.name} holds over 1 GiB. Name the folder of one exercise.")
    for path in files:
        copy = scratch / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _noting(name: str, text: str, parameters: list[str]) -> str:
    """The function's text, with a note of its arguments at the end of its first line."""
    names = [p for p in parameters if p != "varargin"]
    tokens = tokenise(text, octave=True)
    start = next(k for k, token in enumerate(tokens) if token.text == "function")
    last = next(
        (k for k in range(start, len(tokens)) if tokens[k].text in (")", "\n")), len(tokens) - 1
    )
    end = tokens[last if tokens[last].text == ")" else last - 1].end
    cases = ""  # one for each number of arguments that it may be given
    for count in range(len(names) + 1):
        given = "".join(f", {parameter.replace('~', '0')}" for parameter in names[:count])
        cases += f"case {count}, ex4py_called('{name}'{given}); "
    return f"{text[:end]}; switch nargin, {cases}end; {text[end:]}"


def from_workspace(program: OctaveProgram, path: Path) -> tuple[Calls, list[str]]:
    """A call of each function whose arguments are all among the variables, by name."""
    saved = load(path)
    if not isinstance(saved, dict):
        raise Unusable(
            f"{path.name} is a bare table. Save the arguments by name, as in `save data.mat X y`."
        )
    loose = {plain(name): value for name, value in saved.items()}
    calls, remarks = {}, []
    for name, (_, head) in program.files.items():
        missing = [p for p in head.parameters if plain(p) not in loose]
        if not missing:
            calls[name] = [[saved.get(p, loose[plain(p)]) for p in head.parameters]]
        elif len(missing) < len(head.parameters) and head.outputs and name != "fmincg":
            remarks.append(f"For {name}, {path.name} lacks {', '.join(missing)}.")
    return calls, remarks
