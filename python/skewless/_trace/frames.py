"""Stand-ins for a Series and for a DataFrame."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, tables
from skewless._trace.accessors import Categories, Strings, Times
from skewless._trace.arrays import RowNumber, assigned_values, lifted, loop_over_rows, picked
from skewless._trace.branches import decide, explore
from skewless._trace.casts import widened
from skewless._trace.cells import Row, as_row_of, cell_of, flattened
from skewless._trace.computing import as_mask
from skewless._trace.formulas import evaluate
from skewless._trace.labelled import Labelled, RowIndex, called, is_down
from skewless._trace.merging import merged
from skewless._trace.recording import across_rows, assuming, current, moves_rows, not_understood
from skewless._trace.standin import (
    Slot,
    StandIn,
    Symbol,
    column_of,
    dtypes_of,
    gives_views,
    has_symbols,
    on_twins,
    real,
    rearranged,
    require_all_rows,
    wrap,
)
from skewless._trace.values import Value, constant, is_missing, where

_ALL = slice(None)


def applied_to_cells(source: StandIn, place: int, function: Callable[[Any], Any], skips_gaps: bool) -> list[Value]:
    value, column = source.slots[place].value, column_of(source.twin, place)
    skips_gaps = skips_gaps or isinstance(column.dtype, pd.CategoricalDtype) and not column.hasnans

    def run() -> list[Value]:
        if skips_gaps and decide(is_missing(value)):
            return [constant(None)]
        return flattened(function(cell_of(value, column)))

    with assuming(source.only):
        return explore(run)


def _from_apply(twin: Any, values: list[Value], only: Value | None) -> Any:
    if twin.ndim == 1 and len(values) > 1:
        not_understood("a list or a tuple in each cell")
    return wrap(twin, values, only)


class Series(Labelled):
    str = property(Strings)
    dt = property(Times)
    cat = property(Categories)

    @property
    def name(self) -> Any:
        return self.twin.name

    @property
    def dtype(self) -> Any:
        return self.twin.dtype

    @property
    def loc(self) -> Series:
        return self

    iloc = at = iat = array = T = loc

    def __iter__(self) -> Iterator[Any]:
        if self.only is not None:
            moves_rows("a loop over some of the rows")
        loop_over_rows()
        yield cell_of(self.value, self.twin)

    def __getitem__(self, key: Any) -> Any:
        key = called(key, self)
        if isinstance(key, RowNumber):
            return cell_of(self.value, self.twin, in_numpy=True)
        if isinstance(key, StandIn):
            return picked(self, key)
        require_all_rows(key)
        return rearranged("this index", operator.getitem, self, key)

    def __setitem__(self, key: Any, x: Any) -> None:
        mask = _row_mask(called(key, self))
        (new,) = assigned_values(x, self.twin, mask)
        if not isinstance(key, RowNumber):
            self.twin[real(key)] = real(x)
        self.overwrite([widened(new if mask is None else where(mask, new, self.value), self.twin.dtype)])

    def between(self, left: Any, right: Any, inclusive: Any = "both") -> Any:
        above = self.ge(left) if inclusive in ("both", "left") else self.gt(left)
        return above & (self.le(right) if inclusive in ("both", "right") else self.lt(right))

    def case_when(self, caselist: Any) -> Any:
        result = self
        for condition, replacement in reversed(caselist):
            result = result.mask(called(condition, self), called(replacement, self))
        return result

    def map(self, arg: Any, na_action: Any = None) -> Any:
        if has_symbols(arg):
            across_rows("mapping by a column of the batch")
        if not isinstance(arg, (Mapping, pd.Series)):
            values = applied_to_cells(self, 0, arg, na_action == "ignore")
            return _from_apply(self.twin.map(real(arg), na_action=na_action), values, self.only)
        table = real(arg)
        value = tables.look_up_with_gaps(self.value, table.items(), tables.default_of(table))
        if na_action == "ignore":
            value = where(is_missing(self.value), None, value)
        return wrap(self.twin.map(table, na_action=na_action), [value], self.only)

    def apply(self, func: Any, args: Any = (), **kwargs: Any) -> Any:
        if isinstance(real(func), np.ufunc):
            return func(self, *args, **kwargs)
        if not callable(func):
            across_rows(f"applying {func!r}")
        values = applied_to_cells(self, 0, lambda cell: func(cell, *args, **kwargs), False)
        return _from_apply(on_twins(self.twin.apply, func, args=args, **kwargs), values, self.only)

    def transform(self, func: Any) -> Any:
        return self.apply(func)

    def ravel(self) -> Any:
        return self.to_numpy()


def _row_mask(key: Any) -> Value | None:
    """Returns the condition by which a key picks rows, or None if it picks them all."""
    if isinstance(key, RowIndex):
        return key.only
    if isinstance(key, RowNumber) or isinstance(key, slice) and key == _ALL:
        return None
    if not isinstance(key, StandIn) or key.ndim != 1 or key.value.kind != "bool" or key.only is not None:
        across_rows("picking rows by their place or their label", "Pick them by a condition on their columns.")
    return as_mask(key.twin.dtype, key.value)


class Indexer:
    """A frame's `loc` or `iloc`."""

    def __init__(self, frame: Frame, name: str) -> None:
        self._frame = frame
        self._name = name

    def _split(self, key: Any) -> tuple[Any, Any]:
        rows, columns = key if isinstance(key, tuple) else (key, _ALL)
        columns = called(columns, self._frame)
        if has_symbols(columns):
            not_understood("picking columns by the data")
        return called(rows, self._frame), columns

    def _columns(self, columns: Any) -> Any:
        return rearranged(self._name, lambda frame: getattr(frame, self._name)[:, columns], self._frame)

    def __getitem__(self, key: Any) -> Any:
        rows, columns = self._split(key)
        chosen = self._columns(columns)
        if isinstance(rows, RowNumber):
            return chosen[rows] if chosen.ndim == 1 else as_row_of(chosen)
        if isinstance(rows, StandIn):
            return picked(chosen, rows)
        mask = _row_mask(rows)
        return chosen if mask is None else wrap(chosen.twin.loc[rows.twin], chosen.columns_values, mask)

    def __setitem__(self, key: Any, x: Any) -> None:
        frame, x = self._frame, lifted(x)
        rows, columns = self._split(key)
        mask = _row_mask(rows)
        if frame.only is not None:
            not_understood("assigning to some of the rows that a mask has picked")
        is_one_row = isinstance(rows, RowNumber)
        twin_rows = _ALL if is_one_row else real(rows)
        getattr(frame.twin, self._name)[twin_rows, columns] = _example_of(x) if is_one_row else real(x)
        frame.slots.extend(Slot(constant(None)) for _ in range(frame.twin.shape[1] - len(frame.slots)))
        target = getattr(frame.twin, self._name)[:, columns]
        places = getattr(pd.Series(range(len(frame.slots)), frame.twin.columns), self._name)[columns]
        if self._name == "iloc" and isinstance(x, Frame):
            x = x.to_numpy()
        new = assigned_values(x, target, mask, down=isinstance(x, Series))
        for place, dtype, value in zip(np.ravel(places), dtypes_of(target), new, strict=True):
            slot = frame.slots[place]
            slot.value = widened(value if mask is None else where(mask, value, slot.value), dtype)
            _suggest_name(slot.value, frame.twin.columns[place])


def _example_of(x: Any) -> Any:
    return lifted([x]).twin[0] if isinstance(x, Symbol) else x


def _suggest_name(value: Value, label: Any) -> None:
    if isinstance(label, str) and label:
        current().names.setdefault(value, label)


class Frame(Labelled):
    @property
    def columns(self) -> Any:
        return self.twin.columns

    @property
    def loc(self) -> Indexer:
        return Indexer(self, "loc")

    @property
    def iloc(self) -> Indexer:
        return Indexer(self, "iloc")

    at = loc
    iat = iloc

    def keys(self) -> Any:
        return self.twin.columns

    def __iter__(self) -> Iterator[Any]:
        return iter(self.twin.columns)

    def __contains__(self, label: Any) -> bool:
        return label in self.twin.columns

    def items(self) -> Iterator[tuple[Any, Any]]:
        return ((label, self.iloc[:, place]) for place, label in enumerate(self.twin.columns))

    def iterrows(self) -> Iterator[tuple[RowNumber, Row]]:
        loop_over_rows()
        yield RowNumber(), as_row_of(self)

    def itertuples(self, index: bool = True) -> Iterator[Row]:
        loop_over_rows()
        row = as_row_of(self, in_numpy=False)
        yield row.preceded_by("Index", RowNumber()) if index else row

    def to_dict(self, orient: str = "dict") -> Records:
        return Records(self) if orient == "records" else not_understood(f"to_dict({orient!r})")

    def get(self, label: Any, default: Any = None) -> Any:
        return self[label] if label in self else default

    def __getattr__(self, name: str) -> Any:
        is_column = "twin" in vars(self) and name in self.twin.columns and not hasattr(pd.DataFrame, name)
        return self[name] if is_column else super().__getattr__(name)

    def __getitem__(self, key: Any) -> Any:
        key = called(key, self)
        if isinstance(key, StandIn):
            return self.where(key) if key.ndim == 2 else picked(self, key)
        place = self.twin.columns.get_loc(key) if isinstance(key, str) and key in self else None
        if not isinstance(place, int):
            require_all_rows(key)
            return rearranged("this index", operator.getitem, self, key)
        column = Series(self.twin[key], [Slot(self.slots[place].value)], self.only)
        if gives_views():
            column.slots[0] = self.slots[place]
        return column

    def __setitem__(self, key: Any, x: Any) -> None:
        x = lifted(x)
        if isinstance(key, StandIn):
            if key.ndim == 2:
                self.mask(key, x, inplace=True)
            else:
                self.loc[key, :] = x
            return
        if isinstance(x, Symbol) and not isinstance(x, StandIn):
            x._made_real()
        self.twin[key] = real(x)
        labels = list(key) if pd.api.types.is_list_like(key) and not isinstance(key, tuple) else [key]
        if isinstance(x, StandIn) and len(x.slots) == len(labels):  # pandas matches these columns by their places.
            columns = [wrap(column_of(x.twin, place), [slot.value], x.only) for place, slot in enumerate(x.slots)]
            new = [assigned_values(column, self.twin[labels[0]], self.only)[0] for column in columns]
        else:
            new = assigned_values(x, self.twin[key], self.only)
        self.slots.extend(Slot(constant(None)) for _ in range(self.twin.shape[1] - len(self.slots)))
        for label, value in zip(labels, new, strict=True):
            self.slots[self.twin.columns.get_loc(label)] = Slot(value)
            _suggest_name(value, label)

    def __delitem__(self, label: Any) -> None:
        self.drop(columns=label, inplace=True)

    def update(self, other: Any) -> None:
        for label, column in (other.to_frame() if isinstance(other, Series) else other).items():
            if label in self:
                self.loc[:, label] = column.fillna(self[label])

    def pop(self, label: Any) -> Any:
        column = self[label]
        del self[label]
        return column

    def insert(self, loc: int, column: Any, value: Any) -> None:
        labels = list(self.twin.columns)
        self[column] = value
        self.become(self[[*labels[:loc], column, *labels[loc:]]].copy())

    def assign(self, **columns: Any) -> Any:
        frame = self.copy()
        for label, x in columns.items():
            frame[label] = called(x, frame)
        return frame

    def select_dtypes(self, include: Any = None, exclude: Any = None) -> Any:
        return self[on_twins(self.twin.select_dtypes, include, exclude).columns]

    def set_index(self, keys: Any, drop: bool = True, inplace: bool = False) -> Any:
        """The index is no part of the result, so only the loss of the columns is kept."""
        result = self if isinstance(keys, RowIndex) or not drop else self.drop(columns=keys)
        return self.become(result) if inplace else result.copy()

    def map(self, func: Any, na_action: Any = None) -> Any:
        return self.apply(lambda column: column.map(func, na_action))

    applymap = map

    def apply(self, func: Any, axis: Any = 0, raw: bool = False, args: Any = (), **kwargs: Any) -> Any:
        expands = kwargs.pop("result_type", None)
        if isinstance(func, str):
            return getattr(self, func)(axis=axis)
        if is_down(axis):
            columns = [func(column.to_numpy() if raw else column, *args, **kwargs) for _, column in self.items()]
            result = self.copy()
            for label, column in zip(self.twin.columns, columns, strict=True):
                result[label] = column
            return result
        if isinstance(real(func), np.ufunc):
            return func(self)

        def run() -> list[Value]:
            row = as_row_of(self)
            return flattened(func(row.values if raw else row, *args, **kwargs))

        with assuming(self.only):
            values = explore(run)
        twin = on_twins(self.twin.apply, func, axis=1, raw=raw, args=args, result_type=expands, **kwargs)
        return _from_apply(twin, values, self.only)

    agg = aggregate = transform = apply

    def _label_of_extreme(self, name: str, axis: Any) -> Any:
        if is_down(axis):
            across_rows(f"idx{name} over a column")
        place = numeric.reduced("arg" + name, self.columns_values, None, skip_gaps=True)
        label = tables.look_up(place, enumerate(self.twin.columns))
        return wrap(getattr(self.twin, "idx" + name)(axis=axis), [label], self.only)

    def idxmax(self, axis: Any = 0) -> Any:
        return self._label_of_extreme("max", axis)

    def idxmin(self, axis: Any = 0) -> Any:
        return self._label_of_extreme("min", axis)

    def eval(self, expr: str, inplace: bool = False) -> Any:
        return evaluate(self, expr, inplace)

    def merge(self, right: Any, how: str = "inner", on: Any = None, **options: Any) -> Any:
        return merged(self, right, how, on, **options)

    def join(self, other: Any, on: Any = None, how: str = "left", **options: Any) -> Any:
        if on is None and has_symbols(other):
            return rearranged("join", pd.DataFrame.join, self, other, how=how, **options)
        suffixes = (options.get("lsuffix", ""), options.get("rsuffix", ""))
        return merged(self, other, how, None, left_on=on, right_index=True, suffixes=suffixes)


class Records(Symbol):
    """A frame as a list of dicts, for a DictVectorizer."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.twin = frame.twin.to_dict("records")


StandIn.CLASSES |= {pd.Series: Series, pd.DataFrame: Frame}
