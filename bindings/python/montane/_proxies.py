"""What the host gets in place of an object that cannot be copied to it. None of these runs any code."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self
from uuid import UUID


class _Proxy:
    def __init__(self, id: bytes, name: str, is_dataclass: bool, attributes: dict[str, Any]) -> None:
        self._id = UUID(bytes=id)
        self._name, self._is_dataclass, self._attributes = str(name), bool(is_dataclass), dict(attributes)

    @property
    def id(self) -> UUID:
        return self._id

    @property
    def name(self) -> str:
        """The name of the class."""
        return self._name

    @property
    def is_dataclass(self) -> bool:
        return self._is_dataclass

    @property
    def attributes(self) -> dict[str, Any]:
        """A copy of the attributes as they were when the object crossed."""
        return self._attributes.copy()

    def _identity(self) -> object:
        return self._id

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._id)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self._name!r}, attributes={self._attributes!r})"


class MontyClassTypeProxy(_Proxy):
    """A host class that this session's host no longer knows, as after loading a dump."""


def _hash_if_any(attribute: object) -> int:
    try:
        return hash(attribute)
    except TypeError:
        # The sandbox's class may hash what the host cannot, and the proxy must still be a key.
        return 0


class MontyClassProxy(_Proxy):
    """An instance of a sandbox class, or a host object that the host no longer knows.

    Passed back, it is the original again. Proxies of dataclasses compare by their fields, and others by identity.
    """

    _host_class: MontyClassTypeProxy | None = None

    def _identity(self) -> object:
        return (self._name, self._attributes) if self._is_dataclass else self._id

    def __hash__(self) -> int:
        if not self._is_dataclass:
            return hash(self._id)
        return hash((self._name, frozenset(map(_hash_if_any, self._attributes.items()))))


class MontyStdTypeProxy:
    """A function or a class of the interpreter. Passed back, it is the original again."""

    def __init__(self, kind: str, name: str) -> None:
        self._fields = (str(kind), str(name))

    @property
    def kind(self) -> str:
        """'function' or 'type'."""
        return self._fields[0]

    @property
    def name(self) -> str:
        return self._fields[1]

    def __eq__(self, other: object) -> bool:
        return self._fields == other._fields if isinstance(other, MontyStdTypeProxy) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields)

    def __repr__(self) -> str:
        return f"MontyStdTypeProxy(kind={self.kind!r}, name={self.name!r})"


class MontyNamedTuple(tuple[Any, ...]):
    """A named tuple from the sandbox. No class is made for it, so its names cannot shadow the methods of a tuple."""

    _type_name: str
    _fields: tuple[str, ...]

    def __new__(cls, type_name: str, fields: Iterable[str], values: Iterable[Any]) -> Self:
        self = super().__new__(cls, values)
        self._type_name, self._fields = str(type_name), tuple(map(str, fields))
        if len(self._fields) != len(self):
            raise TypeError(f"expected {len(self._fields)} values, got {len(self)}")
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self._type_name, self._fields, tuple(self)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and name in vars(self).get("_fields", ()):
            return self[self._fields.index(name)]
        raise AttributeError(f"the named tuple has no field {name!r}")

    def _asdict(self) -> dict[str, Any]:
        """The values by field name."""
        return dict(zip(self._fields, self, strict=True))

    def _make(self, values: Iterable[Any]) -> Self:
        """A named tuple with the same names and other values."""
        return type(self)(self._type_name, self._fields, values)

    def _replace(self, /, **changes: Any) -> Self:
        """A copy with new values for some fields."""
        if unknown := [name for name in changes if name not in self._fields]:
            raise TypeError(f"Got unexpected field names: {unknown!r}")
        return self._make((self._asdict() | changes).values())

    def __repr__(self) -> str:
        return f"{self._type_name}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"
