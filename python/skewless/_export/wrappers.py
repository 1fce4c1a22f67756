"""Finds the preprocessing in a scikit-learn model whose predictor is to be left out."""

from typing import Any

from skewless._errors import ConversionError

# These have predict, but at the end of a Pipeline it is their transform that users want.
_CLUSTERERS = ("KMeans", "MiniBatchKMeans", "BisectingKMeans")


def without_predictor(fitted: Any) -> tuple[Any, list[Any]]:
    """Returns the preprocessing, or None if there is none, and the predictors that are given its result."""
    if hasattr(fitted, "steps"):
        *steps, (name, last) = fitted.steps
        inner, predictors = without_predictor(last)
        if not predictors:
            return fitted, []
        if inner is not None:
            steps.append((name, inner))
        return (type(fitted)(steps) if steps else None), predictors
    members = _members(fitted)
    if not members:
        return (None, [fitted]) if _is_predictor(fitted) else (fitted, [])
    parts = [without_predictor(member) for member in members]
    if len(parts) == 1:
        return parts[0]
    if any(preprocessing is not None for preprocessing, _ in parts):
        raise ConversionError(
            f"this {type(fitted).__name__} holds {len(parts)} models with preprocessing of their own, so there is no "
            "one matrix to save. Use skewless.convert, which keeps the models, or put the preprocessing before it "
            "in a Pipeline."
        )
    return None, [predictor for _, predictors in parts for predictor in predictors]


def _is_predictor(fitted: Any) -> bool:
    is_transformer = hasattr(fitted, "get_support") or type(fitted).__name__ in _CLUSTERERS
    return hasattr(fitted, "predict") and not is_transformer


def _members(fitted: Any) -> list[Any]:
    """Returns the fitted estimators to which a wrapper hands its rows."""
    name = type(fitted).__name__
    if hasattr(fitted, "best_estimator_"):
        return [fitted.best_estimator_]
    if name == "FrozenEstimator":
        return [fitted.estimator]
    if name == "TransformedTargetRegressor":
        return [fitted.regressor_]
    if name == "CalibratedClassifierCV":
        return [calibrated.estimator for calibrated in fitted.calibrated_classifiers_]
    if name in ("TunedThresholdClassifierCV", "FixedThresholdClassifier", "SelfTrainingClassifier", "RANSACRegressor"):
        return [fitted.estimator_ if hasattr(fitted, "estimator_") else fitted.estimator]
    if name.startswith(("Voting", "Stacking", "Bagging", "OneVs", "MultiOutput")):
        return list(fitted.estimators_)
    return []


def takes_absent_as_missing(predictors: list[Any]) -> bool:
    """Reports whether the predictors take the absent cells of a sparse matrix as missing, as XGBoost does."""
    answers = {any(kind.__module__.startswith("xgboost") for kind in type(one).__mro__) for one in predictors}
    if len(answers) > 1:
        raise ConversionError(
            "XGBoost takes the absent cells of a sparse matrix as missing, and the other models as 0, so there is no "
            "one matrix to save. Use skewless.convert, which keeps the models, or make the matrix dense and fit again."
        )
    return True in answers
