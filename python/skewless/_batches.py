"""Recognises the form of a batch. Each becomes a list of rows, a table of named columns, or text."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from skewless._arrays import arrow_of, column_of, library_of, pandas_column
from skewless._errors import DataError, UsageError
from skewless._records import Record
from skewless._tables import ArrowTable, Table, columns, names_of
from skewless._texts import Text
from skewless._values import explain

Prepared: TypeAlias = list[Any] | Table | Text
_Inputs: TypeAlias = Callable[[], list[Record]]
_Reader: TypeAlias = Callable[[Any, _Inputs], Prepared]

_SCALARS = frozenset({str, float, int, bool, type(None), list, dict})
_MOST_CLASSES = 256
_readers: dict[type, _Reader] = {}


def prepare(batch: Any, inputs: _Inputs = list) -> Prepared:
    """The inputs are those of the pipeline, if there is one. They are asked for only to place values with no name."""
    reader = _readers.get(type(batch))
    if reader is None:
        if len(_readers) > _MOST_CLASSES:
            _readers.clear()
        reader = _readers[type(batch)] = _reader_of(batch)
    return reader(batch, inputs)


def _reader_of(batch: Any) -> _Reader:
    library = library_of(batch)
    if isinstance(batch, (Table, Text)):
        return lambda prepared, _: prepared
    if isinstance(batch, Mapping):
        return _read_mapping
    if isinstance(batch, (list, tuple)) and not hasattr(batch, "_asdict"):
        return _read_sequence
    if library in ("pandas", "polars") and hasattr(type(batch), "dtype"):
        return _read_series
    if library == "pandas" and hasattr(batch, "columns"):
        return _read_pandas
    if library == "polars" and hasattr(batch, "get_columns"):
        return _read_polars
    if hasattr(batch, "__arrow_c_stream__") or hasattr(batch, "__arrow_c_array__"):
        return _read_arrow
    if hasattr(batch, "toarray"):
        return lambda sparse, inputs: _read_array(sparse.toarray(), inputs)
    if hasattr(batch, "__array__") and not isinstance(batch, type):
        return _read_array
    if isinstance(explain(batch)[1], dict):
        return lambda row, _: [row]
    raise UsageError(
        "a batch is a data frame, an Arrow table, a NumPy array, a list of dicts or one dict, "
        f"but this is of the type {type(batch).__name__}.{_hint_for(batch)}"
    )


def _hint_for(batch: Any) -> str:
    if isinstance(batch, (str, bytes)) or hasattr(batch, "__fspath__"):
        return " For a file or its contents, use skewless.csv or skewless.jsonl."
    return " Call collect() first." if hasattr(batch, "collect") else ""


def _read_mapping(batch: Mapping[str, Any], inputs: _Inputs) -> Prepared:
    for values in batch.values():
        if type(values) in _SCALARS or not hasattr(values, "__array__") or getattr(values, "ndim", 1) == 0:
            return _as_rows([batch], inputs())
    return columns(batch) if batch else [batch]


def _read_sequence(batch: Any, inputs: _Inputs) -> Prepared:
    if not batch or type(batch[0]) not in (str, bytes, list, tuple, np.ndarray):
        return _as_rows(batch if type(batch) is list else list(batch), inputs())
    if isinstance(batch[0], (str, bytes)) or not _go_by_place(inputs()):
        return columns({_sole_input(inputs()).column: batch})
    widths = {len(row) if isinstance(row, (list, tuple, np.ndarray)) else None for row in batch}
    if len(widths) > 1:
        raise DataError("the rows are lists, but not all of one length")
    return columns({f"x{place}": cells for place, cells in enumerate(zip(*batch, strict=True))})


def _as_rows(rows: list[Any], inputs: list[Record]) -> list[Any]:
    """A pipeline that only reads one dictionary, as that of a DictVectorizer does, also takes bare dictionaries."""
    if len(inputs) != 2 or inputs[0]["column"] != inputs[1]["column"] or not inputs[0]["list"]:
        return rows
    key = inputs[0]["column"]
    if inputs[0]["type"] == inputs[1]["type"] or not all(isinstance(row, Mapping) and key not in row for row in rows):
        return rows
    return [{key: row} for row in rows]


def _read_pandas(frame: Any, _: _Inputs) -> Table:
    # Taking each column as a Series would cost more than transforming a hundred rows.
    return Table(names_of(frame.columns.tolist()), frame._get_column_array, len(frame), pandas_column)


def _read_polars(frame: Any, inputs: _Inputs) -> Table:
    table = _read_arrow(frame, inputs)
    # Polars exports a column of Python objects as their addresses, eight bytes each.
    if table.arrow is not None and b"w:8\0" in (table.arrow.formats() or b""):
        return Table(frame.columns, frame.to_series, len(frame), column_of)
    return table


def _read_arrow(source: Any, inputs: _Inputs) -> Table:
    arrow = arrow_of(source)
    assert arrow is not None
    names = arrow.names()
    if names is None:
        return Table([_sole_input(inputs()).column], lambda _: arrow, len(arrow), lambda column: column)
    return ArrowTable(arrow, names)


def _read_series(series: Any, inputs: _Inputs) -> Prepared:
    labels = getattr(series, "index", None)
    if labels is not None and labels.dtype.kind == "O" and any(given.column in labels for given in inputs()):
        return [series]  # it is one row of a frame
    has_name = isinstance(series.name, str) and series.name != ""
    return columns({series.name if has_name else _sole_input(inputs()).column: series})


def _read_array(given: Any, inputs: _Inputs) -> Table:
    array = given if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    if array.ndim == 0:
        raise UsageError("a batch is an array of rows, but this has no dimension")
    if array.dtype.names:
        return columns({name: array[name] for name in array.dtype.names})
    if array.ndim == 2 and _go_by_place(inputs()):
        return Table(names_of(range(array.shape[1])), array.T.__getitem__, len(array), column_of)
    sole = _sole_input(inputs())
    is_one_column = array.shape[1:] == (1,) and sole.get("width") == 1
    return columns({sole.column: array[:, 0] if is_one_column else array})


def _go_by_place(inputs: list[Record]) -> bool:
    """Reports whether the inputs are x0, x1 and so on, as those of a model that was fitted on an array are."""
    return all(given.column.removeprefix("x").isdigit() for given in inputs)


def _sole_input(inputs: list[Record]) -> Record:
    if len(inputs) != 1:
        raise UsageError("the batch's values have no names. Give a data frame, dicts, or skewless.columns(…).")
    return inputs[0]


def open_envelope(batch: Any, envelope: str) -> Any:
    """Returns the rows that a request holds under a key."""
    if isinstance(batch, Text):
        return Text(batch.contents, batch.options | {"envelope": envelope})
    if not isinstance(batch, Mapping):
        raise UsageError(f"an envelope is a key of a dict or of JSON, but the batch is a {type(batch).__name__}")
    if envelope not in batch:
        raise DataError(f'the request has no "{envelope}". Its keys are {", ".join(map(repr, batch)) or "none"}.')
    rows = batch[envelope]
    if not isinstance(rows, (Mapping, list, tuple)):
        raise DataError(f'"{envelope}" is of the type {type(rows).__name__}, expected a list of dicts or one dict')
    return [rows] if isinstance(rows, Mapping) else list(rows)
