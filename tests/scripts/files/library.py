"""The library modules that stand on files."""

import copy
import glob
import os
import shutil
import tempfile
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

for top, folders, files in os.walk("src"):
    print(top, sorted(files))
    if "pkg" in folders:
        shutil.rmtree(os.path.join(top, "pkg"))


class Cleaner:
    remove, exists = os.remove, staticmethod(os.path.exists)


Path("litter").touch()
print(Cleaner().remove("litter"), Cleaner().exists("litter"), os.remove, copy.deepcopy(os.remove) is os.remove)

for content in "a\r\nb".encode("utf-16"), b"no mark!":
    Path("wide").write_bytes(content)
    try:
        print(repr(Path("wide").read_text("utf-16")))
    except UnicodeError as error:
        print(error)
