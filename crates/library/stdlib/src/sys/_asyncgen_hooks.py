"""The result of `sys.get_asyncgen_hooks`."""

from collections import namedtuple

asyncgen_hooks = namedtuple("asyncgen_hooks", ["firstiter", "finalizer"])
