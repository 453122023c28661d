"""Run a learner's Python functions so that nothing they do reaches the checker."""

import ast
import builtins
import copy
import inspect
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property, lru_cache
from itertools import islice
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from ex4py.checker.loading import old_code, python_reading
from ex4py.checker.loading.program import (
    REQUIRED,
    Call,
    Crash,
    Function,
    Outcome,
    Outdated,
    Program,
    Source,
    Span,
    ran_too_long,
)
from ex4py.checker.loading.python_modules import OWNER
from ex4py.checker.loading.watchdog import TimeUp, time_limit

MAX_RECORDS = 64  # of one statement. Past that, only its latest is kept


class PythonProgram(Program):
    """An edit takes effect by giving the same function objects other code."""

    typed = ""  # what `input()` reads

    def __init__(self, timeout: float) -> None:
        super().__init__(timeout)
        self._spans: dict[FunctionType, tuple[Span, CodeType, str]] = {}  # each as it was loaded
        self._records: dict[tuple[int, int], list[Any]] = {}
        self._counts: Counter[int] = Counter()

    def source_of(self, code: CodeType) -> Source | None:
        """Where some code came from, if it is the learner's."""
        return self.sources.get(code.co_filename)

    def wrap(self, name: str, target: Callable[..., Any], owner: type | None = None) -> Function:
        """`target` is a function or, with an `owner`, one of that class's methods."""
        helpers = python_reading.helpers(target, owner, lambda f: bool(self.source_of(f.__code__)))
        for helper in (helper for helper in helpers if helper not in self._spans):
            source = self.source_of(helper.__code__)
            assert source
            span = Span(source, *python_reading.extent(source.text, helper.__code__.co_firstlineno))
            self._spans[helper] = span, helper.__code__, _lines(span)
        spans = [self._spans[helper][0] for helper in helpers]
        bound = owner and isinstance(
            inspect.getattr_static(owner, name), FunctionType | classmethod
        )
        listed = list(inspect.signature(target).parameters.values())
        listed = listed[1:] if bound and not inspect.ismethod(target) else listed
        parameters, variadic = python_reading.parameters(listed, _lines(spans[0]) if spans else "")
        by_position = any(p.kind in (p.VAR_POSITIONAL, p.POSITIONAL_ONLY) for p in listed)
        spaces = python_reading.spaces(helpers)
        variables, words = python_reading.variables(spaces), python_reading.words(helpers, spaces)
        constructor: dict[str, Any] = {}
        if owner:
            constructor, _ = python_reading.parameters(
                [*inspect.signature(owner).parameters.values()], ""
            )
            variables |= set(re.findall(r"self\.\w+\b(?!\()", "\n".join(map(_lines, spans))))

        def invoke(arguments: dict[str, Any], call: Call) -> Any:
            function = getattr(_build(owner, constructor, call), name) if owner else target
            return function(*arguments.values()) if by_position else function(**arguments)

        def run(call: Call) -> Outcome:
            outcome = self._run(invoke, call, spaces if variables else [])
            return outcome._replace(outdated=(*unparsed, *outcome.outdated))

        unparsed = python_reading.outdated(helpers)
        return Function(name, parameters, run, spans, words, variadic, variables, constructor)

    def _run(
        self, invoke: Callable[..., Any], call: Call, spaces: python_reading.Spaces
    ) -> Outcome:
        arguments, sink = copy.deepcopy(dict(call.arguments)), _Sink()
        for array in _arrays(list(arguments.values())) if call.read_only else ():
            array.flags.writeable = False
        try:
            with self._surroundings(sink, call, spaces), time_limit(self.seconds):
                value = invoke(arguments, call)
        except NotImplementedError:
            return Outcome()
        except (Exception, SystemExit, TimeUp) as error:
            return self._run_as_of_old(error, lambda: self._run(invoke, call, spaces))
        changed = (
            name for name, before in call.arguments.items() if _differs(before, arguments[name])
        )
        return Outcome(_snapshot(value), None, sink.used, next(changed, ""))

    def _run_as_of_old(self, error: BaseException, run: Callable[[], Outcome]) -> Outcome:
        """If old_code.py knows this error, rewrite the expression that raised it and run again."""
        failed = Outcome(crash=self.describe(error))
        frames = self._frames(error)
        if not frames or isinstance(error, TimeUp):
            return failed
        frame, line, instruction = frames[-1]
        source = self.sources[frame.f_code.co_filename]
        lines = source.text.split("\n")
        first, last, start, end = next(islice(frame.f_code.co_positions(), instruction // 2, None))
        first, last = first or line, last or line
        block = "\n".join(lines[first - 1 : last])
        after = len(lines[last - 1].encode()) - (end or 0) if last <= len(lines) else 0
        expression = block.encode()[start or 0 : -after or None].decode(errors="replace")
        file = "\n".join(s.original for s in self.sources.values() if s.file == source.file)
        modern = old_code.modernise(
            f"{type(error).__name__}: {error}", (expression, block.strip()), file
        )
        if modern is None or block.count(old_code.NUMPY) > 8:
            return failed
        column = len(block.encode()[: start or 0].decode(errors="ignore"))  # `start` is in bytes
        at = max(block.find(modern[0], column), 0)
        lines[first - 1 : last] = [block[:at] + block[at:].replace(modern[0], modern[1], 1)]
        try:
            with self.edited({source: "\n".join(lines)}):
                again = run()
        except SyntaxError:
            return failed
        is_at_same_line = again.crash and again.crash.place == source.place(line)
        if is_at_same_line and not isinstance(error, NameError):
            return failed  # so that was not the cause
        if again.crash and "module 'numpy' has no" in again.crash.error:
            return failed
        own = [Outdated(source.place(line), modern[2])] if modern[2] else []
        return again._replace(outdated=(*own, *again.outdated))

    @contextmanager
    def _surroundings(self, sink: Any, call: Call, spaces: python_reading.Spaces) -> Iterator[None]:
        """No input, output or warnings, and the call's variables. All is put back afterwards."""
        hooks = {
            "ex4py_record": self._record,
            "ex4py_answer": iter(_snapshot(call.answers)).__next__,
        }
        functions: list[Any] = list(self._spans)
        shared = [vars(builtins), *(function.__builtins__ for function in functions)]
        loaded = call.fallbacks.keys() & call.data.keys()
        values = {name: call.fallbacks[name] for name in loaded} | dict(call.variables)
        live = [
            (s, n, s[n])
            for s, names in spaces
            if OWNER not in s
            for n in names & s.keys() & values.keys()
        ]
        stdin, sys.stdin = sys.stdin, io.StringIO(self.typed)
        try:
            with (
                redirect_stdout(sink),
                redirect_stderr(sink),
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="ignore"),
            ):
                for space in shared:
                    space.update(hooks)
                for space, name, _ in live:
                    space[name] = copy.deepcopy(values[name])
                for space, names in spaces:
                    if OWNER in space:
                        space[OWNER].refresh(
                            names, call._replace(fallbacks=copy.deepcopy(call.fallbacks))
                        )
                yield
        finally:
            sys.stdin = stdin
            for name in hooks:
                vars(builtins).pop(name, None)
            for space, name, value in live:
                space[name] = value

    def _use(self, texts: Mapping[Source, str]) -> None:
        super()._use(texts)
        for function, (span, code, loaded) in self._spans.items():
            if span.source in texts:
                lines = _lines(span)
                function.__code__ = (
                    code if lines == loaded else _compile(lines, span.first, code, code.co_filename)
                )

    def _record(self, k: int, *values: Any) -> None:
        self._counts[k] += 1
        key = k, min(self._counts[k], MAX_RECORDS)
        self._records.pop(key, None)
        self._records[key] = _snapshot(list(values))

    def take_records(self) -> list[tuple[int, list[Any]]]:
        records, self._records, self._counts = self._records, {}, Counter()
        return [(k, values) for (k, _), values in records.items()]

    @cached_property
    def _trees(self) -> list[ast.AST]:
        return [
            tree for source in self.sources.values() if (tree := python_reading.parse(source.text))
        ]

    @cached_property
    def _calls(self) -> dict[str, list[list[str]]]:
        return python_reading.calls(self._trees)

    def calls(self, name: str) -> list[list[str]]:
        return self._calls.get(name, [])

    @cached_property
    def _trained(self) -> set[str]:
        return python_reading.trained(self._trees)

    def is_trained(self, name: str) -> bool:
        return name in self._trained

    def _frames(self, error: BaseException) -> list[tuple[FrameType, int, int]]:
        found, step = [], error.__traceback__
        while step:
            if step.tb_frame.f_code.co_filename in self.sources:
                found.append((step.tb_frame, step.tb_lineno or 1, step.tb_lasti))
            step = step.tb_next
        return found

    def describe(self, error: BaseException) -> Crash:
        """Find the learner's own line in a traceback, and the shapes of the arrays on it."""
        message = f"{type(error).__name__}: {error}".strip().partition("\n")[0][:300]
        message = ran_too_long(self.seconds) if isinstance(error, TimeUp) else message
        if isinstance(error, SyntaxError) and error.filename in self.sources:
            place = self.sources[error.filename].place(error.lineno or 1)
            return Crash(f"{type(error).__name__}: {error.msg}", place)
        if not (frames := self._frames(error)):
            return Crash(message)
        frame, line, _ = frames[-1]
        progress = tuple(line for _, line, _ in frames)
        unloaded = getattr(frame.f_globals.get(OWNER), "unloaded", {})
        if isinstance(error, NameError) and error.name in unloaded:
            if unloaded[error.name]:
                return self.describe(unloaded[error.name])._replace(progress=progress)
            message += " (it is set by top-level code that could not be run here)"
        place = self.sources[frame.f_code.co_filename].place(line)
        found = {name: frame.f_locals.get(name) for name in re.findall(r"\w+", place.source)}
        shapes = [f"{name} is {v.shape}" for name, v in found.items() if isinstance(v, np.ndarray)]
        return Crash(message, place, ", ".join(shapes), progress)


def _lines(span: Span) -> str:
    return "\n".join(span.source.text.split("\n")[span.first - 1 : span.last])


@lru_cache(maxsize=64)
def _compile(lines: str, first: int, like: CodeType, label: str) -> CodeType:
    """The code of the function that these lines define. An indented one keeps its closure."""
    heading = f"def _({', '.join(like.co_freevars)}):" if lines[0].isspace() else ""
    with warnings.catch_warnings(action="ignore"):
        queue = [compile(heading + "\n" * (first - 1) + lines, label, "exec")]
    for code in queue:
        if (code.co_name, code.co_freevars) == (like.co_name, like.co_freevars):
            return code
        queue += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    raise SyntaxError("the edit changes which variables the function shares")


def _build(owner: type, constructor: dict[str, Any], call: Call) -> object:
    """An object to call a method on. A required argument with no known role is 1."""
    given = copy.deepcopy(dict(call.variables))
    needed = {name: 1 for name, default in constructor.items() if default is REQUIRED}
    instance = owner(**needed | {n: given[f"({n})"] for n in constructor if f"({n})" in given})
    for name, value in (*call.fallbacks.items(), *given.items()):
        attribute = name.removeprefix("self.")
        if attribute != name and (name in given or getattr(instance, attribute, None) is None):
            vars(instance)[attribute] = value
    return instance


class _Sink(io.TextIOBase):
    """Swallows what is printed."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


def _snapshot(value: Any) -> Any:
    """A copy of the arrays in a value, for the code may write to them again."""
    if type(value) in (list, tuple):
        return type(value)(map(_snapshot, value))
    return value.copy("K") if isinstance(value, np.ndarray) else value


def _arrays(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays(item)


def _differs(before: Any, after: Any) -> bool:
    pairs = zip(_arrays(before), _arrays(after), strict=False)
    return any(a.tobytes() != b.tobytes() for a, b in pairs)
