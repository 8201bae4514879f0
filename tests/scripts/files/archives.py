"""Compressed files and archives."""

import gzip
import mimetypes
import tarfile
import zipfile
from pathlib import Path

Path("src/pkg").mkdir(parents=True)
Path("src/a.txt").write_text("alpha\n")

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
