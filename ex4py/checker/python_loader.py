"""Load just the definitions, imports and constants that a learner's function needs.

The learner's other files are loaded in the same way when they are imported, a name at a time.
"""

import __future__

import ast
import builtins
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ex4py.checker import python_functions, signatures
from ex4py.checker.python_functions import UNLOADED, global_names
from ex4py.checker.python_source import Statement, statements
from ex4py.checker.solution import REQUIRED, Function, Outcome, Solution
from ex4py.course.cost import sigmoid, sigmoidGradient

SUPPLIED = {"sigmoid": sigmoid, "sigmoidGradient": sigmoidGradient}


class Loader:
    """Keeps one `_File` for each of a solution's files."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.main: Path | None = None  # the file with the cost function
        self.files: dict[Path, _File] = {}

    def open(self, path: Path) -> "_File":
        if path not in self.files:
            self.files[path] = _File(self, path)
        return self.files[path]

    def supply(self, name: str) -> Any:
        """Our version of a course helper, or None. It also serves as the module of that name."""
        course_name = signatures.course_name(name)
        if course_name not in SUPPLIED:
            return None
        self.solution.supplied.add(course_name)
        helper = partial(SUPPLIED[course_name])
        setattr(helper, name, helper)
        return helper


class _File:
    """A script, a notebook or a package's folder. `module` loads names on demand."""

    def __init__(self, loader: Loader, path: Path) -> None:
        self.loader, self.path = loader, path
        self.folder = path if path.is_dir() else path.parent
        source = path / "__init__.py" if path.is_dir() else path
        self.statements = statements(source) if source.is_file() else []
        self.asked: set[str] = set()
        self.module = ModuleType(path.stem)
        self.space = vars(self.module)
        self.space.update(
            {UNLOADED: {}},
            __file__=str(Path.cwd() / path.name),
            __builtins__={**vars(builtins), "__import__": self._import},
            __getattr__=self._attribute,
        )

    def function_names(self, depth: int = 2) -> Iterator[str]:
        """Names that may be the learner's functions, without running anything."""
        for statement in self.statements:
            node = statement.node
            if isinstance(node, ast.ImportFrom):
                source = self._find(node.module or "", node.level)
                if source and statement.names == ["*"] and depth:
                    yield from self.loader.open(source).function_names(depth - 1)
                elif source and statement.names != ["*"]:
                    yield from statement.names
            elif statement.may_be_function:
                named = statement.error or isinstance(node, ast.FunctionDef)
                known = (
                    n
                    for n in statement.names
                    if signatures.course_name(n) or signatures.name_rank(n) is not None
                )
                lambda_ = isinstance(getattr(node, "value", None), ast.Lambda)
                yield from statement.names if named or lambda_ else known

    def function(self, name: str) -> Function | None:
        self._need(name)
        value = self.space.get(name)
        value = getattr(value, name, None) if isinstance(value, ModuleType) else value
        if value is None and (error := self.space[UNLOADED].get(name)):
            failed = Outcome(crash=python_functions.describe(error))
            parameters = dict.fromkeys(signatures.usual_parameters(name), REQUIRED)
            return Function(name, self.path.name, parameters, lambda calls: [failed] * len(calls))
        if not callable(value) or getattr(value, "func", value) in SUPPLIED.values():
            return None
        code = getattr(value, "__code__", None)
        file = (
            code.co_filename
            if code and not python_functions.is_library(code.co_filename)
            else self.path.name
        )
        return python_functions.wrap(name, value, file)

    def _need(self, name: str) -> None:
        """Run, in the file's order, the statements that give `name` and whatever those read."""
        chosen: dict[int, CodeType] = {}
        queue, wanted = [name], []
        while queue:
            name = queue.pop()
            if name in self.asked:
                continue
            self.asked.add(name)
            wanted.append(name)
            for k, statement in enumerate(self.statements):
                if name in statement.names and (code := self._compile(statement, name)):
                    chosen[k] = code
                    queue += global_names(code)
        for name in wanted:
            self._from_star(name)
        for k in sorted(chosen):
            self._execute(self.statements[k], chosen[k])
        for name in wanted:
            own_error = (
                any(name in s.names and s.error for s in self.statements)
                and self.path == self.loader.main
            )
            if name not in self.space and not own_error and (helper := self.loader.supply(name)):
                self.space[name] = helper

    def _compile(self, statement: Statement, name: str) -> CodeType | None:
        error = statement.error
        if statement.node:
            try:
                flags = __future__.annotations.compiler_flag
                return compile(ast.Module([statement.node], []), statement.file, "exec", flags)
            except SyntaxError as late:
                error = late
        self.space[UNLOADED][name] = error or self.space[UNLOADED].get(name)
        return None

    def _execute(self, statement: Statement, code: CodeType) -> None:
        earlier = {name: self.space[name] for name in statement.names if name in self.space}
        try:
            exec(code, self.space)
            # An import that found nothing leaves its fallback in place.
            self.space.update(
                {k: v for k, v in earlier.items() if isinstance(self.space[k], _Missing)}
            )
        except Exception as error:
            node = statement.node
            if isinstance(node, ast.FunctionDef) and any(
                not isinstance(d, ast.Constant) for d in node.args.defaults
            ):
                # Its defaults name data that was never loaded. We pass those arguments anyway.
                node.args.defaults = [
                    ast.copy_location(ast.Constant(None), d) for d in node.args.defaults
                ]
                if retry := self._compile(statement, node.name):
                    self._execute(statement, retry)
                return
            for name in statement.names:
                self.space[UNLOADED][name] = (
                    None if isinstance(error, NameError) and isinstance(node, ast.Assign) else error
                )

    def _from_star(self, name: str) -> None:
        """Look in each `from module import *`, unless this file defines the name itself."""
        if any(name in s.names and s.node for s in self.statements):
            return
        for statement in self.statements:
            if statement.names == ["*"] and isinstance(node := statement.node, ast.ImportFrom):
                source = self._find(node.module or "", node.level)
                if source:
                    other = self.loader.open(source)
                    other._need(name)
                    found = other.space
                    if name in other.space[UNLOADED]:
                        self.space[UNLOADED][name] = other.space[UNLOADED][name]
                else:
                    found = {}
                    module = self._import(node.module or "", fromlist=["*"], level=node.level)
                    if name in getattr(module, "__all__", vars(module)):
                        found = {name: getattr(module, name)}
                if name in found:
                    self.space[name] = found[name]

    def _attribute(self, name: str) -> Any:
        """`module.name`, for a name that is not loaded yet."""
        if name.startswith("__"):
            raise AttributeError(name)
        inner = self._find(name, 1) if self.path.is_dir() else None
        if inner and not any(name in statement.names for statement in self.statements):
            return self.loader.open(inner).module
        self._need(name)
        if name in self.space:
            return self.space[name]
        errors = [self.space[UNLOADED].get(name), *(s.error for s in self.statements)]
        raise next(filter(None, errors), AttributeError(f"{self.path.name} does not define {name}"))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        """Stands in for `__import__`."""
        top = name.partition(".")[0]
        if self._find(name, level):
            return self.loader.open(
                self._find(name if fromlist else top, level) or self.folder
            ).module
        if not level and find_spec(top):
            return builtins.__import__(name, fromlist=fromlist)
        return _Missing(name, self.loader)

    def _find(self, name: str, level: int) -> Path | None:
        """A module among the learner's files: beside this one or, as `sys.path` is often made to
        allow, a little above or in a neighbouring folder."""
        parts, parents = name.split(".") if name else [], [self.folder, *self.folder.parents]
        if level:
            return _module_in(parents[min(level, len(parents)) - 1], parts)
        near = _module_in(self.folder, parts)
        if (near and near.is_file()) or find_spec(parts[0]):
            return near if near and near.is_file() else None
        places = [*parents[:3], *(p for parent in parents[:2] for p in _subfolders(parent))]
        return next(filter(None, (_module_in(place, parts) for place in places)), None)


class _Missing(ModuleType):
    """A module that is nowhere. Using it is an error, unless for a helper that we can supply."""

    def __init__(self, name: str, loader: Loader) -> None:
        super().__init__(name)
        self.__loader = loader

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if helper := self.__loader.supply(name):
            return helper
        return _Missing(self.__name__, self.__loader)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise ModuleNotFoundError(f"No module named {self.__name__!r}")


def _module_in(folder: Path, parts: list[str]) -> Path | None:
    path = folder.joinpath(*parts)
    try:
        if parts and (file := path.with_name(f"{path.name}.py")).is_file():
            return file
        return path if path.is_dir() else None
    except OSError:
        return None


def _subfolders(folder: Path) -> list[Path]:
    """Empty for a folder so full that it cannot be a course's."""
    found = sorted(folder.glob("[!._]*/"))
    return found if len(found) <= 40 else []
