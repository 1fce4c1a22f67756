"""One job of the core, set up for one form of batch."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from skewless._batches import Prepared
from skewless._errors import DataError, LimitError
from skewless._features import Layout
from skewless._library import Handle, bridge
from skewless._records import parse
from skewless._tables import Table
from skewless._texts import Text


class Session:
    """It serves one thread at a time."""

    layout: Layout

    def __init__(self, engine: Handle, method: str, arguments: Mapping[str, Any], like: Prepared) -> None:
        setup = None
        if isinstance(like, Text):
            setup = {"method": "decode", "options": like.options}
        elif isinstance(like, Table):
            setup = {"method": "select", "names": like.names(), "zones": like.zones()}
        self._handle, selection = engine.open_session({"method": method, **arguments}, setup)
        if isinstance(like, Table):
            self._reads = _places(selection.reads, like.names())

    def run(
        self, batch: Prepared, context: list[Any] | None = None, into: list[tuple[str, Any]] | None = None
    ) -> tuple[int, bytes | None, tuple[Any, ...]]:
        """Returns the number of rows, the job's reply, and the buffers that `layout` describes."""
        data: Any = batch
        if type(batch) is not list:
            data = batch.contents if isinstance(batch, Text) else self._columns(batch)
        try:
            rows, reply, layout, buffers = bridge.run(self._handle.number, data, context, into)
        except OverflowError as error:
            raise LimitError(f"{error}. Give it in smaller batches.") from None
        if layout is not None:
            self.layout = Layout(parse(layout))
        return rows, reply, buffers

    def _columns(self, table: Any) -> Any:
        return table.rows, table.arrow, table.columns(self._reads)


def _places(reads: list[str], names: list[str]) -> list[int]:
    counts = Counter(names)
    for name in reads:
        if counts[name] != 1:
            raise DataError(f'the batch has {counts[name]} columns named "{name}"')
    places = {name: index for index, name in enumerate(names)}
    return [places[name] for name in reads]
