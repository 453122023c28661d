"""Open what Octave, MATLAB and spreadsheets save, and save what Octave and MATLAB open.

`read` chooses a reader by the file's first bytes. Each is imported only when it is needed.
"""

from __future__ import annotations

import re
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.files import arrays
from ex4py.files.values import Unread, contents, unread_kind
from ex4py.files.writing import replacing

if TYPE_CHECKING:
    from ex4py.files.table import Table

PICTURE = re.compile(rb"(?s)\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*|RIFF|BM....\0{4}|....ftyp")
BARE = ""  # the name of a file's only value, if the file gives it none
PICKLE = "it is a Python pickle, which could run code. Save it with ex4py.save"
REFUSED = {
    b"version https://git-lfs": "it is a Git LFS pointer, not the data. Run `git lfs pull`",
    b"<": "it is a saved web page, not the data. Download the raw file",
    b"pk\x03\x04": "it is a zip archive or a workbook. Unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "it is an Excel workbook. Save the sheet as CSV",
    **{bytes([0x80, protocol]): PICKLE for protocol in range(2, 6)},
}


def load(path: str | PathLike[str]) -> Any:
    """Return a dict of the variables in a file or, for a bare table or a .npy file, its matrix.

    Vectors are 1-D, scalars are numbers, and integers are floats. Variables of other kinds than
    numbers, text, cells and structs are left out, with one warning.
    """
    content = read(path)
    if isinstance(content, np.ndarray):
        raise ValueError(f"{path} is a picture. To read a digit from it, use `ex4py predict`.")
    return content.get(BARE, content) if isinstance(content, dict) else content.matrix()


def save(path: str | PathLike[str], /, **variables: object) -> None:
    """Write a MAT file, with vectors as columns and integers as doubles, whole or not at all."""
    from ex4py.files.mat_writer import mat_bytes

    with replacing(Path(path)) as file:
        file.write(mat_bytes(variables))


def read(path: str | PathLike[str]) -> dict[str, Any] | Table | np.ndarray:
    """What `load` does, but a table keeps its text and a picture gives its pixels."""
    path = Path(path)
    if not path.exists():
        cure = "Check the name and the folder."
        if path.name.lower() in ("ex4data1.mat", "ex3data1.mat"):
            cure = "Get the digits from `X, y = load_digits()`, or write them with `ex4py data .`"
        raise FileNotFoundError(f"There is no file {path}. {cure}")
    try:
        content = _parse(contents(path), path)
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from None
    if not isinstance(content, dict):
        return content
    skipped = {name: kind for name, value in content.items() if (kind := unread_kind(value))}
    if skipped:
        listed = ", ".join(f"{name} ({kind})" for name, kind in skipped.items())
        warnings.warn(f"{path}: skipped what ex4py does not read: {listed}.", stacklevel=3)
    return {name: value for name, value in content.items() if name not in skipped}


def is_picture(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(PICTURE.match(file.read(16)))


def _parse(data: bytes, path: Path) -> dict[str, Any | Unread] | Table | np.ndarray:
    if data.startswith(b"\x93NUMPY"):
        return {BARE: arrays.read_npy(data)}
    if re.match(rb"(?s)PK\x03\x04.{26}\w+\.npy", data):
        return arrays.read_npz(data)
    if data.startswith((b"\0\0\x08\1", b"\0\0\x08\3")):
        return arrays.read_idx(data, path)
    start = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start and not data.strip():
        raise ValueError("it is empty. Save it again")
    for signature, cause in REFUSED.items():
        if start.lower().startswith(signature):
            raise ValueError(cause)

    if b"\x89HDF" in (data[:4], data[512:516]):
        from ex4py.files.hdf5 import read_hdf5

        return read_hdf5(data)
    if data.startswith(b"Octave-1-"):
        from ex4py.files.octave_binary import read_binary

        return read_binary(data)
    if PICTURE.match(data):
        from ex4py.files.picture import read_picture

        return read_picture(data)
    if data.startswith(b"MATLAB ") and b"MAT-file" in start or data[125:128] == b"\1IM":
        from ex4py.files.mat import read_mat5

        return read_mat5(data)
    if data[2:4] == b"\0\0" or data[:2] == b"\0\0":  # version 4 opens with a small integer
        from ex4py.files.mat import read_mat4

        return read_mat4(data)
    if start.startswith((b"# Created by Octave", b"# name: ")) or b"\n# type: " in start:
        from ex4py.files.octave_text import read_text

        return read_text(data)
    from ex4py.files.table import Table

    return Table(data, path)
