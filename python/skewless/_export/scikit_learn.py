"""Describes a scikit-learn estimator with the columns that it reads, and records what it makes of some rows."""

import datetime
import json
import math
from functools import cached_property
from importlib import import_module
from typing import Any

from skewless._errors import ConversionError
from skewless._export import predictors, wrappers
from skewless._export.column_types import describe_columns, type_of
from skewless._export.estimators import describe_estimator
from skewless._export.plain import Json, plain_object, versions_of
from skewless._export.tables import columns_of, is_nan, rows_of, values_of


class ScikitLearnSource:
    """A fitted transformer, or the preprocessing of a fitted model, with or without its predictor."""

    def __init__(self, fitted: Any, sample: Any, keep_predictor: bool) -> None:
        self._sample = sample
        self._may_give_columns = keep_predictor
        self._predictor = None
        self._left_out: list[Any] = []
        if keep_predictor:
            self._preprocessing, self._predictor = predictors.split(fitted)
        else:
            self._preprocessing, self._left_out = wrappers.without_predictor(fitted)
        if self._preprocessing is None and self._predictor is None:
            raise ConversionError(
                f"this {type(fitted).__name__} has no preprocessing to save. Use skewless.convert, which keeps it."
            )
        self._first = _first_to_read([self._preprocessing, self._predictor, *self._left_out])

    def describe(self) -> Json:
        return dict(self._description)

    @cached_property
    def _description(self) -> Json:
        description: Json = dict(describe_estimator(self._preprocessing) or {"class": "passthrough"})
        description["versions"] = versions_of({"scikit-learn": "sklearn"})
        if self._predictor is not None:
            description["predictor"] = predictors.describe_predictor(self._predictor, self._matrix(self._sample))
        if self._absent_is_missing:
            description["absent_is_missing"] = True
        if self._gives_columns:
            description["by_column"] = list(self._matrix(self._sample).columns)
        parts = {} if self._sample is None else self._parts(self._sample)
        columns = _fitted_names(self._first) or list(parts) or _numbered(getattr(self._first, "n_features_in_", 0))
        if columns:
            description["columns"] = columns
        if self._sample is not None:
            description |= describe_columns(parts, is_polars=type(self._sample).__module__.startswith("polars"))
            description["own_rows"] = len(self._sample)
        return description

    @cached_property
    def _absent_is_missing(self) -> bool:
        if self._sample is not None and not hasattr(self._matrix(self._sample), "tocsr"):
            return False
        return wrappers.takes_absent_as_missing(self._left_out)

    @cached_property
    def _gives_columns(self) -> bool:
        """A frame that holds text or times cannot be one matrix, so each of its columns is an output."""
        if not self._may_give_columns or self._predictor is not None or self._sample is None:
            return False
        result = self._matrix(self._sample)
        if not hasattr(result, "select_dtypes") or not all(isinstance(label, str) for label in result.columns):
            return False
        types = [type_of(column) for _, column in result.items()]
        return "string" in types or "timestamp" in types

    def record(self, rows: Any) -> Json:
        columns = {name: values_of(part) for name, part in self._parts(rows).items()}
        written = [{key: cell for key, cell in row.items() if not is_nan(cell)} for row in rows_of(columns)]
        matrix = self._matrix(rows)
        if self._predictor is not None:
            return plain_object({"rows": written} | predictors.record_predictions(self._predictor, matrix))
        if self._gives_columns:
            expected = rows_of({label: [[_cell(cell)] for cell in column.tolist()] for label, column in matrix.items()})
        else:
            expected = [{"all_features": row} for row in _matrix_rows(matrix, self._absent_is_missing)]
        return plain_object({"rows": written, "expected": expected, "tolerance": self._tolerance})

    @cached_property
    def _tolerance(self) -> float:
        text = json.dumps(self._description)
        if '"float32"' in text or 'int16"' in text:  # NumPy computes functions of int16 in float32.
            return 1e-5
        # Near a centre, the source's distance is the root of a rounding error.
        return 1e-6 if '"cluster_centers_"' in text else 1e-9

    def _matrix(self, rows: Any) -> Any:
        if rows is None or self._preprocessing is None:
            return rows
        # A step with copy=False would otherwise change the caller's rows.
        return self._preprocessing.transform(rows.copy() if hasattr(rows, "copy") else rows)

    def _parts(self, rows: Any) -> dict[str, Any]:
        """Returns the columns that the source reads, under the names of the pipeline's inputs."""
        named = columns_of(rows)
        if named is not None:
            labels = list(named)
            keys = [label if isinstance(label, str) else f"x{i}" for i, label in enumerate(labels)]
            read = set(_fitted_names(self._first) or keys) - _unread(self._first)
            return {key: rows[label] for key, label in zip(keys, labels, strict=True) if key in read}
        first_cell = values_of(rows)[0]
        is_matrix = hasattr(self._first, "n_features_in_") or getattr(rows, "ndim", 1) == 2
        if is_matrix and not isinstance(first_cell, (str, dict)):
            array = import_module("numpy").asarray(rows, dtype=getattr(rows, "dtype", object))
            array = array.reshape(len(array), -1)
            return dict(zip(_fitted_names(self._first) or _numbered(array.shape[1]), array.T, strict=True))
        default = "text" if isinstance(first_cell, str) else "features"
        return {str(getattr(rows, "name", None) or default): rows}


def _first_to_read(steps: list[Any]) -> Any:
    """Returns the first of some steps that does more than pass its rows on. It knows the columns of the data."""
    for step in steps:
        if hasattr(step, "steps"):
            step = _first_to_read([member for _, member in step.steps])
        if step is not None and not isinstance(step, str):
            return step
    return None


def _fitted_names(estimator: Any) -> list[str]:
    names = list(getattr(estimator, "feature_names_in_", ()))
    return [str(name) for name in names] if all(isinstance(name, str) for name in names) else []


def _numbered(count: int) -> list[str]:
    return [f"x{i}" for i in range(count)]


def _unread(estimator: Any) -> set[str]:
    """Returns the columns that a ColumnTransformer drops, which have no reason to be in the file."""
    places = getattr(estimator, "_transformer_to_input_indices", None)
    if not places:
        return set()
    read = {i for name, step, _ in estimator.transformers_ if step != "drop" for i in places.get(name, ())}
    return {name for i, name in enumerate(_fitted_names(estimator)) if i not in read}


def _cell(value: Any) -> Any:
    """Returns a cell of a result as a pipeline gives it."""
    if is_nan(value):
        return None
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if not isinstance(value, datetime.date):
        return value
    time = import_module("pandas").to_datetime(value, utc=True).tz_localize(None)
    digits = "microseconds" if time.microsecond % 1000 else "milliseconds" if time.microsecond else "seconds"
    return time.isoformat(timespec=digits) + "Z"


def _matrix_rows(matrix: Any, absent_is_missing: bool) -> list[Any]:
    if not hasattr(matrix, "tocsr"):
        return list(_as_floats(matrix))
    matrix = matrix.tocsr()
    matrix.sum_duplicates()
    if absent_is_missing:
        cells = matrix.tocoo()
        dense = import_module("numpy").full(matrix.shape, math.nan)
        dense[cells.row, cells.col] = cells.data
        return list(dense)
    spans = [slice(start, end) for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)]
    return [{"indices": matrix.indices[span], "values": matrix.data[span].astype(float)} for span in spans]


def _as_floats(matrix: Any) -> Any:
    advice = "Use skewless.convert, which keeps the model that reads it, or encode it in the preprocessing."
    if hasattr(matrix, "select_dtypes"):
        for name in matrix.select_dtypes("category"):
            raise ConversionError(f"the category column {name!r} comes through the preprocessing as it is. {advice}")
        matrix = matrix.astype(object).where(matrix.notna(), math.nan)  # NumPy has no float for pandas's NA.
    try:
        floats = import_module("numpy").asarray(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise ConversionError(f"the preprocessing gives a column that is not numbers ({error}). {advice}") from None
    return floats.reshape(len(floats), -1)
