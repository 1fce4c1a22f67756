"""Writes values as the features and rules of a step, for the importer."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from skewless._trace.recording import current
from skewless._trace.values import Value, call, constant, intern, largest, spell_constant, unsupported

TYPES = {
    "bool": "bool",
    "int": "int64",
    "float32": "float32",
    "float64": "float64",
    "text": "string",
    "time": "timestamp",
    "duration": "float64",
}

# A longer or deeper part of an expression becomes a feature of its own.
_MOST_CHARACTERS = 400
_MOST_DEPTH = 20

# A part that is used twice is written twice if it is no longer than this.
_SHORT = 12

_KEYWORDS = ("and", "or", "not", "in", "true", "false", "null")


def spell_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_]\w*", name) and name not in _KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def write_step(step: str, inputs: Sequence[str], outputs: Sequence[Value], labels: Sequence[str]) -> dict[str, Any]:
    for value in outputs:
        if value.kind not in TYPES and value.kind != "gap":
            unsupported("a result", value)
    rules = current().rules
    anchor = next((v for v in _reachable([*outputs, *rules]) if v.form == "input"), None)
    anchor = anchor or intern(Value("other", "input", 0))
    outputs = [_anchored(value, anchor) for value in outputs]
    writer = _Writer(step, inputs, dict(zip(reversed(outputs), reversed(labels), strict=True)), list(rules))
    return {
        "inputs": list(inputs),
        "features": writer.features,
        "rules": {
            f"{step}_accepts_row_{number}": {"expr": writer.spelling[rule], "description": f"Otherwise {reason}."}
            for number, (rule, reason) in enumerate(rules.items(), 1)
        },
        "outputs": [
            {
                "name": label,
                "from": writer.names[value],
                "type": TYPES[value.kind],
                "present": value.present and not value.kind.startswith("float"),
            }
            for label, value in zip(labels, outputs, strict=True)
        ],
    }


def _reachable(roots: Iterable[Value]) -> list[Value]:
    """Returns the values that the roots need, each after its operands."""
    found = set(roots)
    waiting = list(found)
    while waiting:
        new = set(waiting.pop().operands) - found
        found |= new
        waiting += new
    return sorted(found, key=lambda value: value.order)


def _anchored(value: Value, anchor: Value) -> Value:
    """A feature must read something, so a constant column is tied to an input."""
    if any(part.form == "input" for part in _reachable([value])):
        return value
    if value.kind == "gap":
        value = call("float64", "float64", constant(None), total=False)
    template = "where(is_missing({}), {}, {})"
    template = f"float32({template})" if value.kind == "float32" else template
    return intern(Value(value.kind, "expression", template, (anchor, value, value), value.present))


class _Writer:
    def __init__(self, step: str, inputs: Sequence[str], labels: dict[Value, str], rules: list[Value]) -> None:
        self.features: dict[str, Any] = {}
        self.names: dict[Value, str] = {}
        self.spelling: dict[Value, str] = {}
        self._inputs = inputs
        self._taken = set(inputs)
        self._depths: dict[Value, int] = {}
        self._varying: set[Value] = set()
        self._wrapping: set[Value] = set()

        values = _reachable([*labels, *rules])
        self._uses = Counter(operand for value in values for operand in value.operands)
        self._needs_name = {*labels, *(o for v in values if v.form != "expression" for o in v.operands)}
        if rules:  # A rule has no options, so what needs one is a feature.
            self._needs_name |= {v for v in _reachable(rules) if _has_poles(v) or _may_overflow(v)}
        self._labels = current().names | labels
        self._stems = dict(self._labels)
        for value in reversed(values):
            for operand in value.operands:
                self._stems.setdefault(operand, self._stems.get(value, step))
        self._step = step
        self._anchor = next((inputs[v.detail] for v in values if v.form == "input"), inputs[0])
        for value in values:
            self._write(value)

    def _unique(self, stem: str) -> str:
        name = stem
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def _name(self, value: Value, name: str) -> None:
        self.names[value] = name
        self.spelling[value] = spell_name(name)
        self._depths[value] = 0
        self._varying.add(value)
        self._wrapping.discard(value)

    def _add(self, value: Value, feature: dict[str, Any], role: str) -> None:
        name = self._unique(self._labels.get(value) or f"{self._stems.get(value, self._step)}_{role}")
        self.features[name] = feature
        self._name(value, name)

    def _write(self, value: Value) -> None:
        if value.form == "input":
            self._name(value, self._inputs[value.detail])
        elif value.form == "expression" and value.detail == "{}" and value.operands[0] in self.names:
            self._name(value, self.names[value.operands[0]])
        elif value.form == "slot":
            self._name(value, self.features[self.names[value.operands[0]]]["outputs"][value.detail])
        elif value.form == "op":
            feature = json.loads(value.detail)
            operands = [self._name_of(operand) for operand in value.operands]
            reads = {"inputs": operands} if feature["op"] == "concat" else {"input": operands[0]}
            self._add(value, {"op": feature["op"]} | reads | feature, feature["op"])
        elif value.form == "estimator":
            description, width = value.detail
            role = description["class"].lower()
            feature = {
                "estimator": description,
                "inputs": [self._name_of(operand) for operand in value.operands],
                "types": [TYPES[operand.kind] for operand in value.operands],
                "outputs": [self._unique(f"{role}_{len(self.features)}_{slot}") for slot in range(width)],
            }
            self._add(value, feature, role)
        else:
            self._write_expression(value)

    def _name_of(self, operand: Value) -> str:
        if operand not in self.names:
            text = self.spelling[operand]
            tied = f"where(is_missing({spell_name(self._anchor)}), {text}, {text})"
            self._add(operand, {"op": "expr", "expr": tied}, "constant")
        return self.names[operand]

    def _write_expression(self, value: Value) -> None:
        if value.is_constant:
            text = spell_constant(value)
        else:
            text = self._filled(value)
        self.spelling[value] = text
        self._depths[value] = 1 + max((self._depths[operand] for operand in value.operands), default=0)
        if _may_overflow(value) or not self._wrapping.isdisjoint(value.operands):
            self._wrapping.add(value)
        if self._varying.isdisjoint(value.operands):
            return
        self._varying.add(value)
        is_shared = self._uses[value] > 1 and len(text) > _SHORT
        is_large = len(text) > _MOST_CHARACTERS or self._depths[value] > _MOST_DEPTH
        if value in self._needs_name or value in self._labels or is_shared or is_large:
            feature: dict[str, Any] = {"op": "expr", "expr": text}
            if re.search(_POLES, text):
                feature["infinite"] = True
            if value in self._wrapping:
                feature["wrap"] = True
            self._add(value, feature, "part")

    def _filled(self, value: Value) -> str:
        """Puts the operands into a template, and leaves out the brackets around any that has become a name."""
        operands = iter(value.operands)

        def fill(place: re.Match[str]) -> str:
            if place[0] in ("{{", "}}"):
                return place[0][0]
            operand = next(operands)
            is_bare = place[0] == "{}" or operand in self.names
            return self.spelling[operand] if is_bare else f"({self.spelling[operand]})"

        return re.sub(r"\{\{|\}\}|(?<![\w])\(\{\}\)|\{\}", fill, value.detail)


_POLES = r" //? | \*\* |\blog\w*\(|normal_quantile\("


def _has_poles(value: Value) -> bool:
    return value.form == "expression" and value.kind != "bool" and re.search(_POLES, value.detail) is not None


def _may_overflow(value: Value) -> bool:
    is_arithmetic = value.kind == "int" and value.form == "expression" and re.search(r" [-+*]+ |^abs", value.detail)
    return bool(is_arithmetic) and not largest(value) < 2**63
