"""Write files whole or not at all, and MAT files as Octave expects them."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is complete."""
    require_folder(path)
    target = path.resolve()
    draft = target.with_name(f".ex4py-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    if path.exists() and not path.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")


def write_mat(path: Path, variables: Mapping[str, Any]) -> None:
    from scipy.io import savemat

    stored = _storable(variables, "")
    with replacing(path) as file:
        savemat(file, stored, oned_as="column", long_field_names=True)


def _storable(value: Any, name: str) -> Any:
    """`value` in the form that makes `savemat` write the class that Octave would use."""
    if isinstance(value, Mapping):
        for key in value:
            if not NAME.fullmatch(str(key)):
                raise ValueError(
                    f"Octave cannot use the name {key!r}. "
                    "Use up to 63 letters, digits and underscores, starting with a letter."
                )
        return {key: _storable(item, key) for key, item in value.items()}
    if isinstance(value, str):
        return value
    if hasattr(value, "toarray"):
        return value * 1.0
    try:
        array = np.asarray(value)
    except ValueError:  # a list of unlike things, such as the Thetas
        array = np.empty(0, object)
    if array.dtype.kind in "iu":
        exact = array.size == 0 or -(2**53) <= int(array.min()) <= int(array.max()) <= 2**53
        return array.astype(float) if exact else array
    if array.dtype.kind in "bfc":
        return array
    if array.ndim == 0 or array.dtype.kind not in "OU":
        raise ValueError(
            f"Cannot save {name}, a {type(value).__name__}. Use numbers, text, lists or dicts."
        )
    items = value if isinstance(value, list | tuple) else array.tolist()
    return np.fromiter((_storable(item, name) for item in items), object)
