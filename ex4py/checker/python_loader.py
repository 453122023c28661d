"""Load just the definitions, imports and constants that a learner's function needs.

The learner's other files are loaded in the same way when they are imported, a name at a time.
"""

import __future__

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ex4py.checker import python_functions, signatures
from ex4py.checker.python_functions import UNLOADED, global_names
from ex4py.checker.python_imports import Missing, own_module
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
        self.unloaded: dict[str, BaseException | None] = {}
        self.module = ModuleType(path.stem)
        self.space = vars(self.module)
        self.space.update(
            {UNLOADED: self.unloaded},
            __file__=str(Path.cwd() / path.name),
            __builtins__={**vars(builtins), "__import__": self._import},
            __getattr__=self._attribute,
        )

    def function_names(self, depth: int = 2) -> Iterator[str]:
        """Names that may be the learner's functions, without running anything."""
        for names, _, node, error in self.statements:
            value = getattr(node, "value", None)
            if error or isinstance(node, ast.FunctionDef) or isinstance(value, ast.Lambda):
                yield from names
            elif isinstance(value, ast.Name | ast.Attribute | ast.Call):  # sigmoid = expit
                yield from filter(signatures.course_name, names)
            elif isinstance(node, ast.ImportFrom) and (source := self._imported_file(node)):
                if names != ["*"]:
                    yield from names
                elif depth:
                    yield from source.function_names(depth - 1)

    def function(self, name: str) -> Function | None:
        """Load a function. One that cannot be loaded crashes when it is called."""
        self._need(name)
        value = self.space.get(name)
        value = getattr(value, name, None) if isinstance(value, ModuleType) else value
        if value is None and (error := self.unloaded.get(name)):
            failed = Outcome(crash=python_functions.describe(error))
            parameters = dict.fromkeys(signatures.usual_parameters(name), REQUIRED)
            return Function(name, self.path.name, parameters, lambda calls: [failed] * len(calls))
        latest = [statement for statement in self.statements if name in statement.names][-1:]
        if latest and latest[0].error:
            note = f"The later {name} in {latest[0].file} does not parse, so an earlier one counts."
            self.loader.solution.notes.append(note)
        if not callable(value) or getattr(value, "func", value) in SUPPLIED.values():
            return None
        return python_functions.wrap(
            name, value, python_functions.own_file(value) or self.path.name
        )

    def _need(self, name: str) -> None:
        """Run, in the file's order, the statements that give `name` and whatever those read."""
        chosen: dict[int, CodeType] = {}
        queue, wanted = [name], []
        while queue:
            if (name := queue.pop()) not in self.asked:
                self.asked.add(name)
                wanted.append(name)
                for k, statement in enumerate(self.statements):
                    if name in statement.names and (code := self._compile(statement, name)):
                        chosen[k] = code
                        queue += global_names(code)
        for name in wanted:
            self._from_stars(name)
        for k in sorted(chosen):
            self._execute(self.statements[k], chosen[k])
        for name in wanted:
            # A helper that does not parse is the learner's to mend, if it is in the main file.
            broken = self.path == self.loader.main and isinstance(
                self.unloaded.get(name), SyntaxError
            )
            if name not in self.space and not broken and (helper := self.loader.supply(name)):
                self.space[name] = helper

    def _compile(self, statement: Statement, name: str) -> CodeType | None:
        error = statement.error
        if statement.node:
            try:
                flags = __future__.annotations.compiler_flag
                return compile(ast.Module([statement.node], []), statement.file, "exec", flags)
            except SyntaxError as late:
                error = late
        self.unloaded[name] = error or self.unloaded.get(name)
        return None

    def _execute(self, statement: Statement, code: CodeType) -> None:
        earlier = {name: self.space[name] for name in statement.names if name in self.space}
        try:
            exec(code, self.space)
        except NameError as error:  # it reads what only top-level code would have set
            if isinstance(node := statement.node, ast.FunctionDef):
                self._define_without_defaults(statement.file, node, error)
            else:
                self.unloaded.update(dict.fromkeys(statement.names))
        except Exception as error:
            self.unloaded.update(dict.fromkeys(statement.names, error))
        for name, fallback in earlier.items():
            if isinstance(self.space[name], Missing):
                self.space[name] = fallback

    def _define_without_defaults(self, file: str, node: ast.FunctionDef, error: NameError) -> None:
        """Try `def cost(p, X=X)` again as `X=None`. We pass such arguments anyway."""
        defaults = node.args.defaults
        for k, default in enumerate(defaults):
            if any(getattr(part, "id", None) == error.name for part in ast.walk(default)):
                defaults[k] = ast.copy_location(ast.Constant(None), default)
                statement = Statement([node.name], file, node)
                if code := self._compile(statement, node.name):
                    self._execute(statement, code)
                return
        self.unloaded[node.name] = error

    def _from_stars(self, name: str) -> None:
        """Look in each `from module import *`, unless this file defines the name itself."""
        if any(name in statement.names and statement.node for statement in self.statements):
            return
        for names, _, node, _ in self.statements:
            if names != ["*"] or not isinstance(node, ast.ImportFrom):
                continue
            if source := self._imported_file(node):
                source._need(name)
                if name in source.space:
                    self.space[name] = source.space[name]
                elif name in source.unloaded:
                    self.unloaded[name] = source.unloaded[name]
                continue
            with suppress(ImportError):
                library = self._import(node.module or "", None, None, ["*"], node.level)
                if name in getattr(library, "__all__", vars(library)):
                    self.space[name] = getattr(library, name)

    def _imported_file(self, node: ast.ImportFrom) -> "_File | None":
        path = own_module(self.folder, node.module or "", node.level)
        return self.loader.open(path) if path else None

    def _attribute(self, name: str) -> Any:
        """`module.name`, for a name that is not loaded yet."""
        if name.startswith("__"):
            raise AttributeError(name)
        inner = own_module(self.folder, name, 1) if self.path.is_dir() else None
        if inner and not any(name in statement.names for statement in self.statements):
            return self.loader.open(inner).module
        self._need(name)
        if name in self.space:
            return self.space[name]
        errors = [self.unloaded.get(name), *(statement.error for statement in self.statements)]
        raise next(filter(None, errors), AttributeError(f"{self.path.name} does not define {name}"))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Stands in for `__import__`."""
        top = name.partition(".")[0]
        if path := own_module(self.folder, name, level):
            bound = (
                path if fromlist else own_module(self.folder, top, level)
            )  # `import a.b` gives a
            return self.loader.open(bound or path).module
        if not level and find_spec(top):
            return builtins.__import__(name, fromlist=fromlist)
        return Missing(name, self.loader.supply)
