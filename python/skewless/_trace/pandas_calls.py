"""pandas's functions and constructors, on stand-ins."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, tables, times
from skewless._trace.accessors import fixed_categories
from skewless._trace.arrays import Array, is_loop_result, lifted
from skewless._trace.casts import as_number, as_text, cast, parsed
from skewless._trace.computing import categorized
from skewless._trace.dummies import Dummies
from skewless._trace.frames import Frame, Series
from skewless._trace.merging import merged
from skewless._trace.recording import across_rows, assuming, current, moves_rows, no_options, not_understood
from skewless._trace.standin import (
    StandIn,
    Symbol,
    elementwise,
    handles,
    has_symbols,
    on_twins,
    real,
    rearranged,
    wrap,
)
from skewless._trace.values import (
    NUMBERS,
    Value,
    all_of,
    coalesce,
    concat,
    constant,
    in_zone,
    is_missing,
    unsupported,
    where,
)


class EmptyFrame(Frame):
    """What `pd.DataFrame()` gives. It takes its rows from the first column that is assigned to it."""

    def __setitem__(self, key: Any, x: Any) -> None:
        x = lifted(x)
        if isinstance(x, StandIn) and not self.slots:
            self.become(Frame(pd.DataFrame(index=getattr(x.twin, "index", range(len(x.twin)))), [], x.only))
        elif not self.slots:
            not_understood("a frame that is begun empty, and filled with constants,")
        super().__setitem__(key, x)


def _as_series(x: Any) -> Any:
    x = lifted(x)
    return rearranged("pd.Series", pd.Series, x) if isinstance(x, Array) else x


@handles(pd.DataFrame)
def _data_frame(
    function: Any, data: Any = None, index: Any = None, columns: Any = None, dtype: Any = None, **_: Any
) -> Any:
    if data is None and index is None:
        return EmptyFrame(pd.DataFrame(), []) if columns is None else function(columns=columns)
    if is_loop_result(data):
        frame = rearranged(
            "pd.DataFrame", function, lifted(data), index, list(data[0]) if isinstance(data[0], dict) else columns
        )
        frame = frame.infer_objects()
    elif isinstance(data, Mapping) and has_symbols({key: lifted(x) for key, x in data.items()}):
        parts = {key: lifted(x) for key, x in data.items()}
        frame = rearranged("pd.DataFrame", function, parts, index, columns)
    elif isinstance(data, StandIn):
        frame = rearranged("pd.DataFrame", function, data, index, columns)
    elif isinstance(data, Symbol):
        data._made_real()
    elif has_symbols(data):
        moves_rows("a frame whose rows are columns")
    elif not isinstance(index, Symbol):
        return function(data, index, columns, real(dtype))
    elif isinstance(data, Mapping) or np.ndim(data) == 0:
        twin = on_twins(function, data, index, columns)
        frame = wrap(twin, [constant(cell) for _, cells in twin.items() for cell in cells.iloc[:1]], index.only)
    else:
        across_rows("a stored table that is matched to the rows by their place")
    return frame if dtype is None else frame.astype(dtype)


@handles(pd.Series)
def _series(function: Any, data: Any = None, index: Any = None, dtype: Any = None, name: Any = None) -> Any:
    data = lifted(data)
    if isinstance(data, StandIn):
        series = rearranged("pd.Series", function, data, index, name=name)
    elif not isinstance(index, Symbol):
        return function(data, index, real(dtype), name)
    elif np.ndim(data) == 0:
        series = wrap(on_twins(function, data, index, name=name), [constant(data)], index.only)
    else:
        across_rows("a stored table that is matched to the rows by their place")
    return series if dtype is None else series.astype(dtype)


@handles(pd.concat)
def _concat(function: Any, objs: Any, axis: Any = 0, **options: Any) -> Any:
    if axis not in (1, "columns"):
        moves_rows("pd.concat without axis=1")
    options.pop("copy", None)
    if isinstance(objs, Mapping) or not any(isinstance(x, Dummies) for x in objs):
        parts = (
            dict(objs) if isinstance(objs, Mapping) else [x for x in objs if not isinstance(x, EmptyFrame) or x.slots]
        )
        return rearranged("pd.concat", function, parts, axis=1, **options)
    fixed = [part for x in objs if (part := x.fixed if isinstance(x, Dummies) else x) is not None]
    tests = {start: test for x in objs if isinstance(x, Dummies) for start, test in x.tests.items()}
    return Dummies(_concat(function, fixed, 1) if fixed else None, on_twins(function, objs, axis=1, **options), tests)


@handles(pd.merge)
def _merge(function: Any, left: Any, right: Any, how: str = "inner", on: Any = None, **options: Any) -> Any:
    return merged(left, right, how, on, **options) if isinstance(left, Frame) else moves_rows("this merge")


@handles(pd.isna, pd.notna)
def _isna(function: Any, x: Any) -> Any:
    missing = elementwise(pd.isna(x.twin), lambda _, value: is_missing(value), x)
    return missing if function is pd.isna else ~missing


@handles(*(getattr(pd.api.types, name) for name in dir(pd.api.types) if name.startswith("is_")))
def _ask_about_type(function: Any, *args: Any) -> Any:
    return on_twins(function, *args)


@handles(pd.to_numeric)
def _to_numeric(function: Any, arg: Any, errors: str = "raise", downcast: Any = None) -> Any:
    if errors == "ignore" or downcast is not None:
        across_rows("the type that to_numeric chooses here", "Use errors='coerce', then astype.")

    def build(dtype: Any, value: Value) -> Value:
        if value.kind != "text":
            return value if value.kind in (*NUMBERS, "gap") else unsupported("to_numeric", value)
        blank_as_gap = where(numeric.compare(value, "==", constant("")), None, value)
        return parsed(value, "float64") if errors == "coerce" else cast(blank_as_gap, np.dtype(float))

    made = elementwise(function(arg.twin, errors), build, arg)
    if made.twin.dtype.kind == "i" and made.value.kind == "float64":
        return wrap(made.twin.astype(float), made.columns_values, made.only)  # Other batches give floats.
    return made


@handles(pd.to_timedelta)
def _to_timedelta(function: Any, arg: Any, unit: str | None = None) -> Any:
    def build(dtype: Any, value: Value) -> Value:
        return times.scaled(value, unit or "ns") if value.kind in NUMBERS else unsupported("to_timedelta", value)

    return elementwise(function(_as_series(arg).twin, unit), build, arg)


@handles(pd.to_datetime)
def _to_datetime(function: Any, arg: Any, errors: str = "raise", **options: Any) -> Any:
    arg = _data_frame(pd.DataFrame, arg) if isinstance(arg, dict) else _as_series(arg)
    twin = function(arg.twin, errors, **options)
    no_options(
        "to_datetime", errors=errors == "ignore", exact=options.get("exact") is False, origin=options.get("origin")
    )
    with assuming(arg.only):
        if arg.ndim == 2:
            time = _time_of_parts(arg, errors == "coerce")
        elif arg.value.kind in NUMBERS and options.get("format") is None:
            time = times.from_number(arg.value, options.get("unit") or "ns")
        elif arg.value.kind == "time":
            time = arg.value
        else:
            text = as_text(as_number(arg.value, "int")) if arg.value.kind in NUMBERS else arg.value
            time = _time_of_text(text, arg.twin, errors == "coerce", options)
    if twin.dtype.kind != "M":
        across_rows("the type of times with several offsets", "Pass utc=True.")
    return wrap(twin, [in_zone(time, "UTC") if options.get("utc") else time], arg.only)


def _time_of_parts(frame: Frame, coerces: bool) -> Value:
    parts = {str(label).lower().removesuffix("s"): column.value for label, column in frame.items()}
    date = [as_text(as_number(parts.pop(name), "int")) for name in ("year", "month", "day")]
    time = times.read_time(
        concat([date[0], constant("-"), date[1], constant("-"), date[2]]), "%Y-%m-%d", coerces=coerces
    )
    for unit, number in parts.items():
        time = times.shifted(time, "+", times.scaled(number, unit))
    return time


def _time_of_text(text: Value, column: Any, coerces: bool, options: Mapping[str, Any]) -> Value:
    """Without a format, pandas takes one from the first row. The sample's first row stands for it."""
    form = options.get("format")
    first = str(next(iter(column.dropna()), ""))
    if form is None:
        guess = getattr(pd.tseries.api, "guess_datetime_format", None) or pd._libs.tslibs.parsing.guess_datetime_format
        form = guess(first, dayfirst=options.get("dayfirst", False))
        if form is None:
            across_rows(f"the format that to_datetime guesses for {first!r}", "Pass format=.")
        is_day_first = form.startswith("%d") and "%m" in form
        if is_day_first != bool(options.get("dayfirst")):
            across_rows(f"whether to_datetime reads the day of {first!r} first", "Pass format=.")
        form = "ISO8601" if form.startswith("%Y-%m-%d") and not coerces else form
    has_offset = "%z" in form or form in ("ISO8601", "mixed") and pd.Timestamp(first).tz is not None
    if has_offset and not options.get("utc") and not first.endswith(("Z", "+00:00")):
        across_rows("the zone of times with an offset", "Pass utc=True, then use dt.tz_convert.")
    is_iso = form == "ISO8601" or form.startswith("%Y-%m-%d") and (has_offset or form.endswith("Z"))
    if form == "mixed":
        not_understood("to_datetime with format='mixed'")
    offsets = "any" if options.get("utc") else "zero" if has_offset else "none"
    time = times.read_time(text, None if is_iso else form, coerces=coerces, offsets=offsets)
    return in_zone(time, "UTC") if has_offset else time


@handles(pd.DatetimeIndex)
def _datetime_index(function: Any, data: Any) -> Any:
    return _to_datetime(pd.to_datetime, data).dt


@handles(pd.cut)
def _cut(function: Any, x: Any, bins: Any, right: bool = True, labels: Any = None, **options: Any) -> Any:
    if has_symbols(bins) or np.ndim(bins) == 0:
        across_rows("pd.cut without fixed edges", "Give the edges as a list, or use a KBinsDiscretizer.")
    no_options("pd.cut", retbins=options.get("retbins"), bins=isinstance(bins, pd.IntervalIndex))
    x = _as_series(x)
    twin = function(x.twin, bins, right, labels, **options)
    edges = sorted(set(bins))
    above, below = (">", "<=") if right else (">=", "<")
    exact = as_number(x.value, "float64") if x.value.kind == "float32" else x.value
    lowest = numeric.compare(exact, ">=" if options.get("include_lowest") else above, constant(edges[0]))
    is_inside = all_of([lowest, numeric.compare(exact, below, constant(edges[-1]))])
    value = where(is_inside, numeric.count_passed(exact, edges[1:-1], above), None)
    if labels is not False:
        value = tables.look_up(value, enumerate(twin.cat.categories if labels is None else labels))
        current().fixed_categories.add(value)
    return wrap(twin, [value], x.only)


class Categorical(Series):
    """A pd.Categorical, which has no index."""

    real_class = pd.Categorical

    @property
    def codes(self) -> Any:
        return self.cat.codes.to_numpy()


@handles(pd.Categorical)
def _categorical(function: Any, values: Any, categories: Any = None, ordered: Any = None, dtype: Any = None) -> Any:
    if has_symbols(categories):
        across_rows("a list of categories that is made from the batch")
    series = _as_series(values)
    categories = getattr(dtype, "categories", categories)
    known = series.twin if categories is None else series.twin.where(series.twin.isin(categories))
    twin = pd.Series(function(known, categories, ordered), series.twin.index)
    made = wrap(twin, [series.value if categories is None else categorized(series.value, categories)], series.only)
    return Categorical(made.twin, made.slots, made.only)


@handles(pd.get_dummies)
def _get_dummies(function: Any, data: Any, prefix: Any = None, prefix_sep: str = "_", **options: Any) -> Any:
    data = _as_series(data)
    twin = function(data.twin, prefix, prefix_sep, **options)
    encoded: dict[Any, Any] = {None: data}
    kept = None
    if data.ndim == 2:
        labels = options.pop("columns", None)
        encodable = data.twin.select_dtypes(["object", "string", "category"]).columns
        encoded = {label: data[label] for label in (encodable if labels is None else labels)}
        kept = data.drop(columns=list(encoded))
    if isinstance(prefix, Mapping):
        prefix = [prefix[label] for label in encoded]
    prefixes = prefix if isinstance(prefix, list) else [label if prefix is None else prefix for label in encoded]
    dtype = np.dtype(real(options.get("dtype") or bool))
    if all(column.value in current().fixed_categories for column in encoded.values()):
        tests = [test for column in encoded.values() for test in _indicators(column, options)]
        return wrap(
            twin, [*([] if kept is None else kept.columns_values), *(cast(test, dtype) for test in tests)], data.only
        )
    starts = ["" if start is None else f"{start}{prefix_sep}" for start in prefixes]
    by_start = {
        start: _indicator_by_label(column, dtype, options)
        for start, column in zip(starts, encoded.values(), strict=True)
    }
    dummies = Dummies(kept, twin, by_start)
    return dummies._made_real() if options.get("drop_first") or data.only is not None else dummies


def _indicators(column: Any, options: Mapping[str, Any]) -> list[Value]:
    categories = fixed_categories(column.value, column.twin.dtype, "get_dummies")
    tests = [tables.is_in(column.value, [category]) for category in categories]
    return [*tests, *[is_missing(column.value)] * bool(options.get("dummy_na"))][bool(options.get("drop_first")) :]


def _indicator_by_label(column: Any, dtype: Any, options: Mapping[str, Any]) -> Callable[[str], Value]:
    def indicator(category: str) -> Value:
        if category == "nan" and options.get("dummy_na"):
            return cast(is_missing(column.value), dtype)
        return cast(coalesce(numeric.compare(as_text(column.value), "==", constant(category)), False), dtype)

    return indicator
