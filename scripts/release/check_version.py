"""Fails unless every package, and the changelog, has the version of the tag that is its argument."""

import json
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def read(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")


versions = {
    "Cargo.toml": tomllib.loads(read("Cargo.toml"))["workspace"]["package"]["version"],
    "pyproject.toml": tomllib.loads(read("pyproject.toml"))["project"]["version"],
    "package.json": json.loads(read("bindings/node/package.json"))["version"],
    "CHANGELOG.md": re.findall(r"^## (\S+)", read("CHANGELOG.md"), re.MULTILINE)[0],
}
if wrong := [f"{name} has {version}" for name, version in versions.items() if f"v{version}" != sys.argv[1]]:
    sys.exit(f"the tag is {sys.argv[1]}, but {', '.join(wrong)}")
