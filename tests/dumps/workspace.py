import os
from pathlib import Path

Path("made.bin").write_bytes(b"\x00\xff")
os.rename("given", "moved")
os.chmod("made.bin", 0o600)
os.utime("made.bin", (1, 2))
Path("/tmp/scratch").write_text("temporary")
pause()
print(os.getcwd(), os.environ["REGION"], sorted(os.listdir("/")), sorted(map(str, Path().rglob("*"))))
print(Path("moved/notes.txt").read_text(), Path("made.bin").read_bytes(), Path("/tmp/scratch").read_text())
print(oct(os.stat("made.bin").st_mode), os.stat("made.bin").st_mtime)
