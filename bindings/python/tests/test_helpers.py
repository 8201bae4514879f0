"""A dump keeps its embedded helpers, so whatever other code takes from one must be there in each copy of its version.

`python test_helpers.py` records the versions that `helpers.txt` lacks. It changes no line.
"""

import ast
import functools
import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
RECORD = ROOT / "tests/dumps/helpers.txt"
DECLARATION = re.compile(r"^((?:\S+\.)?_\S+) +own (\S+)(?: version (\d+))?$", re.MULTILINE)
DEFINITION = re.compile(
    r"^(?:async )?def (\w+)(\(.*?\))(?: -> [^\n]+)?:$|^class (\w+)|^(\w+)(?:: [^=\n]+)? = ", re.MULTILINE | re.DOTALL
)


def definitions(source):
    """Each name at the top level, with the parameters of a function."""
    found = {}
    for function, parameters, *other in DEFINITION.findall(source):
        name = function or "".join(other)
        found[name] = name
        if function:
            arguments = ast.parse(f"def f{parameters}: ...").body[0].args
            for node in ast.walk(arguments):
                node.annotation = None
            found[name] += f"({ast.unparse(arguments).replace(' ', '')})"
    return found


def helpers():
    for declarations in sorted(ROOT.glob("crates/library/*/modules.txt")):
        for module, file, version in DECLARATION.findall(declarations.read_text()):
            yield module, version or "1", declarations.parent / "src" / file


@functools.cache
def sources():
    folders = [*ROOT.glob("crates/library/*/src"), ROOT / "crates/engine/vm/src"]
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in (".rs", ".py", ".patch")]
    return {path: path.read_text(encoding="utf-8") for path in paths}


def names_taken(module, text, is_rust):
    """What a file may take from a module. In Rust that is any string, if the file names the module."""
    if is_rust:
        return re.findall(r'"(\w+)"', text) if f'"{module}"' in text else []
    last = module.rpartition(".")[2]
    lists = re.findall(rf"from [\w.]*\b{last} import (\([^)]*\)|.*)", text)
    return re.findall(r"\w+", " ".join(lists)) + re.findall(rf"(?<![\w.]){last}\.(\w+)", text)


def interface(module, path):
    others = [(text, other.suffix == ".rs") for other, text in sources().items() if other != path]
    taken = {
        name
        for text, is_rust in others
        if module.rpartition(".")[2] in text
        for name in names_taken(module, text, is_rust)
    }
    return {definition for name, definition in definitions(sources()[path]).items() if name in taken}


def recorded():
    lines = map(str.split, RECORD.read_text().splitlines())
    return {(module, version): set(names) for module, version, *names in lines}


def test_every_version_is_recorded():
    missing = {(module, version) for module, version, _ in helpers()} - recorded().keys()
    assert not missing, f"run python {__file__}"


def test_no_interface_changes_within_a_version():
    known = recorded()
    changes = {
        module: interface(module, path) - known.get((module, version), set()) for module, version, path in helpers()
    }
    changes = {module: names for module, names in changes.items() if names}
    assert not changes, "move these to a new helper, or raise the version in modules.txt"


def test_a_change_is_noticed():
    assert "open" in {
        name.partition("(")[0] for name in interface("_io_open", ROOT / "crates/library/stdlib/src/io/_io_open.py")
    }
    assert definitions("def f(a: int, *, b=1) -> None:\n    x = 1\nclass C: ...\nN: int = 2\n") == {
        "f": "f(a,*,b=1)",
        "C": "C",
        "N": "N",
    }


if __name__ == "__main__":
    known = recorded()
    for module, version, path in helpers():
        known.setdefault((module, version), set(definitions(sources()[path]).values()))
    RECORD.write_text("".join(" ".join([*key, *sorted(known[key])]) + "\n" for key in sorted(known)))
