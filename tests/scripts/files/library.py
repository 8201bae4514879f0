"""The library modules that stand on files."""

import glob
import gzip
import mimetypes
import os
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

Path("src/pkg").mkdir(parents=True)
Path("src/a.txt").write_text("alpha\n")
Path("src/pkg/b.py").write_text("beta\n")
os.chmod("src/a.txt", 0o600)
os.utime("src/a.txt", (1e9, 1e9))

shutil.copytree("src", "copy")
print(sorted(glob.glob("copy/**", recursive=True)), oct(os.stat("copy/a.txt").st_mode), os.path.getmtime("copy/a.txt"))
shutil.move("copy/pkg", "moved")
shutil.rmtree("copy")
print(Path("src/a.txt").copy("b.txt").read_text(), Path("b.txt").move_into("moved"), sorted(os.listdir()))

with tempfile.TemporaryDirectory(dir=".") as folder, tempfile.TemporaryFile("w+", dir=folder) as f:
    f.write("kept")
    f.seek(0)
    print(f.read(), os.listdir(folder))
print(os.path.exists(folder))

with gzip.open("a.gz", "wt") as f:
    f.write("one\ntwo\n")
with gzip.open("a.gz", "rt") as f:
    print(list(f))
with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write("src/a.txt")
with zipfile.ZipFile("a.zip") as archive:
    print(archive.namelist(), archive.read("src/a.txt"))
with tarfile.open("a.tar.gz", "w:gz") as archive:
    archive.add("src")
with tarfile.open("a.tar.gz") as archive:
    archive.extractall("out")
print(sorted(str(p) for p in Path("out").rglob("*")), mimetypes.guess_type("a.json"))

for top, folders, files in os.walk("out"):
    print(top, sorted(files))
    if "pkg" in folders:
        shutil.rmtree(os.path.join(top, "pkg"))
