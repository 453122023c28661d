"""A network as a MAT file. docs/files.md describes the format."""

import re
from os import PathLike
from typing import Any

import numpy as np

from ex4py.files import read, save

VERSION = 1
VERSION_NAME = "ex4py_format"


def write_model(path: str | PathLike[str], thetas: list[np.ndarray], **fields: Any) -> None:
    variables = {f"Theta{k}": theta for k, theta in enumerate(thetas, 1)}
    variables |= {name: value for name, value in fields.items() if value is not None}
    save(path, **variables, **{VERSION_NAME: VERSION})


def read_model(path: str | PathLike[str]) -> dict[str, Any]:
    """The arguments for `Network`."""
    content = read(path)
    variables = content if isinstance(content, dict) else {}
    names = list(variables)
    layers = sorted(int(name[5:]) for name in names if re.fullmatch(r"Theta[1-9]\d*", name))
    if not layers or layers[-1] != len(layers):
        raise ValueError(
            f"{path} is not a model: it needs Theta1, Theta2, ... but holds "
            f"{', '.join(names) or 'no variables'}. `ex4py train` makes a model."
        )
    fields: dict[str, Any] = {"thetas": [variables[f"Theta{k}"] for k in layers]}
    if VERSION_NAME not in variables:  # in someone's workspace, other names mean other things
        return fields
    if not np.array_equal(variables[VERSION_NAME], VERSION):
        raise ValueError(f"{path} is in a later model format than {VERSION}. Upgrade ex4py.")
    for name in ("activation", "classes", "features", "loss", "history"):
        if name in variables:
            fields[name] = variables[name]
    return fields
