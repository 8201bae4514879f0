"""The `help` builtin."""

import inspect

from _host_descriptions import describe
from _runtime import host_methods


def show(request: object) -> None:
    is_described = inspect.ismodule(request) or callable(request)
    subject = request if is_described else type(request)
    _describe(getattr(subject, "__name__", type(subject).__name__), subject, "")
    if (methods := host_methods(request)) is not None:
        for name in methods:
            _describe(name, getattr(request, name), "    ")
    elif inspect.ismodule(subject) or inspect.isclass(subject):
        for name, member in inspect.getmembers(subject, callable):
            if not name.startswith("_"):
                _describe(name, member, "    ")


def _describe(name: str, subject: object, indent: str) -> None:
    try:
        signature = str(inspect.signature(subject)) if callable(subject) else ""
    except ValueError:
        signature = "(...)"
    is_async = inspect.iscoroutinefunction(subject) or describe(subject).get("is_async")
    print(f"{indent}{'async ' if is_async else ''}{name}{signature}")
    for line in (inspect.getdoc(subject) or "").splitlines():
        print(f"{indent}    {line}".rstrip())
    print()
