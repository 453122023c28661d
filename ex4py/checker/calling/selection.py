"""Choose which of a learner's functions does a task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ex4py.checker.calling.attempts import Attempt, attempt
from ex4py.checker.calling.bindings import LIKELY, Binding, bindings
from ex4py.checker.calling.search import GUESSABLE, Search
from ex4py.checker.loading.program import Definition, Program, Unusable
from ex4py.checker.task import Task, Term, plain

MODE = re.compile(r"j|cost|g|grad\w*|both|all", re.IGNORECASE)  # a word that selects a result
REGULARISED = re.compile(r"(?!.*(unreg|noreg|nonreg|without)).*reg")
# Code with such a word is never run.
SUBMITS = re.compile(r"(?i)^(submit\w*|urlopen|requests|\w*grader)$|coursera\S*/(api|submit)")
MOST_TRIED = 10


def choose(
    task: Task, program: Program, named: Mapping[str, str], earlier: Sequence[Attempt]
) -> dict[str, Attempt]:
    """For each of the task's results, the attempt on the function that gives it.

    `named` has the functions that the user chose, by result. `earlier` is from the other tasks.
    """
    chosen: dict[str, Attempt] = {}
    attempts: list[Attempt] = []
    for options in _candidates(task, program, named, earlier):
        if len(attempts) == MOST_TRIED or (attempts and program.out_of_time):
            break
        _tell(options, earlier)
        attempts.append(Search(options, next(iter(chosen.values()), None)).run())
        attempts = [_again_like(attempts[-1], tried) for tried in attempts]
        for term in task.results:
            offers = [a for a in attempts if _offers(a, term, named.get(term.name), earlier)]
            offers = [a for a in offers if not _is_a_stray(a, term, offers, attempts)]
            if offers:
                chosen[term.name] = max(offers, key=lambda a: _merit(a, term))
            else:
                chosen.pop(term.name, None)
        if all(
            term.name in chosen and _is_complete(chosen[term.name], term) for term in task.results
        ):
            break
    return chosen


def _tell(options: Sequence[Binding], earlier: Sequence[Attempt]) -> None:
    """Add to a function's facts what the earlier tasks have shown."""
    name = options[0].function.name
    works = any(a.is_perfect and name in a.way.binding.facts["words"] for a in earlier)
    others = {
        a.way.binding.task.name: [*a.way.form, *a.readings[0].conventions]
        for a in earlier
        if a.is_anchored
    }
    for binding in options[:50]:
        binding.facts.update(works=works, others=others)


def _again_like(latest: Attempt, tried: Attempt) -> Attempt:
    """A function that we failed to call may work as its sister, with the same parameters, does."""
    own, theirs = tried.way.binding, latest.way.binding
    is_alike = own.function.parameters.keys() == theirs.function.parameters.keys()
    if own.function is theirs.function or theirs.stage:
        return tried
    if not is_alike or tried.is_anchored or not latest.is_anchored:
        return tried
    way = latest.way._replace(binding=replace(own, roles=theirs.roles))
    again = attempt(way, way.probes)
    return again if again.is_anchored else tried


def _is_a_stray(
    tried: Attempt, term: Term, offers: Sequence[Attempt], attempts: Sequence[Attempt]
) -> bool:
    """Beside the course's own function, one that fails in another file may be another exercise's.

    It counts only if it is in the same folder, and no function has this result yet.
    """
    task, file = tried.way.binding.task, tried.way.binding.function.file
    functions = (a.way.binding.function for a in attempts)
    homes = {function.file for function in functions if task.rank(function.name) == 0}
    if not tried.crash or not homes or file in homes:
        return False
    return file.startswith("../") or any(term.name in a.matches for a in offers)


def _candidates(
    task: Task, program: Program, named: Mapping[str, str], earlier: Sequence[Attempt]
) -> Iterator[list[Binding]]:
    """The bindings of each function with a fitting name, and then of any other with a telltale."""
    for name in set(named.values()) - {definition.name for definition in program.definitions}:
        listed = ", ".join(
            dict.fromkeys(definition.name for definition in program.definitions[:40])
        )
        raise Unusable(f"There is no function named {name}. Candidates: {listed or 'none'}.")
    with_names = [
        d for d in program.definitions if d.name in named.values() or task.rank(d.name) is not None
    ]
    found = [
        options
        for definition in with_names
        for options in _options(task, program, definition, named)
    ]
    called = {
        word for options in found for word in options[0].function.words - {options[0].function.name}
    }
    main = earlier[0].way.binding if earlier else None

    def likeliness(options: list[Binding]) -> tuple[object, ...]:
        function = options[0].function
        return (
            function.name in named.values(),
            bool(main and set(function.spans[:1]) & set(main.spans)),
            bool(main and function.file == main.function.file),
            *_standing(options[0], takes_lambda(options[0])),
            function.name not in called,  # a helper of another may rightly return sums, not means
            bool(re.search(task.terms[0].names, plain(function.name))),  # its sister follows it
            -(task.rank(function.name) or 0),
        )

    yield from sorted(found, key=likeliness)[::-1]  # among equals, the latest
    for definition in program.definitions if len(task.results) > 1 and not program.octave else ():
        unnamed = definition not in with_names and not re.search(
            task.not_names, plain(definition.name)
        )
        if unnamed and re.search(rf"\b({task.telltale})\b", definition.text):
            yield from _options(task, program, definition, named)


def _options(
    task: Task, program: Program, definition: Definition, named: Mapping[str, str]
) -> Iterator[list[Binding]]:
    """One function's bindings, and again for each flag or word that selects what it returns."""
    function = definition.load()
    insisted = definition.name in named.values() or task.rank(definition.name) == 0
    if (
        function is None
        or any(map(SUBMITS.search, function.words))
        or (not insisted and any(re.fullmatch(task.avoid, word) for word in function.words))
    ):
        return
    modes = [name for name, default in function.parameters.items() if isinstance(default, str)]
    words = sorted(filter(MODE.fullmatch, function.words)) if len(task.results) > 1 else []
    flags = [name for name, default in function.parameters.items() if isinstance(default, bool)]
    without: list[dict[str, object]] = [
        {name: False} for name in flags if "grad" in name.lower() and len(task.results) > 1
    ]
    choices: list[dict[str, object]] = [{name: word} for name in modes for word in words]
    for settings in [*without, {}, *choices]:
        if options := bindings(task, program, function, settings):
            yield options
        elif insisted and len(task.results) > 1:
            listed = ", ".join(function.parameters)
            program.notes.append(f"ex4py cannot tell what to pass to {function.name}({listed}).")


def takes_lambda(binding: Binding) -> bool:
    return "lambda" in {*binding.taken, *binding.variables[0].values()}


def _standing(binding: Binding, is_regularised: bool) -> tuple[bool, ...]:
    """What is trained counts first, then what has the penalty, and then the course's name."""
    name = binding.function.name
    rank = binding.task.rank(name)
    return (
        takes_lambda(binding) and binding.program.is_trained(name),
        is_regularised,
        rank is not None and rank <= 1,
        rank is not None and rank <= 1 and bool(REGULARISED.match(plain(name))),
        rank == 0,
    )


def _merit(tried: Attempt, term: Term) -> tuple[object, ...]:
    binding = tried.way.binding
    if tried.crash:  # what it would have given is unknown
        written, regularised = not is_stub(tried), takes_lambda(binding)
    else:
        written = term.name in tried.matches or term.name in tried.faults
        regularised = _is_complete(tried, term)
    recognised = (
        bool(tried.matches.get(term.name))
        or (binding.task.rank(binding.function.name) or 0) <= 1
        or binding.program.is_trained(binding.function.name)
        or _is_named_for(tried, term)
    )
    return (
        written,
        recognised,
        *_standing(binding, regularised),
        not tried.crash,
        bool(tried.matches.get(term.name)),
        tried.is_right(term.name),
    )


def _is_complete(tried: Attempt, term: Term) -> bool:
    """Whether a result is written, with its penalty, rightly or not."""
    penalties = [t.name for t in tried.way.binding.task.terms if t.base == term.name]
    return term.name in tried.matches and all(tried.results(name)[0].any() for name in penalties)


def _is_named_for(tried: Attempt, term: Term) -> bool:
    return bool(term.names and re.search(term.names, plain(tried.way.binding.function.name)))


def _offers(tried: Attempt, term: Term, named: str | None, earlier: Sequence[Attempt]) -> bool:
    """Whether a function is to be judged on a result. If no numbers match, that takes signs."""
    binding = tried.way.binding
    task, function = binding.task, binding.function
    if named:
        return function.name == named
    if tried.matches.get(term.name):
        return True
    if any(a.way.binding.function is function for a in earlier):
        return False  # it does another task
    rank = task.rank(function.name)
    is_sure = not binding.is_guessed or (rank is not None and rank <= 1 and len(task.results) > 1)
    is_sure = is_sure and not (binding.has_unclear_extras and len(task.results) == 1)
    is_marked = not task.marks or not binding.taken.isdisjoint(task.marks)
    has_telltale = binding.has(task.telltale)
    if term.name in tried.matches or term.name in tried.faults:
        return is_sure and ((rank == 0 and is_marked) or has_telltale or _is_named_for(tried, term))
    if tried.crash:
        is_plain = has_telltale and binding.doubt < LIKELY and not function.constructor
        is_own = not term.names and (is_plain or not GUESSABLE.match(tried.crash.error))
        is_sure = is_sure and (is_own or bool(term.names) or not function.constructor)
        return (
            is_sure
            and is_marked
            and rank is not None
            and (rank == 0 or is_own or _is_named_for(tried, term))
        )
    # It gives nothing. That is an empty template, unless it does its work and only prints.
    prints = tried.outcomes[-1].printed or tried.readings[0].conventions
    return rank is not None and is_marked and (not has_telltale or (rank == 0 and not prints))


def is_stub(tried: Attempt) -> bool:
    """A template that returns a variable which nothing sets yet."""
    crash, binding = tried.crash, tried.way.binding
    at_return = crash and crash.place and re.match(r"return\b", crash.place.source)
    undefined = crash and re.match("NameError|UnboundLocal", crash.error)
    return bool(at_return and undefined and not binding.has(binding.task.telltale))
