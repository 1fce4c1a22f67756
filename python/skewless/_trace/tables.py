"""Looking a value up in a constant table."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from skewless._trace.casts import as_number
from skewless._trace.numeric import compare
from skewless._trace.recording import not_understood
from skewless._trace.values import (
    NUMBERS,
    Value,
    among,
    any_of,
    binary,
    coalesce,
    common_kind,
    constant,
    is_gap,
    is_missing,
    operation,
    refused,
    unsupported,
    where,
)

# A table with no more keys than this is written as `where`, and a set with more than this as a `lookup`.
_FEW_KEYS = 2
_FEW_MEMBERS = 24


def _key_for(value: Value, key: Any) -> Value | None:
    """Returns a key in the value's kind, or None if the two can never be equal."""
    spelled = constant(key)
    if spelled.kind == value.kind and spelled.present:
        return spelled
    if spelled.kind not in NUMBERS or value.kind not in NUMBERS or value.kind == "int" and math.isinf(spelled.detail):
        return None
    converted = constant(bool(spelled.detail)) if value.kind == "bool" else as_number(spelled, value.kind)
    return converted if converted.detail == spelled.detail else None


def can_equal(value: Value, key: Any) -> bool:
    return _key_for(value, key) is not None


def _json(key: Value) -> Any:
    x = key.detail
    if key.kind == "gap":
        return "NaN"
    if isinstance(x, float) and math.isinf(x):
        return "Infinity" if x > 0 else "-Infinity"
    return str(x) if key.kind == "int" and abs(x) >= 2**53 else x


def _ids(value: Value, keys: Sequence[Value]) -> Value:
    return operation("int", "lookup", value, vocabulary=[_json(key) for key in keys])


def _is_found(ids: Value) -> Value:
    return compare(ids, ">=", constant(0))


def is_in(value: Value, items: Iterable[Any], *, gap_matches: bool = True) -> Value:
    if value.kind in ("parts", "refused"):
        unsupported("a test of membership", value)
    listed = list(items)
    keys = list(dict.fromkeys(key for item in listed if (key := _key_for(value, item)) is not None))
    found = _is_found(_ids(value, keys)) if len(keys) > _FEW_MEMBERS else coalesce(among(value, keys), False)
    return any_of([found, is_missing(value)]) if gap_matches and any(map(is_gap, listed)) else found


def look_up(value: Value, pairs: Iterable[tuple[Any, Any]], default: Any = None) -> Value:
    """Gives the result of the key that equals a value. A missing value takes the default."""
    if value.kind in ("parts", "refused"):
        unsupported("a lookup", value)
    table = {key: constant(result) for raw, result in pairs if (key := _key_for(value, raw)) is not None}
    otherwise = constant(default)
    kind = common_kind(table.values())
    if kind is None:
        return refused("a table that mixes text with numbers is not understood")
    is_exact = all(r.is_constant and (r.kind != "int" or abs(r.detail) < 2**53) for r in table.values())
    if len(table) <= _FEW_KEYS or kind not in (*NUMBERS, "text") or not is_exact:
        for key, result in reversed(table.items()):
            otherwise = where(compare(value, "==", key), result, otherwise)
        return otherwise
    ids = _ids(value, list(table))
    if kind == "text":
        texts = operation("text", "token", ids, vocabulary=[r.detail or "" for r in table.values()], unknown="")
        gaps = [constant(place) for place, result in enumerate(table.values()) if result.kind == "gap"]
        return where(_is_found(ids), where(among(ids, gaps), None, texts), otherwise)
    numbers = [_json(as_number(result, "float64")) for result in table.values()]
    found = as_number(operation("float64", "recode", ids, values=numbers, type="float64"), kind)
    if otherwise.kind == "gap" or all(result.present for result in table.values()):
        return coalesce(found, otherwise)
    return where(_is_found(ids), found, otherwise)


def look_up_with_gaps(value: Value, pairs: Iterable[tuple[Any, Any]], default: Any = None) -> Value:
    """As `look_up`, but a missing key matches a missing value, as in pandas."""
    listed = list(pairs)
    found = look_up(value, listed, default)
    for key, result in listed:
        if is_gap(key):
            return where(is_missing(value), result, found)
    return found


def default_of(table: Any) -> Any:
    """Returns what a dict gives for a key that it lacks, which is None unless it is a defaultdict or a Counter."""
    if isinstance(table, defaultdict):
        return None if table.default_factory is None else table.default_factory()
    if not isinstance(table, Counter) and hasattr(type(table), "__missing__"):
        not_understood("a dict with a __missing__ of its own")
    return 0 if isinstance(table, Counter) else None


def joint_key(values: Sequence[Value], rows: Sequence[tuple[Any, ...]]) -> tuple[Value, list[Any]]:
    """Turns several keys into one: for the row that is traced, and for each row of a table."""
    if len(values) == 1:
        return values[0], [row[0] for row in rows]
    joint = constant(0)
    keys = [0] * len(rows)
    for place, value in enumerate(values):
        cells = [None if is_gap(row[place]) else row[place] for row in rows]
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        code = look_up_with_gaps(value, codes.items())
        joint = binary("int", binary("int", joint, "*", len(codes)), "+", code) if place else code
        keys = [key * len(codes) + codes[cell] for key, cell in zip(keys, cells, strict=True)]
    return joint, keys
