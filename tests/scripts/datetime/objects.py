# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
import copy
import pickle
from datetime import *


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


class Stamp(datetime):
    pass


class Summer(tzinfo):
    def utcoffset(self, dt):
        return timedelta(hours=1) + self.dst(dt)

    def dst(self, dt):
        return timedelta(hours=bool(dt and 4 <= dt.month <= 9))

    def tzname(self, dt):
        return "S" if self.dst(dt) else "W"

    def __repr__(self):
        return "Summer()"


moment = datetime(2024, 2, 29, 13, 5, 9, 120, timezone(timedelta(hours=-3, minutes=-30)))
show(
    "date(0, 1, 1)",
    "date(2001, 13, 1)",
    "date(2001, 2, 30)",
    "date(1)",
    "date(1.0, 1, 1)",
    "date(2**40, 1, 1)",
    "time(24)",
    "time(fold=2)",
    "time(tzinfo=1)",
    "date.fromordinal(0)",
    "date.fromordinal(738000)",
    "date.fromisocalendar(2021, 53, 1)",
    "date.fromisocalendar(2020, 53, 7)",
    "date.max + timedelta(1)",
    "date(2024, 3, 1) - date(2023, 3, 1)",
    "date(2024, 3, 1) - timedelta(hours=25)",
    "date.min < datetime.min",
    "date.min == datetime.min",
    "date(2021, 1, 3).isocalendar(), date(2021, 1, 3).timetuple(), date(2021, 1, 3).ctime()",
    "timedelta(1.5, 2.5, 0.5), timedelta(microseconds=1.5), timedelta(weeks=-1, minutes=1), timedelta()",
    "str(timedelta(-1, 3, 4)), str(timedelta(2, 36000)), str(timedelta.max)",
    "timedelta(10**9)",
    "timedelta('a')",
    "-timedelta.max",
    "timedelta(1) * 0.1, 3 * timedelta(1), timedelta(1) / 7, timedelta(1) // 7, timedelta(1) / timedelta(hours=7), divmod(timedelta(-1), timedelta(hours=7))",
    "timedelta(1) / 0",
    "timedelta(1) + 1",
    "timedelta.max.total_seconds(), abs(timedelta(-1, 1)), hash(timedelta(1, 2, 3))",
    "moment",
    "str(moment), moment.isoformat('_', 'milliseconds'), f'{moment:%d %B %Y}', f'{moment.date()}'",
    "moment.date(), moment.time(), moment.timetz(), moment.tzname(), moment.dst()",
    "moment.timestamp(), moment.utctimetuple()",
    "moment.astimezone(UTC), moment.astimezone(Summer()), moment.replace(month=7).astimezone(Summer()).tzname()",
    "moment.replace(year=2023)",
    "moment.replace(fold=1, tzinfo=None)",
    "moment == moment.astimezone(UTC), hash(moment) == hash(moment.astimezone(UTC)), moment == datetime.min",
    "moment < datetime.min",
    "moment - datetime.min",
    "moment - datetime(2024, 1, 1, tzinfo=UTC)",
    "moment.isoformat(timespec='days')",
    "datetime.combine(date.max, time(1, tzinfo=UTC))",
    "datetime.combine(1, 2)",
    "datetime.fromtimestamp(-1.0000005, UTC), datetime.fromtimestamp(1e9, Summer())",
    "datetime.fromtimestamp(1e12, UTC)",
    "datetime.fromtimestamp('1')",
    "Stamp(2020, 1, 1) + timedelta(1), Stamp.fromordinal(5), Stamp(2020, 1, 1).replace(fold=1)",
    "time(1, 2, 3, fold=1, tzinfo=UTC), str(time(1, tzinfo=Summer())), time(1, tzinfo=Summer()) == time(0, tzinfo=UTC)",
    "time(1) < time(1, tzinfo=UTC)",
    "timezone(timedelta(0)) is UTC, timezone(timedelta(0), 'Z'), str(timezone(timedelta(seconds=-61))), timezone.max",
    "timezone(timedelta(1))",
    "UTC.utcoffset(1)",
    "tzinfo().dst(None)",
    "[pickle.loads(pickle.dumps(x)) == copy.deepcopy(x) == x for x in (moment, moment.date(), moment.timetz(), moment.tzinfo, timedelta(-1, 2))]",
    "copy.replace(date.min, day=2)",
)
