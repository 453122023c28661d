"""What can be learnt about a learner's Python functions without running them."""

import ast
import dis
import inspect
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ex4py.checker.loading.program import REQUIRED, Outdated
from ex4py.checker.loading.python_modules import OWNER
from ex4py.checker.loading.top_level import called_name

Spaces = list[tuple[dict[str, Any], frozenset[str]]]  # each file's globals, and those that are read
OPTIMISER = re.compile(r"minimize|fmin.*")


@lru_cache(maxsize=256)
def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def extent(text: str, first: int) -> tuple[int, int]:
    """The lines of the definition, or of the statement with a lambda, that has the line `first`."""
    found = first, first
    for node in ast.walk(parse(text) or ast.Pass()):
        if isinstance(node, ast.FunctionDef | ast.Assign | ast.Return | ast.Expr):
            start = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
            if start == first or (
                start < first <= (node.end_lineno or 0) and not hasattr(node, "body")
            ):
                return start, node.end_lineno or start
    return found


def helpers(
    target: Any, owner: type | None, is_own: Callable[[FunctionType], bool]
) -> list[FunctionType]:
    """The function, and each of the learner's that it may call."""
    found: list[FunctionType] = []
    queue = [target, *([owner.__init__] if owner else [])]  # type: ignore[misc]
    for value in queue:
        for wrapper in ("__func__", "func", "pyfunc", "py_func", "__wrapped__"):
            value = getattr(value, wrapper, value) if callable(value) else value
        if not isinstance(value, FunctionType) or value in found or not is_own(value):
            continue
        found.append(value)
        attributes = sorted({name for code in _nested(value.__code__) for name in code.co_names})
        for other in [owner, *map(value.__globals__.get, sorted(global_names(value.__code__)))]:
            queue.append(other)
            if isinstance(other, ModuleType) and OWNER in vars(other):
                for name in filter(vars(other)[OWNER].sets, attributes):
                    vars(other)[OWNER].load(name)
            if isinstance(other, type | ModuleType):
                queue += [inspect.getattr_static(other, name, None) for name in attributes]
        queue += [
            cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)
        ]
    return found


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _nested(inner)


@cache
def global_names(code: CodeType) -> frozenset[str]:
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    return frozenset(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))


def spaces(functions: Iterable[FunctionType]) -> Spaces:
    read: dict[int, tuple[dict[str, Any], frozenset[str]]] = {}
    for function in functions:
        space, names = read.get(id(function.__globals__), (function.__globals__, frozenset()))
        read[id(space)] = space, names | global_names(function.__code__)
    return list(read.values())


def variables(spaces: Spaces) -> set[str]:
    """The top-level variables that are read, directly or on the way to others."""
    found = set()
    for space, names in spaces:
        module = space.get(OWNER)
        for name in module.needs(names)[0] if module else names:
            is_set = name in space or (
                module and name in module.unloaded and not module.unloaded[name]
            )
            value = space.get(name)
            is_librarys = name in space and any(value is vars(lib).get(name) for lib in (np, math))
            if is_set and not (callable(value) or isinstance(value, ModuleType) or is_librarys):
                found.add(name)
    return found


def words(functions: Sequence[FunctionType], spaces: Spaces) -> set[str]:
    """The names, strings and whole numbers in some functions, and in the values that they read."""

    def within(value: Any) -> Iterator[str]:
        if isinstance(value, CodeType):
            yield from (*value.co_names, *within(value.co_consts))
        elif isinstance(value, tuple | list | dict):
            items = value.values() if isinstance(value, dict) else value[:200]
            yield from (word for item in items for word in within(item))
        elif isinstance(value, np.ndarray):
            yield from map(str, value.shape)
        elif isinstance(value, int | float | str):
            yield str(value).removesuffix(".0")

    found = set(within([(function.__code__, function.__defaults__) for function in functions]))
    for space, names in spaces:
        found.update(within([space.get(name) for name in names]))
        for statement in space[OWNER].needs(names)[1] if OWNER in space else ():
            if statement.node and not statement.is_definition:
                found.update(re.findall(r"\b\d+\b", ast.unparse(statement.node)))
    return found


def outdated(functions: Iterable[FunctionType]) -> list[Outdated]:
    """The first piece of Python 2 in each file or cell that defines one of these functions."""
    found = {}
    for function in functions:
        for piece in getattr(function.__globals__.get(OWNER), "pieces", ()):
            if piece.source.label == function.__code__.co_filename and piece.outdated:
                found[piece.source] = piece.outdated[0]
    return list(found.values())


def parameters(listed: Sequence[inspect.Parameter], text: str) -> tuple[dict[str, Any], bool]:
    """Each name's default, and whether there is a `*args` whose parts the text does not name."""
    named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    found = {p.name: REQUIRED if p.default is p.empty else p.default for p in named}
    for rest in (p.name for p in listed if p.kind is p.VAR_POSITIONAL):
        by_index = {int(k): name for name, k in re.findall(rf"(\w+) *= *{rest}\[(\d+)\]", text)}
        names = [by_index.get(k, f"{rest}[{k}]") for k in range(1 + max(by_index, default=-1))]
        if unpacked := re.search(rf"(?m)^[ \t(]*([\w, ]+,[\w ]*)\)? *= *{rest}\s*$", text):
            names = re.findall(r"\w+", unpacked[1])
        return found | dict.fromkeys(names, REQUIRED), not names
    return found, False


def calls(trees: Iterable[ast.AST]) -> dict[str, list[list[str]]]:
    """By function: the text of the positional arguments in each call, an optimiser's included."""
    found = defaultdict(list)
    for call in (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)):
        found[called_name(call)].append([ast.unparse(argument) for argument in call.args])
        for keyword in call.keywords if OPTIMISER.fullmatch(called_name(call)) else ():
            if keyword.arg == "args" and isinstance(keyword.value, ast.Tuple):
                for name in _mentions(call):
                    found[name].append(["params", *map(ast.unparse, keyword.value.elts)])
    return found


def trained(trees: Iterable[ast.AST]) -> set[str]:
    """The names that reach an optimiser, through any lambdas and wrappers."""
    uses, queue = defaultdict(set), []
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and OPTIMISER.fullmatch(called_name(node)):
            given = [*node.args[:1], *node.args[2:3]]
            given += [
                k.value for k in node.keywords if k.arg in ("fun", "f", "func", "jac", "fprime")
            ]
            queue += [name for part in given for name in _mentions(part)]
        elif isinstance(node, ast.FunctionDef):
            uses[node.name] = {called_name(n) for n in ast.walk(node) if isinstance(n, ast.Call)}
        elif isinstance(node, ast.Assign) and re.match(
            r"lambda|.*partial\(", ast.unparse(node.value)
        ):
            uses[ast.unparse(node.targets[0])] |= _mentions(node.value)
    for name in queue:
        queue += uses.pop(name, ())
    return set(queue)


def _mentions(node: ast.AST) -> set[str]:
    return {getattr(n, "id", getattr(n, "attr", "")) for n in ast.walk(node)} - {""}
