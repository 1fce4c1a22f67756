"""A pipeline for each operator, on generated data, and the same work in the library that the operator comes from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import tensorflow as tf
from sklearn import preprocessing as pre
from sklearn.decomposition import PCA
from sklearn.feature_extraction import FeatureHasher, text
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer

tf.config.threading.set_inter_op_parallelism_threads(1)
tf.config.threading.set_intra_op_parallelism_threads(1)

ROWS, IDS, WIDTH = 65536, 32, 8
rng = np.random.default_rng(1)
WORDS = ["".join(rng.choice(list("abcdefghij"), rng.integers(4, 11))) for _ in range(1000)]
CITIES = sorted(WORDS[:100])
TABLE = rng.normal(size=(IDS, WIDTH)).astype(np.float32)


def lists(pool: Any) -> list[list[Any]]:
    return [row[:n] for row, n in zip(rng.choice(pool, (ROWS, 8)).tolist(), rng.integers(1, 9, ROWS), strict=True)]


DATA: dict[str, tuple[dict[str, Any], Any]] = {
    "x": ({"type": "float32"}, rng.lognormal(size=ROWS).astype(np.float32)),
    "d": ({"type": "float64"}, rng.lognormal(size=ROWS)),
    "gappy": ({"type": "float64"}, np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(size=ROWS))),
    "v": ({"type": "float64", "shape": [WIDTH]}, rng.normal(size=(ROWS, WIDTH))),
    "n": ({"type": "int64"}, rng.integers(0, IDS, ROWS)),
    "flag": ({"type": "int32"}, rng.integers(0, 2, ROWS, np.int32)),
    "ns": ({"type": "int64", "list": True}, lists(IDS)),
    "city": ({"type": "string"}, rng.choice(CITIES, ROWS).tolist()),
    "tags": ({"type": "string", "list": True}, lists(WORDS)),
    "text": ({"type": "string"}, [" ".join(words).title() + "!" for words in lists(WORDS)]),
}
TIMES = rng.integers(1_500_000_000, 1_800_000_000, ROWS).astype("datetime64[s]").astype("datetime64[us]")
DATA |= {
    "time": ({"type": "timestamp"}, TIMES),
    "date": ({"type": "string"}, [time.strftime("%Y-%m-%d %H:%M") for time in TIMES.tolist()]),
    "numeral": ({"type": "string"}, [f"{x:.2f}" for x in rng.lognormal(3, 1, ROWS)]),
    "padded": ({"type": "string"}, [" " * (i % 3) + city + " " * (i % 2) for i, city in enumerate(DATA["city"][1])]),
}
COLUMNS = {name: values for name, (_, values) in DATA.items()}


@dataclass
class Peer:
    name: str
    prepare: Callable[..., Any]  # from slices of the columns to what run takes; not timed
    run: Callable[[Any], Any]


@dataclass
class Case:
    reads: list[str]
    feature: dict[str, Any]
    peers: list[Peer]
    before: dict[str, Any] = field(default_factory=dict)  # features that it is computed from, and is timed with
    layout: str | None = None
    name: str | None = None  # of the workload, if it is not that of the last operator


def matrix(values: Any) -> Any:
    return np.array(values, object if isinstance(values, list) else None).reshape(len(values), -1)


def fitted(estimator: Any, column: str, target: Any = None) -> Any:
    return estimator.fit(matrix(COLUMNS[column]), target)


def sklearn(estimator: Any, prepare: Callable[..., Any] = matrix) -> list[Peer]:
    return [Peer("scikit-learn", prepare, estimator.transform)]


def tensor(values: Any) -> Any:
    if not isinstance(values[0], list):
        return tf.constant(values)
    flat = [value for row in values for value in row]
    return tf.RaggedTensor.from_row_lengths(
        flat if isinstance(flat[0], str) else np.array(flat), list(map(len, values))
    )


def tensorflow(function: Callable[..., Any]) -> list[Peer]:
    graph = tf.function(function, autograph=False)
    return [Peer("tensorflow", lambda *columns: [tensor(c) for c in columns], lambda tensors: graph(*tensors))]


def op(name: str, source: str | list[str], **params: Any) -> dict[str, Any]:
    return {"op": name, "inputs" if isinstance(source, list) else "input": source, **params}


def ids(column: str) -> dict[str, Any]:
    return {"ids": op("identity", column, buckets=IDS)}


def scikit_learn_cases() -> list[Case]:
    imputer, scaler = fitted(SimpleImputer(), "gappy"), fitted(pre.StandardScaler(), "d")
    min_max, ranks = fitted(pre.MinMaxScaler(), "d"), fitted(pre.QuantileTransformer(random_state=0), "d")
    power, pca = fitted(pre.PowerTransformer(standardize=False), "d"), fitted(PCA(4), "v")
    best, target = fitted(SelectKBest(k=3), "v", COLUMNS["flag"]), fitted(pre.TargetEncoder(), "n", COLUMNS["d"])
    tf_idf = text.TfidfVectorizer(analyzer=list, norm=None).fit(COLUMNS["tags"])
    analyzer = text.CountVectorizer(analyzer="char_wb", ngram_range=(3, 3), lowercase=False).build_analyzer()
    hot = fitted(pre.OneHotEncoder(sparse_output=False, dtype=np.float32), "n")
    wide = {"type": "float64"}
    return [
        Case(["gappy"], op("impute", "gappy", value=imputer.statistics_[0]), sklearn(imputer)),
        Case(["d"], op("standardize", "d", mean=scaler.mean_[0], std=scaler.scale_[0]), sklearn(scaler)),
        Case(["d"], op("rescale", "d", scale=min_max.scale_[0], offset=min_max.min_[0]), sklearn(min_max)),
        Case(["d"], op("quantile", "d", quantiles=ranks.quantiles_[:, 0]), sklearn(ranks)),
        Case(["d"], op("power", "d", **{"lambda": power.lambdas_[0]}), sklearn(power)),
        Case(["v"], op("normalize", ["v"]), sklearn(fitted(pre.Normalizer(), "v"))),
        Case(["v"], op("polynomial", ["v"], bias=True), sklearn(fitted(pre.PolynomialFeatures(), "v"))),
        Case(
            ["v"],
            op("standardize", "products", mean=pca.mean_ @ pca.components_.T, std=1),
            sklearn(pca),
            {"products": op("project", "v", matrix=pca.components_.T)},
            name="project",
        ),
        Case(["v"], op("take", "v", slots=best.get_support(indices=True)), sklearn(best)),
        Case(["n"], op("one_hot", "ids"), sklearn(hot), ids("n")),
        Case(
            ["n"],
            op("recode", "ids", values=np.arange(IDS), **wide),
            sklearn(fitted(pre.OrdinalEncoder(), "n")),
            ids("n"),
        ),
        Case(
            ["n"],
            op("target_encode", "ids", values=target.encodings_[0], default=target.target_mean_, **wide),
            sklearn(target),
            ids("n"),
        ),
        Case(
            ["tags"],
            op("tf_idf", "ids", weights=tf_idf.idf_, **wide),
            sklearn(tf_idf, list),
            {"ids": op("lookup", "tags", vocabulary=tf_idf.get_feature_names_out())},
            "sparse",
        ),
        Case(
            ["tags"],
            op("hash_counts", "tags", buckets=4096, signed=True, **wide),
            sklearn(FeatureHasher(4096, input_type="string"), list),
            layout="sparse",
        ),
        Case(
            ["text"],
            op("char_ngrams", "text", sizes=[3], within_words=True),
            [Peer("scikit-learn", list, lambda texts: [analyzer(t) for t in texts])],
        ),
    ]


def tensorflow_cases() -> list[Case]:
    edges, cities = [0.2, 0.4, 0.6, 0.8, 1, 1.5, 2, 3, 5], tf.constant(CITIES)
    places = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(cities, np.arange(len(CITIES))), -1)

    def crossed(city: Any, n: Any) -> Any:
        return tf.sparse.cross_hashed([city[:, None], n[:, None]], 100000).values

    def combined(table: Any, combiner: str) -> list[Peer]:
        return tensorflow(lambda ns: tf.nn.embedding_lookup_sparse(table, ns, None, combiner, allow_fast_lookup=True))

    def offset_bins(v: Any) -> Any:
        return tf.raw_ops.Bucketize(input=v, boundaries=edges) + tf.range(WIDTH) * (len(edges) + 1)

    return [
        Case(["x"], op("clip", "x", min=0.5, max=2), tensorflow(lambda x: tf.clip_by_value(x, 0.5, 2))),
        Case(["x"], op("log1p", "x"), tensorflow(tf.math.log1p)),
        Case(["d"], op("cast", "d", type="float32"), tensorflow(lambda d: tf.cast(d, tf.float32))),
        Case(
            ["d", "v"], op("concat", ["d", "v"], type="float64"), tensorflow(lambda d, v: tf.concat([d[:, None], v], 1))
        ),
        Case(
            ["x"],
            op("bucketize", "x", boundaries=edges),
            tensorflow(lambda x: tf.raw_ops.Bucketize(input=x, boundaries=edges)),
        ),
        Case(
            ["city"],
            op("hash", "city", buckets=100000),
            tensorflow(lambda c: tf.strings.to_hash_bucket_fast(c, 100000)),
        ),
        Case(["city"], op("lookup", "city", vocabulary=CITIES), tensorflow(places.lookup)),
        Case(
            ["n"],
            op("identity", "n", buckets=20, unknown_id=0),
            tensorflow(lambda n: tf.where((n < 0) | (n >= 20), 0 * n, n)),
        ),
        Case(["city", "n"], op("cross", ["city", "n"], buckets=100000), tensorflow(crossed)),
        Case(["ns"], op("embed", "ids", table=TABLE, combiner="mean"), combined(TABLE, "mean"), ids("ns")),
        Case(["ns"], op("linear", ["ids"], tables=[TABLE[:, 0]]), combined(TABLE[:, :1], "sum"), ids("ns")),
        Case(["v"], op("slot_ids", "bins"), tensorflow(offset_bins), {"bins": op("bucketize", "v", boundaries=edges)}),
        Case(
            ["n"],
            op("token", "ids", vocabulary=CITIES[:IDS], unknown="?"),
            tensorflow(lambda n: tf.gather(cities, n)),
            ids("n"),
        ),
        Case(["ns"], op("drop", "ns", values=[0]), tensorflow(lambda ns: tf.ragged.boolean_mask(ns, ns != 0))),
        Case(["ns"], op("pad", "ns", length=6, value=0), tensorflow(lambda ns: ns.to_tensor(shape=[None, 6]))),
        Case(["ns"], op("cut", "ns", length=3), tensorflow(lambda ns: ns[:, :3])),
        Case(["n", "ns"], op("chain", ["n", "ns"]), tensorflow(lambda n, ns: tf.concat([n[:, None], ns], 1))),
        Case(["text"], op("clean_text", "text", lower="ascii"), tensorflow(tf.strings.lower)),
        Case(["text"], op("split", "text"), tensorflow(tf.strings.split)),
        Case(["tags"], op("ngrams", "tags", sizes=[1, 2]), tensorflow(lambda tags: tf.strings.ngrams(tags, [1, 2]))),
    ]


def other_cases() -> list[Case]:
    frame = Peer("pandas", lambda d, n: pd.DataFrame({"d": d, "n": n}), lambda f: 100 * (f["n"] - f["d"]) / f["d"])
    adaptive = op("adaptive_embed", "city", mask="flag", keys=CITIES[:IDS], key_table=TABLE, table=TABLE)
    return [
        Case(["d", "n"], {"op": "expr", "expr": "100 * (n - d) / d"}, [frame]),
        Case(["city", "flag"], adaptive, []),
        Case(["city"], op("like", "city", feature="ids"), [], {"ids": op("lookup", "city", vocabulary=CITIES)}),
    ]
