"""Finding a module without importing it."""

import importlib.util, sys

sys.path.insert(0, "/files")
print(importlib.util.find_spec("slow_module").origin)
