"""python train.py ADULT DIR: trains the three models, and writes each in the form that each peer reads."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import skewless
from lightgbm import LGBMClassifier
from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

ADULT, OUT = map(Path, sys.argv[1:])
ROWS = 65536
NUMBERS = ["age", "fnlwgt", "education_num", "capital_gain", "capital_loss", "hours_per_week"]
MODELS = {
    "xgboost": XGBClassifier(n_estimators=300, max_depth=6, n_jobs=1),
    "lightgbm": LGBMClassifier(n_estimators=300, num_leaves=31, n_jobs=1, verbose=-1),
    "forest": RandomForestClassifier(n_estimators=100, max_leaf_nodes=850, random_state=0),
}

for kind, converter in (XGBClassifier, convert_xgboost), (LGBMClassifier, convert_lightgbm):
    options = {"nocl": [True, False], "zipmap": [True, False]}
    update_registered_converter(
        kind, kind.__name__, calculate_linear_classifier_output_shapes, converter, options=options
    )

frame = pd.concat([pd.read_csv(ADULT / f"adult_{part}.csv") for part in ("train", "test")], ignore_index=True)
label = (frame.pop("income") == ">50K").astype(int)
words = [name for name in frame.columns if name not in NUMBERS]
frame = frame[NUMBERS].astype(np.float32).join(frame[words].fillna("?"))
rows = frame.sample(ROWS, replace=True, random_state=0)
rows.to_csv(OUT / "rows.csv", index=False)

features = make_column_transformer(
    (StandardScaler(), NUMBERS),
    (OneHotEncoder(handle_unknown="ignore", dtype=np.float32), words),
    sparse_threshold=0,
).fit(frame)
matrix = features.transform(frame)
types = [(name, (FloatTensorType if name in NUMBERS else StringTensorType)([None, 1])) for name in frame.columns]
(OUT / "features.onnx").write_bytes(convert_sklearn(features, initial_types=types).SerializeToString())
scaler, encoder = features.transformers_[0][1], features.transformers_[1][1]
parameters = {"mean": scaler.mean_, "scale": scaler.scale_, "categories": encoder.categories_}
(OUT / "features.json").write_text(json.dumps(parameters, default=np.ndarray.tolist))

for name, model in MODELS.items():
    whole = make_pipeline(features, model.fit(matrix, label))
    (OUT / f"{name}.pickle").write_bytes(pickle.dumps(whole))
    whole.predict_proba(rows)[:, 1].astype("<f8").tofile(OUT / f"{name}.f64")
    skewless.convert(whole, sample=frame.head(100)).save(OUT / f"{name}.json")
    graph = convert_sklearn(
        whole, initial_types=types, options={id(model): {"zipmap": False}}, target_opset={"": 17, "ai.onnx.ml": 3}
    )
    (OUT / f"{name}.onnx").write_bytes(graph.SerializeToString())

# leaves reads up to version 3 of LightGBM's text, whose trees are spelled as version 4's are.
text = MODELS["lightgbm"].booster_.model_to_string()
(OUT / "lightgbm.txt").write_text(text.replace("version=v4", "version=v3", 1))

# This forest is for the time and the memory of loading. Nearly all its thresholds and leaves are distinct.
random = np.random.default_rng(0)
points = pd.DataFrame(random.normal(size=(8000, 8))).add_prefix("x")
large = RandomForestRegressor(max_features=1, random_state=0).fit(points, random.normal(size=len(points)))
assert sum(tree.tree_.node_count for tree in large.estimators_) >= 1_000_000
skewless.convert(large, sample=points.head(10)).save(OUT / "million.json")
