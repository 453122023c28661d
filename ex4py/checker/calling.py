"""Call a learner's cost function under some conventions, and find J and grad in what comes back."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker import conventions, signatures
from ex4py.checker.conventions import Form
from ex4py.checker.probes import Probe
from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.solution import Call, Crash, Function, Outcome
from ex4py.core import parameters


class Bound(NamedTuple):
    """A function, with the role of each of its arguments."""

    function: Function
    roles: dict[str, str]
    settings: tuple[tuple[str, Any], ...] = ()  # further arguments, the same in every call

    @property
    def global_roles(self) -> dict[str, str]:
        """Top-level variables that stand in for arguments, such as a notebook's layer sizes."""
        found = {}
        for name in self.function.globals:
            unloaded = name in self.function.unloaded
            role = signatures.global_role(name, unloaded)
            if role and (unloaded or role not in self.roles.values()):
                found[name] = role
        return found

    def run(self, trials: Sequence[tuple[Probe, Form]]) -> list[Outcome]:
        calls, global_roles = [], self.global_roles
        for probe, form in trials:
            values = conventions.arguments(probe, form)
            arguments = {name: values[role] for name, role in self.roles.items()}
            variables = {name: values[role] for name, role in global_roles.items()}
            calls.append(Call(arguments | dict(self.settings), variables))
        return self.function.run(calls)


@dataclass
class Reading:
    """What a solution gave on one probe, at λ = 0 and at the probe's λ.

    `terms` lacks what was not returned. Gradients are rewritten in Octave's order.
    """

    terms: dict[str, np.ndarray] = field(default_factory=dict)
    crash: Crash | None = None
    cost_shape: tuple[int, ...] = ()
    gradient_shape: tuple[int, ...] = ()
    unusual: bool = False  # more than, or other than, (J, grad) came back
    printed: bool = False
    overwritten: str = ""


def read(functions: Sequence[Bound], trials: Sequence[tuple[Probe, Form]]) -> list[Reading]:
    """Take the cost from the first function and the gradient from the last."""
    both = [(p, form) for probe, form in trials for p in (probe.unregularised(), probe)]
    runs = [bound.run(both) for bound in functions]
    readings = []
    for k, (probe, form) in enumerate(trials):
        pairs = [run[2 * k : 2 * k + 2] for run in runs]
        outcomes = [outcome for pair in pairs for outcome in pair]
        reading = Reading(
            crash=next((o.crash for o in outcomes if o.crash), None),
            printed=all(o.printed for o in pairs[0]),
            overwritten=next((o.overwritten for o in outcomes if o.overwritten), ""),
        )
        if not reading.crash:
            with np.errstate(all="ignore"):
                _read_cost(reading, [list(arrays(o.value)) for o in pairs[0]], probe)
                _read_gradient(reading, [list(arrays(o.value)) for o in pairs[-1]], probe, form)
        readings.append(reading)
    return readings


def arrays(value: Any) -> Iterator[np.ndarray]:
    """Every numeric thing in a returned value, in order."""
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim:
        value = list(value)
    a_vector = isinstance(value, list) and len(value) > 3 and all(map(np.isscalar, value))
    if isinstance(value, tuple | list) and not a_vector:
        for item in value:
            yield from arrays(item)
    elif value is not None and not isinstance(value, str):
        with suppress(TypeError, ValueError):
            array = np.asarray(value)
            # Octave's log of a negative number is complex, where NumPy's is NaN.
            array = (
                np.where(array.imag == 0, array.real, np.nan) if array.dtype.kind == "c" else array
            )
            if array.size:
                yield array.astype(float)


def _regularised(plain: list[np.ndarray], penalised: list[np.ndarray]) -> int:
    """Of several candidates, the first that depends on λ."""
    pairs = enumerate(zip(plain, penalised, strict=False))
    return next((k for k, (a, b) in pairs if not np.array_equal(a, b, equal_nan=True)), 0)


def _read_cost(reading: Reading, returned: list[list[np.ndarray]], probe: Probe) -> None:
    not_costs = parameters.count(probe.sizes), *(theta.size for theta in probe.thetas)
    plain, penalised = (
        [a for a in found if a.size == 1] or [a for a in found[:1] if a.size not in not_costs]
        for found in returned
    )
    if plain and penalised:
        k = _regularised(plain, penalised)
        reading.cost_shape = plain[k].shape
        reading.unusual = len(returned[1]) > 2 or returned[1][0] is not penalised[k]
        # A cost that was left as an array has the penalty in every entry.
        reading.terms[COST] = np.array([plain[k].sum()])
        reading.terms[COST_PENALTY] = np.array([penalised[k].mean() - plain[k].mean()])


def _read_gradient(
    reading: Reading, returned: list[list[np.ndarray]], probe: Probe, form: Form
) -> None:
    plain, penalised = (list(_gradients(found, probe, form)) for found in returned)
    reading.gradient_shape = next((a.shape for a in returned[1][::-1] if a.size > 1), ())
    if plain and penalised:
        k = _regularised(plain, penalised)
        reading.terms[GRADIENT] = plain[k]
        reading.terms[GRADIENT_PENALTY] = penalised[k] - plain[k]
    elif len(returned[1]) < 2 and COST in reading.terms:
        reading.gradient_shape = ()


def _gradients(found: list[np.ndarray], probe: Probe, form: Form) -> Iterator[np.ndarray]:
    """Each unrolled vector or pair of matrices that could be the gradient, in Octave's order."""
    shapes = [theta.shape for theta in probe.thetas]
    order: Any = "C" if conventions.choice(form, "unrolling") == "row-major" else "F"
    for k, array in enumerate(found):
        pair = found[k : k + 2]
        if array.size == parameters.count(probe.sizes):
            pair = np.split(array.ravel(), [probe.thetas[0].size])
        elif [a.shape[::-1] for a in pair] == shapes:
            pair = [a.T for a in pair]
        if [a.size for a in pair] == [theta.size for theta in probe.thetas]:
            yield parameters.flatten(
                [a.reshape(s, order=order) for a, s in zip(pair, shapes, strict=True)]
            )
