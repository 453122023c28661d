"""`load` and `save`, against files that Octave and others write."""

import gzip
import pickle
import struct

import hdf5storage
import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal, assert_equal

from ex4py import Network, load, save
from ex4py.octave import program

WORKSPACE = r"""
X = [0.1 -2.5 pi; 1e-10 NaN -Inf]; y = [1; 2; 10]; lambda = 1.5; u8 = uint8([1 2 3; 4 5 6]);
flags = [true false]; r = 0:0.25:1; I = eye(2); P = eye(3)(:, [2 3 1]); z = [1+2i 3];
nd = reshape(1:8, 2, 2, 2); none = zeros(0, 3); found = find([1 0 1]); big = int64(2)^60 + 1;
s = "a\n# name: X\n"; rows = ['abc'; 'def']; c = {1, 'a'; [1 2], {'b'}}; st.W = [1 2; 3 4];
st.name = 'net'; sp = sparse([0 2; 3 0]); global g; g = single(3);
"""
EXPECTED = {
    "X": np.array([[0.1, -2.5, np.pi], [1e-10, np.nan, -np.inf]]),
    "y": np.array([1, 2, 10]),
    "lambda": 1.5,
    "u8": np.array([[1, 2, 3], [4, 5, 6]]),
    "flags": np.array([True, False]),
    "r": np.linspace(0, 1, 5),
    "I": np.eye(2),
    "P": np.eye(3)[:, [1, 2, 0]],
    "z": np.array([1 + 2j, 3]),
    "nd": np.arange(1, 9).reshape(2, 2, 2, order="F"),
    "none": np.zeros((0, 3)),
    "found": np.array([1, 3]),
    "big": 2**60 + 1,
    "s": "a\n# name: X\n",
    "rows": ["abc", "def"],
    "c": [[1.0, "a"], [np.array([1, 2]), ["b"]]],
    "st": {"W": np.array([[1, 2], [3, 4]]), "name": "net"},
    "sp": np.array([[0, 2], [3, 0]]),
    "g": 3.0,
}
FORMATS = ["-text", "-zip", "-binary", "-hdf5", "-v6", "-v7"]


@pytest.fixture(scope="module")
def saved(needs_octave, tmp_path_factory):
    """A folder of files that Octave has just written."""
    folder = tmp_path_factory.mktemp("saved")
    code = WORKSPACE + "".join(f"save {flag} all{flag}.mat\n" for flag in FORMATS)
    code += "save -v4 v4.mat X y lambda\n T = [1.5 -2; 3 4e-9]; save -ascii T.ascii T\n"
    code += "csvwrite('T.csv', T); dlmwrite('T.tab', T, '\\t');\n"
    code += "clear -all; a = 1; y = 7; f = @(p) p + y + 1e4; h = @sin;\n"
    code += "many = struct('y', {1, 2}); y = 2;\n"
    code += "".join(f"save {flag} handles{flag}.mat\n" for flag in FORMATS[:4])
    assert program.run(code, folder, 60).returncode == 0
    return folder


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch") / "file.mat"


def dense(variables):
    return {k: v.toarray() if hasattr(v, "toarray") else v for k, v in variables.items()}


@pytest.mark.parametrize("flag", FORMATS)
def test_every_format_gives_the_same_values(saved, flag):
    got = load(saved / f"all{flag}.mat")
    assert_equal(dense(got), EXPECTED)
    assert (got["y"].shape, got["y"].dtype, got["u8"].dtype) == ((3,), float, float)
    assert (type(got["lambda"]), got["flags"].dtype) == (float, bool)


def test_version_4_and_bare_tables(saved):
    assert_equal(load(saved / "v4.mat"), {k: EXPECTED[k] for k in ("X", "y", "lambda")})
    for name in ("T.ascii", "T.csv", "T.tab"):
        assert_array_equal(load(saved / name), [[1.5, -2], [3, 4e-9]])


@pytest.mark.parametrize("flag", FORMATS[:4])
def test_other_kinds_are_skipped_with_one_notice(saved, flag):
    with pytest.warns(UserWarning, match=r"f \(function handle\).*many") as notices:
        assert load(saved / f"handles{flag}.mat") == {"a": 1, "y": 2}
    assert len(notices) == 1


def test_code_in_a_binary_file_is_not_run(saved, tmp_path):
    data, text = (saved / "handles-binary.mat").read_bytes(), b"@(p) p + y + 1e4"
    start = data.index(text[:10])
    length = struct.unpack("<i", data[start - 4 : start])[0]
    code = f"mkdir('{tmp_path}/ran')".encode()
    (tmp_path / "bad").write_bytes(
        data[: start - 4] + struct.pack("<i", len(code)) + code + data[start + length :]
    )
    with pytest.warns(UserWarning, match="function handle"):
        assert load(tmp_path / "bad")["y"] == 2
    assert not (tmp_path / "ran").exists()


def test_binary_without_octave_says_how_to_save_again(saved, monkeypatch):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", "no-such-octave")
    with pytest.raises(ValueError, match="save -v7"):
        load(saved / "all-binary.mat")


def test_matlab_v73(tmp_path):
    variables = {
        k: EXPECTED[k] for k in ("X", "y", "lambda", "flags", "z", "nd", "none", "s", "st")
    }
    variables["c"] = [1.0, "é"]
    hdf5storage.savemat(str(tmp_path / "new.mat"), variables, store_python_metadata=False)
    assert_equal(load(tmp_path / "new.mat"), variables)


def test_octave_opens_what_we_save(saved, tmp_path):
    save(tmp_path / "ours.mat", **load(saved / "all-text.mat"), labels=np.array([1, 2], "u1"))
    code = "load ours.mat; printf('%s %d %d', class(labels), size(labels)); clear labels; save back"
    assert program.run(code, tmp_path, 60).stdout == "double 2 1"
    back = dense(load(tmp_path / "back"))
    assert_equal(back, EXPECTED)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2)))
def test_any_matrix_survives_text_and_mat(scratch, matrix):
    rows = "".join(" " + " ".join(map(repr, row)) + "\n" for row in matrix.tolist())
    scratch.write_text(
        "# name: A\n# type: matrix\n# rows: {}\n# columns: {}\n".format(*matrix.shape) + rows
    )
    assert_array_equal(load(scratch)["A"], matrix)
    save(scratch, A=matrix)
    assert_array_equal(load(scratch)["A"], matrix)


def test_octave_reads_our_text_whole(needs_octave, tmp_path):
    words = ["é", "virgínica", "猫", "собака", "ok 🙂", ""]
    save(tmp_path / "ours.mat", words=words)
    program.run(
        "load ours.mat; save back words; a = words(1:4); save -v7 back7 a words", tmp_path, 60
    )
    assert load(tmp_path / "ours.mat") == load(tmp_path / "back") == {"words": words}
    with pytest.warns(UserWarning, match="emoji"):
        assert load(tmp_path / "back7") == {"a": words[:4]}


def try_loading(path, data):
    path.write_bytes(data)
    try:
        loaded = load(path)
    except ValueError as error:
        assert path.name in str(error)
        return {}
    return dense(loaded) if isinstance(loaded, dict) else {}


@pytest.mark.parametrize("flag", FORMATS)
@settings(max_examples=30)
@given(share=st.floats(0, 1))
def test_a_cut_file_gives_right_values_or_an_error(saved, scratch, flag, share):
    data = (saved / f"all{flag}.mat").read_bytes()
    for name, value in try_loading(scratch, data[: int(share * len(data))]).items():
        assert_equal(value, EXPECTED[name])


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(st.integers(0, 10**6), st.sampled_from([b"", b"\n", b"#", b"7", b"-", b"x", b" 1", b"\xff"]))
def test_an_altered_text_file_spoils_no_other_variable(saved, scratch, place, insert):
    data = (saved / "all-text.mat").read_bytes()
    place %= len(data)
    got = try_loading(scratch, data[:place] + insert + data[place + 1 :])
    assert (
        sum(
            repr(value) != repr(dense(load(saved / "all-text.mat")).get(k))
            for k, value in got.items()
        )
        <= 1
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(st.integers(128, 10**6), st.integers(0, 255))
def test_an_altered_mat_file_never_crashes(saved, scratch, place, byte):
    data = bytearray((saved / "all-v6.mat").read_bytes())
    data[place % len(data)] = byte
    assert len(try_loading(scratch, data)) <= len(EXPECTED)


HEADER = b"# name: X\n# type: %s\n# rows: %d\n# columns: %d\n 1\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (pickle.dumps({}), "pickle"),
        (HEADER % (b"matrix", 10**6, 10**6), "limit"),
        (HEADER % (b"diagonal matrix", 1, 10**10), "limit"),
        (HEADER % (b"matrix", 10**4, 10**4), "no room"),
        (b"# name: r\n# type: range\n# base, limit, increment\n1 1e15 1\n", "limit"),
        (struct.pack("<5i", 0, 10**6, 10**6, 0, 2) + b"X\0", "limit"),
        (gzip.compress(HEADER, mtime=0)[:-9], "cut short"),
        (b"1 2 3\n4\n6 7 8\n", "row 2 is shorter.*several matrices"),
        (b"1,2,3\n4,,5\n", "row 2, column 2"),
        ("é,b\n1,2\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_bad_files_are_named(tmp_path, data, message):
    (tmp_path / "bad.mat").write_bytes(data)
    with pytest.raises(ValueError, match=f"bad.mat.*{message}"):
        load(tmp_path / "bad.mat")


def test_the_missing_data_file_points_to_ours(tmp_path):
    with pytest.raises(FileNotFoundError, match="load_digits.*ex4py data"):
        load(tmp_path / "ex4data1.mat")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.mat"
    save(path, path=1)
    for bad in ({"_x": 1}, {"x": None}, {"x": [print]}):
        with pytest.raises(ValueError, match="name|Cannot save"):
            save(path, good=1, **bad)
    assert (load(path), list(tmp_path.iterdir())) == ({"path": 1}, [path])


@pytest.mark.parametrize(
    "network",
    [
        Network([[1, 2]], "step"),
        Network(
            [[[1, 2], [3, 4]]] + [np.eye(2, 3)] * 10,
            classes=["é", "01"],
            features=["x"],
            history=[1],
        ),
        Network([[[1, 2]], np.eye(3, 2)], classes=[0, 5, 7], loss="quadratic", history=[2, 1]),
    ],
)
def test_a_network_survives_saving(tmp_path, network):
    network.save(tmp_path / "model.mat")
    assert_equal(vars(Network.load(tmp_path / "model.mat")), vars(network))


def test_a_model_in_format_1_still_opens():
    network = Network.load(ROOT / "tests" / "model_format_1.mat")
    assert (network.features, network.history.tolist()) == (["größe", "b"], [2, 1])
    assert network.predict([[1, 0], [0, 1]]).tolist() == ["cat", "dög"]
