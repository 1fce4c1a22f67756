"""scikit-learn's checks, and the fitted transformers that a user's class holds, on stand-ins."""

from __future__ import annotations

import math
from typing import Any

from skewless._trace import numeric, tables
from skewless._trace.arrays import Sparse, wrap_any
from skewless._trace.casts import kind_of_column
from skewless._trace.numpy_calls import as_array
from skewless._trace.recording import not_understood
from skewless._trace.standin import StandIn, column_of, on_twins, real, width_of, wrap
from skewless._trace.values import Value, call, constant, intern, is_present, refused, require, unsupported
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
    data = data.toarray() if isinstance(data, Sparse) else data if isinstance(data, StandIn) else as_array(data)
    if data.only is not None:
        not_understood("a transformer on some of the rows")
    twin = estimator.transform(real(data))
    if type(estimator).__name__ == "LabelEncoder":
        code = tables.look_up_with_gaps(data.value, ((label, n) for n, label in enumerate(estimator.classes_)))
        require(is_present(code), "the LabelEncoder meets a label that it has not seen")
        return wrap(twin, [code])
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
