"""The fields of each moment or duration in a column."""

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import NANO, NAT
from pandas._libs.tslibs.ccalendar import DAYS_FULL, MONTHS_FULL

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def get_date_field(dtindex: np.ndarray, field: str, reso: int = NANO) -> np.ndarray:
    result = _time.fields(dtindex, reso, field)
    return result == 1 if field == "is_leap_year" else result


def get_timedelta_field(tdindex: np.ndarray, field: str, reso: int = NANO) -> np.ndarray:
    return _time.fields(tdindex, reso, field)


def get_timedelta_days(tdindex: np.ndarray, reso: int = NANO) -> np.ndarray:
    return _time.wide_fields(tdindex, reso, "days")


def build_field_sarray(dtindex: np.ndarray, reso: int) -> np.ndarray:
    result = np.empty(len(dtindex), dtype=[("Y", "i8"), *((name, "i4") for name in "MDhmsu")])
    for name in "YMDhmsu":
        result[name] = _time.wide_fields(dtindex, reso, "us" if name == "u" else name)
    return result


def build_isocalendar_sarray(dtindex: np.ndarray, reso: int) -> np.ndarray:
    result = np.empty(len(dtindex), dtype=[("year", "i4"), ("week", "u4"), ("day", "u4")])
    result["year"] = _time.fields(dtindex, reso, "iso_year")
    result["week"] = _time.fields(dtindex, reso, "woy")
    result["day"] = _time.fields(dtindex, reso, "dow") + 1
    missing = dtindex == NAT
    result["year"][missing] = result["week"][missing] = 0
    return result


def month_position_check(fields: np.ndarray, weekdays: np.ndarray) -> str | None:
    """Whether all are at the end or at the start of a month, by the calendar or by business days."""
    days = fields["D"]
    months = ((fields["Y"] - 1970) * 12 + fields["M"] - 1).astype("i8")
    left = _time.period_fields(months, 3000, "days_in_month") - days
    if (left == 0).all():
        return "ce"
    if ((left == 0) | ((left < 3) & (weekdays == 4))).all():
        return "be"
    if (days == 1).all():
        return "cs"
    return "bs" if ((days == 1) | ((days <= 3) & (weekdays == 0))).all() else None


def _get_locale_names(name_type: str, locale: str | None = None) -> list[str]:
    """Only the C locale's names exist here. Any locale that `setlocale` refuses is refused alike."""
    if locale is not None:
        from locale import LC_TIME, setlocale

        previous = setlocale(LC_TIME)
        setlocale(LC_TIME, locale)
        setlocale(LC_TIME, previous)
    return DAYS_FULL if name_type == "f_weekday" else MONTHS_FULL


def get_date_name_field(dtindex: np.ndarray, field: str, locale: str | None = None, reso: int = NANO) -> np.ndarray:
    if field not in ("day_name", "month_name"):
        raise ValueError(f"Field {field} not supported")
    name_type, number = ("f_weekday", "dow") if field == "day_name" else ("f_month", "M")
    return np.array([*_get_locale_names(name_type, locale), np.nan], dtype=object)[_time.fields(dtindex, reso, number)]


def boundary_rule(field: str, freq_name: str | None, month_kw: int) -> tuple[int, int, str]:
    """The days on which `field`, such as `is_quarter_end`, is true. The frequency says when a year ends."""
    _, span, side = field.split("_")
    last_month = 12
    if freq_name:
        if month_kw == 0:
            raise ValueError("month_kw must be provided")
        last_month = month_kw - freq_name.lstrip("B").startswith(("QS", "YS"))
    is_business = bool(freq_name) and freq_name[0] == "B"
    return _MONTHS_IN[span], last_month + (side == "start"), "business_" * is_business + side


def get_start_end_field(
    dtindex: np.ndarray, field: str, freq_name: str | None = None, month_kw: int = 12, reso: int = NANO
) -> np.ndarray:
    if field.rpartition("_")[0].removeprefix("is_") not in _MONTHS_IN:
        raise ValueError(f"Field {field} not supported")
    if freq_name == "C":
        raise ValueError(f"Custom business days is not supported by {field}")
    rolled = _time.step(dtindex, reso, boundary_rule(field, freq_name, month_kw), 0)[0]
    return (rolled == dtindex) & (dtindex != NAT)


class RoundTo:
    MINUS_INFTY = 0
    PLUS_INFTY = 1
    NEAREST_HALF_EVEN = 2
    NEAREST_HALF_PLUS_INFTY = 3
    NEAREST_HALF_MINUS_INFTY = 4


def round_nsint64(values: np.ndarray, mode: int, nanos: int) -> np.ndarray:
    result, failed = _time.round(values, mode, nanos)
    if failed is not None:
        raise OverflowError("value too large")
    return result
