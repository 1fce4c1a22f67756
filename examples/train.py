"""Trains the examples' models on the generated churn data, and writes their pipelines and Python's answers."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import skewless
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

HERE = Path(__file__).parent
TRAIN = pd.read_csv(HERE / "churn/train.csv")
TEST = pd.read_csv(HERE / "churn/test.csv").head(40)
FIELDS = ["age", "country", "plan", "months", "spend", "support_calls"]
CATEGORIES = {name: TRAIN[name].astype("category").dtype for name in ("country", "plan")}


def write_answers(model: Any, rows: pd.DataFrame, path: Path) -> None:
    answers = rows.assign(probability=model.predict_proba(rows)[:, 1], prediction=model.predict(rows))
    lines = json.loads(answers.to_json(orient="records", double_precision=15))
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


# The form has scikit-learn's boosted trees, on pandas' own categories, with classes that are words.
rows = TRAIN[FIELDS].astype(CATEGORIES)
form = HistGradientBoostingClassifier(max_iter=40, max_leaf_nodes=8)
form.fit(rows, TRAIN["churned"].map({0: "stays", 1: "leaves"}))
skewless.convert(form, sample=rows.head(200)).save(HERE / "form/public/pipeline.json")
write_answers(form, TEST[FIELDS].astype(CATEGORIES), HERE / "form/answers.jsonl")

# The Worker has XGBoost, after features whose inputs have rules.
fields = ["plan", "months", "support_calls", "autopay"]
worker = make_pipeline(skewless.Transformer(HERE / "worker/features.json"), XGBClassifier(n_estimators=20, max_depth=3))
worker.fit(TRAIN[fields], TRAIN["churned"])
skewless.convert(worker, sample=TRAIN[fields].head(200)).save(HERE / "worker/pipeline.json")
write_answers(worker, TEST[fields], HERE / "worker/answers.jsonl")

# The service has LightGBM. Its pipeline carries the training data's statistics, to measure drift against.
service = LGBMClassifier(n_estimators=40, num_leaves=8, verbose=-1).fit(rows, TRAIN["churned"])
skewless.fit(skewless.convert(service, sample=rows.head(200)), rows, statistics=True).save(
    HERE / "service/pipeline.json"
)
write_answers(service, TEST[FIELDS].astype(CATEGORIES), HERE / "service/answers.jsonl")

# The preview page fits its features itself, on the same rows, and has trees for their matrix.
spec = json.loads((HERE / "../web/demo/static/example.json").read_text())
spec["outputs"] = ["x"]
matrix = skewless.fit(spec, TRAIN).transform(TRAIN)["x"]
XGBClassifier(n_estimators=20, max_depth=3).fit(matrix, TRAIN["churned"]).save_model(HERE / "churn/model.ubj")
