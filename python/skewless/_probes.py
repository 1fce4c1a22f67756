"""Gathers the rows that a pipeline is proved on: a user's sample, and probes that are made from it.

A sample proves only what it exercises. A probe is one of its rows with a value changed to one that it may lack.
"""

from __future__ import annotations

import json
import math
import warnings
from dataclasses import dataclass
from typing import Any

from skewless._export import Json, Source
from skewless._pipeline import Pipeline
from skewless._probe_values import Prober, spread
from skewless._records import Record
from skewless._samples import Sample, sample_of
from skewless._texts import jsonl

MOST_GROUPS = 64
"""Past this many columns, a probe changes several at once, so that the work does not grow with their square."""
MOST_CELLS = 4_000_000
"""About how many values the probes and their outputs may have in all."""
MOST_RETRIES = 24
"""How often probes of one purpose are halved to get past those that the source refuses."""


@dataclass(frozen=True)
class _Probe:
    base: int
    changes: dict[str, Any]
    purpose: str

    def __str__(self) -> str:
        return f"row {self.base} of the sample with {self.purpose} in {', '.join(map(json.dumps, self.changes))}"


class Evidence:
    """Rows, and a source's outputs for them."""

    def __init__(self, source: Source, rows: Sample, recorded: Json) -> None:
        self.sample = recorded
        """The "sample" of a description."""
        self.notes: list[str] = []
        self.rows = rows
        self._source = source
        self._probes: list[_Probe] = []

    def origin_of(self, row: int) -> tuple[str, Any]:
        """Says where a row is from, and returns it in the form that the source takes."""
        if row < len(self.rows):
            return f"row {row} of the sample", self.rows.rows([row], {})
        probe = self._probes[row - len(self.rows)]
        return str(probe), self._rows_of([probe])

    def _rows_of(self, probes: list[_Probe]) -> Any:
        changes = {name: [probe.changes[name] for probe in probes] for name in probes[0].changes}
        return self.rows.rows([probe.base for probe in probes], changes)

    def record(self, probes: list[_Probe]) -> None:
        """Adds the probes that the source accepts. One that it refuses has no answer to compare."""
        waiting = [probes]
        for _ in range(1 + MOST_RETRIES):
            if not waiting:
                return
            part = waiting.pop(0)
            try:
                recorded = self._source.record(self._rows_of(part))
            except Exception:  # each library refuses a row with errors of its own
                half = len(part) // 2
                waiting += [part[:half], part[half:]] if half else []
                continue
            self.sample["rows"] += recorded["rows"]
            self.sample["expected"] += recorded["expected"]
            self._probes += part

    def drop_unread(self, columns: list[str]) -> None:
        """Leaves out the keys that start no input's column. A row with only such keys would look like a mistake."""
        keys = {key for row in self.sample["rows"] for key in row}
        exact = set(columns)
        read = {
            key for key in keys if key in exact or any(column.startswith((f"{key}.", f"{key}[")) for column in exact)
        }
        self.sample["rows"] = [{key: row[key] for key in row if key in read} for row in self.sample["rows"]]

    def drop_invalid(self, draft: Pipeline) -> None:
        """Leaves out the probes that the pipeline refuses, which is no wrong answer, and notes them."""
        first = len(self.rows)
        valid = draft.validate(jsonl(json.dumps(self.sample["rows"][first:]))).valid.tolist()
        refused = [probe for probe, is_valid in zip(self._probes, valid, strict=True) if not is_valid]
        if refused:
            self.notes.append(f"the pipeline refuses {len(refused)} rows that its source takes, such as {refused[0]}")
        for rows in (self.sample["rows"], self.sample["expected"], self._probes):
            start = len(rows) - len(valid)
            rows[start:] = [row for row, is_valid in zip(rows[start:], valid, strict=True) if is_valid]


def gather_evidence(source: Source, sample: Any, recorded: Json, draft: Pipeline) -> Evidence:
    """Adds probes to what has been recorded of the sample."""
    inputs_by_column: dict[str, list[Record]] = {}
    for given in draft.describe().inputs:
        inputs_by_column.setdefault(given.column, []).append(given)
    evidence = Evidence(source, sample_of(sample, list(inputs_by_column)), recorded)
    rows, expected = evidence.sample["rows"], evidence.sample["expected"]
    prober = Prober(draft, rows[0])
    values_by_column = {}
    for column, inputs in inputs_by_column.items():
        seen = evidence.rows.column(column)
        if seen is not None:
            values_by_column[column] = prober.values(inputs, seen)

    columns = list(values_by_column)
    group_size = max(1, math.ceil(len(columns) / MOST_GROUPS))
    row_cells = len(rows[0]) + sum(len(values) for values in expected[0].values())
    most_values = max(32, MOST_CELLS * group_size // (row_cells * max(1, len(columns))))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # libraries warn of unknown categories and of overflow
        for start in range(0, len(columns), group_size):
            group = {column: values_by_column[column] for column in columns[start : start + group_size]}
            for purpose in dict.fromkeys(purpose for by_purpose in group.values() for purpose in by_purpose):
                values = {
                    column: by_purpose[purpose] for column, by_purpose in group.items() if by_purpose.get(purpose)
                }
                if values:
                    _probe(evidence, purpose, values, most_values)
    evidence.drop_unread(list(inputs_by_column))
    evidence.drop_invalid(draft)
    return evidence


def _probe(evidence: Evidence, purpose: str, values: dict[str, list[Any]], most_values: int) -> None:
    count = max(map(len, values.values()))
    if count > most_values:
        evidence.notes.append(
            f"of {count} values that are {purpose} in {next(iter(values))!r}, {most_values} were tried"
        )
    # A boundary was found on the first row. Other values go to rows in turn, and so meet more of the other columns'.
    bases = 1 if "boundary" in purpose else len(evidence.rows)
    evidence.record(
        [
            _Probe(index % bases, {column: tried[index % len(tried)] for column, tried in values.items()}, purpose)
            for index in spread(count, most_values)
        ]
    )
