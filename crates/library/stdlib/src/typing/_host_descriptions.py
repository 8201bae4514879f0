"""`__doc__` and `__signature__` of a function or class of the host, which sends hints and defaults as text."""

from _runtime import host_description


class _Source:
    """A hint or a default that only the host can evaluate."""

    def __init__(self, text):
        self.text = text

    def __repr__(self):
        return self.text


def describe(subject):
    """Empty if the host declines, or cannot be asked from here."""
    try:
        return host_description(subject) or {}
    except StopIteration, RuntimeError:
        return {}


def doc(subject):
    return describe(subject).get("doc")


def signature(subject):
    from inspect import Parameter, Signature

    from _host_hints import _evaluate

    def value(text):
        if text is None:
            return Parameter.empty
        found = _evaluate(text)
        return _Source(text) if found is text or found is ... else found

    description = describe(subject)
    if description.get("parameters") is None:
        return None
    parameters = [
        Parameter(name, kind, annotation=value(hint), default=value(default))
        for name, kind, hint, default in description["parameters"]
    ]
    return Signature(parameters, return_annotation=value(description["returns"]))
