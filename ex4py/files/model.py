"""A network as a MAT file. docs/files.md describes the format."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.files import load, save

VERSION = 1
VERSION_NAME = "ex4py_format"
FIELDS = "activation", "classes", "features", "loss", "history", "lambda_", "scaling", "columns"
THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)
MAX_CHAINS = 1000


def write_model(path: str | PathLike[str], thetas: list[np.ndarray], **fields: Any) -> None:
    variables = {f"Theta{k}": theta for k, theta in enumerate(thetas, 1)}
    variables |= {name: value for name, value in fields.items() if value is not None}
    save(path, **variables, **{VERSION_NAME: VERSION})


def read_model(paths: Sequence[str | PathLike[str]]) -> dict[str, Any]:
    """The arguments for `Network`, from one file, or from a file for each Theta."""
    if len(paths) == 1 and Path(paths[0]).is_dir():
        paths = sorted(p for p in Path(paths[0]).iterdir() if THETA.fullmatch(p.stem)) or paths
    variables: dict[str, Any] = {}
    for path in paths:
        content = load(path)
        for name, value in (
            content if isinstance(content, dict) else {Path(path).stem: content}
        ).items():
            variables[f"{name} in {path}" if name in variables else name] = value
    try:
        if len(paths) > 1 and VERSION_NAME in variables:
            raise ValueError("a whole model cannot be one layer of another. Give just one model")
        fields = {"thetas": _thetas(dict(_matrices(variables)), use_all=len(paths) > 1)}
    except ValueError as error:
        raise ValueError(f"{' + '.join(map(str, paths))} is not a model: {error}.") from None
    if VERSION_NAME not in variables:  # in someone's workspace, other names mean other things
        return fields
    if not np.array_equal(variables[VERSION_NAME], VERSION):
        raise ValueError(f"{paths[0]} is in a later model format than {VERSION}. Upgrade ex4py.")
    return fields | {name: variables[name] for name in FIELDS if name in variables}


def _matrices(variables: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """Every vector and matrix but the examples, inside structs and cells too."""
    for name, value in variables.items():
        if isinstance(value, list):
            value = {str(k): item for k, item in enumerate(value, 1)}
        if isinstance(value, dict):
            yield from _matrices({f"{name}_{key}": item for key, item in value.items()})
        elif isinstance(value, np.ndarray) and value.ndim <= 2 and name.lower() not in ("x", "y"):
            yield name, value


def _thetas(matrices: dict[str, np.ndarray], use_all: bool) -> list[np.ndarray]:
    """Those named Theta, by their numbers; or else the one longest chain, upright or transposed."""
    layers = sorted((int(m[1]), name) for name in matrices if (m := THETA.fullmatch(name)))
    numbers = [number for number, _ in layers]
    readings = [
        {name: np.atleast_2d(turn(matrix)) for name, matrix in matrices.items()}
        for turn in (np.asarray, np.transpose)
    ]
    listed = ", ".join(f"{name} {matrix.shape}" for name, matrix in matrices.items())[:300]
    if layers and (len(layers) == len(matrices) or not use_all):
        if numbers[0] > 1 or numbers != list(range(numbers[0], numbers[-1] + 1)):
            raise ValueError(f"it needs Theta1, Theta2, ... once each, but holds {listed}")
        options = [[reading[name] for _, name in layers] for reading in readings]
        chained = (t for t in options if all(map(_follows, t, t[1:])))
        return next(chained, options[0])  # if neither, `Network` says where the chain breaks
    chains = [(reading, [name]) for reading in readings for name in reading]
    while len(chains) < MAX_CHAINS and (
        longer := [
            (reading, [*chain, name])
            for reading, chain in chains
            for name in reading
            if name not in chain and _follows(reading[chain[-1]], reading[name])
        ]
    ):
        chains = longer
    reading, chain = chains[0] if chains else ({}, [])
    if len(matrices) == 1 and matrices[chain[0]].ndim == 2:
        return [reading[chain[0]]]  # one layer, such as exercise 3's all_theta
    if len(chains) > 1 and len(chain) > 1:
        raise ValueError(
            f"its matrices chain in several ways ({listed}). Name yours Theta1, Theta2"
        )
    if len(chain) < (len(matrices) if use_all else 2) or not chain:
        raise ValueError(
            "it needs Theta1, Theta2, ..., each with a column more than the one before has rows, "
            f"but holds {listed or 'no weights'}. `reroll` turns an unrolled vector into those, "
            "and `ex4py train` makes a model"
        )
    return [reading[name] for name in chain]


def _follows(before: np.ndarray, after: np.ndarray) -> bool:
    return after.shape[1] == 1 + len(before)
