"""scikit-learn's trees and their ensembles."""

import warnings
from typing import Any

import numpy as np

from skewless._export.plain import Json
from skewless._models.common import as_sparse, encoded, is_a, is_sparse, refused

CLASSES = ("BaseDecisionTree", "ForestClassifier", "ForestRegressor", "BaseGradientBoosting", "IsolationForest")
HISTOGRAM = "BaseHistGradientBoosting"

_LINKS = {
    "IdentityLink": "identity",
    "LogLink": "exp",
    "LogitLink": "softmax",
    "MultinomialLogit": "softmax",
    "HalfLogitLink": "exponential",
}


def describe(model: Any, matrix: Any) -> Json:
    description = {
        "kind": "trees",
        "width": model.n_features_in_,
        "type": "float64",
        "classes": getattr(model, "classes_", None),
    }
    if is_a(model, HISTOGRAM):
        return description | _histogram(model)
    description |= {
        "precision": "float32",
        "refuses_missing": _refuses(model, matrix, np.nan),
        "refuses_infinite": _refuses(model, matrix, np.inf),
    }
    if is_a(model, "BaseGradientBoosting"):
        return description | _boosted(model)
    if is_a(model, "IsolationForest"):
        return description | _isolating(model)
    return description | _averaged(model)


def _refuses(model: Any, matrix: Any, value: float) -> bool:
    """Asks the model, since the answer depends on its class, its options and the library's version."""
    row = np.full((1, model.n_features_in_), value)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The row has no names for its columns.
        try:
            model.predict(as_sparse(row) if is_sparse(matrix) else row)
        except ValueError:
            return True
    return False


def _arrays(**arrays: Any) -> Json:
    return {name: encoded(np.asarray(array, "<f8").tobytes()) for name, array in arrays.items()}


def _tree(tree: Any, values: Any, columns: Any = None) -> Json:
    """Describes a `tree_`. The columns are those that it was given, if they are not all."""
    return _arrays(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature if columns is None else columns[np.maximum(tree.feature, 0)],
        threshold=tree.threshold,
        missing_left=getattr(tree, "missing_go_to_left", np.zeros(tree.node_count)),
        weight=tree.weighted_n_node_samples,
        values=values,
    )


def _members(model: Any) -> list[Any]:
    """Returns the trees in the order that they are summed."""
    if is_a(model, "BaseDecisionTree"):
        return [model]
    return list(model.estimators_.ravel() if is_a(model, "BaseGradientBoosting") else model.estimators_)


def _averaged(model: Any) -> Json:
    is_classifier = is_a(model, "ClassifierMixin")
    if is_classifier and model.n_outputs_ > 1:
        return refused("it predicts several targets", "Train a model for each.") | {"classes": None}
    trees = []
    for member in _members(model):
        values = member.tree_.value.reshape(member.tree_.node_count, -1)
        totals = values.sum(axis=1, keepdims=True)
        if is_classifier and not np.allclose(totals, 1):  # Before version 1.4, these were counts.
            values = values / totals
        trees.append(_tree(member.tree_, values))
    link = "probabilities" if is_classifier else "identity"
    return {"trees": trees, "outputs": values.shape[1], "mean": True, "link": link}


def _link(model: Any) -> str:
    name = type(model._loss.link).__name__
    return _LINKS.get(name, name)


def _boosted(model: Any) -> Json:
    if not isinstance(model.init_, str) and not is_a(model.init_, "DummyClassifier", "DummyRegressor"):
        return refused("its init is a model of its own", "Leave init out.")
    outputs = model.estimators_.shape[1]
    trees = [
        _tree(member.tree_, model.learning_rate * member.tree_.value) | {"output": index % outputs}
        for index, member in enumerate(_members(model))
    ]
    return {
        "trees": trees,
        "outputs": outputs,
        "base": model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))[0],
        "link": _link(model),
        "decision": "score_or_zero" if outputs == 1 else "score",
    }


def _columns_of_members(model: Any) -> list[Any]:
    """Returns the columns that each tree is given, or None for all."""
    if is_a(model, "IsolationForest") and model._max_features != model.n_features_in_:
        return list(model.estimators_features_)
    return [None] * len(_members(model))


def _isolating(model: Any) -> Json:
    from sklearn.ensemble._iforest import _average_path_length

    trees = []
    for index, (member, columns) in enumerate(zip(_members(model), _columns_of_members(model), strict=True)):
        depths = model._decision_path_lengths[index] + model._average_path_length_per_tree[index] - 1.0
        trees.append(_tree(member.tree_, depths, columns))
    divisor = len(trees) * _average_path_length([model._max_samples])[0]
    return {
        "trees": trees,
        "outputs": 1,
        "isolation": {"divisor": divisor, "offset": model.offset_},
        "link": "margin",
        "decision": "score_or_zero",
        "classes": [-1, 1],
    }


def _histogram_columns(model: Any) -> Any:
    """Returns the column behind each feature of the trees, which see the categorical ones first."""
    if getattr(model, "_preprocessor", None) is None:
        return np.arange(model.n_features_in_)
    return np.argsort(~model.is_categorical_, kind="stable")


def _histogram(model: Any) -> Json:
    columns = _histogram_columns(model)
    trees = []
    for predictors in model._predictors:
        for output, predictor in enumerate(predictors):
            nodes = predictor.nodes
            tree = _arrays(
                left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
                right=nodes["right"],
                feature=columns[nodes["feature_idx"]],
                threshold=nodes["num_threshold"],
                missing_left=nodes["missing_go_to_left"],
                weight=nodes["count"],
                values=nodes["value"],
            )
            tree["sets"] = {
                str(node): encoded(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]].astype("<u4").tobytes())
                for node in np.flatnonzero(nodes["is_categorical"])
            }
            trees.append(tree | {"output": output})

    categories = {}
    if getattr(model, "_preprocessor", None) is not None:
        encoder = model._preprocessor.named_transformers_["encoder"]
        for column, values in zip(columns, encoder.categories_, strict=False):
            # NaN is a gap, but None, as polars gives for a null, is a category after the others.
            categories[str(column)] = [value for value in values.tolist() if value == value]
    return {
        "trees": trees,
        "outputs": model.n_trees_per_iteration_,
        "base": model._baseline_prediction.ravel(),
        "categories": categories,
        "link": _link(model),
        "decision": "score",
    }


def leaves(model: Any, matrix: Any) -> Any:
    """Returns the leaf of each tree, for a matrix that has codes in place of categories."""
    if is_a(model, HISTOGRAM):
        return _histogram_leaves(model, matrix)
    matrix = matrix.astype(np.float32)
    reached = [
        member.tree_.apply(matrix if columns is None else matrix[:, columns])
        for member, columns in zip(_members(model), _columns_of_members(model), strict=True)
    ]
    return np.column_stack(reached)


def _histogram_leaves(model: Any, matrix: Any) -> Any:
    """These trees do not report their leaves, so copies of them are asked, whose values are the leaves' numbers."""
    known, places = model._bin_mapper.make_known_categories_bitsets()
    matrix = np.ascontiguousarray(matrix[:, _histogram_columns(model)])
    reached = []
    for predictors in model._predictors:
        for predictor in predictors:
            nodes = predictor.nodes.copy()
            nodes["value"] = np.arange(len(nodes))
            numbering = type(predictor)(nodes, predictor.binned_left_cat_bitsets, predictor.raw_left_cat_bitsets)
            reached.append(numbering.predict(matrix, known, places, n_threads=1))
    return np.column_stack(reached)
