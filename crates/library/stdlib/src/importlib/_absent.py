"""Stand-ins for modules that no sandbox can have, for packages that import them and then do without."""

import sys
from abc import ABCMeta
from errno import ENOSYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, NoReturn
else:
    ModuleType = type(sys)

# What these modules only take from elsewhere.
BORROWED = {
    "socket.error": "builtins.OSError",
    "socket.timeout": "builtins.TimeoutError",
    "select.error": "builtins.OSError",
    "socket.gethostname": "_absent.gethostname",
    "ctypes.sizeof": "_absent.sizeof",
    "mmap.error": "builtins.OSError",
    "subprocess._can_fork_exec": "builtins.False",
    "http.client.HTTPStatus": "http.HTTPStatus",
    **{f"urllib.request.{name}": f"urllib.error.{name}" for name in ("HTTPError", "URLError")},
    **{f"urllib.request.{name}": f"urllib.parse.{name}" for name in ("quote", "unquote", "urljoin", "urlparse")},
}
C_NUMBERS = {"short": "h", "int": "i", "long": "l", "longlong": "q", "size_t": "N", "void_p": "P", "double": "d"}
USES = """
    call bool int index float iter len contains getitem enter lt le gt ge neg invert add radd sub rsub mul rmul and rand
    xor rxor lshift rshift mod rmod truediv rtruediv floordiv rfloordiv
"""


class Missing(ABCMeta):
    """What a stand-in holds. It can be named, annotated with, derived from and caught, and any other use fails."""

    _error: tuple[str, str]

    def __getattr__(cls, name: str) -> Any:
        # A subclass has only what its author gave it.
        if name.startswith("_") or "_error" not in vars(cls):
            raise AttributeError(f"type object {cls.__name__!r} has no attribute {name!r}")
        setattr(cls, name, member := missing(f"{cls.__qualname__}.{name}", cls._error))
        return member

    def _fail(cls, *args: object, **kwargs: object) -> NoReturn:
        # Packages look for a program by starting it, and take this to mean that it is not there.
        if cls._error[0] == "subprocess":
            raise OSError(ENOSYS, f"subprocess.{cls.__name__}:{cls._error[1].partition(':')[2]}")
        raise ModuleNotFoundError(cls._error[1], name=cls._error[0])

    locals().update(dict.fromkeys([f"__{use}__" for use in USES.split()], _fail))

    def __bool__(cls) -> bool:
        return "_error" not in vars(cls) or cls._fail()


def missing(name: str, error: tuple[str, str]) -> Missing:
    return Missing(name, (Exception,), {"__module__": error[0], "_error": error})


def gethostname() -> str:
    return "localhost"


def sizeof(c_type: Any) -> int:
    """Packages learn the platform's limits from the sizes of C's numbers, which need no native code."""
    import struct

    name = getattr(c_type, "__name__", "").removeprefix("c_").removeprefix("u")
    return struct.calcsize(C_NUMBERS[name]) if name in C_NUMBERS else c_type._fail()


class AbsentModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        home, _, original = BORROWED.get(f"{self.__name__}.{name}", "").rpartition(".")
        member = getattr(__import__(home, fromlist=[original]), original) if home else missing(name, self.__absent__)
        setattr(self, name, member)
        return member


def stand_in(name: str, root: str, message: str) -> AbsentModule:
    """`root` is the module that is absent: this one, or a package above it."""
    module = AbsentModule(name)
    vars(module).update(__absent__=(root, message), __path__=[])
    return module
