"""Paths, and the stand-ins of `typing`."""

from pathlib import PurePath
from typing import List, Optional

path, hint = PurePath("/a/b.txt"), Optional[List[int]]
pause()
print(path.with_suffix(".md"), hint)
