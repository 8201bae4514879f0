"""The package's modules import each other in one direction."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import montane

ROOT = Path(montane.__file__).parent


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def test_no_import_is_circular():
    """Not even inside a function, or for type checkers alone."""
    paths = {module_name(path): path for pattern in ("*.py", "*.pyi") for path in ROOT.rglob(pattern)}
    imports = {name: set() for name in paths}
    for name, path in paths.items():
        package = module_name(path.with_name("__init__.py"))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                names = (f"{source}.{alias.name}" for alias in node.names)
                imports[name] |= {it if it in paths else source for it in names} & paths.keys()
    assert "montane._base_session" in imports["montane._session"]
    graphlib.TopologicalSorter(imports).prepare()
