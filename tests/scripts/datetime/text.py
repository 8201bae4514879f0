# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
import time as clock
from datetime import *


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


show(
    "date.fromisoformat('20210104'), date.fromisoformat('2021-W01-2'), date.fromisoformat('2021W01')",
    "date.fromisoformat('2021-1-4')",
    "date.fromisoformat('2021-13-01')",
    "date.fromisoformat('2021-01-04T00:00')",
    "date.fromisoformat(None)",
    "datetime.fromisoformat('2021-01-04T05:06:07.1234567Z')",
    "datetime.fromisoformat('20210104T050607,5-0130')",
    "datetime.fromisoformat('2021-01-04 05:06:07 +01:00')",
    "datetime.fromisoformat('2021-W01-1é05')",
    "datetime.fromisoformat('2021-01-31T24:00')",
    "datetime.fromisoformat('2021-01-31T24:01')",
    "datetime.fromisoformat('2021-01-31T')",
    "time.fromisoformat('T04:05+00:00:01')",
    "time.fromisoformat('4:05')",
    "time.fromisoformat('12:30.5')",
    "time.fromisoformat('12:30+24')",
    "datetime(2021, 1, 3, 0, 5, 6, 7, UTC).strftime('%a %A %b %B %c|%C %d %D %e %f %F %g %G %H %I %j %k %l %m %M %p %P %r %R %S %T %u %U %V %w %W %x %X %y %Y %z %:z %Z %%')",
    "date(5, 1, 2).strftime('%Y %F %-d %-m %_5d %^b %#p %10B %010B %Ey %Od %Q é %z%Z %')",
    "time(15).strftime('%Y %-I%p')",
    "datetime.strptime('3 jan 2021  1:02pm', '%d %b %Y %I:%M%p')",
    "datetime.strptime('2021131', '%Y%m%d')",
    "datetime.strptime('21-001 .5 -01:30', '%y-%j .%f %z')",
    "datetime.strptime('2020 53 7', '%G %V %u'), datetime.strptime('2021 00 Fri', '%Y %U %a')",
    "datetime.strptime('2021 Z utc', '%Y %z %Z')",
    "date.strptime('12/31/69', '%x'), time.strptime('23:59:01', '%T')",
    "datetime.strptime('2021-02-30', '%Y-%m-%d')",
    "datetime.strptime('2021-13-01', '%Y-%m-%d')",
    "datetime.strptime('2021-01-011', '%Y-%m-%d')",
    "datetime.strptime('1', '%Q')",
    "datetime.strptime('1', '%')",
    "datetime.strptime('2020 1', '%Y %V')",
    "datetime.strptime('+01:3000', '%z')",
    "datetime.strptime(None, '%Y')",
    "date.strptime(1, '%Y')",
    "clock.gmtime(1e9), clock.gmtime(-1).tm_yday, clock.gmtime(0).tm_zone",
    "clock.asctime(clock.gmtime(0)), clock.strftime('%Y-%m-%d %H:%M %z', clock.gmtime(86399.9))",
    "clock.strptime('Thu Jan  1 00:00:61 1970')",
    "clock.strftime('%j', (1, 13, 1, 0, 0, 0, 0, 1, 0))",
    "clock.mktime((1,))",
    "clock.mktime(clock.localtime(1e9))",
    "clock.struct_time(range(10)).tm_zone",
    "clock.struct_time((1,))",
    "clock.sleep(-1)",
    "clock.sleep('1')",
    "clock.monotonic() <= clock.monotonic(), type(clock.time_ns()), abs(clock.time() - datetime.now(UTC).timestamp()) < 60",
)
