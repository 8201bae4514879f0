"""Makes later release builds in this checkout use a profile, fat link-time optimisation and one codegen unit.

It builds `montane` with counters, runs the benchmarks' programs on it, and writes `.cargo/config.toml`. Delete that file
to go back. It needs `llvm-profdata` of the compiler's own LLVM: `rustup component add llvm-tools`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / ".cargo/config.toml"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
# A profile fits only the build that differs from the counting one in nothing but the flag.
SETTINGS = """\
[build]
rustflags = [{flag}]

[profile.release]
lto = "fat"
codegen-units = 1
"""


def configure(flag: str) -> None:
    CONFIG.parent.mkdir(exist_ok=True)
    CONFIG.write_text(SETTINGS.format(flag=json.dumps(flag)))


def find_merger() -> str:
    libraries = subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip()
    merger = shutil.which("llvm-profdata", path=Path(libraries).parent / "bin") or shutil.which("llvm-profdata")
    return merger or sys.exit("llvm-profdata is missing: run `rustup component add llvm-tools`")


def train(montane: Path, scratch: Path, has_pandas: bool) -> None:
    bundle = scratch / "standard.bundle"
    subprocess.run([montane, "bundle", "--standard", bundle], env=os.environ | {"PYTHON": sys.executable}, check=True)
    folders = ["workloads", "package_programs", *(["numpy_programs", "pandas_programs"] if has_pandas else [])]
    for program in sorted(path for folder in folders for path in (ROOT / "bench" / folder).glob("*.py")):
        print(program.name, flush=True)
        subprocess.run([montane, "--packages", bundle, program], stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default="charts,mcp,pandas,serve,sqlite,typecheck", help="of the later build")
    features, merger, profile = parser.parse_args().features, find_merger(), TARGET / "montane.profdata"
    counts = TARGET / "profile-counts"
    configure(f"-Cprofile-generate={counts}")
    try:
        build = ["cargo", "build", "--locked", "--release", "-p", "montane-cli", "--features", features]
        subprocess.run(build, cwd=ROOT, check=True)
    finally:
        CONFIG.unlink()
    # Build scripts have counted too.
    shutil.rmtree(counts, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        train(TARGET / "release/montane", Path(scratch), "pandas" in features)
    subprocess.run([merger, "merge", "--output", profile, counts], check=True)
    configure(f"-Cprofile-use={profile}")


if __name__ == "__main__":
    main()
