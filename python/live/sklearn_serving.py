"""Rows as people really serve them to a scikit-learn pipeline: from other files, with other gaps, in other types."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import sklearn
from case import Case
from sklearn import preprocessing as pre
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.compose import make_column_transformer as columns
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction import DictVectorizer, FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline as chain
from sklearn.pipeline import make_union

NAN = np.nan


def objects(**cells: list[Any]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in cells.items()})


def hot() -> Any:
    return pre.OneHotEncoder(handle_unknown="ignore")


def filled_hot() -> Any:
    return chain(SimpleImputer(strategy="most_frequent"), hot())


def cases(seed: int) -> Iterator[Case]:
    yield from from_csv()
    yield from gaps()
    if not sklearn.__version__.startswith("1.3."):  # It cannot read polars.
        yield from from_polars()
    yield from types()
    yield from dtype_parameters()
    yield from tokens()
    yield from wrapped()


def with_and_without_sample(name: str, fitted: Any, train: Any, **serving: Any) -> Iterator[Case]:
    fitted.fit(train)
    yield Case(name, fitted, train, **serving)
    yield Case(f"{name}_no_sample", fitted, None, **serving)


def from_csv() -> Iterator[Case]:
    def trained_on(name: str, fitted: Any, text: str, **options: Any) -> Iterator[Case]:
        def read(file: io.StringIO) -> pd.DataFrame:
            return pd.read_csv(file, **options)

        yield from with_and_without_sample(name, fitted, read(io.StringIO(text)), csv=text, read=read)

    spaced = "age, work\n39, State\n50, Private\n38, ?\n41, NA\n29, Private\n"
    yield from trained_on("csv_spaces", columns((hot(), [1]), (pre.StandardScaler(), [0])), spaced)
    yield from trained_on(
        "csv_spaces_skipped", columns((hot(), [1]), (pre.MinMaxScaler(), [0])), spaced, skipinitialspace=True
    )
    words = 'n,city\n1,Oslo\nNA,NA\n3,None\nnull,Lima\n#N/A,"N/A"\n5,""\n,Lima\n7,<NA>\n'
    yield from trained_on("csv_gap_words", columns((filled_hot(), ["city"]), (SimpleImputer(), ["n"])), words)
    countries = "n,country\n1,NA\n2,DE\n3,\n4,None\n"
    fitted = columns((hot(), ["country"]))
    yield from trained_on("csv_gap_words_fitted", fitted, countries, keep_default_na=False, na_values=[""])
    yield from trained_on("csv_blank_fitted", clone(fitted), countries, keep_default_na=False)


def gaps() -> Iterator[Case]:
    train = objects(a=["x", "y", NAN, "x"], b=["p", NAN, "q", "q"])
    fitted = columns((filled_hot(), ["a"]), (hot(), ["b"]))
    yield from with_and_without_sample("null_is_nan", fitted, train, served=train, nan_as_null=True)
    train = objects(a=["x", "y", None, "x"])
    yield from with_and_without_sample("null_is_none", filled_hot(), train, served=objects(a=[None, NAN, "y"]))
    train = objects(a=["NaN", "<NA>", "nan", NAN, "x"], b=["NaN", "NaN", "y", NAN, "z"])
    fitted = columns((hot(), ["a"]), (filled_hot(), ["b"]))
    yield from with_and_without_sample("text_spelled_as_nan", fitted, train, served=train)
    marked = chain(SimpleImputer(missing_values="NaN", strategy="constant", fill_value="<NA>"), pre.OrdinalEncoder())
    yield from with_and_without_sample(
        "text_nan_as_marker", marked, objects(a=["NaN", "x"]), served=objects(a=["NaN", "x"])
    )

    train = objects(n=[1.5, None, 2.5, 2.5])
    served = objects(n=[None, NAN, 4.0])
    fitted = chain(SimpleImputer(strategy="constant", fill_value=7, add_indicator=False), pre.StandardScaler())
    yield Case("none_among_numbers", fitted.fit(train), train, served)
    yield Case("none_among_numbers_mean", SimpleImputer().fit(train), train, served)
    yield from with_and_without_sample(
        "none_among_codes", hot(), objects(n=[1, None, 2]), served=objects(n=[None, NAN, 2, 3])
    )
    train = objects(n=[1, None, NAN], flag=[True, None, False])
    served = objects(n=[None, NAN, 1, 1, 2], flag=[True, None, False, NAN, True])
    yield from with_and_without_sample("none_and_nan_among_codes", pre.OneHotEncoder(), train, served=served)
    train = pd.DataFrame({"city": ["a", NAN, "b"], "day": [1, 2, 2]})
    fitted = chain(SimpleImputer(strategy="constant", fill_value="none"), hot())
    yield Case("text_fills_beside_codes", fitted.fit(train), train, train)
    kept = SimpleImputer(strategy="constant", fill_value=NAN, keep_empty_features=True)
    yield from with_and_without_sample(
        "filled_with_nan", kept, pd.DataFrame({"n": [1.0, NAN]}), served=pd.DataFrame({"n": [NAN, 2]})
    )


def from_polars() -> Iterator[Case]:
    frame = pl.DataFrame({"s": ["a", "b", None], "n": [1.5, None, 2.0]})
    fitted = columns((hot(), ["s"]), (SimpleImputer(), ["n"])).fit(frame)
    yield Case("polars_null", fitted, frame, frame)
    yield Case("polars_null_no_sample", fitted, None, frame)
    yield Case("polars_null_csv", fitted, frame, csv="s,n\na,1\n,2\nNA,\n", read=lambda file: pl.read_csv(file))


def types() -> Iterator[Case]:
    train = pd.DataFrame({"age": [30, 40, 55], "rooms": [1, 2, 2], "floor": [0, 3, 4], "kept": [1, 2, 3]})
    served = pd.DataFrame({"age": [40.5], "rooms": [2.5], "floor": [0.5], "kept": [0.25]})
    steps = [
        (pre.StandardScaler(), ["age", "rooms"]),
        (hot(), ["rooms"]),
        (SimpleImputer(strategy="median"), ["floor"]),
    ]
    yield from with_and_without_sample("whole_numbers", columns(*steps, remainder="passthrough"), train, served=served)
    train = pd.DataFrame({"x": np.array([0.1, 0.2, 0.7], np.float32)})
    yield from with_and_without_sample(
        "float32_categories",
        hot(),
        train,
        csv="x\n0.1\n0.7\n0.3\n",
        read=lambda file: pd.read_csv(file, dtype=np.float32),
    )

    ages = pd.DataFrame({"age": np.arange(1.0, 122).repeat(3)})
    for dtype in ("float64", "float32"):
        bins = chain(
            pre.FunctionTransformer(np.log1p), pre.StandardScaler(), pre.KBinsDiscretizer(60, encode="ordinal")
        )
        rows = ages[::3].astype(dtype)
        yield Case(f"values_on_edges_{dtype}", bins.fit(ages.astype(dtype)), rows[:1], rows)
        ranks = chain(pre.FunctionTransformer(np.log1p), pre.QuantileTransformer(n_quantiles=len(ages)))
        yield Case(f"values_on_ties_{dtype}", ranks.fit(ages.astype(dtype)), rows[:1], rows, tolerance=1e-6)
        codes = chain(pre.FunctionTransformer(np.log1p), pre.OrdinalEncoder())
        yield Case(f"logarithms_as_categories_{dtype}", codes.fit(rows), rows[:1], rows)

    def on(dtype: str, function: Any, **outcome: Any) -> Case:
        frame = pd.DataFrame({"n": np.array([3, 100, 127], dtype)})
        fitted = pre.FunctionTransformer(function).fit(frame)
        return Case(f"{function.__name__}_of_{dtype}", fitted, frame, frame, **outcome)

    yield on("int8", np.square, refused="square_fits")
    yield on("int16", np.square)
    yield on("int8", np.abs)
    yield on("uint8", np.negative, refused="overflows")
    yield on("int8", np.log1p, refused="float16")
    yield on("float16", np.sqrt, refused="float16")
    yield on("int64", np.reciprocal, refused="rounds")
    yield on("int16", np.sqrt)
    yield on("int32", np.sqrt)
    yield on("int64", np.square)
    train = pd.DataFrame({"n": np.array([3, 100, 127], np.int16), "x": np.array([0.1, 0.2, 0.7], np.float32)})
    yield Case("int16_beside_float32", pre.MinMaxScaler().fit(train), train, train)


def dtype_parameters() -> Iterator[Case]:
    texts = pd.DataFrame({"text": ["aa bb aa aa", "bb cc", "aa " * 300]})

    def on_texts(name: str, vectorizer: Any, **outcome: Any) -> Case:
        return Case(name, columns((vectorizer, "text")).fit(texts), None, texts, **outcome)

    yield on_texts("count_bool", CountVectorizer(dtype=bool))
    yield on_texts("count_int32", CountVectorizer(dtype=np.int32))
    yield on_texts("count_int16", CountVectorizer(dtype=np.int16))
    counts = columns((CountVectorizer(dtype=np.uint8), "text")).fit(texts)
    yield Case("count_uint8", counts, texts, refused="fits_uint8")
    yield on_texts("tfidf_bool", TfidfVectorizer(dtype=bool), refused="dtype")
    yield on_texts("hashing_int", HashingVectorizer(n_features=4, dtype=int, norm=None))
    records = [{"a": 1.9, "b": -2.7}, {"a": 0.4, "c": "x"}]
    yield Case("dictionary_int", DictVectorizer(dtype=int).fit(records), None, records)
    yield Case("dictionary_int8", DictVectorizer(dtype=np.int8).fit(records), None, records)
    yield Case("dictionary_bool", DictVectorizer(dtype=bool).fit(records), refused="dtype")
    yield Case("hasher_int", FeatureHasher(4, dtype=int), refused="dtype")
    many = pd.DataFrame({"n": range(300)})
    for dtype in (np.int8, np.uint8, bool):
        yield Case(f"ordinal_{np.dtype(dtype).name}", pre.OrdinalEncoder(dtype=dtype).fit(many), None, many[::37])
    frame = pd.DataFrame({"x": [1.0, 2.0, 4.0]})
    yield Case(
        "overwrites_its_input",
        make_union(pre.StandardScaler(copy=False), pre.Binarizer()).fit(frame.copy()),
        refused="copy=False",
    )


def tokens() -> Iterator[Case]:
    texts = pd.DataFrame({"text": ["Sci-Fi|Drama", "|drama||it's 4K|", "", " Ça va\u00a0bien\tx_1 a.b", "a b|c"]})
    options: dict[str, dict[str, Any]] = {
        "tokenizer_separator": {"tokenizer": lambda text: text.split("|"), "ngram_range": (1, 2)},
        "tokenizer_spaces": {"tokenizer": str.split},
        "analyzer_separator": {"analyzer": lambda text: text.split("|"), "ngram_range": (1, 2)},
        "analyzer_spaces": {"analyzer": lambda text: text.split()},
        "pattern_letters": {"token_pattern": "[a-zA-Z]+", "lowercase": False},
        "pattern_class": {"token_pattern": r"(?u)[\w'.]{2,}"},
    }
    for name, given in options.items():
        yield Case(name, columns((CountVectorizer(**given), "text")).fit(texts), None, texts)
    choosy = CountVectorizer(tokenizer=lambda text: text.split("|") if text else [])
    yield Case("tokenizer_with_a_branch", choosy.fit(texts["text"]), refused="tokenizer")


def wrapped() -> Iterator[Case]:
    train = pd.DataFrame({"x": np.arange(12.0), "city": ["a", "b", "c"] * 4})
    label = np.arange(12) % 2
    prepare = columns((pre.StandardScaler(), ["x"]), (hot(), ["city"]))
    answer = clone(prepare).fit(train).transform

    def model() -> Any:
        return chain(clone(prepare), LogisticRegression())

    wrappers = {
        "search": GridSearchCV(model(), {"logisticregression__C": [1, 2]}, cv=2),
        "calibrated": CalibratedClassifierCV(model(), cv=2, ensemble=False),
        "calibrated_last": chain(clone(prepare), CalibratedClassifierCV(LogisticRegression(), cv=2)),
        "transformed_target": TransformedTargetRegressor(chain(clone(prepare), LinearRegression())),
        "voting_last": chain(
            clone(prepare), VotingClassifier([("a", LogisticRegression()), ("b", LogisticRegression())])
        ),
        "nested": chain("passthrough", GridSearchCV(model(), {"logisticregression__C": [1]}, cv=2)),
    }
    for name, wrapper in wrappers.items():
        yield Case(f"inside_{name}", wrapper.fit(train, label), train[:3], train[3:6], answer=answer)
    numbers = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 5.0]})
    fitted = chain("passthrough", LinearRegression()).fit(numbers, [0, 1])
    yield Case("passthrough_no_sample", fitted, None, numbers, answer=lambda rows: rows)


def by_release(seed: int) -> Iterator[Case]:
    """Yields what differs between releases of scikit-learn."""
    train = pd.DataFrame({"s": list("aaabbbccde"), "n": np.arange(10.0), "m": np.arange(10.0) ** 2})
    fitted = columns((hot(), ["s"]), remainder="passthrough")
    yield from with_and_without_sample("remainder", fitted, train[:4], served=train[4:7])
    empty = pd.DataFrame({"n": [NAN, NAN], "m": [1.0, NAN]})
    yield from with_and_without_sample(
        "empty_column", SimpleImputer(strategy="constant", fill_value=3), empty, served=empty
    )
    if "warn" in pre.OneHotEncoder._parameter_constraints["handle_unknown"][0].options:
        fitted = pre.OneHotEncoder(handle_unknown="warn", min_frequency=2)
        yield from with_and_without_sample("warn", fitted, train[["s"]], served=pd.DataFrame({"s": ["z", "d", "a"]}))
    large = pd.DataFrame({"t": 1.7e6 + np.random.default_rng(seed).normal(0, 3, 12)})
    narrow = large.astype(np.float32)
    for scaler in (pre.StandardScaler(), pre.MinMaxScaler(), pre.RobustScaler(), pre.MaxAbsScaler()):
        name = type(scaler).__name__
        yield Case(f"float32_{name}", clone(scaler).fit(narrow), narrow[:4], narrow[4:])
        yield Case(f"float32_{name}_fitted_wider", clone(scaler).fit(large), narrow[:4], narrow[4:])


def before_xgboost(seed: int) -> Iterator[Case]:
    """Yields sparse matrices, each of whose answers is checked to give the predictions that the whole model does."""
    from xgboost import XGBRegressor

    def seen_by_xgboost(name: str, prepare: Any, train: Any) -> Case:
        model = chain(prepare, XGBRegressor(n_estimators=9, min_child_weight=0, n_jobs=1))
        model.fit(train, np.random.default_rng(seed).normal(size=len(train)))

        def answer(rows: Any) -> Any:
            matrix = prepare.transform(rows)
            if hasattr(matrix, "tocoo"):
                cells = matrix.tocoo()
                matrix = np.full(cells.shape, NAN)
                matrix[cells.row, cells.col] = cells.data
            assert np.array_equal(model[-1].predict(matrix), model.predict(rows))
            return matrix

        return Case(f"xgboost_{name}", model, train[:2], train, answer=answer)

    train = pd.DataFrame({"city": list("abcdefgh"), "n": [0.0, 1, 2, 0, NAN, 5, 0, 7]})
    yield seen_by_xgboost("sparse", columns((hot(), ["city"]), remainder="passthrough"), train)
    yield seen_by_xgboost("dense", columns((hot(), ["city"]), remainder="passthrough", sparse_threshold=0), train)
    records: list[Any] = [
        {"n": float(n % 3), "city": city} if n % 4 else {"city": city} for n, city in enumerate("abcabcab")
    ]
    yield seen_by_xgboost("stored_zeros", chain(DictVectorizer(), pre.MaxAbsScaler()), records)
    records = [dict.fromkeys(letters, 1.0) for letters in ("ab", "ac", "bc", "ad", "bd", "cd", "ae", "abcdef")]
    yield seen_by_xgboost("cancelled_hashes", FeatureHasher(2), records)
