"""Loading, options, errors, training and statistics."""

import json
import pickle
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skewless

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "churn"
SPEC = {
    "skewless": 1,
    "inputs": {"age": {"type": "float64", "min": 0, "warn": {"max": 99}}, "user": {"type": "float64"}},
    "features": {"gap": {"op": "expr", "expr": "age - user"}},
    "outputs": ["gap"],
}


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "skewless", *arguments], capture_output=True, text=True, check=False)


def test_a_pipeline_loads_from_every_form(tmp_path):
    path = tmp_path / "pipeline.json"
    skewless.load(SPEC).save(path)
    forms = [path, str(path), path.read_text(), path.read_bytes(), SPEC, skewless.load(SPEC)]
    pipelines = [skewless.load(form) for form in forms] + [pickle.loads(pickle.dumps(forms[-1]))]
    assert [p.transform({"age": 5, "user": 2})["gap"].tolist() for p in pipelines] == 7 * [[3]]


def test_tables_are_read_from_beside_a_pipeline(tmp_path):
    np.array([0.5, 2], "<f4").tofile(tmp_path / "table.bin")
    table = {"dtype": "float32", "shape": [2, 1], "file": "table.bin"}
    features = {
        "id": {"op": "lookup", "input": "plan", "vocabulary": ["basic", "pro"]},
        "vector": {"op": "embed", "input": "id", "table": table},
    }
    spec = {"skewless": 1, "inputs": {"plan": {"type": "string"}}, "features": features, "outputs": ["vector"]}
    (tmp_path / "pipeline.json").write_text(json.dumps(spec))
    assert skewless.load(tmp_path / "pipeline.json").transform({"plan": "pro"})["vector"].tolist() == [[2]]


def test_an_error_in_a_file_has_its_place(tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(SPEC | {"outputs": ["gapp"]}, indent=1))
    with pytest.raises(skewless.SpecError, match='bad.json.*Did you mean "gap"') as raised:
        skewless.load(tmp_path / "bad.json")
    assert (raised.value.code, raised.value.path, raised.value.line) == ("spec", "outputs[0]", 22)


def test_an_invalid_row_raises_with_the_report():
    with pytest.raises(skewless.InvalidError, match='row 1: "age" is -1') as raised:
        skewless.load(SPEC).transform([{"age": 1, "user": 1}, {"age": -1, "user": 1}])
    error = pickle.loads(pickle.dumps(raised.value))  # as it leaves a worker process
    assert (error.code, error.report.invalid_rows, error.report.violations[0].rule) == ("invalid", 1, "min")


def test_a_report_is_true_only_if_it_is_ok():
    pipeline = skewless.load(SPEC)
    assert pipeline.validate({"age": 1, "user": 1})
    assert not pipeline.validate({"age": -1, "user": 1})


def test_options():
    pipeline = skewless.load(SPEC)
    rows = [{"age": 100}, {"age": -1}, {"age": 7}]
    features = pipeline.transform(rows, context={"user": 2}, on_invalid="skip", warnings=True)
    assert (features["gap"].tolist(), features.kept.tolist()) == ([98, 5], [0, 2])
    assert sorted(violation.severity for violation in features.report.violations) == ["error", "warning"]
    assert pipeline.transform({"instances": rows[:1]}, envelope="instances", outputs=["age"])["age"].tolist() == [100]
    assert [node.status for node in pipeline.explain(outputs=["age"]).nodes] == ["read", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": ["gap"]}, 'Did you mean "outputs"'),
        ({"on_invalid": "drop"}, "expected 'fail' or 'skip'"),
        ({"outputs": "gap"}, "outputs"),
        ({"allow_missing": "no"}, "allow"),
        ({"context": [1]}, "expected one row"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(skewless.UsageError, match=message):
        skewless.load(SPEC).transform({"age": 1, "user": 1}, **options)


def test_limits():
    with pytest.raises(skewless.LimitError, match="outputBytes"):
        skewless.load(SPEC, limits={"output_bytes": 80}).transform(11 * [{"age": 1, "user": 1}])


def test_results_are_the_callers_to_keep():
    pipeline = skewless.load(SPEC)
    first = pipeline.transform({"age": 5, "user": 2})["gap"]
    second = pipeline.transform({"age": 9, "user": 2})["gap"]
    del pipeline
    second += 1
    assert (first.tolist(), second.tolist()) == ([3], [8])


def test_a_label_may_come_and_go(pipeline, churn):
    labelled = churn.iloc[0].to_dict()
    unlabelled = {key: value for key, value in labelled.items() if key != "churned"}
    assert [list(pipeline.transform(row)) for row in 2 * [labelled, unlabelled]] == 2 * [["x", "churned"], ["x"]]


def test_training_gives_the_commands_file(tmp_path):
    data = skewless.csv(EXAMPLE / "train.csv")
    command("infer", EXAMPLE / "train.csv", "--label", "churned", "-o", tmp_path / "spec.json")
    draft = skewless.infer(data, label="churned")
    assert draft.text == (tmp_path / "spec.json").read_text()
    assert skewless.fit(draft, data).text == command("fit", tmp_path / "spec.json", EXAMPLE / "train.csv").stdout


def test_the_command_has_its_exit_status(tmp_path):
    result = command("validate", tmp_path / "none.json", EXAMPLE / "train.csv")
    assert result.returncode == 2
    assert "none.json" in result.stderr


def test_a_fit_takes_batches_in_turn(pipeline, churn):
    def batches():
        return (churn[start : start + 300] for start in range(0, len(churn), 300))

    fitted = skewless.fit(skewless.infer(batches, label="churned"), batches)
    assert (fitted.rows, fitted.describe().fingerprint) == (len(churn), pipeline.describe().fingerprint)


def test_a_fit_says_what_it_skipped():
    spec = SPEC | {"features": {"gap": {"op": "standardize", "input": "age"}}}
    rows = [{"age": 1}, {"age": -1}, {"age": 3}]
    with pytest.raises(skewless.InvalidError, match="row 1"):
        skewless.fit(spec, rows)
    fitted = skewless.fit(spec, rows, on_invalid="skip")
    assert (fitted.skipped_rows, fitted.spec["features"]["gap"]["mean"]) == (1, 2)


def test_statistics_and_drift(pipeline, churn, tmp_path):
    first = skewless.Statistics(pipeline).add(churn[:500])
    first.save(tmp_path / "first.json")
    both = pickle.loads(pickle.dumps(skewless.Statistics(pipeline).add(churn[500:]))).merge(tmp_path / "first.json")
    age = both.summary().columns[0]
    assert (age.name, age.missing) == ("age", churn["age"].isna().sum())
    assert age.numbers.mean == pytest.approx(churn["age"].mean())
    assert not both.drift().drifted

    both.clear()
    drift = both.add(churn.assign(age=churn["age"] + 20)).drift(first)
    assert [column.name for column in drift.columns if column.drifted] == ["age"]


def test_a_refit_like_the_old_pipeline_keeps_its_slots(pipeline, churn):
    later = churn.assign(plan=churn["plan"].replace("pro", "premium"))
    draft = skewless.infer(churn, label="churned")
    difference = skewless.diff(pipeline, skewless.fit(draft, later), churn)
    assert (difference.slots_changed, difference.rows) == (True, len(churn))
    assert not skewless.diff(pipeline, skewless.fit(draft, later, like=pipeline)).slots_changed


def test_a_join_reads_its_table_from_beside_the_pipeline(tmp_path):
    (tmp_path / "shops.csv").write_text("shop,size\na,3\nb,5\n")
    features = {"size": {"op": "join", "input": "shop", "table": "shops", "column": "size"}}
    spec = {"skewless": 1, "inputs": {"shop": {"type": "string"}}, "features": features, "outputs": ["size"]}
    spec["tables"] = {"shops": {"file": "shops.csv"}}
    (tmp_path / "pipeline.json").write_text(json.dumps(spec))
    assert skewless.load(tmp_path / "pipeline.json").transform({"shop": "b"})["size"].tolist() == [5]
    assert skewless.load(spec, directory=tmp_path).transform({"shop": "a"})["size"].tolist() == [3]


def test_a_preview_is_served_on_this_machine_until_it_is_closed(pipeline, churn):
    preview = pipeline.preview(churn.assign(when=pd.Timestamp(0, tz="UTC")), open_browser=False)
    assert preview.url.startswith("http://127.0.0.1:")
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with get(preview.url) as page:
        assert b"<html" in page.read()
    preview.close()
    with pytest.raises(OSError):
        get(preview.url)


def test_users_text_stays_text_in_a_notebook():
    mark = "<img src=x>"
    rows = [{mark: mark}, {mark: "other"}] * 10
    statistics = skewless.Statistics().add(rows)
    spec = {"skewless": 1, "inputs": {mark: {"type": "int64"}}, "outputs": [mark]}
    for shown in statistics, statistics.drift(statistics), statistics.infer(), skewless.load(spec).validate(rows):
        assert "&lt;img src=x&gt;" in shown._repr_html_()
        assert "<img" not in shown._repr_html_()


def test_numpy_is_the_only_import():
    program = "import skewless, sys; print(*{'pandas', 'pyarrow', 'polars', 'scipy', 'sklearn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
