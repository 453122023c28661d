"""A learner's Octave functions as Python callables."""

import inspect
import keyword
import math
import os
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from ex4py.checker.loading.octave_program import OctaveProgram, header, read
from ex4py.checker.loading.program import Source
from ex4py.files import values


class OctaveFunctions:
    """Octave runs copies of the files, which are renewed whenever a file has changed."""

    def __init__(self, path: Path) -> None:
        if not (path.is_dir() or (path.is_file() and path.suffix.lower() == ".m")):
            raise ValueError(f"{path} is neither a folder nor a .m file. Check the name.")
        self._path = path.resolve()
        self._folder = self._path if path.is_dir() else self._path.parent
        self._program = OctaveProgram([], self._folder, math.inf)
        self._program.session.data = str(self._folder)
        self._stamps: dict[str, tuple[int, int]] = {}
        if not self._refresh():
            self.close()
            raise ValueError(f"{path} holds no Octave function. Name the folder with the .m files.")

    def _refresh(self) -> list[str]:
        """Read the files that are new or have changed, and return the functions' names."""
        for entry in os.scandir(self._folder):
            if not (entry.name.lower().endswith(".m") and entry.is_file()):
                continue
            stamp = entry.stat().st_mtime_ns, entry.stat().st_size
            if self._stamps.get(entry.name) != stamp:
                self._stamps[entry.name] = stamp
                self._program.add(Path(entry), entry.name)
                if Path(entry) == self._path:
                    self._add_each_function()
        return sorted(self._program.files)

    def _add_each_function(self) -> None:
        """A named file may hold several. Each gets a file, with its lines where they were."""
        text = read(self._path)
        starts = [match.start() for match in re.finditer(r"(?m)^[ \t]*function\b", text)]
        for start, end in pairwise([*starts, len(text)]):
            source = Source(self._path.name, "\n" * text.count("\n", 0, start) + text[start:end])
            if (head := header(source.text, "")) and head.name != self._path.stem:
                self._program.add_function(head.name, source, head)

    def __dir__(self) -> list[str]:
        return self._refresh()

    def __getattr__(self, name: str) -> "OctaveFunction":
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in (names := self._refresh()):
            listed = ", ".join(names)
            raise AttributeError(f"There is no Octave function {name}. There are: {listed}.")
        return OctaveFunction(self, name)

    def __repr__(self) -> str:
        return f"<Octave functions in {self._path}: {', '.join(dir(self))}>"

    def close(self) -> None:
        self._program.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class OctaveFunction:
    """Gives as many results as it declares: numbers as floats, and vectors as 1-D arrays."""

    def __init__(self, folder: OctaveFunctions, name: str) -> None:
        self._folder, self.__name__ = folder, name

    @property
    def program(self) -> OctaveProgram:
        self._folder._refresh()
        return self._folder._program

    @property
    def __signature__(self) -> inspect.Signature:
        parameters = []
        for k, name in enumerate(self.program.files[self.__name__][1].parameters):
            if name == "~":
                name = f"unused{k}"
            elif keyword.iskeyword(name):  # above all, lambda
                name += "_"
            rest, single = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.POSITIONAL_OR_KEYWORD
            parameters.append(inspect.Parameter(name, rest if name == "varargin" else single))
        return inspect.Signature(parameters)

    def __repr__(self) -> str:
        return f"<Octave function {self.__name__}{self.__signature__}>"

    def __call__(self, *arguments: object, **named: object) -> Any:
        if named:
            arguments = self.__signature__.bind(*arguments, **named).args
        for k, argument in enumerate(arguments, 1):
            if argument is None or callable(argument):
                raise ValueError(
                    f"Argument {k} of {self.__name__} is {argument!r:.40}, which cannot go to "
                    "Octave. Pass numbers, text, lists or dicts."
                )
        program = self.program
        count = len(program.files[self.__name__][1].outputs)
        reply = program.call(self.__name__, *arguments, outputs=count)
        print(reply.printed, end="")
        results = tuple(map(as_python, reply.values))
        if count == 0:
            return None
        return results[0] if count == 1 else results


def as_python(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: as_python(item) for name, item in value.items()}
    if isinstance(value, list):
        return [as_python(item) for item in value]
    return values.numeric(value) if isinstance(value, np.ndarray) else value
