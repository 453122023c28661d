"""Files of bare arrays: NumPy's .npy and .npz, and MNIST's IDX."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.files import values
from ex4py.files.values import Refused, damaged


def read_npy(data: bytes) -> Any:
    stream = io.BytesIO(data)
    with values.parsing():
        first = np.lib.format.read_magic(stream) == (1, 0)
        header = (
            np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
        )
        shape, _, dtype = header(stream)
        if dtype.hasobject:
            raise Refused(
                "it holds pickled Python objects, which could run code. "
                "Save each matrix by itself with np.save, or all of them with np.savez"
            )
        if values.count(shape) * dtype.itemsize > len(data):
            raise damaged("it has no room for the values that it claims")
        array = np.load(io.BytesIO(data), allow_pickle=False)
    return array.tolist() if dtype.kind == "U" else values.numeric(array)


def read_npz(data: bytes) -> dict[str, Any]:
    import zipfile

    with values.parsing(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > values.MAX_BYTES:
            raise Refused(f"unpacked, it passes {values.MAX_BYTES >> 30} GiB. Save a part of it")
        names = archive.namelist()
        return {name.removesuffix(".npy"): read_npy(archive.read(name)) for name in names}


def read_idx(data: bytes, path: Path) -> dict[str, Any]:
    """Images as X, a row of pixels for each, with y from the labels' file if it is beside them."""
    if data[3] == 1:
        return {"y": _idx(data)}
    images = _idx(data)
    variables = {"X": images.reshape(len(images), -1)}
    labels = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
    if labels != path and labels.is_file():
        variables["y"] = _idx(values.contents(labels))
    return variables


def _idx(data: bytes) -> np.ndarray:
    """The fourth byte counts the sizes, which are big-endian. Then comes a byte for each value."""
    with values.parsing():
        shape = np.frombuffer(data, ">i4", data[3], 4).tolist()
        values.count(shape)
        return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(shape).astype(float)
