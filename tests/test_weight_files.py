"""Weights as learners and other tools save them."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import loadmat

from ex4py import Network, load, save, unroll

rng = np.random.default_rng(0)
A, B, C = (rng.normal(size=shape) for shape in [(4, 3), (6, 5), (3, 7)])
X = rng.normal(size=(9, 2)) * 5


@pytest.mark.parametrize(
    "variables",
    [
        {"Theta0": A, "Theta1": B, "Theta2": C},
        {"theta_1": A, "theta_2": B, "theta_3": C, "Theta1_grad": 0 * A},
        {"out": C, "first": A, "middle": B, "X": X, "J": 1.5},
        {"W1": A.T, "W2": B.T, "W3": C.T},
        {"net": {"layers": [A, B, C]}},
    ],
)
def test_matrices_that_chain_in_one_way(tmp_path, variables):
    save(tmp_path / "w.mat", **variables)
    assert_array_equal(unroll(*Network.load(tmp_path / "w.mat").thetas), unroll(A, B, C))


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"start": A, "end": 2 * A, "out": B}, "several ways"),
        ({"Theta1": A, "Theta3": C}, "once each"),
        ({"nn_params": unroll(A, B)}, "reroll"),
        ({"X": X}, "no weights"),
    ],
)
def test_others_are_refused(tmp_path, variables, words):
    save(tmp_path / "w.mat", **variables)
    with pytest.raises(ValueError, match=words):
        Network.load(tmp_path / "w.mat")


def test_a_file_for_each_theta(cli):
    Path("weights").mkdir()
    files = [Path("weights", name) for name in ("Theta1.csv", "theta2.txt", "Theta3.npy")]
    np.savetxt(files[0], A, delimiter=",")
    np.savetxt(files[1], B)
    np.save(files[2], C)
    np.savez("all.npz", C, A, B)
    np.save("X.npy", X)
    expected = "".join(f"{label}\n" for label in Network([A, B, C]).predict(X))
    for model in (files, files[::-1], ["weights"], ["all.npz"]):
        assert cli("predict", *model, "X.npy") == (0, expected, "")


def test_a_pickle_in_a_numpy_file_is_never_loaded(tmp_path):
    np.save(tmp_path / "w.npy", np.array([A, B, None], dtype=object))
    with pytest.raises(ValueError, match="pickled.*np.savez"):
        Network.load(tmp_path / "w.npy")


def test_ones_as_octave_5_saves_them(tmp_path):
    h5py = pytest.importorskip("h5py")
    (tmp_path / "text").write_text("# name: r\n# type: range\n# base, length, increment\n1 5 0\n")
    with h5py.File(tmp_path / "hdf5", "w") as file:
        file["r/type"] = np.bytes_("range")
        file["r/value"] = np.array((1, 5, 0), [(n, float) for n in ("base", "limit", "increment")])
    for name in ("text", "hdf5"):
        assert load(tmp_path / name)["r"].tolist() == [1] * 5


def test_y_is_stored_as_in_the_courses_file(cli):
    cli("data", ".")
    y = loadmat("ex4data1.mat")["y"]
    assert (y.dtype, y.shape) == (np.uint8, (5000, 1))
    assert loadmat("ex4data1.mat", mat_dtype=True)["y"].dtype == float
