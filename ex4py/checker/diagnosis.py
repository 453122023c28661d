"""Find the conventions, and the mistakes, that best account for what a cost function returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ex4py.checker import conventions, signatures
from ex4py.checker.calling import Bound, Reading, read
from ex4py.checker.conventions import Form
from ex4py.checker.matching import Match, close, explain
from ex4py.checker.probes import COURSE, Probe, probes
from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY, RIGHT, TERMS
from ex4py.checker.solution import Crash

LAYERS = frozenset(COURSE) - {"examples"}
DATA_TERM = {COST: COST, COST_PENALTY: COST, GRADIENT: GRADIENT, GRADIENT_PENALTY: GRADIENT}


@dataclass
class Diagnosis:
    """A solution's readings on the probes under one form, and what explains each term.

    `matches` has None for a term that nothing explains, and lacks one that is not written yet.
    """

    functions: Sequence[Bound]
    form: Form
    fixed: frozenset[str]  # the sizes that have to be the course's
    readings: list[Reading]
    matches: dict[str, Match | None] = field(init=False)
    equals: list[Form] = field(default_factory=list)  # all the forms that fit as well

    def __post_init__(self) -> None:
        self.matches = {}
        for term in TERMS:
            data = self.results(DATA_TERM[term])
            if len(data) == len(self.readings) and any(result.any() for result in data):
                # A penalty is the difference of two results, and inherits their rounding.
                noise = 3e-7 * max(abs(result).max() for result in data) * (term != DATA_TERM[term])
                self.matches[term] = explain(term, self.probes, self.results(term), noise + 1e-12)

    @property
    def probes(self) -> tuple[Probe, ...]:
        return probes(self.fixed)

    @property
    def reading(self) -> Reading:
        return self.readings[0]

    def results(self, term: str) -> list[np.ndarray]:
        return [reading.terms[term] for reading in self.readings if term in reading.terms]

    def is_right(self, term: str) -> bool:
        return self.matches.get(term) == Match(())

    @property
    def explained(self) -> bool:
        return None not in self.matches.values()

    @property
    def fit(self) -> tuple[int, int, int]:
        """Larger is better: more terms explained, by fewer mistakes."""
        found = [match for match in self.matches.values() if match]
        mistakes = sum(len(match.mistakes) for match in found)
        return len(found), -mistakes, -(np.prod(self.reading.cost_shape, dtype=int) > 1).item()

    @property
    def distance(self) -> float:
        """How far the numbers are from right, to choose among forms that explain equally little."""
        gaps = (
            np.median(abs(result / RIGHT.term(term, probe) - 1))
            for term in (COST, GRADIENT)
            for result, probe in zip(self.results(term), self.probes, strict=False)
        )
        return round(float(np.nan_to_num(sum(gaps), nan=1e300)), 9)

    @property
    def roles(self) -> set[str]:
        return {role for bound in self.functions for role in bound.roles.values()}

    @property
    def has_course_signature(self) -> bool:
        return all(list(f.roles.values())[:7] == signatures.COURSE_ORDER for f in self.functions)

    @property
    def reads_globals(self) -> bool:
        return any(bound.global_roles for bound in self.functions)

    @property
    def ignored_sizes(self) -> frozenset[str]:
        """The fixed sizes that the function was told, and did not use."""
        told = self.roles | {"examples"} | (LAYERS if self.roles & {"sizes", "shapes"} else set())
        return self.fixed & told

    def read(self, *others: Probe) -> list[Reading]:
        return read(self.functions, [(probe, self.form) for probe in others])

    def needs_every_class(self) -> bool:
        if not self.is_right(COST):
            return False
        probe = replace(self.probes[0], y=self.probes[0].y.clip(2, None))
        return not _gives(self.read(probe)[0], COST, probe)


def diagnose(functions: Sequence[Bound]) -> Diagnosis | Crash:
    """Try small networks first, and the course's sizes only if those leave something open."""
    octave = functions[0].function.octave
    crashes: list[tuple[Crash, Form, frozenset[str]]] = []
    best = None

    def attempt(forms: list[Form], fixed: frozenset[str]) -> bool:
        nonlocal best
        found = _best_form(functions, forms, fixed, crashes)
        if found and (best is None or found.fit > best.fit):
            best = found
        return best is not None and best.explained

    usual, rare = conventions.forms(octave), conventions.forms(octave, rare=True)
    done = attempt(usual, frozenset())
    if best is None and not any(crash.progress for crash, _, _ in crashes):
        return crashes[0][0]  # it does not even start
    # Large probes are slow, so code that runs gets them only if it has the course's numbers in it.
    words = {word for bound in functions for word in bound.function.words}
    if not done and (best is None or words & {"9", "10", "11", "25", "26", "400", "401"}):
        done = attempt(usual, LAYERS)
    if not (done or attempt(rare, frozenset()) or best):
        attempt(rare, LAYERS)
    for sizes in (frozenset[str](), LAYERS):
        if best is None and words & {"4999", "5000"}:  # try the forms that got furthest, and hit m
            about_m = re.compile(rf"\b(5000|{probes(sizes)[0].m})\b")
            tripped = [(c, f) for c, f, s in crashes if s == sizes and about_m.search(c.error)]
            furthest = max((crash.progress for crash, _ in tripped), default=0)
            forms = [f for c, f in tripped if c.progress == furthest and f in usual]
            attempt(forms, sizes | {"examples"})
    if best is None:
        return max((crash for crash, _, _ in crashes), key=lambda crash: crash.progress)

    for size in sorted(best.fixed):  # keep only the sizes that really have to be fixed
        freer = _best_form(functions, [best.form], best.fixed - {size}, crashes)
        if freer and freer.fit >= best.fit:
            freer.equals = best.equals
            best = freer
    return best


def _best_form(
    functions: Sequence[Bound],
    forms: list[Form],
    fixed: frozenset[str],
    crashes: list[tuple[Crash, Form, frozenset[str]]],
) -> Diagnosis | None:
    """The diagnosis under the form that fits best, or None if all crash. Adds to `crashes`."""
    first, *others = probes(fixed)
    # Forms that give the same numbers on the first probe need only one of them followed up.
    groups: dict[bytes, tuple[Reading, list[Form]]] = {}
    for form, reading in zip(forms, read(functions, [(first, f) for f in forms]), strict=True):
        if reading.crash:
            crashes.append((reading.crash, form, fixed))
        else:
            key = b"".join((term.round(7) + 0.0).tobytes() for term in reading.terms.values())
            groups.setdefault(key, (reading, []))[1].append(form)
    right = [(r, same) for r, same in groups.values() if _gives(r, COST, first)]
    chosen = right if len(functions) == 1 and right else list(groups.values())

    found = []
    rest = read(functions, [(probe, same[0]) for _, same in chosen for probe in others])
    for k, (reading, same) in enumerate(chosen):
        readings = [reading, *rest[k * len(others) : (k + 1) * len(others)]]
        if crash := next((r.crash for r in readings if r.crash), None):
            crashes.append((crash, same[0], fixed))
        else:
            found.append(Diagnosis(functions, same[0], fixed, readings, same))
    if not found:
        return None
    with np.errstate(all="ignore"):
        best = min(found, key=lambda d: (tuple(-n for n in d.fit), d.distance))
    best.equals = [form for d in found if d.fit == best.fit for form in d.equals]
    return best


def _gives(reading: Reading, term: str, probe: Probe) -> bool:
    return term in reading.terms and close(reading.terms[term], RIGHT.term(term, probe))
