"""The same job as spec.json, in pandas and without skewless. It trains the model, and scores the request."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

ZONE = "America/Chicago"


def flattened(payments: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.json_normalize(payments).rename(columns={"merchant.id": "shop", "user.address.country": "country"})
    domain = frame["user.email"].str.strip().str.lower().str.split("@").str[1]
    return frame.fillna({"country": "unknown"}).assign(domain=domain)


def local_time(text: str) -> pd.Timestamp:
    time = pd.Timestamp(text)
    return time.tz_convert(ZONE) if time.tz else time.tz_localize(ZONE, ambiguous=True)


def features(frame: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    at = frame["at"].map(local_time)
    usual = frame["shop"].map(train.groupby("shop")["amount"].median()).fillna(train["amount"].median())
    counts = train.groupby(["shop", "country"]).size().rename("seen")
    risks = pd.read_csv("shops.csv", dtype={"shop": str}, index_col="shop")["risk"]
    carts = frame["cart"]
    columns = {
        "hour": at.dt.hour,
        "weekday": at.dt.weekday,
        "over_usual": frame["amount"] / usual,
        "seen": frame.join(counts, on=["shop", "country"])["seen"].fillna(0),
        "risk": frame["shop"].map(risks).fillna(0.5),
        "middle_price": carts.map(lambda cart: np.median([item.get("price", 0) for item in cart] or [0])),
        "different_kinds": carts.map(lambda cart: len({item["kind"] for item in cart if "kind" in item})),
        "in_gift_cards": carts.map(
            lambda cart: sum(item.get("price", 0) for item in cart if item.get("kind") == "gift card")
        ),
    }
    for domain in train["domain"].value_counts().index:
        columns[f"domain_hot={domain}"] = frame["domain"] == domain
    return pd.DataFrame(columns).astype("float32")


def main() -> None:
    train = flattened([json.loads(line) for line in Path("march.jsonl").read_text().splitlines()])
    model = xgb.XGBClassifier(n_estimators=30, max_depth=4, n_jobs=1).fit(features(train, train), train["fraud"])
    model.save_model("model.json")

    served = features(flattened(json.loads(Path("request.json").read_text())["instances"]), train)
    expected = {"x": served.to_numpy().tolist(), "fraud": model.predict_proba(served)[:, 1].tolist()}
    Path("expected.json").write_text(json.dumps(expected))


main()
