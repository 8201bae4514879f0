"""Runs the Python and shell examples of the README and the docs, each in a process and a directory of its own.

The Rust examples are doctests of the `montane` crate.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import montane
import pytest
from fixtures import standard_binary
from temporal_server import temporal_address

ROOT = Path(__file__).parents[3]
PACKAGE = Path(montane.__file__).parent
"""It holds the `montane` executable."""

CLI = re.compile(r"(^|\| )(montane|cargo run --release .*--)( |$)")
FILES_OF_THE_SHELL_EXAMPLES = {
    "script.py": "import sys\nassert sys.argv == ['script.py', 'one', 'two']",
    "summarise.py": "open('summary.txt', 'w').write(open('/data/june.txt').read())",
    "reports/june.txt": "sunny",
}


def blocks(language):
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
            yield page.name, text.count("\n", 0, block.start(1)), block[1]


def shell_commands(of_the_cli):
    """The commands of each block, which may build on each other."""
    for page, start, text in blocks("sh"):
        if commands := [command for command in text.splitlines() if bool(CLI.search(command)) == of_the_cli]:
            yield pytest.param(commands, id=f"{page}:{start + 1}")


def run(command, folder, **options):
    path = os.pathsep.join([str(folder), str(PACKAGE), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(PACKAGE.parent)}
    subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, timeout=80, check=True, **options)


@pytest.mark.parametrize(
    "source", [pytest.param("\n" * line + text, id=f"{page}:{line}") for page, line, text in blocks("python")]
)
def test_python_example(source, tmp_path, request, monkeypatch):
    if "TEMPORAL_ADDRESS" in source:
        monkeypatch.setenv("TEMPORAL_ADDRESS", request.getfixturevalue("temporal_address"))
    if re.search(r"import (matplotlib|numpy|pandas)", source):
        # The example finds this package first, whose executable has the standard set beside it.
        (tmp_path / "montane").mkdir()
        for path in PACKAGE.iterdir():
            (tmp_path / "montane" / path.name).symlink_to(standard_binary() if path.name == "montane" else path)
    (tmp_path / "example.py").write_text(source, encoding="utf-8")
    run([sys.executable, "example.py"], tmp_path)


@pytest.mark.parametrize("commands", list(shell_commands(of_the_cli=True)))
def test_command_line_example(commands, tmp_path):
    for name, text in FILES_OF_THE_SHELL_EXAMPLES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    if any("--standard" in command for command in commands):
        # That installs the packages beside the executable, where they would reach every other test.
        shutil.copy(PACKAGE / "montane", tmp_path)
    for command in commands:
        run(re.sub(r"^cargo run .*? -- ", "montane ", command), tmp_path, shell=True)


def scripts_in_shell_commands():
    """Builds, benchmarks and generators take minutes or need CPython 3.14, so they are checked but not run."""
    for case in shell_commands(of_the_cli=False):
        for command in case.values[0]:
            if named := re.search(r"(?<!\S)((?:bench|crates|examples|scripts)/\S+)([^#]*)", command):
                yield pytest.param(named[1], re.findall(r"(?<!\S)--?[a-z][\w-]*", named[2]), id=case.id)


@pytest.mark.parametrize("script, options", list(scripts_in_shell_commands()))
def test_a_script_exists_and_has_the_options_shown(script, options):
    source = (ROOT / script).read_text(encoding="utf-8")
    assert [option for option in options if option not in source] == []


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not heading or heading in headings(target)), f"{name}#{heading}"
