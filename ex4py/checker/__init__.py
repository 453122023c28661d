"""Grade a learner's code, and name its mistakes. docs/architecture.md has the plan."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ex4py.checker.report import Report


def check(
    *functions: Any,
    cost: Any = None,
    gradient: Any = None,
    strict: bool = False,
    timeout: float = 10,
) -> Report:
    """Grade functions, as in `check(nnCostFunction, predict)`, or the file or folder at one path.

    `cost` and `gradient` choose those functions when their names do not tell. `strict` demands
    Octave's conventions. Functions run in this process; only a path has the `timeout`, in seconds.
    """
    # The checker is large, and `import ex4py` should stay quick.
    if len(functions) == 1 and isinstance(functions[0], str | PathLike):
        from ex4py.checker.process import check_path

        return check_path(Path(functions[0]), cost, gradient, strict, timeout)[0]
    from ex4py.checker.live import check_functions

    return check_functions(functions, cost, gradient, strict)
