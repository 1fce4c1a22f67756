"""Reads pipelines and statistics."""

import codecs
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skewless._errors import UsageError


def read_json(source: Any) -> tuple[bytes, Path | None]:
    """Returns the JSON text of a path, of a text or of a dict, and the path if it is one."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n")[:1] in ("{", "[", ""):
        return source.removeprefix("\ufeff").encode(errors="replace"), None
    if isinstance(source, (str, os.PathLike)):
        return as_utf8(Path(source).read_bytes()), Path(source)
    if isinstance(source, (bytes, bytearray, memoryview)):
        return as_utf8(bytes(source)), None
    if isinstance(source, Mapping):
        return json.dumps(_spelled(source)).encode(), None
    raise UsageError(f"expected a path, JSON text or a dict, but this is of the type {type(source).__name__}")


def as_utf8(data: bytes) -> bytes:
    """Takes a file as Windows may have saved it: in UTF-16, or after a byte order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _spelled(value: Any) -> Any:
    """Spells NumPy's values, and the floats that JSON lacks, as the core reads them."""
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {key: _spelled(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [_spelled(item) for item in value]
    if hasattr(value, "tolist"):
        return _spelled(value.tolist())
    raise UsageError(f"a value of the type {type(value).__name__} cannot stand in a pipeline")
