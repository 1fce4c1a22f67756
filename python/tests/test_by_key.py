"""aggregate and join against pandas, on generated rows with gaps."""

import numpy as np
import pandas as pd
import pytest
import skewless

INPUTS = {"shop": {"type": "string"}, "day": {"type": "int64"}, "amount": {"type": "float64"}}


def payments(seed, rows):
    rng = np.random.default_rng(seed)

    def gaps(values):
        return values.where(rng.random(rows) > 0.1)

    return pd.DataFrame(
        {
            "shop": gaps(pd.Series(rng.zipf(1.3, rows) % 300).astype(str)),
            "day": gaps(pd.Series(rng.integers(-2, 3, rows), dtype="Int64")),
            "amount": gaps(pd.Series(rng.lognormal(3, 1, rows).round(1))),
        }
    )


STATISTICS = {
    "count": lambda groups: groups.count(),
    "share": lambda groups: groups.count() / groups.count().sum(),
    "sum": lambda groups: groups.sum(),
    "mean": lambda groups: groups.mean(),
    "std": lambda groups: groups.std(ddof=0),
    "sample_std": lambda groups: groups.std(),
    "min": lambda groups: groups.min(),
    "max": lambda groups: groups.max(),
    "median": lambda groups: groups.median(),
    "distinct": lambda groups: groups.nunique(),
}


def computed(pipeline, frame):
    return pipeline.transform(frame, allow_missing=True)["y"].ravel()


@pytest.mark.parametrize("keys", [["shop"], ["day"], ["shop", "day"]], ids="+".join)
@pytest.mark.parametrize("statistic", STATISTICS)
def test_aggregate_is_a_group_by(statistic, keys):
    train, served = payments(1, 3000), payments(2, 1000)
    feature = {"op": "aggregate", "inputs": keys, "value": "amount", "statistic": statistic, "default": "NaN"}
    spec = {"skewless": 1, "inputs": INPUTS, "features": {"y": feature}, "outputs": ["y"]}
    table = STATISTICS[statistic](train.dropna(subset="amount").groupby(keys)["amount"]).rename("y")
    want = served.merge(table.reset_index(), on=keys, how="left")["y"].to_numpy(float, na_value=np.nan)

    pipeline = skewless.fit(spec, train)
    np.testing.assert_allclose(computed(pipeline, served[keys]), want, rtol=1e-12)
    assert skewless.fit(spec, train[::-1]).describe()["fingerprint"] == pipeline.describe()["fingerprint"]


@pytest.mark.parametrize("keys", [["shop"], ["shop", "day"]], ids="+".join)
def test_join_is_a_left_merge(keys):
    table = payments(3, 500).dropna(subset=keys).drop_duplicates(keys)[[*keys, "amount"]]
    columns = table.astype(object).where(table.notna(), None).to_dict("list")
    feature = {"op": "join", "inputs": keys, "table": {"columns": columns}, "column": "amount"}
    pipeline = skewless.load({"skewless": 1, "inputs": INPUTS, "features": {"y": feature}, "outputs": ["y"]})
    served = payments(4, 1000)[keys]
    np.testing.assert_array_equal(computed(pipeline, served), served.merge(table, on=keys, how="left")["amount"])
