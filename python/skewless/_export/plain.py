"""Turns the values of Python, NumPy and pandas into those of JSON."""

import decimal
import json
import math
import sys
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]


def plain(value: Any) -> Any:
    """Converts to JSON types. Code and other objects are only named, so that the importer can refuse them."""
    if isinstance(value, decimal.Decimal):
        return plain(float(value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else json.dumps(value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return plain(sorted(value))
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    if isinstance(value, type):
        return value.__name__
    if type(value).__name__ == "Interval" and isinstance(plain(value.left), (int, float)):
        # pandas spells the same bin "(18, 60]" or "(18.0, 60.0]", as its batch has a gap or not.
        return str(type(value)(float(value.left), float(value.right), value.closed))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, slice) and value.step is None:
        return plain({"start": value.start, "stop": value.stop})
    if not hasattr(value, "__name__"):
        return str(value)
    if any(getattr(sys.modules.get(home), value.__name__, None) is value for home in ("numpy", "scipy.special")):
        return value.__name__
    return f"{getattr(value, '__module__', '')}.{value.__name__}"


def plain_object(members: Mapping[str, Any]) -> Json:
    """Converts a mapping to a JSON object."""
    return {key: plain(item) for key, item in members.items()}


def plain_value(value: Any) -> Any:
    """Converts a value of a column, such as a category. A text that is spelled like a gap is wrapped, to stay text."""
    if isinstance(value, str) and value in ("NaN", "<NA>"):
        return {"text": str(value)}
    return plain(value)


def versions_of(modules: Mapping[str, str]) -> Json:
    """Returns the release of each library that is loaded, given the name of its module."""
    return {name: sys.modules[module].__version__ for name, module in modules.items() if module in sys.modules}


def class_name(value: Any, library: str) -> str:
    """Qualifies a class from elsewhere, which may share its name with one of the library's but not its behaviour."""
    kind = type(value)
    if kind.__module__.split(".")[0] == library:
        return kind.__name__
    return f"{kind.__module__}.{kind.__name__}"
