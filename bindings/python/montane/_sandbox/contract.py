"""What a tool's annotations promise: its schemas, and the checks of its arguments and its result."""

from __future__ import annotations

import functools
import inspect
import json
import re
import typing
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError, to_jsonable_python
from typing_extensions import TypedDict

from .._exception_types import builtin_exception_class
from .schemas import own_doc, schema_of

_MOST_PROBLEMS = 5
_Parameter = inspect.Parameter


def _inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function that has the annotations and the docstring."""
    while isinstance(function, functools.partial):
        function = function.func
    is_instance = not inspect.isroutine(function) and not inspect.isclass(function)
    return type(function).__call__ if is_instance and not hasattr(function, "__wrapped__") else function


def default_name(function: Callable[..., Any]) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(function, "__name__", type(function).__name__)


def _bound(function: Callable[..., Any]) -> tuple[int, frozenset[str]]:
    """The positions and keywords that a `partial` has bound. They are the host's to choose, and no parameters."""
    if not isinstance(function, functools.partial):
        return 0, frozenset()
    positions, keywords = _bound(function.func)
    return positions + len(function.args), keywords.union(function.keywords)


def _returned(hint: Any) -> Any:
    """An iterator is drained, and arrives as a list."""
    is_lazy = typing.get_origin(hint) in (Iterator, Generator)
    return Iterable[(*typing.get_args(hint), Any)[0]] if is_lazy else hint  # type: ignore[misc]


def _has_tables(hint: object) -> bool:
    """Whether it names a class of numpy or pandas, for which Pydantic has no schema."""
    return re.search(r"\b(numpy|pandas)\.", repr(hint)) is not None


class Contract:
    """It holds no reference to the function, so that it can be shared by the closures and methods of one definition."""

    def __init__(self, function: Callable[..., Any]) -> None:
        inner, (_, self._bound) = _inner(function), _bound(function)
        parameters = [it for it in inspect.signature(function).parameters.values() if it.name not in self._bound]
        hints = typing.get_type_hints(inner, include_extras=True)
        if any(it.kind is _Parameter.VAR_POSITIONAL for it in parameters):
            raise TypeError("it takes *args; take a list instead")
        named = [it for it in parameters if it.kind is not _Parameter.VAR_KEYWORD]
        self.doc = inspect.cleandoc(inner.__doc__ or "")
        self.is_async = inspect.iscoroutinefunction(inner) or inspect.iscoroutinefunction(inspect.unwrap(inner))
        self.names = [it.name for it in named]
        self.positional = [it.name for it in named if it.kind is _Parameter.POSITIONAL_ONLY]
        optional = [it for it in named if it.default is not it.empty and not isinstance(it.default, FieldInfo)]
        self.defaults = {it.name: it.default for it in optional}
        self.classes: dict[str, type] = {}
        more = next((hints.get(it.name, Any) for it in parameters if it not in named), None)
        self._more: TypeAdapter[Any] | None = None if more is None else TypeAdapter(dict[str, more])  # type: ignore[valid-type]
        self._arguments = self._adapter({it.name: self._field(it, hints.get(it.name, Any)) for it in named})
        returned = _returned(hints.get("return", Any))
        config = ConfigDict(arbitrary_types_allowed=True) if _has_tables(returned) else None
        self._result: TypeAdapter[Any] = TypeAdapter(returned, config=config)
        self.returns = schema_of(self._result, "serialization", self.classes)
        self.parameters = self._parameters_schema(named, more)
        takes_extras = any(getattr(cls, "model_config", {}).get("extra") == "allow" for cls in self.classes.values())
        self._extra: typing.Literal["forbid"] | None = None if takes_extras else "forbid"

    def _field(self, parameter: inspect.Parameter, hint: Any) -> Any:
        if isinstance(parameter.default, FieldInfo):
            return Annotated[hint, parameter.default]
        return NotRequired[hint] if parameter.name in self.defaults else hint

    @staticmethod
    def _adapter(fields: dict[str, Any]) -> TypeAdapter[Any]:
        arguments = TypedDict("__Arguments", fields)  # type: ignore[misc]
        config = ConfigDict(extra="forbid", arbitrary_types_allowed=_has_tables(fields))
        arguments.__pydantic_config__ = config  # type: ignore[attr-defined]
        return TypeAdapter(arguments)

    def _parameters_schema(self, named: list[inspect.Parameter], more: object) -> dict[str, Any]:
        extra = {} if more is None else {"**": more}
        hints = {**self._arguments._type.__annotations__, **extra}
        schema = schema_of(self._adapter(hints) if extra else self._arguments, "validation", self.classes)
        properties = schema["properties"]
        schema["additionalProperties"] = properties.pop("**", False)
        for parameter in named:
            properties[parameter.name]["x-keyword-only"] = parameter.kind is _Parameter.KEYWORD_ONLY
        for name, default in self.defaults.items():
            try:
                properties[name]["default"] = json.loads(json.dumps(to_jsonable_python(default), allow_nan=False))
            except ValueError:
                continue
        return schema

    def validate(self, tool: str, given: Any) -> dict[str, Any]:
        """The arguments as the tool takes them. Defaults are left to the function."""
        try:
            more = {}
            if self._more is not None:
                if taken := sorted(self._bound.intersection(given)):
                    raise TypeError(f"{tool}() got an unexpected keyword argument {taken[0]!r}")
                more = self._more.validate_python({key: value for key, value in given.items() if key not in self.names})
                given = {key: value for key, value in given.items() if key in self.names}
            validate = self._arguments.validator.validate_python
            arguments: dict[str, Any] = validate(given, extra=self._extra, by_alias=False, by_name=True)
        except ValidationError as error:
            raise _wrong_arguments(tool, error) from None
        return arguments | more if more else arguments

    def as_data(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Validated arguments as data that validates to them again."""
        named = {key: value for key, value in arguments.items() if key in self.names}
        return arguments | self._arguments.dump_python(named, by_alias=False, round_trip=True, warnings=False)  # type: ignore[no-any-return]

    def result_as_data(self, tool: str, result: object) -> object:
        """Only what the annotation declares crosses. A result of another type is converted to it if it can be."""
        to_data = self._result.serializer.to_python
        try:
            return to_data(result, by_alias=False, warnings="error")
        except PydanticSerializationError:
            try:
                return to_data(self._result.validate_python(result, by_name=True), by_alias=False, warnings=False)
            except ValidationError as error:
                problems = "; ".join(f"result{_path(it['loc'])}: {it['msg']}" for it in error.errors()[:_MOST_PROBLEMS])
                raise TypeError(f"{tool}() ran, but its result does not fit its annotation: {problems}") from None


def _path(location: tuple[int | str, ...]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)


def _wrong_arguments(tool: str, error: ValidationError) -> Exception:
    found = error.errors(include_url=False)[:_MOST_PROBLEMS]
    problems = [f"argument {_path(it['loc']).removeprefix('.')!r}: {it['msg']}" for it in found]
    is_of_type = found[0]["type"].endswith(("_type", "_parsing", "missing", "_forbidden", "_argument", "_instance_of"))
    return (TypeError if is_of_type else ValueError)(f"{tool}() {'; '.join(problems)}")


def describe_raised(raises: tuple[type[Exception], ...]) -> list[dict[str, str]]:
    """Each class after its base, which is the nearest that is declared too or builtin."""
    own = [cls for cls in raises if builtin_exception_class(cls.__name__) is not cls]
    described = []
    for cls in sorted(own, key=lambda cls: len(cls.__mro__)):
        base = next(it for it in cls.__mro__[1:] if it in own or builtin_exception_class(it.__name__) is it)
        described.append({"name": cls.__name__, "base": base.__name__, "description": own_doc(cls)})
    return described


_known: weakref.WeakKeyDictionary[Any, tuple[tuple[Any, ...], Contract]] = weakref.WeakKeyDictionary()


def contract_of(function: Callable[..., Any]) -> Contract:
    """A contract takes milliseconds to make, and each conversation brings new closures or methods of the same code."""
    inner = inspect.unwrap(_inner(function))
    if (code := getattr(inner, "__code__", None)) is None:
        return Contract(function)
    shape = (
        type(function),
        type(_inner(function)),
        _bound(function),
        getattr(function, "__signature__", None),
        id(getattr(inner, "__globals__", None)),
        *(getattr(inner, name) for name in ("__annotations__", "__defaults__", "__kwdefaults__")),
        _inner(function).__doc__,
        inspect.iscoroutinefunction(_inner(function)),
    )
    if (found := _known.get(code)) is None or found[0] != shape:
        _known[code] = found = (shape, Contract(function))
    return found[1]
