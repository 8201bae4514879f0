# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: F401, BLE001
import pickle
from datetime import *
from zoneinfo import *

york = ZoneInfo("America/New_York")


def rules(*fields, fold=0, zone=york):
    moment = datetime(*fields, fold=fold, tzinfo=zone)
    return moment.isoformat(), moment.tzname(), str(moment.dst())


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


show(
    "york, str(york), york.key, york is ZoneInfo(key='America/New_York'), york is ZoneInfo.no_cache(york.key)",
    "rules(2024, 3, 10, 2, 30), rules(2024, 3, 10, 2, 30, fold=1)",
    "rules(2024, 11, 3, 1, 30), rules(2024, 11, 3, 1, 30, fold=1)",
    "rules(1800, 1, 1), rules(2400, 7, 1), rules(1, 1, 1), rules(9999, 12, 31, 23)",
    "rules(2024, 1, 1, zone=ZoneInfo('Australia/Lord_Howe'))",
    "[datetime(2024, 11, 3, hour, tzinfo=UTC).astimezone(york) for hour in (5, 6, 7)]",
    "datetime(2024, 3, 11, tzinfo=york) - datetime(2024, 3, 10, tzinfo=york)",
    "datetime(2024, 11, 3, 1, tzinfo=york) == datetime(2024, 11, 3, 5, tzinfo=UTC)",
    "york.utcoffset(None), ZoneInfo('UTC').utcoffset(None), ZoneInfo('Etc/GMT+5').tzname(None)",
    "ZoneInfo('Mars/Olympus')",
    "ZoneInfo('america/new_york')",
    "ZoneInfo('/etc/passwd')",
    "ZoneInfo('../x')",
    "ZoneInfo('a//b')",
    "pickle.loads(pickle.dumps(york)) is york, 'Asia/Tokyo' in available_timezones()",
)
