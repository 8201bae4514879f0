"""The mark of a function of `os` that CPython writes in C."""

from __future__ import annotations


class builtin(staticmethod):  # type: ignore[type-arg]
    """As a class attribute, such as `_unlink = os.unlink`, it does not become a method."""

    __name__: str

    def __repr__(self) -> str:
        return f"<built-in function {self.__name__}>"

    def __reduce__(self) -> str:
        return self.__name__
