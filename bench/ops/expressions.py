"""The functions of numbers, text, times and lists in expressions, beside pandas and polars."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from cases import Case, Peer

ZONE = "America/Chicago"
MINUTES = "%Y-%m-%d %H:%M"


def case(name: str, expression: str, reads: str, in_pandas: Callable[..., Any], in_polars: Callable[..., Any]) -> Case:
    """Each peer is given a Series for each column that the expression reads."""
    peers = [
        Peer("pandas", lambda *columns: [pd.Series(column) for column in columns], lambda series: in_pandas(*series)),
        Peer("polars", lambda *columns: [pl.Series(pa.array(c)) for c in columns], lambda series: in_polars(*series)),
    ]
    return Case(reads.split(), {"op": "expr", "expr": expression}, peers, name=f"expr-{name}")


def expression_cases() -> list[Case]:
    return [
        case("log", "log(d)", "d", np.log, lambda s: s.log()),
        case("exp", "exp(-d)", "d", lambda s: np.exp(-s), lambda s: (-s).exp()),
        case("sqrt", "sqrt(d)", "d", np.sqrt, lambda s: s.sqrt()),
        case("clip", "clip(d, 0.5, 2)", "d", lambda s: s.clip(0.5, 2), lambda s: s.clip(0.5, 2)),
        case("where", "where(d > 1, d, 0)", "d", lambda s: s.where(s > 1, 0), lambda s: s.set(s <= 1, 0)),
        case("lower", "lower(text)", "text", lambda s: s.str.lower(), lambda s: s.str.to_lowercase()),
        case("upper", "upper(text)", "text", lambda s: s.str.upper(), lambda s: s.str.to_uppercase()),
        case("trim", "trim(padded)", "padded", lambda s: s.str.strip(), lambda s: s.str.strip_chars()),
        case(
            "replace",
            "replace(text, ' ', '_')",
            "text",
            lambda s: s.str.replace(" ", "_"),
            lambda s: s.str.replace_all(" ", "_", literal=True),
        ),
        case("substring", "substring(text, 1, 4)", "text", lambda s: s.str[1:4], lambda s: s.str.slice(1, 3)),
        case(
            "split_part",
            "split_part(text, ' ', 0)",
            "text",
            lambda s: s.str.split(" ").str[0],
            lambda s: s.str.split_exact(" ", 0).struct[0],
        ),
        case("concat", "concat(city, '-', text)", "city text", lambda a, b: a + "-" + b, lambda a, b: a + "-" + b),
        case("number", "float64(numeral)", "numeral", lambda s: s.astype(float), lambda s: s.cast(pl.Float64)),
        case("string", "string(n)", "n", lambda s: s.astype(str), lambda s: s.cast(pl.String)),
        case(
            "strptime",
            f"hour(timestamp(date, '{MINUTES}'))",
            "date",
            lambda s: pd.to_datetime(s, format=MINUTES).dt.hour,
            lambda s: s.str.to_datetime(MINUTES, cache=False).dt.hour(),
        ),
        case(
            "strftime",
            f"string(time, '{MINUTES}')",
            "time",
            lambda s: s.dt.strftime(MINUTES),
            lambda s: s.dt.strftime(MINUTES),
        ),
        case(
            "zone",
            f"hour(time, '{ZONE}')",
            "time",
            lambda s: s.dt.tz_localize("UTC").dt.tz_convert(ZONE).dt.hour,
            lambda s: s.dt.convert_time_zone(ZONE).dt.hour(),
        ),
        case("median", "median(ns)", "ns", lambda s: s.map(np.median), lambda s: s.list.median()),
        case(
            "count_distinct",
            "count_distinct(ns)",
            "ns",
            lambda s: s.map(lambda ns: len(set(ns))),
            lambda s: s.list.n_unique(),
        ),
        case("count", "count(ns, 3)", "ns", lambda s: s.map(lambda ns: ns.count(3)), lambda s: s.list.count_matches(3)),
    ]
