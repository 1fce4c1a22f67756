"""Writes zoneinfo.zip from the time zone database that this Python uses. IANA's data is in the public domain."""

import zipfile
import zoneinfo
from pathlib import Path

SOURCE = next(path for path in map(Path, zoneinfo.TZPATH) if path.is_dir())
NOT_PLACES = {"Factory", "localtime", "build/etc/localtime"}

with zipfile.ZipFile(Path(__file__).with_name("zoneinfo.zip"), "w") as archive:
    archive.comment = (SOURCE / "tzdata.zi").read_bytes().splitlines()[0]  # It names the release.
    for name in sorted(zoneinfo.available_timezones() - NOT_PLACES):
        archive.writestr(zipfile.ZipInfo(name), (SOURCE / name).read_bytes(), zipfile.ZIP_DEFLATED, 9)
