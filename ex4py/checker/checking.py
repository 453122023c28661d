"""One whole check, in this process: choose the program and the exercise, grade, and find lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ex4py.checker.exercises import EXERCISES
from ex4py.checker.grading import Grading, grade
from ex4py.checker.loading import finder
from ex4py.checker.loading.live import LiveProgram
from ex4py.checker.loading.program import Program, Unusable
from ex4py.checker.options import Options
from ex4py.checker.report import Report, failure
from ex4py.checker.task import Exercise, plain

MOST_BUNDLES = 3


@contextmanager
def graded_files(path: Path, options: Options) -> Iterator[Grading]:
    """Grade what is at a path, and keep its program open."""
    bundles = finder.bundles(path)

    def likeliness(bundle: finder.Bundle) -> tuple[object, ...]:
        exercise, strength = _exercises(bundle.names, bundle.files[0], options)[0]
        has_named = options.cost in bundle.names
        return (
            has_named,
            strength > 0,
            exercise.number,
            strength,
            -len(bundle.files[0].parts),
            bundle.files[0].suffix != ".m",
        )

    ranked = sorted(bundles, key=likeliness, reverse=True)
    rivals = [bundle for bundle in ranked if likeliness(bundle)[:4] == likeliness(ranked[0])[:4]]
    for bundle in rivals[:MOST_BUNDLES]:  # an untouched template may lie beside the real work
        with closing(bundle.open(options.timeout)) as program:
            grading = _grade(program, bundle.files[0], options)
            is_blank = grading.report.verdict == "unfinished" and not any(
                a.matches
                for a in grading.attempts.values()
                if a.way.binding.task is grading.exercise.tasks[0]
            )
            if not is_blank or bundle is rivals[:MOST_BUNDLES][-1]:
                grading.report.notes += _not_checked(
                    path, grading, [b for b in rivals if b is not bundle], bundles, options
                )
                yield grading
                return


def check_live(
    functions: Mapping[str, Callable[..., object]], given: list[str], options: Options
) -> Report:
    """Of the functions `given`, those with no known name are the cost and the gradient."""
    tasks = [task for exercise in EXERCISES.values() for task in exercise.tasks]
    unknown = [name for name in given if all(task.rank(name) is None for task in tasks)]
    for result in ("cost", "gradient"):
        if unknown and not getattr(options, result) and unknown[0] != options.cost:
            options = replace(options, **{result: unknown.pop(0)})  # type: ignore[arg-type]
    program, state = LiveProgram(functions, options.timeout), np.random.get_state()
    try:
        grading = _grade(program, Path(), options)
        add_lines(grading, options)
        return grading.report
    except Unusable as error:
        return failure("load-error", str(error))
    finally:
        np.random.set_state(state)


def add_lines(grading: Grading, options: Options) -> None:
    """Right code pays nothing for this, not even the import."""
    if grading.report.verdict != "correct" or options.steps:
        from ex4py.checker.diagnosis.locating import locate

        locate(grading, options)


def _grade(program: Program, file: Path, options: Options) -> Grading:
    """Where the names do not tell the exercise, the numbers do."""
    np.random.seed(0)
    names = [definition.name for definition in program.definitions]
    ranked = _exercises(
        names, file, options, [definition.text for definition in program.definitions]
    )
    named = {
        result: name
        for result, name in (("cost", options.cost), ("gradient", options.gradient))
        if name
    }
    gradings = []
    for exercise in (
        exercise
        for exercise, strength in ranked
        if strength == ranked[0][1] == 0 or exercise is ranked[0][0]
    ):
        gradings.append(grade(exercise, program, named, options.strict))
        main = [gradings[-1].attempts.get(term.name) for term in exercise.tasks[0].results]
        if any(tried and any(tried.matches.values()) for tried in main):
            return gradings[-1]
    return gradings[0]


def _exercises(
    names: Iterable[str], file: Path, options: Options, texts: Iterable[str] = ()
) -> list[tuple[Exercise, float]]:
    """Each exercise with the strength of its signs, the strongest first. A path is a sign."""
    numbers = re.findall(
        r"(?i)(?:ex|exercise|assignment|hw|pe)[ _-]?0?(\d)", "/".join(file.parts[-3:])
    )
    found = []
    for exercise in EXERCISES.values():
        signs = [
            k
            for k, sign in enumerate(exercise.signs)
            if any(re.fullmatch(sign, plain(name)) for name in names)
        ]
        by_names = (
            len(exercise.signs) - signs[0]
            if signs
            else any(re.search(exercise.text_sign, text) for text in texts)
        )
        if options.exercise in (None, exercise.number):
            found.append((exercise, by_names + 0.5 * (numbers[-1:] == [str(exercise.number)])))
    return sorted(found, key=lambda pair: -pair[1])


def _not_checked(
    path: Path,
    grading: Grading,
    rivals: list[finder.Bundle],
    bundles: list[finder.Bundle],
    options: Options,
) -> Iterator[str]:
    main, report = grading.exercise.tasks[0], grading.report
    others = [
        f"{bundle.files[0].parent.relative_to(path).as_posix()}/*{bundle.files[0].suffix}"
        for bundle in rivals
        if any(main.rank(name) == 0 for name in bundle.names)
    ]
    used = {span for tried in grading.attempts.values() for span in tried.way.binding.spans}
    files = {span.source.file for span in used}
    versions = (d.load() for d in grading.program.definitions if main.rank(d.name) in (0, 1))
    unused = [f for f in versions if f and f.spans and f.spans[0] not in used]
    others += sorted({f.file for f in unused if main.rank(f.name) == 0} - files)
    for name in sorted({f.name for f in unused if f.file in files} - {options.cost})[:2]:
        yield f"{name} is another version, and was not checked. To check it, use --cost {name}."
    if others:
        yield f"Also here, and not checked: {', '.join(others[:5])}. Name a file to check it."
    names = {name for bundle in bundles for name in bundle.names}
    for exercise, strength in [] if options.exercise else _exercises(names, Path(), Options()):
        if strength and exercise.number != report.exercise:
            yield (
                f"Exercise {exercise.number} is here too. To check that, use "
                f"--exercise {exercise.number} or, in Python, exercise={exercise.number}."
            )


def check_job(path: Path, options: Options, publish: Callable[[Report], None]) -> None:
    """The verdict is published first, so that the search for lines can never lose it."""
    try:
        with graded_files(path, options) as grading:
            grading.report.inputs = grading.report.inputs if options.inputs else {}
            publish(grading.report)
            add_lines(grading, options)
            publish(grading.report)
    except (Unusable, OSError) as error:
        publish(failure("load-error", str(error)))
