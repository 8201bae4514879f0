"""Settling the unit and the zone of a column of moments.

Native code reads most items, and leaves the first of each sort to `Column.fill`, with those that it does not understand.
"""

from collections.abc import Callable
from datetime import date, datetime, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import GENERIC, NANO, SECOND, UNIT_NAMES, api, rescale
from pandas._libs.tslibs.conversion import from_object
from pandas._libs.tslibs.nattype import NaT
from pandas._libs.tslibs.np_datetime import (
    OutOfBoundsDatetime,
    moment_text,
    nearest_reso,
    out_of_bounds,
    py_get_unit_from_dtype,
)
from pandas._libs.tslibs.parsing import fixed_zone
from pandas._libs.tslibs.timezones import tz_compare

_MIXED = "Mixed timezones detected. Pass utc=True in to_datetime or tz='UTC' in DatetimeIndex to convert to a common timezone."


class Column:
    def __init__(self, items: np.ndarray, reading: tuple, utc: bool, creso: int, coerce: bool) -> None:
        self.items, self.utc, self.creso, self.coerce = items, utc, creso, coerce
        self.counts, self.nanos, self.is_aware, self.left = reading
        self.finest = SECOND
        # The zone of the `datetime`s, and the offsets of the texts.
        self.zone: tzinfo | None = None
        self.offsets: set[int] = set()
        self.has_naive_datetime = self.has_other_naive = False

    def fill(self, convert: Callable[[object], datetime]) -> None:
        """Reads the items that are left. `convert` makes a Timestamp of what is not a date already."""
        for position in self.left:
            item = self.items[position]
            try:
                stamp = (
                    from_object(api.Timestamp, item, None) if isinstance(item, (date, np.datetime64)) else convert(item)
                )
                if stamp is not NaT and not self.utc:
                    self.admit(item, stamp)
            except TypeError, OverflowError, ValueError:
                if not self.coerce:
                    raise
                continue
            if stamp is not NaT:
                self.store(position, stamp)
            elif isinstance(item, np.datetime64) and (code := py_get_unit_from_dtype(item.dtype)) != GENERIC:
                self.finest = max(self.finest, nearest_reso(code))

    def store(self, position: int, stamp: datetime) -> None:
        self.finest = max(self.finest, stamp._creso)
        self.counts[position], self.nanos[position] = divmod(rescale(stamp._value, stamp._creso, NANO), 10**9)
        self.is_aware[position] = stamp.tzinfo is not None

    def admit(self, item: object, stamp: datetime) -> None:
        if not isinstance(item, datetime):
            if stamp.tzinfo is None:
                self.has_other_naive = True
            else:
                self.offsets.add(stamp._offset)
        elif stamp.tzinfo is None:
            if self.zone is not None:
                raise ValueError("Cannot mix tz-aware with tz-naive values")
            self.has_naive_datetime = True
        elif self.has_naive_datetime or not (self.zone is None or tz_compare(self.zone, item.tzinfo)):
            raise ValueError("Tz-aware datetime.datetime cannot be converted to datetime64 unless utc=True")
        else:
            self.zone = item.tzinfo

    def common_zone(self) -> tzinfo | None:
        zones = [fixed_zone(offset) for offset in self.offsets]
        if self.zone is not None and not (zones and tz_compare(self.zone, zones[0])):
            zones.append(self.zone)
        if len(zones) + (self.has_naive_datetime or self.has_other_naive) > 1:
            raise ValueError(_MIXED)
        return zones[0] if zones else None

    def joined(self) -> np.ndarray:
        reso = self.finest if self.creso == GENERIC else self.creso
        failed = _time.join(self.counts, self.nanos, reso)
        if failed is not None and not self.coerce:
            item = self.items[failed]
            if isinstance(item, api.Timestamp):
                raise OutOfBoundsDatetime(f"Cannot cast {item} to unit='{UNIT_NAMES[reso]}' without overflow.")
            if isinstance(item, (date, np.datetime64)):
                item = moment_text(api.Timestamp(item).as_unit("s")._wall_value)
            raise out_of_bounds(reso, item)
        return self.counts.view(f"M8[{UNIT_NAMES[reso]}]")
