"""Python's own functions on stand-ins, and any library's functions on cells."""

from __future__ import annotations

import datetime
import math
import re
import string
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, texts, times
from skewless._trace.arrays import row_numbers
from skewless._trace.branches import decide
from skewless._trace.casts import as_number, truth
from skewless._trace.cells import CELL_CALLS, Cell, Row, compute, raise_if, value_of
from skewless._trace.patterns import Pattern
from skewless._trace.recording import across_rows, no_options, not_understood
from skewless._trace.standin import RowCount, StandIn, Symbol, handles, has_symbols, real
from skewless._trace.summaries import Summary
from skewless._trace.values import Value, binary, call, coalesce, concat, constant, is_missing, is_present, where


def on_cells(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(handler: Callable[..., Any]) -> Callable[..., Any]:
        CELL_CALLS.update(dict.fromkeys(map(id, functions), handler))
        return handler

    return register


def type_of(x: Any) -> type:
    if isinstance(x, Cell):
        return x.python_type
    if isinstance(x, Row):
        return pd.Series  # type: ignore[no-any-return]
    if isinstance(x, StandIn):
        return x.real_class
    return type(x.twin) if isinstance(x, Symbol) else type(x)


def is_instance(x: Any, kinds: Any) -> bool:
    return issubclass(type_of(x), real(kinds)) if isinstance(x, Symbol) else isinstance(x, real(kinds))


@handles(len)
def _len(function: Any, x: Any) -> Any:
    if isinstance(x, Summary):
        return x
    return function(x) if hasattr(type(x), "__len__") else x.shape[0]


@handles(range)
def _range(function: Any, *bounds: Any) -> Any:
    is_all_rows = isinstance(bounds[-1], RowCount) and bounds[:-1] in ((), (0,))
    return row_numbers() if is_all_rows else across_rows("a loop over some of the rows")


@handles(enumerate)
def _enumerate(function: Any, x: Any, start: int = 0) -> Any:
    is_column = isinstance(x, StandIn) and not isinstance(x.twin, pd.DataFrame)
    return zip(row_numbers(), x, strict=True) if is_column else function(x, start)


@handles(sum, min, max, any, all, sorted, set, reversed)
def _over_items(function: Any, x: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(x, StandIn) and not isinstance(x.twin, pd.DataFrame):
        across_rows(f"{function.__name__} of a column")
    return function(x, *args, **kwargs)


@handles(print, warnings.warn)
@on_cells(print, warnings.warn)
def _print(*_: Any, **__: Any) -> None:
    """Printing changes no result, and a stand-in has nothing to show."""


@on_cells(len)
def _len_of_cell(x: Any) -> Any:
    return Cell(texts.length(x.value)) if isinstance(x, Cell) else len(x)


on_cells(str)(Cell.as_text)
on_cells(int, np.int64)(lambda x: x.as_number("int"))
on_cells(float)(lambda x: x.as_number("float64"))
on_cells(np.float64)(lambda x: Cell(x.as_number("float64").value, in_numpy=True))
on_cells(bool)(lambda x: Cell(truth(x.value)) if x.value.kind != "parts" else bool(x))
on_cells(pd.isna, math.isnan)(lambda x: x.isna() if isinstance(x, Row) else Cell(is_missing(x.value)))
on_cells(pd.notna)(lambda x: Cell(is_present(value_of(x))))
on_cells(np.round, np.around)(lambda x, decimals=0: Cell(numeric.rounded(x.value, decimals), in_numpy=True))
on_cells(np.where)(lambda condition, yes, no: Cell(where(truth(value_of(condition)), value_of(yes), value_of(no))))
on_cells(np.array, np.asarray)(lambda cells: Row(list(cells)))
on_cells(np.isscalar)(lambda x: isinstance(x, Cell))


@on_cells(np.clip)
def _clip(x: Any, a_min: Any, a_max: Any) -> Any:
    raised = x if a_min is None else compute("maximum", x, a_min, in_numpy=True)
    return raised if a_max is None else compute("minimum", raised, a_max, in_numpy=True)


@on_cells(pd.Series)
def _row(data: Any, index: Any = None) -> Row:
    return Row(list(data.values()), list(data)) if isinstance(data, dict) else Row(list(data), index)


def _extreme(function: Any, operator: str) -> Callable[..., Any]:
    def extreme(*args: Any, **options: Any) -> Any:
        """The first operand wins unless a later one beats it, which is what Python does with NaN."""
        if options:
            return function(*args, **options)
        best, *others = map(value_of, args[0] if len(args) == 1 else args)
        for other in others:
            best = where(numeric.compare(other, operator, best), other, best)
        return Cell(best)

    return extreme


on_cells(min)(_extreme(min, "<"))
on_cells(max)(_extreme(max, ">"))


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(cells: Any) -> Cell:
        is_series = isinstance(cells, Row) and isinstance(cells.keys()[0], str) and name != "median"
        return Row(list(cells)).reduced(name.removeprefix("nan"), skip_gaps=is_series or name.startswith("nan"), ddof=0)

    return reduce


for _name in ("sum", "mean", "min", "max", "std", "var", "median"):
    on_cells(getattr(np, _name))(_reduction(_name))
    on_cells(getattr(np, "nan" + _name))(_reduction("nan" + _name))


def _math(ufunc: str, is_outside: Callable[[Value], Value] | None = None) -> Callable[..., Cell]:
    def function(*args: Any) -> Cell:
        values = [as_number(value_of(arg), "float64") for arg in args]
        if is_outside is not None:
            raise_if(is_outside(values[0]), ValueError)
        return Cell(numeric.ufunc(ufunc, values))

    return function


for _name in "exp expm1 sin cos tan sinh cosh tanh radians degrees hypot fabs isinf isfinite".split():
    on_cells(getattr(math, _name))(_math(_name))
for _name in ("log2", "log10"):
    on_cells(getattr(math, _name))(_math(_name, lambda x: binary("bool", x, "<=", 0)))
for _name in ("asin", "acos"):
    on_cells(getattr(math, _name))(
        _math("arc" + _name[1:], lambda x: binary("bool", call("float64", "abs", x), ">", 1))
    )
on_cells(math.sqrt)(_math("sqrt", lambda x: binary("bool", x, "<", 0)))
on_cells(math.log1p)(_math("log1p", lambda x: binary("bool", x, "<=", -1)))
on_cells(math.atan)(_math("arctan"))
on_cells(math.atan2)(_math("arctan2"))
on_cells(math.pow)(_math("power"))


@on_cells(math.log)
def _log(x: Any, base: Any = None) -> Any:
    logarithm = _math("log", lambda value: binary("bool", value, "<=", 0))
    if base is None:
        return logarithm(x)
    return compute("divide", *(logarithm(n) if isinstance(n, Cell) else math.log(n) for n in (x, base)))


def strptime(text: Cell, form: str | None) -> Cell:
    time = times.read_time(texts.text(text.value), form, coerces=True)
    raise_if(is_missing(time), ValueError)
    return Cell(time)


@on_cells(pd.to_datetime, pd.Timestamp)
def _to_datetime(x: Cell, format: str | None = None, unit: str = "ns") -> Cell:
    if x.value.kind == "text":
        return strptime(x, format)
    return x if x.value.kind == "time" else Cell(times.from_number(x.value, unit))


def from_timestamp(seconds: Cell, tz: Any = None) -> Cell:
    if tz is None:
        not_understood("fromtimestamp without tz, which depends on the machine's zone,")
    return Cell(times.METHODS["tz_convert"](call("time", "timestamp", seconds.value), tz))


DATETIME_METHODS: dict[str, Callable[..., Any]] = {
    "strptime": strptime,
    "fromisoformat": lambda text: strptime(text, None),
    "fromtimestamp": from_timestamp,
    "utcfromtimestamp": lambda seconds: Cell(call("time", "timestamp", seconds.value)),
}


@on_cells(datetime.timedelta, pd.Timedelta)
def _timedelta(**amounts: Any) -> Cell:
    seconds = [times.scaled(value_of(amount), {"weeks": "W"}.get(unit, unit)) for unit, amount in amounts.items()]
    return Cell(numeric.fold("add", seconds))


def pattern_of(pattern: Any, flags: int = 0) -> Pattern:
    if isinstance(pattern, re.Pattern):
        pattern, flags = pattern.pattern, pattern.flags & ~re.UNICODE
    no_options("a regular expression", flags=bool(flags & ~re.IGNORECASE))
    return Pattern(pattern, ignore_case=bool(flags))


class Match(Symbol):
    def __init__(self, pattern: Pattern, text: Value) -> None:
        self._pattern = pattern
        self._text = text

    def group(self, number: int = 0) -> Cell:
        return Cell(self._pattern.extract(self._text, number))

    __getitem__ = group


def _matcher(form: str) -> Callable[..., Any]:
    def match(pattern: Any, string: Cell, flags: int = 0) -> Match | None:
        compiled = re.compile(real(pattern), flags)
        anchored = pattern_of(
            form.format(compiled.pattern.removeprefix("^" * (form != "{}"))), compiled.flags & ~re.UNICODE
        )
        found = decide(coalesce(anchored.search(texts.text(string.value)), False))
        return Match(anchored, string.value) if found else None

    return match


on_cells(re.search)(_matcher("{}"))
on_cells(re.match)(_matcher("^(?:{})"))


@on_cells(re.findall)
def _findall(pattern: Any, string: Cell, flags: int = 0) -> Cell:
    return Cell(pattern_of(real(pattern), flags).find_all(texts.text(string.value)))


@on_cells(re.sub)
def _sub(pattern: Any, repl: Any, string: Cell, flags: int = 0) -> Cell:
    return Cell(pattern_of(real(pattern), flags).substitute(texts.text(string.value), repl))


class Text(str):
    """Takes the place of a constant such as "_" in `"_".join(cells)`, and of a constant format."""

    def format(self, *args: Any, **kwargs: Any) -> Any:
        if not any(isinstance(x, Cell) for x in (*args, *kwargs.values())):
            return str.format(self, *args, **kwargs)
        unnumbered = iter(args)
        pieces = []
        for literal, name, spec, conversion in string.Formatter().parse(self):
            no_options("format", conversion=conversion)
            pieces += [constant(literal)] * bool(literal)
            if name is not None:
                x = string.Formatter().get_field(name, args, kwargs)[0] if name else next(unnumbered)
                pieces.append(x.formatted(spec or "") if isinstance(x, Cell) else constant(format(x, spec or "")))
        return Cell(concat(pieces))

    def __mod__(self, args: Any) -> Any:
        listed = args if isinstance(args, tuple) else (args,)
        if not any(isinstance(x, Cell) for x in listed):
            return str.__mod__(self, args)
        if re.search(r"[{}]|%(?!s|(0\d+)?d)", self):
            not_understood(f"the format {str.__str__(self)!r}")
        return Text(re.sub(r"%(?:s|((?:0\d+)?d))", lambda field: f"{{:{field[1] or ''}}}", self)).format(*listed)

    def join(self, items: Iterable[Any]) -> Any:
        separator = str.__str__(self)
        if isinstance(items, Cell):
            return Cell(texts.joined(items.value, separator)) if items.value.kind == "parts" else items._made_real()
        if isinstance(items, StandIn) and not isinstance(items.twin, pd.DataFrame):
            across_rows("joining a column")
        listed = list(items)
        if not has_symbols(listed):
            return separator.join(listed)
        separator.join("" if isinstance(item, Cell) else item for item in listed)  # This raises on a NaN.
        pieces = [piece for item in listed for piece in (constant(separator), texts.text(value_of(item)))]
        return Cell(concat(pieces[1:]))
