"""Chooses the values of one input on which a pipeline is most likely to differ from its source."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from skewless._errors import SkewlessError
from skewless._pipeline import Pipeline
from skewless._records import Record
from skewless._samples import is_gap
from skewless._tables import columns

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_EDGES = 1024
"""How many of the places where an input changes a bucket or a flag are sought."""
MOST_TREE_EDGES = 64
"""The same for a forest, whose every threshold has a proof of its own."""

_UNKNOWN_TEXT = "never seen"
_ODD_TEXTS = ["", " ", "Ünïcödé 語 🙂", " Mixed CASE, punctuation!  and\ttabs ", "0"]
_EXTREME_INTEGERS = [0, 1, -1, 10**6, -(10**6), 2**31 - 1, -(2**31)]
_EXTREME_FLOATS = [0.0, 1.0, -1.0, 0.5, 1e-12, -1e-12, 1e6, -1e6, 1e12, -1e12]
# A leap day, the ends of a year and of 1970's first day, and the nights on which clocks change.
_ODD_TIMES = ["2024-02-29T12:00", "2020-12-31T23:59:59", "2021-01-03T00:00", "1969-12-31T23:59:59", "2038-06-30T06:00"]
_ODD_TIMES += ["2023-03-12T08:30", "2023-11-05T07:30", "2023-03-26T01:30", "2023-10-29T01:30"]

# The parameters whose values an op compares its input with.
_COMPARED = ("vocabulary", "boundaries", "keys", "from", "min", "max", "missing", "value")
# These ops may round differently from their source, so the very float at which a later bucket changes may differ too.
_ROUNDING_OPS = {"log1p", "power", "quantile", "normalize", "polynomial", "project", "interpolate", "embed"}
_MODEL_OPS = {"linear", "dense", "forest"}
_ROUNDING_FUNCTION = re.compile(
    r"\*\*|\b(pow|cbrt|hypot|exp|log|a?sin|a?cos|a?tan|sigmoid|normal|cyclic|distance|std|mean|sum)\w*\("
)
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|`[^`]*`|[A-Za-z_]\w*|(\d+\.?\d*(?:[eE][-+]?\d+)?)""")


class Prober:
    """Reads what a draft pipeline does with each input."""

    def __init__(self, draft: Pipeline, base_row: Mapping[str, Any]) -> None:
        self._draft = draft
        self._base_row = base_row
        self._spec = draft.spec
        self._users: dict[str, list[Record]] = {}
        for feature in draft.describe().features:
            for name in feature.inputs:
                self._users.setdefault(name, []).append(feature)

    def values(self, inputs: list[Record], seen: Sequence[Any]) -> dict[str, list[Any]]:
        """Returns the values to try in the column that those inputs read, by what they are there to try."""
        features = self._downstream(inputs)
        declared = [self._spec["inputs"][given.name] for given in inputs]
        constants = [value for part in declared + self._parameters(features) for value in _constants(part)]
        present = [cell for cell in seen if not is_gap(cell)]
        if present and isinstance(present[0], Mapping):
            return _dictionaries(constants)
        items = [item for cell in present for item in _items(cell)]
        by_purpose = self._scalars(inputs[0], features, constants, items)
        if not present or not _is_list(present[0]):
            return {"a gap": [None]} | by_purpose
        if not inputs[0].list:
            return {purpose: [_filled(present[0], value) for value in values] for purpose, values in by_purpose.items()}
        lists = {purpose: [[value] for value in values] for purpose, values in by_purpose.items()}
        return lists | {"an empty list": [[]], "a repeated item": [2 * items[:2]]}

    def _downstream(self, inputs: list[Record]) -> list[Record]:
        found: dict[str, Record] = {}
        waiting = [given.name for given in inputs]
        while waiting:
            for feature in self._users.get(waiting.pop(), ()):
                if feature.name not in found:
                    found[feature.name] = feature
                    waiting.append(feature.name)
        return list(found.values())

    def _parameters(self, features: list[Record]) -> list[Any]:
        return [self._spec["features"].get(feature.name, {}) for feature in features]

    def _may_round(self, feature: Record) -> bool:
        expression = self._parameters([feature])[0].get("expr", "")
        return feature.op in _ROUNDING_OPS or _ROUNDING_FUNCTION.search(expression) is not None

    def _scalars(self, given: Record, features: list[Record], constants: list[Any], seen: list[Any]) -> dict[str, Any]:
        if seen and isinstance(seen[0], datetime.date):
            return {"an unusual time": _times_like(seen[0])}
        if seen and isinstance(seen[0], bool):
            return {"a category": [False, True]}
        if isinstance(seen[0], (str, bytes)) if seen else given.type == "string":
            known = list(dict.fromkeys(value for value in constants if isinstance(value, str)))
            respelled = [spelling for text in known[:1] for spelling in (text.swapcase(), f" {text} ")]
            return {"a category": known, "an unknown value": [_UNKNOWN_TEXT, *respelled], "unusual text": _ODD_TEXTS}
        if seen and not isinstance(seen[0], (int, float)):
            return {}

        is_whole = all(isinstance(value, int) for value in seen) if seen else "int" in given.type
        dtype = np.dtype(np.int64 if is_whole else np.float32 if given.type == "float32" else np.float64)
        compared = _numbers(constants, dtype)
        extremes = _numbers(_EXTREME_INTEGERS if is_whole else _EXTREME_FLOATS, dtype)
        known_numbers = np.concatenate([compared, _numbers(seen, dtype)])
        starts = np.concatenate([extremes, known_numbers])
        exact, inexact = self._stepwise(features)
        edges = self._edges(given, exact, starts)
        rounded_edges = _round_numbers_at(self._edges(given, inexact, starts))
        return {
            "a category or a boundary": _with_neighbours(np.concatenate([compared, edges])) + rounded_edges,
            "an unknown value": [(known_numbers.max(initial=0) + 7).item()],
            "an extreme": extremes.tolist(),
        }

    def _stepwise(self, features: list[Record]) -> tuple[list[Record], list[Record]]:
        """Returns the features that move in steps: those whose operands are exact, and those after a rounding op."""
        models = [feature for feature in features if feature.op in _MODEL_OPS]
        # A class that flips on a decision boundary is rounding, and no fault.
        decided = {feature.name for feature in self._downstream(models)}
        rounding = [feature for feature in features if self._may_round(feature)]
        inexact = {feature.name for feature in rounding + self._downstream(rounding)}
        stepwise = [feature for feature in features if _is_stepwise(feature) and feature.name not in decided]
        return [f for f in stepwise if f.name not in inexact], [f for f in stepwise if f.name in inexact]

    def _edges(self, given: Record, stepwise: list[Record], starts: NDArray[Any]) -> NDArray[Any]:
        """Finds by bisection the values at which a bucket, a flag or a tree's leaf changes.

        That also places a boundary that comes after other steps, such as a scaler.
        """
        names = [feature.name for feature in stepwise]
        most = MOST_TREE_EDGES if any(feature.op == "forest" for feature in stepwise) else MOST_EDGES
        if not names or given.list or given.width != 1:
            return starts[:0]
        context = {key: value for key, value in self._base_row.items() if key != given.column}

        def signatures(ranks: NDArray[np.int64]) -> NDArray[Any]:
            batch = columns({given.column: _from_ranks(ranks, starts.dtype)})
            outputs = self._draft.transform(
                batch, outputs=names, context=context, allow_missing=True, allow_infinite=True, on_invalid="skip"
            )
            table = np.column_stack([np.ma.filled(outputs[name], 0) for name in names]).astype(float)
            whole = np.full((len(ranks), table.shape[1]), np.inf)
            whole[outputs.kept] = np.nan_to_num(table, nan=-np.inf)
            return whole

        points = np.unique(_ranks(starts))
        low, high = points[:-1], points[1:]
        try:
            while True:
                changing = np.flatnonzero((signatures(low) != signatures(high)).any(axis=1))
                changing = changing[spread(len(changing), most)]
                low, high = low[changing], high[changing]
                is_open = low + 1 < high
                if not is_open.any():
                    return _from_ranks(high, starts.dtype)
                middle = ((low >> 1) + (high >> 1) + (low & high & 1))[is_open]
                low, high = np.sort(np.concatenate([low, middle])), np.sort(np.concatenate([high, middle]))
        except SkewlessError:  # the base row is itself invalid, which the proof will report
            return starts[:0]


def spread(count: int, most: int) -> list[int]:
    """Returns at most that many indexes, evenly spaced."""
    return list(np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist())


def _is_stepwise(feature: Record) -> bool:
    if feature.list or feature.op in ("hash", "cross", "lookup"):
        return False
    return feature.op == "forest" or feature.type == "bool" or "buckets" in feature


def _constants(parameters: Mapping[str, Any]) -> Iterator[Any]:
    for key in _COMPARED:
        yield from _items(parameters.get(key))
    for single, double, number in _LITERAL.findall(parameters.get("expr", "")):
        if number:
            yield from (float(number), -float(number))
        elif single or double:
            yield single or double


def _is_list(cell: Any) -> bool:
    return isinstance(cell, (list, tuple, set, np.ndarray))


def _items(cell: Any) -> list[Any]:
    if isinstance(cell, (np.ndarray, np.generic)):
        return _items(cell.tolist())
    if _is_list(cell):
        return [item for inner in cell for item in _items(inner)]
    return [] if is_gap(cell) else [cell]


def _filled(vector: Any, value: Any) -> Any:
    return [_filled(item, value) for item in vector] if _is_list(vector) else value


def _dictionaries(constants: list[Any]) -> dict[str, list[Any]]:
    known = [{key: 2.5} for key in constants if isinstance(key, str)]
    return {"a category": known, "an unknown value": [{_UNKNOWN_TEXT: 1}, {_UNKNOWN_TEXT: "x"}], "a gap": [{}]}


def _times_like(example: datetime.date) -> list[Any]:
    times = [datetime.datetime.fromisoformat(text) for text in _ODD_TIMES]
    if not isinstance(example, datetime.datetime):
        return [time.date() for time in times]
    if example.tzinfo is None:
        return times
    return [time.replace(tzinfo=datetime.timezone.utc).astimezone(example.tzinfo) for time in times]


def _numbers(values: Sequence[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    numbers = [value for value in values if isinstance(value, (int, float)) and abs(value) < 2**62]
    return np.unique(np.array(numbers, dtype))


def _round_numbers_at(edges: NDArray[Any]) -> list[Any]:
    """Returns the values that real data has at some edges. A quantile's edge, for one, is often a training value."""
    if edges.dtype.kind == "i":
        return _with_neighbours(edges)
    few, many = (4, 6) if edges.dtype == np.float32 else (9, 12)  # significant digits
    return [
        float(f"{edge:.{few}g}") for edge in edges.tolist() if float(f"{edge:.{few}g}") == float(f"{edge:.{many}g}")
    ]


def _with_neighbours(values: NDArray[Any]) -> list[Any]:
    ranks = _ranks(values)
    return list(_from_ranks(np.unique([ranks - 1, ranks, ranks + 1]), values.dtype).tolist())


# The rank of a number is its place among all the numbers of its type, so the ranks of neighbouring floats differ by 1.


def _ranks(values: NDArray[Any]) -> NDArray[np.int64]:
    if values.dtype.kind == "i":
        return values
    sizes = np.abs(values).view(f"i{values.itemsize}").astype(np.int64)
    return np.where(values < 0, -sizes, sizes)


def _from_ranks(ranks: NDArray[np.int64], dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.kind == "i":
        return ranks
    sizes = np.abs(ranks).astype(f"i{dtype.itemsize}").view(dtype)
    return np.where(ranks < 0, -sizes, sizes)
