"""A left merge with a constant table, as lookups."""

from __future__ import annotations

from typing import Any

import pandas as pd

from skewless._trace import tables
from skewless._trace.recording import across_rows, moves_rows, no_options
from skewless._trace.standin import has_symbols, rearranged, wrap


def merged(left: Any, right: Any, how: str, on: Any, **options: Any) -> Any:
    if has_symbols(right):
        if options.get("left_index") and options.get("right_index"):
            return rearranged("merge", pd.merge, left, right, how, **options)
        across_rows("a merge with a table that is made from the batch")
    if how != "left" or options.get("sort") or options.get("left_index"):
        moves_rows("a merge other than how='left'")
    no_options("merge", indicator=options.get("indicator"))
    right = right.to_frame() if isinstance(right, pd.Series) else right
    shared = on if on is not None else [label for label in left.twin.columns if label in right.columns]
    left_keys, right_keys = (_listed(options.get(side) or shared) for side in ("left_on", "right_on"))
    if options.get("right_index"):
        right_keys, key_columns = [], [right.index.get_level_values(n) for n in range(right.index.nlevels)]
    else:
        key_columns = [right[key] if key in right.columns else right.index.get_level_values(key) for key in right_keys]
    if pd.MultiIndex.from_arrays(key_columns).has_duplicates:
        moves_rows("a merge with a table whose keys repeat")
    key, keys = tables.joint_key([left[label].value for label in left_keys], list(zip(*key_columns, strict=True)))
    merged_keys = {a for a, b in zip(left_keys, right_keys, strict=False) if a == b}
    added = [
        tables.look_up_with_gaps(key, zip(keys, cells, strict=True))
        for label, cells in right.items()
        if label not in merged_keys
    ]
    return wrap(left.twin.merge(right, how, on, **options), left.columns_values + added, left.only)


def _listed(labels: Any) -> list[Any]:
    return list(labels) if isinstance(labels, (list, tuple)) else [labels]
