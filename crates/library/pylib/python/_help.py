"""The `help` builtin."""

import inspect


def show(request: object) -> None:
    is_described = inspect.ismodule(request) or callable(request)
    subject = request if is_described else type(request)
    _describe(getattr(subject, "__name__", type(subject).__name__), subject, "")
    if inspect.ismodule(subject) or inspect.isclass(subject):
        for name, member in inspect.getmembers(subject, callable):
            if not name.startswith("_"):
                _describe(name, member, "    ")


def _describe(name: str, subject: object, indent: str) -> None:
    try:
        signature = str(inspect.signature(subject)) if callable(subject) else ""
    except ValueError:
        signature = "(...)"
    print(f"{indent}{name}{signature}")
    for line in (inspect.getdoc(subject) or "").splitlines():
        print(f"{indent}    {line}".rstrip())
    print()
