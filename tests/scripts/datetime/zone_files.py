import io
import os
import struct
import zoneinfo
from datetime import datetime, time
from zoneinfo import ZoneInfo


def tzif(rule):
    return (b"TZif3" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 0, 0)) * 2 + b"\n" + rule + b"\n"


def describe(zone):
    moments = [datetime(2024, month, 1, tzinfo=zone) for month in (1, 7)]
    print([(moment.isoformat(), moment.tzname(), str(moment.dst())) for moment in moments], time(tzinfo=zone).tzname())


for rule in b"<+11>-11", b"EST5EDT,M3.2.0,M11.1.0", b"IST-1GMT0,M10.5.0,M3.5.0/1":
    describe(ZoneInfo.from_file(io.BytesIO(tzif(rule))))
for data in b"", tzif(b"PST8PDT"):
    try:
        ZoneInfo.from_file(io.BytesIO(data))
    except ValueError as error:
        print("magic" in str(error), "PST8PDT" in str(error))

for paths in "/zones", ["zones"], [b"/zones"]:
    try:
        zoneinfo.reset_tzpath(paths)
    except (TypeError, ValueError) as error:
        print(repr(error))

root = os.path.abspath("zones")
for key in "Mars/Olympus", "Asia/Tokyo", "posix/Mars":
    os.makedirs(os.path.dirname(f"{root}/{key}"))
    with open(f"{root}/{key}", "wb") as file:
        file.write(tzif(b"MARS-3"))
zoneinfo.reset_tzpath([root])
print(zoneinfo.TZPATH == (root,), {key for key in zoneinfo.available_timezones() if "Mars" in key})
zones = [ZoneInfo("Mars/Olympus"), ZoneInfo("Asia/Tokyo")]
zoneinfo.reset_tzpath()
for zone in *zones, ZoneInfo.no_cache("Asia/Tokyo"):
    describe(zone)
