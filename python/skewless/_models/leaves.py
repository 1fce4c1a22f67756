"""Compares the leaves that a pipeline's trees reach with those of their source.

The rows are made from the trees themselves. For each distinct test, a row takes the path to a split that has it, and
then holds the threshold, the floats on either side of that, 0 and a gap; or each category and some that are none.
"""

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from skewless._batches import columns
from skewless._export.plain import Json, plain_object
from skewless._models import boosters, trees
from skewless._models.common import as_sparse, is_a, is_sparse, library_of
from skewless._models.describe import describe, innermost
from skewless._pipeline import Pipeline, load

MOST_TESTS = 8_000
"""A model with more distinct tests has this many tried, evenly spread."""
MOST_CELLS = 4_000_000
"""About how many numbers are held at once."""
MOST_CATEGORIES = 12
"""How many categories are tried at one split."""

_NO_LIMITS = {"spec_bytes": 2**31 - 1}

# A path is the slots that have been set on the way to a node, the last one first.
_Path = tuple[int, float, "_Path"] | None


@dataclass(frozen=True)
class _Test:
    slot: int
    # These are values that go to each side, if the path allows it.
    left: float
    right: float
    values: list[float]


def leaf_difference(fitted: Any, sample: Any, import_description: Callable[[Json], Pipeline]) -> str | None:
    """Says where the leaves of a model's trees first differ from those of their pipeline, or returns None."""
    for model, matrix in [] if library_of(fitted) == "keras" else innermost(fitted, sample):
        is_booster = library_of(model) in ("xgboost", "lightgbm")
        if not is_booster and not is_a(model, *trees.CLASSES, trees.HISTOGRAM):
            continue
        predictor = plain_object(describe(model, matrix))
        spec = import_description({"class": "Model", "leaves": True, "predictor": predictor}).spec
        comparison = _Comparison(spec, takes_any_category=is_booster)
        for rows in comparison.batches(is_sparse(matrix)):
            whole = comparison.widened(rows, is_sparse(matrix))
            expected = boosters.leaves(model, whole) if is_booster else trees.leaves(model, whole)
            difference = comparison.difference(rows, np.reshape(expected, (len(rows), -1)))
            if difference is not None:
                return f"{type(model).__name__} differs from its pipeline {difference}"
    return None


class _Comparison:
    """A pipeline that gives leaves. Its rows have only the slots that are tested, since a matrix may be very wide."""

    def __init__(self, spec: Json, takes_any_category: bool) -> None:
        forest = spec["features"]["score"]
        stored = spec["tables"][forest["trees"]]
        self._width = forest["width"]
        self._slots = sorted({group["slot"] for group in stored["tests"]}) or [0]
        self._nodes = _nodes(stored["nodes"])
        self._takes_gaps = not forest.get("reject_missing")
        place_of = {slot: place for place, slot in enumerate(self._slots)}
        self._tests: list[_Test] = []
        for group in stored["tests"]:
            group["slot"] = place_of[group["slot"]]
            self._tests += _set_tests(group, takes_any_category) if "sets" in group else _threshold_tests(group)
        spec["inputs"]["x"]["shape"] = [len(self._slots)]
        for feature in spec["features"].values():
            feature["width"] = len(self._slots)
        self._pipeline = load(spec, limits=_NO_LIMITS)
        self._trees = self._pipeline.describe().outputs[0].width

    def batches(self, is_sparse_source: bool) -> Iterator[Any]:
        held = max(self._trees, len(self._slots) if is_sparse_source else self._width)
        rows = [np.zeros(len(self._slots))]
        for test, path in self._paths():
            base = np.zeros(len(self._slots))
            steps = []
            while path is not None:
                slot, value, path = path
                steps.append((slot, value))
            for slot, value in reversed(steps):
                base[slot] = value
            for value in [*test.values, 0.0, np.nan] if self._takes_gaps else [*test.values, 0.0]:
                rows.append(base.copy())
                rows[-1][test.slot] = value
            if len(rows) * held >= MOST_CELLS:
                yield np.array(rows)
                rows = []
        if rows:
            yield np.array(rows)

    def _paths(self) -> Iterator[tuple[_Test, _Path]]:
        """Yields tests, each with the path to its first split."""
        untried = set(np.linspace(0, len(self._tests) - 1, min(len(self._tests), MOST_TESTS)).astype(int).tolist())
        waiting: list[_Path] = []
        for code in self._nodes:
            path = waiting.pop() if waiting else None
            if code % 2 == 0:
                continue
            test = self._tests[code // 2]
            if code // 2 in untried:
                untried.remove(code // 2)
                yield test, path
            for value in (test.right, test.left):
                waiting.append((test.slot, value, path) if self._takes_gaps or value == value else path)

    def widened(self, rows: Any, is_sparse_source: bool) -> Any:
        """Returns the rows with all their slots, as the source takes them."""
        if is_sparse_source:
            narrow = as_sparse(rows)
            slots = np.array(self._slots, np.int32)[narrow.indices]
            return type(narrow)((narrow.data, slots, narrow.indptr), shape=(len(rows), self._width))
        whole = np.zeros((len(rows), self._width))
        whole[:, self._slots] = rows
        return whole

    def difference(self, rows: Any, expected: Any) -> str | None:
        reached = self._pipeline.transform(columns({"x": rows}))["score"].reshape(len(rows), -1)
        if reached.shape != expected.shape:
            return f"in its trees: it has {expected.shape[1]}, but the pipeline has {reached.shape[1]}"
        differing = np.argwhere(reached != expected)
        if len(differing) == 0:
            return None
        row, tree = differing[0]
        values = {self._slots[place]: value for place, value in enumerate(rows[row].tolist()) if value != 0}
        return (
            f"in tree {tree}: it reaches leaf {expected[row, tree]:.0f}, and the pipeline {reached[row, tree]:.0f}, "
            f"where the features that are not 0 are {values}"
        )


def _nodes(stored: Any) -> list[int]:
    if isinstance(stored, list):
        return stored
    codes = []
    code = shift = 0
    for byte in base64.b64decode(stored):
        code |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            codes.append(code)
            code = shift = 0
    return codes


def _numbers(stored: Any) -> Any:
    if isinstance(stored, list):
        return np.array([float(number) for number in stored])
    return np.frombuffer(base64.b64decode(stored["base64"]), np.dtype(stored["dtype"]).newbyteorder("<")).astype(float)


def _threshold_tests(group: Json) -> list[_Test]:
    # A threshold past float32's range parts the numbers from the gaps. The sources refuse numbers that are so large.
    stored = _numbers(group["thresholds"])
    largest = float(np.finfo(np.float32).max) / 2
    wide = np.clip(stored, -largest, largest)
    narrow = wide.astype(np.float32)
    values = np.column_stack(
        [
            np.nextafter(numbers, numbers.dtype.type(toward))
            for numbers in (narrow, wide)
            for toward in (-np.inf, np.inf)
        ]
        + [narrow, wide]
    )
    # The first two columns are then on either side of the threshold, whatever the comparison and its precision.
    lefts = np.where(stored < wide, np.nan, values[:, 0])
    rights = np.where(stored > wide, np.nan, values[:, 1])
    return [
        _Test(group["slot"], left, right, list(dict.fromkeys(row)))
        for left, right, row in zip(lefts.tolist(), rights.tolist(), values.tolist(), strict=True)
    ]


def _set_tests(group: Json, takes_any_category: bool) -> list[_Test]:
    highest = max((category for members in group["sets"] for category in members), default=0)
    strays = [-1.0, -0.5, 1.5, highest + 1.0] if takes_any_category else []
    tests = []
    for members in group["sets"]:
        others = sorted(set(range(min(highest + 1, len(members) + MOST_CATEGORIES))) - set(members))
        half = MOST_CATEGORIES // 2
        values = [*members[:half], *members[-1:], *others[:half], *strays]
        tests.append(_Test(group["slot"], members[0] if members else np.nan, others[0] if others else np.nan, values))
    return tests
