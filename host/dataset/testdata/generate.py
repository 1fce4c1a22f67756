"""Writes the small files that other libraries' writers must be the authors of. Run it in this directory."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf

far = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1), None, dt.datetime(1969, 12, 31, 23, 59, 59, 500000)]
pq.write_table(
    pa.table({"at": pa.array(far, pa.timestamp("us"))}), "int96.parquet", use_deprecated_int96_timestamps=True
)

pq.write_table(pa.table({"h": np.array([5e-5, -2, 65504], np.float16)}), "float16.parquet")

steps = pa.table({"n": [None if i % 7 == 0 else i for i in range(33_000)]})
pq.write_table(steps, "delta.parquet", use_dictionary=False, column_encoding="DELTA_BINARY_PACKED", compression="zstd")

lists = pa.table({"l": pa.array([[1.5, None], [], None, [2.0]], pa.list_(pa.float32()))})
pq.write_table(
    lists, "split_lists.parquet", use_dictionary=False, column_encoding={"l.list.element": "BYTE_STREAM_SPLIT"}
)

pl.DataFrame({"a": [[1, 2], None, [3, 4]]}, {"a": pl.Array(pl.Int64, 2)}).write_parquet("polars_array.parquet")

duckdb.sql(
    "COPY (SELECT i AS n, i / 4 AS x, 'k' || i AS s, i::VARIANT AS v FROM range(3) t(i)) "
    "TO 'duckdb_v2.parquet' (PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 0)"
)

amounts = [Decimal("-1.25"), None, Decimal("7.00")]
decimals = pa.table(
    {
        "narrow": pa.array(amounts, pa.decimal32(5, 2)),
        "lists": pa.array([amounts, None, []], pa.list_(pa.decimal64(12, 2))),
        "wide": pa.array(amounts, pa.decimal256(50, 2)),
    }
)
pq.write_table(decimals, "decimals.parquet")
for name, start in {"decimals.arrow": pa.ipc.new_file, "decimals.arrows": pa.ipc.new_stream}.items():
    with start(name, decimals.schema) as writer:
        writer.write_table(decimals)

wide = pl.DataFrame({"e": ["a", "b"], "i": [-1, None], "wait": [dt.timedelta(seconds=2)] * 2}).cast({"i": pl.Int128})
wide.write_parquet("int128.parquet")
wide.write_ipc("int128.arrow", compat_level=pl.CompatLevel.oldest())

noon = pa.array([dt.datetime(2024, 7, 1, 17, tzinfo=dt.UTC)], pa.timestamp("ms", "America/Chicago"))
nested = {"user": [{"age": 61, "home": {"rooms": 3}}], "cart": [[{"price": 2.5, "sku": "a"}]], "at": noon}
pq.write_table(pa.table(nested), "nested.parquet")

carts = pa.table({"cart": [[], None, [{"price": 2.5}, {"price": None}]]})
pq.write_table(carts, "pages_v2.parquet", data_page_version="2.0", use_dictionary=False)

age = tf.train.Feature(int64_list=tf.train.Int64List(value=[31]))
with tf.io.TFRecordWriter("zlib.tfrecord", "ZLIB") as records:
    records.write(tf.train.Example(features=tf.train.Features(feature={"age": age})).SerializeToString())
with tf.io.TFRecordWriter("sequence.tfrecord") as records:
    ages = tf.train.FeatureLists(feature_list={"ages": tf.train.FeatureList(feature=[age, age])})
    records.write(tf.train.SequenceExample(feature_lists=ages).SerializeToString())
