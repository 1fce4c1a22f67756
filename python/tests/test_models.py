"""Whole models, converted from the live libraries and then held to them on rows that the proof never saw."""

import io
import os
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skewless
import xgboost as xgb
from model_zoo import ZOO, Data, encoded
from scipy import sparse
from skewless._models import boosters
from sklearn import ensemble, linear_model, neighbors, svm
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer, FeatureHasher
from sklearn.impute import SimpleImputer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

pytestmark = pytest.mark.filterwarnings("ignore")

SEED = int(os.environ.get("SEED", "0"))
TRAINING = Data(SEED)
UNSEEN = Data(SEED + 1)


def converted(name):
    rows, train = ZOO[name]
    model = train(TRAINING)
    return model, skewless.convert(model, sample=getattr(TRAINING, rows)[:30]), getattr(UNSEEN, rows)


def served(rows):
    """Returns rows in the form that a pipeline takes."""
    if isinstance(rows, list):
        return pd.DataFrame({"text": rows})
    if isinstance(rows, pd.DataFrame):
        return rows
    return pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows).add_prefix("x")


def assert_close(got, expected):
    np.testing.assert_allclose(got, np.reshape(expected, np.shape(got)), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", ZOO)
def test_model_agrees_on_unseen_rows(name):
    model, pipeline, rows = converted(name)
    got = pipeline.transform(served(rows))

    if isinstance(model, xgb.Booster):
        assert_close(got["score"], model.predict(xgb.DMatrix(rows, enable_categorical=True), output_margin=True))
    elif isinstance(model, lgb.Booster):
        assert_close(got["score"], model.predict(rows, raw_score=True))
    elif got["prediction"].dtype.kind == "f":
        assert_close(got["prediction"], model.predict(rows))
    else:
        assert got["prediction"].tolist() == model.predict(rows).tolist()
    if "probabilities" in got and hasattr(model, "predict_proba"):
        assert_close(got["probabilities"], model.predict_proba(rows))

    if "reasons" in pipeline.spec["features"]:
        reasons = pipeline.transform(served(rows), outputs=["reasons"])["reasons"]
        assert_close(reasons.reshape(*got["score"].shape, -1).sum(axis=-1), got["score"])
    else:
        assert any(word in name for word in ("mlp", "isolation", "soft-voting", "hard-voting", "each-"))


def test_reasons_of_trees_are_those_of_xgboost():
    model, pipeline, rows = converted("xgboost-binary")
    matrix = xgb.DMatrix(rows, enable_categorical=True)
    expected = model.get_booster().predict(matrix, pred_contribs=True, approx_contribs=True)
    assert_close(pipeline.transform(rows, outputs=["reasons"])["reasons"], expected)
    assert pipeline.describe(["reasons"]).outputs[0].slots == [*rows.columns, "(base)"]


def test_reasons_of_a_linear_model_are_the_terms_of_each_raw_input():
    model, pipeline, rows = converted("linear-logistic")
    terms = model[0].transform(rows) * model[1].coef_
    names = model[0].get_feature_names_out()
    got = pipeline.transform(rows, outputs=["reasons"])["reasons"]
    for place, column in enumerate(rows.columns):
        assert_close(got[:, place], terms[:, [name.split("__")[1].startswith(column) for name in names]].sum(axis=1))
    assert_close(got[:, -1], np.full(len(rows), model[1].intercept_))


@pytest.mark.parametrize("name", ["xgboost-binary", "lightgbm-binary", "trees-histogram"])
def test_unknown_category_is_a_gap(name):
    model, pipeline, rows = converted(name)
    gaps = rows.assign(city=pd.Categorical([None] * len(rows), rows["city"].cat.categories))
    assert_close(pipeline.transform(rows.assign(city="Atlantis"))["probabilities"], model.predict_proba(gaps))


def test_null_of_polars_is_a_category_to_histogram_trees():
    rows = pl.from_pandas(TRAINING.gappy).with_columns(pl.col("city", "plan").cast(pl.Categorical))
    model = ensemble.HistGradientBoostingRegressor(max_iter=10).fit(rows, TRAINING.value)
    assert_close(skewless.convert(model, sample=rows[:30]).transform(rows)["prediction"], model.predict(rows))


def test_row_that_the_model_refuses_is_invalid():
    _, pipeline, rows = converted("trees-boosting-huber")
    for value in (np.nan, np.inf, 1e39):
        with pytest.raises(skewless.InvalidError):
            pipeline.transform(rows.assign(age=value))


def test_proof_sees_a_threshold_that_is_off_by_one_float(monkeypatch):
    leaves = boosters.leaves
    monkeypatch.setattr(boosters, "leaves", lambda model, matrix: leaves(model, np.nextafter(matrix, np.inf)))
    with pytest.raises(skewless.MismatchError, match=r"LGBMRegressor differs from its pipeline in tree \d+"):
        converted("lightgbm-sqrt")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (neighbors.KNeighborsRegressor(), "KNeighborsRegressor: this predictor is not known"),
        (svm.SVR(), "its kernel is 'rbf'"),
        (lgb.LGBMRegressor(n_estimators=2, linear_tree=True, verbose=-1), "its leaves are linear models"),
        (xgb.XGBRegressor(n_estimators=2, booster="gblinear"), '"gblinear" is not one of trees'),
        (ensemble.GradientBoostingRegressor(n_estimators=2, init=linear_model.Ridge()), "its init is a model"),
    ],
)
def test_other_models_are_refused_by_name(model, message):
    with pytest.raises(skewless.ConversionError, match=message):
        skewless.convert(encoded(model).fit(TRAINING.gappy, TRAINING.value), sample=TRAINING.gappy[:10])


def test_lightgbm_is_not_proved_on_columns_in_another_order():
    model = lgb.LGBMRegressor(n_estimators=2, verbose=-1).fit(TRAINING.numbers, TRAINING.value)
    with pytest.raises(skewless.ConversionError, match="another order"):
        skewless.convert(model, sample=TRAINING.numbers.iloc[:10, ::-1])


def stored_zeros(name):
    """Returns steps whose sparse result stores some zeros, rows for them, and a target that tells those apart."""
    random = np.random.default_rng(SEED)
    n = random.choice([0, 1, np.nan], 300)
    if name == "filled":
        prepare = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough", sparse_threshold=1)
        rows = pd.DataFrame({"city": random.choice(list("abc"), 300), "n": n})
        return [prepare, SimpleImputer(strategy="constant")], rows, np.isnan(n)
    records = [{"k": 1} if np.isnan(value) else {"k": 1, "n": value} for value in n]
    return [FeatureHasher(2**17) if name == "hashes" else DictVectorizer()], records, np.isnan(n)


@pytest.mark.parametrize("name", ["filled", "dictionaries", "hashes"])
def test_xgboost_tells_stored_zeros_from_absent_cells(name):
    steps, rows, target = stored_zeros(name)
    model = make_pipeline(*steps, xgb.XGBRegressor(n_estimators=5)).fit(rows, target)
    assert_close(skewless.convert(model, sample=rows[:3]).transform(rows)["prediction"], model.predict(rows))


@pytest.mark.parametrize("function", [np.log1p, lambda rows: np.log(rows + 1)])
def test_training_values_on_thresholds_after_a_logarithm_go_left(function):
    fares = pd.DataFrame({"fare": np.arange(1, 1500).repeat(4) / 20})
    trees = ensemble.HistGradientBoostingRegressor(max_iter=10, max_leaf_nodes=None, min_samples_leaf=1)
    model = make_pipeline(FunctionTransformer(function), trees).fit(fares, np.sin(fares["fare"]))
    assert_close(skewless.convert(model, sample=fares[:3]).transform(fares)["prediction"], model.predict(fares))


def test_categories_of_a_model_are_read_from_csv_as_they_are_spelled():
    text = b"n,country\n" + b"1,DE\n2,NA\n3, x\n4,\n" * 50
    rows = pd.read_csv(io.BytesIO(text), keep_default_na=False, dtype={"country": "category"})[["country"]]
    model = xgb.XGBRegressor(n_estimators=9, enable_categorical=True).fit(rows, np.arange(200) % 4)
    got = skewless.convert(model, sample=rows[:1]).transform(skewless.csv(text))
    assert_close(got["prediction"], model.predict(rows))


def test_one_vs_rest_gives_zeros_where_every_class_is_ruled_out():
    model = OneVsRestClassifier(linear_model.LogisticRegression()).fit(TRAINING.numbers, TRAINING.size)
    for member in model.estimators_:
        member.intercept_ -= 1e4
    got = skewless.convert(model, sample=TRAINING.numbers[:5]).transform(UNSEEN.numbers)
    assert_close(got["probabilities"], model.predict_proba(UNSEEN.numbers))


def test_save_leaves_the_predictor_out(tmp_path):
    rows, train = ZOO["xgboost-after-dense"]
    skewless.save(train(TRAINING), tmp_path / "fitted.json", getattr(TRAINING, rows)[:10])
    assert '"predictor"' not in (tmp_path / "fitted.json").read_text()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_saved_xgboost_model_follows_its_features(tmp_path, is_sparse):
    features = skewless.fit(skewless.infer(TRAINING.gappy), TRAINING.gappy)
    features.save(tmp_path / "features.json")
    form = sparse.csr_matrix if is_sparse else np.asarray
    model = xgb.XGBRegressor(n_estimators=5).fit(form(features.transform(TRAINING.gappy)["x"]), TRAINING.value)
    model.save_model(tmp_path / "model.ubj")

    command = [
        sys.executable,
        "-m",
        "skewless",
        "import",
        tmp_path / "model.ubj",
        "--features",
        tmp_path / "features.json",
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ("trained on a sparse matrix" in imported.stderr) == is_sparse
    got = skewless.load(imported.stdout).transform(UNSEEN.gappy)["prediction"]
    assert_close(got, model.predict(form(features.transform(UNSEEN.gappy)["x"])))
