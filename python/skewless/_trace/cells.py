"""Stand-ins for one cell and for one row, as `apply` hands them to a plain Python function."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import numeric, tables, texts, times
from skewless._trace.branches import decide, expect_errors
from skewless._trace.bytecode import keeps_text_whole, keys_in_sight, unpacking_count
from skewless._trace.casts import as_number, as_text, parsed, spells_nan, truth
from skewless._trace.computing import COMPARISONS, SIGNS, UFUNCS
from skewless._trace.recording import current, not_understood, refuse
from skewless._trace.standin import StandIn, Symbol, column_of, nested, refuse_by_name
from skewless._trace.values import (
    FLOATS,
    FORMAT_MARK,
    NUMBERS,
    Value,
    all_of,
    binary,
    call,
    coalesce,
    constant,
    is_missing,
    known_present,
    negation,
    require,
    unsupported,
)

_MOST_PLACES = 32
_PYTHON_TYPES = {
    "bool": bool,
    "int": int,
    "text": str,
    "time": pd.Timestamp,
    "duration": pd.Timedelta,
    "parts": list,
    "matches": list,
}
_NUMPY_TYPES = {"bool": np.bool_, "int": np.int64, "float32": np.float32, "float64": np.float64}


def value_of(x: Any) -> Value:
    if isinstance(x, Cell):
        return x.value
    return not_understood("a whole column where one cell is expected") if isinstance(x, Symbol) else constant(x)


def cell_of(value: Value, column: Any, *, in_numpy: bool = False) -> Any:
    """Missing text is a real NaN or None, on a path of its own, so that `is None` and `isinstance` tell the truth."""
    if value.kind in (*NUMBERS, "refused") and column.dtype != np.dtype(object) and isinstance(column.dtype, np.dtype):
        return Cell(value if in_numpy or value.kind != "float32" else as_number(value, "float64"), in_numpy)
    if not decide(is_missing(value)):
        return Cell(known_present(value))
    expect_errors()
    gaps = column[pd.isna(column)]
    if len(gaps) > 0:
        return next(iter(gaps))
    return pd.NaT if value.kind in ("time", "duration") else getattr(column.dtype, "na_value", np.nan)


def raise_if(condition: Value, error: type[Exception]) -> None:
    if decide(coalesce(condition, False)):
        raise error("raised for a stand-in")


class Cell(Symbol):
    """A Python scalar or, with `in_numpy`, one of NumPy's, which never raises on a zero."""

    def __init__(self, value: Value, in_numpy: bool = False) -> None:
        self.value = value
        self.in_numpy = in_numpy

    twin = property(Symbol._made_real)

    @property
    def python_type(self) -> type:
        kind = self.value.kind
        if kind == "int" and decide(is_missing(self.value)):
            kind = "float64"
        return _NUMPY_TYPES[kind] if self.in_numpy and kind in NUMBERS else _PYTHON_TYPES.get(kind, float)

    def __bool__(self) -> bool:
        value = texts.length(self.value) if self.value.kind in ("parts", "matches") else self.value
        return decide(truth(value))

    def __repr__(self) -> str:
        refuse("a cell is turned into text in a way that is not understood", "Use str(x), + or an f-string.")

    def __format__(self, spec: str) -> str:
        """Python joins an f-string's pieces itself, so each is a mark, which is read back where the text is used."""
        if not keeps_text_whole():
            refuse("this use of an f-string is not understood", "Join the pieces with + and str().")
        current().formatted.append(self.formatted(spec))
        return f"{FORMAT_MARK}{len(current().formatted) - 1}{FORMAT_MARK}"

    def formatted(self, spec: str) -> Value:
        width = re.fullmatch(r"(?:0(\d+))?d?", spec)
        if spec and (width is None or self.value.kind != "int"):
            not_understood(f"the format {spec!r}")
        text = self.as_text().value
        return texts.METHODS["zfill"](text, int(width[1])) if width and width[1] else text

    def __hash__(self) -> int:
        """A dict or a set that the code spells out asks for this. The cell is compared with each key in sight."""
        keys = [key for key in keys_in_sight(sys._getframe(1)) if tables.can_equal(self.value, key)]
        return next((hash(key) for key in dict.fromkeys(keys) if self == key), id(self))

    def __index__(self) -> int:  # type: ignore[override]
        """A list that the code spells out asks for this. Each small place is a path."""
        self._expect("int", "bool")
        for place in range(_MOST_PLACES):
            if self == place:
                return place
        require(constant(False), f"an index is not from 0 to {_MOST_PLACES - 1}")
        raise IndexError("raised for a stand-in")

    def as_text(self) -> Cell:
        if self.value.kind == "time" and self.value.zone is None:
            require(binary("bool", times.attribute(self.value, "microsecond"), "==", 0), "a time has a fraction")
            return Cell(times.formatted(self.value, "%Y-%m-%d %H:%M:%S"))
        return Cell(self.value if self.value.kind == "text" else coalesce(as_text(self.value), "nan"))

    def as_number(self, kind: Any) -> Cell:
        if self.value.kind != "text":
            number = as_number(self.value, kind)
            if kind == "int":
                raise_if(is_missing(number), ValueError)
            return Cell(number)
        number = parsed(self.value, kind)
        is_nan = constant(False) if kind == "int" else coalesce(spells_nan(self.value), False)
        raise_if(all_of([is_missing(number), negation(is_nan)]), ValueError)
        return Cell(number)

    def __round__(self, digits: int | None = None) -> Cell:
        if digits is None:
            return Cell(numeric.rounded(self.value, 0)).as_number("int")
        if self.in_numpy or self.value.kind not in FLOATS or digits <= 0:
            return Cell(numeric.rounded(self.value, digits), self.in_numpy)
        return Cell(call("float64", "round_decimal", self.value, digits))

    def __floor__(self) -> Cell:
        return Cell(numeric.ufunc("floor", [self.value])).as_number("int")

    def __ceil__(self) -> Cell:
        return Cell(numeric.ufunc("ceil", [self.value])).as_number("int")

    def __trunc__(self) -> Cell:
        return self.as_number("int")

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return compute("floor_divide", self, other), compute("remainder", self, other)

    def __contains__(self, part: Any) -> bool:
        self._expect("text", "parts")
        return decide(coalesce(texts.contains(self.value, part.value if isinstance(part, Cell) else part), False))

    def __getitem__(self, key: Any) -> Cell:
        self._expect("text", "parts")
        if isinstance(key, slice):
            start, stop = (end.value if isinstance(end, Cell) else end for end in (key.start, key.stop))
            key = slice(start, stop, key.step)
        found = texts.item(self.value, key)
        if not isinstance(key, slice):
            raise_if(is_missing(found), IndexError)
        return Cell(found)

    def __iter__(self) -> Iterator[Cell]:
        """Only unpacking is understood, as in `a, b = text.split(",")`."""
        count = unpacking_count()
        if self.value.kind != "parts" or count is None:
            not_understood("a loop over the characters or words of a cell")
        raise_if(binary("bool", texts.length(self.value), "!=", count), ValueError)
        return iter([Cell(texts.item(self.value, place)) for place in range(count)])

    def _expect(self, *kinds: str) -> None:
        if self.value.kind not in kinds:
            unsupported("this use", self.value)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Cell:
        if method != "__call__" or options or any(np.ndim(x) for x in inputs if not isinstance(x, Symbol)):
            not_understood(f"this use of {ufunc.__name__} on a cell")
        return compute(ufunc.__name__, *inputs, in_numpy=True)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return call_on_cells(function, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "value":
            raise AttributeError(name)
        kind = self.value.kind
        found = _attribute_of_time(self.value, name) if kind in ("time", "duration") else None
        if found is not None:
            return found
        if kind == "text" and name in texts.METHODS:
            return _method(texts.METHODS[name], self.value)
        if kind in FLOATS and name == "is_integer":
            return lambda: Cell(numeric.compare(binary(kind, self.value, "%", 1), "==", constant(0)))
        if not hasattr(self.python_type, name):
            expect_errors()
            raise AttributeError(f"{self.python_type.__name__!r} object has no attribute {name!r}")
        not_understood(f"{self.python_type.__name__}.{name}")


def _method(function: Callable[..., Value], value: Value) -> Callable[..., Cell]:
    def method(*args: Any, **kwargs: Any) -> Cell:
        return Cell(function(value, *(arg.value if isinstance(arg, Cell) else arg for arg in args), **kwargs))

    return method


def _attribute_of_time(time: Value, name: str) -> Any:
    methods: dict[str, Callable[..., Any]] = {
        "weekday": lambda: Cell(times.part(time, "weekday")),
        "isoweekday": lambda: Cell(times.iso_calendar(time)[2]),
        "isocalendar": lambda: Row([Cell(part) for part in times.iso_calendar(time)], ["year", "week", "weekday"]),
        "date": lambda: Cell(times.date_of(time)),
        "timestamp": lambda: Cell(call("float64", "unix_seconds", time)),
        "toordinal": lambda: Cell(binary("int", times.since_1970(times.clock(time), "D"), "+", 719163)),
    }
    if name in methods:
        return methods[name]
    if name in times.METHODS:
        return _method(times.METHODS[name], time)
    found = times.attribute(time, name)
    return None if found is None else Cell(found)


def compute(name: str, *operands: Any, in_numpy: bool = False) -> Cell:
    """Applies a ufunc as Python's own scalars do, unless one operand is NumPy's."""
    in_numpy = in_numpy or any(
        getattr(x, "in_numpy", False) if isinstance(x, Cell) else isinstance(x, np.generic) for x in operands
    )
    values = [value_of(operand) for operand in operands]
    if name in ("add", "subtract", "multiply", "negative") and not in_numpy:
        values = [as_number(value, "int") if value.kind == "bool" else value for value in values]
    if name in ("divide", "floor_divide", "remainder") and not in_numpy and values[1].kind in NUMBERS:
        is_zero = constant(values[1].detail == 0) if values[1].is_constant else binary("bool", values[1], "==", 0)
        raise_if(is_zero, ZeroDivisionError)
    if name == "power" and not (values[1].is_constant and values[1].kind == "int" and values[1].detail >= 0):
        values[0] = as_number(values[0], "float64")
    dtype = np.dtype("float32") if {v.kind for v in values if not v.is_constant} == {"float32"} else None
    result = numeric.ufunc(name, values, dtype)
    if result.kind == "int" and name in ("multiply", "power") and not in_numpy:
        size = call("float64", "abs", numeric.ufunc(name, values, np.dtype(float)))
        require(binary("bool", size, "<", 9e18), "an integer passes 64 bits")
    return Cell(result, in_numpy)


def _operator(ufunc: str, *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Cell, *other: Any) -> Any:
        return compute(ufunc, *other, self) if reflected else compute(ufunc, self, *other)

    return method


for _name, _ufunc in (UFUNCS | COMPARISONS | SIGNS).items():
    setattr(Cell, f"__{_name}__", _operator(_ufunc))
for _name, _ufunc in UFUNCS.items():
    setattr(Cell, f"__r{_name}__", _operator(_ufunc, reflected=True))


def unmarked(x: Any) -> Any:
    """Turns the result of an f-string into the cell that it stands for."""
    return Cell(constant(x)) if isinstance(x, str) and FORMAT_MARK in x else x


def as_row_of(source: StandIn, *, in_numpy: bool | None = None) -> Row:
    """Returns a row as `apply` gives it: if every column holds numbers, they are NumPy's, and of one type."""
    twin = source.twin
    dtype = np.asarray(twin[:1]).dtype
    is_numeric = dtype.kind in "biuf" and in_numpy is not False
    kind = "float32" if dtype == np.float32 else "float64"

    def cell(place: int) -> Callable[[], Any]:
        value = source.slots[place].value
        value = as_number(value, kind) if is_numeric and dtype.kind == "f" else value  # type: ignore[arg-type]
        return lambda: cell_of(value, column_of(twin, place), in_numpy=is_numeric)

    return Row([cell(place) for place in range(len(source.slots))], getattr(twin, "columns", None))


class Row(Symbol):
    """Some cells by label or by place. One that is given as a function is made only if it is read, to spare paths."""

    def __init__(self, cells: Sequence[Any], labels: Any = None) -> None:
        self._cells = list(cells)
        self._labels = list(range(len(self._cells)) if labels is None else labels)

    twin = property(Symbol._made_real)

    def _at(self, place: int) -> Any:
        cell = self._cells[place]
        return cell() if not isinstance(cell, Symbol) and callable(cell) else cell

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Row(self._cells[key], self._labels[key])
        if isinstance(key, (list, pd.Index, np.ndarray)):
            return Row([self[label] for label in key], key)
        if key in self._labels:
            return self._at(self._labels.index(key))
        if not isinstance(key, int):
            raise KeyError(key)
        return self._at(key)

    def __setitem__(self, label: Any, cell: Any) -> None:
        if label not in self._labels:
            self._labels.append(label)
            self._cells.append(None)
        self._cells[self._labels.index(label)] = cell

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "name":  # Of a real row, this is its label in the index.
            not_understood("a row's name")
        if name in self._labels:
            return self[name]
        if name in ("sum", "mean", "min", "max", "prod", "median", "std", "var", "any", "all", "count", "nunique"):
            is_series = isinstance(self._labels[0], str)
            return lambda: self.reduced(name, skip_gaps=is_series, ddof=int(is_series))
        refuse_by_name(name, f"{name} of a row", {})

    def reduced(self, name: str, *, skip_gaps: bool, ddof: int) -> Cell:
        values = [value_of(cell) for cell in self]
        return Cell(numeric.reduced(name, values, None, skip_gaps=skip_gaps, ddof=ddof), in_numpy=True)

    def __iter__(self) -> Iterator[Any]:
        return map(self._at, range(len(self._cells)))

    def __len__(self) -> int:
        return len(self._cells)

    def __contains__(self, label: Any) -> bool:
        return label in self._labels if isinstance(self._labels[0], str) else any(cell == label for cell in self)

    def get(self, label: Any, default: Any = None) -> Any:
        return self[label] if label in self._labels else default

    def copy(self) -> Row:
        return Row(self._cells, self._labels)

    def preceded_by(self, label: str, cell: Any) -> Row:
        return Row([cell, *self._cells], [label, *self._labels])

    def keys(self) -> Any:
        return pd.Index(self._labels)

    def items(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._labels, self, strict=True)

    def astype(self, dtype: Any) -> Row:
        return Row([call_on_cells(getattr(dtype, "original", dtype), (cell,), {}) for cell in self], self._labels)

    def isna(self) -> Row:
        return Row([Cell(is_missing(value_of(cell))) for cell in self], self._labels)

    def _by_place(self) -> Row:
        return Row(self._cells)

    isnull = isna
    index = property(keys)
    loc = property(copy)
    iloc = values = property(_by_place)
    to_numpy = _by_place

    def tolist(self) -> list[Any]:
        return list(self)


def flattened(result: Any) -> list[Value]:
    """Returns the values of what a function gave for a row: one cell, or several."""
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, np.ndarray):
        result = result.ravel()
    if isinstance(result, (Row, list, tuple, pd.Series, np.ndarray)):
        return [value_of(cell) for cell in result]
    return [value_of(result)]


CELL_CALLS: dict[int, Callable[..., Any]] = {}
"""As CALLS, for functions that are given cells or rows. The handler is not given the function."""


def call_on_cells(function: Any, args: Sequence[Any], kwargs: Any) -> Any:
    if not any(isinstance(x, Symbol) for x in nested([args, kwargs])):
        return function(*args, **kwargs)
    if id(function) not in CELL_CALLS:
        refuse_by_name(function.__name__, f"{function.__name__} of a cell", {})
    return CELL_CALLS[id(function)](*args, **kwargs)
