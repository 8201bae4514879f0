"""Packs the standard set for pip and for npm, as `montane-packages`.

python pack_standard.py MONTANE FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

NAME = "montane-packages"
SUMMARY = "The standard packages of the montane sandbox. Each carries its own licence inside the bundle."

# The wheel puts the bundle into the package `montane`, beside the executable.
PROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "{name}"
version = "{version}"
description = "{summary}"
dependencies = ["montane=={version}"]

[tool.setuptools]
packages = ["montane"]
package-data = {{ montane = ["standard.bundle"] }}
"""

executable, folder = sys.argv[1], Path(sys.argv[2]).resolve()
version = subprocess.check_output([executable, "--version"], text=True).split()[1]
folder.mkdir(parents=True, exist_ok=True)

with tempfile.TemporaryDirectory() as project:
    package = Path(project, "montane")
    package.mkdir()
    subprocess.run([executable, "bundle", "--standard", package / "standard.bundle"], check=True)

    Path(project, "pyproject.toml").write_text(PROJECT.format(name=NAME, version=version, summary=SUMMARY))
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, project], check=True)

    (package / "package.json").write_text(json.dumps({"name": NAME, "version": version, "description": SUMMARY}))
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", folder], cwd=package, check=True)
