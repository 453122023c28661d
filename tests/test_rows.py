"""Rows that are split on demand hold what the csv module reads."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ex4py
from ex4py.files import rows

CELLS = st.text('a1 ,;"\n.', max_size=4)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=6), st.sampled_from(",;\t|"))
def test_any_table_that_csv_writes(table, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(table)
    expected = [[cell.strip() for cell in row] for row in table]
    expected = [row[: max(k for k, c in enumerate(row) if c) + 1] for row in expected if any(row)]
    found = [row for _, row in rows.split(list(io.StringIO(file.getvalue())), separator)]
    assert [list(row) for row in found] == expected
    assert [[row[k] for k in range(len(row))] for row in found] == expected


@pytest.mark.parametrize("cell", ["1.5", "-3", "-0", "4294967296", "1e3", "inf"])
def test_one_other_number_among_whole_ones_keeps_its_value(tmp_path, cell):
    path = tmp_path / "table.csv"
    path.write_text("7,255\n" * 700 + f"{cell},1\n")
    assert ex4py.load(path).tobytes() == np.loadtxt(path, delimiter=",").tobytes()


def test_a_row_of_units_is_named(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b,c\nm,kg,\n1,2,3\n4,5,6\n")
    with pytest.raises(ValueError, match="row 2, column 1 .a.: 'm' is not a number"):
        ex4py.load(path)


def test_a_quoted_cell_does_not_shift_the_columns():
    found = [row for _, row in rows.split(['"7,8",1,2\n', "x,3,4\n", '"",5,"6"\n'], ",")]
    assert rows.floats(found, [1, 2], ",").tolist() == [[1, 2], [3, 4], [5, 6]]
    with pytest.raises(ValueError):
        rows.floats(found, [0], ",")


@pytest.mark.parametrize("separator", ",;\t ")
def test_rows_past_the_sample_are_read_as_carefully(tmp_path, separator):
    X, path = np.arange(3000.0).reshape(-1, 3), tmp_path / "table.csv"
    lines = [separator.join(f"{x:g}" for x in row) for row in X]
    lines[700:700] = ["", "# a remark", separator * 2]
    path.write_text("\n".join(lines))
    np.testing.assert_array_equal(ex4py.load(path), X)
    path.write_text("\n".join([*lines, separator.join(["1", "two", "3"])]))
    with pytest.raises(ValueError, match="row 1004, column 2: 'two' is not a number"):
        ex4py.load(path)
