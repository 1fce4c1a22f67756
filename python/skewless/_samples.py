"""Makes more rows of the same kind as a user's sample, so that a live object takes them as it took the sample."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from skewless._arrays import library_of

Changes = Mapping[str, list[Any]]
"""New values by column, one for each row. None is a gap."""


class Sample(Protocol):
    def __len__(self) -> int: ...

    def column(self, name: str) -> Sequence[Any] | None:
        """Returns the values that a pipeline's input of that name reads, or None if there are none."""

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        """Returns those rows with some of their values changed."""


def sample_of(given: Any, columns: list[str]) -> Sample:
    """Wraps a sample. The columns are those that its pipeline reads."""
    library = library_of(given)
    if library == "pandas":
        return _PandasFrame(given) if hasattr(given, "columns") else _PandasSeries(given)
    if library == "polars" and hasattr(given, "columns"):
        return _PolarsFrame(given)
    if isinstance(given, Mapping):
        return _Columns(given)
    first = given[0]
    if isinstance(first, Mapping) and any(name in row for row in given for name in columns):
        return _Rows(given)
    is_matrix = np.ndim(first) == 1 and all(name.removeprefix("x").isdigit() for name in columns)
    return _Matrix(given) if is_matrix else _Values(given)


def is_gap(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or isinstance(value, float) and value != value


def _listed(values: Any) -> list[Any]:
    values = values.numpy() if hasattr(values, "numpy") else values
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _with_nan(values: list[Any]) -> list[Any]:
    return [np.nan if value is None else value for value in values]


def _pandas_like(column: Any, values: list[Any]) -> Any:
    """Keeps a column's type, unless it cannot hold the values. It then becomes what pandas would have read."""
    pandas = import_module("pandas")
    dtype = column.dtype
    if dtype.name == "category":
        new = [value for value in dict.fromkeys(values) if value is not None and value not in dtype.categories]
        dtype = pandas.CategoricalDtype([*dtype.categories, *new], dtype.ordered) if new else dtype
    elif isinstance(dtype, np.dtype) and dtype.kind in "iub" and None in values:
        dtype = object if dtype.kind == "b" else float
    return pandas.Series(_with_nan(values) if isinstance(dtype, np.dtype) else values, dtype=dtype, name=column.name)


class _PandasFrame:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self._labels = {label if isinstance(label, str) else f"x{i}": label for i, label in enumerate(frame.columns)}

    def __len__(self) -> int:
        return len(self._frame)

    def column(self, name: str) -> list[Any] | None:
        return self._frame[self._labels[name]].tolist() if name in self._labels else None

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        rows = self._frame.iloc[indexes].reset_index(drop=True)
        for name, values in changes.items():
            rows[self._labels[name]] = _pandas_like(rows[self._labels[name]], values)
        return rows


class _PolarsFrame:
    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return len(self._frame)

    def column(self, name: str) -> list[Any] | None:
        return self._frame[name].to_list() if name in self._frame.columns else None

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        series = import_module("polars").Series
        changed = [series(name, values, self._frame.schema[name]) for name, values in changes.items()]
        return self._frame[indexes].with_columns(changed)


class _Values:
    """One column with no name, such as texts."""

    def __init__(self, values: Any) -> None:
        self._given = values
        self._values = _listed(values)

    def __len__(self) -> int:
        return len(self._values)

    def column(self, name: str) -> list[Any]:
        return self._values

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        return self._like_given(next(iter(changes.values()), [self._values[index] for index in indexes]))

    def _like_given(self, values: list[Any]) -> Any:
        if not isinstance(self._given, np.ndarray):
            return _with_nan(values)
        kind = self._given.dtype.kind
        dtype = object if kind in "US" else float if kind in "iub" and None in values else self._given.dtype
        return np.array(_with_nan(values), dtype)


class _PandasSeries(_Values):
    def _like_given(self, values: list[Any]) -> Any:
        return _pandas_like(self._given, values)


class _Columns:
    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = {name: _Values(values) for name, values in columns.items()}

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def column(self, name: str) -> list[Any] | None:
        return self._columns[name].column(name) if name in self._columns else None

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        return {
            name: column.rows(indexes, {name: changes[name]} if name in changes else {})
            for name, column in self._columns.items()
        }


class _Rows:
    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def column(self, name: str) -> list[Any]:
        return [row.get(name) for row in self._rows]

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        return [
            {**self._rows[index], **{name: values[place] for name, values in changes.items()}}
            for place, index in enumerate(indexes)
        ]


class _Matrix:
    def __init__(self, matrix: Any) -> None:
        self._matrix = np.asarray(matrix, getattr(matrix, "dtype", object))

    def __len__(self) -> int:
        return len(self._matrix)

    def column(self, name: str) -> list[Any]:
        return list(self._matrix[:, int(name[1:])].tolist())

    def rows(self, indexes: list[int], changes: Changes) -> Any:
        rows = self._matrix[indexes]
        if rows.dtype.kind in "US":
            rows = rows.astype(object)
        elif rows.dtype.kind in "iub" and any(None in values for values in changes.values()):
            rows = rows.astype(float)
        for name, values in changes.items():
            rows[:, int(name[1:])] = _with_nan(values)
        return rows
