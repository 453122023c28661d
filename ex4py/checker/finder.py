"""Find the solution in a file or a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from ex4py import octave
from ex4py.checker import crashes, octave_functions, python_functions, signatures
from ex4py.checker.process import OCTAVE_PID
from ex4py.checker.python_loader import Loader
from ex4py.checker.solution import Solution, Unusable

SUFFIXES = (".py", ".ipynb", ".m")  # in order of preference
MAX_FILES = 1000
DEPTH = 3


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

    def names(file: Path) -> list[str]:
        if file.suffix.lower() == ".m":
            return [found.name] if (found := octave_functions.read(file)) else []
        try:
            return list(loader.open(file).function_names())
        except Unusable:
            if file == path:
                raise
            return []  # one bad file in a folder may have nothing to do with the solution

    def preference(file: Path) -> tuple[int, ...]:
        ranks = [-1 if name == cost else signatures.name_rank(name) for name in names(file)]
        best = min((rank for rank in ranks if rank is not None), default=9 if ranks else 10)
        kind = SUFFIXES.index(file.suffix.lower())
        return best, len(file.parts), kind == 2, file.stem not in names(file), kind

    ranked = sorted((preference(file), file) for file in files)
    main = loader.main = ranked[0][1]
    rivals = [
        file
        for (rank, *_), file in ranked[1:]
        if rank == ranked[0][0][0] == 0 and _defines_cost(file, loader)
    ]
    if rivals:
        listed = ", ".join(str(file.relative_to(path)) for file in rivals[:5])
        solution.notes.append(f"Also here, and not checked: {listed}. Name a file to check it.")

    if main.suffix.lower() == ".m":
        with _octave(main, solution):
            yield solution
        return
    beside = [
        file
        for file in files
        if file.parent == main.parent and file.suffix == ".py" and file not in rivals
    ]
    for file in [main, *beside]:
        for name in names(file):
            solution.functions.setdefault(name, cache(partial(loader.open(file).function, name)))
    errors = [s.error for s in loader.open(main).statements if s.error]
    if (
        errors
        and main.suffix.lower() == ".py"
        and not any(signatures.name_rank(n) is not None for n in names(main))
    ):
        raise Unusable(crashes.finding(python_functions.describe(errors[0])).message)
    yield solution


def _defines_cost(file: Path, loader: Loader) -> bool:
    """Whether a file has a cost function of its own, and does not merely import one."""
    return file.suffix.lower() == ".m" or any(
        type(statement.node).__name__ == "FunctionDef"
        and signatures.name_rank(statement.names[0]) == 0
        for statement in loader.open(file).statements
    )


def _code_files(top: Path) -> Iterator[Path]:
    count = 0
    for folder, subfolders, names in os.walk(top):
        deep = len(Path(folder).relative_to(top).parts) >= DEPTH
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not (
                deep
                or name.startswith((".", "_"))
                or name == "site-packages"
                or Path(folder, name, "pyvenv.cfg").exists()
            )
        ]
        for file in (Path(folder, name) for name in sorted(names)):
            if file.suffix.lower() in SUFFIXES and not file.name.startswith(".") and file.is_file():
                count += 1
                if count > MAX_FILES:
                    raise Unusable(
                        f"{top.name} has over {MAX_FILES} code files. Name a smaller folder."
                    )
                yield file


@contextmanager
def _octave(main: Path, solution: Solution) -> Iterator[None]:
    """Octave finds a function by its file's name, so the whole folder belongs to the solution."""
    if octave.missing():
        raise Unusable(octave.missing())
    files = {}
    for path in sorted(main.parent.glob("*.[mM]")):
        if path.is_file() and (file := octave_functions.read(path)) and path.stem.isidentifier():
            files[path.stem] = file
    if chosen := octave_functions.read(main):  # it may be a copy, such as "nnCostFunction (2).m"
        files = {name: file for name, file in files.items() if file.path != main}
        stem_counts = (
            signatures.name_rank(main.stem) == 0 and signatures.name_rank(chosen.name) != 0
        )
        files[main.stem if stem_counts and main.stem.isidentifier() else chosen.name] = chosen
    if not files:
        raise Unusable(
            f"{main.name} is a script. Put nnCostFunction in a file of its own, nnCostFunction.m."
        )
    folder = Path.cwd()
    octave_functions.prepare(files, folder, solution)
    with octave.session(folder) as session:
        # Octave has a process group of its own, so whoever ends us needs to know about it.
        (folder.parent / OCTAVE_PID).write_text(str(int(session.feval("getpid"))))
        # oct2py's own `pause` and `input` would win over ours.
        session.eval("rmpath(fileparts(which('_make_figures')));")
        for name, file in files.items():
            if name == file.name or file.path == main or file.name not in files:
                solution.functions[name] = partial(octave_functions.wrap, name, files, session)
        yield
