"""What `save` says of the objects that it cannot describe, and what it keeps out of its file."""

import json

import numpy as np
import pandas as pd
import pytest
import skewless
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

FRAME = pd.DataFrame({"x": np.arange(12.0), "city": pd.Categorical(["a", "b", "c"] * 4)})
LABEL = np.arange(12) % 2


def prepared(predictor):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["city"]), sparse_threshold=1), predictor)


def passing_on_a_category():
    prepare = make_column_transformer((StandardScaler(), ["x"]), remainder="passthrough")
    return make_pipeline(prepare.set_output(transform="pandas"), HistGradientBoostingClassifier(max_iter=1))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CalibratedClassifierCV(prepared(LogisticRegression()), cv=2), "2 models with preprocessing of their own"),
        (prepared(VotingClassifier([("a", XGBClassifier(n_estimators=1)), ("b", LogisticRegression())])), "absent"),
        (passing_on_a_category(), "category column 'remainder__city'"),
        (HistGradientBoostingClassifier(max_iter=1), "no preprocessing"),
    ],
)
def test_a_model_with_no_one_matrix_is_refused_with_advice(model, message, tmp_path):
    with pytest.raises(skewless.ConversionError, match=f"{message}.*skewless.convert"):
        skewless.save(model.fit(FRAME, LABEL), tmp_path / "fitted.json", FRAME)
    assert not list(tmp_path.iterdir())


def test_saving_leaves_the_sample_as_it_was(tmp_path):
    rows = np.array([[1.0], [2.0], [4.0]])
    skewless.save(StandardScaler(copy=False).fit(rows.copy()), tmp_path / "fitted.json", rows)
    assert rows.tolist() == [[1.0], [2.0], [4.0]]


def test_probes_do_not_change_how_a_csv_file_is_read():
    frame = pd.DataFrame({"city": ["a", "b", np.nan]})
    pipeline = skewless.convert(OneHotEncoder(handle_unknown="ignore").fit(frame), frame)
    matrix = pipeline.transform(skewless.csv(b'n,city\n1, a\n2,NA\n3,""\n'))["all_features"]
    assert matrix.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_a_clustering_is_saved_without_its_training_labels(tmp_path):
    skewless.save(KMeans(2, n_init=1).fit(FRAME[["x"]]), tmp_path / "fitted.json")
    fitted = json.loads((tmp_path / "fitted.json").read_text())["fitted"]
    assert "cluster_centers_" in fitted
    assert "labels_" not in fitted
