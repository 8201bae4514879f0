"""What depends on the wall time of each moment in a column."""

from datetime import UTC, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import NANO, NAT, PER_SECOND
from pandas._libs.tslibs.dtypes import NpyDatetimeUnit, Resolution
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, moment_text, out_of_bounds


def _walls(stamps: np.ndarray, tz: tzinfo | None, reso: int) -> np.ndarray:
    return stamps if tz is None or tz is UTC else _time.to_wall(stamps, reso, tz)


def tz_convert_from_utc(stamps: np.ndarray, tz: tzinfo | None, reso: int = NANO) -> np.ndarray:
    return _time.to_wall(stamps, reso, tz)


def ints_to_pydatetime(
    stamps: np.ndarray, tz: tzinfo | None = None, box: str = "datetime", reso: int = NANO
) -> np.ndarray:
    if box not in ("datetime", "date", "time", "timestamp"):
        raise ValueError("box must be one of 'datetime', 'date', 'time' or 'timestamp'")
    return _time.box_moments(stamps, reso, tz, box)


def get_resolution(stamps: np.ndarray, tz: tzinfo | None = None, reso: int = NANO) -> Resolution:
    return Resolution(_time.precision(_walls(stamps, tz, reso), reso, NANO - reso))


def normalize_i8_timestamps(stamps: np.ndarray, tz: tzinfo | None, reso: int) -> np.ndarray:
    result, failed = _time.midnights(_walls(stamps, tz, reso), reso)
    if failed is not None:
        raise OutOfBoundsDatetime("Cannot normalize Timestamp without integer overflow")
    return result


def is_date_array_normalized(stamps: np.ndarray, tz: tzinfo | None, reso: int) -> bool:
    if reso == NpyDatetimeUnit.NPY_FR_D.value and tz is None:
        return True
    hour = Resolution.RESO_HR.value
    return _time.precision(_walls(stamps, tz, reso), reso, hour) > hour and not (stamps == NAT).any()


def dt64arr_to_periodarr(stamps: np.ndarray, freq: int, tz: tzinfo | None, reso: int = NANO) -> np.ndarray:
    result, failed = _time.to_periods(_walls(stamps, tz, reso), reso, freq)
    if failed is not None:
        raise out_of_bounds(freq // 1000 - 2, moment_text(failed // PER_SECOND[reso]))
    return result
