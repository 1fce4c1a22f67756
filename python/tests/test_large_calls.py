"""Results in the caller's arrays, and calls that are shared among cores."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import skewless

SPEC = {
    "skewless": 1,
    "inputs": {
        "n": {"type": "float32", "min": 0},
        "plan": {"type": "string", "required": False},
        "tags": {"type": "string", "list": True},
        "count": {"type": "int32", "warn": {"max": 6}},
        "rate": {"type": "float32", "default": 1},
    },
    "features": {
        "x": {"op": "concat", "inputs": ["n", "rate"]},
        "ids": {"op": "hash", "input": "tags", "buckets": 100},
    },
    "outputs": ["x", "ids", "plan"],
}


def orders(count, invalid_every=None):
    return [
        {
            "n": -1.0 if invalid_every and row % invalid_every == 1 else float(row),
            "plan": f"p{row % 3}" if row % 11 else None,
            "tags": [f"t{row + i}" for i in range(row % 4)],
            "count": row % 8,
        }
        for row in range(count)
    ]


def outcome(pipeline, batch, **options):
    report = pipeline.validate(batch, **options)
    try:
        features = pipeline.transform(batch, **options)
    except skewless.InvalidError as error:
        return str(report), report.valid.tolist(), str(error)
    outputs = {name: values.tolist() for name, values in features.items()}
    kept = None if features.kept is None else features.kept.tolist()
    return report.violations, report.valid.tolist(), outputs, kept, features.report


@pytest.mark.parametrize("invalid_every", [None, 1500])
@pytest.mark.parametrize("options", [{}, {"on_invalid": "skip", "warnings": True}, {"context": {"rate": 2}}])
def test_a_large_table_gives_what_its_rows_do(invalid_every, options):
    """Rows are never shared among cores, so they show what one core gives."""
    pipeline, rows = skewless.load(SPEC), orders(9001, invalid_every)
    table = pa.Table.from_pylist(rows)
    uneven = pa.concat_tables([table[:700], table[700:700], table[700:5000], table[5000:]])
    objects = pd.DataFrame(rows).astype({"plan": object})
    want = outcome(pipeline, rows, **options)
    for batch in table, uneven, objects:
        assert outcome(pipeline, batch, **options) == want


def test_a_large_table_is_shared_whatever_the_cores():
    program = f"""
import numpy as np, skewless
pipeline = skewless.load({json.dumps(SPEC)!r})
n = np.arange(50_000, dtype=np.float32)
assert (pipeline.transform({{"n": n}}, outputs=["x"])["x"][:, 0] == n).all()
"""
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"GOMAXPROCS": "7"})


@pytest.mark.parametrize("count", [3, 9000])
@pytest.mark.parametrize("form", [list, pa.Table.from_pylist, lambda rows: skewless.jsonl(json.dumps(rows))])
@pytest.mark.parametrize("spare", [0, 500])
def test_into_writes_the_callers_arrays(count, form, spare):
    pipeline, batch = skewless.load(SPEC), form(orders(count, 100))
    want = pipeline.transform(batch, on_invalid="skip")
    x = np.zeros((len(want["x"]) + spare, 2), np.float32)
    ids = np.zeros(len(want["ids"].values) + spare, np.int32)
    got = pipeline.transform(batch, on_invalid="skip", into={"x": x, "ids": ids})
    pipeline.transform(form(orders(2)))
    assert np.shares_memory(got["x"], x)
    assert np.shares_memory(got["ids"].values, ids)
    assert got["x"].tolist() == x[: len(want["x"])].tolist() == want["x"].tolist()
    assert got["ids"].tolist() == want["ids"].tolist()


def test_into_takes_times_and_empty_arrays():
    pipeline = skewless.load({"skewless": 1, "inputs": {"at": {"type": "timestamp"}}, "outputs": ["at"]})
    at = np.zeros(1, "datetime64[us]")
    pipeline.transform({"at": "2024-07-01T12:00:00Z"}, into={"at": at})
    assert at[0] == np.datetime64("2024-07-01T12:00:00")
    assert len(pipeline.transform([], into={"at": at[:0]})["at"]) == 0


@pytest.mark.parametrize(
    ("into", "message"),
    [
        ({"x": np.zeros(3, np.float32)}, '"x" has 3 elements, expected at least 4'),
        ({"x": np.zeros(4)}, "has the dtype float64, expected float32"),
        ({"x": np.zeros(8, np.float32)[::2]}, "with no gaps"),
        ({"x": np.frombuffer(bytes(16), np.float32)}, "must be writable"),
        ({"x": np.zeros(4, object)}, "NumPy array of numbers"),
        ({"x": [0.0] * 4}, "NumPy array of numbers"),
        ({"plan": np.zeros(4)}, '"plan", which is not an output of numbers'),
        (np.zeros(4, np.float32), "expected a dict of arrays"),
    ],
)
def test_into_refuses_an_array_that_does_not_suit(into, message):
    with pytest.raises(skewless.UsageError, match=message):
        skewless.load(SPEC).transform(orders(2), into=into)
