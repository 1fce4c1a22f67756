"""Arrow's C interfaces, through pyarrow, polars and DuckDB."""

import datetime
import decimal
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skewless
from test_pandas import WHEN, passing, read

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
TEXTS = ["", "a", "twelve bytes", "thirteen byte", "é語🙂", 40 * "long "]
PRICES = [decimal.Decimal("-1.25"), decimal.Decimal("300.50")]

# An Arrow type, the input that reads it, and values to draw from.
TYPES = [
    *((kind, "int64", [0, 7, 127]) for kind in INTEGERS),
    *((kind, "float64", [-1.5, 0.25]) for kind in (pa.float16(), pa.float32(), pa.float64())),
    *((kind, "string", TEXTS) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, "string", [b"ab", b"cd"]) for kind in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))),
    *((kind(5, 2), "float64", PRICES) for kind in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)),
    *((pa.timestamp(unit), "timestamp", [WHEN]) for unit in ("s", "ms", "us", "ns")),
    *((kind, "timestamp", [WHEN.date()]) for kind in (pa.date32(), pa.date64())),
    *((kind, "string", [datetime.time(8, 30)]) for kind in (pa.time32("s"), pa.time64("us"))),
    *((pa.dictionary(index, pa.string()), "string", TEXTS) for index in (pa.int8(), pa.uint32(), pa.int64())),
    (pa.dictionary(pa.int16(), pa.int64()), "int64", [5, -9]),
    (pa.timestamp("us", "Asia/Tokyo"), "timestamp", [WHEN.replace(tzinfo=datetime.timezone.utc)]),
    (pa.duration("ms"), "float64", [datetime.timedelta(seconds=1.5)]),
    (pa.bool_(), "bool", [True, False]),
    (pa.null(), "string", [None]),
]
NAMES = [str(kind) for kind, *_ in TYPES]


def in_pieces(values, kind, draw):
    """Returns a table that has offsets into its arrays, and whose columns are cut at different rows."""
    cuts = sorted([0, 0, len(values), *draw.sample(range(len(values)), 3)])
    array = pa.array([None, *values], kind)
    chunks = [array[1 + start : 1 + end] for start, end in zip(cuts, cuts[1:])]
    return pa.table({"other": range(len(values)), "v": pa.chunked_array(chunks)})


@pytest.mark.parametrize(("kind", "read_as", "choices"), TYPES, ids=NAMES)
def test_an_array_reads_as_its_values_do(kind, read_as, choices):
    draw = random.Random(1)
    values = draw.choices([*choices, None], k=700)
    table = in_pieces(values, kind, draw)
    want = read([{"v": value} for value in values], read_as)
    assert read(table, read_as) == want
    assert read(table[3:], read_as) == want[3:]
    assert read(skewless.columns({"v": table["v"]}), read_as) == want
    assert read(pd.DataFrame({"v": pd.arrays.ArrowExtensionArray(table["v"])}), read_as) == want


@pytest.mark.parametrize(("kind", "read_as", "choices"), TYPES, ids=NAMES)
def test_lists_read_as_their_values_do(kind, read_as, choices):
    draw = random.Random(2)
    pairs = [draw.choices(choices, k=2) if draw.random() < 0.9 else None for _ in range(300)]
    lists = [pair and pair[: draw.randrange(3)] for pair in pairs]
    for list_type, values in ((pa.list_(kind), lists), (pa.large_list(kind), lists), (pa.list_(kind, 2), pairs)):
        want = read([{"v": value} for value in values], read_as, list=True)
        assert read(in_pieces(values, list_type, draw), read_as, list=True) == want


def test_nested_lists_are_flattened():
    table = pa.table({"v": [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]})
    assert read(table[1:], "int64", shape=[2, 2]) == [[5, 6, 7, 8]]


def test_a_map_reads_as_a_dict():
    table = pa.table({"v": pa.array([[("x", 9)], [("a", 1), ("b", 2)], None], pa.map_(pa.string(), pa.int8()))})
    assert read(table[1:], "string", list=True, part="keys") == [["a", "b"], []]


def test_an_unreadable_type_is_reported():
    table = pa.table({"v": pa.array([(1, 2, 3)], pa.month_day_nano_interval())})
    assert "the Arrow type" in passing("float64").validate(table).violations[0].message


def test_every_library_gives_the_same_bits(pipeline, churn):
    table = pa.Table.from_pandas(churn)
    frame = pl.from_pandas(churn)
    want = pipeline.transform(churn.to_dict("records"))["x"].tobytes()
    batches = [churn, table, table.to_batches()[0], table.to_reader(77), frame, duckdb.from_arrow(table)]
    batches += [frame.cast({"country": pl.Categorical, "plan": pl.Enum(frame["plan"].unique())})]
    for batch in batches:
        assert pipeline.transform(batch)["x"].tobytes() == want


def test_python_objects_in_polars():
    assert read(pl.DataFrame({"v": pl.Series([decimal.Decimal(2), 3], dtype=pl.Object)}), "float64") == [2, 3]


def test_a_frame_is_of_the_callers_kind(pipeline, churn):
    want = pipeline.transform_frame(churn)
    assert pipeline.transform_frame(pl.from_pandas(churn)).equals(pl.from_pandas(want))
    assert pipeline.transform_frame(pa.table(churn)).equals(pa.table(want))


def test_a_stream_is_read_once_for_all_passes_of_a_fit(pipeline, churn):
    draft = skewless.infer(pa.table(churn).to_reader(100), label="churned")
    fitted = skewless.fit(draft, pa.table(churn).to_reader(100), statistics=True)
    assert fitted.describe().fingerprint == pipeline.describe().fingerprint


def test_a_stream_that_fails_raises():
    def batches():
        yield pa.record_batch({"v": [1]})
        raise OSError("the disk is gone")

    with pytest.raises(skewless.DataError, match="the disk is gone"):
        read(pa.RecordBatchReader.from_batches(pa.schema({"v": pa.int64()}), batches()), "int64")


def test_a_malformed_array_raises():
    words = pa.DictionaryArray.from_arrays(pa.array([0, 10**9]), pa.array(["a"]), safe=False)
    offsets = pa.py_buffer(np.array([0, 3, 1, 4], np.int32))
    texts = pa.Array.from_buffers(pa.string(), 3, [None, offsets, pa.py_buffer(b"abcd")])
    for array in words, texts:
        with pytest.raises(skewless.DataError, match="malformed"):
            read(skewless.columns({"v": array}), "string")


def test_arrays_are_released(pipeline):
    before = pa.total_allocated_bytes()
    pipeline.transform(pa.table({"age": [1.0] * 999}), outputs=["age"])
    assert pa.total_allocated_bytes() == before
