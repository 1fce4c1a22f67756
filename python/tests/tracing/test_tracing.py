"""What tracing promises besides the right values."""

import enum
import math
import random
import threading
import time

import numpy as np
import pandas as pd
import pytest
import skewless
from proof import assert_agrees
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

ROWS = pd.DataFrame({"x": [1.0, 4.0, 9.0, 2.5], "n": [3, 1, 4, 1], "city": ["Oslo", "Rome", "Oslo", "Bern"]})


def scaled(function):
    return Pipeline([("clean", FunctionTransformer(function)), ("scale", StandardScaler())]).fit(ROWS.copy())


def centered(df):
    numbers = df[["x"]]
    return numbers - numbers.mean()


def test_refusal_names_the_step_the_line_and_the_way_out():
    with pytest.raises(skewless.ConversionError) as caught:
        skewless.convert(scaled(centered), sample=ROWS)
    first, code, advice = str(caught.value).splitlines()
    assert first.startswith(f'{__file__}:{centered.__code__.co_firstlineno + 2}: the step "clean" cannot be converted')
    assert code.strip() == "return numbers - numbers.mean()"
    assert "Learn the value in fit" in advice and 'replace={"clean"' in advice


def swallows_everything(df):
    try:
        return df[["x"]].rank()
    except:  # noqa: E722
        return df[["x"]]


def catches_the_type_error(city):
    try:
        return int(city in "Paris, London")
    except TypeError:
        return 0


SETTINGS = enum.Enum("Settings", {"codes": {"Paris": 1}})


class Counts:
    calls = 0

    def transform(self, df):
        self.calls += 1
        return df[["x"]] + self.calls


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda df: df[["x"]] / len(df), "the number of rows"),
        (lambda df: df[["x"]].assign(i=np.arange(len(df))), "other rows"),
        (lambda df: df[["x"]].assign(i=df.index), "the index"),
        (lambda df: df[["x"]] - df["x"].iloc[0], "rows"),
        (lambda df: df[["x"]] - max(df["x"]), "max of a column"),
        (lambda df: df[["x"]].iloc[::-1], "reorders rows"),
        (lambda df: df.loc[df["x"] > 0, ["x"]], "reorders rows"),
        (lambda df: df[["x"]].sort_values("x"), "reorders rows"),
        (lambda df: df[["x"]][:1000], "a slice of the rows"),
        (lambda df: df[["x"]].drop(index=[5000], errors="ignore"), "labels of rows"),
        (lambda df: df[["x"]] * (len(df["x"].tolist()) > 500), "the number of rows"),
        (lambda df: df[["x"]] + 0 * np.random.default_rng().random(), "chance"),
        (lambda df: df[["x"]].ffill(), "other rows"),
        (lambda df: pd.cut(df["x"], 3, labels=False), "without fixed edges"),
        (lambda df: pd.Series(pd.factorize(df["city"])[0]), "other rows"),
        (lambda df: df[["n"]].merge(pd.DataFrame({"n": [1, 3, 4], "v": [5, 6, 7]})), "how='left'"),
        (lambda df: df[["x"]] * (time.time() > 0), "the clock"),
        (lambda df: df[["x"]] * (pd.Timestamp("today").year > 0), "the clock"),
        (lambda df: df[["x"]] * (random.random() < 2), "chance"),
        (lambda df: df["x"].map(math.gamma), "real values"),
        (lambda df: df["city"].map(hash), "not understood"),
        (lambda df: df["city"].map(lambda city: f"{city}!".upper() == "OSLO!"), "f-string"),
        (lambda df: df["city"].str.contains(r"(\w)\1"), "regular expression"),
        (lambda df: df["x"].map(lambda x: sum(1 if x % n else 0 for n in range(2, 12))), "more than 256 ways"),
        (swallows_everything, "rank depends on the other rows"),
        (lambda df: df["city"].map(catches_the_type_error), "not understood"),
        (lambda df: df["city"].map(lambda city: SETTINGS.codes.value.get(city, 0)), "a table that cannot be seen"),
        (Counts(), "in a batch of"),
    ],
)
def test_what_is_refused(function, reason):
    with pytest.raises(skewless.ConversionError, match=reason):
        skewless.convert(function, sample=ROWS)


def test_row_on_which_the_code_raises_is_invalid():
    pipeline = skewless.convert(lambda df: df["x"].map(math.log) + df["x"].astype(int), sample=ROWS)
    assert pipeline.validate(pd.DataFrame({"x": [2.0, 0.0, np.nan, np.inf]})).valid.tolist() == [1, 0, 0, 0]


def test_time_that_is_spelled_otherwise_than_in_the_sample_is_invalid():
    sample = pd.DataFrame({"t": ["2024-01-02 10:00:00"]})
    pipeline = skewless.convert(lambda df: pd.to_datetime(df["t"]).dt.hour, sample=sample)
    rows = pd.DataFrame({"t": ["2024-01-02T10:00", "2024-01-02T10:00+02:00", "1.2.2024", "soon"]})
    assert pipeline.validate(rows).valid.tolist() == [1, 0, 0, 0]


def test_features_are_named_after_the_columns_and_read_only_what_they_need():
    spec = skewless.convert(lambda df: df.assign(value=df.x / df.n).assign(z=lambda d: d.value + 1).z, sample=ROWS).spec
    assert list(spec["inputs"]) == ["x", "n"]
    assert [spec["features"][name]["expr"] for name in ("value", "z")] == ["x / n", "value + 1"]


def test_frame_with_text_gives_an_output_for_each_column():
    def clean(df):
        day = pd.to_datetime("2024-01-01") + pd.to_timedelta(df["n"] % 9, unit="D")
        return df.assign(city=df["city"].str.upper().where(df["x"] > 1), day=day, big=df["x"] > 2)

    outputs = skewless.convert(clean, sample=ROWS).transform(ROWS)
    assert list(outputs) == ["x", "n", "city", "day", "big"]
    assert outputs["city"].tolist() == [None, "ROME", "OSLO", "BERN"]
    assert (outputs["day"] == clean(ROWS)["day"].to_numpy()).all()


def test_steps_inside_an_ensemble_are_traced():
    def member(function):
        return make_pipeline(FunctionTransformer(function), LogisticRegression())

    members = [("a", member(lambda df: df[["x"]] * 2)), ("b", member(lambda df: df[["n"]] - 1))]
    model = VotingClassifier(members, voting="soft").fit(ROWS, [0, 1, 0, 1])
    assert_agrees(skewless.convert(model, sample=ROWS), model, ROWS)


def gamma(df):
    return df[["x"]].assign(factorial=df["n"].map(lambda n: math.gamma(min(max(n, 1), 4))))


FACTORIAL = "where(n >= 4, 6, where(n == 3, 2, where(is_missing(n), null, 1)))"


@pytest.mark.parametrize(
    "features", [{"factorial": FACTORIAL}, {"part": "n", "any_name": FACTORIAL.replace("n ", "part ")}, [FACTORIAL]]
)
def test_replaced_step_is_proved(features):
    model = scaled(gamma)
    assert_agrees(skewless.convert(model, sample=ROWS, replace={"clean": features}), model, ROWS)


def test_wrong_replacement_is_caught():
    with pytest.raises(skewless.ConversionError, match="differ"):
        skewless.convert(scaled(gamma), sample=ROWS, replace={"clean": {"factorial": "min(n * n, 6)"}})
    with pytest.raises(skewless.ConversionError, match='no step is named "claen". Did you mean "clean"'):
        skewless.convert(scaled(gamma), sample=ROWS, replace={"claen": {}})
    with pytest.raises(skewless.ConversionError, match=r"also gives \['factorial'\]"):
        skewless.convert(scaled(gamma), sample=ROWS, replace={"clean": {}})


def test_every_refused_step_is_reported_at_once():
    steps = [(FunctionTransformer(function), ["x", "n"]) for function in (centered, gamma)]
    with pytest.raises(skewless.ConversionError, match="(?s)functiontransformer-1.*functiontransformer-2"):
        skewless.convert(make_column_transformer(*steps).fit(ROWS), sample=ROWS)


def test_model_and_sample_are_left_as_they_were():
    def in_place(df):
        df["x"] = df["x"] * 2
        del df["city"]
        return df

    model, sample = scaled(in_place), ROWS.copy()
    steps = [dict(vars(step)) for _, step in model.steps]
    assert_agrees(skewless.convert(model, sample=sample), model, ROWS)
    pd.testing.assert_frame_equal(sample, ROWS)
    assert [vars(step).keys() for _, step in model.steps] == [step.keys() for step in steps]


def test_libraries_are_untouched_while_other_threads_trace():
    def members():
        return [dict(vars(x)) for x in (pd, np, math, pd.DataFrame, pd.Series)]

    def is_unchanged():
        return all(now[name] is member for now, then in zip(members(), before) for name, member in then.items())

    before = members()
    together = threading.Barrier(3)
    waited = set()
    pipelines = {}

    def convert(offset):
        def function(df):
            if offset not in waited:  # Both threads are now in the middle of a trace.
                waited.update([offset])
                together.wait(30)
                together.wait(30)
            return pd.concat([pd.to_numeric(df["x"]) + offset], axis=1)

        pipelines[offset] = skewless.convert(function, sample=ROWS)

    threads = [threading.Thread(target=convert, args=(offset,)) for offset in (1, 2)]
    for thread in threads:
        thread.start()
    together.wait(30)
    assert is_unchanged()
    waited.update([1, 2])
    together.wait(30)
    for thread in threads:
        thread.join()
    assert [pipelines[offset].transform(ROWS)["all_features"][0, 0] for offset in (1, 2)] == [2, 3]

    with pytest.raises(skewless.ConversionError):
        skewless.convert(centered, sample=ROWS)
    assert is_unchanged()
