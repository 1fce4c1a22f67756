"""scikit-learn's checks, and the fitted transformers that a user's class holds, on stand-ins."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from skewless._trace import numeric, tables, texts
from skewless._trace.arrays import Sparse, is_loop_result, wrap_any
from skewless._trace.casts import kind_of_column
from skewless._trace.cells import value_of
from skewless._trace.frames import Records
from skewless._trace.numpy_calls import as_array
from skewless._trace.recording import current, not_understood
from skewless._trace.standin import StandIn, column_of, on_twins, real, width_of, wrap
from skewless._trace.values import (
    Value,
    call,
    constant,
    intern,
    is_missing,
    is_present,
    refused,
    require,
    unsupported,
    where,
)
from skewless._trace.writer import TYPES

CHECKS = ("check_array", "validate_data", "_validate_data", "column_or_1d")
"""These return the data as an array."""
QUESTIONS = ("_check_feature_names", "_check_n_features", "issparse", "_num_features")
"""These only look at the data's type or its labels."""


def checked(function: Any, *args: Any, **options: Any) -> Any:
    twin = on_twins(function, *args, **options)
    data = next(x for x in (*args, *options.values()) if isinstance(x, (StandIn, Sparse)))
    if twin is data.twin and not options.get("copy") and isinstance(data, Sparse):
        return data
    if options.get("skip_check_array") or options.get("cast_to_ndarray") is False:
        return data
    array = as_array(data)
    array = array.astype(twin.dtype) if array.dtype != twin.dtype else array.copy()
    finite = options.get("ensure_all_finite", options.get("force_all_finite", function.__name__ != "column_or_1d"))
    for value in array.columns_values:
        if finite is True:
            require(is_present(value), "scikit-learn finds a missing value")
        if finite and value.kind.startswith("float"):
            size = call(value.kind, "abs", value)
            require(numeric.compare(size, "!=", constant(math.inf)), "scikit-learn finds an infinity")
    return wrap(twin, array.columns_values, array.only)


def transformed(estimator: Any, describe: Any, data: Any) -> Any:
    """Applies a fitted transformer, which the importer turns into features."""
    if type(estimator).__name__ == "DictVectorizer":
        return vectorized_records(estimator, data)
    data = data.toarray() if isinstance(data, Sparse) else data if isinstance(data, StandIn) else as_array(data)
    if data.only is not None:
        not_understood("a transformer on some of the rows")
    twin = estimator.transform(real(data))
    if type(estimator).__name__ == "LabelEncoder":
        code = tables.look_up_with_gaps(data.value, ((label, n) for n, label in enumerate(estimator.classes_)))
        require(is_present(code), "the LabelEncoder meets a label that it has not seen")
        return wrap(twin, [code])
    if type(estimator).__name__ == "MultiLabelBinarizer" and data.value.kind == "parts":
        require(is_present(data.value), "the MultiLabelBinarizer meets a missing value")
        return wrap_any(twin, [texts.contains(data.value, label) for label in estimator.classes_])
    if type(estimator).__name__ == "LabelBinarizer" and (estimator.neg_label, estimator.pos_label) == (0, 1):
        require(is_present(data.value), "the LabelBinarizer meets a missing value")
        labels = estimator.classes_[1:] if len(estimator.classes_) == 2 else estimator.classes_
        return wrap_any(twin, [tables.is_in(data.value, [label]) for label in labels])
    for value in data.columns_values:
        if value.kind not in TYPES:
            unsupported(type(estimator).__name__, value)
    dense = twin.toarray() if hasattr(twin, "tocsr") else twin
    width = width_of(dense)
    step = intern(Value("other", "estimator", (describe(estimator, real(data)), width), tuple(data.columns_values)))
    kinds = [kind_of_column(column_of(dense, place)) for place in range(width)]
    values = [
        intern(Value(kind, "slot", place, (step,))) if kind else refused("a column of mixed types")
        for place, kind in enumerate(kinds)
    ]
    return wrap_any(twin, values)


def vectorized_records(vectorizer: Any, records: Any) -> Any:
    """Applies a DictVectorizer to dicts that all have the same keys."""
    if isinstance(records, Records):
        row = {label: column.value for label, column in records.frame.items()}
    elif is_loop_result(records) and isinstance(records[0], dict):
        row = {label: value_of(cell) for label, cell in records[0].items()}
    else:
        not_understood("what the DictVectorizer is given")

    def feature(name: str) -> Value:
        if name in row:  # A missing text counts as the number NaN.
            return where(is_missing(row[name]), None, 0) if row[name].kind == "text" else row[name]
        label = next((label for label in row if name.startswith(f"{label}{vectorizer.separator}")), None)
        if label is None:
            return constant(0)
        return tables.is_in(row[label], [name[len(f"{label}{vectorizer.separator}") :]])

    twin = np.zeros((current().rows, len(vectorizer.feature_names_)), vectorizer.dtype)
    array = wrap(twin, [feature(name) for name in vectorizer.feature_names_])
    return Sparse(vectorizer.transform([{}] * len(twin)), array) if vectorizer.sparse else array
