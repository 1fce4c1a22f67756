"""Functions of SciPy and scikit-learn, on stand-ins. They are found by name, as neither library need be installed."""

from __future__ import annotations

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from skewless._trace.arrays import Sparse
from skewless._trace.numpy_calls import as_array
from skewless._trace.recording import across_rows, no_options, not_understood
from skewless._trace.standin import has_symbols, on_twins


def _dense(x: Any) -> Any:
    return x.toarray() if isinstance(x, Sparse) else as_array(x)


def _to_sparse(function: Any, x: Any) -> Sparse:
    return Sparse(on_twins(function, x), _dense(x))


def _hstack(function: Any, blocks: Any, format: Any = None) -> Sparse:
    return Sparse(on_twins(function, list(blocks), format), np.hstack([_dense(block) for block in blocks]))


def _differences(x: Any, points: Any) -> Any:
    if points is None or has_symbols(points):
        across_rows("a distance between rows")
    return as_array(x).astype(float)[:, None, :] - np.asarray(points)


def _distances(function: Any, x: Any, points: Any = None, metric: str = "euclidean", **options: Any) -> Any:
    no_options(function.__name__, **options)
    orders = {"euclidean": 2, "l2": 2, "cityblock": 1, "manhattan": 1, "l1": 1, "chebyshev": np.inf}
    metric = "manhattan" if function.__name__ == "manhattan_distances" else metric
    if metric not in orders:
        not_understood(f"the metric {metric!r}")
    return np.linalg.norm(_differences(x, points), orders[metric], axis=2)


def _rbf_kernel(function: Any, X: Any, Y: Any = None, gamma: float | None = None) -> Any:
    return np.exp(-(gamma or 1 / X.shape[1]) * (_differences(X, Y) ** 2).sum(axis=2))


def _softmax(function: Any, x: Any, axis: Any = None) -> Any:
    exponentials = np.exp(as_array(x) - as_array(x).max(axis, keepdims=True))
    return exponentials / exponentials.sum(axis, keepdims=True)


def _special() -> Any:
    return import_module("scipy.special")


def _boxcox(function: Any, x: Any, lmbda: Any = None) -> Any:
    return across_rows("boxcox without lmbda") if lmbda is None else _special().boxcox(as_array(x), lmbda)


def _yeojohnson(function: Any, x: Any, lmbda: Any = None) -> Any:
    if lmbda is None:
        across_rows("yeojohnson without lmbda")
    x = as_array(x)
    return np.where(x >= 0, _special().boxcox1p(x, lmbda), -_special().boxcox1p(-x, 2 - lmbda))


def _normalize(function: Any, X: Any, norm: str = "l2") -> Any:
    sizes = np.linalg.norm(as_array(X), {"l1": 1, "l2": 2, "max": np.inf}[norm], axis=1, keepdims=True)
    return as_array(X) / np.where(sizes < 10 * np.finfo(sizes.dtype).eps, 1, sizes)


def _normal_density(x: Any, loc: Any = 0, scale: Any = 1) -> Any:
    return np.exp(-(((as_array(x) - loc) / scale) ** 2) / 2) / math.sqrt(2 * math.pi) / scale


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["csr_matrix", "csr_array", "csc_matrix", "coo_matrix"], _to_sparse),
    **dict.fromkeys(["cdist", "pairwise_distances", "euclidean_distances", "manhattan_distances"], _distances),
    "hstack": _hstack,
    "rbf_kernel": _rbf_kernel,
    "softmax": _softmax,
    "boxcox": _boxcox,
    "yeojohnson": _yeojohnson,
    "normalize": _normalize,
    "binarize": lambda function, X, threshold=0.0: (as_array(X) > threshold).astype(as_array(X).dtype),
}

NORMAL_METHODS: dict[str, Callable[..., Any]] = {
    "cdf": lambda x, loc=0, scale=1: _special().ndtr((as_array(x) - loc) / scale),
    "ppf": lambda q, loc=0, scale=1: _special().ndtri(as_array(q)) * scale + loc,
    "pdf": _normal_density,
}
"""Of scipy.stats.norm."""
