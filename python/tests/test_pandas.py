"""pandas and NumPy, which need no other library."""

import dataclasses
import datetime
import decimal
import enum
import uuid
from collections import namedtuple
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
import skewless


def passing(kind, **settings):
    """Returns a pipeline that gives its input "v" back."""
    inputs = {"v": {"type": kind, **settings}}
    return skewless.load({"skewless": 1, "inputs": inputs, "outputs": [{"name": "v", "allow_missing": True}]})


def read(batch, kind, **settings):
    values = passing(kind, **settings).transform(batch)["v"].tolist()
    return [None if value != value else value for value in values]


WHEN = datetime.datetime(2024, 2, 29, 12, 30)
TIMES = pd.Series([WHEN, None])
SIZES = ["8", "16", "32", "64"]
COLUMNS = {
    **{f"int{size}": (pd.Series([-3, 4], dtype=f"int{size}"), "int64", [-3, 4]) for size in SIZES},
    **{f"uint{size}": (pd.Series([3, 200], dtype=f"uint{size}"), "int64", [3, 200]) for size in SIZES},
    **{f"Int{size}": (pd.Series([-3, None], dtype=f"Int{size}"), "int64", [-3, None]) for size in SIZES},
    **{f"UInt{size}": (pd.Series([None, 200], dtype=f"UInt{size}"), "int64", [None, 200]) for size in SIZES},
    **{
        name: (pd.Series([1.5, None], dtype=name), "float64", [1.5, None])
        for name in ("float16", "float32", "float64", "longdouble", "Float32", "Float64", "object")
    },
    **{
        f"datetime64[{unit}]": (TIMES.astype(f"datetime64[{unit}]"), "timestamp", [WHEN, None])
        for unit in ("s", "ms", "us", "ns")
    },
    **{
        name: (pd.Series(["é", None], dtype=name), "string", ["é", None])
        for name in ("string", "string[python]", "category")
    },
    "default text": (pd.Series(["a", np.nan]), "string", ["a", None]),
    "large": (pd.Series([2**63 + 1, 1]), "uint64", [2**63 + 1, 1]),
    "large nullable": (pd.Series([2**53 + 1, None], dtype="Int64"), "int64", [2**53 + 1, None]),
    "bool": (pd.Series([True, False]), "bool", [True, False]),
    "boolean": (pd.Series([True, None], dtype="boolean"), "bool", [True, None]),
    "every gap": (pd.Series(["a", None, np.nan, pd.NA, pd.NaT], dtype=object), "string", ["a", *4 * [None]]),
    "mixed": (pd.Series([1, "2.5", np.float32(3), decimal.Decimal("4.25")]), "float64", [1, 2.5, 3, 4.25]),
    "bytes": (pd.Series([b"ab", None]), "string", ["ab", None]),
    "zone": (TIMES.dt.tz_localize("Asia/Tokyo"), "timestamp", [WHEN - datetime.timedelta(hours=9), None]),
    "dates": (TIMES.dt.date, "timestamp", [datetime.datetime(2024, 2, 29), None]),
    "timedelta": (pd.Series(pd.to_timedelta(["90s", None])), "float64", [90, None]),
    "period": (TIMES.dt.to_period("M"), "string", ["2024-02", None]),
    "interval": (pd.Series([pd.Interval(0, 1), None], dtype="interval"), "string", ["(0.0, 1.0]", None]),
    "cut": (pd.cut(pd.Series([1, 9]), [0, 5.5]), "string", ["(0.0, 5.5]", None]),
    "category of integers": (pd.Series([2**53 + 1, 5], dtype="category").shift(), "int64", [None, 2**53 + 1]),
    "category of times": (TIMES.astype("category"), "timestamp", [WHEN, None]),
    "category of booleans": (pd.Series([True, None], dtype="category"), "bool", [True, None]),
    "category of nothing": (pd.Series([None, None], dtype="category"), "string", [None, None]),
    "sparse": (pd.Series([0, 2.5], dtype="Sparse[float]"), "float64", [0, 2.5]),
    "sparse integers": (pd.Series([0, 2], dtype="Sparse[int]"), "int64", [0, 2]),
    "big-endian": (pd.Series(np.array([1, 2], ">i4")), "int64", [1, 2]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_dtype(name):
    column, kind, want = COLUMNS[name]
    frame = pd.DataFrame({"v": column})
    assert read(frame, kind) == want
    assert read(column.rename("v"), kind) == want
    assert read([{"v": value} for value in column], kind) == want
    if name != "big-endian":  # pandas cannot repeat those
        assert read(pd.concat(300 * [frame])[::-1], kind) == 300 * want[::-1]


def test_every_dtype_can_be_inferred_and_fitted():
    frame = pd.DataFrame(
        {
            name: column.tolist() if "endian" in name else column
            for name, (column, *_) in COLUMNS.items()
            if len(column) == 2
        }
    )
    frame = pd.concat(20 * [frame.assign(complex=1j, objects=object())])
    assert skewless.fit(skewless.infer(frame), frame).transform(frame)["x"].shape[0] == 40


def test_lists_in_a_column():
    frame = pd.DataFrame({"v": [["a"], ("b", "c"), np.array(["d"]), [], None, {"f", "e"}]})
    assert read(frame, "string", list=True) == [["a"], ["b", "c"], ["d"], [], [], ["e", "f"]]


def test_a_frame_keeps_its_index_and_has_the_slots_names(pipeline, churn):
    rows = churn[10:14].drop(columns="churned").set_axis(list("abcd")).astype({"age": object})
    rows.loc["b", "age"] = "old"
    frame = pipeline.transform_frame(rows, on_invalid="skip")
    assert list(frame.index) == ["a", "c", "d"]
    assert list(frame.columns) == pipeline.describe().outputs[0].slots
    np.testing.assert_array_equal(frame, pipeline.transform(churn.iloc[[10, 12, 13]])["x"])


def test_missing_integers_stay_integers_in_a_frame():
    frame = passing("int64").transform_frame(pd.DataFrame({"v": pd.array([2**53 + 1, None], "Int64")}))
    assert frame["v"].tolist() == [2**53 + 1, pd.NA]


def test_columns_are_found_by_name_in_each_call(pipeline, churn):
    want = pipeline.transform(churn)["x"]
    frame = churn[churn.columns[::-1]].assign(unread=1j)
    np.testing.assert_array_equal(pipeline.transform(frame)["x"], want)
    frame.columns = [{"months": "spend", "spend": "months"}.get(name, name) for name in frame.columns]
    assert not np.array_equal(pipeline.transform(frame, on_invalid="skip")["x"], want)


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(skewless.SkewlessError, match='"v"'):
        read(pd.DataFrame([[1, 2]], columns=["v", "v"]), "int64")


def test_no_rows(pipeline, churn):
    width = pipeline.describe().outputs[0].width
    assert pipeline.transform(churn[:0])["x"].shape == (0, width)
    assert pipeline.transform([])["x"].shape == (0, width)
    assert pipeline.validate(churn[:0]).valid.shape == (0,)


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_has_columns_by_place(order):
    matrix = np.arange(3000.0).reshape((1000, 3), order=order)
    matrix.flags.writeable = False
    inputs = {"x0": {"type": "float64"}, "x2": {"type": "float64"}}
    pipeline = skewless.load({"skewless": 1, "inputs": inputs, "outputs": ["x2"]})
    np.testing.assert_array_equal(pipeline.transform(matrix)["x2"], matrix[:, 2])
    np.testing.assert_array_equal(pipeline.transform(pd.DataFrame(matrix))["x2"], matrix[:, 2])


def test_other_arrays():
    assert read(np.array([1, 2]), "int64") == [1, 2]
    assert read(np.array([[1], [2]]), "int64") == [1, 2]
    assert read(np.array(["a", "b"]), "string") == read(["a", "b"], "string") == ["a", "b"]
    assert read(np.ma.array([1, 2], mask=[0, 1]), "int64") == [1, None]
    assert read(np.array([(1, 2.5)], [("u", "i1"), ("v", "f8")]), "float64") == [2.5]
    assert read(np.array(["2024-02-29", "NaT"], "datetime64[D]"), "timestamp") == [datetime.datetime(2024, 2, 29), None]
    assert read(np.arange(6).reshape(3, 2).T, "int64", shape=[3]) == [[0, 2, 4], [1, 3, 5]]


def test_a_dict_is_one_row_unless_it_holds_only_arrays():
    assert read({"v": [1, 2]}, "int64", list=True) == [[1, 2]]
    assert read({"v": np.array([1, 2])}, "int64") == [1, 2]
    assert read(skewless.columns({"v": [1, 2]}), "int64") == [1, 2]
    with pytest.raises(skewless.DataError, match="'w' has 1 rows, but 'v' has 2"):
        skewless.columns({"v": [1, 2], "w": [1]})


def test_one_row_of_a_frame_is_one_row(pipeline, churn):
    np.testing.assert_array_equal(pipeline.transform(churn.iloc[7])["x"], pipeline.transform(churn[7:8])["x"])


def test_rows_of_other_classes():
    row = dataclasses.make_dataclass("Row", ["v"])
    rows = [row(1), namedtuple("Row", "v")(2), MappingProxyType({"v": 3}), pd.Series({"v": 4})]
    assert read(rows, "int64") == [1, 2, 3, 4]
    assert read(row(1), "int64") == [1]


def test_values_of_other_classes():
    plan = enum.Enum("Plan", {"PRO": "pro"}).PRO
    values = [plan, uuid.UUID(int=1), "a\ud800", np.str_("b"), datetime.time(8, 30)]
    want = ["pro", "00000000-0000-0000-0000-000000000001", "a\ufffd", "b", "08:30:00"]
    assert read([{"v": value} for value in values], "string") == want
    assert read({"v": 10**30}, "float64") == [1e30]
