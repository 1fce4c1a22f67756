"""A step that the user has written as features, with `convert(..., replace={step: features})`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from skewless._trace.casts import kind_of_column
from skewless._trace.recording import Refusal
from skewless._trace.standin import column_of
from skewless._trace.tracing import as_table, labels_of
from skewless._trace.writer import TYPES


def handwritten_step(name: str, given: Any, data: Any, result: Any) -> dict[str, Any]:
    """`data` and `result` are what the real step takes and gives."""
    inputs, labels = labels_of(data, "x"), labels_of(result, f"{name}_")
    if isinstance(given, str) or isinstance(given, Mapping) and isinstance(given.get("op"), str):
        given = [given]
    if not isinstance(given, Mapping):
        given = dict(
            zip(
                labels if len(given) == len(labels) else map(f"{name}_{{}}".format, range(len(given))),
                given,
                strict=True,
            )
        )
    features = {key: {"op": "expr", "expr": x} if isinstance(x, str) else dict(x) for key, x in given.items()}
    table = as_table(result)
    types = [TYPES[kind_of_column(column_of(table, place)) or "float64"] for place in range(len(labels))]

    sources = [label if label in features or label in inputs else None for label in labels]
    spare = [key for key in features if key not in labels and not _is_read(key, features)]
    step: dict[str, Any] = {"inputs": inputs, "features": features}
    if len(spare) == 1 and len(labels) > 1 and not any(sources):
        return step | {"outputs": [{"from": spare[0], "slots": labels, "type": types[0]}]}
    if len(spare) != sources.count(None):
        lacking = [label for label, source in zip(labels, sources, strict=True) if source is None]
        what = f"the features under replace give {len(spare)} more columns, but the step also gives {lacking}"
        raise Refusal(what, f"Write a feature for each, in that order. The step's own columns are {inputs}.")
    sources = [source or spare.pop(0) for source in sources]
    outputs = zip(labels, sources, types, strict=True)
    return step | {"outputs": [{"name": label, "from": source, "type": kind} for label, source, kind in outputs]}


def _is_read(name: str, features: Mapping[str, Any]) -> bool:
    def reads(feature: Mapping[str, Any]) -> bool:
        in_expression = re.search(rf"(?<![\w'\"]){re.escape(name)}(?![\w'\"(])", feature.get("expr", ""))
        return bool(in_expression) or name == feature.get("input") or name in feature.get("inputs", ())

    return any(reads(feature) for key, feature in features.items() if key != name)
