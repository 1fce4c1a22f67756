"""Says what a Python value is as a cell, where its type is not one of JSON's."""

import dataclasses
import datetime
import decimal
import enum
import numbers
import uuid
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

# The tags of core/batch.
NULL, FLOAT, SINGLE, STRING, INT, UINT, BOOL, TIME, _, NUMERAL, _, _, OTHER = range(1, 14)

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MICROSECOND = datetime.timedelta(microseconds=1)
_MISSING_TYPES = ("NAType", "NaTType", "MaskedConstant")  # of pandas and NumPy
_SPELLED_TYPES = ("Period", "Interval")  # of pandas

Cell = tuple[int | None, Any]
"""A tag and its bits, float or bytes; or no tag, and a plainer value."""


def explain(value: Any) -> Cell:
    kind = type(value).__name__
    if kind in _MISSING_TYPES:
        return NULL, 0
    if isinstance(value, np.generic):
        return _numpy_scalar(value)
    if isinstance(value, enum.Enum):
        return None, value.value
    if isinstance(value, str):  # half of a surrogate pair becomes U+FFFD, as in JavaScript
        return STRING, value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    if isinstance(value, (bytes, bytearray, memoryview)):
        return STRING, bytes(value)
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return _number(value)
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return _time(value)
    if isinstance(value, uuid.UUID) or kind in _SPELLED_TYPES:
        return None, str(value)
    return _container(value)


def _numpy_scalar(value: Any) -> Cell:
    if isinstance(value, (np.datetime64, np.timedelta64)) and np.isnat(value):
        return NULL, 0
    if isinstance(value, np.datetime64):
        return None, str(value.astype("datetime64[us]"))
    if isinstance(value, np.timedelta64):
        return FLOAT, float(value / np.timedelta64(1, "s"))
    if isinstance(value, np.floating):
        return SINGLE if value.itemsize <= 4 else FLOAT, float(value)
    if isinstance(value, np.complexfloating):
        return None, complex(value)
    if value.dtype.names:
        return None, {name: value[name] for name in value.dtype.names}
    return None, value.item()


def _number(value: Any) -> Cell:
    if isinstance(value, int):
        if -(2**63) <= value < 2**64:
            return INT if value < 2**63 else UINT, value
        value = decimal.Decimal(value)
    if isinstance(value, decimal.Decimal) and value.is_finite():
        return NUMERAL, str(value).encode()
    return FLOAT, float(value)


def _time(value: datetime.date | datetime.time | datetime.timedelta) -> Cell:
    if isinstance(value, datetime.timedelta):
        return FLOAT, value / datetime.timedelta(seconds=1)
    if isinstance(value, datetime.datetime) and value.utcoffset() is not None:
        return TIME, (value - _EPOCH) // _MICROSECOND
    # A time with no offset goes as text, since only its input knows which zone it is in.
    return None, value.isoformat()


def _container(value: Any) -> Cell:
    if isinstance(value, Mapping):
        return None, dict(value)
    if isinstance(value, np.ndarray):
        plain = np.asarray(value) if isinstance(value, np.matrix) else value
        return None, list(plain) if plain.ndim > 0 else plain[()]
    if type(value).__name__ == "Series" and hasattr(value, "to_dict"):  # a row of a pandas frame
        return None, value.to_dict()
    if hasattr(value, "_asdict"):
        return None, value._asdict()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return None, {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Sequence):
        return None, list(value)
    if isinstance(value, Set):  # its order differs from one process to the next
        return None, sorted(value, key=str)
    return OTHER, f"a value of the type {type(value).__name__}".encode()
