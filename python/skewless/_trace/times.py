"""pandas's dates, times and durations, on values."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from skewless._trace.casts import as_number
from skewless._trace.recording import not_understood
from skewless._trace.values import (
    NUMBERS,
    Value,
    all_of,
    among,
    any_of,
    binary,
    call,
    coalesce,
    concat,
    constant,
    in_zone,
    is_missing,
    is_present,
    negation,
    require,
    unsupported,
    where,
    zone_name,
)

DAY = 86400

_PARTS = {
    **{name: name for name in ("year", "quarter", "month", "day", "hour", "minute", "second", "week", "day_of_year")},
    **{"dayofweek": "weekday", "day_of_week": "weekday", "weekday": "weekday", "dayofyear": "day_of_year"},
    "weekofyear": "week",
}


def as_time_beside(value: Value, other: Value) -> Value:
    """Reads constant text as pandas does where it meets a time: in that time's zone."""
    if value.kind != "text" or not value.is_constant:
        return value
    time = pd.Timestamp(value.detail)
    return constant(time.tz_localize(other.zone) if time.tz is None else time)


def clock(time: Value) -> Value:
    """Drops a time's zone, and keeps what its clock shows."""
    if time.kind != "time":
        unsupported("a part of a date", time)
    return in_zone(time, None) if time.zone in (None, "UTC") else call("time", "to_local", time, time.zone)


def part(time: Value, name: str) -> Value:
    if time.kind == "time" and time.zone not in (None, "UTC"):
        return call("int", name, time, time.zone)
    return call("int", name, clock(time))


def shifted(time: Value, operator: str, seconds: Any) -> Value:
    return in_zone(binary("time", time, operator, seconds), time.zone)


def arithmetic(name: str, operands: Sequence[Value]) -> Value:
    a, b = operands[0], operands[-1]
    kinds = tuple("number" if operand.kind in NUMBERS else operand.kind for operand in operands)
    sign = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//", "remainder": "%"}.get(
        name
    )
    if "gap" in kinds:
        return constant(None)
    if name in ("minimum", "maximum") and a.kind == b.kind:
        return in_zone(call(a.kind, name[:3], a, b), a.zone)
    if name == "absolute" and a.kind == "duration":
        return call("duration", "abs", a)
    if name == "negative" and a.kind == "duration":
        return binary("duration", 0, "-", a)
    if sign == "+" and kinds == ("duration", "time"):
        return shifted(b, sign, a)
    if sign in ("+", "-") and kinds == ("time", "duration"):
        return shifted(a, sign or "", b)
    if sign in ("/", "//") and kinds == ("duration", "duration"):
        ratio = binary("float64", a, sign or "", b)
        return ratio if sign == "/" else as_number(ratio, "int")
    gives_duration = {
        ("time", "time"): ("-",),
        ("duration", "duration"): ("+", "-", "%"),
        ("duration", "number"): ("*", "/"),
        ("number", "duration"): ("*",),
    }
    if sign is None or sign not in gives_duration.get((kinds[0], kinds[-1]), ()):
        unsupported(name, *operands)
    return binary("duration", a, sign, b)


def unit_in_seconds(unit: str) -> float:
    return float(pd.Timedelta(1, unit=unit).value) / 1e9


def scaled(number: Value, unit: str) -> Value:
    """Gives the seconds in that many of a unit."""
    seconds = unit_in_seconds(unit)
    if seconds >= 1:
        return binary("duration", number, "*", seconds)
    return binary("duration", number, "/", float(round(1 / seconds)))


def from_number(number: Value, unit: str) -> Value:
    """Reads a number of some unit since 1970."""
    return call("time", "timestamp", number if unit == "s" else scaled(number, unit), total=False)


def check_zone(time: Value, zone: Any) -> None:
    """pandas 2 takes its zones from pytz, which ends summer time in 2037, and rounds old offsets to minutes."""
    if type(zone).__module__.startswith("pytz") and zone.utcoffset(None) is None:
        year = call("int", "year", in_zone(time, None))
        is_known = all_of([binary("bool", year, ">=", 1940), binary("bool", year, "<=", 2037)])
        require(is_known, "pytz differs from the time zone database")


def since_1970(time: Value, unit: str) -> Value:
    """Gives the integer that a time or a duration is stored as."""
    seconds = time if time.kind == "duration" else call("float64", "unix_seconds", time)
    micros = as_number(call("float64", "round", binary("float64", seconds, "*", 1e6)), "int")
    if unit == "ns":
        return binary("int", micros, "*", 1000)
    return binary("int", micros, "//", round(unit_in_seconds(unit) * 1e6))


def snapped(time: Value, frequency: Any, rounding: str) -> Value:
    """Rounds a time on its own clock. The rounding is floor, ceil or round."""
    step = pd.tseries.frequencies.to_offset(frequency).nanos / 1e9
    seconds = time if time.kind == "duration" else call("float64", "unix_seconds", clock(time))
    whole = binary("duration", call("float64", rounding, binary("float64", seconds, "/", step)), "*", step)
    return whole if time.kind == "duration" else localized(call("time", "timestamp", whole), time.zone)


def localized(time: Value, tz: Any, ambiguous: Any = "raise", nonexistent: Any = "raise") -> Value:
    zone = zone_name(tz)
    if zone in (None, "UTC"):
        return in_zone(clock(time), zone)

    def read(days: int) -> Value:
        """Reads the clock with the offset that held that many days later."""
        return shifted(call("time", "from_local", shifted(time, "+", days * DAY), zone), "-", days * DAY)

    def is_shown(instant: Value) -> Value:
        return binary("bool", call("time", "to_local", instant, zone), "==", time)

    result = first = call("time", "from_local", time, zone)
    second = read(1)
    is_skipped = negation(is_shown(first))
    is_repeated = all_of([binary("bool", second, ">", first), is_shown(second)])
    if ambiguous == "NaT" or ambiguous is False:
        result = where(is_repeated, None if ambiguous else second, result)
    elif ambiguous == "raise":
        require(negation(is_repeated), "the clock shows a time twice")
    elif ambiguous is not True:
        not_understood(f"tz_localize with ambiguous={ambiguous!r}")
    if nonexistent == "NaT":
        result = where(is_skipped, None, result)
    elif nonexistent == "shift_forward":
        next_hour = shifted(snapped(time, "60min", "floor"), "+", 3600)
        result = where(is_skipped, call("time", "from_local", next_hour, zone), result)
    elif nonexistent == "raise":
        require(negation(is_skipped), "the clock skips a time")
    else:
        not_understood(f"tz_localize with nonexistent={nonexistent!r}")
    return in_zone(result, zone)


def _checked_format(form: str) -> str:
    for short, long in (("%F", "%Y-%m-%d"), ("%T", "%H:%M:%S")):
        form = form.replace(short, long)
    if re.fullmatch(r"(%[YymdHIMSfBbAap%]|[^%])*", form) is None:
        not_understood(f"the format {form!r}")
    return form


def formatted(time: Value, form: str) -> Value:
    numbers = {"%j": ("day_of_year", 3), "%V": ("week", 2)}
    pieces = []
    for piece in filter(None, re.split(r"(%[jVwu])", form)):
        if piece in numbers:
            name, width = numbers[piece]
            pieces.append(call("text", "substring", call("text", "concat", "00", part(time, name)), -width))
        elif piece in ("%w", "%u"):
            day = binary("int", part(time, "weekday"), "+", 1)
            pieces.append(call("text", "string", day if piece == "%u" else binary("int", day, "%", 7)))
        else:
            pieces.append(
                call("text", "string", clock(time), _checked_format(piece)) if "%" in piece else constant(piece)
            )
    return concat(pieces)


def read_time(text: Value, form: str | None, *, coerces: bool, offsets: str = "none") -> Value:
    """Without a format, it reads ISO 8601, whose offsets may be "any", "zero" or "none"."""
    time = call("time", "timestamp", text, *([] if form is None else [_checked_format(form)]), total=False)
    if form is None:
        require(any_of([is_missing(time), _is_iso(text, offsets)]), "a time is spelled otherwise than in the sample")
    if not coerces:
        is_blank = coalesce(among(text, [constant(word) for word in ("", "NaT", "nan", "NaN")]), True)
        require(any_of([is_present(time), is_blank]), "text that is no time is converted to one")
    return time


def _is_iso(text: Value, offsets: str) -> Value:
    """pandas would take the parts of a time with an offset on its own clock, and may read other spellings otherwise."""
    starts_with_year = binary("bool", call("int", "find", text, "-"), "==", 4)
    if offsets == "any":
        return starts_with_year
    offset = call("text", "trim_start", call("text", "substring", text, 10), "0123456789T :.")
    allowed = ("", "Z", "+00:00", "+0000", "UTC") if offsets == "zero" else ("", "Z")
    return all_of([starts_with_year, among(offset, [constant(spelling) for spelling in allowed])])


def _equals(value: Value, *numbers: int) -> Value:
    return among(value, [constant(number) for number in numbers])


def _tomorrow(time: Value) -> Value:
    return shifted(clock(time), "+", DAY)


def _is_leap(time: Value) -> Value:
    def divides(n: int) -> Value:
        return _equals(binary("int", part(time, "year"), "%", n), 0)

    return all_of([divides(4), any_of([negation(divides(100)), divides(400)])])


def _days_in_month(time: Value) -> Value:
    month = part(time, "month")
    return where(_equals(month, 2), where(_is_leap(time), 29, 28), where(_equals(month, 4, 6, 9, 11), 30, 31))


def _starts_quarter(time: Value) -> Value:
    return all_of([_equals(part(time, "day"), 1), _equals(part(time, "month"), 1, 4, 7, 10)])


_DERIVED: dict[str, Callable[[Value], Value]] = {
    "is_month_start": lambda t: _equals(part(t, "day"), 1),
    "is_month_end": lambda t: _equals(part(_tomorrow(t), "day"), 1),
    "is_quarter_start": _starts_quarter,
    "is_quarter_end": lambda t: _starts_quarter(_tomorrow(t)),
    "is_year_start": lambda t: _equals(part(t, "day_of_year"), 1),
    "is_year_end": lambda t: _equals(part(_tomorrow(t), "day_of_year"), 1),
    "is_leap_year": _is_leap,
    "days_in_month": _days_in_month,
    "daysinmonth": _days_in_month,
    "microsecond": lambda t: binary("int", since_1970(t, "us"), "%", 10**6),
}

_OF_DURATIONS: dict[str, Callable[[Value], Value]] = {
    "days": lambda d: as_number(binary("float64", d, "//", DAY), "int"),
    "seconds": lambda d: as_number(binary("float64", d, "%", DAY), "int"),
}


def attribute(value: Value, name: str) -> Value | None:
    """Returns an attribute of a Timestamp or a Timedelta, or None if the name is not that of one."""
    if value.kind == "duration":
        return _OF_DURATIONS[name](value) if name in _OF_DURATIONS else None
    if name in _PARTS:
        return part(value, _PARTS[name])
    return _DERIVED[name](value) if name in _DERIVED else None


def iso_calendar(time: Value) -> list[Value]:
    weekday = part(time, "weekday")
    thursday = shifted(clock(time), "+", binary("int", binary("int", 3, "-", weekday), "*", DAY))
    return [part(thursday, "year"), part(time, "week"), binary("int", weekday, "+", 1)]


def _period(time: Value, freq: str) -> Value:
    """A period is held as its text, which is all that an encoder sees of it."""
    if freq == "Q":
        return call("text", "concat", part(time, "year"), "Q", part(time, "quarter"))
    forms = {"Y": "%Y", "M": "%Y-%m", "D": "%Y-%m-%d"}
    return formatted(time, forms[freq]) if freq in forms else not_understood(f"a period of {freq!r}")


def date_of(time: Value) -> Value:
    return snapped(clock(time), "D", "floor")


METHODS: dict[str, Callable[..., Value]] = {
    "total_seconds": lambda d: binary("float64", d, "*", 1.0),
    "normalize": lambda t: snapped(t, "D", "floor"),
    "floor": lambda t, freq: snapped(t, freq, "floor"),
    "ceil": lambda t, freq: snapped(t, freq, "ceil"),
    "round": lambda t, freq: snapped(t, freq, "round"),
    "tz_localize": localized,
    "tz_convert": lambda t, tz: in_zone(t, zone_name(tz)),
    "strftime": lambda t, date_format: formatted(t, date_format),
    "day_name": lambda t: formatted(t, "%A"),
    "month_name": lambda t: formatted(t, "%B"),
    "to_period": _period,
}
"""What `.dt` and a Timestamp have in common."""


def stored_as(value: Value, unit: str) -> Value:
    """Gives what is left of a time or a duration in one of NumPy's units."""
    if unit in ("Y", "M", "W"):
        not_understood(f"a time in the unit {unit!r}")
    return value if unit in ("ns", "us") else snapped(value, pd.Timedelta(1, unit=unit), "floor")


def _months_later(time: Value, months: Any) -> Value:
    """Gives the first day of that month, at the same time of day."""
    since_year_0 = binary("int", binary("int", part(time, "year"), "*", 12), "+", part(time, "month"))
    count = binary("int", binary("int", since_year_0, "+", months), "-", 1)
    year = binary("int", count, "//", 12)
    month = binary("int", binary("int", count, "%", 12), "+", 1)
    first_day = read_time(call("text", "concat", year, "-", month), "%Y-%m", coerces=True)
    return shifted(first_day, "+", binary("duration", time, "-", date_of(time)))


def _on_day(first_of_month: Value, day: Value) -> Value:
    return shifted(first_of_month, "+", binary("int", binary("int", day, "-", 1), "*", DAY))


def moved(time: Value, offset: Any) -> Value:
    """Adds one of pandas's offsets."""
    if isinstance(offset, pd.offsets.Tick):
        return shifted(time, "+", offset.nanos / 1e9)
    amounts = {"days": 1} if isinstance(offset, pd.offsets.Day) else dict(offset.kwds)
    if time.zone not in (None, "UTC") or offset.normalize:
        not_understood(f"adding {offset!r} to a time with a zone")
    if type(offset) is pd.offsets.MonthEnd and offset.n >= 0:
        is_inside = negation(_DERIVED["is_month_end"](time)) if offset.n else constant(False)
        month = _months_later(time, binary("int", offset.n, "-", as_number(is_inside, "int")))
        return in_zone(_on_day(month, _days_in_month(month)), time.zone)
    is_plain = type(offset) is pd.DateOffset or isinstance(offset, pd.offsets.Day)
    if not is_plain or not amounts or not all(unit.endswith("s") for unit in amounts):
        not_understood(f"the offset {offset!r}")
    months = offset.n * (12 * amounts.pop("years", 0) + amounts.pop("months", 0))
    result = time
    if months:
        month = _months_later(time, months)
        result = _on_day(month, call("int", "min", part(time, "day"), _days_in_month(month)))
    return in_zone(shifted(result, "+", offset.n * pd.Timedelta(**amounts)) if amounts else result, time.zone)
