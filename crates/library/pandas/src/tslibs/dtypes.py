"""Units, resolutions and the frequencies of periods."""

from enum import Enum

from pandas._libs._time_common import GENERIC, NANO, PER_DAY, PER_SECOND, UNIT_NAMES
from pandas._libs.tslibs.ccalendar import DAYS, MONTHS

_period_code_map = {"M": 3000, "B": 5000, "D": 6000, "h": 7000, "min": 8000}
_period_code_map |= {"s": 9000, "ms": 10000, "us": 11000, "ns": 12000}
OFFSET_TO_PERIOD_FREQSTR = {name: name for name in ("W", "B", "D", "h", "min", "s", "ms", "us", "ns")}
OFFSET_TO_PERIOD_FREQSTR |= dict.fromkeys(("EOM", "ME", "BME", "SME", "CBME", "MS", "BMS", "SMS", "CBMS"), "M")
OFFSET_TO_PERIOD_FREQSTR["WEEKDAY"] = "D"
PERIOD_TO_OFFSET_FREQSTR = {"M": "ME"}


def _add_anchored_names() -> None:
    for letter, base in ("Y", 1000), ("Q", 2000):
        PERIOD_TO_OFFSET_FREQSTR[letter] = letter + "E"
        for prefix in letter, "B" + letter:
            OFFSET_TO_PERIOD_FREQSTR[prefix + "E"] = OFFSET_TO_PERIOD_FREQSTR[prefix + "S"] = letter
        for number, month in enumerate(MONTHS, 1):
            name = f"{letter}-{month}"
            _period_code_map[name] = base + number % 12
            PERIOD_TO_OFFSET_FREQSTR[name] = f"{letter}E-{month}"
            OFFSET_TO_PERIOD_FREQSTR[name] = name
            for prefix in letter, "B" + letter:
                OFFSET_TO_PERIOD_FREQSTR[f"{prefix}E-{month}"] = name
                OFFSET_TO_PERIOD_FREQSTR[f"{prefix}S-{MONTHS[number % 12]}"] = name
    for number, day in enumerate(DAYS, 1):
        _period_code_map["W-" + day] = 4000 + number % 7
        OFFSET_TO_PERIOD_FREQSTR["W-" + day] = "W-" + day


_add_anchored_names()
_PERIOD_NAMES = {code: name for name, code in _period_code_map.items()}
_UNIT_CODES = {name: code for code, name in enumerate(UNIT_NAMES)} | {None: GENERIC}
_ATTRIBUTES = (
    "nanosecond",
    "microsecond",
    "millisecond",
    "second",
    "minute",
    "hour",
    "day",
    "month",
    "quarter",
    "year",
)
_ABBREVIATIONS = ("ns", "us", "ms", "s", "min", "h", "D", "M", "Q", "Y")


class PeriodDtypeBase:
    """A frequency of periods: its code, and how many of it each spans."""

    __slots__ = ("_dtype_code", "_n")

    def __new__(cls, code: int, n: int) -> PeriodDtypeBase:
        self = object.__new__(cls)
        self._dtype_code = code
        self._n = n
        return self

    def __reduce__(self) -> tuple:
        return PeriodDtypeBase, (self._dtype_code, self._n)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PeriodDtypeBase) and self._dtype_code == other._dtype_code and self._n == other._n

    def __hash__(self) -> int:
        return hash((self._n, self._dtype_code))

    @property
    def _freq_group_code(self) -> int:
        return self._dtype_code // 1000 * 1000

    @property
    def _resolution_obj(self) -> Resolution:
        name = _PERIOD_NAMES[self._dtype_code].partition("-")[0]
        return Resolution({"B": 6, **dict(zip(_ABBREVIATIONS, range(10)))}[name])

    @property
    def _freqstr(self) -> str:
        name = _PERIOD_NAMES.get(self._dtype_code)
        return name if self._n == 1 else f"{self._n}{name}"

    def _get_to_timestamp_base(self) -> int:
        code = self._dtype_code
        return 6000 if code < 5000 else 9000 if 7000 <= code < 9000 else code

    def _is_tick_like(self) -> bool:
        return self._dtype_code >= 6000

    @property
    def _creso(self) -> int:
        if not self._is_tick_like():
            raise KeyError(self._dtype_code)
        return self._dtype_code // 1000 - 2

    @property
    def _td64_unit(self) -> str:
        return UNIT_NAMES[self._creso]


class FreqGroup(Enum):
    FR_ANN = 1000
    FR_QTR = 2000
    FR_MTH = 3000
    FR_WK = 4000
    FR_BUS = 5000
    FR_DAY = 6000
    FR_HR = 7000
    FR_MIN = 8000
    FR_SEC = 9000
    FR_MS = 10000
    FR_US = 11000
    FR_NS = 12000
    FR_UND = -10000

    @staticmethod
    def from_period_dtype_code(code: int) -> FreqGroup:
        return FreqGroup(code // 1000 * 1000)


class Resolution(Enum):
    RESO_NS = 0
    RESO_US = 1
    RESO_MS = 2
    RESO_SEC = 3
    RESO_MIN = 4
    RESO_HR = 5
    RESO_DAY = 6
    RESO_MTH = 7
    RESO_QTR = 8
    RESO_YR = 9

    def __lt__(self, other: Resolution) -> bool:
        return self.value < other.value

    def __ge__(self, other: Resolution) -> bool:
        return self.value >= other.value

    @property
    def attr_abbrev(self) -> str:
        return _ABBREVIATIONS[self.value]

    @property
    def attrname(self) -> str:
        return _ATTRIBUTES[self.value]

    @classmethod
    def from_attrname(cls, attrname: str) -> Resolution:
        if attrname not in _ATTRIBUTES:
            raise KeyError(attrname)
        return cls(_ATTRIBUTES.index(attrname))

    @classmethod
    def get_reso_from_freqstr(cls, freq: str) -> Resolution:
        name, dash, month = freq.partition("-")
        if name not in _ABBREVIATIONS or (dash and month not in MONTHS):
            raise ValueError(f"Invalid frequency: {freq}")
        return cls(_ABBREVIATIONS.index(name))


NpyDatetimeUnit = Enum(
    "NpyDatetimeUnit",
    {f"NPY_FR_{name.replace('generic', 'GENERIC')}": code for code, name in enumerate(UNIT_NAMES) if name},
    module=__name__,
)


def abbrev_to_npy_unit(abbrev: str | None) -> int:
    try:
        return _UNIT_CODES[abbrev]
    except KeyError:
        raise ValueError(f"Unrecognized unit {abbrev}") from None


def get_default_reso(reso_abbrev: str) -> str:
    """The unit in which a number of `reso_abbrev` is kept."""
    return "ns" if abbrev_to_npy_unit(reso_abbrev) >= NANO else "us"


def periods_per_day(reso: int = NANO) -> int:
    count = PER_DAY.get(reso) or {4: 1, 5: 24, 6: 1440}.get(reso)
    if count is None:
        raise NotImplementedError(reso)
    return count


def periods_per_second(reso: int) -> int:
    if reso not in PER_SECOND:
        raise NotImplementedError(reso)
    return PER_SECOND[reso]
