"""Exercise 4 of Andrew Ng's Machine Learning course, with the numbers that Octave gives.

public.py lists the names. They load on first use, because `ex4py check` does its work in another
process, and would otherwise wait for NumPy twice.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ex4py.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        public = import_module("ex4py.public")
        if name not in (*public.__all__, "__all__"):
            raise AttributeError(f"module 'ex4py' has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *import_module("ex4py.public").__all__})
