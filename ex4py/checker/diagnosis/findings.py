"""From an attempt to the status of each term, and the findings."""

from collections.abc import Iterator

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.selection import is_stub
from ex4py.checker.diagnosis import crashes
from ex4py.checker.report import Finding
from ex4py.checker.task import Term

# Two mistakes that any function can make. They are seen directly, and cost half the points.
OVERWRITES = Finding(
    "mutates-input",
    "{function} overwrites its argument {argument}, so the next call gets other numbers.",
    "After one call, it no longer held the values that were passed.",
    "Slices and reshapes are views of the caller's array. Copy before you assign to one.",
)
HARD_CODED = Finding(
    "hard-coded-size",
    "The code works only with {sizes}.",
    "With any other number, {function} fails.",
    "Take every size from the arguments, or from the shape of X.",
)
OLD = Finding(
    "old-library", "This ran on an older Python or library, and needs a change to run here."
)


def status(tried: Attempt, term: Term) -> str:
    """As in the course, a penalty needs the term that it adds to to be right as well."""
    base = term.base or term.name
    if tried.crash:
        return "unfinished" if is_stub(tried) else "wrong" if tried.foreign else "error"
    if base in tried.faults:
        return "wrong"
    if term.name not in tried.matches:
        return "unfinished"
    if not (tried.is_right(term.name) and tried.is_right(base)):
        return "wrong"
    return "partly right" if _overwritten(tried) or ignored_sizes(tried) else "right"


def ignored_sizes(tried: Attempt) -> dict[str, int]:
    """The sizes that a function takes for granted although it is told them."""
    binding = tried.way.binding
    told = binding.taken | {"examples"}
    everything = not told.isdisjoint({"sizes", "shapes"})
    return {role: size for role, size in tried.way.fixed if everything or role in told}


def _overwritten(tried: Attempt) -> str:
    return next((outcome.overwritten for outcome in tried.outcomes if outcome.overwritten), "")


def of_function(tried: Attempt) -> Iterator[Finding]:
    """What is amiss whichever result is looked at."""
    binding = tried.way.binding
    name, roles = binding.function.name, binding.task.roles
    for convention in (convention for convention in tried.foreign if convention.change):
        what = f"{name} works only in a convention that the course's script does not use."
        difference = convention.change.partition(". ")[0].rstrip(".")  # the rest is for Python
        yield Finding("convention", what, f"{difference}.", "Use the course's convention.")
    if tried.crash and not is_stub(tried):
        yield crashes.finding(tried.crash)
    if argument := _overwritten(tried):
        crash = binding.run(tried.way.values(tried.probes[0]), read_only=True).crash
        what = OVERWRITES.what.format(function=name, argument=argument)
        place = crash.place if crash else None
        about = "This line writes to it." * bool(place)
        yield OVERWRITES._replace(what=what, place=place, about=about)
    if (ignored := ignored_sizes(tried)) and not tried.crash:
        sizes = (f"{size:,} {roles[role].size}" for role, size in sorted(ignored.items()))
        what = HARD_CODED.what.format(sizes=" and ".join(sizes))
        yield HARD_CODED._replace(what=what, evidence=HARD_CODED.evidence.format(function=name))
    outdated = [old for outcome in tried.outcomes for old in outcome.outdated]
    for advice, place in {advice: place for place, advice in outdated[::-1]}.items():
        yield OLD._replace(place=place, hint=advice)


def of_term(tried: Attempt, term: Term) -> Iterator[Finding]:
    name, match = tried.way.binding.function.name, tried.matches.get(term.name)
    if term.name in tried.faults:
        what, hint = tried.faults[term.name]
        yield Finding(f"{term.name}-shape", what, hint=hint)
    elif status(tried, term) == "unfinished" and not term.base:
        yield unwritten(term, name)
    if term.name not in tried.matches or tried.is_right(term.name):
        return
    what, evidence = term.describe(tried, term)
    if match is None:
        # A result of the wrong shape, or a NaN, would only bury the cause under its effects.
        if what and (term.base or term.name) not in tried.faults:
            yield Finding(f"{term.base or term.name}-differs", what, evidence, term.hint)
        return
    if len(tried.probes) > 1:
        evidence += f" Making this mistake gives your numbers on all {len(tried.probes)} tests."
    mistakes = {mistake.id: mistake for mistake in tried.way.binding.task.mistakes}
    for mistake in match.mistakes:
        mistake = mistakes[(mistake.twin and mistake.twin(tried)) or mistake.id]
        hint = mistake.hint.split(" | ")[-tried.way.binding.program.octave]  # Python's | Octave's
        yield Finding(mistake.id, mistake.what.format(factor=match.factor), evidence, hint)


def unwritten(term: Term, function: str) -> Finding:
    return Finding("unfinished", term.unwritten[0].format(function), hint=term.unwritten[1])
