"""Has pyarrow, pandas, polars and DuckDB write one table as Parquet, with each of their options."""

import datetime as dt
import random
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

INTEGERS = ["id", "same", "tiny", "unsigned", "ids.list.element"]
TEXTS = ["text", "key", "words.list.element"]


def encoded(encoding: str, columns: list[str]) -> dict[str, Any]:
    return {"use_dictionary": False, "column_encoding": dict.fromkeys(columns, encoding)}


PYARROW: list[dict[str, Any]] = [
    *({"compression": codec} for codec in ("none", "snappy", "gzip", "brotli", "lz4", "zstd")),
    *({"version": version, "allow_truncated_timestamps": True} for version in ("1.0", "2.4")),
    {"use_dictionary": False},
    {"dictionary_pagesize_limit": 500},
    encoded("DELTA_BINARY_PACKED", INTEGERS),
    encoded("DELTA_LENGTH_BYTE_ARRAY", TEXTS),
    encoded("DELTA_BYTE_ARRAY", [*TEXTS, "amount"]),
    encoded("BYTE_STREAM_SPLIT", [*INTEGERS, "real", "x.list.element", "amount"]),
    encoded("RLE", ["ok"]),
    {"use_deprecated_int96_timestamps": True},
    {"flavor": "spark"},
    {"coerce_timestamps": "ms", "allow_truncated_timestamps": True},
    {"use_compliant_nested_type": False},
    {"store_schema": False},
    {"store_decimal_as_integer": True},
    {"write_statistics": False},
    {"write_page_index": True, "write_page_checksum": True},
    {"use_content_defined_chunking": True},
]

POLARS: list[dict[str, Any]] = [
    *({"compression": codec} for codec in ("uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd")),
    {"statistics": "full", "row_group_size": 700, "data_page_size": 900},
    {"statistics": False},
]

DUCKDB = [
    *(f"COMPRESSION {codec}" for codec in ("uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd")),
    "PARQUET_VERSION V2",
    "PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 0",
    "ROW_GROUP_SIZE 2048, FIELD_IDS 'auto'",
]


def with_more_types(table: Any) -> Any:
    """Adds columns of types that are read but never written."""
    rng = random.Random(2)
    item = pa.struct([("price", pa.float64()), ("tags", pa.list_(pa.string()))])
    items = [None, {"price": None, "tags": None}, {"price": 2.5, "tags": ["a", None]}, {"price": 1, "tags": []}]
    choices: dict[str, tuple[Any, list[Any]]] = {
        "tiny": (pa.int8(), [-128, 5]),
        "unsigned": (pa.uint64(), [2**64 - 1, 5]),
        "amount": (pa.decimal128(9, 2), [Decimal("-1.25"), Decimal("9999999.99")]),
        "day": (pa.date32(), [dt.date(1969, 1, 1), dt.date(2024, 2, 29)]),
        "bytes": (pa.binary(), [b"", b"\xff" * 40]),
        "item": (item, items),
        "cart": (pa.list_(item), [[], items, items[2:]]),
        "grid": (pa.list_(pa.list_(pa.int32())), [[], [[]], [None, [1, None], [2]]]),
    }
    for name, (kind, values) in choices.items():
        table = table.append_column(name, pa.array(rng.choices([None, *values], k=len(table)), kind))
    return table


def parquet_files(table: Any, scratch: Path) -> Iterator[Path]:
    table = with_more_types(table)
    for number, options in enumerate(PYARROW):
        for pages in ("1.0", "2.0"):
            path = scratch / f"pyarrow-{number}-pages-{pages}.parquet"
            sizes = {"row_group_size": 1700, "data_page_size": 900, "write_batch_size": 333}
            pq.write_table(table, path, data_page_version=pages, **sizes, **options)
            yield path

    path = scratch / "pandas.parquet"
    table.to_pandas().astype({"text": "category"}).to_parquet(path)
    yield path

    frame = pl.DataFrame(table).with_columns(
        kind=pl.col("text").cast(pl.Categorical), span=pl.duration(milliseconds="id"), nothing=None
    )
    for number, options in enumerate(POLARS):
        path = scratch / f"polars-{number}.parquet"
        frame.write_parquet(path, **options)
        yield path

    database = duckdb.connect()
    database.register("source", table)
    for number, clause in enumerate(DUCKDB):
        path = scratch / f"duckdb-{number}.parquet"
        database.sql(f"COPY (SELECT *, MAP {{'k': id}} AS pairs FROM source) TO '{path}' ({clause})")
        yield path
