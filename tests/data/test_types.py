from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from imbcore.data.reading.columns import tidy_columns
from imbcore.data.schema import convert

NAN = np.nan


def tidy_frame(frame):
    return tidy_columns(frame).frame


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", "3+", None, " 2.5 ", "inf"], [1, NAN, NAN, 2.5, NAN]),
        (["−3", "１２"], [-3, 12]),  # noqa: RUF001
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "$5"], [1234, 5]),
        ([1.234, "0,5", [1]], [1.234, 0.5, NAN]),
        ([True, False], [1, 0]),
        (pd.array([1, None], "Int64"), [1, NAN]),
        (pd.Categorical(["2", "x"]), [2, NAN]),
        (pd.array([], "str"), []),
    ],
)
def test_anything_can_be_forced_to_numbers(values, expected):
    index = range(10, 10 + len(expected))
    result = convert(pd.Series(values, index=index, name="x"), "number")[0].astype(float)
    pd.testing.assert_series_equal(result, pd.Series(expected, index=index, name="x", dtype=float))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["01/02/2024", "soon", None], ["2024-01-02", None, None]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        ([20240102, 7], ["2024-01-02", None]),
        ([45293, 1704153600, 1704153600000], ["2024-01-02"] * 3),
        ([2019, 2020], ["2019-01-01", "2020-01-01"]),
        (["2024-03", "Apr 2024"], ["2024-03-01", "2024-04-01"]),
        (["2024-01-02 01:00+01:00"], ["2024-01-02"]),
        (pd.array([], "str"), []),
    ],
)
def test_anything_can_be_forced_to_dates(values, expected):
    result = convert(pd.Series(values), "date")[0]
    pd.testing.assert_series_equal(result, pd.Series(expected, dtype="datetime64[us]"))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.Categorical(["a", None, "NA"]), ["a", None, "NA"]),
        (pd.Categorical([1, 2, 1]), [1, 2, 1]),
        ([[1], {"a": 2}, "x"], ["[1]", "{'a': 2}", "x"]),
        ([1, "2.5", None], [1, 2.5, NAN]),
        ([b"a", b"b", b"a"], ["a", "b", "a"]),
        ([Decimal("1.234"), Decimal("2.500"), None], [1.234, 2.5, NAN]),
        (pd.array([1, None, 3], "Int8"), [1, NAN, 3]),
        (pd.array([True, False, True], "boolean"), [True, False, True]),
        (pd.array([True, None, False], "boolean"), ["True", None, "False"]),
        (pd.array(["1", "2", " 3"], "string"), [1, 2, 3]),
        (pd.arrays.SparseArray([0, 0, 2]), [0, 0, 2]),
        (np.array([0.5, np.inf, 2], "float32"), [0.5, NAN, 2]),
        (pd.to_timedelta([1, 2, None], "min"), [60, 120, NAN]),
        (pd.DatetimeIndex(["2024-01-01 01:00"] * 3, tz="Europe/Oslo"), pd.DatetimeIndex(["2024-01-01"] * 3)),
        (["01/02/2024"] * 3, ["01/02/2024"] * 3),
        ([None] * 3, [NAN] * 3),
    ],
)
def test_any_column_becomes_tidy_and_the_original_is_untouched(values, expected):
    frame = pd.DataFrame({"x": values}, index=[7, 7, 2])
    before = frame.copy()
    pd.testing.assert_frame_equal(tidy_frame(frame), pd.DataFrame({"x": expected}))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([0, 1, 1], ["0", "1", "1 (2)"]),
        (["", None, " a "], ["column 1", "column 2", "a"]),
        (pd.MultiIndex.from_tuples([("a", "x"), ("a", "y"), ("b", "")]), ["a x", "a y", "b"]),
    ],
)
def test_any_names_become_unique_text(names, expected):
    assert list(tidy_frame(pd.DataFrame([[1, 2, 3]], columns=names))) == expected


def test_a_clean_frame_is_shared_until_one_side_is_edited():
    frame = pd.DataFrame({"x": [0.5, 1.5], "n": [1, 2], "y": ["a", "b"], "z": ["3", "4"]})
    tidy = tidy_frame(frame)
    assert np.shares_memory(tidy.x.to_numpy(), frame.x.to_numpy())
    tidy.loc[0] = [9.0, 9, "c", 9]
    assert frame.loc[0].tolist() == [0.5, 1, "a", "3"]


def test_empty_frames_keep_their_shape():
    assert tidy_frame(pd.DataFrame({"a": pd.array([], "str"), "b": []})).shape == (0, 2)
    assert tidy_frame(pd.DataFrame(index=[4, 5])).shape == (2, 0)
