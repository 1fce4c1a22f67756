"""scikit-learn objects, options and forms of input that the conformance corpus lacks, fitted on generated data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from case import Case
from scipy.special import expit
from sklearn import preprocessing as pre
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction import DictVectorizer, FeatureHasher
from sklearn.feature_extraction import text as txt
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

ROWS = 80
WORDS = ["the", "Quick", "of", "brown", "fox,", "Éclair", "a", "42", "don't", "straße", "and", "100%s", "x_y"]
FUNCTIONS = [
    *(np.log, np.log2, np.log10, np.log1p, np.reciprocal, np.sqrt, np.cbrt, np.square, np.exp, np.exp2, np.expm1),
    *(np.abs, np.fabs, np.negative, np.sign, np.floor, np.ceil, np.trunc, np.rint, np.round, np.nan_to_num, expit),
    *(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.sinh, np.cosh, np.tanh, np.radians, np.rad2deg),
]


def frame(rng: np.random.Generator) -> pd.DataFrame:
    def gaps(values: Any) -> pd.Series:
        return pd.Series(values).mask(rng.random(ROWS) < 0.15)

    return pd.DataFrame(
        {
            "x": rng.normal(size=ROWS),
            "positive": rng.lognormal(size=ROWS),
            "gappy": gaps(rng.normal(50, 9, ROWS)),
            "count": rng.integers(0, 6, ROWS),
            "flag": rng.random(ROWS) < 0.3,
            "city": gaps(rng.choice(["Oslo", "Lima", "it's %s", "?", 'a"\\`b'], ROWS)),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], ROWS)),
            "odd `name`": gaps(rng.normal(size=ROWS)),
            "text": [" ".join(rng.choice(WORDS, rng.integers(0, 9))) for _ in range(ROWS)],
        }
    )


def on_frames() -> dict[str, Any]:
    columns, chain, numbers = make_column_transformer, make_pipeline, ["x", "positive", "count"]

    def hot(**options: Any) -> Any:
        return pre.OneHotEncoder(handle_unknown="ignore", **options)

    def mixed(**options: Any) -> Any:
        return columns((hot(), ["city", "size"]), (pre.StandardScaler(), numbers), **options)

    texts = [
        txt.CountVectorizer(stop_words="english", ngram_range=(1, 3), binary=True),
        txt.CountVectorizer(analyzer="char", ngram_range=(1, 3), strip_accents="ascii"),
        *(txt.CountVectorizer(token_pattern=pattern) for pattern in (r"\b\w+\b", r"\w{3,}", r"\S+", r"[^,]+")),
        txt.TfidfVectorizer(use_idf=False, vocabulary=["fox", "the", "quick"], stop_words="english"),
        txt.HashingVectorizer(n_features=4, binary=True, norm="l1", stop_words="english"),
        chain(txt.HashingVectorizer(n_features=16, norm=None), txt.TfidfTransformer()),
        chain(txt.CountVectorizer(), txt.TfidfTransformer(sublinear_tf=True), SelectKBest(k=4), pre.MaxAbsScaler()),
    ]
    return {
        "predictor": chain(mixed(), LogisticRegression()),
        "pandas_output": chain(
            columns(
                (SimpleImputer(), ["gappy", "odd `name`"]),
                (hot(sparse_output=False), ["size"]),
                verbose_feature_names_out=False,
            ),
            columns((pre.PowerTransformer(), ["gappy", "size_M"]), remainder="passthrough"),
        ).set_output(transform="pandas"),
        "selectors": columns(
            (pre.RobustScaler(), make_column_selector(dtype_include="number")),
            (hot(), slice("flag", "size")),
            ("passthrough", [-9]),
        ),
        "union": columns(
            (
                make_union(
                    pre.MinMaxScaler(), pre.Binarizer(), chain(pre.PolynomialFeatures(3), pre.QuantileTransformer())
                ),
                numbers,
            )
        ),
        "sparse": chain(
            mixed(sparse_threshold=1),
            pre.StandardScaler(with_mean=False),
            VarianceThreshold(0.5),
            pre.Normalizer("max"),
        ),
        "dense": chain(
            mixed(sparse_threshold=0),
            SelectKBest(k=6),
            pre.PolynomialFeatures(interaction_only=True),
            pre.MinMaxScaler(),
        ),
        "markers": columns(
            (
                chain(
                    SimpleImputer(strategy="constant", fill_value="?"),
                    SimpleImputer(missing_values="?", strategy="most_frequent"),
                    pre.OrdinalEncoder(),
                ),
                ["city"],
            ),
            (
                chain(
                    SimpleImputer(strategy="constant", fill_value="-"),
                    pre.FunctionTransformer(np.ravel),
                    txt.TfidfVectorizer(),
                ),
                ["city"],
            ),
            (SimpleImputer(missing_values=0, strategy="median", add_indicator=True), ["count"]),
            (MissingIndicator(), ["x", "gappy", "odd `name`"]),
        ),
        "encoded_twice": columns(
            (chain(pre.KBinsDiscretizer(4, encode="ordinal"), pre.OneHotEncoder(drop="first")), ["x"]),
            (chain(SimpleImputer(strategy="most_frequent"), hot()), ["count", "x"]),
            (chain(pre.OrdinalEncoder(dtype=int), pre.StandardScaler()), ["size", "flag"]),
            (pre.TargetEncoder(), ["city", "flag", "count"]),
            (
                pre.OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3, dtype=np.int8),
                ["city", "count"],
            ),
        ),
        "projections": columns(
            (chain(pre.StandardScaler(), PCA(2, whiten=True)), numbers),
            (PCA(1), numbers),
            (chain(txt.TfidfVectorizer(), TruncatedSVD(3)), "text"),
        ),
        "texts": columns(*((vectorizer, "text") for vectorizer in texts)),
    }


def cases(seed: int) -> Iterator[Case]:
    for name, fitted, sample in fitted_objects(seed):
        yield Case(f"options_{name}", fitted, sample)


def fitted_objects(seed: int) -> Iterator[tuple[str, Any, Any]]:
    rng = np.random.default_rng(seed)
    train, test = frame(rng), frame(rng)
    label = train["x"] + rng.normal(size=ROWS) > 0
    for name, estimator in on_frames().items():
        yield name, estimator.fit(train, label), test

    edges = np.array([[0, -1, 1, 0.5, 1.5, 2.5, -2.5, np.nan, 800, -800, np.inf, -np.inf, *rng.normal(0, 3, 20)]]).T
    calls = [pre.FunctionTransformer(f) for f in FUNCTIONS]
    calls += [
        pre.FunctionTransformer(np.clip, kw_args={"a_min": -1, "a_max": None}),
        pre.FunctionTransformer(np.round, kw_args={"decimals": 2}),
    ]
    scalers = [
        pre.StandardScaler(),
        pre.MinMaxScaler(),
        pre.RobustScaler(),
        pre.Normalizer(),
        pre.PolynomialFeatures(),
        pre.Binarizer(threshold=0.1),
    ]
    scalers += [pre.QuantileTransformer(), pre.PowerTransformer(), pre.KBinsDiscretizer(), SimpleImputer()]
    for dtype in ("float64", "float32"):
        yield f"functions_{dtype}", make_union(*calls).fit(edges.astype(dtype)), edges.astype(dtype)
        yield (
            f"array_{dtype}",
            make_union(*scalers).fit(rng.normal(size=(ROWS, 3)).astype(dtype)),
            rng.normal(size=(ROWS, 3)).astype(dtype),
        )

    records = [{"city": str(rng.choice(WORDS)), "n": float(rng.normal()), "flag": True} for _ in range(ROWS)]
    yield "dictionaries", DictVectorizer().fit(records[:9]), records
    yield "lists", pre.OneHotEncoder().fit([["a", 1], ["b", 2]]), [["b", 1]]
    yield "wide_hasher", FeatureHasher(), records[:5]
    yield (
        "series",
        make_pipeline(txt.TfidfVectorizer(dtype=np.float32), LogisticRegression()).fit(train["text"], label),
        test["text"],
    )
