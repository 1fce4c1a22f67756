"""Lays features out as a data frame of the same library as the batch."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from skewless._arrays import library_of
from skewless._errors import UsageError
from skewless._features import Features, Padded, Ragged


def frame_like(batch: Any, features: Features, slots: Mapping[str, list[str] | None]) -> Any:
    """Gives each slot a column. A batch that is no data frame gives one of pandas."""
    columns: dict[str, Any] = {}
    for name, output in features.items():
        for slot, values in _columns_of(name, output, slots[name]):
            # Two outputs may share a feature, and so a slot's name.
            unique = slot
            while unique in columns:
                unique = f"{name}.{unique}"
            columns[unique] = values

    library = library_of(batch)
    if library == "polars":
        return import_module("polars").DataFrame({name: _without_numpy_gaps(v) for name, v in columns.items()})
    if library == "pyarrow":
        return import_module("pyarrow").table({name: _without_numpy_gaps(v) for name, v in columns.items()})
    pandas = import_module("pandas")
    index = batch.index if library == "pandas" else None
    if features.kept is not None:
        index = features.kept if index is None else index[features.kept]
    return pandas.DataFrame({name: _for_pandas(pandas, values) for name, values in columns.items()}, index=index)


def _columns_of(name: str, output: Any, slots: list[str] | None) -> list[tuple[str, Any]]:
    if isinstance(output, Ragged):
        return [(name, output.tolist())]
    if isinstance(output, Padded):
        return [(name, output.data.tolist())]
    if hasattr(output, "toarray"):
        if slots is None:
            raise UsageError(f'the output "{name}" is too wide for a data frame, or is a list. Use transform.')
        output = output.toarray()
    if output.ndim == 1:
        return [(slots[0] if slots else name, output)]
    return list(zip(slots or [f"{name}[{slot}]" for slot in range(output.shape[1])], output.T, strict=True))


def _without_numpy_gaps(values: Any) -> Any:
    has_objects = isinstance(values, np.ndarray) and values.dtype == object
    return values.tolist() if has_objects or isinstance(values, np.ma.MaskedArray) else values


def _for_pandas(pandas: Any, values: Any) -> Any:
    if not isinstance(values, np.ma.MaskedArray):
        return values
    nullable = pandas.arrays.BooleanArray if values.dtype == bool else pandas.arrays.IntegerArray
    return nullable(values.data, np.ma.getmaskarray(values))
