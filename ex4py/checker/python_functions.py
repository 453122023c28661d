"""Run a learner's Python function so that nothing it does reaches the checker."""

import copy
import dis
import inspect
import io
import linecache
import re
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ex4py.checker.signatures import usual_parameters
from ex4py.checker.solution import REQUIRED, Call, Crash, Function, Outcome

# In a loaded file's globals: the names that could not be loaded, each with its error or None.
UNLOADED = "__unloaded__"
LIBRARIES = (str(Path(__file__).parents[1] / "_")[:-1], sysconfig.get_path("stdlib"), "<frozen")


def wrap(name: str, function: Callable[..., Any], file: str) -> Function:
    listed = inspect.signature(function).parameters.values()
    named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    parameters = {p.name: REQUIRED if p.default is p.empty else p.default for p in named}
    positional = [p.name for p in named if p.kind is p.POSITIONAL_ONLY]
    if any(p.kind is p.VAR_POSITIONAL for p in listed):  # (nn_params, *args), as SciPy passes them
        parameters = parameters if len(parameters) > 1 else {}  # a lone first one may be `x`
        parameters |= dict.fromkeys(usual_parameters(name)[len(parameters) :], REQUIRED)
        positional = list(parameters)
    read = list(globals_read(function))

    def run(calls: Sequence[Call]) -> list[Outcome]:
        return [_call(function, call, positional, read) for call in calls]

    unloaded = {key for space, key in read if key not in space and key in space.get(UNLOADED, ())}
    numeric = {key for space, key in read if isinstance(space.get(key), int | float | np.number)}
    calls = {key for space, key in read if callable(space.get(key))}
    words = set(_words([function, *(space.get(key) for space, key in read)]))
    return Function(name, file, parameters, run, False, numeric | unloaded, unloaded, calls, words)


def _words(value: Any) -> Iterator[str]:
    """The whole numbers and strings in a value, or in a function's code."""
    if isinstance(value, FunctionType):
        yield from _words([value.__code__, value.__defaults__])
    elif isinstance(value, CodeType):
        yield from _words(value.co_consts)
    elif isinstance(value, dict):
        yield from _words(list(value.values()))
    elif isinstance(value, tuple | list):
        yield from (word for item in value[:200] for word in _words(item))
    elif isinstance(value, np.ndarray):
        yield from map(str, value.shape)
    elif isinstance(value, int | float | str):
        yield str(value).removesuffix(".0")


def global_names(code: CodeType) -> set[str]:
    """The top-level names that some code reads, in nested functions too."""
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    names = {op.argval for op in dis.get_instructions(code) if op.opname in loads}
    return names.union(*(global_names(c) for c in code.co_consts if isinstance(c, CodeType)))


def globals_read(function: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each (namespace, name) that a function reads, itself or through the learner's helpers."""
    queue, seen = [function], set()
    while queue:
        function = queue.pop()
        if isinstance(function, FunctionType) and own_file(function) and function not in seen:
            seen.add(function)
            for name in global_names(function.__code__):
                yield function.__globals__, name
                queue.append(function.__globals__.get(name))


def own_file(function: Any) -> str | None:
    """Where the learner defined a function, or None if it is a library's."""
    code = getattr(function, "__code__", None)
    return code.co_filename if code and not _is_library(code.co_filename) else None


def _is_library(filename: str) -> bool:
    return filename.startswith(LIBRARIES) or "site-packages" in filename


class _Sink(io.TextIOBase):
    """Swallows what is printed."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


def _call(
    function: Callable[..., Any], call: Call, positional: list[str], read: list[Any]
) -> Outcome:
    arguments, sink = copy.deepcopy(call.arguments), _Sink()
    keywords = {name: value for name, value in arguments.items() if name not in positional}
    try:
        with _surroundings(sink, read, copy.deepcopy(call.globals)):
            value = function(*(arguments[n] for n in positional if n in arguments), **keywords)
    except NotImplementedError:
        return Outcome()
    except (Exception, SystemExit) as error:
        return Outcome(crash=describe(error))
    changed = (name for name, before in call.arguments.items() if _differs(before, arguments[name]))
    # The function may hand back a buffer that its next call writes to again.
    arrays_too = isinstance(value, tuple) and all(isinstance(v, np.ndarray | float) for v in value)
    value = copy.deepcopy(tuple(value)) if arrays_too else value
    return Outcome(value, None, sink.used, next(changed, ""))


def _differs(before: Any, after: Any) -> bool:
    if isinstance(before, list):
        return len(before) != len(after) or any(map(_differs, before, after))
    return not np.array_equal(np.ravel(before), np.ravel(after))


@contextmanager
def _surroundings(sink: Any, read: list[Any], values: dict[str, Any]) -> Iterator[None]:
    """No input, output or warnings, and some globals set. All is put back afterwards."""
    saved = [(space, name, space.get(name, REQUIRED)) for space, name in read if name in values]
    stdin, sys.stdin = sys.stdin, io.StringIO()
    try:
        for space, name, _ in saved:
            space[name] = values[name]
        with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.stdin = stdin
        for space, name, old in saved:
            space[name] = old
            if old is REQUIRED:
                del space[name]


def describe(error: BaseException) -> Crash:
    """Find the learner's own line in a traceback, and the shapes of the arrays on it."""
    message = f"{type(error).__name__}: {error}".strip().partition("\n")[0][:300]
    steps = traceback.walk_tb(error.__traceback__)
    frames = [(frame, line) for frame, line in steps if not _is_library(frame.f_code.co_filename)]
    if isinstance(error, SyntaxError) and error.filename:
        where = f"{error.filename}, line {error.lineno}"
        return Crash(
            f"{type(error).__name__}: {error.msg}", where, (error.text or "").strip()[:200]
        )
    if not frames:
        return Crash(message)
    frame, line = frames[-1]
    unloaded = frame.f_globals.get(UNLOADED, {})
    if isinstance(error, NameError) and error.name in unloaded:
        if unloaded[error.name]:
            return describe(unloaded[error.name])
        message += " (it is set by top-level code, which is not run)"
    source = linecache.getline(frame.f_code.co_filename, line).strip()[:200]
    found = {name: frame.f_locals.get(name) for name in re.findall(r"\w+", source)}
    shapes = [
        f"{n} is {value.shape}" for n, value in found.items() if isinstance(value, np.ndarray)
    ]
    where = f"{frame.f_code.co_filename}, line {line}"
    return Crash(message, where, source, ", ".join(shapes), 10_000 * frames[0][1] + line)
