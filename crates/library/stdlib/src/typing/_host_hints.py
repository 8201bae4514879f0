"""`typing.get_type_hints` of a function or class of the host, which sends each hint as text."""

import builtins
import sys


class _Names:
    """Builtins and bundled modules. Any other name fails here, before the host could be asked for it."""

    def __getitem__(self, name):
        if name == "NoneType":
            return type(None)
        if hasattr(builtins, name):
            return getattr(builtins, name)
        if name in sys.stdlib_module_names:
            return __import__(name)
        raise NameError(name)


def _evaluate(text):
    try:
        return eval(text, {}, _Names())
    except NameError, AttributeError, SyntaxError, TypeError:
        return text


def evaluate(hints):
    """A hint that names a class which only the host has stays text."""
    return {name: _evaluate(text) for name, text in hints.items()}
