"""Wrappers that show the sandbox a chosen part of a host object, class or module."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias
from uuid import UUID, uuid4
from weakref import WeakKeyDictionary

from ._crossing import MISSING, HostFunction, Record, is_awaitable

Policy: TypeAlias = Literal["all"] | Iterable[str] | None
"""Which names the sandbox may use: none, every public one, or those listed."""


class _Names:
    """A checked policy."""

    def __init__(self, option: str, policy: Policy) -> None:
        self.all_public = isinstance(policy, str)
        if self.all_public and policy != "all":
            raise TypeError(f"{option} must be None, 'all' or a collection of names, not the str {policy!r}")
        self.listed = () if policy is None or self.all_public else tuple(dict.fromkeys(policy))
        if not all(isinstance(name, str) for name in self.listed):
            raise TypeError(f"{option} must hold names, as str")

    def __contains__(self, name: str) -> bool:
        return not name.startswith("_") if self.all_public else name in self.listed

    def among(self, candidates: Callable[[], Iterable[str]]) -> Iterable[str]:
        return [name for name in candidates() if name in self] if self.all_public else self.listed

    def as_policy(self) -> Policy:
        return "all" if self.all_public else self.listed


def _checked_id(given: UUID | None, default: Callable[[], UUID] = uuid4) -> UUID:
    if given is not None and not isinstance(given, UUID):
        raise TypeError(f"id must be a UUID, not {type(given).__name__}")
    return given or default()


class HostObject:
    """Something of the host's that the sandbox refers to by its `id`."""

    id: UUID

    def _record(self) -> Record:
        raise NotImplementedError

    def _original(self) -> object:
        """What the host gets when the sandbox hands this back."""
        return self

    def _read(self, name: str) -> object:
        """An attribute that did not cross with the object, or `MISSING`."""
        return MISSING

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        """The result of a method, or `MISSING` if the sandbox may not call it."""
        raise NotImplementedError

    def _annotated(self, name: str | None) -> object:
        """The method whose annotations the sandbox asks for, if it may call it. With no name, the object itself."""
        raise NotImplementedError

    def _described(self, name: str | None) -> object:
        """What a call of this name would run, for `help`. With no name, a call of the object itself."""
        return None if name is None else self._annotated(name)


class _Wrapper(HostObject):
    def __init__(self, value: Any, eager_attrs: Policy, lazy_attrs: Policy, allowed_methods: Policy) -> None:
        self.value = value
        self._eager = _Names("eager_attrs", eager_attrs)
        self._lazy = _Names("lazy_attrs", lazy_attrs)
        self._allowed = _Names("allowed_methods", allowed_methods)

    def convert_value(self, /, name: str, value: Any) -> Any:
        """Prepare an attribute, or the result of a method, to cross. Override it to wrap the objects they hold."""
        return value

    def _stored_names(self) -> Iterable[str]:
        raise NotImplementedError

    def _methods(self) -> tuple[str, ...]:
        raise NotImplementedError

    def _data(self, name: str) -> object:
        """An attribute that is not a method, or `MISSING`."""
        value = getattr(self.value, name, MISSING)
        return MISSING if value is MISSING or inspect.isroutine(value) else self.convert_value(name, value)

    def _attributes(self) -> dict[str, Any]:
        found = {name: self._data(name) for name in self._eager.among(self._stored_names)}
        return {name: value for name, value in found.items() if value is not MISSING}

    def _original(self) -> object:
        return self.value

    def _read(self, name: str) -> object:
        return self._data(name) if name in self._lazy else MISSING

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        method = self._annotated(name)
        if not callable(method):
            return MISSING
        result = method(*args, **kwargs)
        return self._convert_later(name, result) if is_awaitable(result) else self.convert_value(name, result)

    def _annotated(self, name: str | None) -> object:
        if name is None:
            return self.value if isinstance(self.value, type) else None
        return getattr(self.value, name, None) if name in self._methods() else None

    async def _convert_later(self, name: str, result: Awaitable[Any]) -> object:
        return self.convert_value(name, await result)


_class_ids: WeakKeyDictionary[type, UUID] = WeakKeyDictionary()


@functools.lru_cache(maxsize=256)
def _public_methods(cls: type) -> tuple[str, ...]:
    def is_method(member: object) -> bool:
        return inspect.isroutine(member) and not isinstance(member, functools.cached_property)

    return tuple(name for name in dir(cls) if name[:1] != "_" and is_method(inspect.getattr_static(cls, name, None)))


class ClassInstance(_Wrapper):
    """A host object for the sandbox to use. It shows nothing that a policy does not name.

    `eager_attrs` are copied when the object crosses, `lazy_attrs` are read from the host at each use, and
    `allowed_methods` run on the host. Each is `None`, `'all'` (the public names) or a collection of names. The sandbox
    cannot assign to the object, and the host gets the object itself back.
    """

    def __init__(
        self,
        value: Any,
        *,
        eager_attrs: Policy = None,
        lazy_attrs: Policy = None,
        allowed_methods: Policy = None,
        id: UUID | None = None,
        class_type: ClassType | None = None,
    ) -> None:
        super().__init__(value, eager_attrs, lazy_attrs, allowed_methods)
        if class_type is not None and not isinstance(class_type, ClassType):
            raise TypeError(f"class_type must be a ClassType, not {type(class_type).__name__}")
        self.id = _checked_id(id)
        self.class_type = class_type or _bare_class(type(value))  # type: ignore[arg-type]

    def _stored_names(self) -> Iterator[str]:
        if dataclasses.is_dataclass(self.value):
            yield from (field.name for field in dataclasses.fields(self.value))
            return
        yield from getattr(self.value, "__dict__", ())
        for cls in type(self.value).__mro__:
            yield from (name for name, member in vars(cls).items() if inspect.ismemberdescriptor(member))

    def _methods(self) -> tuple[str, ...]:
        cls: type = type(self.value)
        return _public_methods(cls) if self._allowed.all_public else self._allowed.listed

    def _record(self) -> Record:
        return "HostInstance", (self.id.bytes, self.class_type, self._attributes(), self._methods())


class ClassType(_Wrapper):
    """A host class for the sandbox to use.

    The three policies are those of `ClassInstance`, applied to the class's constants, class methods and static methods.
    With `init`, the sandbox can make instances, which live on the host under the three `instance_` policies.
    """

    def __init__(
        self,
        cls: type,
        *,
        eager_attrs: Policy = None,
        lazy_attrs: Policy = None,
        allowed_methods: Policy = None,
        id: UUID | None = None,
        init: bool = False,
        instance_eager_attrs: Policy = None,
        instance_lazy_attrs: Policy = None,
        instance_allowed_methods: Policy = None,
    ) -> None:
        if not isinstance(cls, type):
            raise TypeError(f"ClassType wraps a class, not an instance of {type(cls).__name__}")
        super().__init__(cls, eager_attrs, lazy_attrs, allowed_methods)
        self.id = _checked_id(id, lambda: _class_ids.setdefault(cls, uuid4()))
        self.init = init
        self._instance_policies: dict[str, Any] = {
            "eager_attrs": _Names("instance_eager_attrs", instance_eager_attrs).as_policy(),
            "lazy_attrs": _Names("instance_lazy_attrs", instance_lazy_attrs).as_policy(),
            "allowed_methods": _Names("instance_allowed_methods", instance_allowed_methods).as_policy(),
        }

    def _stored_names(self) -> Iterable[str]:
        return dir(self.value)

    def _data(self, name: str) -> object:
        member = inspect.getattr_static(self.value, name, MISSING)
        return MISSING if hasattr(type(member), "__get__") else super()._data(name)

    def _methods(self) -> tuple[str, ...]:
        # A method of instances would take any object as `self`.
        def needs_no_instance(name: str) -> bool:
            return isinstance(inspect.getattr_static(self.value, name, None), classmethod | staticmethod)

        return tuple(filter(needs_no_instance, self._allowed.among(self._stored_names)))

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        if name != "__call__":
            return super()._call(name, args, kwargs)
        if not self.init:
            raise TypeError(f"cannot create '{self.value.__name__}' instances")
        return ClassInstance(self.value(*args, **kwargs), class_type=self, **self._instance_policies)

    def _described(self, name: str | None) -> object:
        return self.value if name is None and self.init else super()._described(name)

    def _record(self) -> Record:
        is_dataclass = dataclasses.is_dataclass(self.value)
        return "HostClass", (self.id.bytes, self.value.__name__, is_dataclass, self._attributes(), self._methods())


class BareClass(ClassType):
    """The class of an instance that was given no `class_type`. It yields to any wrapper that the host makes itself."""


_bare_class = functools.lru_cache(maxsize=256)(BareClass)


class ExternalModule(HostObject):
    """A module for the sandbox to import.

    Callables in `attrs` become host functions, nested modules become submodules, other values are copied, and names
    that start with `_` are hidden. `stubs` gives the type checker their types, as a `.pyi` file would. A fixed `id` lets
    a dump find the module again in another process.
    """

    def __init__(self, attrs: Mapping[str, Any], *, stubs: str | None = None, id: UUID | None = None) -> None:
        if not isinstance(attrs, Mapping) or not all(isinstance(name, str) for name in attrs):
            raise TypeError("attrs must be a mapping with str keys")
        if stubs is not None and not isinstance(stubs, str):
            raise TypeError(f"stubs must be a str, not {type(stubs).__name__}")
        self._attrs = dict(attrs)
        self._public = {name: value for name, value in attrs.items() if not name.startswith("_")}
        self.stubs = stubs
        self.id = _checked_id(id)

    @property
    def attrs(self) -> dict[str, Any]:
        """A copy of the attributes."""
        return self._attrs.copy()

    def _tree(self) -> Iterator[HostObject]:
        yield self
        for value in self._public.values():
            if isinstance(value, HostObject):
                yield from value._tree() if isinstance(value, ExternalModule) else [value]

    def _record(self) -> Record:
        owner = self.id.bytes
        shown = {name: HostFunction(name, owner) if callable(value) else value for name, value in self._public.items()}
        return "HostModule", (owner, shown)

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        function = self._public.get(name)
        return function(*args, **kwargs) if callable(function) else MISSING

    def _annotated(self, name: str | None) -> object:
        return None if name is None else self._public.get(name)

    def __repr__(self) -> str:
        return f"ExternalModule({sorted(self._public)!r}, id={self.id!r})"
