"""Grade a learner's code, and show the faulty line. docs/architecture.md has the plan.

The checker is large and `import ex4py` should stay quick, so this file imports it only on use.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ex4py.checker.options import Options
    from ex4py.checker.report import Report

Function = Callable[..., object]
SUFFIXES = (".py", ".ipynb", ".m")  # of the files that can be checked


def check(
    *functions: Function | str | PathLike[str],
    cost: Function | str | None = None,
    gradient: Function | str | None = None,
    exercise: int | None = None,
    strict: bool = False,
    fix: bool = False,
    steps: bool = False,
    timeout: float = 10,
) -> Report:
    """Grade the file or folder at one path, some functions, or all those defined so far.

    `cost` and `gradient` choose those functions, and `exercise` 3 or 4, when that is not clear.
    `strict` demands Octave's conventions. `fix` adds the edit that mends a faulty line, and `steps`
    your variables beside the lectures'. Functions run in this process, and files in another.
    """
    from ex4py.checker.options import Options

    found: dict[str, Function] = {}

    def add(function: object) -> str:
        if not callable(function):
            raise ValueError(
                f"check takes functions or one path, not {function!r}. Pass them uncalled."
            )
        name = getattr(getattr(function, "func", function), "__name__", "function")
        while found.get(name, function) != function:  # two lambdas
            name += "_"
        found[name] = function
        return name

    path = (
        functions[0] if len(functions) == 1 and isinstance(functions[0], str | PathLike) else None
    )
    given = [] if path else list(map(add, functions))
    names = [
        name if name is None or isinstance(name, str) else add(name) for name in (cost, gradient)
    ]
    options = Options(names[0], names[1], strict, timeout, exercise, fix, steps)
    if path:
        return check_path(Path(path), options)
    if not found:
        space = sys._getframe(1).f_globals
        found = {
            n: f for n, f in space.items() if isinstance(f, FunctionType) and f.__globals__ is space
        }

    from ex4py.checker.checking import check_live

    return check_live(found, given, options)


def check_path(path: Path, options: Options) -> Report:
    from ex4py.checker.isolation import Unfinished, isolated
    from ex4py.checker.report import failure

    if not path.exists():
        return failure("load-error", f"There is no file or folder {path}.", "Check the name.")
    try:
        return isolated(
            "ex4py.checker.checking:check_job", path.resolve(), options, timeout=options.timeout
        )
    except Unfinished as error:
        return failure(*error.args)
