"""The conventions that a learner's code is seen to follow. Only matching numbers can show one."""

from collections.abc import Iterator, Mapping

from ex4py.checker.calling.attempts import Attempt, attempt
from ex4py.checker.calling.search import forms
from ex4py.checker.diagnosis.findings import ignored_sizes
from ex4py.checker.task import Convention

APART = Convention(
    "functions",
    "cost and gradient apart",
    change="fmincg and Octave expect one function that returns (J, grad). Wrap your two.",
)


def conventions(chosen: Mapping[str, Attempt]) -> Iterator[Convention]:
    """`chosen` has the attempt for each result of one task."""
    shown = dict.fromkeys(tried for tried in chosen.values() if any(tried.matches.values()))
    for tried in shown:
        if any(tried.matches.get(term.name) for term in tried.way.binding.task.results):
            yield from _of_form(tried)
        yield from tried.readings[0].conventions
        yield from _demands(tried)
        yield from _of_calling(tried)
    if len({tried.way.binding.function for tried in shown}) > 1:
        yield APART


def _of_form(tried: Attempt) -> Iterator[Convention]:
    """The choices that it was called with. Where another does as well, both are named."""
    way, binding, probes = tried.way, tried.way.binding, tried.probes[:1]
    is_worth_trying = not probes[0].is_large and len(binding.task.results) > 1
    others = forms(binding) if is_worth_trying and not binding.program.octave else []
    own = attempt(way, probes, 1).matches if others else None
    for convention in way.form:
        topic = convention.topic
        alike = (
            way._replace(form=(*form, *way.form[len(form) :]))
            for form in others
            if [choice.topic for choice in form if choice not in way.form] == [topic]
        )
        fitting = [w.choice(topic) for w in alike if attempt(w, probes, 1).matches == own]
        if not fitting:
            yield convention
        elif topic != "unrolling":
            yield Convention(topic, " or ".join(sorted([convention.name, *fitting])))


def _demands(tried: Attempt) -> Iterator[Convention]:
    """What it turns out to need, on a harder probe."""
    way = tried.way
    if tried.is_anchored and not way.binding.program.octave:
        for demand, harder in way.binding.task.demands:
            again = attempt(way._replace(form=(*way.form, demand)), [harder(tried.probes[0])])
            if not again.is_anchored:
                yield demand


def _of_calling(tried: Attempt) -> Iterator[Convention]:
    binding = tried.way.binding
    task, roles = binding.task, list(binding.roles.values())
    if len(task.results) > 1 and roles[: len(task.order)] != list(task.order):
        change = f"Octave's {task.name} takes ({', '.join(task.order)}). Take those, in that order."
        yield Convention("arguments", "another list", change=change)
    if all(outcome.printed for outcome in tried.outcomes):
        yield Convention("prints", "on every call")
    if tried.way.fixed - set(ignored_sizes(tried).items()):
        yield Convention("sizes", "fixed, not passed")
    if any(name.isidentifier() for variables in binding.variables for name in variables):
        yield Convention("globals", "read for sizes, λ or data")
