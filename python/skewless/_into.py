"""The option `into`: arrays of the caller's that outputs are written to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from skewless._errors import UsageError
from skewless._features import Layout

if TYPE_CHECKING:
    from numpy.typing import NDArray


def lend(into: Mapping[str, Any]) -> list[tuple[str, NDArray[np.uint8]]]:
    """Returns each output's name with the bytes of its array, as the bridge takes them."""
    if not isinstance(into, Mapping):
        raise UsageError(f"into is of the type {type(into).__name__}, expected a dict of arrays by the outputs' names")
    lent = []
    for name, array in into.items():
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "fiubM":
            raise UsageError(f'the array given for "{name}" must be a NumPy array of numbers')
        if not array.flags.carray:
            raise UsageError(f'the array given for "{name}" must be writable, aligned and in C order with no gaps')
        lent.append((str(name), np.ndarray(array.nbytes, np.uint8, array)))
    return lent


def fill(
    into: Mapping[str, Any], lent: list[tuple[str, NDArray[np.uint8]]], layout: Layout, buffers: tuple[Any, ...]
) -> tuple[Any, ...]:
    """Puts the caller's arrays among the buffers, and copies into them any output that was written elsewhere."""
    filled = list(buffers)
    for (name, memory), array in zip(lent, into.values(), strict=True):
        if name not in layout.numbers:
            raise UsageError(f'into names "{name}", which is not an output of numbers')
        dtype, index = layout.numbers[name]
        if array.dtype != dtype:
            raise UsageError(f'the array given for "{name}" has the dtype {array.dtype}, expected {dtype}')
        size = buffers[index]
        if not isinstance(size, int):
            written = np.frombuffer(buffers[index], np.uint8)
            size = len(written)
            if size > len(memory):
                needed = size // array.itemsize
                raise UsageError(f'the array given for "{name}" has {array.size} elements, expected at least {needed}')
            memory[:size] = written
        filled[index] = memory[:size]
    return tuple(filled)
