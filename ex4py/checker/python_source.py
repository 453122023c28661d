"""Read a script or a notebook as top-level statements, and tell which of them are safe to run."""

import ast
import json
import linecache
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ex4py.checker.solution import Unusable

MAX_BYTES = 100_000_000  # a notebook carries its pictures
# Calls that a constant may be made with. None of them touches a file or takes long.
HARMLESS = re.compile(
    r"array|asarray|matrix|eye|identity|zeros|ones|arange|sqrt|exp|log|finfo|float\d*|int\d*|len"
    r"|range|list|tuple|dict|vectorize|partial|namedtuple|default_rng|RandomState|getLogger"
    r"|TypeVar|time|perf_counter"
)
PRINT_STATEMENT = "Missing parentheses in call to 'print'"


class Statement(NamedTuple):
    """A top-level statement that binds `names`. Without a `node` it must not or cannot run."""

    names: list[str]
    file: str
    node: ast.stmt | None
    error: SyntaxError | None = None


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise Unusable(f"{path.name} is over {MAX_BYTES // 10**6} MB. Clear a notebook's outputs.")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def statements(path: Path) -> list[Statement]:
    """Everything that binds a name, in order. A piece that does not parse binds its functions
    to the error, which matters only if one of them turns out to be needed."""
    found: list[Statement] = []
    for label, source in (
        _cells(path) if path.suffix.lower() == ".ipynb" else [(path.name, read_text(path))]
    ):
        linecache.cache[label] = (len(source), None, source.splitlines(True), label)
        try:
            found += _bindings(_parse(source, label).body, label)
        except SyntaxError as error:
            error.filename = label
            found.append(
                Statement(re.findall(r"^def\s+(\w+)", source, re.MULTILINE), label, None, error)
            )
    return found


def _cells(path: Path) -> Iterator[tuple[str, str]]:
    try:
        notebook = json.loads(read_text(path))
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        for number, cell in enumerate(cells, 1):
            if cell["cell_type"] == "code":
                yield (
                    f"{path.name}, cell {number}",
                    "".join(cell.get("source") or cell.get("input", "")),
                )
    except (ValueError, LookupError, TypeError):
        raise Unusable(
            f"{path.name} is not a whole notebook. Save it again from Jupyter."
        ) from None


def _parse(source: str, label: str) -> ast.Module:
    """Parse, with a stand-in for each magic or Python 2 print. Lines keep their numbers."""
    lines = source.split("\n")
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines), label)
        except SyntaxError as error:
            k = min(error.lineno or 1, len(lines)) - 1
            line = lines[k].lstrip()
            if line.startswith("%pylab"):
                stand_in = "from numpy import *; import numpy as np"
            elif match := re.fullmatch(r"%run\s+(?:\S*/)?(\w+)\.py\s*", line):
                stand_in = f"from {match[1]} import *"
            elif re.match(r"[%!?]|\w+\s*=\s*[%!]|[\w.]+\?", line):
                stand_in = "pass"
            elif re.match(r"print\s+[^(\s]", line):
                stand_in = f"raise SyntaxError({PRINT_STATEMENT!r})"
            else:
                raise
            lines[k] = lines[k].removesuffix(line) + stand_in


def _bindings(body: list[ast.stmt], file: str) -> Iterator[Statement]:
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # one at a time, so that an unneeded name cannot fail
                alone = ast.copy_location(type(node)(**{**vars(node), "names": [alias]}), node)
                yield Statement([alias.asname or alias.name.partition(".")[0]], file, alone)
        elif isinstance(node, ast.FunctionDef):
            _defuse_defaults(node.args)
            yield Statement([node.name], file, node)
        elif isinstance(node, ast.ClassDef):
            node.body = [n for n in node.body if isinstance(n, ast.FunctionDef) or _harmless(n)]
            node.body = node.body or [ast.copy_location(ast.Pass(), node)]
            yield Statement([node.name], file, node)
        elif isinstance(node, ast.If | ast.Try | ast.With):
            # Later bindings win, so a fallback goes before what it stands in for.
            fallbacks = [n for handler in getattr(node, "handlers", ()) for n in handler.body]
            yield from _bindings([*fallbacks, *getattr(node, "orelse", ()), *node.body], file)
        else:
            stored = [
                n
                for n in ast.walk(node)
                if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            ]
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            plain = all(isinstance(target, ast.Name | ast.Tuple) for target in targets)
            constant = isinstance(node, ast.Assign | ast.AnnAssign) and plain and _harmless(node)
            yield Statement([name.id for name in stored], file, node if constant else None)


def _harmless(node: ast.AST) -> bool:
    if isinstance(node, ast.Lambda):
        return _harmless(node.args)
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        if not HARMLESS.fullmatch(name):
            return False
    return not isinstance(node, ast.While) and all(map(_harmless, ast.iter_child_nodes(node)))


def _defuse_defaults(arguments: ast.arguments) -> None:
    """A default value is top-level code too."""
    for defaults in (arguments.defaults, arguments.kw_defaults):
        for k, default in enumerate(defaults):
            if default and not _harmless(default):
                defaults[k] = ast.copy_location(ast.Constant(None), default)
