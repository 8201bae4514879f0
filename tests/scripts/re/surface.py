"""The functions, methods and attributes of re."""

import copy
import re


def show(function, *args, **kwargs):
    try:
        print(ascii(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, ascii(str(error)), *getattr(error, "__notes__", ()))


date = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(\d\d))?")
match = date.search("née 2026-03, or 2026-03-09", 2)
print(
    match, match.groups(), match.groups("?"), match.groupdict(), match.group(0, "year", 3), match["month"], match[True]
)
print(match.span(), match.span("month"), match.start(3), match.end(), match.regs, match.pos, match.endpos)
print(match.lastindex, match.lastgroup, match.re is date, match.string, match.expand(r"\2/\g<year>\3\n"))
print(
    date, date.flags, date.groups, dict(date.groupindex), date == re.compile(date.pattern), copy.deepcopy(date) is date
)
for group in (4, -1, "day", 1.0):
    show(match.group, group)

print(re.I, re.I | re.M | re.A, repr(~re.I), re.NOFLAG, re.RegexFlag(2) is re.I, re.I in re.I | re.S, list(re.S | re.X))
print(
    (re.I | re.M).name,
    re.M.value,
    int(re.X),
    re.I | 0x10000,
    f"{re.S}",
    re.compile("a", re.A | re.I),
    re.compile(b"a", re.L),
)

show(re.split, r"(,)|;", "a,b;c")
show(re.split, r"\b", "one two", maxsplit=2)
show(re.findall, r"(\w)(\d)?", "a1 é")
show(re.findall, "", "aé")
show(re.sub, "x*", "-", "axbéx")
show(re.subn, r"(?i)(É)", r"[\1]", "été Été", count=3)
show(re.sub, r"\d", lambda found: None if found[0] == "1" else "é", "a1b2")
show(re.sub, rb"\s+", b"_", bytearray(b"a  b"))
show(re.sub, "a", lambda found: 1, "bab")
show(re.sub, "a", b"x", "bab")
show(re.escape, "a.b c_é-\n")
show(re.escape, b"a.b")
show(re.match, "a", b"a")
show(re.match, b"a", "a")
show(re.match, "a", None)
show(re.compile, 5)
show(re.compile, date, re.I)
show(re.compile, "a", re.L)
show(date.fullmatch, "x2026-03x", 1, 8)
show(date.match, "2026-03", 5, 2)
show(re.findall, r"(<)?\w+(?(1)>|$)", "<a> <b c")
show(re.findall, "[\ud800-\udfff]", "a\udc80b")
show(re.Scanner([(r"\d+", lambda _, text: int(text)), ("[a-z]+", "word"), (" ", None)]).scan, "a 12 !")

try:
    re.compile("a\nb)")
except re.PatternError as error:
    print(error, error.msg, error.pos, error.lineno, error.colno, repr(error.pattern), re.error is re.PatternError)

found = re.finditer("a|", "éab")
print([next(found).span() for _ in range(2)], [each.span() for each in found], next(found, None))
print(len(re.match("(?:a|bc)*", "abc" * 500)[0]), re.Pattern[str], re.Match[bytes])
