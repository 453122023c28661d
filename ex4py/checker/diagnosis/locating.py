"""Add the faulty lines, and the table of steps, to a report. This never changes a verdict."""

import time
from collections.abc import Iterator, Sequence

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.diagnosis.findings import ignored_sizes
from ex4py.checker.diagnosis.proofs import Blame, Prover
from ex4py.checker.diagnosis.recognition import PLAIN, Recording
from ex4py.checker.grading import Grading
from ex4py.checker.loading.program import Span
from ex4py.checker.loading.statements import RESULT, statements
from ex4py.checker.loading.tokens import tokenise
from ex4py.checker.options import Options
from ex4py.checker.report import Finding, Variable

TRIAL_SECONDS = 0.5  # for one call of an edited copy
NO_LINE = (
    "unfinished",
    "convention",
    "old-library",
    "parse-error",
    "timeout",
    "mutates-input",
    "hard-coded-size",
)
NO_PROOF = (
    "No small change to one line mends this. "
    "Set your variables beside the lectures' steps to see where they part."
)


def locate(grading: Grading, options: Options) -> None:
    program, report = grading.program, grading.report
    program.seconds = min(program.seconds, TRIAL_SECONDS)
    causes = {
        finding: cause for finding, cause in grading.causes.items() if finding.id not in NO_LINE
    }
    attempts = list({id(tried): tried for tried, _ in causes.values()}.values())
    located: dict[Finding, list[Finding]] = {}
    for k, tried in enumerate(attempts):
        share = (program.deadline - time.monotonic()) / (len(attempts) - k)
        is_small = len(tried.way.probes[0].X) < 1000
        prover = Prover(
            tried, _own_spans(grading, tried), time.monotonic() + min(share, options.timeout / 2)
        )
        blames = list(prover.blames()) if is_small and share > 0 else []
        for finding, (source, terms) in causes.items():
            names = {term.name for term in terms}
            own = [
                blame
                for blame in blames
                if source is tried and (tried.crash or names & blame.mended)
            ]
            if own:
                located[finding] = [
                    _with(finding, blame, options.fix)
                    for blame in sorted({b.place: b for b in own}.values(), key=_order)
                ]
    for finding, (tried, _) in grading.causes.items():
        if finding.id == "hard-coded-size":
            located[finding] = [_at_number(finding, tried)]
    findings = [each for finding in report.findings for each in located.get(finding, [finding])]
    # Proved lines come in their own order, and all else keeps its place.
    proved = iter(sorted((f for f in findings if f.proved and f.place), key=lambda f: _order(f)))
    report.findings = [next(proved) if f.proved and f.place else f for f in findings]
    report.findings = [
        f._replace(hint=NO_PROOF) if f.id.endswith("-differs") and not f.hint else f
        for f in report.findings
    ]
    if options.steps:
        main = (grading.attempts.get(term.name) for term in grading.exercise.tasks[0].results)
        for tried in {
            id(tried): tried for tried in main if tried and len(tried.way.probes[0].X) < 1000
        }.values():
            report.steps += _variables(tried, _own_spans(grading, tried))


def _order(item: Blame | Finding) -> tuple[object, ...]:
    assert item.place
    return item.place.file, item.place.cell or 0, item.place.line


def _own_spans(grading: Grading, tried: Attempt) -> Sequence[Span]:
    """Without the helpers that are graded by themselves. One that is right cannot be at fault."""
    graded = (other.way.binding for other in grading.attempts.values() if other.is_perfect)
    apart = {
        span
        for binding in graded
        if binding.task is not tried.way.binding.task
        for span in binding.function.spans[:1]
    }
    return [
        span
        for span in tried.way.binding.spans
        if span not in apart or span in tried.way.binding.spans[:1]
    ]


def _with(finding: Finding, blame: Blame, fix: bool) -> Finding:
    names = blame.right[-4:]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    about = [f"Up to here your {listed} {'are' if len(names) > 1 else 'is'} right."] * bool(names)
    outcome = (
        "everything is right"
        if blame.is_all
        else f"that part of the {' and '.join(sorted(blame.mended))} is right"
    )
    if blame.kind == "missing":
        about = [f"The missing step belongs after this line. With it, {outcome}."]
    elif blame.kind == "unproved":
        about.append(
            f"{blame.variable or 'This'} is the first value that is not seen to be right. "
            "That is no proof: the fault may be in a line that it uses."
        )
    else:
        about += [f"{blame.variable} is the first value that is not."] * bool(
            blame.variable and names
        )
        about[-1:] = [" ".join([*about[-1:]]) + f"\nWith this line mended, {outcome}."]
    has_own_hint = (
        not finding.id.endswith("-differs")
        and finding.id != "crash"
        or (finding.place == blame.place and not blame.hint)
    )
    hint = (
        finding.hint
        if has_own_hint
        else blame.hint or finding.hint or "Compare this line with the lectures' formula."
    )
    if finding.id == "crash" and finding.place == blame.place:
        hint = finding.hint
    return finding._replace(
        place=blame.place,
        about=" ".join(about).strip(),
        hint=hint,
        proved=blame.kind != "unproved",
        fix=blame.diff * fix,
    )


def _at_number(finding: Finding, tried: Attempt) -> Finding:
    """The first line that has one of the sizes written out."""
    numbers = {str(size + by) for size in ignored_sizes(tried).values() for by in (0, 1)} or {
        "5000"
    }
    octave = tried.way.binding.program.octave
    for statement in statements(tried.way.binding.spans, octave):
        if numbers & {token.text for token in tokenise(statement.text, octave)}:
            return finding._replace(place=statement.place, about="This line has such a number.")
    return finding


def _variables(tried: Attempt, spans: Sequence[Span]) -> Iterator[Variable]:
    seen = Recording(
        tried.way, statements(spans, tried.way.binding.program.octave), tried.way.probes[0]
    )
    for statement in seen.order:
        line = f"{statement.source.label}:" * (statement.source is not spans[0].source) + str(
            statement.place.line
        )
        for (target, grade, step), series in zip(
            seen.variables(statement), seen.series(statement), strict=False
        ):
            name, last = "(result)" if target == RESULT else target, series[-1]
            if step:
                yield Variable(name, line, str(last.shape), step.name, "right")
            elif (statement, target) in seen.suspects and not tried.is_perfect:
                yield Variable(name, line, str(last.shape), seen.nearest(last), "wrong")
            elif grade != PLAIN:
                yield Variable(name, line, str(last.shape), "", "on the way")
