import importlib
import importlib.util
import os
import sys

os.makedirs('pkg/sub')
for path, source in {
    'pkg/__init__.py': '__all__ = ["one", "VALUE"]\nVALUE = 1\nprint("init", __name__, __package__)',
    'pkg/one.py': 'from . import VALUE\nfrom .sub.two import TWO\n_private = public = 3',
    'pkg/sub/__init__.py': '',
    'pkg/sub/two.py': 'from .. import one\nTWO = 2',
    'broken.py': 'print("broken runs")\n1 / 0',
    'circular.py': 'from circular import missing',
    'too_far.py': 'from . import x',
}.items():
    with open(path, 'w') as file:
        file.write(source)

from pkg import *
from pkg.one import *
import pkg.sub.two as two

print(VALUE, one.TWO, public, '_private' in globals(), two.__name__, two.__package__)
print(__import__('pkg.sub').__name__, __import__('pkg.sub', fromlist=['x']).__name__)
print(importlib.import_module('.two', 'pkg.sub') is two, importlib.reload(sys.modules['pkg']).VALUE)
print(importlib.util.find_spec('broken').name, importlib.util.find_spec('absent'))
sys.modules['blocked'] = None
for statement in 'import broken', 'import broken', 'import absent.a', 'import pkg.absent', 'import pkg.one.a', 'import too_far', 'import blocked':
    try:
        exec(statement)
    except Exception as error:
        print(type(error).__name__, error, getattr(error, 'name', None))
for statement in 'from pkg import absent', 'import circular':
    try:
        exec(statement)
    except ImportError as error:
        print(str(error)[:36], error.name)
print('broken' in sys.modules)
