"""Describes a fitted `skewless.Transformer` as a step of a scikit-learn model."""

from typing import Any

from skewless._errors import ConversionError
from skewless._export.plain import Json
from skewless._pipeline import Pipeline


def describe_step(pipeline: Pipeline, output: str, columns: list[str], slots: list[str]) -> Json:
    """Returns the ready-made features that one output needs. The step is given those columns, and names those slots."""
    spec = pipeline.spec
    described = pipeline.describe([output])
    (matrix,) = described.outputs
    operands = {feature.name: feature.inputs for feature in described.features}
    needed: dict[str, None] = {}

    def need(name: str) -> None:
        if name not in needed:
            for operand in operands.get(name, ()):
                need(operand)
            needed[name] = None

    need(matrix["from"])
    # A column that no input reads keeps its place, under a name that nothing has.
    readings: dict[str, Any] = {column: f"unread {column}" for column in columns}
    for name in needed.keys() & spec["inputs"].keys():
        column = spec["inputs"][name].get("column", name)
        if not isinstance(readings.get(column), str):
            raise ConversionError(
                f"the Transformer's input {name!r} is not the one reading of a column that it is given. "
                "Save its pipeline_, and use `skewless import MODEL --features PIPELINE`."
            )
        readings[column] = spec["inputs"][name] | {"name": name}

    return {
        "class": "Features",
        "exact": True,
        "inputs": list(readings.values()),
        "features": {name: spec["features"][name] for name in needed if name in operands},
        "rules": spec.get("rules", {}),
        "tables": spec.get("tables", {}),
        "outputs": [{"from": matrix["from"], "type": matrix.type, "slots": slots}],
    }
