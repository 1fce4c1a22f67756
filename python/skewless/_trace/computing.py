"""The operators and methods that arrays, series and frames have in common."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, tables, times
from skewless._trace.casts import as_text, cast, is_nullable, kind_of_dtype, truth
from skewless._trace.recording import across_rows, assuming, current, no_options, not_understood
from skewless._trace.standin import (
    CALLS,
    StandIn,
    column_of,
    dtypes_of,
    elementwise,
    on_twins,
    real,
    refuse_by_name,
    with_real_gaps,
    wrap,
)
from skewless._trace.summaries import Summary, Tally
from skewless._trace.values import Value, coalesce, constant, is_present, require, where

UFUNCS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide"},
    **{"mod": "remainder", "pow": "power", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"},
}
"""By the name of the operator."""
COMPARISONS = dict(zip(("eq", "ne", "lt", "le", "gt", "ge"), numeric.COMPARISONS, strict=True))
SIGNS = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}


def apply_ufunc(name: str, result: Any, *operands: Any, down: bool = False) -> Any:
    """Makes the stand-in for a ufunc's real result."""
    in_pandas = not isinstance(result, np.ndarray)
    if name in numeric.COMPARISONS and name not in ("equal", "not_equal"):
        operands = _ranked(operands)
    return elementwise(
        result, lambda dtype, *row: numeric.ufunc(name, row, dtype, in_pandas=in_pandas), *operands, down=down
    )


def _ranked(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """An ordered category compares by its place in the list, not by its label."""
    dtypes = [d for x in operands if isinstance(x, StandIn) for d in dtypes_of(x.twin)]
    categories = next((d.categories for d in dtypes if isinstance(d, pd.CategoricalDtype)), None)
    if categories is None:
        return operands
    return tuple(x.cat.codes.where(x.notna()) if isinstance(x, StandIn) else categories.get_loc(x) for x in operands)


def as_mask(dtype: Any, value: Value) -> Value:
    """Gives the condition by which a column of that real type picks rows."""
    if not is_nullable(dtype):
        require(is_present(value), "a mask has a missing value")
    return coalesce(value, False) if value.kind == "bool" else truth(value)


def is_along_a_row(source: StandIn, axis: Any) -> bool:
    return source.ndim == 2 and axis in (1, -1, "columns")


def reduce_rows(name: str, source: StandIn, axis: Any, result: Callable[[], Any], **options: Any) -> Any:
    """Reduces along an axis. Down the rows, that gives a summary of the batch."""
    axis = {"columns": 1, "index": 0, "rows": 0}.get(axis, axis)
    if not isinstance(axis, int) or axis % source.ndim == 0:
        values = source.columns_values
        if name in ("any", "all", "sum") and source.only is None and all(value.kind == "bool" for value in values):
            return Tally.of(name, values, by_column=source.ndim > 1 and axis is not None)
        return Summary(f"{name} over a column")
    twin = result()
    places = np.moveaxis(np.arange(len(source.slots)).reshape(1, *source.twin.shape[1:]), axis, -1)
    groups = [[source.slots[place].value for place in group] for group in places.reshape(-1, places.shape[-1])]
    with assuming(source.only):
        return wrap(twin, [numeric.reduced(name, group, twin.dtype, **options) for group in groups], source.only)


def converted(source: StandIn, result: Any, function: Callable[[Any, int], Any]) -> Any:
    """Makes the stand-in for a change of type. The function makes that change to a column, given its place."""
    values = []
    with assuming(source.only):
        for place, (value, dtype) in enumerate(zip(source.columns_values, dtypes_of(result), strict=True)):
            column = column_of(source.twin, place)
            made = _converted_value(value, column, column_of(result, place), dtype)
            if kind_of_dtype(dtype) not in ("float32", "float64", "time"):
                made = with_real_gaps(value, made, column, lambda pair, place=place: function(pair, place))  # type: ignore[misc]
            values.append(made)
    return wrap(result, values, source.only)


def _converted_value(value: Value, before: Any, after: Any, dtype: Any) -> Value:
    kind = kind_of_dtype(dtype)
    if dtype == np.dtype(object) and pd.api.types.infer_dtype(after) == "string":
        kind = "text"  # This is how pandas 2 holds the result of astype(str).
    if kind == "text" and isinstance(getattr(before.dtype, "categories", None), pd.IntervalIndex):
        return tables.look_up(value, ((interval, str(interval)) for interval in before.dtype.categories))
    if value.kind in ("time", "duration") and kind == "int":
        return times.since_1970(value, getattr(before.dtype, "unit", None) or np.datetime_data(before.dtype)[0])
    if value.kind == "time" and kind == "text" and before.dtype == np.dtype(object):
        if not isinstance(next(iter(before[pd.notna(before)])), pd.Timestamp):
            return times.formatted(value, "%Y-%m-%d")
    if kind == "time" and isinstance(dtype, np.dtype):
        time = times.read_time(value, None, coerces=False) if value.kind == "text" else cast(value, dtype)
        return times.stored_as(time, np.datetime_data(dtype)[0])
    if value.kind == "duration" and kind == "duration":
        return times.stored_as(value, np.datetime_data(dtype)[0])
    return as_text(value) if kind == "text" else cast(value, dtype)


def categorized(value: Value, categories: Any) -> Value:
    """Gives a fixed list of categories to a value, which is missing if it is not among them."""
    kept = where(tables.is_in(value, categories), value, None)
    current().fixed_categories.add(kept)
    return kept


class Computing(StandIn):
    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if method != "__call__":
            across_rows(f"{name}.{method}")
        if name == "matmul":
            return inputs[0] @ inputs[1] if inputs[0] is self else across_rows("a product with the rows on the right")
        targets = options.pop("out", None)
        chosen = options.pop("where", True)
        no_options(name, **{key: value for key, value in options.items() if key != "dtype"})
        if ufunc.nout != 1:
            not_understood(f"the function {name}")
        result = apply_ufunc(name.lstrip("_").replace("true_", ""), on_twins(ufunc, *inputs, **options), *inputs)
        if targets is None:
            return result if chosen is True else not_understood(f"{name} with where but without out")
        targets[0][...] = result if chosen is True else np.where(chosen, result, targets[0])
        return targets[0]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if id(function) not in CALLS:
            refuse_by_name(function.__name__, f"np.{function.__name__}", kwargs)
        return CALLS[id(function)](function, *args, **kwargs)

    def __matmul__(self, matrix: Any) -> Any:
        if isinstance(matrix, StandIn) or self.ndim != 2:
            across_rows("a product of the data with itself")
        result = self.twin @ matrix
        weights = matrix.loc[self.twin.columns] if hasattr(matrix, "loc") and hasattr(self.twin, "loc") else matrix
        dtype = dtypes_of(result)[0]

        def weighted_sum(column: Any) -> Value:
            pairs = zip(self.columns_values, map(constant, column), strict=True)
            return numeric.fold("add", [numeric.ufunc("multiply", pair, dtype) for pair in pairs], dtype)

        return wrap(result, [weighted_sum(c) for c in np.asarray(weights).reshape(len(self.slots), -1).T], self.only)

    dot = __matmul__

    def __round__(self, decimals: int = 0) -> Any:
        return self.round(decimals)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def round(self, decimals: Any = 0) -> Any:
        def build(dtype: Any, value: Value, digits: Value) -> Value:
            return value if digits.kind == "gap" else numeric.rounded(value, digits.detail)

        return elementwise(self.twin.round(real(decimals)), build, self, decimals)

    def copy(self, *_: Any, **__: Any) -> Any:
        return self.__copy__()

    def tolist(self) -> list[Any]:
        return list(self)

    to_list = tolist


def _operator(python_name: str, ufunc: str, *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Computing, *other: Any) -> Any:
        operands = (*other, self) if reflected else (self, *other)
        result = on_twins(getattr(operator, f"__{python_name}__"), *operands)
        if other and isinstance(other[0], pd.DateOffset):
            offset = other[0] if ufunc == "add" else -other[0]
            return elementwise(result, lambda _, time: times.moved(time, offset), self)
        return apply_ufunc(ufunc, result, *operands)

    return method


def _operator_in_place(python_name: str) -> Callable[..., Any]:
    def method(self: Computing, other: Any) -> Any:
        result = getattr(self, f"__{python_name}__")(other)
        on_twins(getattr(operator, f"__i{python_name}__"), self, other)
        is_array = isinstance(self.twin, np.ndarray)
        self.overwrite([cast(v, self.twin.dtype) if is_array else v for v in result.columns_values])
        return self

    return method


for _name, _ufunc in (UFUNCS | COMPARISONS | SIGNS).items():
    setattr(Computing, f"__{_name}__", _operator(_name, _ufunc))
for _name, _ufunc in UFUNCS.items():
    setattr(Computing, f"__r{_name}__", _operator(_name, _ufunc, reflected=True))
    setattr(Computing, f"__i{_name}__", _operator_in_place(_name))
