"""python saved.py DIR: writes the files of small XGBoost and LightGBM models, with their answers for some rows.

It runs under old releases of the libraries too, and so keeps to Python 3.7.
"""

from __future__ import annotations

import base64
import gzip
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb

XGBOOST = tuple(map(int, xgb.__version__.split(".")[:2]))
# XGBoost 3.1 garbles a category that is not ASCII, and such a file is refused.
CITIES = ["Oslo", "Bern" if XGBOOST == (3, 1) else "Zürich", "Lima", "Pune", "Accra", "Perth", "Quito", "Hue"]
SIZE = 400

random = np.random.default_rng(int(os.environ["SEED"]))
city = random.integers(len(CITIES), size=SIZE)
NUMBERS = pd.DataFrame({"age": random.uniform(18, 80, SIZE).round(1), "net": random.normal(size=SIZE).round(1)})
VALUE = (NUMBERS["age"] / 30 + np.sin(NUMBERS["net"]) + city % 3).to_numpy()
NUMBERS["age"] = NUMBERS["age"].mask(random.random(SIZE) < 0.1)
MIXED = NUMBERS.assign(city=pd.Categorical.from_codes(np.where(random.random(SIZE) < 0.1, -1, city), CITIES))
TWO = (VALUE > 2.5).astype(int)
THREE = np.digitize(VALUE, [2, 3])


def rows_to_try(frame: Any, thresholds: list[tuple[str, float]], dtype: Any) -> Any:
    """Returns some rows as they are, and others with a threshold or a float beside it."""
    rows = frame.head(12 + 3 * len(thresholds)).copy()
    for index, (name, threshold) in enumerate(thresholds):
        on = dtype(threshold)
        beside = [np.nextafter(on, dtype(-np.inf)), on, np.nextafter(on, dtype(np.inf))]
        rows.loc[12 + 3 * index : 14 + 3 * index, name] = np.array(beside, float)
    return rows


def case(name: str, file: bytes, rows: Any, scores: Any, values: Any, is_classifier: bool, tolerance: float) -> str:
    answers = {"prediction": values, "score": scores}
    if is_classifier:
        answers["probabilities"] = np.column_stack([1 - values, values]) if values.ndim == 1 else values
        answers["prediction"] = answers["probabilities"].argmax(axis=1)
    sample = {
        "rows": [{key: cell for key, cell in row.items() if cell == cell} for row in rows.to_dict("records")],
        "expected": [{key: np.ravel(cells[i]).tolist() for key, cells in answers.items()} for i in range(len(rows))],
        "tolerance": tolerance,
    }
    return json.dumps({"name": name, "file": base64.b64encode(file).decode(), "sample": sample}) + "\n"


def xgboost_cases() -> Iterator[str]:
    models: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "binary": (NUMBERS, TWO, {"objective": "binary:logistic", "base_score": 0.3}),
        "multiclass": (NUMBERS, THREE, {"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2}),
        "poisson": (NUMBERS, THREE, {"objective": "count:poisson"}),
        "logitraw": (NUMBERS, TWO, {"objective": "binary:logitraw", "base_score": 0.3}),
        "dart": (NUMBERS, VALUE, {"booster": "dart", "rate_drop": 0.5}),
        "pruned": (NUMBERS, VALUE, {"tree_method": "exact", "gamma": 8}),
    }
    if XGBOOST >= (1, 7):
        models["categories"] = (MIXED, TWO, {"objective": "binary:logistic", "tree_method": "hist"})
    if XGBOOST >= (2, 1):
        models["vectors"] = (NUMBERS, np.column_stack([VALUE, TWO]), {"multi_strategy": "multi_output_tree"})
        models["quantiles"] = (NUMBERS, VALUE, {"objective": "reg:quantileerror", "quantile_alpha": [0.45, 0.5, 0.55]})

    for name, (frame, target, params) in models.items():
        options = {"enable_categorical": True} if frame is MIXED else {}
        booster = xgb.train({"max_depth": 3, "verbosity": 0, **params}, xgb.DMatrix(frame, target, **options), 3)
        dump = "" if name == "vectors" else "".join(booster.get_dump())
        thresholds = [(key, float(text)) for key, text in sorted(set(re.findall(r"\[(age|net)<(.+?)\]", dump)))]
        rows = rows_to_try(frame, thresholds[::2], np.float32)
        matrix = xgb.DMatrix(rows, **options)
        scores, values = booster.predict(matrix, output_margin=True), booster.predict(matrix)
        if frame is MIXED and XGBOOST < (3, 1):  # The file has no categories, so it takes their codes.
            rows["city"] = rows["city"].cat.codes.replace(-1, np.nan)
        if XGBOOST < (1, 4):  # The file has no names.
            rows.columns = ["f0", "f1"]
        is_classifier = params.get("objective") in ("binary:logistic", "multi:softprob")
        for form in ("json", "ubj") if XGBOOST >= (1, 7) else ("json",):
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, f"model.{form}")
                booster.save_model(str(path))
                file = path.read_bytes()
            yield case(f"xgboost-{xgb.__version__}-{name}.{form}", file, rows, scores, values, is_classifier, 1e-6)


def lightgbm_cases() -> Iterator[str]:
    models: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "binary": (MIXED, TWO, {"objective": "binary"}),
        "multiclass": (MIXED, THREE, {"objective": "multiclass", "num_class": 3}),
        "tweedie": (NUMBERS, VALUE + 1, {"objective": "tweedie"}),
        "zero-missing": (MIXED, VALUE, {"zero_as_missing": True}),
        "forest": (NUMBERS, TWO, {"objective": "binary", "boosting": "rf", "bagging_fraction": 0.6, "bagging_freq": 1}),
    }
    for name, (frame, target, params) in models.items():
        small = {"num_leaves": 6, "min_data_per_group": 5, "cat_smooth": 1, "verbose": -1}
        booster = lgb.train({**small, **params}, lgb.Dataset(frame, target), 3)
        splits = re.findall(r'"split_feature": ([01]),.*?"threshold": ([^,]+),', json.dumps(booster.dump_model()))
        thresholds = [(frame.columns[int(column)], float(text)) for column, text in sorted(set(splits))]
        rows = rows_to_try(frame, thresholds[::2], np.float64)
        scores, values = booster.predict(rows, raw_score=True), booster.predict(rows)
        is_classifier = params.get("objective") in ("binary", "multiclass")
        file = booster.model_to_string().encode()
        yield case(f"lightgbm-{lgb.__version__}-{name}.txt", file, rows, scores, values, is_classifier, 1e-12)


text = "".join([*xgboost_cases(), *lightgbm_cases()])
target = Path(sys.argv[1], f"xgboost-{xgb.__version__}-lightgbm-{lgb.__version__}.jsonl.gz")
with gzip.GzipFile(target, "wb", mtime=0) as archive:
    archive.write(text.encode())
