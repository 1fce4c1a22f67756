"""`DataFrame.eval`, whose formulas are Python's own but for their logic."""

from __future__ import annotations

import ast
import operator
import re
from functools import reduce
from typing import Any

import numpy as np

from skewless._trace.recording import not_understood

_OPERATORS: dict[type, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
_OPERATORS |= {ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.USub: "neg", ast.Not: "invert", ast.Invert: "invert"}
_OPERATORS |= {ast.And: "and_", ast.Or: "or_", ast.Eq: "eq", ast.NotEq: "ne"}
_OPERATORS |= {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def evaluate(frame: Any, formulas: str, inplace: bool) -> Any:
    source = "\n".join(line.strip() for line in formulas.splitlines())
    if re.search("[@`]|[\"'][^\"' ]*[&|]", source):
        not_understood("eval with @, with backticks, or with & or | in a text")
    result = frame if inplace else frame.copy()
    for statement in ast.parse(source.replace("&", " and ").replace("|", " or ")).body:
        column = _value(statement.value, result)  # type: ignore[attr-defined]
        if not isinstance(statement, ast.Assign):
            return column
        result[ast.unparse(statement.targets[0])] = column
    return None if inplace else result


def _value(node: ast.AST, frame: Any) -> Any:
    def apply(symbol: ast.AST, *operands: Any) -> Any:
        name = _OPERATORS.get(type(symbol)) or not_understood(f"{ast.unparse(node)} in eval")
        return getattr(operator, name)(*operands)

    match node:
        case ast.Constant(value):
            return value
        case ast.Name(label):
            return frame[label]
        case ast.UnaryOp(symbol, operand):
            return apply(symbol, _value(operand, frame))
        case ast.BinOp(left, symbol, right):
            return apply(symbol, _value(left, frame), _value(right, frame))
        case ast.BoolOp(symbol, operands):
            return reduce(lambda a, b: apply(symbol, a, b), [_value(operand, frame) for operand in operands])
        case ast.Compare(left, symbols, others):
            sides = [_value(side, frame) for side in (left, *others)]
            return reduce(operator.and_, map(apply, symbols, sides, sides[1:]))
        case ast.Call(ast.Name(function), operands, []):
            return getattr(np, function)(*(_value(operand, frame) for operand in operands))
    not_understood(f"{ast.unparse(node)} in eval")
