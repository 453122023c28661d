"""Find the solution in a file or a folder."""

import ast
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from ex4py.checker import crashes, octave_functions, python_functions, signatures
from ex4py.checker.python_loader import Loader
from ex4py.checker.solution import Solution, Unusable

SUFFIXES = (".py", ".ipynb", ".m")
MAX_FILES = 1000
DEPTH = 3
NO_COST, NO_FUNCTIONS = 9, 10  # ranks after all of `signatures.name_rank`'s


@contextmanager
def find(path: Path, cost: str | None) -> Iterator[Solution]:
    """Load what is at `path`. The current folder must be a scratch folder."""
    solution = Solution({})
    loader = Loader(solution)
    files = list(_code_files(path)) if path.is_dir() else [path]
    if not files or files[0].suffix.lower() not in SUFFIXES:
        raise Unusable(
            f"{path.name} holds no code to check. Name a .py, .ipynb or .m file, or its folder."
        )
    names = {file: _function_names(file, loader, must_open=file == path) for file in files}
    ranks = {file: _rank(names[file], cost) for file in files}

    def preference(file: Path) -> tuple[object, ...]:
        """The best name; then the top folder, Python, and a file that is named for its function."""
        return ranks[file], len(file.parts), _is_octave(file), file.stem not in names[file], file

    main = loader.main = min(files, key=preference)
    rivals = [f for f in files if f != main and ranks[f] == 0 and _is_rival(f, names[main], loader)]
    if rivals:
        listed = ", ".join(str(file.relative_to(path)) for file in rivals[:5])
        solution.notes.append(f"Also here, and not checked: {listed}. Name a file to check it.")
    if _is_octave(main):
        with octave_functions.load(main, solution):
            yield solution
        return

    beside = [f for f in files if f.parent == main.parent and f.suffix == ".py" and f not in rivals]
    for file in [main, *beside]:
        for name in names[file]:
            solution.functions.setdefault(name, cache(partial(loader.open(file).function, name)))
    for statement in loader.open(main).statements:
        if statement.error and ranks[main] >= NO_COST and main.suffix == ".py":
            raise Unusable(crashes.finding(python_functions.describe(statement.error)).message)
    yield solution


def _is_octave(file: Path) -> bool:
    return file.suffix.lower() == ".m"


def _function_names(file: Path, loader: Loader, must_open: bool) -> list[str]:
    try:
        if _is_octave(file):
            return [found.name] if (found := octave_functions.read(file)) else []
        return list(loader.open(file).function_names())
    except Unusable:
        if must_open:
            raise
        return []  # one bad file in a folder may have nothing to do with the solution


def _rank(names: list[str], cost: str | None) -> int:
    ranks = [-1 if name == cost else signatures.name_rank(name) for name in names]
    return min((r for r in ranks if r is not None), default=NO_COST if names else NO_FUNCTIONS)


def _is_rival(file: Path, main_names: list[str], loader: Loader) -> bool:
    """Whether a file has its own version of the cost function, and does not merely import it."""
    defined = [file.stem]
    if not _is_octave(file):
        statements = loader.open(file).statements
        defined = [node.name for _, _, node, _ in statements if isinstance(node, ast.FunctionDef)]
    return any(name in main_names and signatures.name_rank(name) == 0 for name in defined)


def _code_files(top: Path) -> Iterator[Path]:
    """Leaves out hidden folders and virtual environments."""
    count = 0
    for place, subfolders, names in os.walk(top):
        folder = Path(place)
        deeper = len(folder.relative_to(top).parts) < DEPTH and "pyvenv.cfg" not in names
        subfolders[:] = sorted(name for name in subfolders if deeper and name[0] not in "._")
        for file in (folder / name for name in sorted(names) if not name.startswith(".")):
            if file.suffix.lower() in SUFFIXES and file.is_file():
                if (count := count + 1) > MAX_FILES:
                    raise Unusable(
                        f"{top.name} has over {MAX_FILES} code files. Name a part of it."
                    )
                yield file
