"""Writes what Python's zoneinfo says around the changes of some zones' clocks, or with --all of every zone's.

A line holds a zone's name, a second since 1970, the offset at that instant, and the offset of that time on the clock.
"""

import sys
import zoneinfo
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY = 86400
ODD_ZONES = {
    "America/Chicago": [1883, 1974, 2006, 2024, 2038, 2100, 2404, 9998],
    "Europe/Dublin": [1916, 1971, 2024, 2072],  # Its winter counts as the shifted time.
    "Australia/Lord_Howe": [2024, 2200],  # It shifts by half an hour.
    "Pacific/Apia": [2011, 2050],  # It skipped a day.
    "Africa/Casablanca": [2019, 2087, 2090],  # It follows Ramadan.
    "Asia/Gaza": [2024, 2073, 2160],
    "America/Nuuk": [2023, 2052],  # It changes before midnight.
    "America/Sao_Paulo": [2018, 2030],  # It skipped midnight.
    "Asia/Kolkata": [1700, 1945, 2024],
}


def offset(zone: zoneinfo.ZoneInfo, second: int, *, on_clock: bool = False) -> int:
    time = EPOCH + timedelta(seconds=second)
    local = time.replace(tzinfo=zone) if on_clock else time.astimezone(zone)
    return int((local.utcoffset() or timedelta()).total_seconds())


def probes(zone: zoneinfo.ZoneInfo, year: int) -> Iterator[int]:
    """The year's start, and both sides of each change, as an instant and as either time on the clock."""
    start = int((datetime(year, 1, 1, tzinfo=UTC) - EPOCH).total_seconds())
    yield start
    for low in range(start, start + 366 * DAY, 3 * DAY):
        high = low + 3 * DAY
        before, after = offset(zone, low), offset(zone, high)
        if before == after:
            continue
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if offset(zone, middle) == before else (low, middle)
        for shift in (0, before, after):
            yield from (low + shift, high + shift)


ALL_YEARS = [*range(1840, 2160), 2399, 2400, 3000, 9998]
ALL_ZONES = dict.fromkeys(sorted(zoneinfo.available_timezones() - {"Factory", "build/etc/localtime"}), ALL_YEARS)
for name, years in (ALL_ZONES if "--all" in sys.argv else ODD_ZONES).items():
    rules = zoneinfo.ZoneInfo(name)
    for probe in (probe for year in years for probe in probes(rules, year)):
        print(name, probe, offset(rules, probe), offset(rules, probe, on_clock=True))
