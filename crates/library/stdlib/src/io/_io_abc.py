"""The abstract classes of `io`, apart so that using a stream does not load `abc`."""

from __future__ import annotations

import sys
from _io import BytesIO, StringIO
from abc import ABCMeta, abstractmethod

from _io_base import _BufferedIOBase, _IOBase, _RawIOBase, _TextIOBase
from _io_buffered import BufferedRandom, BufferedReader, BufferedRWPair, BufferedWriter
from _io_file import FileIO
from _io_text import TextIOWrapper
from _os_pathlike import defines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class IOBase(_IOBase, metaclass=ABCMeta):
    __module__ = "io"
    __doc__ = _IOBase.__doc__


class RawIOBase(_RawIOBase, IOBase):
    __module__ = "io"
    __doc__ = _RawIOBase.__doc__


class BufferedIOBase(_BufferedIOBase, IOBase):
    __module__ = "io"
    __doc__ = _BufferedIOBase.__doc__


class TextIOBase(_TextIOBase, IOBase):
    __module__ = "io"
    __doc__ = _TextIOBase.__doc__


def _register() -> None:
    standard: Any = sys.__stdout__
    members: dict[ABCMeta, tuple[type, ...]] = {
        RawIOBase: (FileIO,),
        BufferedIOBase: (
            BytesIO,
            BufferedReader,
            BufferedWriter,
            BufferedRandom,
            BufferedRWPair,
            type(standard.buffer),
        ),
        TextIOBase: (StringIO, TextIOWrapper, type(standard)),
    }
    for abstract, classes in members.items():
        for concrete in classes:
            abstract.register(concrete)


_register()


class Reader(metaclass=ABCMeta):
    """Anything with a blocking `read`."""

    __module__ = "io"
    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    @abstractmethod
    def read(self, size: Any = ..., /) -> Any: ...

    @classmethod
    def __subclasshook__(cls, candidate: type) -> Any:
        return defines(candidate, "read") if cls is Reader else NotImplemented


class Writer(metaclass=ABCMeta):
    """Anything with a blocking `write`."""

    __module__ = "io"
    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    @abstractmethod
    def write(self, data: Any, /) -> Any: ...

    @classmethod
    def __subclasshook__(cls, candidate: type) -> Any:
        return defines(candidate, "write") if cls is Writer else NotImplemented
