"""Says what a sample shows of the types of its columns."""

import datetime
import decimal
from typing import Any

from skewless._export.plain import Json, plain
from skewless._export.tables import is_nan, values_of

# Arithmetic in these types differs from that in int64 and float32.
_NARROW_DTYPES = ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "float16")
# The names of these types of pandas and polars start so.
_TEXT_DTYPES = ("str", "categorical", "enum")
# A column has the first of these types that one of its values has.
_TYPES: list[tuple[Any, str]] = [
    (dict, "dictionary"),
    (str, "string"),
    ((float, decimal.Decimal), "float64"),
    (bool, "bool"),
    (int, "int64"),
    (datetime.date, "timestamp"),
]


def describe_columns(columns: dict[str, Any], is_polars: bool) -> Json:
    """Returns the keys of a description that are about its columns."""
    dtypes = {name: _dtype_of(column) for name, column in columns.items()}
    types = {name: type_of(column) for name, column in columns.items()}
    categories = {name: column.cat.categories for name, column in columns.items() if dtypes[name] == "category"}
    spellings = {name: _other_spellings(column) for name, column in columns.items() if types[name] == "string"}

    def holds_none(name: str) -> bool:
        if is_polars:  # It hands a null over as NaN among numbers, and as None among anything else.
            return types[name] in ("string", "bool")
        return dtypes[name] == "object" and any(cell is None for cell in values_of(columns[name]))

    return {
        "types": {name: kind for name, kind in types.items() if kind},
        "dtypes": {name: dtype for name, dtype in dtypes.items() if dtype in _NARROW_DTYPES},
        "holds_none": [name for name in columns if holds_none(name)],
        "categories": plain(categories),
        "spellings": {name: others for name, others in spellings.items() if others} or None,
        "frame": "polars" if is_polars else None,
    }


def type_of(column: Any) -> str | None:
    """Returns the type of the input that reads a column, or None if the column does not show it."""
    dtype = _dtype_of(column)
    values = _values_in(column)
    if values and hasattr(values[0], "__len__") and not isinstance(values[0], (str, dict)):
        return "string[]"
    # pandas reads any column that has only gaps as float64, so that says nothing.
    if dtype == "float32" or dtype == "float64" and values:
        return dtype
    kinds = {type(plain(value) if hasattr(value, "dtype") else value) for value in values}
    for base, name in _TYPES:
        if any(issubclass(kind, base) for kind in kinds):
            return name
    if dtype.startswith(_TEXT_DTYPES) or any(kind.__name__ in ("Interval", "Period") for kind in kinds):
        return "string"
    return "timestamp" if dtype.startswith("datetime") else None


def _dtype_of(column: Any) -> str:
    return str(getattr(column, "dtype", "object")).lower()


def _values_in(column: Any) -> list[Any]:
    """Returns the values that a column is known to take, which a small sample of a category column may all lack."""
    if _dtype_of(column) == "category":
        return values_of(column.cat.categories)
    return [cell for cell in values_of(column) if cell is not None and not is_nan(cell)]


def _other_spellings(column: Any) -> dict[str, str]:
    """Returns, for each of pandas's bins that the column prints differently, its spelling in a description."""
    bins = [value for value in _values_in(column) if type(value).__name__ == "Interval"]
    return {str(interval): plain(interval) for interval in bins if str(interval) != plain(interval)}
