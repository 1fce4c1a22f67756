"""The objects that the user's code is given in place of arrays, series and frames.

Each has a value for each of its columns, and a twin: the real object that the same code makes of some sample rows.
Every operation is also done on the twins, so types, labels, shapes and errors are the installed libraries' own.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

import numpy as np
import pandas as pd

from skewless._trace.casts import widened
from skewless._trace.recording import across_rows, assuming, current, is_users_call, moves_rows, not_understood, refuse
from skewless._trace.values import Value, constant, is_missing, is_present, require, where

CALLS: dict[int, Callable[..., Any]] = {}
"""By the id of a library's function: what to call in its place, with that function first, if it is given stand-ins."""


def handles(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(handler: Callable[..., Any]) -> Callable[..., Any]:
        CALLS.update(dict.fromkeys(map(id, functions), handler))
        return handler

    return register


class Symbol:
    """Anything that stands for the data. It must never be turned into a real value."""

    twin: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._made_real()

    def _made_real(self, *_: Any, **__: Any) -> NoReturn:
        refuse("a function that is not understood asks for the data's real values")

    __array__ = __float__ = __int__ = __index__ = __complex__ = _made_real


class Substitute:
    """Takes the place of a real object in traced code."""

    original: Any


def map_nested(x: Any, change: Callable[[Any], Any]) -> Any:
    if type(x) is tuple:
        return tuple(map_nested(item, change) for item in x)
    if isinstance(x, list) and not isinstance(x, Substitute):
        return [map_nested(item, change) for item in x]
    if type(x) is dict:
        return {key: map_nested(item, change) for key, item in x.items()}
    return change(x)


def nested(x: Any) -> Iterator[Any]:
    if isinstance(x, (list, tuple, dict)):
        for item in x.values() if isinstance(x, dict) else x:
            yield from nested(item)
    else:
        yield x


def has_symbols(x: Any) -> bool:
    return any(isinstance(item, Symbol) for item in nested(x))


def real(x: Any) -> Any:
    """Replaces stand-ins by their twins, and substitutes by their originals."""

    def change(item: Any) -> Any:
        if isinstance(item, Symbol):
            return item.twin
        return item.original if isinstance(item, Substitute) else item

    return map_nested(x, change)


def on_twins(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*real(args), **real(kwargs))


class RowCount(Symbol):
    """The length of the batch, which may only size a new array or be checked for being 0."""

    def __init__(self, rows: int) -> None:
        self.twin = rows

    def _made_real(self, *_: Any, **__: Any) -> NoReturn:
        across_rows("the number of rows", "Compute each row's result from that row alone.")

    def _compare(self, other: Any, test: Callable[[Any, Any], bool]) -> bool:
        if isinstance(other, RowCount):
            return test(self.twin, other.twin)
        return test(1, other) if test(1, other) == test(2**63, other) and other <= 1 else self._made_real()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return "…"

    __array__ = __float__ = __int__ = __index__ = __add__ = __radd__ = __sub__ = __rsub__ = _made_real
    __mul__ = __truediv__ = __rtruediv__ = __floordiv__ = _made_real

    def __rmul__(self, other: Any) -> Any:
        if isinstance(other, list) and len(other) == 1:
            return wrap(np.array(other * self.twin), [constant(other[0])])
        return self._made_real()


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[[RowCount, Any], bool]:
    return lambda self, other: self._compare(other, test)


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(RowCount, f"__{_name}__", _comparison(getattr(operator, _name)))


@dataclass(eq=False)
class Slot:
    """A column's memory, which a view shares with what it is a view of."""

    value: Value


class StandIn(Symbol):
    CLASSES: ClassVar[dict[type, type[StandIn]]] = {}
    """By the class of the twin."""

    __array_priority__ = __pandas_priority__ = 10_000
    __hash__ = None  # type: ignore[assignment]

    slots: list[Slot]
    only: Value | None
    """If rows were picked by a mask, the condition of being among them."""

    def __init__(self, twin: Any, slots: list[Slot], only: Value | None = None) -> None:
        vars(self).update(twin=twin, slots=slots, only=only)

    @property
    def columns_values(self) -> list[Value]:
        return [slot.value for slot in self.slots]

    @property
    def value(self) -> Value:
        return self.slots[0].value

    def become(self, other: StandIn) -> None:
        """Changes this object, but not what it was a view of."""
        vars(self).update(vars(other))

    def overwrite(self, values: Sequence[Value]) -> None:
        """Changes the memory, and so every view of it."""
        for slot, value in zip(self.slots, values, strict=True):
            slot.value = value

    @property
    def shape(self) -> tuple[Any, ...]:
        if self.only is not None:
            across_rows("the number of rows that meet a condition")
        return (RowCount(len(self.twin)), *self.twin.shape[1:])

    @property
    def ndim(self) -> int:
        return int(self.twin.ndim)

    def __bool__(self) -> bool:
        across_rows("the truth of a whole column")

    def __repr__(self) -> str:
        return f"<a stand-in for a {type(self.twin).__name__}>"

    def __copy__(self) -> StandIn:
        return wrap(self.twin.copy(), self.columns_values, self.only)

    def __deepcopy__(self, memo: Any) -> StandIn:
        return self.__copy__()

    @property
    def real_class(self) -> type:
        return type(self.twin)

    def __getattribute__(self, name: str) -> Any:
        """The user's code sees only what the real class has, so `hasattr` is right, and `frame.value` is a column."""
        if is_users_call() and not hasattr(self.real_class, name):
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "twin" not in vars(self):
            raise AttributeError(name)
        attribute = getattr(self.twin, name)

        def refuse_it(*_: Any, **options: Any) -> NoReturn:
            refuse_by_name(name, f"{type(self.twin).__name__}.{name}", options)

        return refuse_it if callable(attribute) else refuse_it()


_ACROSS_ROWS = """
    shift diff pct_change rank cumsum cumprod cummax cummin rolling expanding ewm ffill bfill interpolate
    groupby value_counts unique nunique factorize duplicated quantile mode describe corr cov corrwith skew kurt sem
    qcut percentile nanpercentile nanquantile gradient roll histogram bincount corrcoef argsort crosstab pivot_table
    zscore rankdata winsorize size resample fit fit_transform partial_fit scale minmax_scale robust_scale""".split()
_MOVING_ROWS = """
    dropna drop_duplicates sort_values sort_index sort head tail sample query explode melt stack unstack nlargest
    nsmallest pivot""".split()


def refuse_by_name(name: str, what: str, options: Mapping[str, Any]) -> NoReturn:
    if options.get("axis") in (1, "columns"):
        not_understood(f"{what} along a row")
    if name in _ACROSS_ROWS:
        across_rows(what)
    if name in _MOVING_ROWS:
        moves_rows(what)
    not_understood(what)


def width_of(twin: Any) -> int:
    return int(np.prod(twin.shape[1:]))


def column_of(twin: Any, place: int) -> Any:
    if twin.ndim == 1:
        return twin
    return twin.iloc[:, place] if isinstance(twin, pd.DataFrame) else twin.reshape(len(twin), -1)[:, place]


def dtypes_of(twin: Any) -> list[Any]:
    return list(twin.dtypes) if isinstance(twin, pd.DataFrame) else [twin.dtype] * width_of(twin)


def wrap(twin: Any, values: Sequence[Value], only: Value | None = None) -> Any:
    if isinstance(twin, (pd.Index, pd.api.extensions.ExtensionArray)):
        twin = pd.Series(twin)
    kind = next((kind for twins, kind in StandIn.CLASSES.items() if isinstance(twin, twins)), None)
    if kind is None or twin.ndim == 0:
        not_understood(f"a result of the type {type(twin).__name__}")
    if isinstance(twin, Substitute):
        twin = twin.original
    if only is None and len(twin) != current().rows or width_of(twin) != len(values):
        across_rows("the shape of this result", "Keep one row for each row, and check the axis.")
    return kind(twin, [Slot(widened(v, dtype)) for v, dtype in zip(values, dtypes_of(twin), strict=True)], only)


def spread(operand: Any, result: Any, *, down: bool = False) -> list[Value]:
    """Broadcasts an operand to the columns of a result. With `down`, a Series is a column beside a frame."""
    width = width_of(result)
    if isinstance(operand, StandIn):
        return _spread_stand_in(operand, result, down)
    if isinstance(operand, Symbol):
        operand._made_real()
    if isinstance(operand, (pd.Series, Mapping)) and isinstance(result, pd.DataFrame) and not down:
        return [constant(operand.get(label)) for label in result.columns]
    if isinstance(operand, (pd.Series, pd.DataFrame)) and not isinstance(result, np.ndarray):
        across_rows("a stored table that is matched to the rows by their index")
    if np.ndim(operand) == 0:
        return [constant(operand[()] if isinstance(operand, np.ndarray) else operand)] * width
    if has_symbols(operand):
        not_understood("a list of columns as an operand")
    cells = np.asarray(operand, dtype=None if hasattr(operand, "dtype") else object)
    try:
        return [constant(cell) for cell in np.broadcast_to(cells, (1, *result.shape[1:])).ravel()]
    except ValueError:
        across_rows("an array with a constant for each row")


def _spread_stand_in(operand: StandIn, result: Any, down: bool) -> list[Value]:
    twin, values = operand.twin, operand.columns_values
    if not isinstance(twin, np.ndarray) and not isinstance(result, np.ndarray):
        if operand.only is None and len(twin) == len(result) and not twin.index.equals(result.index):
            across_rows("matching rows by different indexes", "Give both the same index.")
        if isinstance(twin, pd.DataFrame) and isinstance(result, pd.DataFrame):
            if twin.columns.equals(result.columns):
                return values
            by_label = dict(zip(twin.columns, values, strict=True))
            return [constant(by_label.get(label)) for label in result.columns]
    if twin.ndim != result.ndim and not down:
        across_rows("broadcasting a column along the rows", "Give it two dimensions, or pass axis=0.")
    places = np.arange(len(values)).reshape(twin.shape[1:])
    return [values[place] for place in np.broadcast_to(places, result.shape[1:]).ravel()]


def shared_mask(operands: Sequence[Any]) -> Value | None:
    masks = {operand.only for operand in nested(operands) if isinstance(operand, StandIn)}
    if len(masks) > 1:
        not_understood("combining rows that different masks have picked")
    return masks.pop() if masks else None


def elementwise(result: Any, build: Callable[..., Value], *operands: Any, down: bool = False) -> Any:
    """Makes the stand-in whose twin is `result`. For each column, `build` takes its real type and the operands."""
    only = shared_mask(operands)
    if np.ndim(result) == 0:
        not_understood("an operation that gives one value for the batch")
    columns = [spread(operand, result, down=down) for operand in operands]
    values = []
    with assuming(only):
        for dtype, *row in zip(dtypes_of(result), *columns, strict=True):
            values.append(build(dtype, *row))
            if isinstance(dtype, pd.CategoricalDtype) and not current().fixed_categories.isdisjoint(row):
                current().fixed_categories.add(values[-1])
    return wrap(result, values, only)


def _with_a_gap(column: Any) -> Any:
    """Returns two rows like a column: one that is present, and one that is missing as a real batch would have it."""
    gaps = np.asarray(pd.isna(column))
    pair = pd.Series(column).iloc[[np.argmin(gaps), np.argmax(gaps)]].reset_index(drop=True)
    if not gaps.any():
        pair = pair.iloc[:1].reindex([0, 1])
    return pair.to_numpy() if isinstance(column, np.ndarray) else pair


def with_real_gaps(value: Value, result: Value, column: Any, function: Callable[[Any], Any]) -> Value:
    """Asks the real function what it makes of a missing value, as that differs by type and by version."""
    if value.present or value.kind == "refused" or len(column) == 0:
        return result
    pair = _with_a_gap(column)
    try:
        with np.errstate(invalid="raise"):
            beside_gap, answer = map(constant, function(pair))
    except (ValueError, TypeError, FloatingPointError):
        require(is_present(value), "the code raises on a missing value")
        return result
    if pair.dtype == column.dtype and beside_gap.kind == "text" and beside_gap is not constant(*function(pair[:1])):
        across_rows("this text, which pandas spells otherwise if any row is missing,", "Give pd.cut its labels.")
    if answer.kind == "gap":
        return result if not result.present else where(is_missing(value), None, result)
    if {answer.kind, result.kind} == {"bool", "float64"}:
        answer = constant(bool(answer.detail))
    return where(is_missing(value), answer, result)


def each_column(source: StandIn, function: Callable[[Any], Any], build: Callable[[Any, Value], Value]) -> Any:
    """As `elementwise` for a real function of one column, where `build` need not think of missing values."""
    result = function(source.twin)
    with assuming(source.only):
        values = [
            with_real_gaps(value, build(dtype, value), column_of(source.twin, place), function)
            for place, (dtype, value) in enumerate(zip(dtypes_of(result), source.columns_values, strict=True))
        ]
    return wrap(result, values, source.only)


@dataclass(eq=False)
class _Tag:
    slot: Slot
    is_first_row: bool


def _tagged(source: StandIn) -> Any:
    twin = source.twin
    cells = np.empty((len(twin), len(source.slots)), dtype=object)
    cells[:] = [_Tag(slot, False) for slot in source.slots]
    cells[:1] = [_Tag(slot, True) for slot in source.slots]
    if isinstance(twin, pd.DataFrame):
        return pd.DataFrame(cells, twin.index, twin.columns)
    return (
        pd.Series(cells[:, 0], twin.index, name=twin.name) if isinstance(twin, pd.Series) else cells.reshape(twin.shape)
    )


def require_all_rows(rows: Any) -> None:
    """Refuses a slice of the rows, even one that is long enough for the sample."""
    if isinstance(rows, slice) and (rows.start or rows.stop is not None and not isinstance(rows.stop, RowCount)):
        moves_rows("a slice of the rows")


def rearranged(name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Does anything that only moves columns. The real function is run on tags, to see where each one goes."""
    only = shared_mask([args, kwargs])
    sources = [source for source in nested([args, kwargs]) if isinstance(source, StandIn)]
    result = on_twins(function, *args, **kwargs)
    tagged_args, tagged_kwargs = map_nested((args, kwargs), lambda x: _tagged(x) if isinstance(x, StandIn) else x)
    tags = np.asarray(on_twins(function, *tagged_args, **tagged_kwargs), dtype=object)
    if tags.ndim == 0 or len(tags) != len(sources[0].twin) or len(tags) == 0:
        moves_rows(name)
    slots = [_slot_of(name, cells) for cells in tags.reshape(len(tags), -1).T]
    made = wrap(result, [slot.value for slot in slots], only)
    if _is_view(result, sources[0].twin):
        made.slots[:] = slots
    return made


def _slot_of(name: str, cells: Any) -> Slot:
    first, last = cells[0], cells[-1]
    if not any(isinstance(cell, _Tag) for cell in cells):
        if len({constant(cell) for cell in cells}) > 1:
            across_rows(f"a column that {name} makes")
        return Slot(constant(first))
    is_in_order = isinstance(first, _Tag) and isinstance(last, _Tag) and first.is_first_row and first.slot is last.slot
    if not is_in_order or any(cell is not last for cell in cells[1:]):
        moves_rows(name)
    return first.slot  # type: ignore[no-any-return]


def _is_view(result: Any, source: Any) -> bool:
    if isinstance(result, np.ndarray):
        return isinstance(source, np.ndarray) and np.may_share_memory(result, source)
    return isinstance(result, pd.Series) and isinstance(source, pd.DataFrame) and gives_views()


def gives_views() -> bool:
    """Before pandas 3, a change to a frame's column reaches the frame."""
    return int(pd.__version__.split(".")[0]) < 3 and pd.options.mode.copy_on_write is not True
