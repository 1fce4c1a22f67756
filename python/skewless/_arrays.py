"""Hands one column to the library: as Arrow arrays over its own memory where it can, and else as a list."""

from __future__ import annotations

import datetime
import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from skewless._errors import DataError
from skewless._library import bridge

if TYPE_CHECKING:
    from numpy.typing import NDArray

Column: TypeAlias = "bridge.Arrow | list[Any]"

# Arrow's format for each type that NumPy lays out as Arrow does.
_FORMATS: dict[Any, str] = {
    np.dtype(name): format
    for name, format in zip("i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split(), "csilCSILefg", strict=True)
}
_TIME_UNITS = {"s": "s", "ms": "m", "us": "u", "ns": "n"}


def library_of(value: Any) -> str:
    """Returns the package that a value's class, or the nearest of its bases that holds data frames, is from."""
    for kind in type(value).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow"):
            return package
    return ""


def arrow_of(source: Any) -> bridge.Arrow | None:
    try:
        if hasattr(source, "__arrow_c_stream__"):
            return bridge.from_stream(source.__arrow_c_stream__())
        if hasattr(source, "__arrow_c_array__"):
            return bridge.from_array(*source.__arrow_c_array__())
    except BufferError as error:
        raise DataError(str(error)) from None
    return None


def column_of(values: Any) -> Column:
    if isinstance(values, np.ndarray):
        return _numpy_column(values)
    if isinstance(values, (list, tuple, range)):
        return list(values)
    if library_of(values) == "pandas":  # its own export needs pyarrow, and refuses mixed objects
        return pandas_column(getattr(values, "array", values))
    if str(getattr(values, "dtype", "")) == "Object":  # polars would export their addresses
        return list(values)
    arrow = arrow_of(values)
    return _numpy_column(np.asarray(values)) if arrow is None else arrow


def _numpy_column(array: NDArray[Any]) -> Column:
    if array.dtype in _FORMATS and array.ndim == 1 and type(array) is np.ndarray:
        return bridge.from_buffers(_FORMATS[array.dtype], len(array), None, _packed(array))
    if isinstance(array, np.ma.MaskedArray):
        return _masked_column(array.data, np.ma.getmaskarray(array))
    return _masked_column(np.asarray(array), None)


def _packed(array: NDArray[Any]) -> NDArray[Any]:
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()


def _masked_column(array: NDArray[Any], missing: NDArray[np.bool_] | None, zone: str = "") -> Column:
    if array.dtype.kind not in "biufMm" or array.dtype.itemsize > 8:
        plain = array if missing is None else np.where(missing, np.array(None), array)
        return list(plain) if array.dtype.kind == "V" else plain.tolist()
    if array.ndim > 1:
        items = _masked_column(array.reshape(-1), None if missing is None else missing.reshape(-1))
        return bridge.from_buffers(f"+w:{math.prod(array.shape[1:])}", len(array), None, items)

    values = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "b":
        format, values = "b", _bits(values)
    elif array.dtype.kind in "Mm":
        missing = np.isnat(values) if missing is None else missing | np.isnat(values)
        format, values = _counted_times(values, zone)
    else:
        format = _FORMATS[values.dtype]
    return bridge.from_buffers(format, len(array), None if missing is None else _bits(~missing), _packed(values))


def _bits(flags: NDArray[Any]) -> NDArray[np.uint8]:
    return np.packbits(flags, bitorder="little")


def _counted_times(times: NDArray[Any], zone: str) -> tuple[str, NDArray[np.int64]]:
    """Returns the format of times or durations, and their counts in one of Arrow's units."""
    unit, step = np.datetime_data(times.dtype)
    if unit not in _TIME_UNITS or step != 1:
        unit = "us"
        times = times.astype(f"{times.dtype.kind}8[us]")
    letter = _TIME_UNITS[unit]
    return f"ts{letter}:{zone}" if times.dtype.kind == "M" else f"tD{letter}", times.view(np.int64)


def pandas_column(array: Any) -> Column:
    """Takes the array inside a Series."""
    if type(array) is np.ndarray:
        return _numpy_column(array)
    if hasattr(array, "_pa_array"):
        arrow = arrow_of(array.__arrow_array__())
        # Before version 15, pyarrow exports no chunked array.
        return array.tolist() if arrow is None else arrow
    dtype = array.dtype
    if hasattr(array, "_mask"):  # a nullable number or boolean
        return _masked_column(array._data, array._mask)
    if dtype.name == "category":
        return _categorical_column(array)
    if getattr(dtype, "tz", None) is not None:
        return _masked_column(np.asarray(array.tz_convert(None)), None, zone="UTC")
    return _numpy_column(np.asarray(array))


def _categorical_column(array: Any) -> Column:
    missing = array.codes < 0
    if missing.all():
        return [None] * len(array)
    categories = array.categories.array
    if hasattr(categories, "_pa_array"):
        return pandas_column(categories.take(array.codes, allow_fill=True))
    return _masked_column(np.asarray(categories)[array.codes], missing)


def zone_of(values: Any) -> str:
    """Returns the name of the time zone that a column's type has, or nothing."""
    dtype = getattr(values, "dtype", getattr(values, "type", None))
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    zone = getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None) or ""
    if isinstance(zone, str):
        return zone
    if zone.utcoffset(None) is not None:  # only a fixed offset is known without a date
        return datetime.time(tzinfo=zone).isoformat().removeprefix("00:00:00")
    # The zones of zoneinfo and pytz print as their names, and those of dateutil as their files.
    return str(zone).rpartition("zoneinfo/")[2].removeprefix("tzfile('").removesuffix("')")
