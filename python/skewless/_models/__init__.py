"""Describes trained models for the importer, and asks them for the answers that a pipeline must reproduce."""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from skewless._export import Json, Source
from skewless._export.predictors import split
from skewless._models import boosters
from skewless._models.answers import NARROW_TOLERANCE
from skewless._models.common import Final, is_sparse, library_of
from skewless._models.describe import innermost
from skewless._models.keras_stack import KerasStackSource, has_dense_layers
from skewless._models.leaves import leaf_difference

__all__ = ["leaf_difference", "source_for"]


def source_for(fitted: Any, sample: Any, source_of: Callable[[Any, Any], Source]) -> tuple[Source, Any]:
    """Returns the source of a whole model, and the sample in the form that the source takes.

    `source_of` makes the source of a fitted object and a sample. It is all that preprocessing alone needs.
    """
    if library_of(fitted) == "keras" and has_dense_layers(fitted):
        return KerasStackSource(fitted, sample), sample
    preprocessing, predictor = split(fitted)
    if predictor is None or library_of(fitted) == "keras":
        return source_of(fitted, sample), sample

    if is_sparse(sample):
        # Rows are probed and served with all their cells, and become sparse again on the way to the predictor.
        sample = sample.toarray()
        fitted = Final(predictor, takes_sparse=True)
        if preprocessing is not None:
            fitted = type(preprocessing)([*preprocessing.steps, ("predictor", fitted)])
    elif preprocessing is None:
        fitted = Final(predictor, takes_sparse=False)
    is_fragile = any(boosters.misreads_new_categories(model) for model, _ in innermost(fitted, deepcopy(sample)))
    return _ModelSource(source_of(fitted, sample), boosters.categories(sample) if is_fragile else {}), sample


class _ModelSource:
    """A source whose predictions are no more precise than its preprocessing.

    If it is given categories, it has no answer for rows whose "category" columns have others.
    """

    def __init__(self, source: Source, categories: Json) -> None:
        self._source = source
        self._categories = categories
        self._is_narrow = '"float32"' in json.dumps(source.describe() | {"predictor": None})

    def describe(self) -> Json:
        return self._source.describe()

    def record(self, rows: Any) -> Json:
        if self._categories and boosters.categories(rows) != self._categories:
            raise ValueError("the rows have a category that the model never saw")
        recorded = self._source.record(rows)
        return recorded | {"tolerance": NARROW_TOLERANCE} if self._is_narrow else recorded
