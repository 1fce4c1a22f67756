"""Nested values, time zones and names, which reach the core differently from each form of batch."""

import datetime

import dateutil.tz
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skewless

FORMS = {
    "dicts": lambda rows: rows,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "pyarrow": pa.Table.from_pylist,
}
ORDERS = [
    {"user": {"home": {"rooms": 3}, "plan": "pro"}, "cart": [{"price": 1.5, "n": 1}, {"price": None, "n": 2}]},
    {"user": {"home": None, "plan": "basic"}, "cart": []},
    {"user": None, "cart": [{"price": 4.0, "n": 3}]},
]


def giving(inputs, features=None):
    outputs = [{"name": name, "allow_missing": True} for name in features or inputs]
    return skewless.load({"skewless": 1, "inputs": inputs, "features": features or {}, "outputs": outputs})


@pytest.mark.parametrize("form", FORMS)
def test_paths(form):
    rooms = {"type": "int64", "column": "user.home.rooms"}
    prices = {"type": "float64", "list": True, "column": "cart[].price"}
    features = giving({"rooms": rooms, "prices": prices}).transform(FORMS[form](ORDERS))
    assert features["rooms"].tolist() == [3, None, None]
    np.testing.assert_equal(features["prices"].tolist(), [[1.5, np.nan], [], [4]])


@pytest.mark.parametrize("form", FORMS)
def test_infer_follows_nested_values(form):
    columns = {given.column for given in skewless.infer(FORMS[form](20 * ORDERS)).describe().inputs}
    assert columns >= {"user.home.rooms", "user.plan", "cart[].price"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("column", ["when", "event.when"])
def test_a_time_with_no_zone_is_in_its_inputs(form, column):
    pipeline = giving({"when": {"type": "timestamp", "zone": "America/Chicago", "column": column}})
    noon = datetime.datetime(2024, 7, 1, 12)
    for given, hour in (noon, 17), (noon.replace(tzinfo=datetime.timezone.utc), 12), (noon.date(), 5):
        row = {"when": given} if column == "when" else {"event": {"when": given}}
        assert pipeline.transform(FORMS[form]([row]))["when"].tolist() == [noon.replace(hour=hour)]


TIMES = pd.Series(pd.date_range("2024-01-01", periods=200, freq="37h", tz="UTC"))
ZONES = ["Asia/Tokyo", datetime.timezone(datetime.timedelta(hours=9)), dateutil.tz.gettz("Asia/Tokyo")]


@pytest.mark.parametrize("zone", ZONES, ids=["name", "offset", "dateutil"])
@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pa.table], ids=["pandas", "pyarrow"])
def test_infer_takes_a_columns_own_zone(zone, convert):
    local = TIMES.dt.tz_convert(zone)
    frame = convert(pd.DataFrame({"when": local}))
    got = skewless.fit(skewless.infer(frame), frame).transform_frame(pd.DataFrame({"when": TIMES}))
    (sine,) = [name for name in got if "hour" in name and "sin" in name]
    np.testing.assert_allclose(got[sine], np.sin(2 * np.pi * local.dt.hour / 24), atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_a_name_in_another_spelling_is_found(form):
    pipeline = giving({"home_city": {"type": "string"}})
    for key in "home_city", "Home City", "home_city":
        assert pipeline.transform(FORMS[form]([{key: "Graz"}]))["home_city"].tolist() == ["Graz"]


def test_a_misspelt_key_is_no_gap():
    pipeline = giving({"country": {"type": "string"}, "age": {"type": "float64"}})
    rows = [{"age": 1}, {"age": 1, "contry": "DE"}, {"body": 1, "id": 2}, {}]
    assert pipeline.validate(rows).valid.tolist() == [True, False, False, True]
