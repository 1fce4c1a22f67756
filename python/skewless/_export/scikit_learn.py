"""Describes a scikit-learn estimator with the columns that it reads, and records what it makes of some rows."""

import json
from functools import cached_property
from importlib import import_module
from typing import Any

from skewless._export import predictors
from skewless._export.estimators import describe_estimator
from skewless._export.plain import Json, plain, plain_object
from skewless._export.tables import columns_of, is_nan, rows_of, values_of


class ScikitLearnSource:
    """A fitted transformer, or the preprocessing of a fitted model, with or without its predictor."""

    def __init__(self, fitted: Any, sample: Any, keep_predictor: bool) -> None:
        self._preprocessing, predictor = predictors.split(fitted)
        self._predictor = predictor if keep_predictor else None
        self._first = predictor if self._preprocessing is None else self._preprocessing
        self._sample = sample

    def describe(self) -> Json:
        return dict(self._description)

    @cached_property
    def _description(self) -> Json:
        description: Json = dict(describe_estimator(self._preprocessing) or {"class": "passthrough"})
        if self._predictor is not None:
            description["predictor"] = predictors.describe_predictor(self._predictor, self._matrix(self._sample))
        if self._sample is None:
            if hasattr(self._first, "feature_names_in_"):
                description["columns"] = plain(self._first.feature_names_in_)
            return description
        parts = self._parts(self._sample)
        types = {name: _type_of(part) for name, part in parts.items()}
        description["columns"] = plain(getattr(self._first, "feature_names_in_", list(parts)))
        description["types"] = {name: kind for name, kind in types.items() if kind}
        description["none_is_missing"] = [name for name, part in parts.items() if _dtype(part) != "object"]
        description["categories"] = {
            name: plain(part.cat.categories) for name, part in parts.items() if _dtype(part) == "category"
        }
        return description

    def record(self, rows: Any) -> Json:
        columns = {name: values_of(part) for name, part in self._parts(rows).items()}
        matrix = self._matrix(rows)
        written = [{key: cell for key, cell in row.items() if not is_nan(cell)} for row in rows_of(columns)]
        if self._predictor is not None:
            return plain_object({"rows": written} | predictors.record_predictions(self._predictor, matrix))
        is_narrow = '"float32"' in json.dumps(self._description)
        expected = [{"all_features": row} for row in _matrix_rows(matrix)]
        return plain_object({"rows": written, "expected": expected, "tolerance": 1e-5 if is_narrow else 1e-9})

    def _matrix(self, rows: Any) -> Any:
        if rows is None or self._preprocessing is None:
            return rows
        return self._preprocessing.transform(rows)

    def _parts(self, rows: Any) -> dict[str, Any]:
        """Returns the columns that the source reads, under the names of the pipeline's inputs."""
        named = columns_of(rows)
        if named is not None:
            known = set(getattr(self._first, "feature_names_in_", named)) - _unread(self._first)
            return {key if isinstance(key, str) else f"x{i}": rows[key] for i, key in enumerate(named) if key in known}
        first_cell = values_of(rows)[0]
        is_matrix = hasattr(self._first, "n_features_in_") or getattr(rows, "ndim", 1) == 2
        if is_matrix and not isinstance(first_cell, (str, dict)):
            array = import_module("numpy").asarray(rows, dtype=getattr(rows, "dtype", object))
            return {f"x{i}": part for i, part in enumerate(array.T)}
        default = "text" if isinstance(first_cell, str) else "features"
        return {str(getattr(rows, "name", None) or default): rows}


def _dtype(column: Any) -> str:
    return str(getattr(column, "dtype", "object"))


def _type_of(column: Any) -> str | None:
    cells = values_of(column)
    dtype = _dtype(column).lower()
    if hasattr(cells[0], "__len__") and not isinstance(cells[0], (str, dict)):
        return "string[]"
    if dtype in ("float32", "float64"):
        return dtype
    kinds = {type(cell) for cell in cells if cell is not None and not is_nan(cell)}
    for kind, name in ((dict, "dictionary"), (str, "string"), (float, "float64"), (bool, "bool"), (int, "int64")):
        if any(issubclass(found, kind) for found in kinds):
            return name
    return "timestamp" if dtype.startswith("datetime") else None


def _unread(estimator: Any) -> set[str]:
    """Returns the columns that a ColumnTransformer drops, which have no reason to be in the file."""
    while hasattr(estimator, "steps"):
        estimator = estimator.steps[0][1]
    places = getattr(estimator, "_transformer_to_input_indices", None)
    if not places:
        return set()
    read = {i for name, step, _ in estimator.transformers_ if step != "drop" for i in places.get(name, ())}
    return {name for i, name in enumerate(getattr(estimator, "feature_names_in_", ())) if i not in read}


def _matrix_rows(matrix: Any) -> list[Any]:
    if not hasattr(matrix, "tocsr"):
        return list(import_module("numpy").asarray(matrix, dtype=float))
    matrix = matrix.tocsr()
    matrix.sum_duplicates()
    spans = [slice(start, end) for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)]
    return [{"indices": matrix.indices[span], "values": matrix.data[span].astype(float)} for span in spans]
