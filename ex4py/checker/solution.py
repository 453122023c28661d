"""A learner's functions, in whichever language, as the rest of the checker sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

REQUIRED: Any = object()  # the default of a parameter that has none


class Crash(NamedTuple):
    """An error in the learner's code. `progress` ranks how far the function got before it."""

    error: str
    where: str = ""
    source: str = ""
    shapes: str = ""
    progress: int = 0


class Unusable(Exception):
    """The solution cannot be graded at all. The message says why, and what to do."""


class Call(NamedTuple):
    """Arguments by name, and values for global variables while the call lasts."""

    arguments: dict[str, Any]
    globals: dict[str, Any]


class Outcome(NamedTuple):
    value: Any = None
    crash: Crash | None = None
    printed: bool = False
    overwritten: str = ""  # the name of an argument that the call changed


@dataclass(eq=False)
class Function:
    """`parameters` maps names to defaults. `globals` are the top-level variables that it reads,
    of which `unloaded` are set only by code that we do not run. It `calls` other functions, and
    its constants, as `words`, hint at what else to try."""

    name: str
    file: str
    parameters: dict[str, Any]
    run: Callable[[Sequence[Call]], list[Outcome]]
    octave: bool = False
    globals: set[str] = field(default_factory=set)
    unloaded: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def __call__(self, *arguments: Any) -> Outcome:
        return self.run([Call(dict(zip(self.parameters, arguments, strict=False)), {})])[0]

    @property
    def required(self) -> list[str]:
        return [name for name, default in self.parameters.items() if default is REQUIRED]


@dataclass
class Solution:
    """`functions` loads each by name, and gives None for one that is not the learner's own."""

    functions: dict[str, Callable[[], Function | None]]
    supplied: set[str] = field(default_factory=set)  # course helpers that we had to provide
    notes: list[str] = field(default_factory=list)
