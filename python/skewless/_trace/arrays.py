"""Stand-ins for NumPy's arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from skewless._trace.casts import as_text, cast
from skewless._trace.cells import Cell, Row, as_row_of, cell_of, flattened
from skewless._trace.computing import Computing, apply_ufunc, as_mask, converted, reduce_rows
from skewless._trace.recording import across_rows, assuming, current, moves_rows, not_understood
from skewless._trace.standin import (
    StandIn,
    Symbol,
    dtypes_of,
    has_symbols,
    nested,
    on_twins,
    real,
    rearranged,
    require_all_rows,
    spread,
    wrap,
)
from skewless._trace.values import Value, all_of, coalesce, constant, where

_EXAMPLES = {"bool": True, "int": 1, "float32": np.float32(1), "text": "1", "time": np.datetime64(0, "us")}


class RowNumber(Symbol):
    """The `i` of a loop over the rows, which may only pick that row."""

    def _made_real(self, *_: Any, **__: Any) -> Any:
        across_rows("a row's place", "Compute each row's result from that row alone.")

    twin = property(_made_real)
    __index__ = __add__ = __radd__ = __sub__ = __mod__ = __eq__ = __lt__ = __gt__ = __bool__ = _made_real
    __hash__ = None  # type: ignore[assignment]


def loop_over_rows() -> None:
    """A loop over the rows runs once, for a row that stands for all. A list of one item is then a column."""
    current().loops_over_rows = True


def row_numbers() -> list[RowNumber]:
    loop_over_rows()
    return [RowNumber()]


def is_loop_result(x: Any) -> bool:
    is_one_row = isinstance(x, (list, tuple)) and len(x) == 1 and current().loops_over_rows
    return is_one_row and not any(isinstance(item, StandIn) for item in nested(x))


def lifted(x: Any) -> Any:
    """Turns the list that a loop over the rows has made into an array. Anything else stays as it is."""
    if not is_loop_result(x):
        return x
    values = flattened(x[0])
    examples = [_EXAMPLES.get(value.kind, 1.0) for value in values]
    has_columns = isinstance(x[0], (list, tuple, dict, Row, np.ndarray))
    is_plain = all(value.kind not in ("text", "time") for value in values)
    twin = np.array([examples if has_columns else examples[0]] * current().rows, dtype=None if is_plain else object)
    return wrap(twin, values)


def picked(source: StandIn, mask: StandIn) -> Any:
    """Returns the rows that a mask picks. They can be computed with, and assigned back through the same mask."""
    if mask.twin.ndim != 1 or mask.value.kind != "bool" or mask.only is not source.only:
        moves_rows("this index")
    with assuming(source.only):
        condition = as_mask(mask.twin.dtype, mask.value)
    only = all_of([condition] if source.only is None else [source.only, condition])
    return wrap(source.twin[mask.twin], source.columns_values, only)


def assigned_values(x: Any, target: Any, mask: Value | None, *, down: bool = False) -> list[Value]:
    """Broadcasts what is assigned to the columns of a target, in the rows of a mask."""
    if isinstance(x, (Cell, Row)):
        return flattened(x) * (1 if isinstance(x, Row) else len(dtypes_of(target)))
    if isinstance(x, StandIn) and x.only is not None and x.only is not mask:
        if isinstance(x.twin, np.ndarray):
            not_understood("assigning rows that another mask has picked")
        return [where(x.only, value, None) for value in spread(x, target, down=down)]
    return spread(x, target, down=down)


class Array(Computing):
    @property
    def dtype(self) -> Any:
        return self.twin.dtype

    @property
    def T(self) -> Any:
        return self if self.ndim == 1 else Transposed(self)

    def transpose(self) -> Any:
        return self.T

    def __iter__(self) -> Iterator[Any]:
        if self.only is not None:
            moves_rows("a loop over some of the rows")
        loop_over_rows()
        yield cell_of(self.value, self.twin, in_numpy=True) if self.ndim == 1 else as_row_of(self)

    def __getitem__(self, key: Any) -> Any:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if has_symbols(rest):
            not_understood("picking columns by the data")
        if isinstance(rows, RowNumber):
            row = next(iter(self))
            return row[rest[0]] if rest else row
        if not isinstance(rows, StandIn):
            require_all_rows(rows)
            return rearranged("this index", lambda array: array[key], self)
        if rows.ndim > 1:
            return PickedCells(self, rows)
        return picked(self[(slice(None), *rest)] if rest else self, rows)

    def __setitem__(self, key: Any, x: Any) -> None:
        x = lifted(x)
        rows, *rest = key if isinstance(key, tuple) else (key,)
        is_masked = isinstance(rows, StandIn)
        places = np.arange(len(self.slots)).reshape(1, *self.twin.shape[1:])
        columns = (slice(None), *rest) if is_masked or isinstance(rows, RowNumber) else key
        target = self[columns].twin
        masks: list[Value | None] = [None] * len(dtypes_of(target))
        if is_masked:
            if rows.twin.dtype != bool:
                moves_rows("this index")
            masks = [as_mask(rows.twin.dtype, value) for value in spread(rows, target, down=rows.ndim == 1)]
        if isinstance(x, PickedCells):
            x = x.whole if x.mask.columns_values == masks else not_understood("cells that another mask has picked")
            self.twin[real(key)] = x.twin[real(key)]
        elif not isinstance(rows, RowNumber):
            self.twin[real(key)] = real(x)
        new = assigned_values(x, target, masks[0])
        for place, mask, value in zip(places[columns].ravel(), masks, new, strict=True):
            with assuming(mask):
                stored = cast(value, self.twin.dtype)
            slot = self.slots[place]
            slot.value = stored if mask is None else where(mask, stored, slot.value)

    def astype(self, dtype: Any, **_: Any) -> Any:
        return converted(self, self.twin.astype(real(dtype)), lambda column, _: column.astype(real(dtype)))

    def clip(self, min: Any = None, max: Any = None) -> Any:
        result = on_twins(np.clip, self, min, max)
        if min is None or max is None:
            return apply_ufunc("minimum" if min is None else "maximum", result, self, max if min is None else min)
        return apply_ufunc("clip", result, self, min, max)


def _moving(name: str) -> Callable[..., Any]:
    def method(self: Array, *args: Any, **kwargs: Any) -> Any:
        return rearranged(name, lambda array, *a, **k: getattr(array, name)(*a, **k), self, *args, **kwargs)

    return method


def reduce_array(name: str, function: Any, x: Any, axis: Any = None, **options: Any) -> Any:
    """Does one of NumPy's reductions, such as nanmean."""
    if isinstance(x, Transposed):
        x, axis = x.T, {0: 1}.get(axis)
    if not set(options) <= {"keepdims", "ddof", "dtype"}:
        not_understood(f"{name} with the options {', '.join(options)}")
    is_pandas = not isinstance(x, Array) and name not in ("median", "average")
    return reduce_rows(
        {"average": "mean", "amin": "min", "amax": "max"}.get(name, name).removeprefix("nan"),
        x,
        axis,
        lambda: on_twins(function, x, axis=axis, **options),
        skip_gaps=name.startswith("nan") or is_pandas,
        ddof=options.get("ddof", 0),
    )


def _reducing(name: str) -> Callable[..., Any]:
    return lambda self, axis=None, **options: reduce_array(name, getattr(np, name), self, axis, **options)


REDUCTIONS = ("sum", "prod", "mean", "std", "var", "min", "max", "any", "all", "argmin", "argmax")
for _name in ("reshape", "ravel", "flatten", "squeeze", "take", "repeat"):
    setattr(Array, _name, _moving(_name))
for _name in REDUCTIONS:
    setattr(Array, _name, _reducing(_name))


class PickedCells(Symbol):
    """The cells that a mask of two dimensions picks. It computes with all cells, and can only be assigned back."""

    def __init__(self, whole: Any, mask: StandIn) -> None:
        self.whole = whole
        self.mask = mask

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> PickedCells:
        for x in inputs:
            if x.mask is not self.mask if isinstance(x, PickedCells) else isinstance(x, Symbol) or np.ndim(x) > 0:
                not_understood("this operand of picked cells")
        wholes = [x.whole if isinstance(x, PickedCells) else x for x in inputs]
        return PickedCells(getattr(ufunc, method)(*wholes), self.mask)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        across_rows(f"{name} of the cells that a mask picks")


def _picked_operator(ufunc: Any, *, reflected: bool = False) -> Callable[..., Any]:
    return lambda self, other: ufunc(other, self) if reflected else ufunc(self, other)


for _name, _ufunc in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "pow": np.power,
}.items():
    setattr(PickedCells, f"__{_name}__", _picked_operator(_ufunc))
    setattr(PickedCells, f"__r{_name}__", _picked_operator(_ufunc, reflected=True))


class Transposed(Symbol):
    """An array whose rows are the data's columns, as `np.array([a, b])` is until its `.T`."""

    def __init__(self, array: Array) -> None:
        self.T = array

    @property
    def twin(self) -> Any:  # type: ignore[override]
        return self.T.twin.T

    def transpose(self) -> Array:
        return self.T

    def __len__(self) -> int:
        return len(self.T.slots)

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return not_understood("this index of a transposed array") if isinstance(key, tuple) else self.T[:, key].T

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _reducing(name).__get__(self) if name in REDUCTIONS else not_understood(f"{name} of a transposed array")


def _transposed_operator(name: str) -> Callable[..., Any]:
    def method(self: Transposed, other: Any) -> Any:
        if isinstance(other, StandIn):
            other = other[:, None] if isinstance(other, Array) and other.ndim == 1 else across_rows("this broadcast")
        elif isinstance(other, Transposed):
            other = other.T
        elif np.ndim(other) > 0:
            other = np.atleast_2d(other).T
        return getattr(self.T, name)(other).T

    return method


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(Transposed, f"__{_name}__", _transposed_operator(f"__{_name}__"))
    setattr(Transposed, f"__r{_name}__", _transposed_operator(f"__r{_name}__"))


class Sparse(Symbol):
    """A sparse matrix, which can only be passed on or made dense."""

    def __init__(self, twin: Any, dense: Array) -> None:
        self.twin = twin
        self._dense = dense

    def toarray(self) -> Array:
        return self._dense.__copy__()  # type: ignore[return-value]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("shape", "ndim", "dtype"):
            return getattr(self._dense, name)
        if name in ("tocsr", "tocsc", "copy"):
            return lambda: self
        if name == "astype":
            return lambda dtype: Sparse(self.twin.astype(real(dtype)), self._dense.astype(dtype))
        getattr(self.twin, name)
        not_understood(f"{name} of a sparse matrix")

    todense = toarray


def wrap_any(twin: Any, values: list[Value]) -> Any:
    return Sparse(twin, wrap(twin.toarray(), values)) if hasattr(twin, "tocsr") else wrap(twin, values)


def chosen_as(dtype: Any, value: Value) -> Value:
    """Where NumPy chooses between text and numbers, it spells the numbers."""
    if dtype.kind != "U" or value.kind == "text":
        return value
    return constant("nan") if value.kind == "gap" else coalesce(as_text(value), "nan")


StandIn.CLASSES[np.ndarray] = Array
