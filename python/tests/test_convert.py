"""convert, and the probes that make its proof more than the sample's."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import skewless
from skewless._convert import import_description
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

DRAW = np.random.default_rng(1)
TRAIN = pd.DataFrame(
    {
        "age": DRAW.normal(40, 9, 300),
        "spend": DRAW.exponential(50, 300),
        "rooms": DRAW.integers(1, 6, 300),
        "city": DRAW.choice(["Bern", "Graz", "Lyon", "Oslo"], 300),
    }
)
SAMPLE = TRAIN[TRAIN["city"] != "Oslo"][:5]


def fitted():
    bins = Pipeline([("scale", StandardScaler()), ("cut", KBinsDiscretizer(4, encode="ordinal", strategy="uniform"))])
    fill = Pipeline([("fill", SimpleImputer()), ("squeeze", MinMaxScaler())])
    columns = [("bins", bins, ["age"]), ("numbers", fill, ["spend", "rooms"])]
    columns += [("cities", OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["city"])]
    return Pipeline([("prepare", ColumnTransformer(columns))]).fit(TRAIN)


def test_a_pipeline_gives_what_its_source_gives():
    source = fitted()
    pipeline = skewless.convert(source, sample=SAMPLE)
    np.testing.assert_allclose(pipeline.transform(TRAIN)["all_features"], source.transform(TRAIN), atol=1e-12)


def test_no_row_stays_in_the_file_unless_asked():
    age = repr(SAMPLE["age"].tolist()[0])
    assert age not in skewless.convert(fitted(), SAMPLE).text
    kept = skewless.convert(fitted(), SAMPLE, keep_sample=True)
    assert age in kept.text
    assert kept.verify().rows > len(SAMPLE)


def test_save_records_the_same_rows(tmp_path):
    skewless.save(fitted(), tmp_path / "fitted.json", SAMPLE)
    saved = json.loads((tmp_path / "fitted.json").read_bytes())["sample"]
    assert saved == skewless.convert(fitted(), SAMPLE, keep_sample=True).spec["sample"]


def edge_of(step):
    return step.bin_edges_[0][2]


# A part, a step of it, the rows on which that is made to differ, and what the error must say of the probe.
FAULTS = {
    "a gap": ("numbers", "fill", lambda step, x: np.isnan(x[:, 0]), 'a gap in "spend"'),
    "a gap among integers": ("numbers", "fill", lambda step, x: np.isnan(x[:, 1]), 'a gap in "rooms"'),
    "an extreme": ("numbers", "squeeze", lambda step, x: x[:, 0] > 1e5, 'an extreme in "spend"'),
    "a category": ("cities", None, lambda step, x: x[:, 0] == "Oslo", 'a category in "city"'),
    "an unknown value": ("cities", None, lambda step, x: ~np.isin(x[:, 0], step.categories_[0]), 'in "city"'),
    "just above an edge": ("bins", "cut", lambda step, x: abs(x[:, 0] - edge_of(step) - 5e-15) <= 5e-15, "boundary"),
    "just below an edge": ("bins", "cut", lambda step, x: abs(x[:, 0] - edge_of(step) + 5e-15) < 5e-15, "boundary"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_difference_that_the_sample_misses_is_found(fault, monkeypatch):
    part, name, is_wrong, probe = FAULTS[fault]
    source = fitted()
    step = source["prepare"].named_transformers_[part]
    step = step if name is None else step[name]
    original = type(step).transform

    def transform(self, x):
        return original(self, x) + (is_wrong(self, np.asarray(x))[:, np.newaxis] if self is step else 0) * 1e7

    want = source.transform(SAMPLE)
    monkeypatch.setattr(type(step), "transform", transform)
    np.testing.assert_array_equal(source.transform(SAMPLE), want)
    with pytest.raises(skewless.MismatchError) as raised:
        skewless.convert(source, SAMPLE)
    assert str(raised.value).startswith(f'the step "{name or part}" ({type(step).__name__})')
    assert probe in str(raised.value)


def test_a_training_value_on_an_edge_after_a_logarithm_is_probed():
    ages = pd.DataFrame({"age": np.arange(18.0, 59.0)})
    source = make_pipeline(FunctionTransformer(np.log1p), KBinsDiscretizer(2, encode="ordinal")).fit(ages)
    proved = skewless.convert(source, ages[:2], keep_sample=True).spec["sample"]["rows"]
    assert {"age": 38.0} in proved


def test_a_step_that_changes_its_input_does_not_change_the_sample():
    def double(frame):
        frame["age"] *= 2
        return frame

    sample = SAMPLE[["age"]].copy()
    pipeline = skewless.convert(FunctionTransformer(double).fit(sample), sample)
    pd.testing.assert_frame_equal(sample, SAMPLE[["age"]])
    np.testing.assert_array_equal(pipeline.transform(sample)["all_features"].ravel(), 2 * sample["age"])


def test_an_object_that_is_not_fitted_is_refused():
    with pytest.raises(skewless.ConversionError, match="not fitted"):
        skewless.convert(StandardScaler(), SAMPLE[["age"]])


def test_a_function_that_fails_on_the_sample_is_refused():
    source = make_pipeline(FunctionTransformer(lambda rows: rows[["age"]]), FunctionTransformer(lambda rows: rows + 1))
    with pytest.raises(skewless.ConversionError, match="KeyError"):
        skewless.convert(source.fit(TRAIN), SAMPLE[["spend"]])


def test_the_one_column_that_a_function_reads_may_have_a_gap():
    def lengths(rows):
        return rows["city"].str.len().fillna(-1).to_frame()

    rows = SAMPLE.assign(city=["Bern", np.nan, "Lugano", "Graz", np.nan])
    pipeline = skewless.convert(lengths, rows, keep_sample=True)
    assert pipeline.transform(rows)["all_features"].ravel().tolist() == [4, -1, 6, 4, -1]
    assert "spend" not in pipeline.text


def test_a_frame_that_is_read_otherwise_than_its_proof_is_refused(monkeypatch):
    monkeypatch.setattr("skewless._export.column_types._other_spellings", lambda column: {})
    bins = pd.cut(TRAIN["rooms"], [0, 2, 9]).to_frame()
    with pytest.raises(skewless.MismatchError, match="row 0 of the sample"):
        skewless.convert(OneHotEncoder(handle_unknown="ignore").fit(bins), bins[:3])


@pytest.mark.parametrize("dtype", ["category", "float64"])
def test_a_column_that_has_only_gaps_in_the_sample_takes_its_fitted_type(dtype):
    rows = TRAIN[["age", "city"]].astype({"city": "category"})
    if dtype == "category":
        model = HistGradientBoostingRegressor(max_iter=3)
        sample = rows[:3].assign(city=rows["city"].where(rows["age"] < 0))
    else:
        encode = make_pipeline(SimpleImputer(strategy="most_frequent"), OrdinalEncoder())
        model = make_pipeline(
            ColumnTransformer([("cities", encode, ["city"])]), HistGradientBoostingRegressor(max_iter=3)
        )
        sample = rows[:3].assign(city=np.nan)
    model.fit(rows.assign(city=rows["city"].where(rows["age"] < 50)), TRAIN["spend"])
    np.testing.assert_allclose(skewless.convert(model, sample).transform(rows)["prediction"], model.predict(rows))


def test_whole_numbers_that_a_function_passes_on_to_a_scaler_may_be_fractions():
    source = make_pipeline(FunctionTransformer(lambda rows: rows[["rooms"]]), StandardScaler()).fit(TRAIN)
    served = SAMPLE.assign(rooms=2.5)
    got = skewless.convert(source, SAMPLE).transform(served)["all_features"]
    np.testing.assert_array_equal(got.ravel(), source.transform(served).ravel())


def test_a_description_that_does_not_list_its_columns_with_none_is_imported_by_its_rows(tmp_path):
    rows = pd.DataFrame({"n": pd.Series([1.5, None, 2.5], dtype=object)})
    skewless.save(SimpleImputer(strategy="constant", fill_value=7).fit(rows), tmp_path / "fitted.json", rows)
    description = json.loads((tmp_path / "fitted.json").read_text())
    del description["holds_none"]
    assert np.isnan(import_description(description).transform([{"n": None}])["all_features"]).all()


def test_what_cannot_be_converted_is_refused_by_name():
    with pytest.raises(skewless.ConversionError, match="KNNImputer"):
        skewless.convert(KNNImputer().fit(TRAIN[["age"]]), SAMPLE[["age"]])


NUMBERS = TRAIN[["age", "rooms"]]
SAMPLES = {
    "a matrix": (StandardScaler(), NUMBERS.to_numpy()),
    "float32": (KBinsDiscretizer(strategy="uniform"), NUMBERS.to_numpy(np.float32)),
    "integers": (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS.to_numpy(np.int8)),
    "lists of numbers": (StandardScaler(), NUMBERS.to_numpy().tolist()),
    "a wide matrix": (make_pipeline(SimpleImputer(), StandardScaler()), DRAW.normal(size=(20, 200))),
    "a matrix of text": (OrdinalEncoder(), TRAIN[["city"]].to_numpy(str)),
    "categories": (OneHotEncoder(handle_unknown="ignore"), TRAIN[["city", "rooms"]].astype("category")),
    "bins of pandas": (OneHotEncoder(handle_unknown="ignore"), pd.cut(TRAIN["rooms"], [0, 2, 9]).to_frame()),
    "decimals": (OneHotEncoder(handle_unknown="ignore"), TRAIN["rooms"].map(lambda n: Decimal(n) / 4).to_frame()),
    "nullable types": (SimpleImputer(), NUMBERS.convert_dtypes()),
    "polars": (OneHotEncoder(handle_unknown="ignore"), pl.from_dict(TRAIN[["city", "rooms"]].to_dict("list"))),
    "texts": (TfidfVectorizer(), ["a red door", "the blue door"]),
    "a series": (TfidfVectorizer(), TRAIN["city"]),
    "dicts": (DictVectorizer(), [{"city": "Bern", "rooms": 2}, {"city": "Graz"}]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_of_sample_is_probed_and_can_be_transformed(name):
    step, rows = SAMPLES[name]
    pipeline = skewless.convert(step.fit(rows), rows[:4], keep_sample=True)
    assert pipeline.verify().rows > 4
    want = step.transform(rows)
    got = pipeline.transform(rows)["all_features"]
    np.testing.assert_allclose(got, want.toarray() if hasattr(want, "toarray") else want, rtol=1e-6, atol=1e-6)
