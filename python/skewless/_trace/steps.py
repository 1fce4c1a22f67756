"""Finds the steps of a fitted model that hold the user's own code, and gives each its description."""

from __future__ import annotations

import copy
import difflib
import functools
import linecache
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from skewless._errors import ConversionError
from skewless._export import describe_estimator
from skewless._trace.estimators import vectorized_records
from skewless._trace.handwritten import handwritten_step
from skewless._trace.rebinding import Rebinder
from skewless._trace.recording import Refusal, is_users
from skewless._trace.tracing import place_of, trace_step

# These hand the rows as they are to the fitted model, or the list of them, in an attribute.
_INNER_MODELS = {
    **dict.fromkeys(["GridSearchCV", "RandomizedSearchCV"], "best_estimator_"),
    **dict.fromkeys(["HalvingGridSearchCV", "HalvingRandomSearchCV"], "best_estimator_"),
    **dict.fromkeys(["VotingClassifier", "VotingRegressor", "StackingClassifier", "StackingRegressor"], "estimators_"),
    **dict.fromkeys(["OneVsRestClassifier", "MultiOutputClassifier", "MultiOutputRegressor"], "estimators_"),
    **dict.fromkeys(["FixedThresholdClassifier", "TunedThresholdClassifierCV", "RANSACRegressor"], "estimator_"),
    **dict.fromkeys(["FrozenEstimator", "_CalibratedClassifier"], "estimator"),
    "CalibratedClassifierCV": "calibrated_classifiers_",
    "TransformedTargetRegressor": "regressor_",
}
_CHANGES_NOTHING = {"class": "FunctionTransformer", "params": {}, "fitted": {}}


class Function:
    """A bare function, or an object that has only `transform`, as a transformer."""

    skewless_step: dict[str, Any]

    def __init__(self, function: Callable[[Any], Any], name: str) -> None:
        self.function = function
        self.__name__ = name

    def get_params(self, deep: bool = False) -> dict[str, Any]:
        return {}

    def transform(self, data: Any) -> Any:
        return self.function(_copied(data))


def describe_steps(model: Any, sample: Any, replace: Mapping[str, Any]) -> Any:
    if not hasattr(model, "get_params"):
        function = getattr(model, "transform", model)
        if hasattr(model, "get_config") or not callable(function):
            return model
        model = Function(function, getattr(model, "__name__", type(model).__name__).strip("<>"))
    walk = _Walk(replace)
    result = walk.visit(model, "", lambda: sample)
    for name in walk.replace.keys() - walk.replaced:
        nearest = difflib.get_close_matches(name, walk.paths, n=1)
        hint = f'Did you mean "{nearest[0]}"?' if nearest else f"The steps are {', '.join(walk.paths)}."
        walk.problems.insert(0, f'replace: no step is named "{name}". {hint}')
    if walk.problems:
        raise ConversionError("\n".join(walk.problems))
    return result


def _copied(data: Any) -> Any:
    """The user's code may change what it is given."""
    return data.copy() if hasattr(data, "copy") else data


def _is_a(step: Any, name: str) -> bool:
    """A subclass counts too, unless it has a `transform` of its own."""
    owner = next((kind for kind in type(step).__mro__ if "transform" in vars(kind)), type(step))
    return owner.__name__ == name and not is_users(owner)


class _Walk:
    def __init__(self, replace: Mapping[str, Any]) -> None:
        self.replace = replace
        self.replaced: set[str] = set()
        self.paths: list[str] = []
        self.problems: list[str] = []

    def visit(self, step: Any, path: str, data: Callable[[], Any], vectorizer: Any = None) -> Any:
        """The path is spelled as set_params takes it. The rows are computed only if a step needs them.

        No feature holds a dict, so a step that a DictVectorizer follows is traced together with it.
        """
        if step is None or isinstance(step, str):
            return step
        name = path.split("__")[-1] or getattr(step, "__name__", type(step).__name__)
        self.paths.append(path or name)
        key = next((key for key in (path, name) if key in self.replace), None)
        if key is not None:
            self.replaced.add(key)
        if key is not None or _needs_tracing(step):
            return self._described(step, path or name, data(), key, vectorizer)
        if hasattr(step, "steps"):
            return self._pipeline(step, path, data)
        if hasattr(step, "transformers_"):
            entries = [
                (n, self._on_columns(s, _joined(path, n), data, columns), columns)
                for n, s, columns in step.transformers_
            ]
            return _with(step, "transformers_", entries)
        if hasattr(step, "transformer_list"):
            return _with(
                step, "transformer_list", [(n, self.visit(s, _joined(path, n), data)) for n, s in step.transformer_list]
            )
        attribute = _INNER_MODELS.get(type(step).__name__, "")
        inner = getattr(step, attribute, None)
        if isinstance(inner, list):
            return _changed(step, attribute, [self.visit(model, path, data) for model in inner])
        return step if inner is None else _changed(step, attribute, self.visit(inner, path, data))

    def _pipeline(self, pipeline: Any, path: str, data: Callable[[], Any]) -> Any:
        entries: list[tuple[str, Any]] = []
        followers = [step for _, step in pipeline.steps[1:]] + [None]
        for (name, step), following in zip(pipeline.steps, followers, strict=True):
            if _is_a(step, "DictVectorizer") and entries and hasattr(entries[-1][1], "skewless_step"):
                entries.append((name, _changed(step, "skewless_step", _CHANGES_NOTHING)))
            else:
                vectorizer = following if _is_a(following, "DictVectorizer") else None
                entries.append((name, self.visit(step, _joined(path, name), data, vectorizer)))
            data = _after(step, data)
        return _with(pipeline, "steps", entries)

    def _on_columns(self, step: Any, path: str, data: Callable[[], Any], columns: Any) -> Any:
        def selected() -> Any:
            from sklearn.utils import _safe_indexing  # Despite its name, it is public.

            return _safe_indexing(data(), columns, axis=1)

        is_unused = isinstance(columns, (list, tuple, np.ndarray, pd.Index)) and len(columns) == 0
        return step if is_unused else self.visit(step, path, selected)

    def _described(self, step: Any, path: str, data: Any, key: str | None, vectorizer: Any) -> Any:
        stem = re.sub(r"\W+", "_", path.split("__")[-1]).strip("_") or "step"

        def transform(rows: Any) -> Any:
            result = step.transform(rows)
            return result if vectorizer is None else vectorizer.transform(result)

        def traced(rebind: Rebinder, rows: Any) -> Any:
            result = _traced_transform(step)(rebind, rows)
            return result if vectorizer is None else vectorized_records(vectorizer, result)

        try:
            if key is None:
                description = trace_step(stem, transform, traced, data, self._describe_inner)
            else:
                description = handwritten_step(stem, self.replace[key], data, transform(_copied(data)))
        except Refusal as refusal:
            self.problems.append(_explained(refusal, step, path))
            return step
        return _changed(step, "skewless_step", _for_importer(description, data))

    def _describe_inner(self, estimator: Any, data: Any) -> Any:
        return describe_estimator(self.visit(estimator, type(estimator).__name__, lambda: data))


def _needs_tracing(step: Any) -> bool:
    if isinstance(step, Function):
        return True
    if _is_a(step, "FunctionTransformer"):
        return step.func is not None and not _is_imported_as_it_is(step)
    return is_users(type(step)) and hasattr(step, "transform") and not hasattr(step, "predict")


def _is_imported_as_it_is(step: Any) -> bool:
    """The importer applies NumPy's plain functions to a whole matrix at once, which is quicker than by column."""
    plain = "log log2 log10 log1p sqrt cbrt square exp expm1 absolute sin cos tanh ravel squeeze".split()
    return not step.kw_args and any(step.func is getattr(np, name) for name in plain)


def _traced_transform(step: Any) -> Callable[[Rebinder, Any], Any]:
    if isinstance(step, Function):
        return lambda rebind, data: rebind(step.function)(data)
    if not _is_a(step, "FunctionTransformer"):
        return lambda rebind, data: rebind(step).transform(data)

    def transform(rebind: Rebinder, data: Any) -> Any:
        from sklearn.utils import check_array

        if step.validate:
            data = rebind(check_array)(data, accept_sparse=step.accept_sparse)
        return rebind(step.func)(data, **{key: rebind(x) for key, x in (step.kw_args or {}).items()})

    return transform


def _for_importer(description: dict[str, Any], data: Any) -> dict[str, Any]:
    fitted: dict[str, Any] = {}
    if isinstance(data, pd.DataFrame) and all(isinstance(label, str) for label in data.columns):
        fitted["feature_names_in_"] = list(data.columns)
    if np.ndim(data) == 2 or hasattr(data, "tocsr"):
        fitted["n_features_in_"] = len(description["inputs"])
    passes_all_on = [output.get("from") for output in description["outputs"]] == description["inputs"]
    if hasattr(data, "tocsr") and passes_all_on and not description["features"]:
        return {"class": "FunctionTransformer", "params": {"func": "toarray"}, "fitted": fitted}
    return {"class": "Features", "fitted": fitted} | description


def _explained(refusal: Refusal, step: Any, path: str) -> str:
    function = getattr(step, "function", None) or getattr(step, "func", None) or step.transform
    place = refusal.place or place_of(function)
    lines = [f'the step "{path}" cannot be converted: {refusal.what}.']
    if place is not None:
        lines[0] = f"{place[0]}:{place[1]}: {lines[0]}"
        lines += filter(None, [linecache.getline(*place).strip()])
    lines.append(f'{refusal.instead} Or write the step as features: convert(…, replace={{"{path}": {{…}}}}).')
    return "\n    ".join(lines)


def _joined(path: str, name: str) -> str:
    return f"{path}__{name}" if path else name


def _after(step: Any, data: Callable[[], Any]) -> Callable[[], Any]:
    if step is None or isinstance(step, str):
        return data
    return functools.cache(lambda: step.transform(_copied(data())))


def _changed(step: Any, attribute: str, x: Any) -> Any:
    changed = copy.copy(step)
    vars(changed)[attribute] = x
    return changed


def _with(step: Any, attribute: str, entries: list[tuple[Any, ...]]) -> Any:
    is_same = all(new[1] is old[1] for new, old in zip(entries, getattr(step, attribute), strict=True))
    return step if is_same else _changed(step, attribute, entries)
