"""Load a learner's Python files a name at a time, running only what that name needs."""

import __future__

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ex4py.checker.loading import old_code, python_source, top_level
from ex4py.checker.loading.program import Call, Program
from ex4py.checker.loading.python_imports import Missing, named_folders, own_module
from ex4py.checker.loading.top_level import TopLevel, names_read
from ex4py.course.cost import sigmoid, sigmoidGradient
from ex4py.course.optimize import fmincg

OWNER = "__ex4py_module__"  # in a loaded file's globals: its `Module`
SUPPLIED: dict[str, Any] = {
    "sigmoid": sigmoid,
    "sigmoidgradient": sigmoidGradient,
    "fmincg": fmincg,
}


class Loader:
    """Keeps one `Module` for each of a solution's files. Reports name them from `top`."""

    def __init__(self, program: Program, top: Path) -> None:
        self.program, self.top = program, top
        self.modules: dict[Path, Module] = {}
        self.named: list[list[str]] = []  # the folders that the code puts on sys.path
        self.data: Mapping[str, Any] = {}

    def open(self, path: Path, is_main: bool = False) -> "Module":
        if path not in self.modules:
            self.modules[path] = Module(self, path, is_main)
        return self.modules[path]

    def supply(self, name: str) -> Any:
        """Our version of a course helper, or None. It also serves as the module of that name."""
        ours = SUPPLIED.get(name.lower().replace("_", ""))
        if ours is None:
            return None
        self.program.supplied.add(ours.__name__)
        helper = partial(ours)
        setattr(helper, name, helper)
        return helper

    def loadmat(self) -> dict[str, Any]:
        return {name: value.copy() for name, value in self.data.items()}


class Module:
    """A script, a notebook or a package's folder. `module` loads names on demand.

    `unloaded` has the names that could not be set, each with its error if that is the learner's.
    """

    def __init__(self, loader: Loader, path: Path, is_main: bool) -> None:
        self.loader, self.path = loader, path
        self.folder = path if path.is_dir() else path.parent
        file = path / "__init__.py" if path.is_dir() else path
        shared = next(top for top in (loader.top, *loader.top.parents) if file.is_relative_to(top))
        climbs = len(loader.top.parts) - len(shared.parts)
        self.name = "../" * climbs + file.relative_to(shared).as_posix()
        self.pieces = python_source.read(file, self.name) if file.is_file() else []
        self.statements = list(top_level.statements(self.pieces, is_main))
        loader.program.sources |= {piece.source.label: piece.source for piece in self.pieces}
        loader.named += named_folders(piece.source.text for piece in self.pieces)
        self.unloaded: dict[str, BaseException | None] = {}
        self._asked: set[str] = set()
        self._ran: set[TopLevel] = set()
        self._values: dict[TopLevel, CodeType] = {}  # the statements that `refresh` runs again
        self._needs: dict[frozenset[str], tuple[set[str], list[TopLevel]]] = {}
        self.module = ModuleType(path.stem)
        self.space = vars(self.module)
        ours: dict[str, Any] = {"__import__": self._import, top_level.LOADMAT: loader.loadmat}
        if any(old_code.PYTHON_2.search(piece.source.original) for piece in self.pieces):
            ours |= {
                f.__name__: partial(lambda f, *a: [*f(*a)], f) for f in (map, filter, zip, range)
            }
        self.space.update(
            {OWNER: self},
            __file__=str(Path.cwd() / path.name),
            __builtins__=vars(builtins) | ours,
            __getattr__=self._attribute,
        )

    def imported(self) -> Iterator["Module"]:
        """The learner's own modules that this one imports."""
        for node in (statement.node for statement in self.statements):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start, level = getattr(node, "module", None), getattr(node, "level", 0)
                whole = ".".join(filter(None, [start, node.names[0].name]))
                names = filter(None, [whole, start])
                if path := next(filter(None, (self._find(name, level) for name in names)), None):
                    with suppress(OSError):
                        yield self.loader.open(path)

    def needs(self, names: Iterable[str]) -> tuple[set[str], list[TopLevel]]:
        """These names with all that they depend on, and the statements that set them, in order."""
        if (key := frozenset(names)) not in self._needs:
            found, queue, chosen = set(key), list(key), set()
            while queue:
                name = queue.pop()
                for statement in self.statements:
                    if statement not in chosen and name in statement.binds + statement.changes:
                        chosen.add(statement)
                        if statement.node and top_level.may_run(statement, self.statements):
                            parts = [statement.node, *statement.conditions]
                            read = set().union(*map(names_read, parts))
                            queue += read - found
                            found |= read
            self._needs[key] = found, [s for s in self.statements if s in chosen]
        return self._needs[key]

    def load(self, name: str) -> None:
        if name in self._asked:
            return
        names, statements = self.needs([name])
        names, self._asked = names - self._asked, self._asked | names
        for wanted in names:
            self._from_stars(wanted)
        for statement in (s for s in statements if s not in self._ran):
            self._ran.add(statement)
            self._execute(statement)
        for missing in names - self.space.keys():
            error = self.unloaded.get(missing)
            may_be_supplied = error is None or isinstance(error, ImportError)
            if may_be_supplied and (helper := self.loader.supply(missing)):
                self.space[missing] = helper

    def refresh(self, names: frozenset[str], call: Call) -> None:
        """Work out the top-level values again, from the data and the variables of this call."""
        self.loader.data = call.data
        needed, statements = self.needs(names)
        pinned = {name: value for name, value in call.variables.items() if name in needed}
        statements = [statement for statement in statements if statement in self._values]
        stale = set(self.unloaded).union(*(statement.binds for statement in statements))
        for name in stale & needed:
            if not callable(self.space.get(name)):
                self.space.pop(name, None)
        fallbacks = {name: value for name, value in call.fallbacks.items() if name in needed}
        self.space.update(fallbacks | self.space | pinned)
        for statement in statements:
            self._execute(statement)
            self.space.update(pinned)
        for name, value in fallbacks.items():
            self.space.setdefault(name, value)

    def _execute(self, statement: TopLevel) -> None:
        node, names = statement.node, statement.binds
        earlier = {name: self.space[name] for name in names if name in self.space}
        try:
            if statement.error:
                raise statement.error
            assert node
            if not all(map(partial(self._holds, statement), statement.conditions)):
                return
            if statement not in self._values and not top_level.may_run(statement, self.statements):
                self._values[statement] = compile("raise RuntimeError", "", "exec")
            code = self._values.get(statement) or self._compile(statement, self._defused(node))
            if not statement.is_definition:
                self._values[statement] = code
            exec(code, self.space)
            if names and all(callable(self.space.get(name)) for name in names):
                self._values.pop(statement, None)
        except Exception as error:
            if not self._modernise(statement, error):
                is_learners = statement.is_definition or not node
                self.unloaded |= dict.fromkeys(names, error if is_learners else None)
                for name in statement.changes:  # half made, it would give wrong numbers
                    if not isinstance(self.space.get(name), ModuleType):
                        self.unloaded[name] = None
                        self.space.pop(name, None)
        for name, fallback in earlier.items():
            if isinstance(self.space.get(name), Missing):
                self.space[name] = fallback

    def _modernise(self, statement: TopLevel, error: Exception) -> bool:
        """Try a statement again, with one old call rewritten."""
        is_missing = isinstance(error, NameError | KeyError)
        if statement.node is None or statement.is_definition or is_missing:
            return False
        parts = [ast.unparse(n) for n in ast.walk(statement.node) if isinstance(n, ast.expr)]
        if modern := old_code.modernise(f"{type(error).__name__}: {error}", tuple(parts[::-1]), ""):
            with suppress(Exception):
                exec(ast.unparse(statement.node).replace(*modern[:2]), self.space)
                return True
        return False

    def _holds(self, statement: TopLevel, condition: ast.expr) -> bool:
        """A condition that cannot be worked out is taken to hold."""
        with suppress(Exception):
            if self._is_calm(condition):
                return bool(eval(ast.unparse(condition), self.space))
        return True

    def _is_calm(self, node: ast.AST) -> bool:
        return top_level.is_calm(ast.walk(node), self.statements)

    def _defused(self, node: ast.stmt) -> ast.stmt:
        """A default value or a class's body is top-level code too. Drop what cannot be run."""
        if isinstance(node, ast.ClassDef):
            calm = (n for n in node.body if isinstance(n, ast.FunctionDef) or self._is_calm(n))
            node.body = [*map(self._defused, calm), ast.copy_location(ast.Pass(), node)]
        if isinstance(node, ast.FunctionDef):
            for defaults in (node.args.defaults, node.args.kw_defaults):
                for k, default in enumerate(defaults):
                    known = self.space.keys() | vars(builtins).keys()
                    if default and not (names_read(default) <= known and self._is_calm(default)):
                        defaults[k] = ast.copy_location(ast.Constant(None), default)
        return node

    def _compile(self, statement: TopLevel, node: ast.stmt) -> CodeType:
        flags = __future__.annotations.compiler_flag
        return compile(ast.Module([node], []), statement.source.label, "exec", flags)

    def _from_stars(self, name: str) -> None:
        """Look in each `from module import *`. This file's own statements run later, and win."""
        for node in (s.node for s in self.statements if s.binds == ["*"]):
            assert isinstance(node, ast.ImportFrom)
            if path := self._find(node.module or "", node.level):
                other = self.loader.open(path)
                if other.sets(name):
                    other.load(name)
                    if name in other.space:
                        self.space[name] = other.space[name]
                    elif name in other.unloaded:
                        self.unloaded[name] = other.unloaded[name]
            elif not any(name in s.binds and s.is_definition for s in self.statements):
                with suppress(ImportError):
                    library = self._import(node.module or "", None, None, ["*"], node.level)
                    if name in getattr(library, "__all__", vars(library)):
                        self.space[name] = getattr(library, name)

    def sets(self, name: str, depth: int = 3) -> bool:
        """Whether this file binds a name, or may get it from a star."""
        for statement in self.statements:
            if name in statement.binds:
                return True
            if statement.binds == ["*"] and isinstance(node := statement.node, ast.ImportFrom):
                path = self._find(node.module or "", node.level)
                if not path and hasattr(np, name):
                    return True
                if path and depth and self.loader.open(path).sets(name, depth - 1):
                    return True
        return False

    def _attribute(self, name: str) -> Any:
        """`module.name`, for a name that is not loaded yet."""
        if name.startswith("__"):
            raise AttributeError(name)
        inner = self._find(name, 1) if self.path.is_dir() else None
        if inner and not any(name in statement.binds for statement in self.statements):
            return self.loader.open(inner).module
        self.load(name)
        if name in self.space:
            return self.space[name]
        errors = [self.unloaded.get(name), *(statement.error for statement in self.statements)]
        raise next(filter(None, errors), AttributeError(f"{self.name} does not define {name}"))

    def _find(self, name: str, level: int) -> Path | None:
        path = own_module(self.folder, name, level, self.loader.named)
        return None if path == self.path and not path.is_dir() else path

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Stands in for `__import__`."""
        top = name.partition(".")[0]
        if path := self._find(name, level):
            bound = path if fromlist else self._find(top, level)  # `import a.b` gives a
            return self.loader.open(bound or path).module
        if not level and find_spec(top):
            return builtins.__import__(name, fromlist=fromlist)
        return Missing(name, self.loader.supply)
