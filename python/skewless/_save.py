"""Writes the description of fitted preprocessing to a file, for `skewless import`."""

import json
import os
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from skewless._convert import recorded_sample
from skewless._export import source_of
from skewless._export.files import write_atomically


def save(
    fitted: Any,
    path: str | os.PathLike[str],
    sample: Any = None,
    *,
    weights: Mapping[str, Any] | None = None,
    feed: str = "example",
    tolerance: float | None = None,
) -> None:
    """Writes the description of `fitted` to `path`.

    Args:
        fitted: A scikit-learn transformer or pipeline (a final predictor is left out); a Keras model, layer or
            FeatureSpace; or a list of TensorFlow feature columns.
        path: The file to write.
        sample: Some rows, as the source takes them. The file then holds their types, the rows themselves, the
            probes that `convert` would make of them, and the source's outputs, which the import must reproduce.
        weights: For feature columns: {"embeddings": {column: table}, "linear": {"units", "sparse_combiner", "bias",
            "weights": {column: table}}}.
        feed: For feature columns, how rows become tensors: "example", "sparse" or "dense".
        tolerance: How far a float may be from the source's, relative to its size or to 1 if it is smaller.
    """
    target = Path(path)
    source = source_of(fitted, deepcopy(sample), weights=weights, feed=feed, beside=target)
    description = source.describe()
    if sample is not None:
        description["sample"] = recorded_sample(source, sample, target.parent)
        if tolerance is not None:
            description["sample"]["tolerance"] = tolerance
    write_atomically(target, json.dumps(description, allow_nan=False).encode() + b"\n")
