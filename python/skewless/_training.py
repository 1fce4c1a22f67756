"""Drafts a spec from data, and learns what a spec leaves open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from skewless import _library
from skewless._batches import Prepared, prepare
from skewless._options import OnInvalid, limits_of, skips
from skewless._pipeline import Pipeline, Spec, load
from skewless._session import Session
from skewless._statistics import Draft, Statistics


class Fitted(Pipeline):
    """A pipeline that `fit` has learned."""

    rows: int
    skipped_rows: int
    passes: int


def infer(
    data: Any,
    *,
    label: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    decimal: Literal[".", ","] | None = None,
    limits: Mapping[str, int] | None = None,
) -> Draft:
    """Drafts a spec whose main output is "x".

    Args:
        data: A batch, or a function that returns an iterable of batches.
        label: The column to predict. It is no feature, and is needed in training only.
        date_order: For dates such as 01/02/2024, if none in their column shows which part is the day.
        decimal: For numbers such as 1,234, if none in their column shows which mark is the decimal one.
    """
    statistics = Statistics(limits=limits)
    for batch in data() if callable(data) else [data]:
        statistics.add(batch)
    return statistics.infer(label=label, date_order=date_order, decimal=decimal)


def fit(
    spec: Spec,
    data: Any,
    *,
    like: Spec | None = None,
    on_invalid: OnInvalid = "fail",
    statistics: bool = False,
    limits: Mapping[str, int] | None = None,
) -> Fitted:
    """Learns a spec's missing parameters.

    Args:
        data: A batch, or a function that returns an iterable of batches. That is called once for each pass.
        like: An older pipeline, whose slots are to stay as they are.
        on_invalid: By default an invalid row fails the fit.
        statistics: Keeps the inputs' statistics in the pipeline, as a baseline for drift. They hold values of the data.
    """
    unfitted = load(spec, limits=limits)
    batches = batches_of(data, unfitted)
    engine = _library.new_engine()
    options = {"skipInvalid": skips(on_invalid), "statistics": statistics, "limits": limits_of(unfitted._limits)}
    handle = engine.call(
        "fit", unfitted._text, like=None if like is None else load(like, limits=limits).text, **options
    )
    while True:
        for batch in batches():
            Session(engine, "learn", handle, batch).run(batch)
        reply, text = engine.call_for_file("advance", **handle)
        if reply.done:
            break
    fitted = Fitted(text, unfitted._limits)
    fitted.rows = reply.rows
    fitted.skipped_rows = reply.skipped_rows
    fitted.passes = reply.passes
    fitted.notes = reply.notes
    return fitted


def batches_of(data: Any, pipeline: Pipeline) -> Callable[[], Iterable[Prepared]]:
    if callable(data):
        return lambda: (prepare(batch, pipeline._serving_inputs) for batch in data())
    # A stream can be read only once, so every pass takes what that reading gave.
    prepared = prepare(data, pipeline._serving_inputs)
    return lambda: [prepared]
