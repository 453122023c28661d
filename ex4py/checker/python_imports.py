"""Find what a learner's `import` means, when `sys.path` has not been set up as theirs was."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

MOST_NEIGHBOURS = 40  # a folder with more subfolders than this is not a course's


def own_module(folder: Path, name: str, level: int) -> Path | None:
    """The learner's file or folder for a module, or None for a library or a missing one.

    It is beside the importing file or, as `sys.path` is often made to allow, a little above it
    or in a neighbouring folder. `level` counts the dots of a relative import.
    """
    parts, parents = name.split(".") if name else [], [folder, *folder.parents]
    if level:
        return _module_in(parents[min(level, len(parents)) - 1], parts)
    near = _module_in(folder, parts)
    if near and near.is_file():
        return near
    if find_spec(parts[0]):
        return None
    places = parents[:3]
    for parent in parents[:2]:
        neighbours = sorted(parent.glob("[!._]*/"))
        places += neighbours if len(neighbours) <= MOST_NEIGHBOURS else []
    return next(filter(None, (_module_in(place, parts) for place in places)), None)


def _module_in(folder: Path, parts: list[str]) -> Path | None:
    path = folder.joinpath(*parts)
    try:
        if parts and (file := path.with_name(f"{path.name}.py")).is_file():
            return file
        return path if path.is_dir() else None
    except PermissionError:
        return None


class Missing(ModuleType):
    """A module that is nowhere. Using it is an error, unless for a helper that we can `supply`."""

    def __init__(self, name: str, supply: Callable[[str], Any]) -> None:
        super().__init__(name)
        self.__supply = supply

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__supply(name) or self

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise ModuleNotFoundError(f"No module named {self.__name__!r}")
