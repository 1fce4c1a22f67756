"""python peer.py DATA OUT: writes the census rows, with standardized numbers, in each format, and times the peers."""

import os
import sys
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import tensorflow as tf
from timing import measure


def rewound(buffer: BytesIO) -> BytesIO:
    buffer.seek(0)
    return buffer


def write_stream(table: pa.Table, to: Path | BytesIO) -> None:
    with pa.ipc.new_stream(to, table.schema) as writer:
        writer.write_table(table)


def read_stream(path: Path) -> pa.Table:
    with pa.OSFile(str(path)) as file:
        return pa.ipc.open_stream(file).read_all()


def save_safely(path: Path, matrix: Any) -> None:
    """Does what our writers do, so that a crash leaves the old file or the new one."""
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.save(file, matrix)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def write_examples(rows: list[dict[str, Any]], path: Path) -> None:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for row in rows:
            example = tf.train.Example()
            for name, value in row.items():
                if isinstance(value, str):
                    example.features.feature[name].bytes_list.value.append(value.encode())
                else:
                    example.features.feature[name].float_list.value.append(value)
            writer.write(example.SerializeToString())


def measure_tfrecord(frame: pl.DataFrame, path: Path) -> None:
    measure("tensorflow", "write-tfrecord", len(frame), write_examples, [[frame.to_dicts(), path]], 0.1)
    types = {pl.String: tf.string, pl.Float32: tf.float32}
    features = {name: tf.io.FixedLenFeature([], types[kind.base_type()]) for name, kind in frame.schema.items()}
    batches = tf.data.TFRecordDataset(str(path)).batch(4096).map(partial(tf.io.parse_example, features=features))
    measure("tensorflow", "read-tfrecord", len(frame), list, [[batches]], 0.1)


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    numbers = pl.col(pl.Int64)
    whole = pl.read_csv(data / "census.csv").with_columns(((numbers - numbers.mean()) / numbers.std()).cast(pl.Float32))
    formats = {
        "csv": (pl.DataFrame.write_csv, partial(pl.read_csv, schema=whole.schema)),
        "jsonl": (pl.DataFrame.write_ndjson, partial(pl.read_ndjson, schema=whole.schema)),
        "parquet": (partial(pl.DataFrame.write_parquet, compression="snappy", statistics=False), pl.read_parquet),
    }
    for rows in 1, 128, len(whole):
        frame = whole[:rows].rechunk()
        for name, (write, read) in formats.items():
            path = out / f"{rows}.{name}"
            write(frame, path)
            assert read(path).equals(frame), path
            measure("polars", f"read-{name}", rows, read, [[path]], 0.1)
            measure("polars", f"write-{name}", rows, lambda to: write(frame, rewound(to)), [[BytesIO()]], 0.1)
        table, path = frame.to_arrow(), out / f"{rows}.arrows"
        write_stream(table, path)
        assert read_stream(path).equals(table), path
        measure("pyarrow", "read-arrows", rows, read_stream, [[path]], 0.1)
        measure("pyarrow", "write-arrows", rows, lambda to: write_stream(table, rewound(to)), [[BytesIO()]], 0.1)
        measure_tfrecord(frame, out / f"{rows}.tfrecord")
        matrix = np.fromfile(data / "census.f32", np.float32).reshape(len(whole), -1)[:rows]
        np.save(out / f"{rows}.npy", matrix)
        measure("numpy", "write-npy", rows, np.save, [[out / "scratch.npy", matrix]], 0.1)
        measure("numpy-synced", "write-npy", rows, save_safely, [[out / "scratch.npy", matrix]], 0.1)


main(Path(sys.argv[1]), Path(sys.argv[2]))
