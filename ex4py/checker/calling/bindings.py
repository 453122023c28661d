"""The ways to match a function's parameters with a task's roles, the likeliest first."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ex4py.checker.loading.program import REQUIRED, Call, Function, Outcome, Program, Span
from ex4py.checker.task import Task, Values, plain

# How much doubt each kind of evidence leaves.
CLEAR, LIKELY, BY_PLACE, GUESS = 0.0, 1.0, 1.4, 4.0
LEFT_OUT, FLAG, UNKNOWN = "", "flag", "unknown"  # roles that several parameters may share
# A flag with such a name is set to True.
ASKS_FOR_MORE = re.compile(r"(?!.*(no|un|only|check|print|num)).*(reg|grad).*")
MOST = 20_000


@dataclass(frozen=True, eq=False)
class Binding:
    """A function with the role of each argument. Some may be the results of an earlier `stage`."""

    task: Task
    program: Program
    function: Function
    roles: dict[str, str]
    doubt: float
    settings: Mapping[str, object] = field(default_factory=dict)  # the same in every call
    stage: "tuple[Binding, list[str]] | None" = None  # and the names of its results
    is_guessed: bool = False  # whether some parameter's name and place say nothing of its role

    @cached_property
    def taken(self) -> set[str]:
        """The roles that it is handed, as arguments of its own or of its class."""
        own = {*self.roles.values(), *self._constructor.values()}
        return own | (self.stage[0].taken if self.stage else set())

    @cached_property
    def _constructor(self) -> dict[str, str]:
        found = {
            f"({name})": role_of(self.task, name, LIKELY) for name in self.function.constructor
        }
        return {name: role for name, role in found.items() if role}

    @cached_property
    def variables(self) -> tuple[dict[str, str], dict[str, str]]:
        """The roles of the variables that we set, and of those that we set only if need be."""
        forced = dict(self._constructor)
        fallbacks: dict[str, str] = {}
        for name in self.function.variables:
            bare = name.removeprefix("self.")
            if role := role_of(self.task, bare, LIKELY):
                sure = role == role_of(self.task, bare, CLEAR)
                weights = bare != name and role in ("params", "theta1", "theta2")
                setting = role == "lambda" or (sure and self.task.roles[role].size)
                handed = role in self.taken or (weights and self.taken & {"params", "theta1"})
                (forced if not handed and (weights or setting) else fallbacks)[name] = role
        return forced, fallbacks

    def has(self, pattern: str) -> bool:
        """Whether its code has such a word."""
        return any(
            re.fullmatch(pattern, word) for word in self.function.words - {self.function.name}
        )

    @property
    def is_in_course_order(self) -> bool:
        return list(self.roles.values()) == list(self.task.order)

    @property
    def has_unclear_extras(self) -> bool:
        """Whether it takes something that the course's function does not, and we had to guess."""
        usual = {*self.task.order, *(role for need in self.task.needs for role in need), FLAG}
        extras = ((name, role) for name, role in self.roles.items() if role not in usual)
        return any(role_of(self.task, name, CLEAR) != role for name, role in extras)

    @cached_property
    def spans(self) -> list[Span]:
        return [*dict.fromkeys(self.function.spans + (self.stage[0].spans if self.stage else []))]

    @cached_property
    def facts(self) -> Values:
        function = self.function
        return {
            "name": function.name,
            "roles": self.taken,
            "parameters": list(function.parameters),
            "words": function.words | (self.stage[0].function.words if self.stage else set()),
            "callers": self.program.calls(function.name),
            "text": "\n".join(
                source.text
                for source in self.program.sources.values()
                if "submit" not in source.file
            ),
            "octave": self.program.octave,
            FLAG: True,
            UNKNOWN: 1,
        }

    def call(self, values: Values) -> Call:
        forced, fallbacks = self.variables
        saved = values | values.get("saved", {})
        return Call(
            {name: values.get(role) for name, role in self.roles.items()} | dict(self.settings),
            {name: values[role] for name, role in forced.items() if role in values},
            {name: saved[role] for name, role in fallbacks.items() if role in saved},
            values.get("data", {}) if self.function.variables else {},
        )

    def run(self, values: Values, **options: object) -> Outcome:
        if role := values.get("each"):  # a function for one example is called on each
            outcomes = []
            for row in values[role]:
                outcomes.append(self.run(values | {"each": None, role: row}, **options))
                if outcomes[-1].crash:
                    break
            return outcomes[-1]._replace(value=[outcome.value for outcome in outcomes])
        if self.stage:
            earlier, names = self.stage
            outcome = earlier.run(values, **options)
            if outcome.crash:
                return outcome
            several = isinstance(outcome.value, tuple | list) and len(names) > 1
            results = dict(zip(names, outcome.value if several else [outcome.value], strict=False))
            outputs = [name for name in results if role_of(self.task, name, CLEAR) == "outputs"]
            values = values | {f"stage {name}": result for name, result in results.items()}
            values["outputs"] = results[(outputs or [*results])[-1]]
        return self.function.run(self.call(values)._replace(**options))  # type: ignore[arg-type]


def role_of(task: Task, name: str, doubt: float) -> str:
    return next((role for role, cost in _by_name(task, name).items() if cost <= doubt), "")


def _by_name(task: Task, name: str) -> dict[str, float]:
    """Each role that a name suggests. Among equals, the task's earlier roles win."""
    found: dict[str, float] = {}
    for k, doubt in enumerate((CLEAR, LIKELY)):
        for role, names in task.roles.items():
            if role not in found and re.fullmatch(names[k], plain(name)):
                found[role] = doubt
    return found


def bindings(
    task: Task,
    program: Program,
    function: Function,
    settings: Mapping[str, object] = {},
    staged: bool = True,
) -> list[Binding]:
    parameters = {
        name: default for name, default in function.parameters.items() if name not in settings
    }
    if function.variadic:
        parameters |= dict.fromkeys(task.order[len(parameters) :], REQUIRED)
    is_as_long = len(parameters) == len(task.order)
    by_place = dict(zip(parameters, task.order, strict=True)) if is_as_long else {}
    if program.octave and task.rank(function.name) == 0 and by_place:
        return [Binding(task, program, function, by_place, 0.0)]  # as the course's script calls it
    stage = _stage(task, program, function) if staged else None
    calls, results = program.calls(function.name), stage[1] if stage else []
    choices = {name: _options(task, calls, parameters, name, results) for name in parameters}
    found = []
    for roles, doubt in islice(_assignments(list(choices.items()), {}, 0.0), MOST):
        is_guessed = any(choices[name][role] >= GUESS for name, role in roles.items())
        uses_stage = any(role == "outputs" or role.startswith("stage ") for role in roles.values())
        roles = {name: role for name, role in roles.items() if role != LEFT_OUT}
        earlier = stage if uses_stage else None
        binding = Binding(task, program, function, roles, doubt, settings, earlier, is_guessed)
        unmet = [need for need in task.needs if binding.taken.isdisjoint(need)]
        weights = [role in roles.values() for role in ("theta1", "theta2", "params")]
        if weights[0] == weights[1] and not all(weights) and (not unmet or function.variables):
            found.append(replace(binding, doubt=doubt + 2 * len(unmet)))
    # Whatever the names say, the course's order is the last resort.
    if found and by_place and all(binding.roles != by_place for binding in found):
        found.append(Binding(task, program, function, by_place, math.inf, settings, None, True))
    return sorted(found, key=lambda binding: binding.doubt)


def _options(
    task: Task, calls: list[list[str]], parameters: dict[str, object], name: str, results: list[str]
) -> dict[str, float]:
    """The roles that one parameter may have, each with its doubt."""
    default, place = parameters[name], list(parameters).index(name)
    if isinstance(default, bool):
        return {FLAG if ASKS_FOR_MORE.fullmatch(plain(name)) else LEFT_OUT: 0.0}
    options = {
        role: doubt + k / 100 for k, (role, doubt) in enumerate(_by_name(task, name).items())
    }
    is_clear = min(options.values(), default=GUESS) < LIKELY
    for result in results:
        if plain(result) == plain(name) and not {"X", "y"} & options.keys():
            options[f"stage {result}"] = CLEAR if len(results) > 1 else LIKELY
    for passed in (call[place] for call in calls if place < len(call)):
        if role := role_of(task, re.split(r"\W", passed)[0], CLEAR):
            options[role] = min(options.get(role, GUESS), LIKELY - 0.1)
    if place < len(task.order) and _may_follow_course(task, parameters):
        options[task.order[place]] = min(options.get(task.order[place], GUESS), BY_PLACE) - 0.2
    if default is not REQUIRED:
        return options | {LEFT_OUT: 1.5 if options else 0.0}
    few_unclear = sum(not role_of(task, other, CLEAR) for other in parameters) <= 3
    guesses = [
        *task.order,
        *(need[0] for need in task.needs),
        *[*task.roles] * few_unclear,
        UNKNOWN,
    ]
    return options if is_clear else dict.fromkeys(guesses, GUESS) | options


def _may_follow_course(task: Task, parameters: Mapping[str, object]) -> bool:
    """Whether there are as many parameters as the course has, and few names speak against them."""
    required = sum(default is REQUIRED for default in parameters.values())
    pairs = zip(parameters, task.order, strict=False)
    clashes = sum(role_of(task, name, CLEAR) not in ("", role) for name, role in pairs)
    return len(task.order) in (required, len(parameters)) and clashes <= len(task.order) // 4


def _assignments(
    choices: list[tuple[str, dict[str, float]]], roles: dict[str, str], doubt: float
) -> Iterator[tuple[dict[str, str], float]]:
    if not choices:
        yield roles, doubt
        return
    name, options = choices[0]
    for role in sorted(options, key=options.__getitem__):
        if role in (LEFT_OUT, FLAG) or role not in roles.values():
            yield from _assignments(choices[1:], roles | {name: role}, doubt + options[role])


def _stage(task: Task, program: Program, function: Function) -> tuple[Binding, list[str]] | None:
    """The learner's forward pass, with the names of its results, if `function` does not call it."""
    for definition in program.definitions:
        if re.search(task.stage, plain(definition.name)) and definition.name not in {
            function.name,
            *function.words,
        }:
            returned = re.findall(
                r"(?m)\breturn\b([^#\n]*)|^\s*function\b([^=\n]*)=", definition.text
            )
            earlier = definition.load() if returned else None
            lenient = replace(task, needs=task.needs[:2])
            if earlier and (found := bindings(lenient, program, earlier, staged=False)):
                return found[0], [name.strip(" ()[];") for name in "".join(returned[-1]).split(",")]
    return None
