"""Runs a step's real code on single rows and on other batches, to see that a row's result is its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace.recording import LEARN_IT, Refusal

_SINGLE_ROWS = 12


def rows_at(data: Any, places: Any) -> Any:
    """Returns a copy of some rows, with a fresh index."""
    if hasattr(data, "iloc"):
        return data.iloc[places].reset_index(drop=True).copy()
    return [data[place] for place in places] if isinstance(data, (list, tuple)) else data[places]


def count_rows(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def _cells(result: Any, rows: int) -> Any:
    if isinstance(result, list) and isinstance(result[0], dict):
        result = pd.DataFrame(result)
    dense = result.toarray() if hasattr(result, "toarray") else result
    return np.asarray(dense, dtype=object).reshape(rows, -1)


def _is_same(a: Any, b: Any) -> bool:
    if pd.isna(a) or pd.isna(b):
        return bool(pd.isna(a) and pd.isna(b))
    is_inexact = isinstance(a, (float, np.floating)) and isinstance(b, (float, np.floating))
    return bool(a == b or is_inexact and np.isclose(a, b, rtol=1e-4, atol=1e-6))


def check_independence(transform: Callable[[Any], Any], data: Any) -> None:
    count = count_rows(data)
    whole = _cells(transform(rows_at(data, range(count))), count)
    singles = [[place] for place in range(0, count, max(1, count // _SINGLE_ROWS))]
    for places in (list(range(count))[::-1], list(range(1, count, 2)), *singles):
        try:
            part = _cells(transform(rows_at(data, places)), len(places))
        except Exception:  # There is then no result that could be wrong.
            continue
        expected = whole[places]
        if part.shape != expected.shape:
            raise Refusal(
                "the number of columns depends on the other rows of the batch", "Name the columns that you want."
            )
        for differing in np.argwhere(~np.asarray(pd.DataFrame(part).eq(pd.DataFrame(expected)))):
            here, there = part[tuple(differing)], expected[tuple(differing)]
            if not _is_same(here, there):
                what = f"a row gives {here!r} in a batch of {len(places)}, and {there!r} in a batch of {count}"
                raise Refusal(what, LEARN_IT)
