"""Reads the columns and cells of a sample, whichever library holds it."""

import math
from collections.abc import Mapping
from typing import Any

from skewless._export.plain import Json

Columns = dict[str, list[Any]]


def values_of(column: Any) -> list[Any]:
    """Returns the cells of a series, an array, a tensor or a list."""
    if hasattr(column, "numpy"):
        column = column.numpy()
    return list(column.tolist() if hasattr(column, "tolist") else column)


def columns_of(sample: Any) -> Columns | None:
    """Returns the columns of a data frame or of a dictionary, and None for anything that has no names."""
    names = sample.keys() if isinstance(sample, Mapping) else getattr(sample, "columns", None)
    if names is None:
        return None
    return {name: values_of(sample[name]) for name in names}


def flatten(cell: Any) -> list[Any]:
    """Returns the values of a cell, however deeply they are nested. None has no values."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, (list, tuple)):
        return [value for item in cell for value in flatten(item)]
    return [] if cell is None else [cell]


def rows_of(columns: Mapping[str, list[Any]]) -> list[Json]:
    """Returns an object for each row."""
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def is_nan(cell: Any) -> bool:
    """Reports whether a cell is NaN, or pandas's NA or NaT."""
    if isinstance(cell, float):
        return math.isnan(cell)
    return type(cell).__name__ in ("NAType", "NaTType")
