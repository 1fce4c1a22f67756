"""Says what changed from one pipeline to another."""

from collections.abc import Mapping
from typing import Any

from skewless import _html, _library
from skewless._options import limits_of
from skewless._pipeline import Spec, load
from skewless._records import Record
from skewless._session import Session
from skewless._training import batches_of


class Difference(Record):
    """What changed for callers and for the model and, if rows were compared, how far each output moved."""

    slots_changed: bool
    """A model that was trained on the old outputs would misread the new ones."""
    changes: list[Record]

    def _repr_html_(self) -> str:
        rows = [[change.concerns, change.name, change.message] for change in self.changes]
        headline = "The slots have changed." if self.slots_changed else "The slots are the same."
        return _html.section(headline, _html.table(["Concerns", "Name", "Change"], rows))


def diff(old: Spec, new: Spec, data: Any = None, *, limits: Mapping[str, int] | None = None) -> Difference:
    """Compares two pipelines. The data is a batch, or a function that returns an iterable of batches."""
    engine = _library.new_engine()
    pipelines = [load(spec, limits=limits) for spec in (old, new)]
    handles = [engine.call("load", one._text, limits=limits_of(one._limits)).pipeline for one in pipelines]
    comparison = engine.call("diff", old=handles[0], new=handles[1])
    for batch in () if data is None else batches_of(data, pipelines[0])():
        for is_new in False, True:
            Session(engine, "compare", comparison | {"new": is_new}, batch).run(batch)
    return Difference(engine.call("difference", **comparison))
