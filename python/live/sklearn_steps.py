"""Splines, distances to clusters and the encoders of category_encoders, on rows inside and outside their training."""

import itertools
from collections.abc import Iterator

import category_encoders as ce
import numpy as np
import pandas as pd
from case import Case
from sklearn import cluster
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer as columns
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline as chain
from sklearn.pipeline import make_union
from sklearn_serving import NAN, objects


def cases(seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    yield from splines(rng)
    yield from distances(rng)
    yield from encoders(rng)


def splines(rng: np.random.Generator) -> Iterator[Case]:
    train = pd.DataFrame({"x": rng.normal(size=30).round(2), "tied": [0, 3] + [0] * 14 + [1, 2] * 2 + [3] * 10})
    served = pd.DataFrame({"x": [train.x.min(), train.x.max(), 0.1, -7.5, 9.0, NAN], "tied": [0, 3, 1, -2, 4.5, 1]})
    options = {
        "constant": {},
        "linear": {"degree": 2, "n_knots": 3, "include_bias": False},
        "continue": {"degree": 1, "sparse_output": True},
        "periodic": {"n_knots": 6},
        "error": {"degree": 2, "n_knots": 2},
    }
    for extrapolation, others in options.items():
        fitted = pre.SplineTransformer(extrapolation=extrapolation, **others).fit(train)
        yield Case(f"spline_{extrapolation}", fitted, train[:2], served, tolerance=1e-12)
    yield Case("spline_tied_knots", pre.SplineTransformer(knots="quantile").fit(train), None, served, tolerance=1e-12)
    fitted = pre.SplineTransformer(degree=1, extrapolation="linear")
    yield Case("spline_line", columns((fitted, ["x"])).fit(train), None, served, tolerance=1e-12)
    yield Case("spline_lines", fitted.fit(train), refused="misplaces")
    narrow = train[["x"]].astype(np.float32)
    yield Case("spline_float32", pre.SplineTransformer().fit(narrow), narrow[:2], narrow[2:6], tolerance=1e-6)
    if "handle_missing" in fitted.get_params():
        yield Case(
            "spline_gaps", pre.SplineTransformer(handle_missing="zeros").fit(train), None, served, tolerance=1e-12
        )


def distances(rng: np.random.Generator) -> Iterator[Case]:
    train = pd.DataFrame({"lat": rng.normal(37, 2, 30).round(2), "lon": rng.normal(-120, 2, 30).round(2)})
    served = pd.DataFrame({"lat": [35.0, 0.0, NAN], "lon": [-119.0, 0.0, 1.0]})
    for kind in (cluster.KMeans, cluster.MiniBatchKMeans, cluster.BisectingKMeans):
        yield Case(kind.__name__, kind(3, n_init=1, random_state=0).fit(train), train[:2], served, tolerance=1e-10)
    fitted = columns((chain(pre.StandardScaler(), cluster.KMeans(2, n_init=1, random_state=0)), ["lat"])).fit(train)
    yield Case("KMeans_one_column", fitted, train[:2], served, tolerance=1e-10)
    texts = pd.DataFrame({"text": ["aa bb", "bb cc", "dd", "dd ee aa", "cc aa", "ee dd"]})
    fitted = columns((chain(TfidfVectorizer(), cluster.KMeans(2, n_init=1, random_state=0)), "text")).fit(texts)
    yield Case("KMeans_sparse", fitted, None, texts, tolerance=1e-7)


def encoders(rng: np.random.Generator) -> Iterator[Case]:
    train = objects(city=["a", "a", "a", "b", "b", "NaN", "d", NAN], kind=["x", "y"] * 4)
    train = train.assign(n=np.arange(8.0), code=[1, 2, 2, 7, 7, 7, 1, 1])
    label = pd.Series(rng.permutation([0, 1] * 4))
    served = objects(city=["a", "NaN", "d", "new", NAN, None, "b", "b"], kind=["x"] * 5 + ["y", NAN, "new"])
    served = served.assign(n=0.5, code=[1, 2, 7, 9, 1, 1, 1, 1])
    encoded = ["city", "kind", "code"]
    for kind in (
        ce.OrdinalEncoder,
        ce.OneHotEncoder,
        ce.BinaryEncoder,
        ce.TargetEncoder,
        ce.CountEncoder,
        ce.WOEEncoder,
        ce.MEstimateEncoder,
        ce.JamesSteinEncoder,
    ):
        name = f"encoders_{kind.__name__}"
        yield Case(name, kind(cols=encoded).fit(train, label), train[:2], served)
        variants = [
            kind(cols=encoded, handle_unknown=unknown, handle_missing=missing)
            for unknown, missing in itertools.product(("value", "return_nan"), repeat=2)
        ]
        yield Case(f"{name}_nan", make_union(*variants[1:]).fit(train, label), None, served)
        strict = kind(cols=encoded, handle_unknown="error", handle_missing="error").fit(train[:-1], label[:-1])
        yield Case(f"{name}_errors", strict, None, served)
    others = make_union(
        ce.OneHotEncoder(use_cat_names=True, handle_unknown="indicator", handle_missing="indicator"),
        ce.BaseNEncoder(base=3, drop_invariant=True),
        ce.CountEncoder(normalize=True, min_group_size=2),
        ce.OrdinalEncoder(
            cols=["city", "kind"], mapping=[{"col": c, "mapping": {"a": 5, "x": 9}} for c in ("city", "kind")]
        ),
        chain(
            SimpleImputer(strategy="most_frequent"), ce.TargetEncoder(cols=[0, 1], smoothing=2), pre.StandardScaler()
        ),
    )
    yield Case("encoders_options", others.fit(train, label), served[4:6], served)
    nested = ce.TargetEncoder(cols=["kind"], hierarchy={"kind": {"all": ("x", "y")}}).fit(train[["kind"]], label)
    yield Case("encoders_hierarchy", nested, refused="hierarchy")
