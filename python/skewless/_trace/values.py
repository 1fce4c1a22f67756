"""A value is what one column holds for one row, as a node of an expression."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from skewless._export.plain import plain
from skewless._trace.recording import REWRITE_IT, Refusal, current, not_understood, stop

Kind = Literal[
    "bool", "int", "float32", "float64", "text", "time", "duration", "parts", "matches", "other", "gap", "refused"
]
"""A duration is in seconds. Parts are a text that was split, and of matches only the number is known.

A gap is the missing constant, which has every kind.
"""

NUMBERS = ("bool", "int", "float32", "float64")
FLOATS = ("float32", "float64")

_LEVELS = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "//": 6, "%": 6, "**": 8}
NOT, COMPARISON, SIGN, ATOM = 3, 4, 7, 9

FORMAT_MARK = "\ufdd2"
"""Surrounds the number of a value in the result of an f-string. Unicode reserves it for a program's own use."""


@dataclass(frozen=True, eq=False)
class Value:
    """Equal values are the same object, so `is` compares them."""

    kind: Kind
    form: Literal["input", "constant", "expression", "op", "estimator", "slot", "refused"]
    detail: Any = None
    """By form: the input's place, the constant, the template, the op's JSON, the description, or the slot's place."""
    operands: tuple[Value, ...] = ()
    present: bool = False
    """It is never missing."""
    level: int = ATOM
    """How tightly its outermost operator binds."""
    zone: str | None = None
    """Of a time. Without one, a time is a reading of a clock, which is held as if in UTC."""
    order: int = field(default=0, repr=False)

    @property
    def is_constant(self) -> bool:
        return self.form == "constant"


def intern(value: Value) -> Value:
    for operand in value.operands:
        if operand.kind == "refused":
            return operand
    interned = current().interned
    key = (value.kind, value.form, repr(value.detail), value.operands, value.zone)
    if key not in interned:
        interned[key] = replace(value, order=len(interned))
    return interned[key]


def refused(what: str) -> Value:
    """Returns a value that refuses the trace only if it is used, as a column may yet be dropped."""
    return Value("refused", "refused", Refusal(what, REWRITE_IT))


def unsupported(what: str, *values: Value) -> NoReturn:
    for value in values:
        if value.kind == "refused":
            stop(value.detail)
    not_understood(f"{what} of {' and '.join(value.kind for value in values)}")


def is_gap(x: Any) -> bool:
    return x is None or x is pd.NA or isinstance(x, (float, np.generic, type(pd.NaT))) and bool(pd.isna(x))


def zone_name(zone: Any) -> str | None:
    if zone is None or isinstance(zone, str):
        return zone
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    offset = zone.utcoffset(None)
    if name is None and offset is None:
        not_understood(f"the time zone {zone!r}, which has no name,")
    return name or datetime.datetime(2000, 1, 1, tzinfo=datetime.timezone(offset)).isoformat()[-6:]


def constant(x: Any) -> Value:
    if isinstance(x, Value):
        return x
    if is_gap(x):
        return intern(Value("gap", "constant"))
    if isinstance(x, (datetime.timedelta, np.timedelta64)):
        return _literal("duration", pd.Timedelta(x).value / 1e9)
    if isinstance(x, (datetime.date, np.datetime64)):
        time = pd.Timestamp(x)
        return intern(Value("time", "constant", time.isoformat(), present=True, zone=zone_name(time.tz)))
    if isinstance(x, (bool, np.bool_)):
        return _literal("bool", bool(x))
    if isinstance(x, (int, np.integer)):
        return _literal("int", int(x)) if -(2**63) <= x < 2**63 else _literal("float64", float(x))
    if isinstance(x, (float, np.floating)):
        return _literal("float32" if isinstance(x, np.float32) else "float64", float(x))
    if isinstance(x, str) and FORMAT_MARK in x:
        pieces = enumerate(x.split(FORMAT_MARK))
        return concat(current().formatted[int(piece)] if i % 2 else constant(piece) for i, piece in pieces if piece)
    if isinstance(x, pd.Interval):
        return _literal("text", plain(x))
    if isinstance(x, str):
        return _literal("text", str(x))
    return refused(f"a cell that holds a {type(x).__name__} is not understood")


def _literal(kind: Kind, x: Any) -> Value:
    is_negative = kind != "text" and math.copysign(1, x) < 0
    return intern(Value(kind, "constant", x, present=True, level=SIGN if is_negative else ATOM))


def spell_constant(value: Value) -> str:
    x = value.detail
    if value.kind == "gap":
        return "null"
    if value.kind in ("text", "time"):
        quoted = "'" + x.replace("'", "''") + "'"
        return quoted if value.kind == "text" else f"timestamp({quoted})"
    return re.sub("^(-?)inf$", r"\1inf()", repr(x).lower())


def call(kind: Kind, function: str, *operands: Any, total: bool = True) -> Value:
    """A function is total if it is missing only where an operand is."""
    values = tuple(map(constant, operands))
    template = function + "(" + ", ".join("{}" for _ in values) + ")"
    return intern(Value(kind, "expression", template, values, total and all(v.present for v in values)))


def binary(kind: Kind, left: Any, operator: str, right: Any) -> Value:
    a, b = constant(left), constant(right)
    if "gap" in (a.kind, b.kind) and operator not in ("and", "or"):
        return constant(None)
    level = _LEVELS.get(operator, COMPARISON)
    groups_left = level not in (COMPARISON, _LEVELS["**"])
    template = f"{_bracketed(a, level - groups_left)} {operator} {_bracketed(b, level)}"
    is_total = kind == "bool" or kind == "int" and operator in "+-*"
    return intern(Value(kind, "expression", template, (a, b), is_total and a.present and b.present, level))


def _bracketed(operand: Value, level: int) -> str:
    return "{}" if operand.level > level else "({})"


def element(kind: Kind, vector: Value, place: int) -> Value:
    return intern(Value(kind, "expression", f"{{}}[{place}]", (vector,)))


def among(value: Value, items: Sequence[Value]) -> Value:
    if not items:
        return constant(False)
    if len(items) == 1 or value.kind == "time" or any("inf()" in spell_constant(item) for item in items):
        return any_of(binary("bool", value, "==", item) for item in items)
    listed = ", ".join(map(spell_constant, items)).replace("{", "{{").replace("}", "}}")
    template = f"{_bracketed(value, COMPARISON)} in [{listed}]"
    return intern(Value("bool", "expression", template, (value,), value.present, COMPARISON))


def operation(kind: Kind, op: str, *operands: Value, **parameters: Any) -> Value:
    return intern(Value(kind, "op", json.dumps({"op": op} | parameters), operands))


def in_zone(time: Value, zone: str | None) -> Value:
    return intern(replace(time, zone=zone)) if time.kind == "time" else time


def concat(texts: Iterable[Value]) -> Value:
    first, *rest = [*texts] or [constant("")]
    return call("text", "concat", first, *rest) if rest else first


def negation(condition: Value) -> Value:
    if condition.is_constant:
        return condition if condition.kind == "gap" else constant(not condition.detail)
    if condition.level == NOT:
        return condition.operands[0]
    template = f"not {_bracketed(condition, COMPARISON)}"
    return intern(Value("bool", "expression", template, (condition,), condition.present, NOT))


def _connect(operator: str, a: Value, b: Value) -> Value:
    decisive = operator == "or"
    for one, other in ((a, b), (b, a)):
        if one.is_constant and one.present:
            return one if one.detail == decisive else other
    return a if a is b else binary("bool", a, operator, b)


def all_of(conditions: Iterable[Value]) -> Value:
    return reduce(lambda a, b: _connect("and", a, b), conditions, constant(True))


def any_of(conditions: Iterable[Value]) -> Value:
    return reduce(lambda a, b: _connect("or", a, b), conditions, constant(False))


def is_missing(value: Value) -> Value:
    if value.present or value.kind == "gap":
        return constant(not value.present)
    if value.kind in ("parts", "matches"):
        return is_missing(value.operands[0])
    return intern(Value("bool", "expression", "is_missing({})", (value,), present=True))


def is_present(value: Value) -> Value:
    return negation(is_missing(value))


def common_kind(values: Iterable[Value]) -> Kind | None:
    kinds = {value.kind for value in values} - {"gap"} or {"gap"}
    if len(kinds) == 1:
        return kinds.pop()
    if not kinds <= set(NUMBERS):
        return None
    return "int" if kinds == {"bool", "int"} else "float64"


def _choice(function: str, operands: tuple[Value, ...], present: bool) -> Value:
    """The last two operands are those that it chooses between."""
    yes, no = operands[-2:]
    kind = common_kind((yes, no))
    if "refused" in (yes.kind, no.kind):
        return yes if yes.kind == "refused" else no
    if kind is None or kind in ("parts", "matches"):
        return refused(f"a column that mixes {yes.kind} with {no.kind} is not understood")
    if kind == "float64":  # Beside a float32, a constant would be rounded.
        operands = tuple(call(kind, kind, v) if v.kind == "float32" else v for v in operands)
    template = function + "(" + ", ".join("{}" for _ in operands) + ")"
    if kind == "float32" and yes.is_constant and no.is_constant:
        template = f"float32({template})"
    return intern(Value(kind, "expression", template, operands, present, zone=yes.zone or no.zone))


def where(condition: Value, if_true: Any, if_false: Any) -> Value:
    yes, no = constant(if_true), constant(if_false)
    if condition.is_constant and condition.present:
        return yes if condition.detail else no
    if yes is no and (condition.present or yes.kind == "gap"):
        return yes
    if condition.level == NOT:
        return where(negation(condition), no, yes)
    if condition is is_missing(no):
        return coalesce(no, yes)
    if yes.kind == no.kind == "bool" and yes.is_constant and no.is_constant and yes is not no:
        return condition if yes.detail else negation(condition)
    if yes is constant(1) and no is constant(0):
        return call("int", "int", condition)
    return _choice("where", (condition, yes, no), condition.present and yes.present and no.present)


def coalesce(value: Value, otherwise: Any) -> Value:
    fill = constant(otherwise)
    if value.present or fill.kind == "gap":
        return value
    return fill if value.kind == "gap" else _choice("coalesce", (value, fill), fill.present)


_LARGEST_PARTS = dict.fromkeys(("quarter", "month", "day", "week", "weekday", "hour", "minute", "second"), 61)
_LARGEST_PARTS |= {"day_of_year": 366, "year": 9999}


def largest(value: Value, depth: int = 8) -> float:
    """Bounds the size of an integer, so that one which cannot overflow is written plainly."""
    if value.kind in ("bool", "gap") or value.is_constant and value.kind == "int":
        return abs(value.detail) if value.kind == "int" else 1
    if value.form != "expression" or value.kind != "int" or depth == 0:
        return math.inf
    function = value.detail.partition("(")[0]
    if function in _LARGEST_PARTS:
        return _LARGEST_PARTS[function]
    sizes = [largest(operand, depth - 1) for operand in value.operands]
    if function in ("int", "where", "coalesce", "min", "max", "abs"):
        return max(sizes)
    bounds = {" + ": sum(sizes), " - ": sum(sizes), " * ": math.prod(sizes), " // ": sizes[0], " % ": sizes[-1]}
    return next((bound for symbol, bound in bounds.items() if symbol in value.detail), math.inf)


def known_present(value: Value) -> Value:
    """Returns a value for a path on which it is not missing, which spares what is computed from it a test."""
    if value.kind not in ("text", "time") or value.present:
        return value
    return intern(Value(value.kind, "expression", "{}", (value,), True, value.level, value.zone))


def require(condition: Value, reason: str) -> None:
    """Makes a row invalid where the real code would raise."""
    state = current()
    rule = any_of([*map(negation, state.assumptions), condition])
    if not rule.is_constant and rule.kind != "refused":
        state.rules.setdefault(rule, reason)
