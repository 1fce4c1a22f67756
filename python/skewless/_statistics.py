"""Statistics of batches: to describe them, to infer a spec, or to ask whether they have drifted."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from skewless import _html, _library
from skewless._batches import prepare
from skewless._export.files import write_atomically
from skewless._files import read_json
from skewless._options import limits_of
from skewless._pipeline import Pipeline, Spec, embedded, load
from skewless._records import Record
from skewless._session import Session


class Draft(Pipeline):
    """A pipeline that `infer` has drafted, and that is not yet fitted."""

    columns: list[Record]
    """What was made of each column, and why."""


class Drift(Record):
    """How far each column is from a baseline."""

    drifted: bool
    columns: list[Record]

    def _repr_html_(self) -> str:
        rows = [[c.name, "drifted" if c.drifted else "", c.aspect, f"{c.distance:.3f}"] for c in self.columns]
        headline = "The data has drifted." if self.drifted else "The data has not drifted."
        return _html.section(headline, _html.table(["Column", "", "Aspect", "Distance"], rows))


class Statistics:
    """Gathers a pipeline's inputs as it reads them or, without a pipeline, every column. Threads may share it."""

    def __init__(self, pipeline: Spec | None = None, *, limits: Mapping[str, int] | None = None) -> None:
        self._pipeline = b"" if pipeline is None else load(pipeline, limits=limits)._text
        self._limits = limits
        self._start(b"")

    def _start(self, saved: bytes) -> None:
        self._lock = threading.RLock()
        self._engine = _library.new_engine()
        self._handle = self._engine.call("statistics", self._pipeline, limits=limits_of(self._limits)).statistics
        if saved:
            self._engine.call("mergeStatistics", saved, statistics=self._handle)
        self._row_session: Session | None = None
        self._saved = saved  # what a forked process starts from
        self._has_changed = False
        _living.add(self)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._pipeline, self._limits, self._snapshot()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._pipeline, self._limits, saved = state
        self._start(saved)

    def _snapshot(self) -> bytes:
        if self._has_changed:
            with self._held() as engine:
                self._saved = engine.call_for_text("saveStatistics", statistics=self._handle)
                self._has_changed = False
        return self._saved

    @contextmanager
    def _held(self) -> Iterator[_library.Handle]:
        with _library.starting:
            if self._engine.generation != _library.bridge.generation():
                self._start(self._saved)
        with self._lock:
            yield self._engine

    def add(self, batch: Any) -> Statistics:
        """Counts a batch. If that raises, nothing of it has been counted."""
        prepared = prepare(batch)
        with self._held() as engine:
            self._has_changed = True
            is_rows = isinstance(prepared, list)
            session = self._row_session if is_rows else None
            session = session or Session(engine, "gather", {"statistics": self._handle}, prepared)
            session.run(prepared)
            if is_rows:  # a service adds one request at a time
                self._row_session = session
        return self

    def merge(self, other: Statistics | Spec) -> Statistics:
        """Adds statistics that were gathered elsewhere, in any runtime."""
        saved = _text_of(other)
        with self._held() as engine:
            self._has_changed = True
            engine.call("mergeStatistics", saved, statistics=self._handle)
        return self

    def clear(self) -> None:
        """Forgets all that has been gathered, as at the start of a new hour or day."""
        with self._held() as engine:
            self._has_changed = True
            engine.call("clearStatistics", statistics=self._handle)

    def summary(self) -> Record:
        """Describes each column."""
        with self._held() as engine:
            return Record(engine.call("saveStatistics", statistics=self._handle, figuresOnly=True))

    def to_json(self, *, compact: bool = False) -> str:
        """Returns the statistics' file. It holds values of the data: up to 32,768 a column or, if compact, 1,024."""
        with self._held() as engine:
            return engine.call_for_text("saveStatistics", statistics=self._handle, compact=compact).decode()

    def save(self, path: str | os.PathLike[str], *, compact: bool = False) -> None:
        write_atomically(Path(path), self.to_json(compact=compact).encode())

    def drift(self, baseline: Statistics | Spec | None = None, *, threshold: float | None = None) -> Drift:
        """Compares with a baseline, by default the pipeline's. The threshold is the least distance that counts."""
        saved = self._pipeline if baseline is None else _text_of(baseline)
        with self._held() as engine:
            return Drift(engine.call("drift", saved, statistics=self._handle, threshold=threshold))

    def infer(
        self,
        *,
        label: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
    ) -> Draft:
        """Drafts a spec for the data so far."""
        with self._held() as engine:
            reply, text = engine.call_for_file(
                "infer", statistics=self._handle, label=label, dateOrder=date_order, decimal=decimal
            )
        draft = Draft(embedded(text, None, self._limits), self._limits)
        draft.columns = reply.columns
        draft.notes = reply.notes
        return draft

    def _repr_html_(self) -> str:
        summary = self.summary()
        head = ["Column", "Type", "Missing", "Distinct", "Range", "Most frequent"]
        return _html.section(f"{summary.rows:,} rows", _html.table(head, [_figures(c) for c in summary.columns]))


def _figures(column: Record) -> list[str]:
    numbers = column.get("numbers") if column.type == "number" else None
    span = f"{numbers['min']} to {numbers['max']}" if numbers and "min" in numbers else ""
    frequent = ", ".join(f"{entry.value} ({entry['count']:,})" for entry in column.frequent[:3])
    return [column.name, column.type, f"{column.missing:,}", f"{column.distinct:,}", span, frequent]


def _text_of(source: Statistics | Spec) -> bytes:
    if isinstance(source, Statistics):
        return source.to_json().encode()
    return source._text if isinstance(source, Pipeline) else read_json(source)[0]


_living: weakref.WeakSet[Statistics] = weakref.WeakSet()


def _before_fork() -> None:
    """Saves what has been gathered, since a forked process cannot ask its parent's library."""
    for statistics in list(_living):
        statistics._snapshot()


if hasattr(os, "fork"):
    os.register_at_fork(before=_before_fork)
