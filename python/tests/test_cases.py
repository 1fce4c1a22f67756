"""The cases that every runtime runs. testdata/cases/README.md describes them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import skewless

FILES = sorted((Path(__file__).resolve().parents[2] / "testdata" / "cases").glob("*.json"))
CASES = [case for file in FILES for case in json.loads(file.read_bytes())]


def snake_case(options):
    return {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name): value for name, value in options.items()}


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    if "error" not in case:
        return run(case)
    with pytest.raises(skewless.SkewlessError) as raised:
        run(case)
    assert raised.value.code == case["code"]
    assert case["error"] in str(raised.value)


def run(case):
    text = case["pipeline"]
    pipeline = skewless.load(text.encode() if isinstance(text, str) else text)
    if "train" in case:
        pipeline = skewless.fit(pipeline, case["train"])
    batch = skewless.csv(case["csv"]) if "csv" in case else case.get("rows", [])
    if "json" in case:
        batch = skewless.jsonl(case["json"])
    options = snake_case(case.get("options", {}))
    if "violations" in case:
        return check_report(pipeline.validate(batch, **options), case)
    features = pipeline.transform(batch, **options)
    assert features.keys() == case.get("want", {}).keys()
    assert (None if features.kept is None else features.kept.tolist()) == case.get("kept")
    for name, want in case.get("want", {}).items():
        got = parts_of(features[name])
        values = [number_or_text(value, got["type"]) for value in want["values"]]
        assert got["values"] == pytest.approx(values, rel=0, abs=case.get("tolerance", 0), nan_ok=True)
        for key in want.keys() & got.keys() - {"values"}:
            assert got[key] == want[key], key


def number_or_text(value, type_name):
    if not isinstance(value, str) or type_name == "string":
        return value
    return float(value) if "float" in type_name else int(value)


def parts_of(output):
    if isinstance(output, skewless.Ragged):
        return flat(output.values) | {"splits": output.row_splits.tolist()}
    if isinstance(output, skewless.Padded):
        return parts_of(output.data) | {"splits": [0, *np.cumsum(output.lengths).tolist()]}
    if isinstance(output, np.ndarray):
        return flat(output) | {"width": 1 if output.ndim == 1 else output.shape[1]}
    parts = flat(output.data) | {"width": output.shape[1]}
    if output.format == "coo":
        return parts | {"indices": np.column_stack([output.row, output.col]).ravel().tolist()}
    return parts | {"indices": output.indices.tolist(), "splits": output.indptr.tolist()}


def flat(array):
    if array.dtype.kind == "M":
        return {"type": "timestamp", "values": np.ma.masked_where(np.isnat(array), array.view("i8")).ravel().tolist()}
    plain = array.astype(int) if array.dtype == bool else array
    return {"type": "string" if array.dtype == object else array.dtype.name, "values": plain.ravel().tolist()}


def check_report(report, case):
    assert report.valid.tolist() == [mark == 1 for mark in case["valid"]]
    assert len(report.violations) == len(case["violations"])
    for violation, want in zip(report.violations, case["violations"], strict=True):
        got = violation.examples[0] | violation
        assert {key: got.get(key) for key in want} == want
