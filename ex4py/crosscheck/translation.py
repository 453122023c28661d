"""Replay the real calls of some Octave functions on their Python translations."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.loading import finder
from ex4py.checker.loading.octave_program import OctaveProgram
from ex4py.checker.loading.program import Function, Outcome, Program, Unusable
from ex4py.checker.task import plain
from ex4py.crosscheck import functions, real_calls
from ex4py.crosscheck.comparison import Comparison, Parting, Row
from ex4py.crosscheck.differences import difference
from ex4py.crosscheck.functions import Side

MOST_SHAPES = 48
FROM_0 = "its indices count from 0"
Result = np.ndarray | str


class Request(NamedTuple):
    python: Path
    octave: Path
    script: Path | None
    data: Path | None
    strict: bool
    timeout: float


def job(request: Request, publish: Callable[[Comparison | str], None]) -> None:
    """Publish the comparison as it grows, or else why there is none."""
    folder = request.octave if request.octave.is_dir() else request.octave.parent
    try:
        with closing(OctaveProgram(folder.glob("*.m"), folder, request.timeout)) as octave:
            if request.script:
                calls, remarks = real_calls.from_script(
                    octave, folder, request.script, request.timeout
                )
            else:
                calls, remarks = real_calls.from_workspace(octave, request.data or Path())
            if not calls:
                raise Unusable(
                    " ".join(["None of the Octave functions got its arguments.", *remarks])
                )
            wanted = set(map(plain, calls))
            bundles = [
                b for b in finder.bundles(request.python) if b.files[0].suffix.lower() != ".m"
            ]
            if not bundles:
                raise Unusable(f"{request.python.name} holds no Python code.")
            bundle = max(
                bundles,
                key=lambda b: (
                    len(wanted & set(map(plain, b.names))),
                    b.files[0].parent.name == folder.name,
                ),
            )
            python, comparison = bundle.open(request.timeout), Comparison([], remarks)
            python.typed = "\n" * 1000  # type: ignore[attr-defined]  # Enter, at every pause
            for name, arguments in calls.items():
                row, partings = _replay(octave, python, name, arguments, request.strict)
                comparison.rows.append(row)
                comparison.partings += partings
                publish(
                    Comparison(
                        [
                            *comparison.rows,
                            Row("the rest", "crashes", "the code hung, or ended its process"),
                        ],
                        remarks,
                        comparison.partings,
                    )
                )
            publish(comparison)
    except (Unusable, OSError, ValueError) as error:
        publish(str(error))


def _replay(
    octave: OctaveProgram, python: Program, name: str, calls: list[list[Any]], strict: bool
) -> tuple[Row, list[Parting]]:
    original = octave.function(name)
    if (
        not octave.files[name][1].outputs
        or any(word in original.words for word in ("imagesc", "plot"))
        and re.match("plot|display", name)
    ):
        return Row(name, "not compared", "it only draws or prints"), []
    namesakes = sorted(
        (d for d in python.definitions if plain(d.name) == plain(name)),
        key=lambda d: d.name != name,
    )
    translation = next(filter(None, (definition.load() for definition in namesakes)), None)
    if translation is None:
        return Row(name, "not translated"), []
    if any(re.fullmatch(r"rand(n|i|perm)?", word) for word in original.words):
        return Row(name, "random", "it draws random numbers"), []
    if any(argument is None for call in calls for argument in call):
        return Row(name, "not compared", "it takes a function handle"), []
    theirs = [Side("Octave", octave, original, call) for call in calls]
    expected = [side.run() for side in theirs]
    for side, outcome in zip(theirs, expected, strict=True):
        if outcome.crash:
            return Row(name, "crashes", "in Octave"), [functions.crash(side, outcome)]

    optimises = bool(original.words & {"fmincg", "fminunc"} - translation.words)
    trials = []
    for shapes in islice(_shapes(calls), MOST_SHAPES):
        trials.append(_trial(python, translation, theirs, expected, shapes, optimises))
        crash = trials[-1].outcome.crash
        if trials[-1].agreed == len(calls) or (
            "Timeout" in crash.error if crash else optimises and trials[-1].right
        ):
            break
    best = max(trials, key=lambda trial: trial.fit)
    if best.outcome.crash:
        return Row(name, "crashes", "in Python"), [functions.crash(best.side, best.outcome)]
    if best.agreed < len(calls) and optimises:
        return Row(name, "not compared", "it runs, but each side has its own optimiser"), []
    if best.agreed < len(calls):
        return Row(name, "differ", best.notes[-1]), list(
            functions.first_difference(best.side, theirs[best.agreed])
        )
    notes = "; ".join(dict.fromkeys(filter(None, best.notes)))
    return Row(
        name,
        "differ" if strict and FROM_0 in notes else "agree",
        f"on {len(calls)} call{'s' * (len(calls) > 1)}" + f", but {notes}" * bool(notes),
    ), []


class Trial(NamedTuple):
    """How many calls agreed, and the last that was made. After a difference, that is the last note."""

    agreed: int
    side: Side
    outcome: Outcome
    notes: list[str]
    right: int = 0  # results of that last call, counting twice one that agrees

    @property
    def fit(self) -> tuple[object, ...]:
        return (
            self.agreed,
            not self.outcome.crash,
            self.right,
            self.outcome.crash.progress if self.outcome.crash else (),
        )


def _trial(
    python: Program,
    function: Function,
    theirs: list[Side],
    expected: list[Outcome],
    shapes: Sequence[tuple[bool, bool]],
    optimises: bool,
) -> Trial:
    notes = [FROM_0] * any(from_0 for _, from_0 in shapes)
    for k, (original, wanted) in enumerate(zip(theirs, expected, strict=True)):
        arguments = [
            _passed(value, *shape)
            for value, shape in zip(
                original.arguments, [*shapes, *[(False, False)] * 9], strict=False
            )
        ]
        side = Side("Python", python, function, _in_order(arguments, original.function, function))
        outcome = side.run()
        if outcome.crash:  # it may want a number as an array, where other calls have a vector
            both = zip(arguments, _largest([side.arguments for side in theirs]), strict=False)
            arguments = [np.atleast_1d(now) if np.size(most) > 1 else now for now, most in both]
            again = side._replace(arguments=_in_order(arguments, original.function, function))
            side, outcome = (side, outcome) if (second := again.run()).crash else (again, second)
        if outcome.crash:
            return Trial(k, side, outcome, notes)
        pairs = list(zip(functions.results(outcome), functions.results(wanted), strict=False))
        verdicts = [_allowance(*pair, optimises) for pair in pairs]
        if not pairs:
            return Trial(k, side, outcome, ["the Python gives no result"])
        if None in verdicts:
            at = verdicts.index(None)
            detail = difference(*pairs[at]).replace(" A", " Python").replace(" B", " Octave")
            right = sum(
                (np.shape(a) == np.shape(b)) + (v is not None)
                for (a, b), v in zip(pairs, verdicts, strict=True)
            )
            return Trial(
                k,
                side,
                outcome,
                [
                    f"result {at + 1}: "
                    + re.sub(r"^A\b", "Python", re.sub(r"^B\b", "Octave", detail))
                ],
                right,
            )
        notes += [verdict or "" for verdict in verdicts] + ["it gives fewer results"] * (
            len(pairs) < len(functions.results(wanted))
        )
    return Trial(len(theirs), side, outcome, notes)


def _allowance(ours: Result, theirs: Result, optimises: bool) -> str | None:
    """Nothing if the results agree, None if they do not, or what has to be allowed for."""
    if functions.agree(ours, theirs):
        return ""
    if isinstance(ours, str) or isinstance(theirs, str):
        return None
    if not (ours % 1).any() and functions.agree(ours + 1, theirs):
        return FROM_0
    if theirs.shape == ours.shape * 2 and functions.agree(np.diag(ours), theirs):
        return "it gives a diagonal matrix as a vector"
    is_near = (
        optimises
        and ours.shape == theirs.shape
        and abs(ours - theirs).max() <= 0.02 * abs(theirs).max()
    )
    return "only to 2%, as the optimisers differ" if is_near else None


def _largest(calls: Sequence[Sequence[Any]]) -> list[Any]:
    """For each argument, its largest value. A matrix may have just one row in some calls."""
    return [max(values, key=np.size) for values in zip(*calls, strict=False)]


def _shapes(calls: Sequence[Sequence[Any]]) -> Iterator[tuple[tuple[bool, bool], ...]]:
    """For each argument: whether it stays 2-D, and whether its indices are counted from 0."""
    options = []
    for value in _largest(calls):
        is_array = isinstance(value, np.ndarray) and value.size > 1
        is_vector = is_array and value.size in value.shape
        is_index = is_vector and value.min() >= 1 and not (value % 1).any()
        options.append(
            list(
                product(
                    (False, True) if is_vector else [is_array], (False, True)[: 1 + bool(is_index)]
                )
            )
        )
    yield from sorted(
        product(*options),
        key=lambda shapes: (
            sum(s[1] for s in shapes),
            len({s[0] for s, o in zip(shapes, options, strict=True) if len(o) > 1}),
        ),
    )


def _passed(value: Any, two_d: bool, from_0: bool) -> Any:
    """As a translator would pass it: whole numbers as integers, unless they are all zeros."""
    if isinstance(value, str | list | dict):
        return value
    array = np.asarray(value) * 1.0 if np.size(value) > 1 else np.asarray(value)
    is_whole = array.dtype.kind == "f" and np.isfinite(array).all() and not (array % 1).any()
    if array.size == 1:
        return int(array.item()) if is_whole else array.item()
    if array.size not in array.shape:
        return array
    array = (
        array.astype(int) - from_0
        if is_whole and array.min() >= 1 and array.max() < len(array.ravel())
        else array
    )
    return array.reshape(-1, 1) if two_d and array.ndim == 1 else array if two_d else array.ravel()


def _in_order(arguments: list[Any], original: Function, translation: Function) -> list[Any]:
    """If the translation has the same names in another order, go by the names."""
    by_name = dict(zip(map(plain, original.parameters), arguments, strict=False))
    names = [plain(name) for name in translation.parameters][: len(arguments)]
    return [by_name[name] for name in names] if sorted(names) == sorted(by_name) else arguments
