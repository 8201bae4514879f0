"""The tools of a `Sandbox`, as a program sees them. The crate `montane-agent` writes the definitions that this reads.

Classes are made on first use, so that a sandbox pays nothing for those that its programs never meet. This is one
module, so that a dump never holds one release's half of it and imports another's.
"""

import builtins
import json
import sys

from _agent import decode, encode, set_hooks

# Importing these would take longer than all the rest of a sandbox's first run.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    type Shape = dict[str, Any]
    type Convert = Callable[[Any], Any]

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_made: dict[tuple[object, ...], type] = {}
"""Each class by its shape, so that it stays the same class when the tools are installed again."""
_sent_fields: dict[type, list[tuple[str, str]]] = {}
"""For each class of the tools, the name and the key of the fields that the host takes."""
_modules: dict[str, Any] = {}
"""Kept for the same reason, since programs hold them."""
_installed: list[Namespace] = []


def install(main: dict[str, Any]) -> None:
    (is_json, descriptions), call = json.loads(main.pop("__tools__")), main.pop("__tool__")
    while _installed:
        _installed.pop().remove()
    for description in descriptions:
        home = main if description["module"] is None else _module_globals(description["module"])
        _installed.append(Namespace(description, home, call, is_json))
    set_hooks(_installed[0].makers, _installed[0].publish, _installed[0].member)


def _module_globals(name: str) -> dict[str, Any]:
    sys.modules[name] = _modules.setdefault(name, type(sys)(name))
    return vars(_modules[name])


class Namespace:
    """The globals that tools define, or one module of them."""

    def __init__(self, description: Shape, home: dict[str, Any], call: Callable[..., Any], is_json: bool) -> None:
        self.home, self.call, self.is_json = home, call, is_json
        self.module, self.classes = description["module"], description["classes"]
        self.values: dict[str, Any] = {entry[0]: Tool(self, *entry) for entry in description["functions"]}
        self.builders: dict[int, Convert | None] = {}
        self.makers: dict[str, tuple[Any, ...]] = {}
        for name, module, original in description["imports"]:
            self.makers[name] = (_imported, module, original)
        for index, (name, _) in enumerate(self.classes):
            self.makers[name] = (self.make_class, index)
        for exception in description["exceptions"]:
            self.makers[exception["name"]] = (self.make_exception, exception)
        home.update(self.values)
        if self.module is not None:
            home.update(__getattr__=self.attribute, __all__=[*self.values])
        for name in self.makers:
            # A builtin would be found before the hook is asked.
            if hasattr(builtins, name):
                self.publish(name)

    def remove(self) -> None:
        for name, value in self.values.items():
            if self.home.get(name) is value:
                del self.home[name]
        if self.module is not None:
            sys.modules.pop(self.module, None)

    def __getitem__(self, name: str) -> Any:
        if name not in self.values:
            make, *arguments = self.makers[name]
            self.values[name] = make(*arguments)
        return self.values[name]

    def publish(self, name: str) -> Any:
        """A class, which from now on is found under its name, as `pickle` expects."""
        self.home.setdefault(name, self[name])
        return self[name]

    def attribute(self, name: str) -> Any:
        if name not in self.makers:
            raise AttributeError(f"module {self.module!r} has no attribute {name!r}")
        return self.publish(name)

    def member(self, enum: str, value: object) -> object:
        return self.publish(enum)(value) if enum in self.makers else value

    def definition(self, index: int) -> list[Any]:
        entry = self.classes[index]
        if isinstance(entry[1], str):
            entry[1] = json.loads(entry[1])
        return entry[1]

    def make_exception(self, shape: Shape) -> type:
        base = self[shape["base"]] if shape["base"] in self.makers else getattr(builtins, shape["base"])
        return _exception_class(shape["name"], base, shape["doc"])

    def make_class(self, index: int) -> type:
        shape, sources, keyword_only = self.definition(index)
        key = (self.module, shape["name"], shape["base"], repr((shape["members"], sources, _names(shape["fields"]))))
        if key not in _made:
            if shape["base"] in ("dataclass", "frozen"):
                cls = self.make_dataclass(shape, sources, keyword_only)
            else:
                cls = _typed_dict(shape, sources) if shape["base"] == "TypedDict" else _enum(shape)
            cls.__module__ = self.module or "__main__"
            _sent_fields[cls] = [(field["name"], field["key"]) for field in shape["fields"] if not field["read_only"]]
            _made[key] = cls
        return _made[key]

    def make_dataclass(self, shape: Shape, sources: list[Any], keyword_only: bool) -> type:
        from dataclasses import dataclass, field

        annotations, body = {}, {"__doc__": shape["doc"] or shape["name"]}
        for name, (annotation, default) in zip(_names(shape["fields"]), sources):
            annotations[name] = annotation
            if default is not None:
                value = eval(default, {}, self)
                body[name] = field(default_factory=value.copy) if type(value).__hash__ is None else value
        cls = type(shape["name"], (), {**body, "__annotations__": annotations})
        return dataclass(cls, frozen=shape["base"] == "frozen", kw_only=keyword_only)

    def converter(self, shape: Shape) -> Convert | None:
        """What turns the data of a result into instances, or `None` if it is right as it is."""
        kind, of = shape["is"], shape.get("of")
        if kind == "class":
            return self.builder(of)
        if kind == "items" and (item := self.converter(of[1])):
            return lambda items: type(items)(map(item, items))
        if kind == "dict" and (item := self.converter(of[1])):
            return lambda items: {key: item(value) for key, value in items.items()}
        if kind not in ("tuple", "union") or not any(parts := [self.converter(part) for part in of]):
            return None
        if kind == "tuple":
            return lambda items: tuple(part(item) if part else item for part, item in zip(parts, items))
        if len(of) == 2 and of[1] == {"is": "builtin", "of": "None"}:
            return lambda value: None if value is None else parts[0](value)

        def choose(value: object) -> object:
            chosen = max(range(len(of)), key=lambda at: self.fit(of[at], value))
            return parts[chosen](value) if parts[chosen] and self.fit(of[chosen], value) else value

        return choose

    def builder(self, index: int) -> Convert | None:
        if index not in self.builders:
            # A class that holds itself finds this while its fields are read.
            self.builders[index] = lambda data: self.builders[index](data)
            self.builders[index] = self.new_builder(self.definition(index)[0])
        return self.builders[index]

    def new_builder(self, shape: Shape) -> Convert | None:
        if shape["base"] not in ("dataclass", "frozen", "TypedDict"):
            return None
        nested = [(field["key"], part) for field in shape["fields"] if (part := self.converter(field["type"]))]
        make = None if shape["base"] == "TypedDict" else _constructor(self.publish(shape["name"]), shape["fields"])
        if not nested:
            return make

        def build(data: dict[str, Any]) -> object:
            data = data.copy()
            for key, part in nested:
                if key in data:
                    data[key] = part(data[key])
            return make(data) if make else data

        return build

    def fit(self, shape: Shape, value: Any) -> int:
        """How well data fits a member of a union: 0 if it cannot be one, and 2 if it has exactly a class's fields."""
        kind, of = shape["is"], shape.get("of")
        if kind == "builtin":
            return type(value).__name__ == {"None": "NoneType"}.get(of, of) or (of == "float" and type(value) is int)
        if kind == "library":
            return isinstance(value, self[of])
        if kind == "literal":
            return value in of
        if kind == "members":
            return type(value) is self[self.classes[of[0]][0]] and value.name in of[1]
        if kind == "union":
            return max(self.fit(part, value) for part in of)
        if kind == "items":
            return type(value).__name__ == of[0] and min((self.fit(of[1], item) for item in value), default=1)
        if kind == "tuple":
            return type(value) is tuple and len(value) == len(of) and min(map(self.fit, of, value))
        if kind == "dict":
            return type(value) is dict and min((self.fit(of[1], item) for item in value.values()), default=1)
        return self.fit_class(self.definition(of)[0], value) if kind == "class" else 1

    def fit_class(self, shape: Shape, value: Any) -> int:
        if shape["members"]:
            return type(value) is self[shape["name"]]
        fields = shape["fields"]
        if type(value) is not dict or not all(
            self.fit(field["type"], value[field["key"]]) if field["key"] in value else not field["required"]
            for field in fields
        ):
            return 0
        return 2 if value.keys() == {field["key"] for field in fields} else 1

    def failure(self, name: str, base: str, args: list[Any], message: str, attributes: Shape) -> BaseException:
        builtin = _imported(*base.rsplit(".", 1)) if "." in base else getattr(builtins, base, None)
        # A JavaScript error is known by its name alone, which may be any.
        if not (isinstance(builtin, type) and issubclass(builtin, BaseException)):
            builtin, base = Exception, "Exception"
        if name in self.makers and self.makers[name][0] == self.make_exception:
            cls = self.publish(name)
        else:
            cls = builtin if name == base else _exception_class(name, builtin, "")
        error = cls.__new__(cls)
        error.args = tuple(args)
        for attribute, value in attributes.items():
            setattr(error, attribute, value)
        if name != base:
            error._message = message
        return error


def _names(fields: list[Shape]) -> list[str]:
    return [field["name"] for field in fields]


def _imported(module: str, name: str) -> Any:
    return getattr(__import__(module, fromlist=[name]), name)


def _exception_class(name: str, base: type, doc: str) -> type:
    def __str__(self: BaseException) -> str:
        return self._message if hasattr(self, "_message") else base.__str__(self)

    if (name, base) not in _made:
        _made[name, base] = type(name, (base,), {"__module__": "__main__", "__doc__": doc, "__str__": __str__})
    return _made[name, base]


def _typed_dict(shape: Shape, sources: list[Any]) -> type:
    from typing import NotRequired, TypedDict

    pairs = zip(shape["fields"], sources)
    return TypedDict(
        shape["name"], {it["key"]: text if it["required"] else NotRequired[text] for it, (text, _) in pairs}
    )


def _enum(shape: Shape) -> type:
    import enum

    mixin, _, base = shape["base"].rpartition(", ")
    cls = getattr(enum, base)(shape["name"], shape["members"], module="__main__", type=getattr(builtins, mixin, None))
    cls.__doc__ = shape["doc"] or None
    return cls


def _constructor(cls: type, fields: list[Shape]) -> Convert:
    names = {field["key"]: field["name"] for field in fields}

    def construct(data: dict[str, Any]) -> object:
        try:
            return cls(**data)
        except TypeError:
            # Some key is no Python name, or is one that the class does not declare.
            instance = cls(**{names[key]: value for key, value in data.items() if key in names})
            vars(instance).update((key, value) for key, value in data.items() if key not in names)
            return instance

    return construct


def _plain(value: Any) -> Any:
    """An argument with its instances as dicts. The members of the tools' enums cross as themselves."""
    cls = type(value)
    if cls in _SCALARS:
        return value
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [_plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if hasattr(cls, "_member_map_"):
        return value if cls in _sent_fields else _plain(value._value_)
    if hasattr(cls, "__dataclass_fields__"):
        from dataclasses import fields

        sent = _sent_fields[cls] if cls in _sent_fields else [(field.name, field.name) for field in fields(cls)]
        return {key: _plain(item) for name, key in sent if (item := getattr(value, name)) is not ...}
    if hasattr(cls, "__next__") or cls.__name__ in ("dict_keys", "dict_values", "dict_items", "deque", "range"):
        return [_plain(item) for item in value]
    if (
        (numpy := sys.modules.get("numpy"))
        and isinstance(value, (numpy.number, numpy.bool))
        and value.dtype.kind != "m"
    ):
        return value.item()
    return value


def _as_json(value: Any) -> object:
    if isinstance(value, (set, frozenset)):
        return [_plain(item) for item in value]
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, (pandas.DataFrame, pandas.Series)):
        rows = value.astype(object).where(value.notna(), None)
        return _plain(rows.to_dict("records") if rows.ndim == 2 else rows.tolist())
    if getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m") and type(value).__module__ == "numpy":
        return value.astype(str).tolist()
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if type(value).__module__ in ("decimal", "uuid", "pathlib"):
        return str(value)
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


class Tool:
    """Stands for a function of the host."""

    def __init__(self, space: Namespace, name: str, key: str, doc: str, is_async: bool, details: str) -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__ = doc or None
        self._space, self._key, self._is_async, self._details = space, key, is_async, details
        self._bind: Callable[..., tuple[Any, ...]] | None = None

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"

    def _prepare(self) -> Callable[..., tuple[Any, ...]]:
        """A real function binds the arguments, so that a wrong call gets Python's own error."""
        parameters, more, returns, _ = json.loads(self._details)
        declared = [it["name"] if it["required"] else f"{it['name']}=..." for it in parameters]
        if first := [at for at, it in enumerate(parameters) if it["keyword_only"]]:
            declared.insert(first[0], "*")
        declared += ["**__more"] if more else []
        bind = eval(
            f"lambda {', '.join(declared)}: ([{', '.join(_names(parameters))}], {'__more' if more else '()'})", {}
        )
        bind.__qualname__ = self.__name__
        self._keys = [it["key"] for it in parameters]
        self._convert = None if self._space.is_json else self._space.converter(returns)
        self._bind = bind
        return bind

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        values, more = (self._bind or self._prepare())(*args, **kwargs)
        arguments = {key: value for key, value in zip(self._keys, values) if value is not ...}
        arguments.update(more)
        if not self._is_async:
            return self._result(self._send(arguments))
        coroutine = self._later(arguments)
        coroutine.__name__ = coroutine.__qualname__ = self.__name__
        return coroutine

    async def _later(self, arguments: dict[str, object]) -> object:
        return self._result(await self._send(arguments))

    def _send(self, arguments: dict[str, object]) -> Any:
        space, plain = self._space, {}
        for key, value in arguments.items():
            plain[key] = value if type(value) in _SCALARS else _plain(value)
        try:
            sent = self._encoded(plain)
        except TypeError, ValueError:
            for key, value in plain.items():
                self._name_the_fault(key, value)
            raise
        return space.call(self._key, sent)

    def _encoded(self, value: object) -> bytes | str:
        return json.dumps(value, default=_as_json, allow_nan=False) if self._space.is_json else encode(value)

    def _name_the_fault(self, key: str, value: object) -> None:
        try:
            self._encoded(value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{self.__name__}() argument {key!r}: {error}") from None

    def _result(self, answer: Any) -> object:
        answer = json.loads(answer) if self._space.is_json else decode(answer)
        if len(answer) > 1:
            raise self._space.failure(*answer)
        return self._convert(answer[0]) if self._convert else answer[0]

    @property
    def __signature__(self) -> object:
        import inspect
        import typing

        scope = {
            "Any": typing.Any,
            "Literal": typing.Literal,
            **{name: self._space[name] for name in self._space.makers},
        }
        exec(f"def __tool{json.loads(self._details)[3]}: ...", scope)  # noqa: S102 - it holds only names and literals
        return inspect.signature(scope["__tool"])

    @property
    def _is_coroutine_marker(self) -> object:
        """What `inspect.iscoroutinefunction` looks for on an object that is not a function."""
        import inspect

        return inspect._is_coroutine_mark if self._is_async else None
