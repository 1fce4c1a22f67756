"""Batches of named columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from skewless._arrays import column_of, zone_of
from skewless._errors import DataError
from skewless._library import bridge


class Table:
    """Named columns. Only those that a pipeline reads are converted."""

    arrow: bridge.Arrow | None = None

    def __init__(
        self, names: list[str], array_at: Callable[[int], Any], rows: int, convert: Callable[[Any], Any]
    ) -> None:
        self.key: Hashable = tuple(names)
        self.rows = rows
        self._names = names
        self._array_at = array_at
        self._convert = convert

    def names(self) -> list[str]:
        return self._names

    def zones(self) -> list[str]:
        return [zone_of(self._array_at(index)) for index in range(len(self._names))]

    def columns(self, indexes: list[int]) -> list[Any]:
        return list(map(self._convert, map(self._array_at, indexes)))


class ArrowTable(Table):
    """The record batches of an Arrow stream, which has been read to its end."""

    arrow: bridge.Arrow

    def __init__(self, arrow: bridge.Arrow, names: bytes) -> None:
        self.key = self._joined_names = names
        self.rows = len(arrow)
        self.arrow = arrow

    def names(self) -> list[str]:
        return self._joined_names.decode(errors="replace").split("\0")[:-1]

    def zones(self) -> list[str]:
        formats = (self.arrow.formats() or b"").decode().split("\0")[:-1]
        return [format.partition(":")[2] if format.startswith("ts") else "" for format in formats]

    def columns(self, indexes: list[int]) -> list[Any]:
        return indexes


class WiderTable(Table):
    """A table with more columns, which replace any of the same names."""

    def __init__(self, table: Table, added: Mapping[str, Any]) -> None:
        names = table.names()
        zones = table.zones()
        kept = [index for index, name in enumerate(names) if name not in added]
        extra = columns(added)
        if extra.rows != table.rows:
            raise DataError(f"the batch has {table.rows} rows, but {next(iter(added))!r} has {extra.rows}")
        places = [(table, index) for index in kept] + [(extra, index) for index in range(len(added))]
        super().__init__([names[index] for index in kept] + list(added), places.__getitem__, table.rows, _column_at)
        self.arrow = table.arrow
        self._zones = [zones[index] for index in kept] + extra.zones()

    def zones(self) -> list[str]:
        return self._zones


def _column_at(place: tuple[Table, int]) -> Any:
    table, index = place
    return table.columns([index])[0]


def columns(by_name: Mapping[str, Any]) -> Table:
    """Makes a batch of columns, each a list, an array or a Series. A bare dict of lists is one row."""
    lengths = {name: _length(name, values) for name, values in by_name.items()}
    first = next(iter(lengths), "")
    for name, length in lengths.items():
        if length != lengths[first]:
            raise DataError(f"the column {name!r} has {length} rows, but {first!r} has {lengths[first]}")
    return Table(names_of(by_name), list(by_name.values()).__getitem__, lengths.get(first, 0), column_of)


def _length(name: str, values: Any) -> int:
    if isinstance(values, (str, bytes, Mapping)) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise DataError(f"the column {name!r} is of the type {type(values).__name__}, expected a list or an array")
    return len(values)


def names_of(labels: Iterable[Any]) -> list[str]:
    """Names by their places the columns that have no text for a name, as scikit-learn does."""
    return [label if isinstance(label, str) else f"x{index}" for index, label in enumerate(labels)]
