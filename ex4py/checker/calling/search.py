"""Search the bindings, conventions and sizes for the way to call a function."""

import pickle
import re
import time
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, product

import numpy as np

from ex4py.checker.calling.attempts import Attempt, Form, Way, attempt
from ex4py.checker.calling.bindings import GUESS, Binding
from ex4py.checker.calling.matching import expected
from ex4py.checker.task import Convention, Fixed

FREE: Fixed = frozenset()
MOST_MISTAKES = 3  # in one term
MOST_BINDINGS = 8  # that get every convention
MOST_FINALISTS = 6
NEAR = 1.6  # in doubt, for a binding that is about as likely as the first
# Errors that a wrong guess at the arguments can cause. Others are the code's own.
GUESSABLE = re.compile(r"(Value|Index|Type|Key|Attribute|Assertion|Axis)Error")


def forms(binding: Binding, rare: Collection[Convention] = ()) -> list[Form]:
    """Every mix of the usual conventions, Octave's first, each with these `rare` ones."""
    usable = [c for c in binding.task.conventions if c.when(binding.facts)]
    topics = [
        list(choices)
        for _, choices in groupby((c for c in usable if not c.rare), lambda c: c.topic)
    ]
    return [(*form, *(c for c in usable if c in rare)) for form in product(*topics)]


def is_held_to_course(binding: Binding) -> bool:
    """The course's script calls such a function, so only the course's conventions will do."""
    return binding.program.octave and binding.is_in_course_order


class Search:
    """Tries ways on one probe, and only the promising ones on all. `like` is its sister's."""

    def __init__(self, bindings: Sequence[Binding], like: Attempt | None = None) -> None:
        self.first, self.others, self.like = bindings[0], bindings[1:], like
        self.program, self.task = self.first.program, self.first.task
        self.tried: list[Attempt] = []
        self.seen: set[int] = set()  # the hash of what each way has passed
        self.is_anchored = False  # whether some way has given a right result
        self.done = False
        # No one function may use up the time. The main one, with several results, gets the most.
        self.deadline = (
            time.monotonic() + self.program.seconds * len(self.task.results) ** 1.5 * 0.8
        )

    def run(self) -> Attempt:
        first, sizes = self.first, self.task.sizes(self.first.facts["words"])
        if is_held_to_course(first):
            return self.as_the_course_calls_it([FREE, *sizes])
        if self.like:
            self.sweep(first, [self.like.way.form], self.like.way.fixed)
        for binding in (b for b in (first, *self.others) if b.is_in_course_order):
            self.sweep(first, forms(first)[:1], FREE)
            self.sweep(binding, forms(binding), FREE)  # whatever its names suggest
        self.explore(first, [FREE, *sizes[:1]])
        for binding in self.promising():
            self.explore(binding, [FREE, *sizes[:1]])
        for fixed in sizes:  # these can be slow, so the forms that got furthest go first
            if not self.is_anchored or self.crashes_elsewhere():
                own = (a for a in self.tried if a.way.binding is first)
                furthest = sorted(own, key=_progress, reverse=True)
                self.sweep(first, [*(a.way.form for a in furthest[:24]), *forms(first)], fixed)
        return self.best()

    def explore(self, binding: Binding, sizes: Sequence[Fixed]) -> None:
        """The usual conventions. Then one rare one after another, for as long as each helps."""
        for fixed in sizes[: 1 if self.is_anchored else None]:
            self.sweep(binding, forms(binding), fixed)
        rare = [c for c in binding.task.conventions if c.rare and c.when(binding.facts)]
        leaders: list[set[Convention]] = [set()]
        while leaders and not (self.is_anchored or self.done):
            own = [a for a in self.tried if a.way.binding is binding]
            record, count = max(map(_standing, own), default=()), len(self.tried)
            for fixed, chosen, convention in product(sizes, leaders, rare):
                if not self.is_anchored:
                    self.sweep(binding, forms(binding, chosen | {convention}), fixed)
            better = [a for a in self.tried[count:] if _standing(a) > record]
            better.sort(key=_standing, reverse=True)
            found = dict.fromkeys(frozenset(c for c in a.way.form if c.rare) for a in better)
            leaders = [set(chosen) for chosen in found][:2]

    def as_the_course_calls_it(self, sizes: Sequence[Fixed]) -> Attempt:
        course, *others = forms(self.first)
        for fixed in sizes:
            if not self.is_anchored or self.crashes_elsewhere():
                self.sweep(self.first, [course], fixed)
        best = self.best()
        for form in [] if best.is_anchored or self.done else others:
            way = best.way._replace(form=form)
            if not best.foreign and attempt(way, way.probes[:1]).is_perfect:
                best.foreign = [convention for convention in way.form if convention not in course]
        return best

    @property
    def is_late(self) -> bool:
        return self.program.out_of_time or time.monotonic() > self.deadline

    def crashes_elsewhere(self) -> bool:
        return any(tried.crash and len(tried.probes) > 1 for tried in self.tried)

    def sweep(self, binding: Binding, choices: Iterable[Form], fixed: Fixed) -> None:
        for way in (Way(binding, form, fixed) for form in choices):
            is_usual = binding is self.first and not fixed and not any(c.rare for c in way.form)
            is_late = self.program.out_of_time if is_usual else self.is_late
            if self.done or (self.tried and is_late):
                return
            if not self.is_new(way):
                continue
            tried = attempt(way, way.probes[:1], most=1)
            if tried.is_anchored and len(way.probes) > 1:
                tried = attempt(way, way.probes, most=1)
            self.tried.append(tried)
            self.is_anchored |= tried.is_anchored
            self.done = self.is_final(tried)
            if tried.is_anchored and tried.probes[0].is_large:
                return

    def is_final(self, tried: Attempt) -> bool:
        """Whether no other way can do better: all is right, nothing is written, or it hangs."""
        if tried.crash:
            return tried.crash.error.startswith("Timeout")
        is_written = self.first.has(self.task.telltale) and len(self.task.results) == 1
        gives_something = tried.matches or tried.faults or is_written
        is_empty = tried.way.binding is self.first and not gives_something
        return is_empty or (tried.is_perfect and not tried.outcomes[-1].outdated)

    def is_new(self, way: Way) -> bool:
        """Many conventions make no difference to what one function gets."""
        like = self.like.way if self.like and self.like.is_anchored else None
        shared = ("unrolling", "labels", "one-hot")
        differs = like and any(way.choice(topic) != like.choice(topic) for topic in shared)
        if like and differs and _are_sisters(like.binding, way.binding):
            return False
        values = way.values(way.probes[0])
        calls = [b.call(values) for b in (way.binding, *(way.binding.stage or ())[:1])]
        given = [[*call.arguments.items(), *call[1:4], values.get("each")] for call in calls]
        key = hash(pickle.dumps(given))
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def promising(self) -> list[Binding]:
        """Other bindings: those nearly as likely and, if nothing is right yet, those that run."""
        near = [b for b in self.others if b.doubt < self.first.doubt + NEAR][:MOST_BINDINGS]
        if self.done or self.is_anchored:
            return near
        if self.like:  # a sister's parameters of the same names mean the same
            near += [b for b in self.others if b.roles == self.like.way.binding.roles]
        scores = {}
        for binding in self.others[: 200 if self.program.octave else None]:
            # Doubt below zero means clear names in the course's order, which outweigh two guesses.
            is_far_fetched = self.first.doubt < 0 and binding.doubt > self.first.doubt + 2 * GUESS
            if self.is_late or is_far_fetched:
                break
            way = Way(binding, forms(binding)[0])
            outcome = binding.run(way.values(way.probes[0]))
            if outcome.crash and outcome.crash.error.startswith("Timeout"):
                break
            scores[binding] = outcome.crash.progress if outcome.crash else (np.inf,)
        furthest = sorted(scores, key=scores.__getitem__, reverse=True)
        return [*dict.fromkeys([*near[-1:], *near[:3], *furthest[:MOST_BINDINGS]])]

    def best(self) -> Attempt:
        """An unlikely binding counts only if it explains something."""
        ran = [a for a in self.tried if not a.crash]
        near = self.first.doubt + NEAR * all(a.way.binding is not self.first for a in ran)
        ran = [
            a
            for a in ran
            if a.way.binding is self.first or a.way.binding.doubt < near or any(a.matches.values())
        ]
        ran.sort(key=lambda a: (a.fit, -_distance(a)), reverse=True)
        finalists: list[Attempt] = []
        for tried in ran[:MOST_FINALISTS]:
            if finalists and (self.program.out_of_time or finalists[0].is_anchored):
                break
            whole = (
                tried if tried.probes == tried.way.probes else attempt(tried.way, tried.way.probes)
            )
            finalists.append(whole.judge(2 if whole.probes[0].is_large else MOST_MISTAKES))
        if not finalists or all(finalist.crash for finalist in finalists):
            return self.likeliest_crash(finalists)
        best = max(finalists, key=lambda finalist: finalist.fit)
        if not best.is_anchored and self.crashes_elsewhere():
            return self.likeliest_crash([])  # a right way that fails on some sizes
        best.rivals = [a.way for a in ran if a.way != best.way and not best.is_anchored][:40]
        return _with_fewest_sizes(best)

    def likeliest_crash(self, more: list[Attempt]) -> Attempt:
        """The crash that came latest, unless an unusual guess of ours could have caused it."""
        crashed = [
            a
            for a in (*self.tried, *more)
            if a.crash
            and (a.way.binding is self.first or self.first.is_guessed or len(a.probes) > 1)
        ]

        def believable(tried: Attempt) -> bool:
            unusual = (
                any(convention.rare for convention in tried.way.form) and len(tried.probes) == 1
            )
            return not (unusual and tried.crash and GUESSABLE.match(tried.crash.error))

        best = max(filter(believable, crashed), key=_progress, default=self.tried[0])
        best.rivals = [
            a.way for a in crashed if believable(a) and a.way.fixed in (FREE, best.way.fixed)
        ]
        return best


def _are_sisters(a: Binding, b: Binding) -> bool:
    """A cost and a gradient that are called alike have to agree on what their arguments mean."""
    are_trained = all(each.program.is_trained(each.function.name) for each in (a, b))
    return are_trained or a.function.parameters.keys() == b.function.parameters.keys()


def _standing(tried: Attempt) -> tuple[object, ...]:
    return _progress(tried), tried.fit[:3]


def _progress(tried: Attempt) -> tuple[object, ...]:
    return not tried.crash, len(tried.readings), tried.crash.progress if tried.crash else ()


@np.errstate(all="ignore")
def _distance(tried: Attempt) -> float:
    """How far the numbers are from right, to choose among ways that explain equally little."""
    gaps = [
        np.median(abs(got / right - 1))
        for term in tried.way.binding.task.results
        for got, right in zip(
            tried.results(term.name), [expected(term, tried.probes[0])], strict=False
        )
        if got.shape == right.shape
    ]
    return round(float(np.nan_to_num(sum(gaps), nan=1e300)), 9)


def _with_fewest_sizes(best: Attempt) -> Attempt:
    """Let go of each size that the code turns out not to take for granted."""
    for size in sorted(best.way.fixed):
        way = best.way._replace(fixed=best.way.fixed - {size})
        freer = attempt(way, way.probes, 1 if way.probes[0].is_large else MOST_MISTAKES)
        if freer.fit[:5] >= best.fit[:5]:
            freer.rivals = [rival._replace(fixed=way.fixed) for rival in best.rivals]
            best = freer
    return best
