"""Substitutes for the user's dicts, sets and lists, in which a cell can be looked up without a path for each key."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from skewless._trace import tables
from skewless._trace.branches import decide
from skewless._trace.cells import Cell, raise_if, value_of
from skewless._trace.standin import Substitute, has_symbols
from skewless._trace.values import constant, negation


def _is_plain(x: Any) -> bool:
    return x is not None and constant(x).kind != "refused"


def _contains(container: Any, item: Any) -> bool:
    if isinstance(item, Cell):
        return decide(tables.is_in(item.value, container, gap_matches=False))
    return any(item == member for member in container)


class _Dict(dict[Any, Any], Substitute):
    def __contains__(self, key: Any) -> bool:
        return _contains(self, key) if has_symbols(key) else super().__contains__(key)

    def __missing__(self, key: Any) -> Any:
        default = tables.default_of(self.original)
        if default is None:
            raise KeyError(key)
        return default

    def __getitem__(self, key: Any) -> Any:
        if not has_symbols(key):
            return super().__getitem__(key)
        default = tables.default_of(self.original)
        if default is None and key not in self:
            raise KeyError("raised for a stand-in")
        return self.get(key, default)

    def get(self, key: Any, default: Any = None) -> Any:
        if not has_symbols(key):
            return super().get(key, default)
        if not all(map(_is_plain, self.values())):
            return next((result for known, result in self.items() if key == known), default)
        if isinstance(key, tuple):
            rows = [known for known in self if isinstance(known, tuple) and len(known) == len(key)]
            joint, keys = tables.joint_key([value_of(part) for part in key], rows)
            pairs = list(zip(keys, map(super().__getitem__, rows), strict=True))
        else:
            joint, pairs = key.value, list(self.items())
        if isinstance(default, Cell) or _is_plain(default):
            return Cell(tables.look_up(joint, pairs, value_of(default)))
        is_known = decide(tables.is_in(joint, [known for known, _ in pairs], gap_matches=False))
        return Cell(tables.look_up(joint, pairs)) if is_known else default

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["original"], name)


class _Set(set[Any]):
    def __contains__(self, item: Any) -> bool:
        return _contains(self, item) if has_symbols(item) else super().__contains__(item)


class _List(list[Any]):
    __contains__ = _contains

    def index(self, item: Any, *bounds: Any) -> Any:
        if not isinstance(item, Cell) or bounds:
            return super().index(item, *bounds)
        raise_if(negation(tables.is_in(item.value, self, gap_matches=False)), ValueError)
        return Cell(tables.look_up(item.value, reversed([(member, place) for place, member in enumerate(self)])))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, Cell):
            return super().__getitem__(key)
        places = _Dict({place: self[place] for place in range(-len(self), len(self))})
        if key not in places:
            raise IndexError("raised for a stand-in")
        return places.get(key, self[0])


def substitute_for(container: Any, rebind: Callable[[Any], Any]) -> Any:
    if isinstance(container, dict):
        table = _Dict({key: rebind(item) for key, item in container.items()})
        table.original = container
        return table
    if isinstance(container, (set, frozenset)):
        return _Set(container)
    if type(container) is list:
        return _List(map(rebind, container))
    return tuple(map(rebind, container)) if type(container) is tuple else container
