"""Writes the values that each operator's examples must give.

Each comes from scikit-learn, TensorFlow or Keras where one of them has the operator, and is otherwise worked out by
hand from the operator's definition. The lists follow the order of the examples in the operator's own file.

Usage: python -m generator.operators DIRECTORY
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from sklearn import preprocessing as pre
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction import text as txt

from .common import Row, plain

Example = list[Row]

INVALID = "invalid"
NUMBERS = [1.0, 2.0, 2.0, 3.5, 8.0, 13.0, 40.0, -6.0]
COUNTS = [1, 2, 2, 3, 8, 13, 40, -6]
POINTS = [[1.0, -8.0, 0.5], [2.0, 4.0, 0.25], [6.0, 1.0, 4.0], [3.0, 0.0, 9.0], [20.0, 2.0, 1.0]]
BAGS = [["a", "b"], ["a", "a", "c"], ["a"], ["b", "z"]]


def case(y: Any, train: list[Row] | None = None, **row: Any) -> Row:
    return ({} if train is None else {"train": train}) | {"row": row, "y": y}


def rows(name: str, values: list[Any]) -> list[Row]:
    return [{name: value} for value in values]


def fitted(estimator: Any, name: str, train: list[Any], *values: Any) -> Example:
    """Returns what a scikit-learn transformer makes of some values of one input."""
    estimator.fit(np.array(train, float).reshape(len(train), -1))
    results = estimator.transform(np.array(values, float).reshape(len(values), -1))
    cases = [case(y if len(y) > 1 else y[0], **{name: x}) for x, y in zip(values, results, strict=True)]
    return [{"train": rows(name, train)} | cases[0], *cases[1:]]


def hashed(value: Any, buckets: int) -> int:
    return int(tf.strings.to_hash_bucket_fast(str(value), buckets))


def counted(tags: list[str], buckets: int, weights: list[float] | None = None) -> np.ndarray:
    return np.bincount([hashed(tag, buckets) for tag in tags], weights, minlength=buckets)


def numbers() -> dict[str, list[Example]]:
    return {
        "impute": [
            [case(0), case(2.5, price=2.5)],
            [case(np.median(NUMBERS), rows("weight", NUMBERS))],
            [case(np.mean(COUNTS), rows("count", COUNTS)), case(3, count=3)],
            [case(7), case(-1, id=-1)],
            [case("none"), case("none", city=""), case("a", city="a")],
            [case(["c", "a"], rows("tags", BAGS), tags=["c", None])],
            [case(True, rows("flag", [True, False, True])), case(False, flag=False)],
            [case([5, 2, 6], point=[5, None, 6]), case([1, 2, 3])],
        ],
        "clip": [
            [case(0, price=-3), case(7.5, price=7.5), case(100, price=101), case(None)],
            [case(0, count=-2), case(9, count=9)],
            [case([-4, 1, 1], scores=[-4, 1, 2.5])],
            [case([0, -1, -1.5], point=[-1.5, -1.5, -1.5])],
        ],
        "log1p": [
            [case(math.log1p(9), price=9), case(None, price=-1), case(None, price=-2)],
            [case(math.log1p(3), count=3)],
            [case([0, math.log1p(0.5)], scores=[0, 0.5])],
        ],
        "cast": [
            [case(2**24, id=2**24 + 1), case(None)],
            [case([float(np.float32(0.1))], scores=[0.1])],
        ],
        "standardize": [
            [case(2, price=65), case(None)],
            fitted(pre.StandardScaler(), "weight", NUMBERS, 5.0),
            fitted(pre.StandardScaler(), "id", COUNTS, 100),
            fitted(pre.StandardScaler(), "point", POINTS, [1, 2, 3]),
        ],
        "rescale": [
            [case(2, price=30)],
            fitted(pre.MinMaxScaler((-1, 1)), "weight", NUMBERS, 5.0, 100.0),
            fitted(pre.RobustScaler(), "count", COUNTS, 5),
            fitted(pre.MaxAbsScaler(), "point", POINTS, [1, 2, 3]),
            [case([0, 1, 2], tags=["b", "c", "b", "z"])],
        ],
        "quantile": [
            [case(0.125, price=0.5), case(0.375, price=1), case(0.625, price=3), case(0, price=-1), case(1, price=200)],
            fitted(pre.QuantileTransformer(n_quantiles=8, output_distribution="normal"), "weight", NUMBERS, 5.0, 1.5),
            [case([0.25, 0.75], rows("scores", [[0, 10], [20]]), scores=[5, 15])],
        ],
        "power": [
            [case(2, weight=3), case(-14 / 3, weight=-3)],  # (4^0.5 - 1) / 0.5, and -(4^1.5 - 1) / 1.5
            [case(math.log(5), price=5), case(None, price=0)],
            # Each search for the exponent stops where the likelihood is flat to rounding.
            [c | {"within": 1e-5} for c in fitted(pre.PowerTransformer(standardize=False), "count", COUNTS, 5, -3)],
            [c | {"within": 1e-5} for c in fitted(pre.PowerTransformer(standardize=False), "point", POINTS, [1, 2, 3])],
        ],
        "bucketize": [
            [case(0, price=-1), case(1, price=0), case(2, price=10), case(3, price=1000), case(-1)],
            fitted(pre.KBinsDiscretizer(4, encode="ordinal"), "weight", NUMBERS, 0.0, 2.25, 5.0, 30.0),
            [case(0, count=-1), case(1, count=2), case(2, count=3), case(3)],
            [case([0, 3, 9], rows("scores", [[0, 100], [40]]), scores=[-5, 35, 100])],
            [case(0, time="2019-12-31T23:59:59Z"), case(1, time="2020-01-01T00:00:00Z")],
            [case([1, 2, 3], point=[-0.5, -1e-40, 1])],
        ],
    }


def vectors() -> dict[str, list[Example]]:
    products = pre.PolynomialFeatures((2, 3), interaction_only=True).fit_transform([[2, 3, 5]])[0]
    counts = FeatureHasher(2, input_type="string", alternate_sign=False).transform([["a", "b", "a"]]).toarray()[0]
    return {
        "concat": [
            [case([1.5, 0, 1, 0, 7, 8, 9, 4], price=1.5, city="b", point=[7, 8, 9], count=4)],
            [case([hashed("a", 10), hashed(12, 10)], city="a", id=12)],
            [case([0.1, 5, 1], weight=0.1, serial=5, flag=True)],
        ],
        "normalize": [
            [case([0.6, 0, -0.8], point=[3, 0, -4]), case([0, 0, 0], point=[0, 0, 0])],
            [case([0.25, -1, 0.5], price=1, weight=-4, count=2), case([0, 1e-16, 0], price=0, weight=1e-16, count=0)],
            [case([0.75, 0, 0.25], tags=["a", "a", "c", "a"])],
        ],
        "polynomial": [[case([2, 3, 4, 6, 9], price=2, weight=3)], [case(products, point=[2, 3, 5])]],
        "project": [
            [case([11, 7], point=[5, 10, 7])],
            [case(counts @ [[1, 2], [3, 4]], tags=["a", "b", "a"])],
        ],
        "take": [[case([9, 7], point=[7, 8, 9])], [case([2], tags=["b", "a", "b"])]],
        "slot_ids": [[case([0, 4, 8], point=[-1, 0.5, 2])]],
        "one_hot": [
            [case([0, 0, 1], city="c"), case([0, 0, 0], city="z")],
            [case(np.sign(counted(["a", "b", "a"], 4)), tags=["a", "b", "a"])],
            [case(counted(["a", "b", "a"], 4), tags=["a", "b", "a"])],
            [case(counted(["a", "b", "a"], 4, [1, 0.5, 2]), tags=["a", "b", "a"], scores=[1, 0.5, 2])],
            [case([0, 1, 0, 0], city="b")],
        ],
    }


def ids() -> dict[str, list[Example]]:
    layers = keras.layers
    tags = ["a", "b", "z", "q"]
    by_count = layers.StringLookup(vocabulary=["a", "b"], num_oov_indices=3)
    # Keras puts the mask, then the unknown slots, then the vocabulary. The example has its unknown slots last.
    salted = 1 + 3 + int(tf.strings.to_hash_bucket_strong("q", 3, [1, 2]))
    parts = [tf.ragged.constant([values]).to_sparse() for values in (["a", "b"], [1, 2], ["c"])]
    parts[1] = tf.cast(parts[1], tf.int64)
    return {
        "hash": [
            [case(hashed("Oslo", 1000), city="Oslo"), case(-1)],
            [case([hashed(tag, 2**32) for tag in tags], tags=tags)],
            [case(hashed(-12, 10), id=-12), case(10)],
            [case(hashed(2**64 - 1, 97), serial=str(2**64 - 1))],
            [case(layers.Hashing(100, mask_value="a", salt=[133, 137])(tags).numpy(), tags=tags)],
            [case(layers.Hashing(100)([-2.75]).numpy()[0], price=-2.75)],
        ],
        "lookup": [
            [case(1, city="b"), case(3, city="z"), case(-1)],
            [case(by_count(tags).numpy(), rows("tags", BAGS), tags=tags)],
            [case(2, id=-1), case(3, id=9), case(4)],
            [case(1, weight=0.5), case(0, weight=-0.0), case(-1, weight=0.25)],
            [case(1, city="a"), case(-1, city="b"), case(1, city="c"), case(2, city="z")],
            [case(1, rows("city", ["c", "c", "a"]), city="c"), case(INVALID, city="z")],
            [case([0, 1, 2, 3, salted], rows("tags", BAGS), tags=["a", "b", "z", "c", "q"])],
            [case([1, 2 + 7 % 3, 2 + -4 % 3], visits=[2, 7, -4])],
        ],
        "identity": [
            [case(9, count=9), case(0, count=10), case(0, count=-1)],
            [case([4, 0], visits=[4, 0]), case(INVALID, visits=[5])],
            [case(1, flag=True), case(2)],
            [case(4, id=4), case(-1, id=-3), case(INVALID, id=5)],
        ],
        "cross": [
            [
                case(
                    layers.HashedCrossing(1000)((tf.constant(["a"]), tf.constant([5], "int64"))).numpy()[0],
                    city="a",
                    id=5,
                )
            ],
            [case(tf.sparse.cross_hashed(parts, 100000, 7).values.numpy(), tags=["a", "b"], visits=[1, 2], city="c")],
        ],
        "token": [
            [case(["b", "a"], tags=["b", "a"])],
            [case(36, count=1), case(-1, count=2), case(None)],
        ],
        "recode": [[case(0.5, city="b"), case(-1, city="z")], [case([1, 0], tags=["b", "c"])]],
        "like": [[case(1, [{"city": "b", "tags": ["a", "a"]}], city="b"), case(2, city="z")]],
    }


def embedded(table: Any, tags: list[str], weights: list[float] | None = None, **options: Any) -> Any:
    """Returns TensorFlow's embedding of hashed tags."""
    sparse_ids = tf.ragged.constant([[hashed(tag, 3) for tag in tags]], tf.int64).to_sparse()
    sparse_weights = None if weights is None else tf.ragged.constant([weights], tf.float32).to_sparse()
    return tf.nn.safe_embedding_lookup_sparse(tf.constant(table, tf.float32), sparse_ids, sparse_weights, **options)[
        0
    ].numpy()


def tables() -> dict[str, list[Example]]:
    tags = ["a", "b", "c", "a"]
    scores = [1.0, 0.5, 2.0, 3.0]
    wide = [[1, 2, 3, 4, 5], [0, 1, 0, 1, 0], [0.1, 0, 0, 0, 0]]
    score = (
        embedded([[1, 2], [3, 4], [5, 6]], tags, scores, combiner="mean")
        + np.sign(counted(tags, 3)) @ [[1, 0], [0, 1], [1, 1]]
        + np.array([10, 5, 1]) @ [[0.1, 0], [0, 0.2], [1, 1]]
        + [1, 2]
    )
    shared = [[1, 0], [0, 1]]
    return {
        "embed": [
            [case(embedded([[1, 0], [0, 1], [0.5, -2]], tags), tags=tags), case([0, 0], tags=[])],
            [case(embedded(wide, tags, scores, combiner="sqrtn", max_norm=1), tags=tags, scores=scores)],
            [case([2], city="b"), case([0], city="z")],
        ],
        "adaptive_embed": [
            [
                case([9, 9], city="a", flag=True),
                case(shared[hashed("a", 2)], city="a", flag=False),
                case(shared[hashed("z", 2)], city="z", flag=True),
            ],
            # The vector of "b" is cut from 4 to the length 3.5, and "a" is not masked.
            [case([2 * 3.5 + 0.5 * [1, 2][hashed("a", 2)]], tags=["b", "a"], visits=[1, 0], scores=[2, 0.5])],
        ],
        "linear": [
            [case(3 * 0.5 + counted(tags, 3) @ [1, -2, 3] + 0.25, price=3, tags=tags)],
            [case(score, tags=tags, scores=scores, point=[10, 5, 1])],
        ],
    }


def targets() -> dict[str, list[Example]]:
    cities = list("aabbbccaab")
    flags = [True, False, True, True, False, False, False, True, True, True]
    counts = list(range(10))

    def encoded(labels: list[Any], city: str, **options: Any) -> Any:
        return pre.TargetEncoder(**options).fit([[c] for c in cities], labels).transform([[city]])[0]

    by_flag = [{"city": c, "flag": f, "id": i} for i, (c, f) in enumerate(zip(cities, flags, strict=True))]
    by_class = [{"city": c, "count": n, "price": n, "text": "t"} for c, n in zip(cities, counts, strict=True)]
    classes = [hashed(n, 3) for n in counts]
    return {
        "target_encode": [
            [case(encoded(flags, "a")[0], by_flag, city="a"), case(encoded(flags, "z")[0], city="z")],
            [case(encoded(classes, "b", smooth=10.0), by_class, city="b")],
            [case(0.7, city="b"), case(0.3, city="z")],
            [case(7, city="b"), case(3, city="z")],
        ],
    }


def texts() -> dict[str, list[Example]]:
    counts = [[bag.count(tag) for tag in "abc"] for bag in BAGS]
    bag = ["a", "c", "c", "z"]

    def weighted(**options: Any) -> Any:
        return txt.TfidfTransformer(norm=None, **options).fit(counts).transform([[1, 0, 2]]).toarray()[0]

    def analyzed(text: str, **options: Any) -> list[str]:
        return list(txt.CountVectorizer(lowercase=False, **options).build_analyzer()(text))

    sentence = "the fox's 2 dens, and x_y"
    unsigned = FeatureHasher(8, alternate_sign=False).transform([{"Oslo": 2.5}]).toarray()[0]
    return {
        "tf_idf": [
            [case(weighted(), rows("tags", BAGS), tags=bag)],
            [case(weighted(smooth_idf=False, sublinear_tf=True), rows("tags", BAGS), tags=bag)],
            [case([1, 0, 4], point=[7, 0, 2])],
        ],
        "hash_counts": [
            [case(FeatureHasher(16, input_type="string").transform([bag]).toarray()[0], tags=bag)],
            [case(unsigned, city="Oslo", price=2.5)],
        ],
        "clean_text": [
            [case(txt.strip_accents_unicode("ÉCOLE Straße".lower()), text=" ÉCOLE Straße\t"), case(None, text="  ")],
            [case(["École", "dont"], tags=["ÉCOLE!", "Don't"])],
        ],
        "split": [
            [case(analyzed(sentence, stop_words=["the", "and"]), text=sentence), case([])],
            [case(["a,", "b", "c"], text=" a,  b\tc ")],
            [case(["a", "b c", "d"], tags=["a,b c", "d"])],
        ],
        "ngrams": [
            [case(analyzed("aa bb cc", ngram_range=(1, 2)), text="aa bb cc")],
            [case(["a_b_c", "a_b", "b_c"], tags=["a", "b", "c"]), case([], tags=["a"])],
        ],
        "char_ngrams": [
            [case(analyzed("a café", analyzer="char_wb", ngram_range=(3, 4)), text="a café")],
            [case(["ab", "bc", "de"], tags=["abc", "de", "f"])],
        ],
    }


def lists() -> dict[str, list[Example]]:
    return {
        "drop": [
            [case(["b", "c"], tags=["a", "b", None, "c"])],
            [case([4, 5], point=[4, 0, 5])],
            [case([3], id=3), case([])],
        ],
        "pad": [
            [case([hashed("a", 100), 100, 100, 100], tags=["a"])],
            [case([None, 1], scores=[1]), case([2, 3], scores=[1, 2, 3])],
            [case(["a", "none", "none"], tags=["a"]), case(["a", "b", "c"], tags=list("abcd"))],
        ],
        "cut": [[case([2, 3], visits=[1, 2, 3]), case([1], visits=[1])], [case(["a"], tags=["a", "b"])]],
        "chain": [
            [case(["c", "a", "b"], city="c", tags=["a", "b"])],
            [case([1, 2, 3, 4, 5], scores=[1], point=[2, 3, 4], price=5)],
        ],
    }


def main(out: Path) -> None:
    """Writes a file for each operator."""
    for group in (numbers, vectors, ids, tables, targets, texts, lists):
        for name, examples in group().items():
            write_examples(out / f"{name}.json", examples)


def write_examples(path: Path, examples: list[Example]) -> None:
    lines = [json.dumps(plain(example), ensure_ascii=False) for example in examples]
    path.write_text("[\n  " + ",\n  ".join(lines) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
