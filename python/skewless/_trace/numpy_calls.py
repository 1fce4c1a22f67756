"""NumPy's functions, on stand-ins."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from skewless._trace import numeric, tables, texts
from skewless._trace.arrays import REDUCTIONS, Array, Transposed, chosen_as, lifted, reduce_array
from skewless._trace.branches import explore
from skewless._trace.casts import truth
from skewless._trace.cells import as_row_of, cell_of, flattened, value_of
from skewless._trace.computing import converted, is_along_a_row
from skewless._trace.recording import across_rows, assuming, moves_rows, no_options, not_understood
from skewless._trace.standin import (
    RowCount,
    StandIn,
    Substitute,
    Symbol,
    elementwise,
    handles,
    has_symbols,
    on_twins,
    real,
    rearranged,
    spread,
    wrap,
)
from skewless._trace.values import Value, coalesce, constant, where


def as_array(x: Any) -> Any:
    x = lifted(x)
    if isinstance(x, (list, tuple)) and has_symbols(x):
        columns = [as_array(item) for item in x]
        if any(np.ndim(real(column)) != 1 for column in columns):
            not_understood("an array of arrays with several columns")
        return Transposed(rearranged("np.array", np.column_stack, columns))
    return x.to_numpy() if isinstance(x, StandIn) and not isinstance(x, Array) else x


@handles(np.array, np.asarray, np.asanyarray, np.ascontiguousarray, np.copy, np.vstack, np.stack)
def _array(function: Any, x: Any, *args: Any, **options: Any) -> Any:
    if function in (np.vstack, np.stack):
        axis = args[0] if args else options.get("axis", 0)
        return as_array(x) if axis == 0 else _stack(function, x, axis=axis)
    no_options(function.__name__, ndmin=options.get("ndmin"))
    array = as_array(x)
    dtype = args[0] if args else options.get("dtype")
    inner = array.T if isinstance(array, Transposed) else array
    if dtype is not None and inner.dtype != real(dtype):
        inner = inner.astype(dtype)
    elif function in (np.array, np.copy):
        inner = inner.copy()
    return inner.T if isinstance(array, Transposed) else inner


@handles(np.float32, np.float64, np.int8, np.int16, np.int32, np.int64, np.uint8, np.bool_)
def _scalar_type(function: Any, x: Any) -> Any:
    return as_array(x).astype(function)


@handles(np.hstack, np.column_stack, np.concatenate)
def _stack(function: Any, arrays: Any, *args: Any, **options: Any) -> Any:
    parts = [as_array(array) for array in arrays]
    stacked = rearranged(f"np.{function.__name__}", function, parts, *args, **options)
    return elementwise(stacked.twin, chosen_as, stacked)


@handles(np.reshape, np.ravel, np.squeeze, np.expand_dims, np.append, np.insert, np.delete, np.take, np.fliplr)
@handles(np.flip, np.tile, np.repeat, np.atleast_1d)
def _move(function: Any, *args: Any, **options: Any) -> Any:
    return rearranged(f"np.{function.__name__}", function, *map(as_array, args), **options)


@handles(np.atleast_2d)
def _atleast_2d(function: Any, x: Any) -> Any:
    array = as_array(x)
    return array if array.twin.ndim > 1 else Transposed(array[:, None])


@handles(np.transpose)
def _transpose(function: Any, x: Any) -> Any:
    return as_array(x).T


@handles(np.shape, np.ndim)
def _measure(function: Any, x: Any) -> Any:
    return getattr(x, function.__name__)


class Columns(Substitute):
    """Takes the place of np.c_."""

    original = np.c_

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        return _stack(np.column_stack, parts) if has_symbols(parts) else np.c_[key]


@handles(np.zeros, np.ones, np.empty, np.full, np.zeros_like, np.ones_like, np.empty_like, np.full_like)
def _filled(function: Any, shape: Any, *args: Any, **options: Any) -> Any:
    if has_symbols([args, options]):
        not_understood(f"np.{function.__name__} filled with the data")
    function = {np.empty: np.zeros, np.empty_like: np.zeros_like}.get(function, function)
    twin = on_twins(function, shape, *args, **options)
    if isinstance(shape, tuple) and len(shape) == 2 and isinstance(shape[1], RowCount):
        return wrap(twin.T, [constant(cell) for cell in twin[:, 0]]).T
    return wrap(twin, [constant(cell) for cell in twin[:1].ravel()], shape.only if isinstance(shape, StandIn) else None)


@handles(np.where)
def _where(function: Any, condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        across_rows("np.where with only a condition", "Index by the condition itself.")
    return _select(np.select, [condition], choices[:1], choices[1], result=on_twins(function, condition, *choices))


@handles(np.select)
def _select(function: Any, condlist: Any, choicelist: Any, default: Any = 0, *, result: Any = None) -> Any:
    def build(dtype: Any, otherwise: Value, *row: Value) -> Value:
        chosen = chosen_as(dtype, otherwise)
        for condition, choice in reversed(list(zip(row[: len(condlist)], row[len(condlist) :], strict=True))):
            chosen = where(truth(condition), chosen_as(dtype, choice), chosen)
        return chosen

    result = on_twins(function, condlist, choicelist, default) if result is None else result
    return elementwise(result, build, default, *condlist, *choicelist)


@handles(np.clip)
def _clip(function: Any, x: Any, a_min: Any = None, a_max: Any = None, **options: Any) -> Any:
    low, high = options.pop("min", a_min), options.pop("max", a_max)
    no_options("np.clip", **options)
    if isinstance(x, Array):
        return x.clip(low, high)
    return x.clip(low, high, axis=1 if x.ndim == 2 and np.ndim(real(low)) + np.ndim(real(high)) else None)


@handles(np.round, np.around)
def _round(function: Any, x: Any, decimals: int = 0) -> Any:
    return x.round(decimals)


@handles(np.nan_to_num)
def _nan_to_num(function: Any, x: Any, copy: bool = True, nan: float = 0.0, **limits: Any) -> Any:
    def build(dtype: Any, value: Value) -> Value:
        if value.kind == "text" or dtype.kind == "O":
            return value
        finite = value
        if dtype.kind == "f":
            for infinity in (math.inf, -math.inf):
                replacement = function(dtype.type(infinity), **limits)
                finite = where(numeric.compare(value, "==", constant(infinity)), replacement, finite)
        return coalesce(finite, dtype.type(nan) if dtype.kind == "f" or nan == int(nan) else nan)

    result = elementwise(on_twins(function, x, nan=nan, **limits), build, x)
    if not copy:
        x[...] = result
    return result


@handles(np.isin)
def _isin(function: Any, x: Any, items: Any, invert: bool = False) -> Any:
    if has_symbols(items):
        across_rows("np.isin with a column as its list")
    listed = np.asarray(items).ravel()
    found = elementwise(function(x.twin, items), lambda _, value: tables.is_in(value, listed, gap_matches=False), x)
    return ~found if invert else found


@handles(np.isclose)
def _isclose(function: Any, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    a, b = as_array(a), as_array(b)
    return (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)


@handles(np.digitize)
def _digitize(function: Any, x: Any, bins: Any, right: bool = False) -> Any:
    if has_symbols(bins) or np.any(np.diff(bins) < 0):
        not_understood("np.digitize with edges that are not fixed and rising")

    def build(dtype: Any, value: Value) -> Value:
        return coalesce(numeric.count_passed(value, list(bins), ">" if right else ">="), len(bins))

    return elementwise(function(x.twin, bins, right), build, x)


@handles(np.searchsorted)
def _searchsorted(function: Any, a: Any, v: Any, side: str = "left") -> Any:
    return _digitize(np.digitize, v, a, right=side == "left")


@handles(np.interp)
def _interp(function: Any, x: Any, xp: Any, fp: Any) -> Any:
    if has_symbols([xp, fp]):
        across_rows("np.interp between points of the data")
    x = as_array(x).astype(float)
    xp, fp = np.asarray(xp, dtype=float), np.asarray(fp, dtype=float)
    steps = [i for i in range(len(xp) - 1) if xp[i] < xp[i + 1]]
    lines = [(fp[i + 1] - fp[i]) / (xp[i + 1] - xp[i]) * (x - xp[i]) + fp[i] for i in steps]
    return np.select([np.isnan(x), x < xp[0], *(x < xp[i + 1] for i in steps)], [np.nan, fp[0], *lines], fp[-1])


@handles(np.polyval)
def _polyval(function: Any, coefficients: Any, x: Any) -> Any:
    total = np.zeros_like(as_array(x))
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@handles(np.dot)
def _dot(function: Any, a: Any, b: Any) -> Any:
    return as_array(a) @ b if isinstance(a, StandIn) else across_rows("a product with the rows on the right")


@handles(*(getattr(np, name) for name in (*REDUCTIONS, "amin", "amax", "median", "average")))
@handles(*(getattr(np, "nan" + name) for name in ("sum", "prod", "mean", "std", "var", "min", "max", "median")))
def _reduce(function: Any, x: Any, axis: Any = None, **options: Any) -> Any:
    if "weights" in options and isinstance(x, StandIn) and is_along_a_row(x, axis):
        return as_array(x) @ np.asarray(options["weights"]) / np.sum(options["weights"])
    return reduce_array(function.__name__, function, x if isinstance(x, StandIn) else as_array(x), axis, **options)


@handles(np.count_nonzero)
def _count_nonzero(function: Any, x: Any, axis: Any = None, **options: Any) -> Any:
    return (as_array(x) != 0).sum(axis, **options)


@handles(np.ptp)
def _ptp(function: Any, x: Any, axis: Any = None, **options: Any) -> Any:
    return as_array(x).max(axis, **options) - as_array(x).min(axis, **options)


@handles(np.linalg.norm)
def _norm(function: Any, x: Any, ord: Any = None, axis: Any = None, **options: Any) -> Any:
    sizes = abs(as_array(x) * 1.0)
    if ord in (None, 2):
        return np.sqrt((sizes * sizes).sum(axis, **options))
    if ord not in (1, np.inf):
        not_understood(f"the norm of order {ord!r}")
    return sizes.sum(axis, **options) if ord == 1 else sizes.max(axis, **options)


@handles(np.hsplit, np.split)
def _split(function: Any, x: Any, sections: Any, axis: int = 0) -> Any:
    x = as_array(x)
    if not is_along_a_row(x, 1 if function is np.hsplit else axis):
        moves_rows("np.split")
    return [x[:, places] for places in np.split(np.arange(x.shape[1]), sections)]


@handles(np.char.lower, np.char.upper, np.char.strip, np.char.replace)
def _text_method(function: Any, x: Any, *args: Any) -> Any:
    method = texts.METHODS[function.__name__]
    return elementwise(function(as_array(x).twin, *args), lambda _, text: method(text, *args), x)


@handles(np.outer)
def _outer(function: Any, a: Any, b: Any) -> Any:
    return across_rows("np.outer with the data on the right") if has_symbols(b) else as_array(a)[:, None] * np.ravel(b)


@handles(np.sort)
def _sort(function: Any, x: Any, axis: int = -1) -> Any:
    x = as_array(x)
    if not is_along_a_row(x, axis):
        moves_rows("np.sort")
    return wrap(function(x.twin, axis), numeric.in_order(x.columns_values), x.only)


@handles(np.diff, np.cumsum)
def _along(function: Any, x: Any, axis: Any = None) -> Any:
    x = as_array(x)
    if not is_along_a_row(x, -1 if axis is None and function is np.diff else axis):
        across_rows(f"np.{function.__name__} down a column")
    if function is np.diff:
        return x[:, 1:] - x[:, :-1]
    return np.column_stack([x[:, : place + 1].sum(1) for place in range(x.shape[1])])


@handles(np.apply_along_axis)
def _apply_along_axis(function: Any, applied: Any, axis: int, x: Any, *args: Any, **kwargs: Any) -> Any:
    x = as_array(x)
    if not is_along_a_row(x, axis):
        return np.column_stack([applied(column, *args, **kwargs) for column in x.T])
    with assuming(x.only):
        values = explore(lambda: flattened(applied(as_row_of(x), *args, **kwargs)))
    return _typed_by_first_row(on_twins(function, applied, axis, x, *args, **kwargs), values, x.only, is_stated=False)


def _typed_by_first_row(twin: Any, values: list[Value], only: Value | None, *, is_stated: bool) -> Any:
    if not is_stated and twin.dtype.kind in "biu" and any(value.kind.startswith("float") for value in values):
        across_rows("the type of this result, which NumPy takes from the first row,", "Return a float on every path.")
    made = wrap(twin, values, only)
    return converted(made, twin, lambda column, _: column.astype(twin.dtype)) if is_stated else made


def vectorized(vectorizer: Any, function: Callable[..., Any], *args: Any) -> Any:
    """Calls an np.vectorize, whose own function is given as it is traced."""
    args = tuple(map(as_array, args))
    twin = on_twins(vectorizer, *args)

    def cell(arg: Any, place: int) -> Any:
        return cell_of(spread(arg, twin)[place], arg.twin.ravel()) if isinstance(arg, Symbol) else arg

    def value_at(place: int) -> Value:
        return explore(lambda: [value_of(function(*(cell(arg, place) for arg in args)))])[0]

    values = [value_at(place) for place in range(int(np.prod(twin.shape[1:])))]
    return _typed_by_first_row(twin, values, None, is_stated=vectorizer.otypes is not None)
