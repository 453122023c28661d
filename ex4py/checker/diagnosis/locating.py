"""Add the faulty lines, and the table of steps, to a report. This never changes a verdict."""

import time
from collections.abc import Iterable, Iterator, Sequence

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.diagnosis.blames import Blame, blames
from ex4py.checker.diagnosis.sightings import with_sightings
from ex4py.checker.diagnosis.trials import Trials
from ex4py.checker.diagnosis.variables import variables
from ex4py.checker.grading import Grading
from ex4py.checker.loading.program import Span
from ex4py.checker.options import Options
from ex4py.checker.report import Finding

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
    located = dict(_located(grading, options))
    findings = [
        with_sightings(each, grading.causes[finding][0], grading.attempts.values())
        if finding in grading.causes
        else each
        for finding in report.findings
        for each in located.get(finding, [finding])
    ]
    # Lines that mend a fault come earliest first, and all else keeps its place.
    mending = [f for f in findings if f.proved or f.others]
    ordered = iter(sorted(mending, key=_order))
    report.findings = [_hinted(next(ordered) if f in mending else f) for f in findings]
    if options.steps:
        main = (grading.attempts.get(term.name) for term in grading.exercise.tasks[0].results)
        for tried in _small(main):
            report.steps += variables(tried, _own_spans(grading, tried))


def _located(grading: Grading, options: Options) -> Iterator[tuple[Finding, list[Finding]]]:
    """Each finding that has a line, with a copy of it for each fault behind it."""
    causes = {f: cause for f, cause in grading.causes.items() if f.id not in NO_LINE}
    attempts = _small(tried for tried, _ in causes.values())
    for k, tried in enumerate(attempts):
        share = (grading.program.started + options.timeout - time.monotonic()) / (len(attempts) - k)
        if share <= 0:
            break
        deadline = time.monotonic() + min(share, options.timeout / 2)
        with Trials(tried, _own_spans(grading, tried), deadline) as trials:
            found = sorted(blames(trials), key=_order)
        for finding, (source, terms) in causes.items():
            names = {term.name for term in terms}
            own = {b.places[0]: b for b in found if tried.crash or names & b.mended}
            if source is tried and own:
                yield finding, [_with(finding, blame, options.fix) for blame in own.values()]


def _small(attempts: Iterable[Attempt | None]) -> list[Attempt]:
    """Each once, less those that work only at the course's sizes, where trials are too slow."""
    unique = dict.fromkeys(filter(None, attempts))
    return [tried for tried in unique if not tried.way.probes[0].is_large]


def _order(item: Blame | Finding) -> tuple[str, int, int]:
    place = item.places[0]
    return place.file, place.cell or 0, place.line


def _hinted(finding: Finding) -> Finding:
    is_bare = finding.id.endswith("-differs") and not finding.hint
    return finding._replace(hint=NO_PROOF) if is_bare else finding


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
    place, *others = blame.places
    # A named mistake has the better hint, and so has a crash about the line that raised it.
    is_vague = finding.id.endswith("-differs") or (finding.id == "crash" and finding.place != place)
    hint = (blame.hint if is_vague else "") or finding.hint
    return finding._replace(
        place=place,
        others=tuple(others),
        about=_about(blame),
        hint=hint or "Compare this line with the lectures' formula.",
        proved=blame.kind in ("mended", "missing") and not others,
        fix=blame.diff * fix,
    )


def _about(blame: Blame) -> str:
    """Why these lines are shown."""
    part = f"that part of the {' and '.join(sorted(blame.mended))}"
    outcome = f"{'everything' if blame.is_all else part} is right."
    this = "this statement" if blame.places[1:] else "this line"
    if blame.kind == "missing":
        return f"The missing step belongs after {this}. With it, {outcome}"
    if blame.kind == "doubtful":
        return "The value here is right, and a later one is not. That is no proof."
    if blame.kind == "rivals":
        return f"The fault can be mended in more than one place here. With any one, {outcome}"

    names = blame.right[-4:]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    so_far = f"Up to here your {listed} {'are' if names[1:] else 'is'} right. " * bool(names)
    if blame.kind == "unproved":
        return (
            f"{so_far}{blame.variable or 'This'} is the first value that is not seen to be right. "
            "That is no proof: the fault may be in a line that it uses."
        )
    if names and blame.variable:
        so_far += f"{blame.variable} is the first value that is not."
    return f"{so_far.strip()}\nWith {this} mended, {outcome}".strip()
