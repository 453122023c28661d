"""Octave's `-hdf5` and MATLAB's `-v7.3`. Both store each matrix transposed."""

import io
from typing import Any

import numpy as np

from ex4py.files import values
from ex4py.files.values import Refused, Unread, damaged


def read_hdf5(data: bytes) -> dict[str, Any]:
    try:
        import h5py
    except ImportError:
        raise Refused(
            'it is HDF5, which needs h5py. Run `pip install ".[hdf5]"` in the ex4py folder, '
            "or save it again with `save -v7`"
        ) from None
    convert = _matlab if data.startswith(b"MATLAB") else _octave
    with values.parsing(), h5py.File(io.BytesIO(data)) as file:
        return {name: convert(_child(file, name)) for name in file if not name.startswith("#")}


def _child(group: Any, name: str) -> Any:
    if type(group.get(name, getlink=True)).__name__ != "HardLink":
        raise damaged(f"{name} is missing, or is a link to another file")
    return group[name]


def _array(dataset: Any) -> np.ndarray:
    values.count(dataset.shape)
    if dataset.external or dataset.is_virtual:
        raise damaged("its values are in another file")
    array = np.asarray(dataset[()]).T
    return array["real"] + 1j * array["imag"] if array.dtype.names == ("real", "imag") else array


def _empty(dataset: Any) -> np.ndarray:
    """An empty matrix is stored as its sizes."""
    shape = _array(dataset).ravel().tolist()
    if values.count(shape):
        raise damaged("an empty matrix has a size")
    return np.zeros(shape)


def _sparse(group: Any, names: tuple[str, str, str], rows: int) -> Any:
    from scipy.sparse import csc_array

    data, indices, starts = (
        _array(_child(group, name)).ravel() if name in group else np.zeros(0) for name in names
    )
    parts = data * 1.0, indices.astype(int), starts.astype(int)
    sparse = csc_array(parts, (int(rows), len(starts) - 1))
    sparse.check_format()
    return sparse


def _octave(group: Any) -> Any:
    """A variable is a group that holds its `type` and its `value`."""
    if hasattr(group, "shape"):  # a bare dataset from another program
        return values.numeric(_array(group)) if group.dtype.kind in "biufc" else Unread("dataset")
    if "type" not in group:
        return Unread("group")
    kind, value = _array(_child(group, "type")).item().decode(), _child(group, "value")
    if "OCTAVE_EMPTY_MATRIX" in group.attrs or "OCTAVE_EMPTY_MATRIX" in value.attrs:
        return [] if kind == "cell" else "" if "string" in kind else values.numeric(_empty(value))
    if kind == "scalar struct":
        return {name: _octave(_child(value, name)) for name in value}
    if kind == "cell":
        items = [_octave(_child(value, name)) for name in sorted(value) if name != "dims"]
        return values.cell(items, _array(_child(value, "dims"))[::-1].tolist())
    if kind.startswith("sparse"):
        return _sparse(value, ("data", "ridx", "cidx"), _array(_child(value, "nr")).item())
    if kind.endswith("range"):
        return values.octave_range(*_array(value).item())
    if kind.endswith("string"):
        return values.text([row.tobytes().decode(errors="replace") for row in _array(value)])
    if kind.endswith(("scalar", "matrix", "bool")):
        return values.numeric(_array(value) != 0 if "bool" in kind else _array(value))
    return Unread(kind)


def _matlab(node: Any) -> Any:
    """A variable is a dataset or a group, with its class as an attribute."""
    kind = np.bytes_(node.attrs.get("MATLAB_class", b"struct array")).decode()
    if node.attrs.get("MATLAB_empty"):
        return [] if kind == "cell" else "" if kind == "char" else values.numeric(_empty(node))
    if "MATLAB_sparse" in node.attrs:
        return _sparse(node, ("data", "ir", "jc"), node.attrs["MATLAB_sparse"])
    if kind == "struct":
        return {name: _matlab(_child(node, name)) for name in node}
    if kind == "cell":
        links = _array(node)
        return values.cell([_matlab(node.file[link]) for link in links.ravel("F")], links.shape)
    if kind == "char":
        codec = f"utf-{8 * node.dtype.itemsize}" + "-le" * (node.dtype.itemsize > 1)
        return values.text([row.tobytes().decode(codec, "replace") for row in _array(node)])
    if kind in ("double", "single", "logical") or kind.startswith(("int", "uint")):
        return values.numeric(_array(node) != 0 if kind == "logical" else _array(node))
    return Unread(kind.replace("_", " "))
