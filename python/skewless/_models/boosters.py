"""XGBoost and LightGBM, whose models the importer reads in their own formats."""

import json
from importlib import import_module
from typing import Any

import numpy as np

from skewless._export.plain import Json
from skewless._models.common import encoded, is_a, library_of, refused


def describe(model: Any, matrix: Any) -> Json:
    description: Json = {"kind": library_of(model), "categories": categories(matrix)}
    if is_a(model, "ClassifierMixin"):
        description |= {"task": "classification", "classes": model.classes_}
    elif not is_a(model, "Booster"):
        description["task"] = "regression"

    if library_of(model) == "lightgbm" and _is_reordered(_booster(model).feature_name(), matrix):
        return refused("it is given its columns in another order, and reads them by place", "Reorder the sample's.")
    if library_of(model) == "lightgbm":
        return description | {"model": encoded(_booster(model).model_to_string().encode())}
    missing = _missing(model)
    return description | {
        "model": encoded(_booster(model).save_raw("json")),
        "rounds": _rounds(model),
        "missing": None if np.isnan(missing) else [missing],
    }


def _is_reordered(trained: list[str], matrix: Any) -> bool:
    given = [str(name).replace(" ", "_") for name in getattr(matrix, "columns", ())]
    return given != trained and sorted(given) == sorted(trained)


def categories(matrix: Any) -> Json:
    """Returns the categories of each of pandas' "category" columns, or polars' Enum ones, by its place."""
    dtypes = enumerate(getattr(matrix, "dtypes", ()))
    return {
        str(place): dtype.categories.to_list()
        for place, dtype in dtypes
        if type(dtype).__name__ in ("CategoricalDtype", "Enum")
    }


def misreads_new_categories(model: Any) -> bool:
    """XGBoost refuses a category that it never saw. Before 3.4, it could take it for another."""
    if library_of(model) != "xgboost":
        return False
    return tuple(int(part) for part in import_module("xgboost").__version__.split(".")[:2]) < (3, 4)


def _booster(model: Any) -> Any:
    if is_a(model, "Booster"):
        return model
    return model.get_booster() if library_of(model) == "xgboost" else model.booster_


def _missing(model: Any) -> float:
    missing = getattr(model, "missing", None)
    return np.nan if missing is None else float(missing)


def _rounds(model: Any) -> int:
    """XGBoost's scikit-learn classes stop at the best round, while its Booster uses all."""
    if not is_a(model, "Booster") and hasattr(model, "best_iteration"):
        return int(model.best_iteration) + 1
    return int(_booster(model).num_boosted_rounds())


def score(model: Any, matrix: Any) -> Any:
    """Returns the scores before the link function."""
    if library_of(model) == "lightgbm":
        return _booster(model).predict(matrix, raw_score=True)
    if is_a(model, "Booster"):
        return _xgboost_predict(model, matrix, output_margin=True)
    return model.predict(matrix, output_margin=True)


def _xgboost_predict(booster: Any, matrix: Any, **options: Any) -> Any:
    data = import_module("xgboost").DMatrix(matrix, enable_categorical=True)
    return booster.predict(data, validate_features=data.feature_names is not None, **options)


def booster_answers(booster: Any, matrix: Any) -> dict[str, Any]:
    """Returns the outputs of a bare Booster, which gives probabilities where a classifier would give a class."""
    if library_of(booster) == "xgboost":
        objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
        values = _xgboost_predict(booster, matrix)
    else:
        header = booster.model_to_string(num_iteration=1).partition("\nobjective=")[2]
        objective = header.split(maxsplit=1)[0] if header else ""
        values = booster.predict(matrix)

    answers = {"prediction": values, "score": score(booster, matrix)}
    if objective in ("binary", "binary:logistic", "binary:hinge"):
        answers["prediction"] = (values > 0.5).astype(int)
        answers["probabilities"] = np.column_stack([1 - values, values]) if values.ndim == 1 else values
    elif objective in ("multiclass", "multiclassova", "multi:softprob"):
        answers["prediction"] = values.argmax(axis=1)
        answers["probabilities"] = values
    elif objective == "multi:softmax":
        answers["prediction"] = values.astype(int)
    return answers


def leaves(model: Any, matrix: Any) -> Any:
    """Returns the leaf of each tree, for a matrix that has codes in place of categories."""
    booster = _booster(model)
    if library_of(model) == "lightgbm":
        return booster.predict(matrix, pred_leaf=True)
    data = import_module("xgboost").DMatrix(
        matrix, missing=_missing(model), feature_types=booster.feature_types, enable_categorical=True
    )
    return booster.predict(data, pred_leaf=True, iteration_range=(0, _rounds(model)), validate_features=False)
