"""Serves the preview page for a pipeline and some data."""

import json
import math
from typing import Any

import numpy as np

from skewless import _html, _library
from skewless._arrays import library_of
from skewless._errors import UsageError
from skewless._texts import Text
from skewless._values import NULL, NUMERAL, TIME, explain


class Preview:
    """A page that is served to this machine alone, until it is closed or the process ends."""

    def __init__(self, pipeline: str, batch: Any) -> None:
        data = _as_text(batch)
        self._engine = _library.new_engine()
        reply = self._engine.call("preview", data.contents, pipeline=pipeline, options=data.options)
        self.url: str = reply.url

    def close(self) -> None:
        if self._engine.generation == _library.bridge.generation():
            self._engine.call("closePreview")

    def __repr__(self) -> str:
        return f"<skewless.Preview at {self.url}>"

    def _repr_html_(self) -> str:
        return _html.link("Open the preview", self.url)


def _as_text(batch: Any) -> Text:
    if isinstance(batch, Text):
        return batch
    library = library_of(batch)
    if library and hasattr(batch, "columns"):
        as_rows = {"pandas": lambda: batch.to_dict("records"), "polars": lambda: batch.to_dicts()}
        batch = as_rows.get(library, lambda: batch.to_pylist())()
    if not isinstance(batch, (list, dict)):
        raise UsageError(f"a preview takes a data frame, dicts or text, and not a {type(batch).__name__}")
    return Text(json.dumps(_as_json(batch)).encode(), {"format": "jsonl"})


def _as_json(value: Any) -> Any:
    if type(value) is float:
        return value if math.isfinite(value) else None if math.isnan(value) else json.dumps(value)
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    tag, payload = explain(value)
    if tag == NULL:
        return None
    if tag == TIME:
        return f"{np.datetime64(payload, 'us')}Z"
    if tag == NUMERAL:
        return float(payload)
    return payload.decode(errors="replace") if isinstance(payload, bytes) else _as_json(payload)
