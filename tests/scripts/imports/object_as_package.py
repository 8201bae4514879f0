# Whatever stands in sys.modules as a package gets its submodules as attributes.
import importlib
import json
import sys
import types

real = sys.modules["json"]
sys.modules["json"] = package = types.SimpleNamespace(__path__=real.__path__, __spec__=real.__spec__)
sys.modules.pop("json.scanner", None)
print(importlib.import_module("json.scanner") is package.scanner)
sys.modules["json"] = real
