"""skewless.Transformer among scikit-learn's own tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
import skewless
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

CHECKS = [
    pytest.param(estimator, check, id=check.func.__name__)
    for estimator, check in estimator_checks_generator(skewless.Transformer())
]

ENCODING = {
    "skewless": 1,
    "inputs": {"shop": {"type": "string"}, "sold": {"type": "float64", "training": True}},
    "features": {
        "id": {"op": "lookup", "input": "shop"},
        "x": {"op": "target_encode", "input": "id", "label": "sold", "fit": {"smooth": 0}},
    },
    "outputs": ["x"],
}


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_estimator(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, one check skips itself
    check(estimator)


def test_it_gives_what_its_pipeline_serves(churn, pipeline):
    frame = churn.drop(columns="churned")
    transformer = pickle.loads(pickle.dumps(clone(skewless.Transformer()).fit(frame, churn["churned"])))
    want = pipeline.transform(frame)["x"]
    for rows in frame, frame[frame.columns[::-1]], frame.to_numpy(), frame.to_dict("records"):
        np.testing.assert_array_equal(transformer.transform(rows), want)
    assert list(transformer.feature_names_in_) == list(frame.columns)


def test_set_output_keeps_the_index_and_names_the_slots(churn, pipeline):
    frame = churn.drop(columns="churned")[::-1]
    got = skewless.Transformer().set_output(transform="pandas").fit_transform(frame)
    pd.testing.assert_frame_equal(got, pipeline.transform_frame(frame))


@pytest.mark.parametrize("as_rows", [False, True])
def test_only_fit_transform_is_out_of_fold(as_rows):
    draw = np.random.default_rng(1)
    frame = pd.DataFrame({"shop": [f"s{number}" for number in draw.integers(400, size=1000)]})
    y = pd.Series(draw.normal(size=1000), index=range(1000, 0, -1))
    means = pd.Series(y.to_numpy()).groupby(frame["shop"]).transform("mean")
    transformer = skewless.Transformer(ENCODING)

    # The label is noise, so only a leak could make the encoding follow it.
    out_of_fold = transformer.fit_transform(frame.to_dict("records") if as_rows else frame, y)
    assert abs(np.corrcoef(out_of_fold[:, 0], y)[0, 1]) < 0.15 < 0.5 < np.corrcoef(means, y)[0, 1]
    for rows in frame, frame.assign(sold=y.to_numpy()):
        np.testing.assert_allclose(transformer.transform(rows)[:, 0], means, atol=1e-6)
    assert "fold_by" not in ENCODING["features"]["x"]


def test_a_search_fits_it_inside_each_fold(churn):
    frame, y = churn.drop(columns="churned"), churn["churned"]
    model = make_pipeline(skewless.Transformer(), LogisticRegression())
    search = GridSearchCV(model, {"logisticregression__C": [1.0]}, cv=KFold(2), n_jobs=2, scoring="neg_log_loss")
    got = search.fit(frame, y).cv_results_["split0_test_score"][0]

    pipeline = skewless.fit(skewless.infer(frame[500:]), frame[500:])
    by_hand = LogisticRegression().fit(pipeline.transform(frame[500:])["x"], y[500:])
    assert got == pytest.approx(search.scorer_(by_hand, pipeline.transform(frame[:500])["x"], y[:500]), rel=1e-5)
