"""Two implementations, or two saved workspaces, side by side.

These build on the checker, which `import ex4py` should not load, so they import it only on use.
"""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ex4py.crosscheck.comparison import Comparison
    from ex4py.crosscheck.octave_functions import OctaveFunctions


def from_octave(path: str | PathLike[str]) -> OctaveFunctions:
    """The functions in a folder or a `.m` file, as attributes that behave like ex4py's own.

    Octave ends with a `with` block, with `.close()`, or with Python.
    """
    from ex4py.crosscheck.octave_functions import OctaveFunctions

    return OctaveFunctions(Path(path))


def compare(a: Callable[..., object], b: Callable[..., object], *arguments: object) -> Comparison:
    """Call two functions on the same arguments. The result's `.agree` says whether they agree.

    If not, it shows the first variable that differs, with its line in each function.
    """
    from ex4py.crosscheck.functions import compare_callables

    return compare_callables(a, b, arguments)
