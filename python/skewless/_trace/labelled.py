"""The methods that stand-ins for a Series and for a DataFrame have in common."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, tables, texts
from skewless._trace.arrays import row_numbers
from skewless._trace.computing import (
    COMPARISONS,
    UFUNCS,
    Computing,
    apply_ufunc,
    as_mask,
    categorized,
    converted,
    reduce_rows,
)
from skewless._trace.patterns import Pattern
from skewless._trace.recording import across_rows, moves_rows, no_options, not_understood
from skewless._trace.standin import (
    RowCount,
    StandIn,
    Symbol,
    column_of,
    dtypes_of,
    elementwise,
    has_symbols,
    on_twins,
    real,
    rearranged,
    wrap,
)
from skewless._trace.summaries import Summary
from skewless._trace.values import (
    Value,
    coalesce,
    constant,
    in_zone,
    is_gap,
    is_missing,
    is_present,
    negation,
    require,
    where,
)


class RowIndex(Symbol):
    """The index of the rows, which may only be handed to another frame, or to `loc`."""

    def __init__(self, source: StandIn) -> None:
        self.twin = source.twin.index
        self.only = source.only

    def _made_real(self, *_: Any, **__: Any) -> Any:
        across_rows("the index", "Compute each row's result from its columns alone.")

    __array__ = __getitem__ = __mod__ = __add__ = __sub__ = __lt__ = __gt__ = _made_real

    def __iter__(self) -> Any:
        return iter(row_numbers()) if self.only is None else self._made_real()

    def copy(self) -> RowIndex:
        return self

    @property
    def shape(self) -> tuple[Any, ...]:
        return (RowCount(len(self.twin)),) if self.only is None else self._made_real()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.twin, name) if name in ("name", "names") else self._made_real()


def may_be_in_place(method: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the option `inplace` to a method that changes the cells."""

    @functools.wraps(method)
    def with_option(self: Labelled, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        if not inplace:
            return result
        self.overwrite(result.columns_values)
        self.twin._update_inplace(result.twin)  # As pandas does, this reaches the frame that a Series is a view of.
        return None

    return with_option


def called(x: Any, source: StandIn) -> Any:
    """Many arguments may be a function of the frame."""
    return x(source) if callable(x) and not isinstance(x, Symbol) else x


def is_down(axis: Any) -> bool:
    return axis in (0, "index", "rows")


class Labelled(Computing):
    @property
    def index(self) -> RowIndex:
        return RowIndex(self)

    @property
    def empty(self) -> bool:
        return not self.shape[0] or not self.slots

    @property
    def dtypes(self) -> Any:
        return self.twin.dtypes

    @property
    def values(self) -> Any:
        return self.to_numpy()

    def __setattr__(self, name: str, x: Any) -> None:
        if name == "index" and not isinstance(x, RowIndex):
            not_understood("a new index")
        if name in ("columns", "name", "index"):
            setattr(self.twin, name, real(x))
        elif name in getattr(self.twin, "columns", ()):
            self[name] = x
        else:
            not_understood(f"setting the attribute {name}")

    def to_numpy(self, dtype: Any = None, copy: bool = False, **options: Any) -> Any:
        source = self.fillna(options["na_value"]) if not is_gap(options.get("na_value")) else self
        twin = on_twins(source.twin.to_numpy, dtype, copy=True, **options)
        values = [in_zone(value, None) if twin.dtype.kind == "M" else value for value in source.columns_values]
        if dtype is None:
            return wrap(twin, values, self.only)
        return converted(source, twin, lambda column, _: column.to_numpy(real(dtype)))

    def astype(self, dtype: Any, copy: Any = None, errors: str = "raise") -> Any:
        no_options("astype", errors=errors != "raise")
        dtype = real(dtype)
        result = self.twin.astype(dtype)
        labels = getattr(self.twin, "columns", [None])
        wanted = [dtype.get(label) if isinstance(dtype, (Mapping, pd.Series)) else dtype for label in labels]
        made = converted(
            self, result, lambda column, place: column if wanted[place] is None else column.astype(wanted[place])
        )
        for slot, target in zip(made.slots, wanted, strict=True):
            if isinstance(target, pd.CategoricalDtype) and target.categories is not None:
                slot.value = categorized(slot.value, target.categories)
        return made

    def _summary(self, name: str, *_: Any, axis: Any = 0, **__: Any) -> Summary:
        return Summary(name) if is_down(axis) else not_understood(f"{name} along a row")

    def convert_dtypes(self) -> Any:
        across_rows("the type that convert_dtypes chooses", "Use astype.")

    def infer_objects(self, copy: Any = None) -> Any:
        return wrap(self.twin.infer_objects(), self.columns_values, self.only)

    def pipe(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(function, tuple):
            return function[0](*args, **kwargs, **{function[1]: self})
        return function(self, *args, **kwargs)

    def abs(self) -> Any:
        return abs(self)  # type: ignore[arg-type]

    def isna(self) -> Any:
        return elementwise(self.twin.isna(), lambda _, value: is_missing(value), self)

    def notna(self) -> Any:
        return elementwise(self.twin.notna(), lambda _, value: is_present(value), self)

    isnull = isna
    notnull = notna

    def isin(self, values: Any) -> Any:
        if has_symbols(values):
            across_rows("isin with a column as its list")
        if isinstance(values, Mapping) or self.ndim == 2 and isinstance(values, (pd.Series, pd.DataFrame)):
            not_understood("isin with a table")
        listed = list(values)
        if self.value.kind == "time":
            listed = [pd.Timestamp(item) for item in listed]
        return elementwise(self.twin.isin(listed), lambda _, value: tables.is_in(value, listed), self)

    @may_be_in_place
    def fillna(self, value: Any = None, *, method: Any = None, axis: Any = None, limit: Any = None) -> Any:
        if method is not None or limit is not None:
            across_rows("filling a gap from the rows around it")
        result = self.twin.fillna(real(value))
        if isinstance(value, Mapping) and self.ndim == 2:
            fills = [x.value if isinstance(x, StandIn) else constant(x) for x in map(value.get, self.twin.columns)]
            return wrap(result, list(map(coalesce, self.columns_values, fills)), self.only)
        if isinstance(value, StandIn) and value.only is not None and self.only is None:
            return self.where(
                self.notna(), wrap(value.twin.reindex(self.twin.index), [where(value.only, value.value, None)])
            )
        return elementwise(result, lambda _, x, fill: coalesce(x, fill), self, value)

    def combine_first(self, other: Any) -> Any:
        return elementwise(on_twins(self.twin.combine_first, other), lambda _, x, fill: coalesce(x, fill), self, other)

    def _choose(self, name: str, cond: Any, other: Any, axis: Any) -> Any:
        cond, other = called(cond, self), called(other, self)
        if not isinstance(cond, StandIn):
            across_rows(f"{name} with a stored condition")
        result = on_twins(getattr(self.twin, name), cond, other, axis=axis)

        def build(dtype: Any, value: Value, condition: Value, replacement: Value) -> Value:
            holds = as_mask(dtypes_of(cond.twin)[0], condition)
            return where(holds if name == "where" else negation(holds), value, replacement)

        down = is_down(axis) or cond.ndim < self.ndim
        return elementwise(result, build, self, cond, other, down=down)

    @may_be_in_place
    def where(self, cond: Any, other: Any = np.nan, *, axis: Any = None) -> Any:
        return self._choose("where", cond, other, axis)

    @may_be_in_place
    def mask(self, cond: Any, other: Any = np.nan, *, axis: Any = None) -> Any:
        return self._choose("mask", cond, other, axis)

    @may_be_in_place
    def clip(self, lower: Any = None, upper: Any = None, *, axis: Any = None) -> Any:
        result = on_twins(self.twin.clip, lower, upper, axis=axis)
        if np.isscalar(lower) and np.isscalar(upper) and lower > upper:
            lower, upper = upper, lower

        def build(dtype: Any, value: Value, low: Value, high: Value) -> Value:
            # Integers stay so until one meets a bound with a fraction, so the twin's type may not be every batch's.
            has_fraction = any(bound.kind == "float64" for bound in (low, high)) and value.kind == "int"
            return numeric.clipped(value, low, high, np.dtype(float) if has_fraction else dtype)

        return elementwise(result, build, self, lower, upper, down=is_down(axis))

    @may_be_in_place
    def replace(self, to_replace: Any = None, value: Any = ..., *, regex: Any = False) -> Any:
        if has_symbols([to_replace, value]):
            not_understood("replace with a column")
        if not isinstance(regex, bool):
            to_replace, regex = regex, True
        result = self.twin.replace(real(to_replace), *([] if value is ... else [real(value)]), regex=regex)
        change = _substituted if regex else _replaced
        labels = self.twin.columns if self.ndim == 2 else [None]
        values = [
            change(x, _replacements(to_replace, value, label), column_of(result, place))
            for place, (label, x) in enumerate(zip(labels, self.columns_values, strict=True))
        ]
        return wrap(result, values, self.only)

    def _arithmetic(self, name: str, other: Any, axis: Any = None, fill_value: Any = None) -> Any:
        options = {} if fill_value is None else {"fill_value": fill_value}
        result = on_twins(getattr(self.twin, name), other, **options, **({} if axis is None else {"axis": axis}))
        plain = {"div": "truediv", "divide": "truediv", "multiply": "mul", "subtract": "sub"}
        is_reflected = name[0] == "r"
        ufunc = (UFUNCS | COMPARISONS)[plain.get(name[is_reflected:], name[is_reflected:])]
        operands = (other, self) if is_reflected else (self, other)
        if fill_value is None:
            return apply_ufunc(ufunc, result, *operands, down=is_down(axis))

        def build(dtype: Any, a: Value, b: Value) -> Value:
            filled = numeric.ufunc(ufunc, [coalesce(a, fill_value), coalesce(b, fill_value)], dtype, in_pandas=True)
            return where(is_missing(coalesce(a, b)), None, filled)

        return elementwise(result, build, *operands, down=is_down(axis))

    def _reduce(self, name: str, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **options: Any) -> Any:
        no_options(name, **{key: x for key, x in options.items() if key != "ddof"})
        source = self.select_dtypes(["number", "bool"]) if numeric_only and self.ndim == 2 else self
        options = {key: x for key, x in options.items() if x is not None}
        if name not in ("count", "nunique"):
            options["skipna"] = skipna
        return reduce_rows(
            name,
            source,
            axis,
            lambda: getattr(source.twin, name)(axis=axis, **options),
            skip_gaps=skipna,
            ddof=options.get("ddof", 1),
        )

    def reset_index(self, *, drop: bool = False, inplace: bool = False) -> Any:
        if not drop and self.twin.index.name is None:
            across_rows("the index as a column", "Pass drop=True.")
        if self.only is not None:
            moves_rows("a mask")
        return self._rearrange("reset_index", drop=drop, inplace=inplace)

    def _rearrange(self, name: str, /, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
        kwargs.pop("copy", None)
        rows = kwargs.get("index", (args or [kwargs.get("labels")])[0] if is_down(kwargs.get("axis", 0)) else None)
        if name in ("drop", "reindex") and rows is not None and not (name == "reindex" and isinstance(rows, RowIndex)):
            moves_rows(f"{name} by the labels of rows")
        result = rearranged(name, lambda x, *a, **k: getattr(x, name)(*a, **k), self, *args, **kwargs)
        return self.become(result) if inplace else result


def _replacements(to_replace: Any, value: Any, label: Any) -> list[tuple[Any, Any]]:
    """Lists what `replace` changes in the column of that label, which is None for a Series."""
    if isinstance(to_replace, (Mapping, pd.Series)) and value is ...:
        if label is not None and any(isinstance(inner, (Mapping, pd.Series)) for _, inner in to_replace.items()):
            return list(to_replace.get(label, {}).items())
        return list(to_replace.items())
    if value is ...:
        across_rows("replace without a value")
    for by_column in (to_replace, value):
        if isinstance(by_column, Mapping) and label not in by_column:
            return []
    old, new = (x[label] if isinstance(x, Mapping) else x for x in (to_replace, value))
    olds = list(old) if pd.api.types.is_list_like(old) else [old]
    return list(zip(olds, new if pd.api.types.is_list_like(new) else [new] * len(olds), strict=True))


def _substituted(value: Value, pairs: list[tuple[Any, Any]], result: Any) -> Value:
    """Replaces by regular expressions. One whose replacement is no text replaces the whole cell."""
    original = value
    for source, new in pairs if value.kind == "text" else ():
        # pandas finds the cells in the original, and may search them with another engine than it substitutes with.
        pattern = Pattern(source)
        if re.search(r"\\[dws]", source, re.IGNORECASE):
            require(texts.is_ascii(original), "a class of characters depends on pandas's engine")
        changed = pattern.substitute(value, new) if isinstance(new, str) else constant(new)
        is_plain = isinstance(new, str) and value is original
        value = changed if is_plain else where(coalesce(pattern.search(original), False), changed, value)
    return value


def _replaced(value: Value, pairs: list[tuple[Any, Any]], result: Any) -> Value:
    if value.kind == "refused":
        return value
    pairs = [
        (old, new) for old, new in pairs if isinstance(old, (bool, np.bool_)) == (value.kind == "bool") or is_gap(old)
    ]
    new_kinds = {constant(new).kind for old, new in pairs if tables.can_equal(value, old)} - {"gap"}
    changes_kind = new_kinds and all((kind == "text") != (value.kind == "text") for kind in new_kinds)
    if changes_kind and pd.api.types.infer_dtype(result) not in ("mixed", "mixed-integer"):
        is_listed = where(is_missing(value), True, tables.is_in(value, [old for old, _ in pairs]))
        require(is_listed, "replace leaves a column with both text and numbers")
        return tables.look_up_with_gaps(value, pairs)
    return tables.look_up_with_gaps(value, pairs, value)


def _delegate(method: str, name: str) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: getattr(self, method)(name, *args, **kwargs)


_ARITHMETIC = ("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow")
for _name in (*_ARITHMETIC, *("r" + name for name in _ARITHMETIC), "subtract", "multiply", "divide", *COMPARISONS):
    setattr(Labelled, _name, _delegate("_arithmetic", _name))
for _name in ("sum", "prod", "mean", "median", "std", "var", "min", "max", "any", "all", "count", "nunique"):
    setattr(Labelled, _name, _delegate("_reduce", _name))
for (
    _name
) in "drop rename rename_axis reindex filter add_prefix add_suffix set_axis squeeze to_frame sort_index".split():
    setattr(Labelled, _name, _delegate("_rearrange", _name))
for _name in ("head", "describe", "value_counts", "unique", "quantile", "mode"):
    setattr(Labelled, _name, _delegate("_summary", _name))
