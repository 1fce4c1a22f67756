"""Writes python.jsonl: generated rows, then expressions with what Python itself gives for each row."""

import json
import random
import re
import statistics
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

rng = random.Random(1)
PIECES = [*"abAB  ,,-_09.'\t\x1f\xa0éßΣİǆ한😀٣", "ab", ", ", "Mr. "]
NUMERALS = ["12", " -7 ", "+3", "1.50", ".5", "5.", "1e3", "1E-2", "inf", "-Infinity", "1,234", "$5", "0x10", "1e999"]
NUMERALS += ["--1", "1 2", "e", "-", "007", "9007199254740993", "(5)", "50%", "-0", "1.2.3"]
DATES = ["31/01/2024", "1/2/2024", "29/02/2023", "29/02/2024", "1/13/2024", "1/2/24", "1/2/2024 ", "00/1/2024"]
FORMATS = ["%Y-%m-%d %H:%M:%S.%f", "%a %d %b %y, %I:%M %p", "%A, %B %d %Y 100%%", "%Y%m%d%H"]
EPOCH = datetime(1970, 1, 1)


def text() -> str:
    return "".join(rng.choices(PIECES if rng.random() < 0.6 else PIECES[:12], k=rng.randint(1, 12)))


def draw(i: int) -> dict[str, Any]:
    return {
        "s": text(),
        "part": rng.choice(["a", ",", ", ", "ab", " ", "é"]),
        "i": rng.randint(-5, 5),
        "j": rng.randint(-9, 14),
        "x": rng.choice([round(rng.uniform(-9, 9), 2) + 0.005, rng.random() * 10.0 ** rng.randint(-7, 18), 2.0, 1e16]),
        "numeral": NUMERALS[i % len(NUMERALS)],
        "date": DATES[i % len(DATES)],
        "t": (EPOCH + timedelta(microseconds=rng.randrange(3 * 10**15))).isoformat(),
        "ns": rng.choices(range(-9, 30), k=rng.choice([0, 1, 2, 5, 40])),
        "ms": rng.choices(range(-9, 30), k=rng.choice([0, 3, 30])),
        "words": rng.choices(PIECES[:8], k=rng.randint(0, 6)),
    }


def stamp(time: datetime) -> float:
    return (time - EPOCH) / timedelta(seconds=1)


CASES: dict[str, Callable[..., object]] = {
    "lower(s)": lambda s: s.lower(),
    "upper(s)": lambda s: s.upper(),
    "title(s)": lambda s: s.title(),
    "trim(s)": lambda s: s.strip(),
    "trim_start(s)": lambda s: s.lstrip(),
    "trim_end(s, 'a-é,')": lambda s: s.rstrip("a-é,"),
    "upper(trim(s, ' ab'))": lambda s: s.strip(" ab").upper(),
    "replace(s, part, '<>')": lambda s, part: s.replace(part, "<>"),
    "replace(substring(s, i), '', part)": lambda s, i, part: s[i:].replace("", part),
    r"replace_chars(s, '^\w\s', '')": lambda s: re.sub(r"[^\w\s]", "", s),
    r"replace_chars(s, 'a-z\d\-', part)": lambda s, part: re.sub(r"[a-z\d\-]", part, s),
    "substring(s, i, j)": lambda s, i, j: s[i:j],
    "split_part(s, part, i)": lambda s, part, i: s.split(part)[i],
    "find(s, part)": lambda s, part: s.find(part),
    "occurrences(s, part)": lambda s, part: s.count(part),
    "concat(s, '_', i, part)": lambda s, i, part: f"{s}_{i}{part}",
    "string(x)": lambda x: str(x),
    "round_decimal(x, 2)": lambda x: round(x, 2),
    "string(float64(numeral))": lambda numeral: str(float(numeral)),
    "string(int(numeral))": lambda numeral: str(int(numeral)),
    "unix_seconds(timestamp(date, '%d/%m/%Y'))": lambda date: stamp(datetime.strptime(date, "%d/%m/%Y")),
    "median(ns)": lambda ns: statistics.median(ns),
    "count_distinct(ns) * 100 + count_distinct(words)": lambda ns, words: len(set(ns)) * 100 + len(set(words)),
    "count(words, part)": lambda words, part: words.count(part),
    "ns in ms": lambda ns, ms: [n in ms for n in ns],
}


def add_format(form: str) -> None:
    CASES[f"string(t, '{form}')"] = lambda t: datetime.fromisoformat(t).strftime(form)
    CASES[f"unix_seconds(timestamp(lower(string(t, '{form}')), '{form}'))"] = lambda t: stamp(
        datetime.strptime(datetime.fromisoformat(t).strftime(form).lower(), form)
    )


def result(function: Callable[..., object], row: dict[str, Any]) -> object:
    """Where Python raises, an expression gives a missing value."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    try:
        return function(*(row[name] for name in names))
    except (ValueError, IndexError):
        return None


for time_format in FORMATS:
    add_format(time_format)
ROWS = [draw(i) for i in range(72)]
LINES = [{"rows": ROWS}, *({"expr": e, "expected": [result(f, row) for row in ROWS]} for e, f in CASES.items())]
Path(__file__).with_name("python.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LINES))
