"""Find the programs in a file or a folder."""

import ast
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ex4py.checker import SUFFIXES
from ex4py.checker.loading.program import (
    REQUIRED,
    Definition,
    Function,
    Outcome,
    Program,
    Span,
    Unusable,
    read_bytes,
)
from ex4py.checker.loading.python_modules import Loader, Module
from ex4py.checker.loading.python_program import PythonProgram
from ex4py.checker.loading.top_level import TopLevel, names_read, run_at_once

MAX_FILES = 1000
DEPTH = 3


class Bundle(NamedTuple):
    """The files of one language in one folder, and the names that they seem to define or import."""

    files: list[Path]
    names: set[str]
    open: Callable[[float], Program]  # given a timeout


def bundles(path: Path) -> list[Bundle]:
    """A named `.m` file brings the others beside it. A named Python file brings what it imports."""
    top = path if path.is_dir() else path.parent
    files = list(_code_files(path)) if path.is_dir() else [path]
    if not files or files[0].suffix.lower() not in SUFFIXES:
        raise Unusable(
            f"{path.name} holds no code to check. Name a .py, .ipynb or .m file, or its folder."
        )
    found = []
    for (folder, octave), group in groupby(sorted(files, key=_kind), _kind):
        own = list(group)
        opener = (
            partial(_open_octave, folder, top, path) if octave else partial(_open_python, own, top)
        )
        found.append(Bundle(own, {name for file in own for name in _names(file)}, opener))
    return found


def _kind(file: Path) -> tuple[Path, bool]:
    return file.parent, file.suffix.lower() == ".m"


def _names(file: Path) -> list[str]:
    """A quick look, which runs and parses nothing."""
    text = read_bytes(file).decode(errors="replace").replace("\0", "")
    if _kind(file)[1]:
        return [file.stem, *re.findall(r"(?m)^\s*function\b.*?(\w+) *\(", text)]
    return re.findall(r"\bdef +(\w+)", text)


def _code_files(top: Path) -> Iterator[Path]:
    """Leaves out hidden folders and virtual environments."""
    count = 0
    for place, subfolders, names in os.walk(top):
        folder = Path(place)
        deeper = len(folder.relative_to(top).parts) < DEPTH and "pyvenv.cfg" not in names
        subfolders[:] = sorted(name for name in subfolders if deeper and name[0] not in "._")
        for file in (folder / name for name in sorted(names) if not name.startswith(".")):
            if file.suffix.lower() in SUFFIXES and file.is_file():
                if (count := count + 1) > MAX_FILES:
                    raise Unusable(
                        f"{top.name} has over {MAX_FILES} code files. Name a part of it."
                    )
                yield file


def _open_octave(folder: Path, top: Path, named: Path, timeout: float) -> Program:
    from ex4py.checker.loading.octave_program import OctaveProgram

    return OctaveProgram(filter(Path.is_file, folder.glob("*.[mM]")), top, timeout, named)


def _open_python(files: Sequence[Path], top: Path, timeout: float) -> Program:
    program = PythonProgram(timeout)
    loader, modules = Loader(program, top), []
    for file in files:
        try:
            modules.append(loader.open(file, is_main=True))
        except Unusable as error:  # one bad file in a folder may have nothing to do with the rest
            if len(files) == 1:
                raise
            program.notes.append(str(error))
    for module in modules:
        modules += [other for other in module.imported() if other not in modules]
        for name, statement in {n: s for s in module.statements for n in s.binds}.items():
            program.definitions += _definitions(program, module, name, statement)
        program.syntax_errors += [
            program.describe(s.error)
            for s in module.statements
            if s.error and (s.binds or not s.source.cell)
        ]
    return program


def _definitions(
    program: PythonProgram, module: Module, name: str, latest: TopLevel
) -> Iterator[Definition]:
    node, text = latest.node, latest.source.text
    if node:
        text = "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno])
    if isinstance(node, ast.ClassDef):
        for method in (n for n in node.body if isinstance(n, ast.FunctionDef)):
            load = partial(_load, program, module, name, method.name)
            yield Definition(method.name, cache(load), ast.unparse(method))
    elif (
        not node
        or isinstance(node, ast.FunctionDef)
        or isinstance(getattr(node, "value", None), ast.Lambda | ast.Name | ast.Attribute)
        or ("vectorize" in text or "expit" in text or "ex4py" in text)
    ):
        yield Definition(name, cache(partial(_load, program, module, name)), text)


def _load(program: PythonProgram, module: Module, name: str, method: str = "") -> Function | None:
    """A function that cannot be loaded crashes when it is called."""
    module.load(name)
    value, error = module.space.get(name), module.unloaded.get(name)
    own = [statement for statement in module.statements if name in statement.binds]
    if value is None and error:
        crash, source = program.describe(error), own[-1].source
        listed = re.search(rf"def +{method or name} *\((?:self,)?([^)]*)", source.text)
        parameters = dict.fromkeys(
            re.findall(r"(?:^|,)\s*(\w+)", listed[1]) if listed else [], REQUIRED
        )
        spans, words = [Span(source, 1, 0)], set(re.findall(r"\w+", source.text))
        return Function(
            method or name,
            parameters,
            lambda call: Outcome(crash=crash),
            spans,
            words,
            not parameters,
        )
    if own[-1].error:
        where = own[-1].source.label
        program.notes.append(
            f"The later {name} in {where} does not parse, so an earlier one counts."
        )
    if not callable(value) or isinstance(value, ModuleType) or hasattr(value, name):
        return None  # the last is a helper that we supplied
    program.notes += _used_too_soon(module, name)
    if method.startswith("__") and not method.endswith("__"):
        method = f"_{name.lstrip('_')}{method}"  # as Python hides it
    try:
        return (
            program.wrap(method, getattr(value, method), value)
            if method
            else program.wrap(name, value)
        )
    except (ValueError, TypeError, AttributeError):  # it has no signature, or is a property
        return None


def _used_too_soon(module: Module, name: str) -> Iterator[str]:
    """A notebook can work for its author, and fail when it is run from the top."""
    order = module.statements
    first = {n: k for k, s in reversed(list(enumerate(order))) for n in s.binds}
    needed = [
        n
        for n in module.needs([name])[0]
        if n in first and isinstance(order[first[n]].node, ast.FunctionDef)
    ]
    latest = max(needed, key=first.__getitem__, default=None)
    for statement in order[first[name] + 1 : first[latest]] if latest else ():
        calls = (
            n.func for n in run_at_once(statement.node or ast.Pass()) if isinstance(n, ast.Call)
        )
        if sum(name in s.binds for s in order) == 1 and name in set().union(
            *map(names_read, calls)
        ):
            later = order[first[latest or name]].source.label
            yield (
                f"Run from the top, {statement.source.label} fails: {latest} comes only in {later}."
            )
            return
