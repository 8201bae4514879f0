"""Type parameters, type aliases and `Generic`. What they need of `typing` is imported when it is first needed."""

import sys
from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_UNSET: Any = object()
_VALUE_FORMAT = 1
_STRING_FORMAT = 4


def _library() -> Any:
    return __import__("_library_typing")


def _union(*members: object) -> Any:
    return Union[members]  # noqa: UP007


def _refuse_subclasses(cls: type, name: str) -> None:
    if cls.__module__ != "typing":
        raise TypeError(f"type 'typing.{name}' is not an acceptable base type")


def _require_name(name: object, function: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"{function}() argument 'name' must be str, not {type(name).__name__}")


class NoDefaultType:
    """The type of the NoDefault singleton."""

    __module__ = "typing"
    __slots__ = ()

    def __init_subclass__(cls) -> None:
        raise TypeError("type 'NoDefaultType' is not an acceptable base type")

    def __new__(cls) -> Any:
        return NoDefault

    def __repr__(self) -> str:
        return "typing.NoDefault"

    def __reduce__(self) -> str:
        return "NoDefault"


NoDefault = object.__new__(NoDefaultType)


class _Lazy:
    """A value that is given, or that a function of the compiler's evaluates once."""

    __slots__ = ("function", "value")

    def __init__(self, value: Any = _UNSET, function: Any = None) -> None:
        self.value = value
        self.function = function

    def get(self) -> Any:
        if self.value is _UNSET:
            self.value = self.function(_VALUE_FORMAT)
        return self.value

    def __call__(self, format: int, /) -> Any:
        if format != _STRING_FORMAT:
            return self.value
        show = _library()._type_repr
        return f"({', '.join(map(show, self.value))})" if type(self.value) is tuple else show(self.value)

    def __repr__(self) -> str:
        return f"<constevaluator {self.value!r}>"

    def evaluator(self, absent: object = _UNSET) -> Any:
        return self.function or (None if self.value is absent else self)


class _Named:
    """Something that is pickled by name, and belongs to the module that made it."""

    _name: str

    def __init_subclass__(cls) -> None:
        _refuse_subclasses(cls, cls.__mro__[1].__name__)

    @classmethod
    def _make(cls, name: str, module: object, **state: object) -> Any:
        self = object.__new__(cls)
        for key, value in (("_name", name), ("__module__", module), *state.items()):
            object.__setattr__(self, key, value)
        return self

    @property
    def __name__(self) -> str:
        return self._name

    def __reduce__(self) -> str:
        return self._name


class _Parameter(_Named):
    __module__ = "typing"
    _default: _Lazy

    def __mro_entries__(self, bases: object) -> None:
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")

    @property
    def __default__(self) -> Any:
        return self._default.get()

    @property
    def evaluate_default(self) -> Any:
        return self._default.evaluator()

    def has_default(self) -> bool:
        return self._default.value is not NoDefault


class _Variant(_Parameter):
    """A parameter that has a variance and a bound."""

    __module__ = "typing"
    _variance: str
    _bound: _Lazy

    @classmethod
    def _checked(cls, name: str, bound: Any, default: Any, covariant: Any, contravariant: Any, infer: Any) -> Any:
        _require_name(name, str(cls.__name__).lower())
        if covariant and contravariant:
            raise ValueError("Bivariant types are not supported.")
        if infer and (covariant or contravariant):
            raise ValueError("Variance cannot be specified with infer_variance.")
        if bound is not None and type(bound) is not type:
            bound = _library()._type_check(bound, "Bound must be a type.")
        variance = "" if infer else "+" if covariant else "-" if contravariant else "~"
        module = sys._getframemodulename(0)
        return cls._make(name, module, _variance=variance, _bound=_Lazy(bound), _default=_Lazy(default))

    @classmethod
    def _inferred(cls, name: str, bound: _Lazy, **state: object) -> Any:
        return cls._make(name, "typing", _variance="", _bound=bound, _default=_Lazy(NoDefault), **state)

    def __repr__(self) -> str:
        return self._variance + self._name

    def __or__(self, other: object) -> Any:
        return _union(self, other)

    def __ror__(self, other: object) -> Any:
        return _union(other, self)

    __covariant__ = property(lambda self: self._variance == "+")
    __contravariant__ = property(lambda self: self._variance == "-")
    __infer_variance__ = property(lambda self: not self._variance)
    __bound__ = property(lambda self: self._bound.get())


class TypeVar(_Variant):
    """Type variable."""

    __module__ = "typing"
    _constraints: _Lazy

    def __new__(
        cls,
        name: str,
        *constraints: object,
        bound: object = None,
        default: object = NoDefault,
        covariant: bool = False,
        contravariant: bool = False,
        infer_variance: bool = False,
    ) -> Any:
        self = cls._checked(name, bound, default, covariant, contravariant, infer_variance)
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        if constraints and bound is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        self._constraints = _Lazy(constraints)
        return self

    __constraints__ = property(lambda self: self._constraints.get())
    evaluate_bound = property(lambda self: self._bound.evaluator(None))
    evaluate_constraints = property(lambda self: self._constraints.evaluator(()))

    def __typing_subst__(self, arg: object) -> Any:
        return _library()._typevar_subst(self, arg)

    def __typing_prepare_subst__(self, alias: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
        position = alias.__parameters__.index(self)
        if position < len(args):
            return args
        if position == len(args) and self.has_default():
            return (*args, self.__default__)
        raise TypeError(f"Too few arguments for {alias}; actual {len(args)}, expected at least {position + 1}")


class ParamSpec(_Variant):
    """Parameter specification variable."""

    __module__ = "typing"

    def __new__(
        cls,
        name: str,
        *,
        bound: object = None,
        default: object = NoDefault,
        covariant: bool = False,
        contravariant: bool = False,
        infer_variance: bool = False,
    ) -> Any:
        return cls._checked(name, bound, default, covariant, contravariant, infer_variance)

    args = property(lambda self: ParamSpecArgs(self))
    kwargs = property(lambda self: ParamSpecKwargs(self))

    def __typing_subst__(self, arg: object) -> Any:
        return _library()._paramspec_subst(self, arg)

    def __typing_prepare_subst__(self, alias: object, args: object) -> Any:
        return _library()._paramspec_prepare_subst(self, alias, args)


class TypeVarTuple(_Parameter):
    """Type variable tuple. A specialized form of type variable that enables variadic generics."""

    __module__ = "typing"

    def __new__(cls, name: str, *, default: object = NoDefault) -> Any:
        _require_name(name, "typevartuple")
        return cls._make(name, sys._getframemodulename(0), _default=_Lazy(default))

    def __repr__(self) -> str:
        return self._name

    def __iter__(self) -> Iterator[Any]:
        yield _library().Unpack[self]

    def __typing_subst__(self, arg: object) -> Any:
        raise TypeError("Substitution of bare TypeVarTuple is not supported")

    def __typing_prepare_subst__(self, alias: object, args: object) -> Any:
        return _library()._typevartuple_prepare_subst(self, alias, args)


class _ParamSpecPart:
    __slots__ = ("__weakref__", "_origin")
    _suffix: str

    def __init_subclass__(cls) -> None:
        _refuse_subclasses(cls, cls.__mro__[1].__name__)

    def __init__(self, origin: Any) -> None:
        self._origin = origin

    __origin__ = property(lambda self: self._origin)

    def __repr__(self) -> str:
        return f"{self._origin.__name__ if type(self._origin) is ParamSpec else repr(self._origin)}.{self._suffix}"

    def __eq__(self, other: object) -> Any:
        return self._origin == other._origin if isinstance(other, type(self)) else NotImplemented

    def __mro_entries__(self, bases: object) -> None:
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")


class ParamSpecArgs(_ParamSpecPart):
    """The args for a ParamSpec object."""

    __module__ = "typing"
    __slots__ = ()
    _suffix = "args"


class ParamSpecKwargs(_ParamSpecPart):
    """The kwargs for a ParamSpec object."""

    __module__ = "typing"
    __slots__ = ()
    _suffix = "kwargs"


class TypeAliasType(_Named):
    """Type alias."""

    __module__ = "typing"
    _value: _Lazy
    _params: tuple[Any, ...]

    def __new__(cls, name: str, value: object, *, type_params: tuple[Any, ...] = ()) -> Any:
        _require_name(name, "typealias")
        if not isinstance(type_params, tuple):
            raise TypeError("type_params must be a tuple")
        has_defaults = False
        for param in type_params:
            if not isinstance(param, _Parameter):
                raise TypeError(f"Expected a type param, got {param!r}")
            if has_defaults and not param.has_default():
                raise TypeError(f"non-default type parameter '{param!r}' follows default type parameter")
            has_defaults = param.has_default()
        return cls._make(name, sys._getframemodulename(0), _value=_Lazy(value), _params=type_params)

    __value__ = property(lambda self: self._value.get())
    evaluate_value = property(lambda self: self._value.evaluator())
    __type_params__ = property(lambda self: self._params)
    __parameters__ = property(lambda self: _unpacked(self._params))

    def __setattr__(self, name: str, value: object = None) -> None:
        if name == "__name__":
            raise AttributeError("readonly attribute")
        if hasattr(self, name):
            raise AttributeError(f"attribute '{name}' of 'typing.TypeAliasType' objects is not writable")
        raise AttributeError(f"'typing.TypeAliasType' object has no attribute '{name}'")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        return self._name

    def __getitem__(self, args: object) -> Any:
        if not self._params:
            raise TypeError("Only generic type aliases are subscriptable")
        return _GenericAlias(self, args)

    def __or__(self, other: object) -> Any:
        return _union(self, other) if _is_operand(other) else NotImplemented

    def __ror__(self, other: object) -> Any:
        return _union(other, self) if _is_operand(other) else NotImplemented


_GenericAlias: Any = type(list[int])


def _is_operand(value: object) -> bool:
    return value is None or isinstance(value, (type, _GenericAlias, type(int | str), TypeAliasType))


class Generic:
    """Abstract base class for generic types."""

    __module__ = "typing"
    __slots__ = ()

    def __class_getitem__(cls, params: object) -> Any:
        return _library()._generic_class_getitem(cls, params)

    def __init_subclass__(cls, /, *args: object, **kwargs: object) -> None:
        _library()._generic_init_subclass(cls, *args, **kwargs)


def _unpacked(params: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(next(iter(param)) if type(param) is TypeVarTuple else param for param in params)


def _replace(arg: Any, values: dict[int, Any]) -> list[Any]:
    """What one argument of an alias becomes: any number of arguments, if it is unpacked."""
    if isinstance(arg, type):
        return [arg]
    if isinstance(arg, (tuple, list)):
        items = [new for item in arg for new in _replace(item, values)]
        return [tuple(items) if isinstance(arg, tuple) else items]
    if hasattr(arg, "__typing_subst__"):
        return [arg.__typing_subst__(values[id(arg)])]
    inner = getattr(arg, "__parameters__", None)
    if not (isinstance(inner, tuple) and inner):
        return [arg]
    given: list[Any] = []
    for param in inner:
        value = values.get(id(param), param)
        given += value if isinstance(value, tuple) and hasattr(type(param), "__iter__") else [value]
    result = arg[tuple(given)]
    return list(result) if getattr(arg, "__typing_is_unpacked_typevartuple__", False) else [result]


def substitute(alias: object, args: tuple[Any, ...], parameters: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
    """The arguments of `alias[item]`, for a builtin generic or a union."""
    if not parameters:
        raise TypeError(f"{alias!r} is not a generic class")
    given = tuple(_library()._unpack_args(*(item if isinstance(item, tuple) else (item,))))
    for param in parameters:
        if prepare := getattr(param, "__typing_prepare_subst__", None):
            given = prepare(alias, given)
    if len(given) != len(parameters):
        amount = "many" if len(given) > len(parameters) else "few"
        raise TypeError(f"Too {amount} arguments for {alias!r}; actual {len(given)}, expected {len(parameters)}")
    return tuple(_replace(args, dict(zip(map(id, parameters), given)))[0])


# The functions below carry out the syntax of type parameters.


def type_var(name: str) -> Any:
    return TypeVar._inferred(name, _Lazy(None), _constraints=_Lazy(()))


def type_var_with_bound(name: str, evaluate: Callable[[int], Any]) -> Any:
    return TypeVar._inferred(name, _Lazy(function=evaluate), _constraints=_Lazy(()))


def type_var_with_constraints(name: str, evaluate: Callable[[int], Any]) -> Any:
    return TypeVar._inferred(name, _Lazy(None), _constraints=_Lazy(function=evaluate))


def param_spec(name: str) -> Any:
    return ParamSpec._inferred(name, _Lazy(None))


def type_var_tuple(name: str) -> Any:
    return TypeVarTuple._make(name, "typing", _default=_Lazy(NoDefault))


def set_type_param_default(param: _Parameter, evaluate: Callable[[int], Any]) -> _Parameter:
    param._default = _Lazy(function=evaluate)
    return param


def subscript_generic(params: tuple[Any, ...]) -> Any:
    return _library()._GenericAlias(Generic, _unpacked(params))


def type_alias(name: str, params: tuple[Any, ...] | None, evaluate: Callable[[int], Any]) -> Any:
    return TypeAliasType._make(name, evaluate.__module__, _value=_Lazy(function=evaluate), _params=params or ())
