"""From a live, fitted object to a pipeline that has been proved against it."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from skewless import _library
from skewless._arrays import library_of
from skewless._errors import ConversionError, DataError, InvalidError, MismatchError, SkewlessError, UsageError
from skewless._export import Json, Source, source_of
from skewless._models import leaf_difference, source_for
from skewless._pipeline import Pipeline
from skewless._probes import Evidence, gather_evidence
from skewless._records import Record
from skewless._texts import jsonl
from skewless._trace import traced

_NO_LIMITS = {"spec_bytes": 2**31 - 1}
_MOST_CELLS = 1_000_000


def convert(
    fitted: Any,
    sample: Any,
    *,
    replace: Mapping[str, Any] | None = None,
    keep_sample: bool = False,
    tolerance: float | None = None,
    weights: Mapping[str, Any] | None = None,
    feed: str = "example",
) -> Pipeline:
    """Makes a pipeline of a fitted model or transformer, and proves it on the sample and on rows made from that.

    Args:
        fitted: Anything that `save` takes. A final predictor is kept.
        sample: Some rows, as the object takes them.
        replace: Features written by hand, by the name of the step that they stand for. They are proved too.
        keep_sample: Leaves the rows of the proof in the pipeline, for `verify`. They hold your data.
        tolerance: How far a float may be from the object's, relative to its size or to 1 if it is smaller.
        weights: As for `save`.
        feed: As for `save`.

    Raises:
        ConversionError: Something cannot be reproduced. If a row came out differently, it is a MismatchError.
    """
    if sample is None:
        raise UsageError("convert needs a sample: some rows, as the object takes them")
    if isinstance(getattr(fitted, "pipeline_", None), Pipeline):
        return fitted.pipeline_  # type: ignore[no-any-return]
    # A user's step may change the rows that it is given, so whatever runs the object gets a copy.
    with _as_refusal():
        fitted = traced(fitted, deepcopy(sample), replace)
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        with _as_refusal():
            options: dict[str, Any] = {"weights": weights, "feed": feed, "beside": directory / "source"}
            source, rows = source_for(fitted, deepcopy(sample), partial(source_of, keep_predictor=True, **options))
            rows = deepcopy(rows)
            description = source.describe()
            recorded = source.record(deepcopy(rows))
        evidence = gather_evidence(source, rows, recorded, import_description(description, directory))
        if tolerance is not None:
            evidence.sample["tolerance"] = tolerance
        try:
            pipeline = import_description(description | {"sample": evidence.sample}, directory, keep_sample)
        except MismatchError as error:
            raise MismatchError(_explained(str(error), fitted, rows, evidence)) from None
    difference = _difference_as_given(pipeline, sample, evidence.sample["rows"])
    difference = difference or leaf_difference(fitted, deepcopy(sample), import_description)
    if difference is not None:
        raise MismatchError(difference)
    pipeline.notes = [*pipeline.notes, *(Record(message=note) for note in evidence.notes)]
    return pipeline


@contextmanager
def _as_refusal() -> Iterator[None]:
    """Gives this package's class to the error of an object that is not fitted, say, or that refuses its sample."""
    try:
        yield
    except SkewlessError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ConversionError(f"this cannot be converted with that sample: {type(error).__name__}: {error}") from error


def import_description(description: Json, directory: Path | None = None, keep_sample: bool = False) -> Pipeline:
    """Runs the importer, which also compares the pipeline with the description's sample if it has one."""
    text = json.dumps(description, allow_nan=False).encode()
    try:
        reply, file = _library.new_engine().call_for_file(
            "import", text, dir=directory and str(directory), keepSample=keep_sample
        )
    except InvalidError as error:
        raise MismatchError(str(error)) from None
    except SkewlessError as error:
        raise ConversionError(str(error)) from None
    pipeline = Pipeline(file, _NO_LIMITS)
    pipeline.notes = [Record(message=note) for note in reply.notes or ()]
    return pipeline


def recorded_sample(source: Source, sample: Any, directory: Path) -> Json:
    """Returns the rows that `convert` would prove a pipeline on, with the source's outputs for them."""
    recorded = source.record(deepcopy(sample))
    try:
        draft = import_description(source.describe(), directory)
    except (ConversionError, ImportError):
        # With no pipeline there is nothing to probe. Importing the file will say what is wrong.
        return recorded
    return gather_evidence(source, sample, recorded, draft).sample


def _difference_as_given(pipeline: Pipeline, sample: Any, proved_rows: list[Json]) -> str | None:
    """The proof reads rows as JSON. This says where a frame itself is read otherwise, as a rare type might be."""
    if not library_of(sample) or not hasattr(sample, "columns"):
        return None
    width = sum(output.get("width") or 1 for output in pipeline.describe().outputs)
    count = min(len(sample), 1 + _MOST_CELLS // width)
    proved = pipeline.transform(jsonl(json.dumps(proved_rows[:count])))
    try:
        given = pipeline.transform(sample[:count])
    except (DataError, InvalidError) as error:
        return f"the pipeline does not take the sample as it is: {error}"
    for name in proved:
        if not isinstance(proved[name], np.ndarray):
            continue
        is_same = (proved[name] == given[name]) | (proved[name] != proved[name]) & (given[name] != given[name])
        rows = np.nonzero(~np.ma.filled(is_same, True))[0]
        if len(rows) > 0:
            values = json.dumps(proved_rows[rows[0]], ensure_ascii=False)
            return (
                f'"{name}" differs on row {rows[0]} of the sample, which is not read as {values[:600]}. '
                "Give its columns plain types, such as numbers and text, and fit again."
            )
    return None


def _explained(difference: str, fitted: Any, sample: Any, evidence: Evidence) -> str:
    """Adds to the importer's message where its first row is from, and which step is to blame."""
    found = re.search(r"\brow (\d+)", difference)
    if found is None:
        return difference
    row = int(found[1])
    origin, rows = evidence.origin_of(row)
    step = _first_step_that_differs(fitted, sample, rows) or _label(fitted)
    values = json.dumps(evidence.sample["rows"][row], ensure_ascii=False)
    return f"{step} differs from its pipeline on {origin}: {values[:600]}\n{difference}"


def _label(step: Any, name: str | None = None) -> str:
    kind = getattr(step, "__name__", type(step).__name__)
    return kind if name is None else f'the step "{name}" ({kind})'


def _first_step_that_differs(fitted: Any, sample: Any, rows: Any) -> str | None:
    """Proves longer and longer beginnings of a scikit-learn Pipeline, and looks into a ColumnTransformer."""
    if hasattr(fitted, "steps"):
        for count, (name, step) in enumerate(fitted.steps, 1):
            if count == len(fitted.steps) or _differs(fitted[:count], sample, rows):
                inner = _first_step_that_differs(step, sample, rows) if count == 1 else None
                return _label(step, name) if inner is None else f'{inner} in "{name}"'
    for name, step, selection in getattr(fitted, "transformers_", ()):
        if isinstance(step, str) or name == "remainder":
            continue
        part_of_sample, part_of_rows = _select(sample, selection), _select(rows, selection)
        if _differs(step, part_of_sample, part_of_rows):
            inner = _first_step_that_differs(step, part_of_sample, part_of_rows)
            return _label(step, name) if inner is None else f'{inner} in "{name}"'
    return None


def _select(rows: Any, selection: Any) -> Any:
    from sklearn.utils import _safe_indexing  # despite its name, it is public

    return _safe_indexing(rows, selection, axis=1)


def _differs(step: Any, sample: Any, rows: Any) -> bool:
    try:
        source = source_of(step, deepcopy(sample))
        import_description(source.describe() | {"sample": source.record(deepcopy(rows))})
    except MismatchError:
        return True
    except (ValueError, TypeError):  # a step that gives text, say, cannot be compared by itself
        return False
    return False
