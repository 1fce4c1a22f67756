"""Describes fitted preprocessing in plain JSON, for the importer.

It writes classes, parameters and fitted state as they are; what they mean is for the importer to decide.
It uses only the libraries that the fitted object has already loaded.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from skewless._export.estimators import describe_estimator
from skewless._export.feature_columns import FeatureColumnsSource
from skewless._export.keras_layers import KerasSource
from skewless._export.plain import Json, plain
from skewless._export.scikit_learn import ScikitLearnSource

__all__ = ["Json", "Source", "describe_estimator", "plain", "source_of"]


class Source(Protocol):
    """A fitted object of another library. Both methods return values that `json.dumps` takes as they are."""

    def describe(self) -> Json:
        """Returns its classes, parameters and fitted state, and the types of its inputs. No row is in it."""

    def record(self, rows: Any) -> Json:
        """Runs it on rows in the form that it takes, and returns the "sample" of a description.

        That has "rows", "expected" and perhaps "tolerance". If the library refuses a row, its own error is raised.
        """


def source_of(
    fitted: Any,
    sample: Any = None,
    *,
    keep_predictor: bool = False,
    weights: Mapping[str, Any] | None = None,
    feed: str = "example",
    beside: Path | None = None,
) -> Source:
    """Recognises the library of a fitted object.

    Args:
        fitted: A scikit-learn estimator; a Keras model, layer or FeatureSpace; or a list of feature columns.
        sample: Some rows, as the source takes them, which give the inputs their names and types.
        keep_predictor: Describes the final predictor too, where by default it is left out.
        weights: The embeddings and linear model of feature columns.
        feed: How rows become tensors for feature columns: "example", "sparse" or "dense".
        beside: The description's path. The vocabulary files of feature columns are copied beside it.
    """
    if sample is not None and len(sample) == 0:
        raise ValueError("the sample has no rows")
    if isinstance(fitted, (list, tuple)):
        return FeatureColumnsSource(list(fitted), sample, weights or {}, feed, beside)
    if hasattr(fitted, "get_params") or keep_predictor and not hasattr(fitted, "get_config"):
        return ScikitLearnSource(fitted, sample, keep_predictor)
    if hasattr(fitted, "get_config"):
        return KerasSource(fitted, sample)
    raise TypeError(
        f"expected a scikit-learn or Keras object, or a list of feature columns, not {type(fitted).__name__}"
    )
