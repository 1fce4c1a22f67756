"""The forms of a batch. Each becomes a list of rows, a table of named columns, or text."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from skewless._arrays import arrow_of, column_of, library_of, pandas_column, zone_of
from skewless._errors import DataError, UsageError
from skewless._library import bridge, dumps
from skewless._records import camel_case
from skewless._values import explain

Contents: TypeAlias = str | bytes | os.PathLike[str]


class Table:
    """Named columns. Only those that a pipeline reads are converted."""

    arrow: bridge.Arrow | None = None

    def __init__(self, names: list[str], arrays: Sequence[Any], rows: int, convert: Callable[[Any], Any]) -> None:
        self.key: Hashable = tuple(names)
        self.rows = rows
        self._names = names
        self._arrays = arrays
        self._convert = convert

    def names(self) -> list[str]:
        return self._names

    def zones(self) -> list[str]:
        return [zone_of(array) for array in self._arrays]

    def columns(self, indexes: list[int]) -> list[Any]:
        convert, arrays = self._convert, self._arrays
        return [convert(arrays[index]) for index in indexes]


class ArrowTable(Table):
    """The record batches of an Arrow stream, which has been read to its end."""

    arrow: bridge.Arrow

    def __init__(self, arrow: bridge.Arrow, names: bytes) -> None:
        self.key = self._joined_names = names
        self.rows = len(arrow)
        self.arrow = arrow

    def names(self) -> list[str]:
        return self._joined_names.decode(errors="replace").split("\0")[:-1]

    def zones(self) -> list[str]:
        formats = (self.arrow.formats() or b"").decode().split("\0")[:-1]
        return [format.partition(":")[2] if format.startswith("ts") else "" for format in formats]

    def columns(self, indexes: list[int]) -> list[Any]:
        return indexes


class WiderTable(Table):
    """A table with more columns, which replace any of the same names."""

    def __init__(self, table: Table, added: Mapping[str, Any]) -> None:
        names = table.names()
        zones = table.zones()
        kept = [index for index, name in enumerate(names) if name not in added]
        extra = columns(added)
        if extra.rows != table.rows:
            raise DataError(f"the batch has {table.rows} rows, but {next(iter(added))!r} has {extra.rows}")
        places = [(table, index) for index in kept] + [(extra, index) for index in range(len(added))]
        super().__init__([names[index] for index in kept] + list(added), places, table.rows, _column_at)
        self.arrow = table.arrow
        self._zones = [zones[index] for index in kept] + extra.zones()

    def zones(self) -> list[str]:
        return self._zones


def _column_at(place: tuple[Table, int]) -> Any:
    table, index = place
    return table.columns([index])[0]


class Text:
    """A file's contents, and the options that the core reads them with."""

    def __init__(self, contents: bytes, options: dict[str, Any]) -> None:
        self.contents = contents
        self.options = options
        self.key = dumps(options)


Prepared: TypeAlias = list[Any] | Table | Text


def columns(by_name: Mapping[str, Any]) -> Table:
    """Makes a batch of columns, each a list, an array or a Series. A bare dict of lists is one row."""
    lengths = {name: _length(name, values) for name, values in by_name.items()}
    first = next(iter(lengths), "")
    for name, length in lengths.items():
        if length != lengths[first]:
            raise DataError(f"the column {name!r} has {length} rows, but {first!r} has {lengths[first]}")
    return Table(_names(by_name), list(by_name.values()), lengths.get(first, 0), column_of)


def _length(name: str, values: Any) -> int:
    if isinstance(values, (str, bytes, Mapping)) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise DataError(f"the column {name!r} is of the type {type(values).__name__}, expected a list or an array")
    return len(values)


def _names(labels: Iterable[Any]) -> list[str]:
    """Names by their places the columns that have no text for a name, as scikit-learn does."""
    return [label if isinstance(label, str) else f"x{index}" for index, label in enumerate(labels)]


def csv(contents: Contents, **options: Any) -> Text:
    """Makes a batch of a CSV file, given as a Path or as its contents. The options are those of the command line."""
    return Text(_utf8(contents), {camel_case(name): value for name, value in options.items()} | {"format": "csv"})


def jsonl(contents: Contents) -> Text:
    """Makes a batch of JSON Lines, of an array of objects or of one object, given as a Path or as its contents."""
    return Text(_utf8(contents), {"format": "jsonl"})


def examples(messages: Iterable[bytes]) -> Text:
    """Makes a batch of serialized tf.Example messages."""
    framed = b"".join(len(message).to_bytes(4, "little") + message for message in messages)
    return Text(framed, {"format": "examples"})


def _utf8(contents: Contents) -> bytes:
    if isinstance(contents, str):
        if "\n" not in contents and os.path.isfile(contents):
            raise UsageError(f"{contents!r} is the name of a file, and not its contents. Give it as a pathlib.Path.")
        return contents.encode(errors="replace")
    data = Path(contents).read_bytes() if isinstance(contents, os.PathLike) else bytes(memoryview(contents))
    return data.decode("utf-16", "replace").encode() if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data


def prepare(batch: Any, sole_input: Callable[[], Any] = lambda: None) -> Prepared:
    """Recognises the form of a batch. Values with no name go to the pipeline's sole input, if it has but one."""
    kind = type(batch)
    reader = _readers.get(kind)
    if reader is None:
        reader = _readers[kind] = _reader_of(batch)
    return reader(batch, sole_input)


_Reader: TypeAlias = Callable[[Any, Callable[[], Any]], Prepared]
_readers: dict[type, _Reader] = {}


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
    if hasattr(batch, "__array__"):
        return _read_array
    if not isinstance(batch, type) and isinstance(explain(batch)[1], dict):
        return lambda row, _: [row]
    raise UsageError(
        "a batch is a data frame, an Arrow table, a NumPy array, a list of dicts or one dict, "
        f"but this is of the type {type(batch).__name__}.{_hint_for(batch)}"
    )


def _hint_for(batch: Any) -> str:
    if isinstance(batch, (str, bytes, os.PathLike)):
        return " For a file or its contents, use skewless.csv or skewless.jsonl."
    if hasattr(batch, "toarray"):
        return " Make a sparse matrix dense first, with toarray()."
    return " Call collect() first." if hasattr(batch, "collect") else ""


_SCALARS = frozenset({str, float, int, bool, type(None), list, dict})


def _read_mapping(batch: Mapping[str, Any], _: Any) -> Prepared:
    for values in batch.values():
        if type(values) in _SCALARS or not _is_array(values):
            return [batch]
    return columns(batch) if batch else [batch]


def _is_array(values: Any) -> bool:
    return hasattr(values, "__array__") and getattr(values, "ndim", 1) > 0


def _read_sequence(batch: Any, sole_input: Callable[[], Any]) -> Prepared:
    if batch and isinstance(batch[0], str) and sole_input() is not None:
        return columns({sole_input().column: batch})
    return batch if type(batch) is list else list(batch)


def _read_pandas(frame: Any, _: Any) -> Table:
    # Taking each column as a Series would cost more than transforming a hundred rows.
    return Table(_names(frame.columns.tolist()), _PandasArrays(frame), len(frame), pandas_column)


class _PandasArrays(Sequence[Any]):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self._array_at = frame._get_column_array

    def __len__(self) -> int:
        return len(self._frame.columns)

    def __getitem__(self, index: Any) -> Any:
        return self._array_at(index)


def _read_polars(frame: Any, sole_input: Callable[[], Any]) -> Table:
    table = _read_arrow(frame, sole_input)
    # Polars exports a column of Python objects as their addresses, eight bytes each.
    if table.arrow is not None and b"w:8\0" in (table.arrow.formats() or b""):
        return Table(frame.columns, frame.get_columns(), len(frame), column_of)
    return table


def _read_arrow(source: Any, sole_input: Callable[[], Any]) -> Table:
    try:
        arrow = arrow_of(source)
    except BufferError as error:
        raise DataError(str(error)) from None
    assert arrow is not None
    names = arrow.names()
    if names is None:
        return Table([_name_of_values(sole_input)], [arrow], len(arrow), lambda column: column)
    return ArrowTable(arrow, names)


def _read_series(series: Any, sole_input: Callable[[], Any]) -> Table:
    name = series.name
    return columns({name if isinstance(name, str) and name else _name_of_values(sole_input): series})


def _name_of_values(sole_input: Callable[[], Any]) -> str:
    if sole_input() is None:
        raise UsageError("the values have no name, and the pipeline does not have just one input. Give a data frame.")
    return str(sole_input().column)


def _read_array(given: Any, sole_input: Callable[[], Any]) -> Table:
    array = given if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    if array.ndim == 0:
        raise UsageError("a batch is an array of rows, but this has no dimension")
    if array.dtype.names:
        return columns({name: array[name] for name in array.dtype.names})
    sole = sole_input()
    if array.ndim == 2 and (sole is None or sole.column.removeprefix("x").isdigit()):
        return Table(_names(range(array.shape[1])), array.T, len(array), column_of)  # type: ignore[arg-type]
    is_one_column = array.shape[1:] == (1,) and sole.get("width") == 1 if sole else False
    return columns({_name_of_values(sole_input): array[:, 0] if is_one_column else array})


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
