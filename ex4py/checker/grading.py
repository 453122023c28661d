"""From a program and an exercise to a report: the parts, the findings and the verdict."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.selection import choose
from ex4py.checker.diagnosis import crashes, findings, habits
from ex4py.checker.loading.program import Program
from ex4py.checker.report import Finding, Part, Report
from ex4py.checker.task import Convention, Exercise, Task, Term

WORST_FIRST = ["error", "wrong", "unfinished", "partly right", "not checked", "not found", "right"]
VERDICTS = {"error": "error", "wrong": "wrong", "partly right": "wrong", "unfinished": "unfinished"}


@dataclass
class Grading:
    """`attempts` are by term. `causes` has the attempt and the terms behind each finding."""

    exercise: Exercise
    program: Program
    report: Report
    attempts: dict[str, Attempt] = field(default_factory=dict)
    statuses: dict[str, str] = field(default_factory=dict)
    causes: dict[Finding, tuple[Attempt, list[Term]]] = field(default_factory=dict)

    @property
    def terms(self) -> dict[str, Term]:
        return {term.name: term for task in self.exercise.tasks for term in task.terms}


def grade(exercise: Exercise, program: Program, named: Mapping[str, str], strict: bool) -> Grading:
    """`named` has the functions that the user chose, by the result that they give."""
    grading = Grading(exercise, program, Report("correct", exercise.number))
    for task in exercise.tasks:
        _try(grading, task, named if task is exercise.tasks[0] else {})
    _allow_for_order(grading)
    report, statuses = grading.report, grading.statuses
    _collect_findings(grading)
    _describe(grading)

    for name, (out_of, terms) in exercise.parts.items():
        status = min((statuses[term] for term in terms), key=WORST_FIRST.index)
        points = {"right": out_of, "partly right": out_of // 2}.get(status, 0)
        report.parts.append(Part(name, status, points, out_of))
    verdicts = [VERDICTS.get(status) for status in statuses.values()]
    ids = {finding.id for finding in report.findings}
    if "parse-error" in ids or (strict and "old-library" in ids):
        verdicts.append("error")
    if "unfinished" in ids:
        verdicts.append("unfinished")
    if strict and report.changes:
        what = "This is not Octave's convention."
        report.findings += [Finding("convention", what, "", change) for change in report.changes]
        report.changes, verdicts = [], [*verdicts, "wrong"]
    report.verdict = next((v for v in ("error", "wrong", "unfinished") if v in verdicts), "correct")
    return grading


def _try(grading: Grading, task: Task, named: Mapping[str, str]) -> None:
    program = grading.program
    chosen = choose(task, program, named, list(grading.attempts.values()))
    used = {tried.way.binding.function.name for tried in grading.attempts.values()}
    exists = any(
        task.rank(d.name) == 0 and d.name not in used and d.load() for d in program.definitions
    )
    for term in task.terms:
        if tried := chosen.get(term.base or term.name):
            grading.attempts[term.name] = tried
            grading.statuses[term.name] = findings.status(tried, term)
        else:
            absent = "not checked" if exists else "not found"
            grading.statuses[term.name] = "unfinished" if chosen else absent


def _allow_for_order(grading: Grading) -> None:
    """Until a later result is begun, it is not wrong to lack an earlier penalty."""
    main = grading.exercise.tasks[0]
    if any(grading.statuses[term.name] == "unfinished" for term in main.results):
        for term in (term for term in main.terms if term.base and term.name in grading.attempts):
            tried = grading.attempts[term.name]
            if tried.is_right(term.base) and not tried.results(term.name)[0].any():
                grading.statuses[term.name] = "unfinished"


def _collect_findings(grading: Grading) -> None:
    """The tasks that others build on come first, and their effects on those are left out."""
    found: dict[tuple[object, ...], Finding] = {}
    needed = {name for term in grading.terms.values() for name in term.needs}
    for term in sorted(
        grading.terms.values(), key=lambda term: term.name not in needed or bool(term.needs)
    ):
        if not (tried := grading.attempts.get(term.name)):
            continue
        own = list(findings.of_term(tried, term))
        if cause := _cause(grading, tried, term):
            own = [finding for finding in own if not finding.id.endswith("-differs")]
            if grading.statuses[cause] == "unfinished" and not tried.crash:
                own = []
                for other in (t for t in grading.terms.values() if term.name in (t.name, t.base)):
                    grading.statuses[other.name] = "unfinished"
        for finding in [*findings.of_function(tried)] * (not term.base) + own:
            finding = found.setdefault(_identity(finding), finding)
            terms = grading.causes.setdefault(finding, (tried, []))[1]
            if finding.id not in ("old-library", "mutates-input"):
                terms.append(term)

    def can_wait(finding: Finding) -> bool:
        task = grading.causes[finding][0].way.binding.task
        return finding.id in ("unfinished", "old-library") and task.name not in needed

    grading.report.findings = [*sorted(found.values(), key=can_wait), *_missing(grading)]


def _identity(finding: Finding) -> tuple[object, ...]:
    """Findings that are alike in this are reported once."""
    is_general = finding.id.endswith(("-differs", "unfinished", "crash", "mutates-input"))
    where = finding.hint if finding.id == "old-library" else finding.place
    return finding.id, where, finding.what if is_general else ""


def _cause(grading: Grading, tried: Attempt, term: Term) -> str | None:
    """A term that this one needs, and that is not right itself."""
    needs = term.needs if not tried.is_right(term.name) else ()
    for name in needs:
        if name not in grading.attempts or grading.statuses[name] not in ("wrong", "unfinished"):
            continue
        own, other = tried.way.binding, grading.attempts[name].way.binding
        # By its name too, as a function may import its helper only once it runs.
        if set(other.spans[:1]) & set(own.spans) or own.has(re.escape(other.function.name)):
            return name
    return None


def _missing(grading: Grading) -> Iterator[Finding]:
    exercise, main = grading.exercise, grading.exercise.tasks[0]
    absent = [term for term in main.results if term.name not in grading.attempts]
    if len(absent) < len(main.results):
        if not any(status == "error" for status in grading.statuses.values()):
            yield from (findings.unwritten(term, main.name) for term in absent)
        return
    scored = {term for points, terms in exercise.parts.values() if points for term in terms}
    if exercise.required or scored.isdisjoint(grading.attempts):
        yield from map(crashes.finding, grading.program.syntax_errors[:1])
        hint = "Write it as a function, not inside another. If it has another name, say which."
        yield Finding(
            "unfinished", f"There is no {main.name} yet, or none that ex4py can call.", hint=hint
        )


def _describe(grading: Grading) -> None:
    """The subject, the conventions and the notes."""
    report, program, attempts = grading.report, grading.program, grading.attempts
    for task in grading.exercise.tasks:
        chosen = {term.name: attempts[term.name] for term in task.results if term.name in attempts}
        if chosen and not report.subject:
            _add_subject(report, list(chosen.values()))
        found = {convention.topic: convention for convention in habits.conventions(chosen)}
        prefix = "" if task is grading.exercise.tasks[0] else f"{task.name}: "
        _add_conventions(report, task, list(found.values()), prefix)

    files = {span.source.file for tried in attempts.values() for span in tried.way.binding.spans}
    if not program.octave and (others := sorted(files - {report.file, ""})):
        report.notes.append(f"Also used: {', '.join(others)}.")
    if program.supplied:
        report.conventions["supplied"] = ", ".join(sorted(program.supplied))
        report.notes.append(f"ex4py supplied what was missing: {report.conventions['supplied']}.")
    report.notes += [*grading.exercise.notes(report.conventions), *dict.fromkeys(program.notes)]


def _add_subject(report: Report, chosen: list[Attempt]) -> None:
    functions, way = [tried.way.binding.function for tried in chosen], chosen[0].way
    names = " and ".join(dict.fromkeys(function.name for function in functions))
    report.file = functions[0].file or None
    report.subject = f"{names} in {report.file}" if report.file else names
    report.inputs = dict(way.binding.call(way.values(way.probes[0])).arguments)


def _add_conventions(report: Report, task: Task, found: list[Convention], prefix: str) -> None:
    """The main task, which has no `prefix`, lists them all. The others list the unusual ones."""
    unusual = [convention for convention in found if convention.change]
    report.changes += [prefix + convention.change for convention in unusual]
    if prefix and unusual:
        report.conventions[task.name] = ", ".join(convention.name for convention in unusual)
    if not prefix:
        report.conventions |= {convention.topic: convention.name for convention in found}
        if keywords := ", ".join(filter(None, (convention.keyword for convention in found))):
            call = f"functools.partial(ex4py.{task.name}, {keywords})"
            report.notes.append(f"Our function, in your conventions: {call}")
