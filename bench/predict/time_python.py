"""python time_python.py DIR: checks and times each Python library, and this package, from raw rows to probabilities."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from timeit import repeat
from typing import Any

import numpy as np
import onnxruntime as ort
import pandas as pd
import polars as pl
import skewless
from timing import measure

DATA = Path(sys.argv[1])
FRAME = pd.read_csv(DATA / "rows.csv")
NUMBERS = list(FRAME.select_dtypes("number"))
WORDS = [name for name in FRAME.columns if name not in NUMBERS]
FRAME = FRAME.astype(dict.fromkeys(NUMBERS, np.float32))
SIZES = (1, 128, len(FRAME))
SECONDS = 0.5
MODELS = {name: pickle.loads((DATA / f"{name}.pickle").read_bytes()) for name in ("xgboost", "lightgbm", "forest")}
FEATURES = MODELS["forest"][0]

# A way to do a job is what makes its best input of a frame, which is not timed, and what runs on that.
Way = tuple[Callable[[pd.DataFrame], Any], Callable[[Any], Any]]


def onnx(name: str, output: int) -> Way:
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = ort.InferenceSession(DATA / f"{name}.onnx", options)
    outputs = [session.get_outputs()[output].name]
    return (
        lambda frame: {name: frame[[name]].to_numpy(np.float32 if name in NUMBERS else object) for name in frame},
        lambda feeds: session.run(outputs, feeds)[0],
    )


def polars_features() -> Way:
    scaler, encoder = FEATURES.transformers_[0][1], FEATURES.transformers_[1][1]
    columns = [(pl.col(name) - mean) / scale for name, mean, scale in zip(NUMBERS, scaler.mean_, scaler.scale_)]
    for name, categories in zip(WORDS, encoder.categories_):
        columns += [(pl.col(name) == category).cast(pl.Float32).alias(f"{name}={category}") for category in categories]
    return pl.from_pandas, lambda frame: frame.select(columns).to_numpy(order="c")


def batches(prepare: Callable[[pd.DataFrame], Any], size: int) -> list[tuple[Any]]:
    return [(prepare(FRAME[start : start + size]),) for start in range(0, min(4096, 256 * size), size)]


def fastest_features(size: int) -> Way:
    def seconds(way: Way) -> float:
        prepare, run = way
        batch = prepare(FRAME[:size])
        return min(repeat(lambda: run(batch), number=1, repeat=3 if size > 128 else 30))

    return min([onnx("features", 0), polars_features(), (pd.DataFrame.copy, FEATURES.transform)], key=seconds)


def predictor(name: str) -> Callable[[Any], Any]:
    """Returns the quickest call that a model's own library has."""
    model = MODELS[name][-1]
    if name == "xgboost":
        booster = model.get_booster()
        return lambda matrix: booster.inplace_predict(matrix, validate_features=False)
    if name == "lightgbm":
        return lambda matrix: model.booster_.predict(matrix, num_threads=1)
    return model.predict_proba  # type: ignore[no-any-return]


def check_and_time(peer: str, name: str, size: int, way: Way) -> None:
    prepare, run = way
    inputs = batches(prepare, size)
    got = np.reshape(run(*inputs[0]), (size, -1))[:, -1]
    wrong = np.abs(got - np.fromfile(DATA / f"{name}.f64", "<f8", size)) > 1e-5
    # A peer that rounds a feature in another way sends some rows to other leaves. That does not change its speed.
    if wrong.any() and peer.startswith("skewless"):
        sys.exit(f"{peer} gets {wrong.sum()} of {size} rows wrong for {name}")
    if wrong.any():
        print(f"{peer} differs from {name}'s own pipeline on {wrong.sum()} of {size} rows", file=sys.stderr)
    measure(peer, f"predict-{name}", size, run, inputs, SECONDS)


def library(name: str, features: Way) -> Way:
    prepare, transform = features
    predict = predictor(name)
    return prepare, lambda batch: predict(transform(batch))


def ours(name: str, size: int) -> Way:
    pipeline = skewless.load(DATA / f"{name}.json")
    prepare = pl.from_pandas if size > 1 else lambda frame: pl.from_pandas(frame).to_dicts()[0]
    return prepare, lambda batch: pipeline.transform(batch)["probabilities"]


for size in SIZES:
    features = fastest_features(size)
    for name in MODELS:
        check_and_time("scikit-learn" if name == "forest" else name, name, size, library(name, features))
        check_and_time("onnxruntime", name, size, onnx(name, 1))
        check_and_time("skewless-python", name, size, ours(name, size))
