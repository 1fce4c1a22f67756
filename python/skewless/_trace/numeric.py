"""NumPy's ufuncs and reductions, on the values of one row."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from skewless._trace import times
from skewless._trace.casts import as_number, is_nullable, kind_of_dtype, truth, wrapped
from skewless._trace.recording import not_understood
from skewless._trace.values import (
    FLOATS,
    NUMBERS,
    Kind,
    Value,
    all_of,
    any_of,
    binary,
    call,
    coalesce,
    common_kind,
    concat,
    constant,
    is_missing,
    is_present,
    negation,
    operation,
    unsupported,
    where,
)

COMPARISONS = {"equal": "==", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}

_OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//", "remainder": "%"}

_FLOAT_FUNCTIONS = {
    **{name: name for name in "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh".split()},
    **{name: name for name in "hypot radians degrees floor ceil trunc".split()},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2", "deg2rad": "radians"},
    "ndtr": "normal_cdf",
    **{"rad2deg": "degrees", "rint": "round", "fabs": "abs", "expit": "sigmoid", "ndtri": "normal_quantile"},
}

_SAME_KIND_FUNCTIONS = {"absolute": "abs", "sign": "sign", "minimum": "min", "maximum": "max", "clip": "clip"}

# On conditions, NumPy's arithmetic is logic.
_LOGIC = {
    **dict.fromkeys(["bitwise_and", "logical_and", "multiply", "minimum", "fmin"], "and"),
    **dict.fromkeys(["bitwise_or", "logical_or", "add", "maximum", "fmax"], "or"),
    **dict.fromkeys(["bitwise_xor", "logical_xor"], "!="),
    **dict.fromkeys(["invert", "logical_not", "negative"], "not"),
}


def compare(a: Value, operator: str, b: Value, *, nullable: bool = False) -> Value:
    """A missing value is unequal to everything, unless its type is nullable."""
    if a.kind == "time" or b.kind == "time":
        a, b = times.as_time_beside(a, b), times.as_time_beside(b, a)
    if common_kind((a, b)) in (None, "parts", "refused"):
        if operator not in ("==", "!=") or {a.kind, b.kind} & {"parts", "refused"}:
            unsupported("a comparison", a, b)
        return constant(operator == "!=")
    result = binary("bool", a, operator, b)
    return result if nullable else coalesce(result, operator == "!=")


def ufunc(name: str, operands: Sequence[Value], dtype: Any = None, *, in_pandas: bool = False) -> Value:
    """Applies a ufunc whose real result has that type. Without one, the operands decide."""
    kinds = {operand.kind for operand in operands}
    if name in COMPARISONS:
        return compare(operands[0], COMPARISONS[name], operands[1], nullable=is_nullable(dtype))
    if name in ("isnan", "isnat"):
        return is_missing(operands[0])
    if name in ("fmin", "fmax") and kinds != {"bool"}:
        best = ufunc(name[1:] + "imum", operands, dtype)
        return coalesce(coalesce(best, operands[0]), operands[1])
    if kinds & {"time", "duration"}:
        return times.arithmetic(name, operands)
    if name == "add" and "text" in kinds and kinds <= {"text", "gap"}:
        return concat(operands)
    if name.startswith("logical_"):
        return _logic(_LOGIC[name], [truth(operand) for operand in operands], dtype)
    if not kinds <= {*NUMBERS, "gap"}:
        unsupported(name, *operands)
    is_bitwise = name.startswith("bitwise_") or name == "invert"
    if name in _LOGIC and (kind_of_dtype(dtype) == "bool" or is_bitwise and kinds == {"bool"}):
        return _logic(_LOGIC[name], [as_number(operand, "bool") for operand in operands], dtype)
    if name in ("isinf", "isfinite"):
        size = call("float64", "abs", as_number(operands[0], "float64"))
        return compare(size, "==" if name == "isinf" else "<", constant(math.inf))
    gives_floats = in_pandas and not is_nullable(dtype)
    kind = _computing_kind(name, operands, dtype)
    result = _arithmetic(name, [_as_operand(operand, kind, operands) for operand in operands], kind, gives_floats)
    return wrapped(result, dtype) if name in ("add", "subtract", "multiply", "power", "square", "negative") else result


def _logic(operator: str, conditions: list[Value], dtype: Any) -> Value:
    if operator == "not":
        return negation(conditions[0])
    a, b = conditions
    if is_nullable(dtype):
        return binary("bool", a, operator, b)
    # Where a column of objects has NaN, pandas gives false for one on the left, and takes one on the right as false.
    result = binary("bool", coalesce(a, False), operator, coalesce(b, False))
    return all_of([is_present(a), result])


def _computing_kind(name: str, operands: Sequence[Value], dtype: Any) -> Kind:
    kind = kind_of_dtype(dtype)
    is_whole = all(operand.kind in ("bool", "int") for operand in operands)
    if kind is not None and kind in FLOATS and not (is_whole and name in ("floor_divide", "remainder")):
        return kind
    if name in ("floor", "ceil", "trunc") and is_whole:
        return "int"
    return "int" if is_whole and name != "divide" and name not in _FLOAT_FUNCTIONS else "float64"


def _is_nonzero(value: Value) -> bool:
    return value.is_constant and bool(value.detail)


def _as_operand(value: Value, kind: Kind, operands: Sequence[Value]) -> Value:
    """Leaves out a conversion that the expression makes by itself."""
    meets_float = any(operand.kind == kind for operand in operands if operand.is_constant <= value.is_constant)
    if kind == "float64" and value.kind in ("bool", "int") and (meets_float or _has_float_constant(operands)):
        return value
    return as_number(value, kind)


def _has_float_constant(operands: Sequence[Value]) -> bool:
    return any(operand.is_constant and operand.kind == "float64" for operand in operands)


def _arithmetic(name: str, operands: list[Value], kind: Kind, gives_floats: bool) -> Value:
    """Where an integer is divided by 0, NumPy gives 0, and pandas `gives_floats`."""
    x = operands[0]
    if name in _OPERATORS:
        result = binary(kind, x, _OPERATORS[name], operands[1])
        if kind == "int" and name in ("floor_divide", "remainder") and not _is_nonzero(operands[1]):
            as_float = binary("float64", x, "/", 0.0) if name == "floor_divide" else None
            by_zero = as_float if gives_floats else binary(kind, x, "*", 0)  # A missing value stays so.
            return where(compare(operands[1], "==", constant(0)), by_zero, result)
        return result
    if name in ("power", "float_power"):
        return _power(x, operands[1], kind)
    if name in ("floor", "ceil", "trunc") and kind == "int" or name in ("positive", "conjugate"):
        return x
    if name in _FLOAT_FUNCTIONS:
        return call(kind, _FLOAT_FUNCTIONS[name], *operands, total=False)
    if name in _SAME_KIND_FUNCTIONS:
        return call(kind, _SAME_KIND_FUNCTIONS[name], *operands)
    if name == "negative":
        return binary(kind, -1, "*", x)
    if name == "square":
        return binary(kind, x, "**", 2)
    if name == "invert" and kind == "int":
        return binary(kind, -1, "-", x)
    if name in _COMPOSED and kind in FLOATS:
        return _COMPOSED[name](_Floats(kind), *operands)
    unsupported(f"the function {name}", *operands)


def _power(base: Value, exponent: Value, kind: Kind) -> Value:
    if kind == "int" and not (exponent.is_constant and exponent.detail >= 0):
        return as_number(binary("float64", as_number(base, "float64"), "**", exponent), "int")
    if kind in FLOATS and exponent.detail == 0.5 and exponent.is_constant:
        return call(kind, "sqrt", base, total=False)
    result = binary(kind, base, "**", exponent)
    if _is_nonzero(exponent):
        return result
    gives_one = any_of([compare(exponent, "==", constant(0)), compare(base, "==", constant(1))])  # Even beside NaN.
    return where(gives_one, as_number(constant(1), kind), result)


class _Floats:
    """Shorthand for formulas in one kind of float."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def __call__(self, function: str, *operands: Any) -> Value:
        if function[0].isalpha():
            return call(self.kind, function, *operands, total=False)
        return binary(self.kind, operands[0], function, operands[1])


def _arcsinh(f: _Floats, x: Value) -> Value:
    size = f("abs", x)
    return f("*", f("sign", x), f("log", f("+", size, f("hypot", size, 1))))


def _boxcox(f: _Floats, logarithm: Value, power: Value) -> Value:
    return where(compare(power, "==", constant(0)), logarithm, f("/", f("expm1", f("*", power, logarithm)), power))


_COMPOSED: dict[str, Callable[..., Value]] = {
    "reciprocal": lambda f, x: f("/", 1, x),
    "erf": lambda f, x: f("-", f("*", 2, f("normal_cdf", f("*", x, math.sqrt(2)))), 1),
    "arcsinh": _arcsinh,
    "arccosh": lambda f, x: f("log", f("+", x, f("*", f("sqrt", f("-", x, 1)), f("sqrt", f("+", x, 1))))),
    "arctanh": lambda f, x: f("/", f("-", f("log1p", x), f("log1p", f("*", -1, x))), 2),
    "logit": lambda f, x: f("log", f("/", x, f("-", 1, x))),
    "fmod": lambda f, x, y: f("*", f("sign", x), f("%", f("abs", x), f("abs", y))),
    "logaddexp": lambda f, x, y: f("+", f("max", x, y), f("log1p", f("exp", f("*", -1, f("abs", f("-", x, y)))))),
    "heaviside": lambda f, x, at_zero: where(compare(x, "==", constant(0)), at_zero, f("max", f("sign", x), 0)),
    "boxcox": lambda f, x, power: _boxcox(f, f("log", x), power),
    "boxcox1p": lambda f, x, power: _boxcox(f, f("log1p", x), power),
}


def rounded(value: Value, digits: int) -> Value:
    """Rounds as NumPy does."""
    if value.kind not in FLOATS and (value.kind != "int" or digits >= 0):
        return value
    if digits == 0:
        return call(value.kind, "round", value)
    kind: Kind = "float64" if value.kind == "int" else value.kind
    there, back = "*/" if digits > 0 else "/*"
    scale = 10.0 ** abs(digits)
    return as_number(binary(kind, call(kind, "round", binary(kind, value, there, scale)), back, scale), value.kind)


def clipped(value: Value, low: Value, high: Value, dtype: Any) -> Value:
    """Clips as pandas does: a missing bound is no bound, and each bound is tested against the first value."""
    if low.is_constant and high.is_constant and not (low.present and high.present and low.detail > high.detail):
        for name, bound in (("maximum", low), ("minimum", high)):
            value = value if bound.kind == "gap" else ufunc(name, [value, bound], dtype)
        return value
    return where(compare(value, ">", high), high, where(compare(value, "<", low), low, value))


def fold(name: str, values: Sequence[Value], dtype: Any = None) -> Value:
    return reduce(lambda a, b: ufunc(name, [a, b], dtype), values)


def reduced(name: str, values: Sequence[Value], dtype: Any, *, skip_gaps: bool, ddof: int = 0) -> Value:
    """Reduces the values of a row to one, whose real type is given."""
    if name in ("any", "all"):
        truths = [where(is_missing(v), name == "all", truth(v)) if skip_gaps else truth(v) for v in values]
        return any_of(truths) if name == "any" else all_of(truths)
    if name == "count":
        return fold("add", [as_number(is_present(value), "int") for value in values])
    if name in ("min", "max"):
        return fold("f" + name if skip_gaps else name + "imum", values, dtype)
    if name in ("argmin", "argmax"):
        best = reduced(name[3:], values, None, skip_gaps=skip_gaps)
        place = constant(None)
        for i, value in reversed(list(enumerate(values))):
            is_best = compare(value, "==", best)
            place = where(is_best if skip_gaps else any_of([is_best, is_missing(value)]), i, place)
        return place
    if name == "nunique":
        return call("int", "count_distinct", _vector(values), total=False)
    if name == "median":
        vector = _vector(values)
        return call("float64", "median", operation("other", "drop", vector) if skip_gaps else vector, total=False)
    if name in ("sum", "prod"):
        neutral = "" if values[0].kind == "text" else int(name == "prod")
        numbers = [as_number(value, "int") if value.kind == "bool" else value for value in values]
        terms = [coalesce(number, neutral) for number in numbers] if skip_gaps else numbers
        return fold("add" if name == "sum" else "multiply", terms, dtype)
    return _moment(name, values, dtype if kind_of_dtype(dtype) in FLOATS else np.dtype(float), skip_gaps, ddof)


def _vector(values: Sequence[Value]) -> Value:
    return operation("other", "concat", *(as_number(value, "float64") for value in values), type="float64")


def _moment(name: str, values: Sequence[Value], dtype: Any, skip_gaps: bool, ddof: int) -> Value:
    count = reduced("count", values, None, skip_gaps=True) if skip_gaps else constant(len(values))
    mean = ufunc("divide", [reduced("sum", values, dtype, skip_gaps=skip_gaps), count], dtype)
    if name == "mean":
        return mean
    squares = [ufunc("square", [ufunc("subtract", [value, mean], dtype)], dtype) for value in values]
    if skip_gaps:
        squares = [where(is_missing(value), 0, square) for value, square in zip(values, squares, strict=True)]
    freedom = ufunc("subtract", [count, constant(ddof)]) if ddof else count
    variance = ufunc("divide", [fold("add", squares, dtype), freedom], dtype)
    variance = where(compare(freedom, ">", constant(0)), variance, None) if ddof else variance
    return variance if name == "var" else ufunc("sqrt", [variance], dtype)


def in_order(values: Sequence[Value]) -> list[Value]:
    """Sorts a row's values, with the missing ones last."""
    ordered = list(values)
    if len(ordered) > 32:
        not_understood("sorting more than 32 columns")
    for end in range(1, len(ordered)):
        for place in range(end, 0, -1):
            pair = ordered[place - 1 : place + 1]
            ordered[place - 1 : place + 1] = ufunc("fmin", pair), ufunc("maximum", pair)
    return ordered


def count_passed(value: Value, edges: Sequence[Any], operator: str) -> Value:
    """Counts the edges for which `value operator edge` holds. It is missing if the value is."""
    exact = as_number(value, "float64") if value.kind == "float32" else value
    tests = [as_number(compare(exact, operator, constant(edge), nullable=True), "int") for edge in edges]
    return fold("add", tests) if tests else where(is_missing(value), None, 0)
