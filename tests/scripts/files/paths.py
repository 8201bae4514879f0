"""os.path, pathlib and fnmatch on every short spelling of a path."""

import fnmatch
import itertools
import os.path
import pathlib
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath


def attempt(action, *args, **kwargs):
    try:
        return action(*args, **kwargs)
    except (TypeError, ValueError, IndexError) as error:
        return f"{type(error).__name__}: {error}"


SPELLINGS = ["".join(parts) for size in range(3) for parts in itertools.product(["/", ".", "a", ".b", "../"], repeat=size)]
SPELLINGS += ["///a", "//a/", "a/./b", "a/../..", "/../a", "a.b.c", "..a.b", "a.b/c", "a.b."]
for text in SPELLINGS:
    functions = os.path.split, os.path.splitext, os.path.basename, os.path.dirname, os.path.normpath, os.path.isabs
    print(repr(text), *(function(text) for function in functions), os.path.join("x", text, "y"))
    p = PurePosixPath(text)
    print(p, p.parts, p.root, p.name, p.stem, p.suffix, p.suffixes, p.parent, [str(up) for up in p.parents], p / "a", "a" / p)
    print(attempt(p.with_suffix, ".c"), attempt(p.with_stem, "s"), attempt(p.relative_to, "a"), p.is_relative_to("/"))
print([str(p) for p in sorted({Path(text) for text in SPELLINGS + ["a-b", "a/b", "a.b"]})])

p = Path("/usr/lib/archive.tar.gz")
print(repr(p), repr(PurePath("a")), p == PurePosixPath(p), hash(p) == hash(str(p)), f"{p}", os.fspath(p), bytes(p))
print(p.parents[-1], p.parents[1:], len(p.parents), repr(p.parents), Path("/usr") in p.parents, attempt(p.parents.__getitem__, 3))
print(p.relative_to("/usr/bin", walk_up=True), attempt(p.relative_to, "usr", walk_up=True), p.joinpath("..", "/etc", "x"))
print(p.match("*.gz"), p.match("/*/*.gz"), p.match("*.GZ", case_sensitive=False), p.full_match("/**/*.gz"))
print(attempt(Path, 1), attempt(Path, b"a"), attempt(lambda: p / 1), attempt(p.with_name, "a/b"), attempt(p.with_suffix, "x"))
print(attempt(lambda: p < "a"), isinstance(p, os.PathLike), isinstance(p, PurePosixPath))
print(os.path.join(b"a", b"b"), attempt(os.path.join, "a", b"b"), attempt(os.path.join, "a", None), os.path.join(p, "x"))
print(os.path.relpath("/a/b", "/a/c"), os.path.commonpath(["/a/b", "/a/c"]), os.path.abspath("/a/../b"))
windows = PureWindowsPath("C:/Users/me/a.txt")
print(repr(windows), windows.drive, windows.parent, windows / "b", Path(windows), isinstance(windows, PurePath), windows == p)
print(issubclass(pathlib.UnsupportedOperation, NotImplementedError))


class Tagged(PurePosixPath):
    def __init__(self, *segments, tag):
        super().__init__(*segments)
        self.tag = tag

    def with_segments(self, *segments):
        return type(self)(*segments, tag=self.tag)


child = (Tagged("a/b", tag=7) / "c.txt").with_suffix(".md").parents[0].parent
print(repr(child), child.tag)

NAMES = ["", "a", "ab", "a.py", "A.PY", "]", "-", "é", "a/b", "[a", "a\nb"]
for pattern in "*", "?", "*.py", "[a-c]*", "[!a]", "[]-]", "[a", "*b", "a?b", "[z-a]":
    print(pattern, fnmatch.filter(NAMES, pattern), fnmatch.fnmatch("a.py", pattern), fnmatch.translate(pattern))
print(fnmatch.fnmatchcase(b"a.py", b"*.py"), fnmatch.filterfalse(["a", "b"], "a"), attempt(fnmatch.fnmatch, "a", b"a"))
