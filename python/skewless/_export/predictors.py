"""Tells the preprocessing of a scikit-learn estimator from its final predictor."""

from typing import Any

from skewless._export.plain import Json, plain_object
from skewless._export.wrappers import _is_predictor


def split(fitted: Any) -> tuple[Any, Any]:
    """Returns the preprocessing and the predictor. Either may be None.

    A search or a frozen estimator stands for the estimator inside it. Any other wrapper is itself the predictor.
    """
    fitted = _unwrapped(fitted)
    if type(fitted).__name__ in ("RFE", "RFECV") and hasattr(fitted, "predict"):
        return fitted, fitted.estimator_  # It chooses columns, and then predicts from them.
    if not hasattr(fitted, "steps"):
        return (None, fitted) if _is_predictor(fitted) else (fitted, None)
    *before, (name, last) = fitted.steps
    inner, predictor = split(last)
    if predictor is None:
        return fitted, None
    steps = before if inner is None else [*before, (name, inner)]
    return (type(fitted)(steps) if steps else None), predictor


def _unwrapped(fitted: Any) -> Any:
    if hasattr(fitted, "best_estimator_"):
        return _unwrapped(fitted.best_estimator_)
    if type(fitted).__name__ == "FrozenEstimator":
        return _unwrapped(fitted.estimator)
    return fitted


def describe_predictor(predictor: Any, matrix: Any) -> Json:
    """Returns the "predictor" of a description. The matrix is the sample as the predictor is given it."""
    from skewless._models.describe import describe  # That module imports this one.

    return plain_object(describe(predictor, matrix))


def record_predictions(predictor: Any, matrix: Any) -> Json:
    """Returns the "expected" of a sample, which has an object for each row of the matrix, and its "tolerance"."""
    from skewless._models.answers import record

    return record(predictor, matrix)
