"""The host's code for one feed: its names, modules, `os` handler and output."""

from __future__ import annotations

from collections.abc import Awaitable, Mapping
from typing import TYPE_CHECKING, Any

from ._crossing import MISSING, HostFunction, is_awaitable, is_function_id
from ._errors import MontyConversionError
from ._output import to_host_streams

if TYPE_CHECKING:
    from ._core import Session, Step
    from ._host_objects import HostObject
    from ._types import ExternalModules, ImageCallback, OsHandler, PrintCallback
    from ._values import Values


MAPPINGS = (dict, Mapping)
"""For `isinstance`, which then spares a dict the slow check of an abstract class."""

_PLAIN_TYPES = frozenset({type(None), bool, int, float, str, bytes, list, tuple, dict})
"""The commonest answers. Finding that a class has no `__await__` costs an exception."""


class Modules:
    """The host modules of one session. A factory runs once, when its module is first imported."""

    def __init__(self, given: ExternalModules | None) -> None:
        if given is not None and not isinstance(given, Mapping):
            raise TypeError(f"external_modules must be a mapping, not {type(given).__name__}")
        self._given: ExternalModules = {} if given is None else given
        self._made: dict[str, object] = {}

    def find(self, name: str) -> object:
        """The module, an awaitable that gives it, or `MISSING`."""
        module = self._made.get(name) or self._given.get(name, MISSING)
        if module is MISSING:
            return MISSING
        made = module() if callable(module) else module
        return self._keep_later(name, made) if is_awaitable(made) else self._keep(name, made)

    def _keep(self, name: str, module: object) -> object:
        from ._host_objects import ExternalModule

        if not isinstance(module, ExternalModule):
            raise TypeError(f"the host's factory for the module '{name}' must give an ExternalModule")
        self._made[name] = module
        return module

    async def _keep_later(self, name: str, module: Awaitable[object]) -> object:
        return self._keep(name, await module)

    def stubs(self, names: list[str]) -> object:
        """What the type checker is told of those of `names` that are host modules, or an awaitable that gives it."""
        from ._annotations import declarations

        async def later(waiting: Awaitable[object]) -> object:
            await waiting
            rest = self.stubs(names)
            return await rest if is_awaitable(rest) else rest

        found = {}
        for name in names:
            found[name] = module = self.find(name)
            if is_awaitable(module):
                return later(module)
        return declarations(found)

    def qualified(self, name: str, owner: bytes) -> str:
        """`name` after the dotted name of its owner, if that is one of these modules."""
        from ._host_objects import ExternalModule

        found: list[tuple[str, object]] = [*self._made.items(), *self._given.items()]
        for path, module in found:
            if isinstance(module, ExternalModule):
                if module.id.bytes == owner:
                    return f"{path}.{name}"
                found += ((f"{path}.{attr}", value) for attr, value in module._public.items())
        return name

    def member(self, id: bytes) -> HostObject | None:
        """A module, or an object in one, that a loaded dump refers to without having imported it here."""
        from ._host_objects import ExternalModule

        modules = [module for module in self._given.values() if isinstance(module, ExternalModule)]
        return next((found for module in modules for found in module._tree() if found.id.bytes == id), None)


class Responder:
    """Puts the questions of one feed to the host's code, and passes the answers on."""

    __slots__ = ("_core", "_image", "_is_async", "_lookup", "_modules", "_os", "_print", "_values")

    def __init__(
        self,
        core: Session,
        values: Values,
        modules: Modules,
        is_async: bool,
        external_lookup: Mapping[str, Any] | None,
        print_callback: PrintCallback | None,
        os: OsHandler | None,
        image_callback: ImageCallback | None,
    ) -> None:
        if external_lookup is not None and not isinstance(external_lookup, MAPPINGS):
            raise TypeError(f"external_lookup must be a mapping, not {type(external_lookup).__name__}")
        if print_callback is not None and not callable(print_callback):
            raise TypeError(f"print_callback must be callable or a collector, not {type(print_callback).__name__}")
        if os is not None and not callable(os):
            raise TypeError(f"os must be callable, not {type(os).__name__}")
        if image_callback is not None and not callable(image_callback):
            raise TypeError(f"image_callback must be callable, not {type(image_callback).__name__}")
        self._core, self._values, self._modules, self._is_async = core, values, modules, is_async
        self._lookup: Mapping[str, Any] = {} if external_lookup is None else external_lookup
        self._print = to_host_streams if print_callback is None else print_callback
        self._os, self._image = os, image_callback

    @property
    def has_handler(self) -> bool:
        return self._os is not None

    @property
    def takes_images(self) -> bool:
        return self._image is not None

    def print(self, step: Step) -> None:
        try:
            self._print(step[1], step[2])
        except Exception as error:  # noqa: BLE001 - whatever the host raises is raised inside
            self._core.fail_print(error)

    def respond(self, step: Step) -> Awaitable[Any] | None:
        """Answer a question, unless the host's code gives an awaitable: that is returned, and the question stays open."""
        try:
            value = self._ask(step)
        except Exception as error:  # noqa: BLE001 - whatever the host raises is raised inside
            self._core.reply("raise", error)
            return None
        if type(value) not in _PLAIN_TYPES and is_awaitable(value):
            return value
        self.deliver(step, value)
        return None

    def deliver(self, step: Step, value: object) -> None:
        if value is MISSING:
            self._core.reply("not_found", None)
            return
        try:
            self._core.reply("return", value)
        except MontyConversionError as error:
            # A bad entry of `external_lookup` is the host's own mistake, like a bad input.
            if step[0] == "lookup" and step[2] is None:
                raise
            self._core.reply("raise", error)

    def named(self, name: str, value: object) -> object:
        """How the value that a snapshot was given for `name` crosses."""
        if not callable(value):
            return value
        from ._function_values import FunctionValue

        return HostFunction(name) if self._lookup.get(name) is value else FunctionValue(value, name)

    def _ask(self, step: Step) -> object:
        tag, name = step[0], step[1]
        if tag == "function":
            if step[2] is not None:
                return self._object(step[2], name)._call(name, step[3], step[4])
            function = self._lookup.get(name, MISSING)
            if callable(function):
                return function(*step[3], **step[4])
            return self._call_value(function, step)
        if tag == "lookup":
            if step[2] is not None:
                return self._object(step[2], name)._read(name)
            value = self._lookup.get(name, MISSING)
            return HostFunction(name) if callable(value) else value
        if tag == "module":
            return self._modules.find(name)
        if tag == "stubs":
            return self._modules.stubs(step[2])
        if tag == "hints" or tag == "description":
            return self._about(tag, step[2], step[3])
        if tag == "image":
            shown = MISSING if self._image is None else self._image(step[2], step[3])
            return _nothing_later(shown) if is_awaitable(shown) else shown if shown is MISSING else None
        if self._os is None:
            return MISSING
        reply = self._os(name=name, args=step[3], kwargs=step[4], is_async=self._is_async)
        return _unless_declined_later(reply) if is_awaitable(reply) else _unless_declined(reply)

    def _about(self, tag: str, owner: bytes | None, name: Any) -> object:
        from ._annotations import description, hints_as_text

        if owner is None:
            target = self._lookup.get(name)
        elif tag == "hints":
            target = self._object(owner, name)._annotated(name)
        else:
            found = self._find(owner, name)
            target = found and found._described(name)
        return (hints_as_text if tag == "hints" else description)(target) if callable(target) else MISSING

    def _call_value(self, value: object, step: Step) -> object:
        if value is MISSING:
            return MISSING
        from ._host_objects import ClassType

        if isinstance(value, ClassType):
            return value._call("__call__", step[3], step[4])
        raise TypeError(f"'{type(value).__name__}' object is not callable")

    def _object(self, id: bytes, member: str) -> HostObject:
        if (found := self._find(id, member)) is not None:
            return found
        if is_function_id(id):
            raise NameError(f"the host no longer has the function '{member}': a dump holds no host functions")
        raise AttributeError("the host no longer has this object: a dump holds no host objects")

    def _find(self, id: bytes, member: str) -> HostObject | None:
        """An object that was granted, or else the same one among this feed's, for a session that was loaded."""
        records = self._values.records
        if (found := records.granted.get(id)) is not None:
            return found
        if is_function_id(id) and callable(function := self._lookup.get(member)):
            from ._function_values import FunctionValue

            found = FunctionValue(function)
        else:
            found = self._modules.member(id)
        if found is None or found.id.bytes != id:
            return None
        records.grant(found)
        return found


def _unless_declined(reply: object) -> object:
    from ._os import NOT_HANDLED

    return MISSING if reply is NOT_HANDLED else reply


async def _unless_declined_later(reply: Awaitable[object]) -> object:
    return _unless_declined(await reply)


async def _nothing_later(work: Awaitable[object]) -> None:
    await work
