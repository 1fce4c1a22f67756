"""A pipeline as a step of scikit-learn, which is imported only when this is used."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from skewless._arrays import library_of
from skewless._batches import Prepared, prepare
from skewless._errors import DataError, UsageError
from skewless._models.transformer_step import describe_step
from skewless._pipeline import Pipeline, Spec, load
from skewless._tables import Table, WiderTable, columns
from skewless._training import fit, infer

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ROW_NUMBER = "skewless_row"


class Transformer(TransformerMixin, BaseEstimator):
    """Fits a pipeline, and gives one of its outputs.

    Args:
        spec: The pipeline to fit, in any form that `load` takes. By default it is inferred from the data.
        output: The name of the output, or of any feature.

    Attributes:
        pipeline_: The fitted pipeline, to save and to serve.
    """

    def __init__(self, spec: Spec | None = None, *, output: str = "x") -> None:
        self.spec = spec
        self.output = output

    def fit(self, X: Any, y: Any = None) -> Transformer:
        """Learns from X. The spec's label, such as that of a `target_encode`, is y."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fits, and transforms the same rows. A `target_encode` gives each row what the other folds say."""
        with_folds, labelled = self._fit(X, y)
        return self._matrix(with_folds, labelled)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._matrix(self.pipeline_, self._batch(X, is_fitting=False))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        if input_features is not None:
            known = getattr(self, "feature_names_in_", None)
            if known is not None and list(input_features) != list(known):
                raise UsageError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise UsageError(f"input_features should have length equal to {self.n_features_in_}")
        (output,) = self.pipeline_.describe([self.output]).outputs
        return np.array(output.get("slots") or [f"{self.output}[{slot}]" for slot in range(output.width)], object)

    @property
    def skewless_step(self) -> dict[str, Any]:
        """Describes the fitted step, for `convert`."""
        check_is_fitted(self)  # its error is an AttributeError, so an unfitted step has no such attribute
        return describe_step(self.pipeline_, self.output, self._columns, list(self.get_feature_names_out()))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "pipeline_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _fit(self, X: Any, y: Any) -> tuple[Pipeline, Prepared]:
        batch = self._batch(X, is_fitting=True)
        spec = (infer(batch) if self.spec is None else load(self.spec)).spec
        batch = _with_columns(batch, _training_columns(spec, batch, y))
        with_folds = fit(spec, batch)
        with_folds.describe([self.output])  # it raises if there is no such output
        self.pipeline_ = _without_folds(with_folds)
        return with_folds, batch

    def _matrix(self, pipeline: Pipeline, batch: Prepared) -> Any:
        values = pipeline.transform(batch, outputs=[self.output])[self.output]
        if not hasattr(values, "ndim"):
            raise UsageError(f'the output "{self.output}" is a list, but scikit-learn takes a matrix')
        return values[:, np.newaxis] if values.ndim == 1 else values

    def _batch(self, X: Any, is_fitting: bool) -> Prepared:
        """Matches a frame's columns by their names, and an array's by their places."""
        is_rows = isinstance(X, (list, tuple)) and len(X) > 0 and isinstance(X[0], Mapping)
        if is_rows or library_of(X) or hasattr(X, "__arrow_c_stream__") or isinstance(X, Table):
            batch = prepare(X)
            if is_fitting:
                self._note_columns(_names_of(batch), are_named=all(isinstance(c, str) for c in _labels_of(X)))
            return batch
        if isinstance(X, list):  # NumPy would make text of the numbers in rows that also hold text
            X = np.array(X, object)
        array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        if is_fitting:
            self._note_columns(self._names_by_place(array.shape[1]), are_named=False)
        if array.shape[1] != self.n_features_in_:
            expected = f"Transformer is expecting {self.n_features_in_} features as input"  # in scikit-learn's words
            raise DataError(f"X has {array.shape[1]} features, but {expected}")
        return columns(dict(zip(self._columns, array.T, strict=True)))

    def _names_by_place(self, count: int) -> list[str]:
        """Names an array's columns x0, x1 and so on, unless the spec has that many inputs of other names."""
        numbered = [f"x{index}" for index in range(count)]
        inputs = [] if self.spec is None else [given.column for given in load(self.spec)._serving_inputs()]
        return inputs if len(inputs) == count and set(inputs).isdisjoint(numbered) else numbered

    def _note_columns(self, names: list[str], are_named: bool) -> None:
        self._columns = names
        self.n_features_in_ = len(names)
        if are_named:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_


def _labels_of(X: Any) -> Any:
    return getattr(X, "columns", ()) if library_of(X) == "pandas" else ()


def _names_of(batch: Prepared) -> list[str]:
    if isinstance(batch, Table):
        return batch.names()
    assert isinstance(batch, list)
    return list({name: None for row in batch for name in row})


def _target_encoders(spec: dict[str, Any]) -> list[dict[str, Any]]:
    return [feature for feature in spec.get("features", {}).values() if feature["op"] == "target_encode"]


def _training_columns(spec: dict[str, Any], batch: Prepared, y: Any) -> dict[str, Any]:
    """Returns the columns that only training has: y, and the rows' numbers as the key of their folds.

    It gives that key to each `target_encode` of the spec that has none.
    """
    fold_keys: set[str] = set()
    for encoder in _target_encoders(spec):
        if "label" in encoder and "fold_by" not in encoder:
            spec["inputs"][_ROW_NUMBER] = {"type": "int64", "training": True}
            encoder["fold_by"] = _ROW_NUMBER
        keys = encoder.get("fold_by", [])
        fold_keys.update([keys] if isinstance(keys, str) else keys)

    training = {name: given.get("column", name) for name, given in spec["inputs"].items() if given.get("training")}
    present = _names_of(batch) if training else []
    rows = batch.rows if isinstance(batch, Table) else len(batch)  # type: ignore[arg-type]
    added = {training[name]: np.arange(rows) for name in fold_keys & training.keys() if training[name] not in present}
    labels = [column for name, column in training.items() if name not in fold_keys]
    if len(labels) > 1:
        labels = [column for column in labels if column not in present]
    if y is None or not labels:
        return added
    if len(labels) > 1:
        raise UsageError(f"y can be only one of the spec's training inputs, but X lacks {', '.join(labels)}")
    values = np.asarray(y)
    return added | {labels[0]: values[:, 0] if values.shape[1:] == (1,) else values}


def _with_columns(batch: Prepared, added: dict[str, Any]) -> Prepared:
    if not added:
        return batch
    if isinstance(batch, Table):
        return WiderTable(batch, added)
    assert isinstance(batch, list)
    return [{**row, **dict(zip(added, cells, strict=True))} for row, *cells in zip(batch, *added.values(), strict=True)]


def _without_folds(pipeline: Pipeline) -> Pipeline:
    """Returns a pipeline that is never out of fold, even for a batch that has the label."""
    spec = pipeline.spec
    encoders = _target_encoders(spec)
    for encoder in encoders:
        for key in ("label", "fold_by", "out_of_fold", "fit"):
            encoder.pop(key, None)
    spec["inputs"].pop(_ROW_NUMBER, None)
    return load(spec) if encoders else pipeline
