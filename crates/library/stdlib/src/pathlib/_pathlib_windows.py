"""Windows paths: the methods of CPython's own `pathlib`, on classes that derive from ours."""

from __future__ import annotations

import ntpath

import _library_pathlib as library
import _pathlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

library_classes = {_pathlib.PurePath: library.PurePath, _pathlib.Path: library.Path}
_slots = library.PurePath.__slots__
_methods = {name: value for name, value in vars(library.PurePath).items() if name not in (*_slots, "__new__")}

PureWindowsPath = type(
    "PureWindowsPath",
    (_pathlib.PurePath,),
    _methods | {"__module__": "pathlib", "__ne__": object.__ne__, "parser": ntpath},
)


class WindowsPath(_pathlib.Path):
    __module__ = "pathlib"
    __slots__ = ()

    def __new__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise _pathlib.UnsupportedOperation(f"cannot instantiate {cls.__name__!r} on your system")


# The borrowed methods look these up in their own module.
library.PurePath = _pathlib.PurePath
library.UnsupportedOperation = _pathlib.UnsupportedOperation
