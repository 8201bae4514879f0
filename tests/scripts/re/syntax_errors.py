"""The message and the position of each mistake in a pattern or a template."""

import re

state = 2026


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def pick(items):
    return items[below(len(items))]


PIECES = [*"()[]{}?*+-|^$\\.#, <>=!:Pa019xuNgiLé_", "(?", "(?P<", "(?P=", "(?(", r"\x", "[^", "(?<", "(a)", "(?P<a>"]
TEMPLATE_PIECES = [*"\\\\\\g<>0124789anqé-", r"\g<", r"\g<x>"]


def outcome(function, *args):
    try:
        return function(*args)
    except (re.error, ValueError, IndexError, OverflowError) as error:
        return f"{type(error).__name__}: {error}"


for _ in range(120):
    source = "".join(pick(PIECES) for _ in range(1 + below(6)))
    if not any(pair in source for pair in ("[[", "--", "||")):
        print(ascii((source, outcome(lambda: re.compile(source).groups))))
for _ in range(50):
    template = "".join(pick(TEMPLATE_PIECES) for _ in range(1 + below(5)))
    print(ascii((template, outcome(re.sub, "(?P<x>a)(b)?", template, "cat"))))
for source in [
    "a\n(b",
    "(?<=a+)",
    "a{4294967295}",
    "(?P<a>)(?P<a>)",
    r"\N{EM DASH}\N{nothing}",
    b"(?P<\xe9>)",
    "(?(2)a)",
]:
    print(ascii(outcome(re.compile, source)))
