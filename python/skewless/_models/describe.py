"""Describes a predictor of any library, with the models inside it."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from skewless._export.estimators import describe_estimator
from skewless._export.plain import Json
from skewless._export.predictors import split
from skewless._models import boosters, linear, trees
from skewless._models.common import Final, is_a, is_sparse, library_of, refused
from skewless._trace import traced

THRESHOLDS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


def describe(model: Any, matrix: Any) -> Json:
    """Describes a model that is given that matrix."""
    if isinstance(model, Final):
        return describe(model.predictor, model.given(matrix))
    preprocessing, model = split(model)
    if model is None:
        return {"class": type(preprocessing).__name__} | refused("it makes no predictions", "")
    name = {"class": type(model).__name__}
    if preprocessing is not None:
        # A user's step may change the rows that it is given.
        transformer = describe_estimator(traced(preprocessing, copy.deepcopy(matrix)))
        predictor = describe(model, preprocessing.transform(copy.deepcopy(matrix)))
        return name | {"kind": "steps", "transformer": transformer, "predictor": predictor}
    return name | {"sparse": is_sparse(matrix)} | _describe_alone(model, matrix)


def _describe_alone(model: Any, matrix: Any) -> Json:
    if library_of(model) in ("xgboost", "lightgbm"):
        return boosters.describe(model, matrix)
    if is_a(model, *trees.CLASSES, trees.HISTOGRAM):
        return trees.describe(model, matrix)
    if is_a(model, *linear.CLASSES):
        return linear.describe(model)
    members = [describe(member, matrix) for member in _members(model)]
    if is_a(model, "CalibratedClassifierCV"):
        return _calibrated(model, members)
    if is_a(model, "VotingClassifier", "VotingRegressor"):
        return {
            "kind": "voting",
            "members": members,
            "weights": model._weights_not_none,
            "voting": getattr(model, "voting", None),
            "classes": getattr(model, "classes_", None),
        }
    if is_a(model, "MultiOutputRegressor"):
        return {"kind": "each_target", "members": members}
    if is_a(model, "OneVsRestClassifier"):
        return _one_vs_rest(model, members)
    if is_a(model, *THRESHOLDS):
        return _thresholded(model, matrix) | {"predictor": members[0]}
    if is_a(model, "TransformedTargetRegressor"):
        scores = model.regressor_.predict(copy.deepcopy(matrix))
        inverses = _inverses(model.transformer_, scores.reshape(len(scores), -1))
        return {"kind": "target", "predictor": members[0], "inverses": inverses}
    if is_a(model, "RANSACRegressor"):
        return members[0]
    return refused("this predictor is not known", "Use skewless.save for the steps before it, and run it with ONNX.")


def _members(model: Any) -> list[Any]:
    """Returns the fitted models inside a wrapper."""
    if is_a(model, "CalibratedClassifierCV"):
        return [member.estimator for member in model.calibrated_classifiers_]
    if is_a(model, "VotingClassifier", "VotingRegressor", "MultiOutputRegressor", "OneVsRestClassifier"):
        return list(model.estimators_)
    if is_a(model, *THRESHOLDS, "RANSACRegressor"):
        return [model.estimator_ if hasattr(model, "estimator_") else model.estimator]
    if is_a(model, "TransformedTargetRegressor"):
        return [model.regressor_]
    return []


def innermost(model: Any, matrix: Any) -> Iterator[tuple[Any, Any]]:
    """Yields each model that wraps no other, with the matrix that it is given."""
    if isinstance(model, Final):
        matrix = model.given(matrix)
        model = model.predictor
    preprocessing, model = split(model)
    if model is None:
        return
    if preprocessing is not None:
        matrix = preprocessing.transform(copy.deepcopy(matrix))
    members = _members(model)
    if not members:
        yield model, matrix
    for member in members:
        yield from innermost(member, matrix)


def _response(model: Any, methods: Any) -> str:
    """Returns the first of the methods that a model has."""
    return str(next(name for name in ([methods] if isinstance(methods, str) else methods) if hasattr(model, name)))


def _calibrated(model: Any, predictors: list[Json]) -> Json:
    members = [
        {
            "predictor": predictor,
            "response": _response(member.estimator, ["decision_function", "predict_proba"]),
            "calibrators": [_calibrator(calibrator) for calibrator in member.calibrators],
        }
        for predictor, member in zip(predictors, model.calibrated_classifiers_, strict=True)
    ]
    return {"kind": "calibrated", "members": members, "classes": model.classes_}


def _one_vs_rest(model: Any, members: list[Json]) -> Json:
    if model.multilabel_:
        return refused("it gives a row several labels", "Convert each of its estimators_.")
    response = _response(model.estimators_[0], ["decision_function", "predict_proba"])
    return {"kind": "each_class", "members": members, "classes": model.classes_, "response": response}


def _calibrator(calibrator: Any) -> Json:
    if hasattr(calibrator, "X_thresholds_"):
        return {"x": calibrator.X_thresholds_, "y": calibrator.y_thresholds_}
    if hasattr(calibrator, "beta_"):
        return {"beta": calibrator.beta_}
    return {"a": calibrator.a_, "b": calibrator.b_}


def _thresholded(model: Any, matrix: Any) -> Json:
    (inner,) = _members(model)
    response = _response(inner, model._get_response_method())
    if is_a(model, "TunedThresholdClassifierCV"):
        threshold = model.best_threshold_
        positive = model._curve_scorer._get_pos_label()
    else:
        default = 0.5 if response == "predict_proba" else 0.0
        threshold = default if model.threshold == "auto" else model.threshold
        positive = model.pos_label
    # NumPy compares float32 scores with a Python float in float32.
    dtype = np.result_type(getattr(inner, response)(matrix), threshold)
    return {
        "kind": "threshold",
        "response": response,
        "threshold": float(dtype.type(threshold)),
        "first_is_positive": positive is not None and bool(positive == model.classes_[0]),
    }


def _inverses(transformer: Any, values: Any) -> list[Any]:
    """Describes the steps that a target went through, the last one first. The values are some that they gave."""
    if hasattr(transformer, "steps"):
        inverses = []
        for _, step in reversed(transformer.steps):
            inverses += _inverses(step, values)
            values = step.inverse_transform(values)
        return inverses
    if is_a(transformer, "FunctionTransformer"):
        transformer = type(transformer)(transformer.inverse_func, kw_args=transformer.inv_kw_args)
        transformer = traced(transformer, values.copy())
    return [describe_estimator(transformer)]
