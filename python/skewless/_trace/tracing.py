"""Traces one step: from its code and the rows that it is given, to its description for the importer."""

from __future__ import annotations

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace.arrays import Sparse, Transposed, is_loop_result, lifted, wrap_any
from skewless._trace.branches import explore
from skewless._trace.casts import kind_of_column
from skewless._trace.independence import check_independence, count_rows, rows_at
from skewless._trace.rebinding import Rebinder
from skewless._trace.recording import (
    REWRITE_IT,
    TRACED_CODE,
    Refusal,
    current,
    is_users,
    moves_rows,
    not_understood,
    recording,
    refuse,
)
from skewless._trace.standin import StandIn, Symbol, column_of, has_symbols, width_of
from skewless._trace.summaries import under_guards
from skewless._trace.values import Value, intern, refused, zone_name
from skewless._trace.writer import write_step

_TWIN_ROWS = 97
_OUR_CLASSES = re.compile(r"\b(Cell|Row|RowCount|Array|Frame|Sparse|Summary|Tally|Transposed)\b")


def as_table(data: Any) -> Any:
    """Returns any batch as a frame, a Series or an array."""
    if isinstance(data, (list, tuple)):
        is_records = len(data) > 0 and isinstance(data[0], dict)
        return pd.DataFrame(data) if is_records else np.array(data, dtype=object if isinstance(data[0], str) else None)
    return data.toarray() if hasattr(data, "toarray") else data


def labels_of(data: Any, stem: str) -> list[str]:
    table = as_table(data)
    labels = table.columns if isinstance(table, pd.DataFrame) else [getattr(table, "name", None)] * width_of(table)
    return [label if isinstance(label, str) and label else f"{stem}{place}" for place, label in enumerate(labels)]


def twin_rows(data: Any) -> Any:
    """Picks the first row, one with and one without a value in each column, and others from all over the sample."""
    count = count_rows(data)
    places = [0]
    if isinstance(data, (pd.DataFrame, pd.Series)):
        gaps = np.asarray(data.isna()).reshape(count, -1)
        places = list(dict.fromkeys([0, *gaps.argmin(axis=0), *gaps.argmax(axis=0)]))
    spread = np.linspace(0, count - 1, _TWIN_ROWS).astype(int)
    return rows_at(data, [*places, *spread])


def _stand_in(data: Any) -> Any:
    table = as_table(data)
    if not isinstance(table, (pd.DataFrame, pd.Series, np.ndarray)):
        library = type(data).__module__.split(".")[0]
        refuse(f"code on a batch of {library} is not traced", "Only pandas and NumPy code is.")
    values = []
    for place in range(width_of(table)):
        column = column_of(table, place)
        kind = kind_of_column(column)
        zone = zone_name(getattr(column.dtype, "tz", None))
        unknown = refused("a column whose cells are of several types, or are no numbers, texts or times, is read")
        values.append(intern(Value(kind, "input", place, zone=zone)) if kind else unknown)
    return wrap_any(data if hasattr(data, "tocsr") else table.copy(), values)


def _values_of(result: Any) -> list[Value]:
    if is_loop_result(result) or isinstance(result, np.ndarray) and is_loop_result(result.tolist()):
        result = lifted(list(result))
    if isinstance(result, Sparse):
        result = result.toarray()
    if isinstance(result, Transposed) or isinstance(result, StandIn) and result.only is not None:
        moves_rows("the result")
    if isinstance(result, Symbol) and not isinstance(result, StandIn):
        result._made_real()
    if not isinstance(result, StandIn):
        what = "holds several results" if has_symbols(result) else "is not computed from the rows"
        not_understood(f"a result that is a {type(result).__name__} and {what}")
    return result.columns_values


def trace_step(
    name: str,
    transform: Callable[[Any], Any],
    traced: Callable[[Rebinder, Any], Any],
    data: Any,
    describe: Callable[[Any, Any], Any],
) -> dict[str, Any]:
    """`transform` is the real step. `traced` does the same with code that it has passed through the rebinder."""
    rows = twin_rows(data)
    with np.errstate(all="ignore"), recording(count_rows(rows)) as state, _watching_errors():
        try:
            values = under_guards(lambda: explore(lambda: _values_of(traced(Rebinder(describe), _stand_in(rows)))))
        except Exception as error:
            transform(rows_at(rows, range(state.rows)))  # If the real code raises too, the error is the user's own.
            raise state.refusal or _refusal_of(error) from None
        if state.refusal is not None:
            raise state.refusal
        check_independence(transform, rows)
        result = transform(rows_at(rows, range(state.rows)))
        labels = labels_of(result, f"{name}_")
        if len(labels) != len(values):
            not_understood("a result whose columns differ from those that were traced")
        return write_step(name, labels_of(rows, "x"), values, labels) | {"sparse": hasattr(result, "tocsr")}


@contextmanager
def _watching_errors() -> Iterator[None]:
    """Python's own code rejects a stand-in with a TypeError, which the user's code may catch and take for an answer.

    A trace function sees it first. Each thread has its own, and a debugger's is put back afterwards.
    """

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if TRACED_CODE not in frame.f_globals:
            return None
        frame.f_trace_lines = False
        return on_event

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        error = argument[1] if event == "exception" else None
        if isinstance(error, TypeError) and _OUR_CLASSES.search(str(error)):
            state = current()
            state.refusal = state.refusal or _refusal_of(error)
        return on_event

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


def _refusal_of(error: Exception) -> Refusal:
    refusal = Refusal(f"this is not understood ({type(error).__name__}: {error})", REWRITE_IT)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if TRACED_CODE in frame.f_globals:
            refusal.place = (frame.f_code.co_filename, line)
    return refusal


def place_of(function: Any) -> tuple[str, int] | None:
    function = inspect.unwrap(getattr(function, "__func__", function))
    code = getattr(function, "__code__", None)
    return None if code is None or not is_users(function) else (code.co_filename, code.co_firstlineno)
