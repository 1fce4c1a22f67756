"""scikit-learn's linear models and multi-layer perceptrons."""

from typing import Any

import numpy as np

from skewless._export.plain import Json
from skewless._models.common import is_a, is_sparse, refused, table

CLASSES = (
    "LinearModel",
    "LinearClassifierMixin",
    "BaseSGD",
    "_GeneralizedLinearRegressor",
    "BaseLibSVM",
    "BaseMultilayerPerceptron",
    "MultinomialNB",
    "ComplementNB",
)


def describe(model: Any) -> Json:
    description = {
        "kind": "layers",
        "width": model.n_features_in_,
        "type": "float64",
        "classes": [-1, 1] if is_a(model, "OutlierMixin") else getattr(model, "classes_", None),
        "refuses_missing": True,
        "refuses_infinite": True,
    }
    if is_a(model, "BaseMultilayerPerceptron"):
        return description | _perceptron(model)
    if is_a(model, "MultinomialNB", "ComplementNB"):
        return description | _naive_bayes(model)
    if is_a(model, "BaseLibSVM") and model.kernel != "linear":
        return refused(f"its kernel is {model.kernel!r}", "Use LinearSVC or LinearSVR, or run the model with ONNX.")
    if is_a(model, "BaseSVC") and len(model.classes_) > 2:
        return refused("it has a model for each pair of classes", "Use LinearSVC.")

    weights = np.atleast_2d(model.coef_.toarray() if is_sparse(model.coef_) else model.coef_).T
    bias = model.intercept_ if hasattr(model, "intercept_") else -model.offset_
    return description | {
        "layers": [{"weights": table(weights), "bias": np.ravel(bias), "activation": "identity"}],
        "outputs": weights.shape[1],
        "link": _link(model),
        "decision": "score_or_zero" if is_a(model, "BaseLibSVM", "OutlierMixin") else "score",
    }


def _link(model: Any) -> str:
    if is_a(model, "_GeneralizedLinearRegressor"):
        return "exp" if type(model._base_loss.link).__name__ == "LogLink" else "identity"
    if not is_a(model, "ClassifierMixin", "OutlierMixin"):
        return "identity"
    if not gives_probabilities(model):
        return "margin"
    if is_a(model, "BaseSGD"):
        return "huber" if model.loss == "modified_huber" else "one_vs_rest"
    # Older versions of LogisticRegression have these choices.
    scheme = getattr(model, "multi_class", "auto")
    if scheme == "multinomial":
        return "exponential" if len(model.classes_) == 2 else "softmax"
    return "one_vs_rest" if scheme == "ovr" or getattr(model, "solver", None) == "liblinear" else "softmax"


def gives_probabilities(model: Any) -> bool:
    """libsvm finds its probabilities by an iteration that stops early, so no formula gives them."""
    return hasattr(model, "predict_proba") and not is_a(model, "BaseLibSVM")


def _naive_bayes(model: Any) -> Json:
    """The joint log likelihood of these is linear in the counts."""
    bias = model.class_log_prior_ if is_a(model, "MultinomialNB") else 0
    layer = {"weights": table(model.feature_log_prob_.T), "bias": bias, "activation": "identity"}
    return {"layers": [layer], "outputs": len(model.classes_), "link": "softmax", "decision": "score"}


def _perceptron(model: Any) -> Json:
    layers = [
        {"weights": table(weights), "bias": bias, "activation": model.activation}
        for weights, bias in zip(model.coefs_, model.intercepts_, strict=True)
    ]
    layers[-1]["activation"] = "identity"
    link = "labels" if model.out_activation_ == "logistic" else model.out_activation_
    return {"layers": layers, "outputs": model.n_outputs_, "link": link}
