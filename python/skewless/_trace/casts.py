"""NumPy's and pandas's types as kinds of value, and conversions between kinds."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from skewless._trace.recording import not_understood
from skewless._trace.values import (
    FLOATS,
    NUMBERS,
    Kind,
    Value,
    all_of,
    binary,
    call,
    coalesce,
    constant,
    is_missing,
    is_present,
    largest,
    require,
    unsupported,
    where,
)

_KINDS_OF_CELLS: dict[str, Kind] = {
    "string": "text",
    "empty": "text",
    "boolean": "bool",
    "integer": "int",
    "floating": "float64",
    "mixed-integer-float": "float64",
    "datetime": "time",
    "date": "time",
}


def kind_of_dtype(dtype: Any) -> Kind | None:
    """Returns None for a type that does not say what its cells are."""
    if isinstance(dtype, pd.StringDtype):
        return "text"
    code = getattr(dtype, "kind", "O")
    if code == "f":
        if dtype.itemsize not in (4, 8):
            not_understood(f"the type {dtype}")
        return "float32" if dtype.itemsize == 4 else "float64"
    kinds: dict[str, Kind] = {"b": "bool", "i": "int", "u": "int", "U": "text", "M": "time", "m": "duration"}
    return kinds.get(code)


def kind_of_column(column: Any) -> Kind | None:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "text" if isinstance(dtype.categories, pd.IntervalIndex) else kind_of_column(dtype.categories)
    present = np.asarray(column, dtype=object)[~np.asarray(pd.isna(column))] if dtype == np.dtype(object) else column
    return kind_of_dtype(dtype) or _KINDS_OF_CELLS.get(pd.api.types.infer_dtype(present))


def is_nullable(dtype: Any) -> bool:
    """Reports whether a type's missing value is pd.NA, which makes a comparison missing and not false."""
    return getattr(dtype, "na_value", None) is pd.NA


def as_number(value: Value, kind: Kind) -> Value:
    """Converts between kinds of number, and cuts off a fraction. A missing value stays so."""
    if value.kind in (kind, "gap", "refused"):
        return value
    if value.kind not in NUMBERS:
        unsupported(f"a conversion to {kind}", value)
    if kind == "bool":
        return binary("bool", value, "!=", 0)
    if value.is_constant:
        return constant({"int": int, "float32": np.float32, "float64": float}[kind](value.detail))
    return call(kind, kind, value, total=kind != "int" or value.kind == "bool")


def widened(value: Value, dtype: Any) -> Value:
    """Gives a number the type that the real operation gave it. A float stays one: it may be missing or infinite."""
    kind = kind_of_dtype(dtype)
    if value.kind not in NUMBERS or kind not in NUMBERS or kind is None:
        return value
    if kind in FLOATS or NUMBERS.index(kind) > NUMBERS.index(value.kind):
        return as_number(value, kind)
    return value


def wrapped(value: Value, dtype: Any) -> Value:
    """Keeps the bits of an integer that a narrow type has room for."""
    if value.kind != "int" or getattr(dtype, "kind", "") not in ("i", "u"):
        return value
    if dtype.itemsize == 8:
        if dtype.kind == "u":
            require(binary("bool", value, ">=", 0), "an unsigned integer passes 2^63")
        return value
    size = 2 ** (8 * dtype.itemsize)
    if dtype.kind == "i" and largest(value) < size // 2:
        return value
    if dtype.kind == "u":
        return binary("int", value, "%", size)
    return binary("int", binary("int", binary("int", value, "+", size // 2), "%", size), "-", size // 2)


def truth(value: Value) -> Value:
    """Gives Python's truth, in which NaN is true."""
    if value.kind == "bool" and value.form == "input":
        require(is_present(value), "a missing condition is true if it is NaN, and false if it is None")
    if value.kind == "text":
        return coalesce(binary("bool", value, "!=", ""), True)
    if value.kind == "duration":
        return coalesce(binary("bool", value, "!=", 0), True)
    return coalesce(as_number(value, "bool"), True)


def as_text(value: Value) -> Value:
    """Gives what Python's str does for a value that is present."""
    if value.kind in ("text", "gap"):
        return value
    if value.is_constant and value.kind in NUMBERS:
        return constant(str(value.detail))
    if value.kind == "bool":
        return where(value, "True", "False")
    if value.kind not in ("int", "float64"):
        unsupported("the text", value)
    return call("text", "string", value)


def parsed(text: Value, kind: Kind) -> Value:
    return call(kind, kind, text, total=False)


def spells_nan(text: Value) -> Value:
    return binary("bool", call("text", "lower", call("text", "trim", text)), "==", "nan")


def cast(value: Value, dtype: Any) -> Value:
    """Does what `astype` does with a value that is present. A row on which that raises becomes invalid."""
    kind = kind_of_dtype(dtype)
    if kind is None or value.kind in ("gap", "refused"):
        return value
    if kind == "text":
        return as_text(value)
    if kind == "bool":
        return where(is_missing(value), None, truth(value))
    if kind not in NUMBERS:
        return value if value.kind == kind else unsupported(f"a conversion to {dtype}", value)
    if value.kind == "text":
        number = parsed(value, kind)
        is_gap = is_missing(value) if kind == "int" else coalesce(spells_nan(value), True)
        require(binary("bool", is_present(number), "or", is_gap), "text that is no number is converted to one")
        return wrapped(number, dtype)
    number = as_number(value, kind)
    if kind == "int" and value.kind in FLOATS:
        limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        size = as_number(value, "float64")
        fits = all_of([binary("bool", size, ">", limits.min - 1.0), binary("bool", size, "<", limits.max + 1.0)])
        require(fits, "a number does not fit its integer type")
        return number
    return number if value.kind == "bool" else wrapped(number, dtype)
