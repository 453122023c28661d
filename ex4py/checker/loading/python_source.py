"""Read a script or a notebook into syntax trees, as Python and IPython would have read it."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from ex4py.checker.loading import old_code
from ex4py.checker.loading.program import Outdated, Source, Unusable, read_bytes

RUNS_ITS_CELL = ("time", "capture", "prun")  # the other cell magics leave no definitions behind
MAGIC = re.compile(
    r"([\w.,()\[\] ]+= *)?[%!].*|\?.*|[\w.]+\?+|(pip|cd|ls|pwd|conda|cat|matplotlib) .*"
)


class Parsed(NamedTuple):
    """A file or a cell: its statements, or else its error."""

    source: Source
    body: list[ast.stmt]
    error: SyntaxError | None = None
    outdated: tuple[Outdated, ...] = ()


def read(path: Path, name: str) -> list[Parsed]:
    """`name` is what reports call the file."""
    data = read_bytes(path)
    if path.suffix.lower() == ".ipynb":
        return [_parse(source) for source in _cells(data, name)]
    try:
        return [_parse(Source(name, decode_source(data)))]
    except (SyntaxError, UnicodeError):  # perhaps only in a comment, which Python 2 let pass
        text = data.decode(errors="replace").replace("\r\n", "\n")
        return [_parse(Source(name, text))]


def _cells(data: bytes, name: str) -> Iterator[Source]:
    try:
        notebook = json.loads(data)
        sheets = notebook.get("worksheets", [notebook])
        for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
            if cell["cell_type"] == "code":
                source = Source(name, "".join(cell.get("source") or cell.get("input", "")), number)
                source.text = _as_ipython_runs(source.text.replace("\r\n", "\n"))
                yield source
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unusable(f"{name} is not a whole notebook. Save it again from Jupyter.") from None


def _as_ipython_runs(cell: str) -> str:
    """Without its first line's indent, pasted prompts or cell magic."""
    first = re.search(r"^([ \t]*)\S.*", cell, re.MULTILINE)
    if first is None:
        return cell
    if (magic := re.match(r"\s*%%(\w+)", cell)) and magic[1] not in RUNS_ITS_CELL:
        return ""
    cell = re.sub(f"(?m)^{first[1]}", "", cell)
    if re.search(r"^(>>>|In \[\d+\]:) ", cell, re.MULTILINE):
        cell = re.sub(r"(?m)^(>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)( |$)", "", cell)
    return cell


def _parse(source: Source) -> Parsed:
    """Parse, with a stand-in for each magic and each piece of Python 2."""
    if "\0" in source.text:
        problem = "the file is UTF-16 or not text, which Python cannot run. Save it as UTF-8"
        return Parsed(source, [], SyntaxError(problem, (source.label, 1, 0, "")))
    lines = source.text.split("\n")
    outdated: list[Outdated] = []
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(lines), source.label)
            source.text = "\n".join(lines)
            return Parsed(source, tree.body, None, tuple(outdated))
        except SyntaxError as error:
            k = min(error.lineno or 1, len(lines)) - 1
            line = lines[k].strip()
            if isinstance(error, TabError) and "\t" in "".join(lines):
                outdated.append(
                    Outdated(source.place(k + 1), "Python 3 does not mix tabs and spaces.")
                )
                lines = [line.expandtabs() for line in lines]
            elif MAGIC.fullmatch(line):
                lines[k] = lines[k].replace(line, _stand_in(line))
                while line.endswith("\\") and (k := k + 1) < len(lines):
                    line, lines[k] = lines[k], ""
            elif modern := old_code.modernise("SyntaxError", (line,), ""):
                lines[k] = lines[k].replace(line, modern[1])
                outdated.append(Outdated(source.place(k + 1), modern[2]))
            else:
                error.filename = source.label
                return Parsed(source, [], error)


def _stand_in(magic: str) -> str:
    if magic.startswith("%pylab"):
        return "from numpy import *; import numpy, numpy as np"
    if match := re.fullmatch(r"%run +(?:-\w+ +)*['\"]?(.+?)(\.py|\.ipynb)?['\"]?", magic):
        module = match[1].removeprefix("./").replace("../", ".", 1).replace("/", ".")
        if re.fullmatch(r"\.?(?!\d)\w+(\.(?!\d)\w+)*", module):
            return f"from {'.' * module.startswith('.')}{module} import *"
    if match := re.fullmatch(r"%time +(.*)", magic):
        return match[1]
    return "pass"
