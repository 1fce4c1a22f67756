"""Random chains of pandas and NumPy steps, converted on tame rows, give what pandas gives on awkward ones.

SKEWLESS_TRACE_SEEDS=2000 runs more of them.
"""

import contextlib
import os
import random

import numpy as np
import pandas as pd
import pytest
import skewless

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, 0.5, 2.675, 3.0, 7.0, 1e-9, 1e9, np.nan, np.inf, -np.inf]
INTEGERS = [0, 1, -1, 2, 3, -7, 10, 127, 128, -129, 2**31, 2**40 + 1]
WORDS = ["a", "b", "ab", "", " a b ", "A-b", "a,b,,c", "12", "-3.5", "x12y345", "Mr. Straße", "İΣ é", "(a) (b)", np.nan]
TIMES = ["2024-02-29 23:59:59", "2021-01-03", "1969-12-31 12:00", "2023-03-12 08:00", "2023-11-05 06:30", None]

# In a step, {n} is any number, {i} an integer, {b} a condition, {s} a text and {t} a time.
STEPS = {
    "n": """
        {n} + {n}; {n} - {i}; {n} * {n}; {n} / {n}; {n} // {n}; {n} % {n}; {i} / {i}; {i} // {i}; {i} % {i}; -{n}
        {n} ** 2; {n}.abs() ** 0.5; 2.0 ** {n}.clip(-9, 9); np.log1p({n}); np.sqrt({n}); np.sign({n}); np.floor({n})
        np.maximum({n}, {n}); np.fmin({n}, {n}); {n}.round(2); {n}.clip(-1, {n}); {n}.fillna({n}); {n}.fillna(-1)
        {n}.where({b}); {n}.mask({b}, {n}); {n}.replace([0, np.inf], [np.nan, 5]); {n}.add({n}, fill_value=1)
        {n}.astype("float32").astype(float); series(np.where({b}, {n}, 0))
        series(np.nan_to_num({n}, posinf=9, neginf=0)); frame({n}, {n}).mean(axis=1)
        series(np.select([{b}, {b}], [{n}, 1], -1)); frame({n}, {n}, {n}).sum(axis=1); frame({n}, {n}).min(axis=1)
        frame({n}, {n}, {n}).median(axis=1); series(frame({n}, {n}).to_numpy().max(axis=1))
        pd.cut({n}, [-1, 0, 2.5, 7], labels=False); pd.cut({n}, [0, 1, 3], right=False, labels=False)
        {s}.map(TABLE); {i}.map(TABLE); {s}.str.len(); {s}.str.count("a"); {s}.str.find("b"); {s}.str.count(r"\\d+")
        pd.to_numeric({s}, errors="coerce"); {s}.str.split(",").str.len(); {s}.str.split().str.len()
        {t}.dt.month; {t}.dt.dayofweek; {t}.dt.days_in_month; ({t} - {t}).dt.days; ({t} - {t}).dt.seconds
        {t}.dt.tz_localize("UTC").dt.tz_convert("America/Chicago").dt.hour; assigned({n}, {b}, {n})
        {t}.dt.tz_localize("America/Chicago", ambiguous="NaT", nonexistent="shift_forward").dt.tz_convert("UTC").dt.hour
        {n}.apply(lambda x: 1 if x > 2 else x if x < 0 else 0.5); {n}.map(lambda x: max(x, 1) + min(0, x))
        {n}.map(lambda x: round(x, 2)); {s}.apply(lambda s: len(s.strip()) if isinstance(s, str) else -1)
        frame({n}, {n}).apply(lambda row: row[0] / row[1] if row[1] else -1.0, axis=1); series(np.digitize({n}, [0, 1]))
    """,
    "i": """
        {i} + {i}; {i} * {i}; {i} * {i} * 2**40; {i} - 5; {i} // 3; {i} % -4; {i}.abs(); {b}.astype(int); {b} * 3
        ({i}.astype("int8") * 3).astype("int64"); {i}.astype("uint16").astype("int64"); {i}.clip(0, 9); {i} ** 2
        series({i}.to_numpy() // {i}.to_numpy()); frame({b}, {b}).sum(axis=1); {i}.where({b}, 4)
        {s}.astype(pd.CategoricalDtype(["b", "a", "12"])).cat.codes.astype(int); {n}.fillna(0).clip(-9, 9).astype(int)
    """,
    "b": """
        {n} > {n}; {n} <= 0; {n} == {n}; {n} != {n}; {i} >= {i}; {n}.isna(); {n}.between(-1, 2.5); np.isfinite({n})
        {n}.isin([1, 2.5, np.nan]); {b} & {b}; {b} | {b}; {b} ^ {b}; ~{b}; {s} == {s}; {s} != "a"; {s}.notna()
        {s}.isin(["a", ""]); {s}.str.contains("a|^12", na=False); {s}.str.contains(r"\\d\\d", na=True); {n}.astype(bool)
        {s}.str.startswith("a", na=False); {s}.str.fullmatch(r"[a-z]+", na=False); {s}.fillna("").str.isdigit()
        {s}.str.contains("Mr.", na=False); {s}.str.contains("x1.y", na=False)
        {s}.str.contains(r"\\b(a|12)\\b", na=False)
        {s}.str.contains("MR.", case=False, regex=False, na=False); {t} > "2021-01-03"; {t} != {t}; {t}.dt.is_month_end
    """,
    "s": """
        {s}.str.lower(); {s}.str.upper(); {s}.str.strip(); {s}.str.rstrip("b )"); {s}.str[1:]; {s}.str[-1]; {s}.str[:-2]
        {s} + "-" + {s}; {s}.fillna("a"); {s}.where({b}, "b"); {s}.replace("a", "12"); {s}.str.replace("a", "bb")
        {s}.str.replace(r"[^\\w]", "", regex=True); {s}.str.replace(r"\\s+", "_", regex=True); {s}.str.zfill(4)
        text({s}.str.split(",").str[1]); text({s}.str.split().str[-1]); text({s}.str.split(" ", n=1).str[1])
        text({s}.str.rsplit(",", n=1).str[0]); {i}.astype(str); text({s}.map(NAMES)); {t}.dt.strftime("%d %b %y")
        {s}.str.extract(r"(\\d+)", expand=False); {s}.str.extract(r"\\((.*)\\)", expand=False)
        {s}.str.extract(r"([A-Za-z]+)\\.", expand=False); {s}.str.extract(r"[a-z](\\d\\d)", expand=False)
        {s}.str.replace(r"\\(.*\\)", "_", regex=True); {s}.replace("[,-]", "", regex=True); {s}.str.translate(DELETIONS)
        {s}.str.extract(r"\\.\\s*([^e]*)e", expand=False)
        {s}.str.extract(r"^([^,]*)", expand=False); {s}.str.extract("(ab|b|12)", expand=False)
    """,
    "t": """
        {t} + pd.Timedelta(hours=13); {t}.dt.normalize(); {t}.dt.round("60min"); {t} + pd.DateOffset(months=-13)
        {t} + pd.offsets.MonthEnd(1); {t}.fillna({t}); {t}.where({b}); {t} - pd.to_timedelta({i} % 400, unit="D")
    """,
}
COLUMNS = {"n": ["x", "y"], "i": ["m", "k"], "b": ["flag"], "s": ["s", "r"], "t": ["t", "u"]}


def assigned(column, mask, other):
    frame = column.astype(float).to_frame("a")
    frame.loc[mask, "a"] = other[mask] * 2
    return frame["a"]


HELPERS = {
    "np": np,
    "pd": pd,
    "TABLE": {"a": 1, "b": 2.5, "": 3, "12": 4, 1: 5, 3: 6, -7: 7},
    "NAMES": {"a": "b", "b": "12", "ab": "a", "12": "Z"},
    "DELETIONS": str.maketrans("a-", "--", ",^"),
    "assigned": assigned,
}
PRELUDE = """
series = lambda array: pd.Series(array)
frame = lambda *columns: pd.concat(columns, axis=1, ignore_index=True)
text = lambda column: column.astype(object).fillna("")
"""


def draw(rng, kind, depth):
    if depth == 0:
        return f'df["{rng.choice(COLUMNS[kind])}"]'
    step = rng.choice([step.strip() for line in STEPS[kind].strip().splitlines() for step in line.split(";")])
    first, *pieces = step.split("{")
    return "(" + first + "".join(draw(rng, p[0], rng.randrange(depth)) + p[2:] for p in pieces) + ")"


def as_number(source, kind):
    """Texts and times are compared through numbers that tell them apart."""
    if kind == "t":
        return f'({source} - pd.Timestamp("2020-01-01")).dt.total_seconds()'
    if kind == "s":
        return f'({source}.str.len() + 100 * {source}.str.find("a") + 1000 * ({source} < "a2")).astype(float)'
    return f"{source}.astype(float)"


def rows(rng, count):
    pools = {"n": NUMBERS, "i": INTEGERS, "b": [True, False], "s": WORDS, "t": list(map(pd.Timestamp, TIMES))}
    return pd.DataFrame({name: rng.choices(pools[kind], k=count) for kind in COLUMNS for name in COLUMNS[kind]})


def draw_function(rng, batches):
    """Draws again if pandas itself raises, as it does for `.str` of a column that has become all NaN."""
    while True:
        kind = rng.choice("nnnibbsst")
        source = as_number(draw(rng, kind, 3), kind)
        namespace = dict(HELPERS)
        exec(f"{PRELUDE}\ndef function(df):\n    return {source}.to_frame('y')", namespace)  # It has no file to read.
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            for batch in batches:
                namespace["function"](batch)
            return namespace["function"], source


@pytest.mark.parametrize("seed", range(int(os.environ.get("SKEWLESS_TRACE_SEEDS", 100))))
def test_random_steps_agree_with_pandas(seed):
    rng = random.Random(seed)
    awkward = rows(rng, 150)
    tame = awkward.replace([np.inf, -np.inf], 1.5).dropna()[:12].reset_index(drop=True)
    function, source = draw_function(rng, [awkward, tame])
    actual = skewless.convert(function, sample=tame).transform(awkward)["all_features"]
    np.testing.assert_allclose(actual, function(awkward).to_numpy(), rtol=1e-12, err_msg=source)
