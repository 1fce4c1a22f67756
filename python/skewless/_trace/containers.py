"""Substitutes for the user's constant tables, in which a cell or a column can be looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import tables
from skewless._trace.branches import decide
from skewless._trace.cells import Cell, raise_if, unmarked, value_of
from skewless._trace.recording import assuming, is_users_call, not_understood
from skewless._trace.standin import StandIn, Substitute, has_symbols, real, wrap
from skewless._trace.values import Value, constant, negation, require

_RAISE = object()


def _is_plain(x: Any) -> bool:
    return x is not None and constant(x).kind != "refused"


def _joint(key: Any, known: list[Any]) -> tuple[Value, list[Any]]:
    """Returns a key that may be a tuple of cells as one value, and each known key in the same form."""
    if not isinstance(key, tuple):
        return value_of(key), known
    if any(not isinstance(other, tuple) or len(other) != len(key) for other in known):
        not_understood("a table with keys of several lengths")
    return tables.joint_key([value_of(part) for part in key], known)


def _contains(known: Iterable[Any], key: Any) -> bool:
    return decide(tables.is_in(*_joint(key, list(known)), gap_matches=False))


def _get(pairs: Iterable[tuple[Any, Any]], key: Any, default: Any = _RAISE, error: type[Exception] = KeyError) -> Any:
    table = dict(pairs)
    joint, keys = _joint(key, list(table))
    results = list(table.values())
    if not all(map(_is_plain, results)):
        found = (result for known, result in zip(keys, results, strict=True) if Cell(joint) == known)
        default = next(found, default)
    elif isinstance(default, Cell) or _is_plain(default):
        return Cell(tables.look_up(joint, zip(keys, results, strict=True), value_of(default)))
    elif _contains(table, key):
        return Cell(tables.look_up(joint, zip(keys, results, strict=True)))
    if default is _RAISE:
        raise error("raised for a stand-in")
    return default


def _by_place(items: Any) -> list[tuple[int, Any]]:
    return [(place, items[place]) for place in range(-len(items), len(items))]


class _Searchable:
    def __contains__(self, item: Any) -> bool:
        item = unmarked(item)
        return _contains(self, item) if has_symbols(item) else super().__contains__(item)  # type: ignore[misc,arg-type,no-any-return]


class _Set(_Searchable, set[Any]):
    pass


class _Dict(_Searchable, dict[Any, Any], Substitute):
    def __missing__(self, key: Any) -> Any:
        default = tables.default_of(self.original)
        if default is None:
            raise KeyError(key)
        return default

    def __getitem__(self, key: Any) -> Any:
        key = unmarked(key)
        if not has_symbols(key):
            return super().__getitem__(key)
        default = tables.default_of(self.original)
        return _get(self.items(), key, _RAISE if default is None else default)

    def get(self, key: Any, default: Any = None) -> Any:
        key = unmarked(key)
        return _get(self.items(), key, default) if has_symbols(key) else super().get(key, default)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "original"), name)


class _List(_Searchable, list[Any]):
    def index(self, item: Any, *bounds: Any) -> Any:
        if not isinstance(item, Cell) or bounds:
            return super().index(item, *bounds)
        raise_if(negation(tables.is_in(item.value, self, gap_matches=False)), ValueError)
        return _get(reversed([(member, place) for place, member in enumerate(self)]), item, -1)

    def __getitem__(self, key: Any) -> Any:
        return _get(_by_place(self), key, error=IndexError) if isinstance(key, Cell) else super().__getitem__(key)


class _Array(np.ndarray, Substitute):  # type: ignore[type-arg]
    """An array that a column of places can index, as in `np.eye(3)[codes]`."""

    @property
    def original(self) -> Any:  # type: ignore[override]
        return np.asarray(self)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:  # type: ignore[override]
        return np.asarray(array)[()] if array.ndim == 0 else array.view(_Array)

    def __contains__(self, item: Any) -> bool:
        return _contains(self.ravel(), item) if has_symbols(item) else item in self.original

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Cell):
            return _get(_by_place(self), key, error=IndexError)
        if not isinstance(key, StandIn):
            return super().__getitem__(key)
        if key.value.kind != "int":
            not_understood("indexing a constant array by a condition")
        columns = self.original.reshape(len(self), -1).T
        with assuming(key.only):
            for place in key.columns_values:
                require(tables.is_in(place, range(-len(self), len(self))), "an index is out of range")
        values = [tables.look_up(place, _by_place(column)) for place in key.columns_values for column in columns]
        return wrap(self.original[real(key)], values, key.only)


class _Labels(_Searchable, list[Any], Substitute):
    """A stored Index. pandas cannot work with a subclass of that, but takes a list wherever it takes an Index."""

    def __init__(self, original: Any) -> None:
        super().__init__(original)
        self.original = original

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "original"), name)


def _as_the_index_does(name: str) -> Callable[..., Any]:
    return lambda self, other: getattr(self.original, name)(real(other))


for _name in ("__getitem__", "__add__", "__radd__", "__mul__", "__eq__", "__ne__"):
    setattr(_Labels, _name, _as_the_index_does(_name))


class _Labelled:
    """Is mixed into the class of a stored Series or DataFrame."""

    def __getattribute__(self, name: str) -> Any:
        attribute = super().__getattribute__(name)
        return _Labels(attribute) if name == "index" and is_users_call() else attribute

    def __getitem__(self: Any, key: Any) -> Any:
        key = unmarked(key)
        if self.ndim == 1 and has_symbols(key):
            return _get(self.items(), key)
        return substitute_for(super().__getitem__(key), lambda x: x)  # type: ignore[misc]

    def get(self: Any, key: Any, default: Any = None) -> Any:
        key = unmarked(key)
        return _get(self.items(), key, default) if has_symbols(key) else super().get(key, default)  # type: ignore[misc]

    @property
    def loc(self) -> _Locator:
        return _Locator(self, super().loc)  # type: ignore[misc]

    at = loc


class _Locator:
    def __init__(self, table: Any, real_one: Any) -> None:
        self._table = table
        self._real = real_one

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __call__(self, axis: Any = None) -> Any:
        return self._real(axis)

    def __setitem__(self, key: Any, x: Any) -> None:
        self._real[key] = x

    def __getitem__(self, key: Any) -> Any:
        if not has_symbols(key):
            return self._real[key]
        if self._table.ndim == 1:
            return self._table[key]
        if not isinstance(key, tuple) or has_symbols(key[1]):
            not_understood("a whole row of a table as the result of a lookup")
        return self._table[key[1]][key[0]]


_SEARCHABLE = {kind: type(kind.__name__, (_Labelled, kind), {}) for kind in (pd.Series, pd.DataFrame)}


def substitute_for(table: Any, rebind: Callable[[Any], Any]) -> Any:
    """Returns anything that is no table as it is."""
    if isinstance(table, dict):
        substitute = _Dict({key: rebind(item) for key, item in table.items()})
        substitute.original = table
        return substitute
    if isinstance(table, (set, frozenset)):
        return _Set(table)
    if type(table) in (list, tuple):
        return (_List if type(table) is list else tuple)(map(rebind, table))
    if type(table) is np.ndarray and table.ndim > 0:
        return table.view(_Array)
    if type(table) is pd.Index:
        return _Labels(table)
    if type(table) in _SEARCHABLE:
        return _SEARCHABLE[type(table)](table)
    return table
