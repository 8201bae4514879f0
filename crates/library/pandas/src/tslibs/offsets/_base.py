"""What all offsets share."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import EPOCH_ORDINAL, PER_DAY, PER_SECOND, api, deprecate, is_integer, read_only
from pandas._libs.tslibs.dtypes import PeriodDtypeBase
from pandas._libs.tslibs.fields import boundary_rule
from pandas._libs.tslibs.nattype import NaT
from pandas._libs.tslibs.np_datetime import moment_text, out_of_bounds, py_get_unit_from_dtype
from pandas._libs.tslibs.timestamps import Timestamp


def day_of(moment: date) -> int:
    """Days since 1970, by the wall clock."""
    return moment._day_number if isinstance(moment, Timestamp) else moment.toordinal() - EPOCH_ORDINAL


def on_day(stamp: Timestamp, day: int | None, later: int = 0) -> Timestamp:
    """The same wall time, or a count `later`, on another day. That is None if it is beyond all reach."""
    if day is None:
        raise out_of_bounds(stamp._creso, f"the offset from {stamp} overflows")
    return stamp._at_wall(stamp._wall_value + (day - stamp._day_number) * PER_DAY[stamp._creso] + later)


def checked(moved: tuple[np.ndarray, int | None], reso: int) -> np.ndarray:
    counts, failed = moved
    if failed is not None:
        raise out_of_bounds(reso, f"the offset from {moment_text(failed // PER_SECOND[reso])} overflows")
    return counts


def roll_convention(other: int, n: int, compare: int) -> int:
    """The steps to take from the anchor `compare`, if one of `n` is spent on reaching it from `other`."""
    if n > 0 and other < compare:
        return n - 1
    return n + 1 if n <= 0 and other > compare else n


def check_weekday(weekday: int) -> None:
    if not 0 <= weekday <= 6:
        raise ValueError(f"Day must be 0<=day<=6, got {weekday}")


def _boundary(field: str) -> Callable:
    def test(self: BaseOffset, ts: datetime) -> bool:
        month = self.kwds.get("startingMonth", self.kwds.get("month", 12))
        return _time.step_day(day_of(ts), boundary_rule(field, self.rule_code, month), 0) == day_of(ts)

    return test


class BaseOffset(_time._Offset):
    """A step along the calendar or the clock, taken `n` times.

    A subclass gives the day that it lands on in `_landing`, or moves the whole Timestamp in `_move`.
    """

    __array_priority__ = 1000
    _attributes = ("n", "normalize")
    _day_opt = None
    _use_relativedelta = False
    _adjust_dst = True
    _supports_daily_offset_mask = False

    n, normalize = read_only("n"), read_only("normalize")

    def __init__(self, n: int = 1, normalize: bool = False) -> None:
        object.__setattr__(self, "_n", n if type(n) is int else self._validate_n(n))
        object.__setattr__(self, "_normalize", bool(normalize))
        object.__setattr__(self, "_cache", {})

    @staticmethod
    def _validate_n(n: object) -> int:
        try:
            if isinstance(n, np.timedelta64):
                raise TypeError
            whole = int(n)
        except ValueError, TypeError:
            raise TypeError(f"`n` argument must be an integer, got {type(n)}") from None
        if n != whole:
            raise ValueError(f"`n` argument must be an integer, got {n}")
        return whole

    # Identity

    @property
    def kwds(self) -> dict:
        return {name: value for name in self._attributes[2:] if (value := getattr(self, name, None)) is not None}

    @property
    def _params(self) -> tuple:
        if "_params" not in self._cache:
            given = {name: value for name, value in vars(self).items() if not name.startswith("_")}
            given |= {name: getattr(self, name) for name in self._attributes if hasattr(self, name)}
            items = [item for item in given.items() if item[0] != "calendar" and item != ("holidays", ())]
            self._cache["_params"] = (str(type(self)), *sorted(items))
        return self._cache["_params"]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            try:
                other = api.to_offset(other)
            except ValueError:
                return False
        return self is other or (isinstance(other, BaseOffset) and self._params == other._params)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._params)

    def _times(self, n: int) -> BaseOffset:
        return type(self)(n=n, normalize=self._normalize, **self.kwds)

    @property
    def base(self) -> BaseOffset:
        return self._times(1)

    def copy(self) -> BaseOffset:
        return self._times(self._n)

    def __getstate__(self) -> dict:
        return {"n": self._n, "normalize": self._normalize}

    def __setstate__(self, state: dict) -> None:
        self.__init__(**{name: state[name] for name in self._attributes if name in state})

    # Names

    def __repr__(self) -> str:
        name = getattr(self, "_output_name", type(self).__name__)
        times = "" if self._n == 1 else f"{self._n} * "
        return f"<{times}{name}{'' if abs(self._n) == 1 else 's'}{self._repr_attrs()}>"

    def _repr_attrs(self) -> str:
        shown = [f"{name}={getattr(self, name)}" for name in sorted(self._attributes[2:]) if hasattr(self, name)]
        return ": " + ", ".join(shown) if shown else ""

    @property
    def _prefix(self) -> str:
        raise NotImplementedError("Prefix not defined")

    @property
    def rule_code(self) -> str:
        return self._prefix

    @property
    def name(self) -> str:
        deprecate("The 'name' property is deprecated and will be removed in a future version. Use 'rule_code' instead.")
        return self.rule_code

    @property
    def freqstr(self) -> str:
        try:
            code = self.rule_code
        except NotImplementedError:
            return repr(self)
        return f"{'' if self._n == 1 else self._n}{code}{self._offset_str()}"

    def _offset_str(self) -> str:
        return ""

    @property
    def _period_unit(self) -> str | None:
        if not hasattr(self, "_period_dtype_code"):
            return self.freqstr
        return PeriodDtypeBase(self._period_dtype_code, self._n)._freqstr

    @property
    def nanos(self) -> int:
        raise ValueError(f"{self} is a non-fixed frequency")

    # Arithmetic

    def __add__(self, other: object) -> object:
        if isinstance(other, (date, np.datetime64)):
            return self._add_datetime(other)
        if isinstance(other, (timedelta, np.timedelta64, BaseOffset)):
            return self._add_timedelta(other)
        if isinstance(other, np.ndarray) and other.dtype == object:
            return np.array([self + item for item in other])
        return NotImplemented

    def __radd__(self, other: object) -> object:
        return self.__add__(other)

    def __sub__(self, other: object) -> object:
        if isinstance(other, datetime):
            raise TypeError("Cannot subtract datetime from offset.")
        return self._times(self._n - other._n) if type(other) is type(self) else NotImplemented

    def __rsub__(self, other: object) -> object:
        return (-self).__add__(other)

    def __mul__(self, other: object) -> object:
        if is_integer(other):
            return self._times(int(other) * self._n)
        if isinstance(other, np.ndarray):
            return np.array([self * item for item in other])
        if isinstance(other, BaseOffset):
            raise TypeError(f"Cannot multiply {type(self).__name__} with {type(other).__name__}.")
        return NotImplemented

    def __rmul__(self, other: object) -> object:
        return self.__mul__(other)

    def __neg__(self) -> BaseOffset:
        return self._times(-self._n)

    def _add_timedelta(self, other: object) -> object:
        return NotImplemented

    def _add_datetime(self, other: object) -> Timestamp:
        return self._apply_to(other, self._move)

    def _apply_to(self, other: object, move: Callable[[Timestamp], Timestamp]) -> Timestamp:
        stamp = Timestamp(other)
        if stamp is NaT:
            return NaT
        stamp = move(stamp)
        return stamp.normalize() if self._normalize else stamp

    def _move(self, stamp: Timestamp) -> Timestamp:
        return on_day(stamp, self._landing(stamp._day_number, self._n))

    def _landing(self, day: int, n: int) -> int | None:
        raise NotImplementedError("implemented by subclasses")

    def _add_datetime_ndarray(self, dtarr: np.ndarray) -> np.ndarray:
        raise NotImplementedError(
            f"DateOffset subclass {type(self).__name__} does not have a vectorized implementation"
        )

    # Rolling

    def _lacks_midnight(self, moment: date) -> bool:
        """Whether the time of day alone keeps a moment off this offset."""
        parts = ("hour", "minute", "second", "microsecond", "nanosecond")
        return self._normalize and any(getattr(moment, part, 0) for part in parts)

    def is_on_offset(self, dt: datetime) -> bool:
        return dt is not NaT and not self._lacks_midnight(dt) and self._is_on(dt)

    def _is_on(self, moment: datetime) -> bool:
        return moment + self - self == moment

    def rollback(self, dt: datetime) -> Timestamp:
        dt = Timestamp(dt)
        return dt if dt is NaT or self.is_on_offset(dt) else dt + self._times(-1)

    def rollforward(self, dt: datetime) -> Timestamp:
        dt = Timestamp(dt)
        return dt if dt is NaT or self.is_on_offset(dt) else dt + self._times(1)

    is_month_start, is_month_end = _boundary("is_month_start"), _boundary("is_month_end")
    is_quarter_start, is_quarter_end = _boundary("is_quarter_start"), _boundary("is_quarter_end")
    is_year_start, is_year_end = _boundary("is_year_start"), _boundary("is_year_end")


class SingleConstructorOffset(BaseOffset):
    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        if suffix:
            raise ValueError(f"Bad freq suffix {suffix}")
        return cls()

    def __reduce__(self) -> tuple:
        return type(self), tuple(None if name == "calendar" else getattr(self, name) for name in self._attributes)


class AnchoredOffset(SingleConstructorOffset):
    """One that lands on certain days. Unless it has its own `_landing`, those are the days of the native `_rule`."""

    def _landing(self, day: int, n: int) -> int | None:
        return _time.step_day(day, self._rule, n)

    def _is_on(self, moment: datetime) -> bool:
        day = day_of(moment)
        return self._landing(day, 0) == day

    def _step_array(self, dtarr: np.ndarray) -> np.ndarray:
        reso = py_get_unit_from_dtype(dtarr.dtype)
        return checked(_time.step(dtarr, reso, self._rule, self._n), reso)

    def _add_days_to_array(self, dtarr: np.ndarray) -> np.ndarray:
        """As `_step_array`, with the error of a sum."""
        counts, failed = _time.step(dtarr, py_get_unit_from_dtype(dtarr.dtype), self._rule, self._n)
        if failed is not None:
            raise OverflowError("Overflow in int64 addition")
        return counts
