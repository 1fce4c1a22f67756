"""python ours.py DATA: checks and times the Python package on the main workloads."""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import skewless
from timing import measure

DATA = Path(sys.argv[1])
# The files that hold each workload's outputs, in their order.
EXPECTED = {"census": [("census.f32", "<f4")], "clicks": [("clicks.f32", "<f4"), ("clicks.i32", "<i4")]}


def check(pipeline: skewless.Pipeline, workload: str, batch: Any) -> None:
    for got, (name, dtype) in zip(pipeline.transform(batch).values(), EXPECTED[workload], strict=True):
        np.testing.assert_allclose(got.ravel(), np.fromfile(DATA / name, dtype), rtol=0, atol=1e-5)


for workload in EXPECTED:
    pipeline = skewless.load(DATA / f"{workload}.pipeline.json")
    texts = {given.column: "str" for given in pipeline.describe().inputs if given.type == "string"}
    frame = pd.read_csv(DATA / f"{workload}.csv", dtype=texts, keep_default_na=False, na_values=[""])
    rows = pl.from_pandas(frame).to_dicts()
    check(pipeline, workload, rows)
    measure("skewless-python", workload, 1, pipeline.transform, zip(rows[:256]))
    del rows
    for peer, convert in ("skewless-python", pl.from_pandas), ("skewless-python-pandas", pd.DataFrame.copy):
        whole = convert(frame)
        check(pipeline, workload, whole)
        parts = [convert(frame[start : start + 128]) for start in range(0, 4096, 128)]
        if peer.endswith("pandas"):
            measure(peer, workload, 1, pipeline.transform, zip(part[:1] for part in parts))
        measure(peer, workload, 128, pipeline.transform, zip(parts))
        measure(peer, workload, len(frame), pipeline.transform, [(whole,)])
