"""Asks a model for the outputs that its pipeline must give."""

from typing import Any

import numpy as np

from skewless._export.plain import Json
from skewless._models import boosters, linear
from skewless._models.common import Final, is_a, library_of
from skewless._models.describe import innermost

WIDE_TOLERANCE = 1e-9
NARROW_TOLERANCE = 1e-5
"""For a source that computes in float32."""


def record(model: Any, matrix: Any) -> Json:
    """Returns the "expected" and the "tolerance" of a sample."""
    if isinstance(model, Final):
        matrix = model.given(matrix)
        model = model.predictor
    is_narrow = any(_is_narrow(inner, given) for inner, given in innermost(model, matrix))
    return {
        "expected": as_rows(_answers(model, matrix)),
        "tolerance": NARROW_TOLERANCE if is_narrow else WIDE_TOLERANCE,
    }


def as_rows(answers: dict[str, Any]) -> list[Json]:
    """Returns an object for each row, with a flat list for each output."""
    lists = [np.reshape(values, (len(values), -1)).tolist() for values in map(np.asarray, answers.values())]
    return [dict(zip(answers, row, strict=True)) for row in zip(*lists, strict=True)]


def _is_narrow(model: Any, matrix: Any) -> bool:
    if library_of(model) == "xgboost":
        return True
    dtypes = matrix.dtypes if hasattr(matrix, "dtypes") else [getattr(matrix, "dtype", None)]
    return is_a(model, *linear.CLASSES) and any(str(dtype).lower() == "float32" for dtype in dtypes)


def _answers(model: Any, matrix: Any) -> dict[str, Any]:
    if is_a(model, "Booster"):
        return boosters.booster_answers(model, matrix)
    answers = {"prediction": model.predict(matrix)}
    if _gives_probabilities(model):
        answers["probabilities"] = model.predict_proba(matrix)
    if library_of(model) in ("xgboost", "lightgbm"):
        answers["score"] = boosters.score(model, matrix)
    elif hasattr(model, "decision_function"):
        answers["score"] = model.decision_function(matrix)
    return answers


def _gives_probabilities(model: Any) -> bool:
    if is_a(model, "OneVsRestClassifier"):
        return _gives_probabilities(model.estimators_[0])
    if is_a(model, "XGBClassifier"):  # With any other objective, predict_proba gives scores.
        return bool(model.objective in ("binary:logistic", "binary:hinge", "reg:logistic") or model.n_classes_ > 2)
    return linear.gives_probabilities(model)
