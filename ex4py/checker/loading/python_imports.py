"""Find what a learner's `import` means, when `sys.path` has not been set up as theirs was."""

import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def named_folders(texts: Iterable[str]) -> list[list[str]]:
    """The folders that `sys.path` and `chdir` lines name, each as a list of its parts."""
    code = "\n".join(texts)
    lines = re.findall(r"(?:\bpath\.(?:append|insert|extend)|\.path *\+?=|chdir).*", code)
    for name in set(re.findall(r"\w+", " ".join(lines))):  # the path may come in a variable
        lines += re.findall(rf"(?m)^\s*{name} *=.*", code)
    strings = ("/".join(re.findall(r"""['"](.*?)['"]""", line)) for line in lines)
    return [re.findall(r"[^/\\]*[^/\\.][^/\\]*", string) for string in strings]


def own_module(folder: Path, name: str, level: int, named: list[list[str]]) -> Path | None:
    """The learner's file or folder for a module, or None for a library or a missing one.

    It is beside the importing file, a little above it, or in a folder that the code has `named`.
    `level` counts the dots of a relative import.
    """
    parts, parents = name.split(".") if name else [], [folder, *folder.parents]
    if level:
        return _module_in(parents[min(level, len(parents)) - 1], parts)
    near = _module_in(folder, parts)
    if near and near.suffix == ".py":
        return near
    if find_spec(parts[0]):
        return None
    # A path from the learner's own machine has the right end, if not the right start.
    tails = [path[k:] for path in named for k in range(len(path))]
    places = [parent.joinpath(*tail) for tail in [*tails, []] for parent in parents[:4]]
    found = (near, *(_module_in(place, parts) for place in places))
    return next(filter(None, found), None)


def _module_in(folder: Path, parts: list[str]) -> Path | None:
    path = folder.joinpath(*parts)
    try:
        files = (path.with_name(path.name + suffix) for suffix in (".py", ".ipynb") if parts)
        script, notebook = [file if file.is_file() else None for file in files] or [None, None]
        return script or (path if path.is_dir() else notebook)
    except (OSError, ValueError):
        return None


class Missing(ModuleType):
    """A module that is nowhere. Using it is an error, unless for a helper that we can `supply`."""

    def __init__(self, name: str, supply: Callable[[str], object]) -> None:
        super().__init__(name)
        self.__supply = supply

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if helper := self.__supply(name):
            return helper
        raise ModuleNotFoundError(f"No module named {self.__name__!r}")
