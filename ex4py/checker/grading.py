"""From a solution to its report: the parts, the findings and the verdict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ex4py.checker import conventions, crashes, helpers, location, selection
from ex4py.checker.broadcasting import TWINS, which_twin
from ex4py.checker.diagnosis import DATA_TERM, Diagnosis
from ex4py.checker.helpers import Result
from ex4py.checker.mistakes import BY_ID
from ex4py.checker.probes import COURSE, SIZE_WORDS
from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.report import Finding, Part, Report
from ex4py.checker.solution import Solution
from ex4py.core import parameters

# The course's five parts, and then what it does not score.
PARTS = {
    COST: ("Cost", 30),
    COST_PENALTY: ("Regularised cost", 15),
    "sigmoidGradient": ("Sigmoid gradient", 5),
    GRADIENT: ("Backpropagation", 40),
    GRADIENT_PENALTY: ("Regularised gradient", 10),
    **{name: (name, 0) for name in ("sigmoid", "randInitializeWeights", "predict")},
}
NEXT_STEPS = {
    COST: Finding(
        "unfinished",
        "The cost is still zero, or is not returned.",
        hint="Feed X forward through both layers, then compare the outputs with one-hot labels.",
    ),
    GRADIENT: Finding(
        "unfinished",
        "The gradient is still zero, or is not returned.",
        hint="Next comes backpropagation: find δ3, carry it back to δ2, and add up Δ1 and Δ2. "
        "If another function does that, name it with --gradient.",
    ),
}


class Graded(NamedTuple):
    report: Report
    diagnosis: Diagnosis | None
    helpers: dict[str, Result]


def grade(solution: Solution, cost: str | None, gradient: str | None, strict: bool) -> Graded:
    diagnosis, crash = selection.examine(solution, cost, gradient)
    results = _check_helpers(solution, diagnosis)
    statuses = {name: result.status for name, result in results.items()}
    statuses |= dict.fromkeys(DATA_TERM, "error" if crash else "not found")
    report = Report("correct", notes=list(solution.notes))
    report.findings = [crashes.finding(crash)] if crash else []

    if diagnosis:
        names = " and ".join(dict.fromkeys(bound.function.name for bound in diagnosis.functions))
        report.subject = f"{names} in {diagnosis.functions[0].function.file}"
        found = list(_findings(diagnosis))
        report.findings += [f for f in found if not (crash and f.id == "unfinished")]
        for term, status in _statuses(diagnosis, {finding.id for finding in found}):
            statuses[term] = "error" if crash and status == "unfinished" else status
        _describe_conventions(report, diagnosis)
    elif not crash:
        report.findings.append(NEXT_STEPS[COST]._replace(what="There is no nnCostFunction yet."))

    for name, result in results.items():
        if result.finding and result.finding.what not in [f.what for f in report.findings]:
            # A wrong sigmoid is the likely cause of everything else, so it comes first.
            first = name == "sigmoid" and result.status == "wrong"
            report.findings.insert(0 if first else len(report.findings), result.finding)
        if result.convention:
            report.conventions[name] = result.convention
            report.changes.append(helpers.CHANGES[result.convention].format(name))
    counted_from = {report.conventions.get("labels"), results["predict"].convention or "1-based"}
    if results["predict"].status == "right" and counted_from == {"0-based", "1-based"}:
        report.notes.append(
            "Your cost and your predict count the labels differently, one from 0 and one from 1. "
            "Unless your script allows for that, `pred == y` will hardly ever hold."
        )
    if solution.supplied:
        report.conventions["supplied"] = ", ".join(sorted(solution.supplied))
        report.notes.append(f"ex4py supplied what was missing: {report.conventions['supplied']}.")
    if strict:
        what = "This is not Octave's convention."
        report.findings += [Finding("convention", what, "", change) for change in report.changes]
        report.changes = []

    for key, (name, out_of) in PARTS.items():
        points = {"right": out_of, "partly right": out_of // 2}.get(statuses[key], 0)
        report.parts.append(Part(name, statuses[key], points, out_of))
    report.verdict = _verdict(set(statuses.values()), report.findings)
    return Graded(report, diagnosis, results)


def _verdict(statuses: set[str], findings: list[Finding]) -> str:
    if "error" in statuses:
        return "error"
    if statuses & {"wrong", "partly right"} or any(f.id == "convention" for f in findings):
        return "wrong"
    return "unfinished" if findings else "correct"


def _check_helpers(solution: Solution, diagnosis: Diagnosis | None) -> dict[str, Result]:
    results = {}
    for name in (key for key in PARTS if key not in DATA_TERM):
        function = selection.helper(solution, name)
        if function is None:
            results[name] = Result("not found")
        elif name == "predict":
            results[name] = helpers.check_predict(
                function, diagnosis.fixed if diagnosis else frozenset()
            )
        elif name == "randInitializeWeights":
            results[name] = helpers.check_weights(function)
        elif len(function.required) > 1:
            results[name] = Result("not checked")
        else:
            serves = bool(
                diagnosis and diagnosis.matches.get(COST if name == "sigmoid" else GRADIENT)
            )
            results[name] = helpers.check_elementwise(function, name, serves)
    return results


def _statuses(diagnosis: Diagnosis, ids: set[str]) -> Iterator[tuple[str, str]]:
    """As in the course, a regularised part needs its data term to be right as well."""
    for term, data in DATA_TERM.items():
        if f"{data}-shape" in ids:
            yield term, "wrong"
        elif term not in diagnosis.matches:
            yield term, "unfinished"
        elif diagnosis.is_right(term) and diagnosis.is_right(data):
            yield term, "partly right" if ids & {"mutates-input", "hard-coded-size"} else "right"
        elif (
            term == COST_PENALTY and "cost-no-penalty" in ids and GRADIENT not in diagnosis.matches
        ):
            yield term, "unfinished"  # the learner has not got this far
        else:
            yield term, "wrong"


def _findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    reading, named = diagnosis.reading, set()

    def name(id_: str, evidence: str, **details: str) -> Iterator[Finding]:
        if id_ not in named:
            named.add(id_)
            yield Finding(id_, BY_ID[id_].what.format(**details), evidence, BY_ID[id_].hint)

    if reading.overwritten:
        evidence = "After one call, it no longer held the values that were passed."
        yield from name("mutates-input", evidence, argument=reading.overwritten)
    if ignored := diagnosis.ignored_sizes:
        sizes = " and ".join(f"{COURSE[k]:,} {SIZE_WORDS[k]}" for k in COURSE if k in ignored)
        yield from name("hard-coded-size", "With any other number, it fails.", sizes=sizes)

    for term, match in diagnosis.matches.items():
        if diagnosis.is_right(term):
            continue
        evidence = location.evidence(diagnosis, term)
        if match is None:
            data = DATA_TERM[term]
            # NaN in the data term hides the penalty, which may well be right.
            if term == data or np.isfinite(diagnosis.results(data)[0]).all():
                hint = "No mistake that we know gives these numbers. Network.trace shows each step."
                yield Finding(f"{data}-differs", location.locate(diagnosis, term), evidence, hint)
            continue
        evidence += f" Making this mistake gives your numbers on all {len(diagnosis.probes)} tests."
        for mistake in match.mistakes:
            id_ = (mistake.id in TWINS and which_twin(diagnosis)) or mistake.id
            yield from name(id_, evidence, factor=match.factor, sizes="5,000 examples")

    if np.prod(reading.cost_shape) > 1:
        what = f"The cost is an array of shape {reading.cost_shape}, not one number."
        yield Finding("cost-shape", what, hint="J is a sum over all examples and all classes.")
    if GRADIENT not in reading.terms and reading.gradient_shape:
        count = parameters.count(diagnosis.probes[0].sizes)
        what = f"The gradient has shape {reading.gradient_shape}, but there are {count} weights."
        yield Finding(
            "gradient-shape", what, hint="Unroll both gradients, with their bias columns."
        )
    elif COST in diagnosis.matches and GRADIENT not in diagnosis.matches:
        yield NEXT_STEPS[GRADIENT]
    if COST not in diagnosis.matches:
        yield NEXT_STEPS[COST]


def _describe_conventions(report: Report, diagnosis: Diagnosis) -> None:
    """Report only what matching numbers show."""
    if not diagnosis.matches:
        return
    sure = any(diagnosis.matches.get(term) for term in (COST, GRADIENT))
    used = []
    for chosen in diagnosis.form:
        fitting = {conventions.choice(form, chosen.topic) for form in diagnosis.equals} - {""}
        if len(fitting) == 1:
            used.append(chosen)
        elif sure and chosen.topic != "unrolling":
            used.append(conventions.Convention(chosen.topic, " or ".join(sorted(fitting))))
    used += [c for c in conventions.CONVENTIONS if c.seen and c.seen(diagnosis)]
    octave = diagnosis.functions[0].function.octave
    for convention in {c.topic: c for c in used}.values():
        if not (octave and convention.topic in ("y", "gradient")):  # its vectors are all columns
            report.conventions[convention.topic] = convention.name
            report.changes += filter(None, [convention.change])
