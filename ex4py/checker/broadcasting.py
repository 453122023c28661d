"""Tell a stray broadcast from a stray matrix product, which can give the very same cost."""

from typing import Any

import numpy as np

from ex4py.checker.calling import read
from ex4py.checker.conventions import Convention
from ex4py.checker.diagnosis import Diagnosis

TWINS = ("cost-matrix-product", "broadcast")


def which_twin(diagnosis: Diagnosis) -> str | None:
    """Pass arrays that watch what is done with them. None if they do not reach the logarithm."""
    seen = set()

    class Watcher(np.ndarray):
        def __array_wrap__(self, result: Any, context: Any = None, scalar: bool = False) -> Any:
            ufunc, inputs = context[:2] if context else (None, ())
            square = result.ndim == 2 and len(result) == len(result.T)
            if ufunc is np.multiply and square and result.size > max(map(np.size, inputs)):
                seen.add("broadcast")
            if ufunc is np.log:
                seen.add("log")
            return result[()] if scalar else result.view(Watcher)

    def watch(values: dict[str, Any]) -> dict[str, Any]:
        return {k: v.view(Watcher) for k, v in values.items() if type(v) is np.ndarray}

    if not diagnosis.functions[0].function.octave:
        form = (*diagnosis.form, Convention("arrays", "watched", watch))
        read(diagnosis.functions[:1], [(diagnosis.probes[0], form)])
    return TWINS["broadcast" in seen] if "log" in seen else None
