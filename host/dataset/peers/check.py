"""Compares what host/dataset reads and writes with pyarrow, polars, DuckDB, pandas, NumPy and TensorFlow.

Usage: check.py CONVERTER [DATA_DIRECTORY]
"""

import csv
import json
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf
from writers import parquet_files

Row = dict[str, Any]
Outcome = tuple[str, bool]


def convert(source: Path, target: Path, *column: str) -> list[Row]:
    done = subprocess.run([sys.argv[1], source, target, *column], stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def stream(path: Path) -> Any:
    return pa.ipc.open_stream(path).read_all()


def same_column(ours: Any, theirs: Any) -> bool:
    if pa.types.is_duration(theirs.type):
        return bool(ours.to_pylist() == [None if span is None else span.total_seconds() for span in theirs.to_pylist()])
    if pa.types.is_map(theirs.type):
        entries = [row and [tuple(entry.values()) for entry in row] for row in ours.to_pylist()]
        return bool(entries == theirs.to_pylist())
    if pa.types.is_nested(theirs.type) and ours.to_pylist() == theirs.to_pylist():
        return True
    ours = ours.cast(theirs.type) if ours.type != theirs.type else ours
    return bool(ours.equals(theirs)) or repr(ours.to_pylist()) == repr(theirs.to_pylist())


def examples(path: Path) -> list[Row]:
    """Reads tf.Examples, with floats as their bits."""
    rows = []
    for record in tf.data.TFRecordDataset(str(path), "GZIP" if path.read_bytes()[:2] == b"\x1f\x8b" else ""):
        row: Row = {}
        for name, feature in tf.train.Example.FromString(record.numpy()).features.feature.items():
            kind = feature.WhichOneof("kind")
            row[name] = kind and [plain(value) for value in getattr(feature, kind).value]
        rows.append(row)
    return rows


def plain(value: Any) -> Any:
    if isinstance(value, float):
        return struct.unpack("<I", struct.pack("<f", value))[0]
    return value.decode() if isinstance(value, bytes) else value


def check_table(path: Path, want: Any, scratch: Path) -> Iterator[Outcome]:
    for name in want.column_names:
        if name == "wide":  # It is read as two columns, which the Go tests check.
            continue
        convert(path, scratch / "out.arrows", name)
        yield f"{path}: {name}", same_column(stream(scratch / "out.arrows")[name], want[name])


def check_reading(data: Path, scratch: Path) -> Iterator[Outcome]:
    for path in sorted(data.rglob("*")):
        if path.suffix == ".parquet":
            yield from check_table(path, pq.read_table(path), scratch)
        elif path.suffix in (".arrow_file", ".stream"):
            yield from check_table(path, stream(path.with_suffix(".stream")), scratch)
        elif "tfrecord" in path.name or "recordio" in path.name:
            yield str(path), convert(path, scratch / "out.jsonl") == examples(path)
        elif path.suffix == ".csv" or path.name.endswith("_sample.txt"):
            with path.open(newline="", encoding="utf-8") as text:
                want = [{k.strip(): v.strip() for k, v in row.items() if v.strip()} for row in csv.DictReader(text)]
            rows = convert(path, scratch / "out.jsonl")
            yield str(path), [{k: v.strip() for k, v in row.items() if v.strip()} for row in rows] == want


def generated() -> Any:
    """A table with a column of each kind that a pipeline makes, and gaps."""
    rng, rows = random.Random(1), range(2500)

    def gaps(values: list[Any]) -> list[Any]:
        return [None if rng.random() < 0.2 else value for value in values]

    ids = [[rng.randrange(-(2**62), 2**62) for _ in range(rng.randrange(4))] for _ in rows]
    sparse = pa.struct([("indices", pa.list_(pa.int64())), ("values", pa.list_(pa.float32()))])
    return pa.table(
        {
            "x": pa.array(
                [[rng.choice([0, 1, rng.gauss(0, 1)]) for _ in range(99)] for _ in rows], pa.list_(pa.float32(), 99)
            ),
            "id": pa.array([rng.randrange(-999, 999) for _ in rows], pa.int32()),
            "real": gaps([rng.random() for _ in rows]),
            "ok": gaps([rng.random() < 0.5 for _ in rows]),
            "text": gaps([rng.choice(["a,b", 'say "é"', "two\nlines", " x"]) for _ in rows]),
            "key": gaps([f"{rng.getrandbits(rng.randrange(1, 99)):x}" for _ in rows]),
            "same": [7] * len(rows),
            "none": pa.nulls(len(rows), pa.string()),
            "at": pa.array(gaps([rng.randrange(2**50) for _ in rows]), pa.timestamp("us", "UTC")),
            "ids": gaps(ids),
            "words": [gaps(["w"] * len(row)) for row in ids],
            "wide": pa.array(gaps([{"indices": row, "values": [0.5] * len(row)} for row in ids]), sparse),
        }
    )


def check_writing(scratch: Path) -> Iterator[Outcome]:
    want, source = generated(), scratch / "source.arrows"
    x = np.array(want["x"].to_pylist(), np.float32)
    with pa.ipc.new_stream(source, want.schema) as writer:
        writer.write_table(want)

    def written(name: str, *column: str) -> Path:
        convert(source, scratch / name, *column)
        return scratch / name

    for name, table in {
        "pyarrow reads Parquet": pq.read_table(written("a.parquet", "-whole")),
        "pyarrow reads Arrow": pa.ipc.open_file(written("a.arrow", "-whole")).read_all(),
        "pyarrow reads a stream": stream(written("a.arrows", "-whole")),
        "polars reads Parquet": pl.read_parquet(scratch / "a.parquet").to_arrow(),
        "DuckDB reads Parquet": duckdb.read_parquet(str(scratch / "a.parquet")).to_arrow_table(),
        "polars reads Arrow": pl.read_ipc(scratch / "a.arrow").to_arrow(),
    }.items():
        yield name, table.to_pylist() == want.to_pylist()
    for name in ("a.csv", "a.csv.gz", "a.tsv"):
        frame = pd.read_csv(written(name), sep="\t" if "tsv" in name else ",", float_precision="round_trip")
        texts = [None if pd.isna(text) else text for text in frame["text"]]
        yield (
            f"pandas reads {name}",
            np.array_equal(frame.iloc[:, :99].to_numpy(np.float32), x) and texts == want["text"].to_pylist(),
        )
    for name in ("a.jsonl", "a.json.gz"):
        frame = pd.read_json(written(name), lines=name == "a.jsonl", precise_float=True)
        yield f"pandas reads {name}", np.array_equal(np.array(list(frame["x"]), np.float32), x)
    yield "NumPy reads a matrix", np.array_equal(np.load(written("x.npy", "x")), x)
    for name in ("id", "real", "at"):
        yield (
            f"NumPy reads {name}",
            np.array_equal(np.load(written("a.npy", name)), want[name].to_numpy(), equal_nan=True),
        )
    for name in ("a.tfrecord", "a.tfrecord.gz"):
        got = [(row["x"], row.get("ids"), row.get("text", [None])[0]) for row in examples(written(name))]
        yield (
            f"TensorFlow reads {name}",
            got
            == list(zip(x.view(np.uint32).tolist(), want["ids"].to_pylist(), want["text"].to_pylist(), strict=True)),
        )

    for path in parquet_files(want, scratch):
        yield from check_table(path, pq.read_table(path), scratch)
    pl.DataFrame(want).with_columns(kind=pl.col("text").cast(pl.Categorical)).write_ipc(scratch / "polars.arrow")
    yield from check_table(scratch / "polars.arrow", pa.ipc.open_file(scratch / "polars.arrow").read_all(), scratch)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = list(check_writing(Path(scratch)))
        for data in sys.argv[2:]:
            outcomes += check_reading(Path(data), Path(scratch))
    failures = [name for name, passed in outcomes if not passed]
    print(*failures, f"{len(outcomes) - len(failures)} of {len(outcomes)} checks passed", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
