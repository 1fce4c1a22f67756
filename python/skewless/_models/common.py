"""What the descriptions of all predictors share."""

import base64
from importlib import import_module
from typing import Any

import numpy as np

from skewless._export.plain import Json

_LIBRARIES = ("xgboost", "lightgbm", "keras", "sklearn")


class Final:
    """Stands for the predictor of a model, so that the inputs take their names from the sample alone.

    A predictor's own names may have been changed, as LightGBM changes those that have spaces.
    """

    def __init__(self, predictor: Any, takes_sparse: bool) -> None:
        self.predictor = predictor
        self._takes_sparse = takes_sparse
        if hasattr(predictor, "n_features_in_"):
            self.n_features_in_ = predictor.n_features_in_

    def given(self, matrix: Any) -> Any:
        """Returns a matrix in the form that the predictor was trained on."""
        return as_sparse(matrix) if self._takes_sparse else matrix

    def predict(self, matrix: Any) -> Any:
        return self.predictor.predict(self.given(matrix))


def library_of(model: Any) -> str | None:
    """Names the library of a model's class, or of the nearest class that it inherits from."""
    homes = (kind.__module__.split(".")[0] for kind in type(model).__mro__)
    return next((home for home in homes if home in _LIBRARIES), None)


def is_a(model: Any, *names: str) -> bool:
    """Reports whether a model is of one of the libraries' classes, without importing them."""
    return any(kind.__name__ in names and kind.__module__.split(".")[0] in _LIBRARIES for kind in type(model).__mro__)


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def as_sparse(matrix: Any) -> Any:
    return import_module("scipy.sparse").csr_matrix(matrix)


def encoded(data: bytes | bytearray) -> str:
    return base64.b64encode(data).decode()


def table(matrix: Any) -> Any:
    """Writes a matrix as a pipeline file holds one: as numbers if it is small, and else packed."""
    matrix = np.asarray(matrix)
    if matrix.size <= 256:
        return matrix.tolist()
    dtype = "<f4" if matrix.dtype == np.float32 else "<f8"
    return {"dtype": np.dtype(dtype).name, "shape": matrix.shape, "base64": encoded(matrix.astype(dtype).tobytes())}


def refused(what: str, instead: str) -> Json:
    """Describes what cannot be converted. The importer lists it with all else that it refuses."""
    return {"kind": "refused", "what": what, "instead": instead}
