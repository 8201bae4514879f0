"""The types that cross as records: a kind, and a fixed list of fields."""

from __future__ import annotations

import builtins
import datetime as dt
import functools
import inspect
from collections import deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from pathlib import PurePath, PurePosixPath
from types import EllipsisType, NoneType
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from . import _package_values
from ._crossing import Record
from ._errors import native_exception
from ._exception_types import builtin_exception_class, shared_base
from ._function_values import FunctionValue
from ._host_objects import BareClass, HostObject
from ._os import MontyFileHandle, ScanEntry, StatResult
from ._proxies import MontyClassProxy, MontyClassTypeProxy, MontyNamedTuple, MontyStdTypeProxy

# Classes that cross as themselves. Calling one makes data and does nothing else, which is why `type` is harmless too.
_DATA_CLASSES: dict[str, type] = {
    **{cls.__name__: cls for cls in (object, type, NoneType, EllipsisType, bool, int, float, complex, str, bytes)},
    **{cls.__name__: cls for cls in (bytearray, list, tuple, dict, set, frozenset, range, slice)},
    **{f"datetime.{cls.__name__}": cls for cls in (dt.date, dt.time, dt.datetime, dt.timedelta, dt.timezone)},
    "decimal.Decimal": Decimal,
    "fractions.Fraction": Fraction,
    "uuid.UUID": UUID,
    "pathlib.PurePosixPath": PurePosixPath,
}
_DATA_CLASS_NAMES = {cls: name for name, cls in _DATA_CLASSES.items()}


def _zone(moment: dt.time | dt.datetime) -> dt.tzinfo | None:
    """The zone itself if it can cross, and otherwise the offset that it gives at this moment."""
    zone = moment.tzinfo
    if isinstance(zone, dt.timezone) or (isinstance(zone, ZoneInfo) and zone.key):
        return zone
    if (offset := moment.utcoffset()) is None:
        return None
    name = moment.tzname()
    return dt.timezone(offset) if name is None else dt.timezone(offset, name)


def _time_fields(moment: dt.time | dt.datetime) -> tuple[Any, ...]:
    return moment.hour, moment.minute, moment.second, moment.microsecond, _zone(moment), moment.fold


def _export_class(cls: type) -> Record:
    name = cls.__name__ if builtin_exception_class(cls.__name__) is cls else _DATA_CLASS_NAMES.get(cls)
    if name is None:
        raise TypeError(f"it is the class {cls.__qualname__}; wrap it in montane.ClassType")
    return "Builtin", ("type", name)


def _export_tuple(value: tuple[Any, ...]) -> Record:
    names = getattr(value, "_fields", None)
    if not isinstance(names, tuple) or isinstance(value, StatResult | ScanEntry):
        return None, tuple(value)
    return "NamedTuple", (getattr(value, "_type_name", type(value).__name__), names, tuple(value))


def _export_proxy(proxy: MontyClassProxy) -> Record:
    if proxy._host_class is not None:
        return "HostInstance", (proxy.id.bytes, proxy._host_class, proxy.attributes, ())
    return "Instance", (proxy.id.bytes, proxy.name, proxy.is_dataclass, proxy.attributes)


def _export_other(value: object) -> Record:
    if value is NotImplemented:
        return "Builtin", ("constant", "NotImplemented")
    if callable(value) and (inspect.isroutine(value) or isinstance(value, functools.partial)):
        return None, FunctionValue(value)
    cls = type(value)
    raise TypeError(f"its type is {cls.__module__}.{cls.__qualname__}; wrap it in montane.ClassInstance")


EXPORTERS: dict[type, Callable[[Any], Record]] = {
    # A subclass of a core type crosses as its plain value, taken without its own overrides.
    str: lambda value: (None, str.__str__(value)),
    int: lambda value: (None, int.__int__(value)),
    float: lambda value: (None, float.__float__(value)),
    complex: lambda value: (None, complex.__complex__(value)),
    bytes: lambda value: (None, bytes.__bytes__(value)),
    bytearray: lambda value: (None, bytearray(value)),
    list: lambda value: (None, list(value)),
    deque: lambda value: (None, list(value)),
    dict: lambda value: (None, dict(value.items())),
    set: lambda value: (None, set(value)),
    frozenset: lambda value: (None, frozenset(value)),
    tuple: _export_tuple,
    Decimal: lambda value: ("Decimal", (str(value),)),
    dt.date: lambda value: ("Date", (value.year, value.month, value.day)),
    dt.time: lambda value: ("Time", _time_fields(value)),
    dt.datetime: lambda value: ("DateTime", (value.year, value.month, value.day, *_time_fields(value))),
    dt.timedelta: lambda value: ("TimeDelta", (value.days, value.seconds, value.microseconds)),
    dt.timezone: lambda value: ("TimeZone", (*value.__getinitargs__(), None)[:2]),
    ZoneInfo: lambda value: ("ZoneInfo", (value.key,)),
    PurePath: lambda value: ("Path", (value.as_posix(),)),
    UUID: lambda value: ("Uuid", (value.int,)),
    Fraction: lambda value: ("Fraction", (value.numerator, value.denominator)),
    range: lambda value: ("Range", (value.start, value.stop, value.step)),
    BaseException: lambda value: ("Exception", (type(value).__name__, shared_base(type(value))[0], value.args)),
    MontyFileHandle: lambda value: ("FileHandle", (value.path, value.mode, value.position)),
    MontyStdTypeProxy: lambda value: ("Builtin", (value.kind, value.name)),
    MontyClassProxy: _export_proxy,
    MontyClassTypeProxy: lambda value: ("HostClass", (value.id.bytes, value.name, value.is_dataclass, {}, ())),
    type: _export_class,
    object: _export_other,
}


def _restore_builtin(kind: str, name: str) -> object:
    if (kind, name) == ("constant", "NotImplemented"):
        return builtins.NotImplemented
    return _DATA_CLASSES.get(name) or builtin_exception_class(name) or MontyStdTypeProxy(kind, name)


@Rational.register
class _Reduced(NamedTuple):
    """A ratio in its lowest terms, which `Fraction` takes as it is."""

    numerator: int
    denominator: int


def _restore_fraction(numerator: int, denominator: int) -> Fraction:
    # The sandbox has reduced it, and doing so again takes quadratic time.
    if denominator > 0 and max(numerator.bit_length(), denominator.bit_length()) > 512:
        return Fraction(_Reduced(numerator, denominator))  # type: ignore[call-overload, no-any-return]
    return Fraction(numerator, max(denominator, 0))


def _restore_named_tuple(type_name: str, names: tuple[str, ...], values: tuple[Any, ...]) -> MontyNamedTuple:
    if set(map(type, names)) - {str}:
        raise TypeError("the fields of a named tuple must be named by str")
    return MontyNamedTuple(type_name, names, values)


def _restore_lost_instance(id: bytes, cls: object, attributes: dict[str, Any], _methods: object) -> MontyClassProxy:
    if isinstance(cls, MontyClassTypeProxy):
        proxy = MontyClassProxy(id, cls.name, cls.is_dataclass, attributes)
        proxy._host_class = cls
        return proxy
    return MontyClassProxy(id, getattr(cls, "__name__", "object"), hasattr(cls, "__dataclass_fields__"), attributes)


_RESTORERS: dict[str, Callable[..., object]] = {
    "Decimal": Decimal,
    "Date": dt.date,
    "Time": lambda *fields: dt.time(*fields[:-1], fold=fields[-1]),
    "DateTime": lambda *fields: dt.datetime(*fields[:-1], fold=fields[-1]),
    "TimeDelta": dt.timedelta,
    "TimeZone": lambda offset, name: dt.timezone(offset) if name is None else dt.timezone(offset, name),
    "ZoneInfo": ZoneInfo,
    "Path": PurePosixPath,
    "Uuid": lambda number: UUID(int=number),
    "Fraction": _restore_fraction,
    "Range": range,
    "Exception": lambda _type_name, base, args: native_exception(base, args),
    "NamedTuple": _restore_named_tuple,
    "HostFunction": lambda name, _owner: name,
    "HostInstance": _restore_lost_instance,
    "HostClass": lambda id, name, is_dataclass, attributes, _: MontyClassTypeProxy(id, name, is_dataclass, attributes),
    "HostModule": lambda id, attributes: MontyClassProxy(id, "module", False, attributes),
    "Instance": MontyClassProxy,
    "Builtin": _restore_builtin,
    "FileHandle": lambda path, mode, position: MontyFileHandle(path, mode, position=position),
    "Opaque": lambda text: text,
}

_FIELD_TYPES: dict[str, tuple[type | tuple[type, ...], ...]] = {
    "Decimal": (str,),
    "ZoneInfo": (str,),
    "Path": (str,),
    "Uuid": (int,),
    "Fraction": (int, int),
    "Exception": (str, str, tuple),
    "NamedTuple": (str, tuple, tuple),
    "HostFunction": (str, (bytes, NoneType)),
    "HostInstance": (bytes, object, dict),
    "HostClass": (bytes, str, bool, dict),
    "HostModule": (bytes, dict),
    "Instance": (bytes, str, bool, dict),
    "Builtin": (str, str),
    "FileHandle": (str, str, int),
}
"""For the restorers that would take any other type too, and might then print, hash or iterate it without end."""

_OWNER_FIELD = {"HostInstance": 0, "HostClass": 0, "HostModule": 0, "HostFunction": 1}
"""Which field has the id of what may have been granted."""


class Records:
    """Converts records, and keeps the host objects that one session has been given."""

    def __init__(self) -> None:
        self.granted: dict[bytes, HostObject] = {}

    def grant(self, wrapper: HostObject) -> None:
        if not isinstance(wrapper, BareClass) or wrapper.id.bytes not in self.granted:
            self.granted[wrapper.id.bytes] = wrapper

    def export(self, value: object) -> Record:
        if isinstance(value, HostObject):
            self.grant(value)
            return value._record()
        if record := _package_values.export(value):
            return record
        return next(EXPORTERS[cls] for cls in type(value).__mro__ if cls in EXPORTERS)(value)

    def restore(self, kind: str, fields: list[Any]) -> object:
        if kind in _package_values.PACKAGE_OF_KIND:
            return _package_values.restore(kind, fields)
        if kind in _FIELD_TYPES and not all(map(isinstance, fields, _FIELD_TYPES[kind])):
            raise TypeError(f"a {kind} has a field of the wrong type")
        granted = self.granted.get(fields[_OWNER_FIELD[kind]]) if kind in _OWNER_FIELD else None
        if granted is not None and (kind != "HostFunction" or isinstance(granted, FunctionValue)):
            return granted._original()
        return _RESTORERS[kind](*fields)
