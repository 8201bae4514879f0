"""Names and facts of the calendar."""

from pandas._libs import _time

MONTHS_FULL = ["", "January", "February", "March", "April", "May", "June", "July", "August", "September"]
MONTHS_FULL += ["October", "November", "December"]
MONTHS = [name[:3].upper() for name in MONTHS_FULL[1:]]
MONTH_NUMBERS = {name: number for number, name in enumerate(MONTHS)}
MONTH_ALIASES = dict(enumerate(MONTHS, 1))
DAYS_FULL = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DAYS = [name[:3].upper() for name in DAYS_FULL]
int_to_weekday = dict(enumerate(DAYS))
weekday_to_int = {name: number for number, name in int_to_weekday.items()}


def day_number(year: int, month: int, day: int) -> int:
    """Days since 1970."""
    return _time.seconds_of(year, month, day, 0, 0, 0) // 86400


def get_days_in_month(year: int, month: int) -> int:
    return _time.field_of_day(day_number(year, month, 1), "dim")


def get_day_of_year(year: int, month: int, day: int) -> int:
    return _time.field_of_day(day_number(year, month, day), "doy")


def get_week_of_year(year: int, month: int, day: int) -> int:
    return _time.field_of_day(day_number(year, month, day), "woy")


def get_iso_calendar(year: int, month: int, day: int) -> tuple[int, int, int]:
    number = day_number(year, month, day)
    return _time.field_of_day(number, "iso_year"), _time.field_of_day(number, "woy"), (number + 3) % 7 + 1


def get_firstbday(year: int, month: int) -> int:
    return _time.field_of_day(_time.shift_months_of_day(day_number(year, month, 1), 0, "business_start"), "D")


def get_lastbday(year: int, month: int) -> int:
    return _time.field_of_day(_time.shift_months_of_day(day_number(year, month, 1), 0, "business_end"), "D")
