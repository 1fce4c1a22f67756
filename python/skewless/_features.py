"""Puts NumPy arrays over the buffers that the core has filled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from skewless._errors import UsageError
from skewless._records import Record, Report

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Features(dict[str, Any]):
    """The outputs of a batch, by name. They are the caller's to keep."""

    kept: NDArray[np.int32] | None = None
    """The indexes of the rows that are here, if invalid ones were to be skipped."""
    report: Report | None = None
    """Why rows were skipped, and the warnings if they were asked for. It is None if it would be empty."""


@dataclass(frozen=True, eq=False)
class Ragged:
    """Lists of any length. Row r is `values[row_splits[r] : row_splits[r + 1]]`."""

    values: NDArray[Any]
    row_splits: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.row_splits) - 1

    def __getitem__(self, row: int) -> NDArray[Any]:
        row = range(len(self))[row]
        return self.values[self.row_splits[row] : self.row_splits[row + 1]]

    def tolist(self) -> list[list[Any]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.row_splits.tolist())]


@dataclass(frozen=True, eq=False)
class Padded:
    """Lists that have been made as long as the longest, and the lengths that they had."""

    data: NDArray[Any]
    lengths: NDArray[np.int32]


_Buffers = tuple[Any, ...]
_Reader = Callable[[int, _Buffers], Any]


class Layout:
    """Says which buffers make up each output."""

    def __init__(self, layout: Record) -> None:
        self.marks: int = layout.marks
        self.numbers = {
            output.name: (_dtype_of(output), output.buffers["values"])
            for output in layout.outputs or ()
            if output.type != "string"
        }
        """The dtype and the buffer of each output of numbers."""
        self._readers = [(output.name, _reader_of(output)) for output in layout.outputs or ()]

    def features(self, rows: int, buffers: _Buffers) -> Features:
        features = Features()
        for name, read in self._readers:
            features[name] = read(rows, buffers)
        return features


def _dtype_of(output: Record) -> np.dtype[Any]:
    return np.dtype("datetime64[us]" if output.type == "timestamp" else output.type)


def _reader_of(output: Record) -> _Reader:
    if output.layout != "dense" or output.type == "string" or "missing" in output.buffers:
        return partial(_read, output)
    # This is the usual output, and for one row each step here counts.
    dtype, width, index, ndarray = _dtype_of(output), output.width, output.buffers["values"], np.ndarray
    if output.scalar:
        return lambda rows, buffers: ndarray(rows, dtype, buffers[index])
    return lambda rows, buffers: ndarray((rows, width), dtype, buffers[index])


def _read(output: Record, rows: int, buffers: _Buffers) -> Any:
    parts = {part: buffers[index] for part, index in output.buffers.items()}
    values = _values(output, parts)
    width = int(np.frombuffer(parts["width"], np.int32)[0]) if "width" in parts else output.width
    if output.layout == "dense":
        return values if output.scalar else values.reshape(rows, width)
    if output.layout == "coo":
        indices = np.frombuffer(parts["indices"], np.int64)
        return _scipy(output).coo_matrix((values, (indices[0::2], indices[1::2])), shape=(rows, width))
    splits = np.frombuffer(parts["splits"], np.int32)
    if output.layout == "ragged":
        return Ragged(values, splits)
    if output.layout == "padded":
        return Padded(values.reshape(rows, width), np.diff(splits))
    return _scipy(output).csr_matrix((values, np.frombuffer(parts["indices"], np.int64), splits), shape=(rows, width))


def _values(output: Record, parts: dict[str, Any]) -> NDArray[Any]:
    missing = np.frombuffer(parts["missing"], np.bool_) if "missing" in parts else None
    if output.type != "string":
        numbers = np.frombuffer(parts["values"], _dtype_of(output))
        if missing is None or not missing.any():
            return numbers
        if output.type == "timestamp":
            return np.where(missing, np.datetime64("NaT", "us"), numbers)
        return np.ma.MaskedArray(numbers, missing)
    text, offsets = bytes(parts["values"]), np.frombuffer(parts["offsets"], np.int32).tolist()
    strings = np.array([text[start:end].decode(errors="replace") for start, end in pairwise(offsets)], object)
    if missing is not None:
        strings[missing] = None
    return strings


def _scipy(output: Record) -> Any:
    if output.type in ("string", "timestamp"):
        raise UsageError(f'the output "{output.name}" has {output.type}s, which a sparse matrix cannot hold')
    try:
        return import_module("scipy.sparse")
    except ImportError:
        raise UsageError(f'the output "{output.name}" is a sparse matrix, which needs SciPy. Install it.') from None
