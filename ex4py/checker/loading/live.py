"""Functions that are already defined, in the learner's own session."""

import linecache
import re
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType

from ex4py.checker.loading import python_reading
from ex4py.checker.loading.program import Definition, Source
from ex4py.checker.loading.python_program import PythonProgram

LIBRARY = re.compile(r"(site|dist)-packages|^<frozen")
OURS = str(Path(__file__).parents[2] / "_")[:-1], str(Path(re.__file__).parents[1] / "_")[:-1]


class LiveProgram(PythonProgram):
    """The given functions, and then the learner's own helpers that they call."""

    def __init__(self, functions: Mapping[str, Callable[..., object]], timeout: float) -> None:
        super().__init__(timeout)
        found = dict(functions)
        for function in functions.values():
            for helper in python_reading.helpers(
                function, None, lambda f: bool(self.source_of(f.__code__))
            ):
                if helper not in found.values():
                    found.setdefault(helper.__name__, helper)
        for name, function in found.items():
            source = self.source_of(code) if (code := getattr(function, "__code__", None)) else None
            text = " ".join(code.co_names) if source and code else ""
            self.definitions.append(
                Definition(name, cache(partial(self.wrap, name, function)), text)
            )

    def source_of(self, code: CodeType) -> Source | None:
        name = code.co_filename
        if name not in self.sources and not (LIBRARY.search(name) or name.startswith(OURS)):
            linecache.checkcache(name)
            text, cell = "".join(linecache.getlines(name)), _cell_number(name)
            self.sources[name] = Source("" if cell else Path(name).name, text, cell)
        return self.sources.get(name)


def _cell_number(filename: str) -> int | None:
    """The n of IPython's `In [n]`, for code that came from a cell."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return getattr(getattr(shell, "compile", None), "_filename_map", {}).get(filename)
