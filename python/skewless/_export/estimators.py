"""Describes a fitted scikit-learn transformer, and the steps inside it."""

import math
from importlib import import_module
from typing import Any

from skewless._export import category_tables
from skewless._export.plain import Json, class_name, plain, plain_object, plain_value
from skewless._export.splitters import describe_splitter

# These attributes are private, but transform depends on them.
_PRIVATE_STATE = ("_scaler", "_default_to_infrequent_mappings")


def describe_estimator(estimator: Any) -> Any:
    """Returns the class, parameters and fitted state of a step. "passthrough", "drop" and None stay as they are.

    An object with the attribute `skewless_step` has described itself there.
    """
    if estimator is None or isinstance(estimator, str):
        return estimator
    if hasattr(estimator, "skewless_step"):
        return estimator.skewless_step
    if class_name(estimator, "category_encoders") in category_tables.CLASSES:
        return category_tables.describe_encoder(estimator)
    name = class_name(estimator, "sklearn")
    if name == "FrozenEstimator":
        return describe_estimator(estimator.estimator)
    if "." in name:
        return {"class": name}

    params = estimator.get_params(deep=False)
    state = {key: value for key, value in vars(estimator).items() if _is_state(key)}
    _describe_members(name, estimator, params, state)
    _complete(estimator, params, state)
    return {"class": name, "params": plain_object(params), "fitted": plain_object(state)}


def _is_state(attribute: str) -> bool:
    if attribute == "labels_":  # A clustering keeps one for each training row.
        return False
    return attribute in _PRIVATE_STATE or attribute.endswith("_") and not attribute.startswith("_")


def _describe_members(name: str, estimator: Any, params: Json, state: Json) -> None:
    """Replaces the estimators inside this one with their descriptions."""
    if name == "Pipeline":
        state["steps"] = [[key, describe_estimator(step)] for key, step in params.pop("steps")]
    elif name == "ColumnTransformer":
        del params["transformers"], params["remainder"]  # These are the unfitted originals.
        state["transformers_"] = [_on_columns(*entry) for entry in estimator.transformers_]
    elif name == "FeatureUnion":
        params["transformer_list"] = [[key, describe_estimator(step)] for key, step in params["transformer_list"]]
    elif hasattr(estimator, "get_support"):
        # However a selector chose its columns, the choice is all that transform uses.
        params.update(dict.fromkeys(params))
        for key in [key for key in state if not key.endswith("_in_")]:
            del state[key]
        state["support_"] = estimator.get_support()
    for key in state.keys() & {"_scaler", "indicator_"}:
        state[key] = describe_estimator(state[key])


def _on_columns(name: str, step: Any, columns: Any) -> list[Any]:
    """Describes an entry of a ColumnTransformer. A step with no columns is neither fitted nor run."""
    if type(columns).__name__ == "_RemainderColsList":  # In scikit-learn 1.5 and 1.6, this wraps the list.
        columns = columns.data
    is_unused = isinstance(plain(columns), list) and len(columns) == 0
    return [name, "drop" if is_unused else describe_estimator(step), plain(columns)]


def _complete(estimator: Any, params: Json, state: Json) -> None:
    """Spells out what plain JSON would lose, and what the estimator computes only on demand."""
    if params.get("dtype") is not None:
        params["dtype"] = import_module("numpy").dtype(params["dtype"]).name
    if params.get("use_idf"):
        state["idf_"] = estimator.idf_
    if params.get("stop_words") is not None:
        params["stop_words"] = estimator.get_stop_words()
    for key in ("tokenizer", "analyzer"):
        if callable(params.get(key)):
            params[key] = describe_splitter(params[key])
    state.pop("stop_words_", None)  # Older releases keep every word that was left out of the vocabulary.
    if isinstance(params.get("missing_values"), str):
        params["missing_values"] = plain_value(params["missing_values"])
    if "statistics_" in state:
        state["statistics_"] = [plain_value(value) for value in state["statistics_"]]
    if "categories_" in state:
        state["category_dtypes"] = [values.dtype.name for values in state["categories_"]]
        state["categories_"] = [[plain_value(value) for value in values] for values in state["categories_"]]
    if "bsplines_" in state:
        state["bsplines_"] = [_spline(spline) for spline in state["bsplines_"]]


def _spline(spline: Any) -> Json:
    """Returns the knots in a spline's range, after the float just below it, and every derivative at each."""
    inside = sorted(set(spline.t[spline.k : len(spline.t) - spline.k].tolist()))
    knots = [math.nextafter(inside[0], -math.inf), *inside]
    orders = range(spline.k + 1)
    return {"knots": knots, "derivatives": [[spline(x, order, extrapolate=True) for order in orders] for x in knots]}
