"""Describes a fitted scikit-learn transformer, and the steps inside it."""

from typing import Any

from skewless._export.plain import class_name, plain, plain_object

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
    name = class_name(estimator, "sklearn")
    if name == "FrozenEstimator":
        return describe_estimator(estimator.estimator)
    if "." in name:
        return {"class": name}

    params = estimator.get_params(deep=False)
    state = {key: value for key, value in vars(estimator).items() if _is_state(key)}
    if name == "Pipeline":
        state["steps"] = [[key, describe_estimator(step)] for key, step in params.pop("steps")]
    elif name == "ColumnTransformer":
        del params["transformers"], params["remainder"]  # These are the unfitted originals.
        state["transformers_"] = [_on_columns(*entry) for entry in estimator.transformers_]
    elif name == "FeatureUnion":
        params["transformer_list"] = [[key, describe_estimator(step)] for key, step in params["transformer_list"]]
    elif hasattr(estimator, "get_support"):
        # However a selector chose its columns, the choice is all that transform uses.
        params = {}
        state = {key: value for key, value in state.items() if key.endswith("_in_")}
        state["support_"] = estimator.get_support()
    for key in state.keys() & {"_scaler", "indicator_"}:
        state[key] = describe_estimator(state[key])
    if params.get("use_idf"):
        state["idf_"] = estimator.idf_
    if params.get("stop_words") is not None:
        params["stop_words"] = estimator.get_stop_words()
    return {"class": name, "params": plain_object(params), "fitted": plain_object(state)}


def _is_state(attribute: str) -> bool:
    return attribute in _PRIVATE_STATE or attribute.endswith("_") and not attribute.startswith("_")


def _on_columns(name: str, step: Any, columns: Any) -> list[Any]:
    """Describes an entry of a ColumnTransformer. A step with no columns is neither fitted nor run."""
    if type(columns).__name__ == "_RemainderColsList":  # In scikit-learn 1.5 and 1.6, this wraps the list.
        columns = columns.data
    is_unused = isinstance(plain(columns), list) and len(columns) == 0
    return [name, "drop" if is_unused else describe_estimator(step), plain(columns)]
