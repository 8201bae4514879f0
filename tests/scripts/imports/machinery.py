import importlib
import importlib.abc
import importlib.machinery
import importlib.metadata
import importlib.resources
import importlib.util
import json
import marshal
import os
import pkgutil
import re
import runpy
import sys
import typing
import zipfile
from pathlib import Path

root = Path(os.getcwd())
for name, text in {
    'one/space/left.py': 'WHO = __spec__.name, __spec__.parent, type(__loader__).__name__',
    'two/space/right.py': 'from . import left',
    'one/kit/__init__.py': 'import os; PROBED = os.path.exists("/no/such/file")',
    'one/kit/__main__.py': 'RAN = __name__',
    'one/kit/notes.txt': 'hello',
    'one/kit-1.2.dist-info/METADATA': 'Metadata-Version: 2.1\nName: kit\nVersion: 1.2\n',
    'one/kit-1.2.dist-info/entry_points.txt': '[kit.plugins]\nfirst = space.left:WHO\n',
    'one/shadowed/data.txt': '',
    'two/shadowed.py': 'IS_REAL = True',
}.items():
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
with zipfile.ZipFile(root / 'packed.zip', 'w') as archive:
    archive.writestr(zipfile.ZipInfo('zipped/__init__.py'), 'from .inner import N')
    archive.writestr(zipfile.ZipInfo('zipped/inner.py'), 'N = 7')
sys.path[:0] = [str(root / 'one'), str(root / 'two')]

import kit
import shadowed
import space.right

print(kit.PROBED, space.left.WHO, len(space.__path__), space.__spec__.origin, shadowed.IS_REAL)
print(kit.__spec__.submodule_search_locations == kit.__path__, json.__spec__.parent, json.__package__)
print(importlib.resources.files('kit').joinpath('notes.txt').read_text(), pkgutil.get_data('kit', 'notes.txt'))
print(importlib.metadata.version('kit'), [it.load() for it in importlib.metadata.entry_points(group='kit.plugins')])
print([it.name for it in pkgutil.iter_modules(kit.__path__)], runpy.run_module('kit', run_name='__main__')['RAN'])

spec = importlib.util.spec_from_file_location('other', root / 'two/shadowed.py')
spec.loader.exec_module(other := importlib.util.module_from_spec(spec))
print(other.__name__, other.IS_REAL, 'other' in sys.modules)

sys.path.append(str(root / 'packed.zip'))
import zipped

print(zipped.N, type(zipped.__loader__).__name__)


class Invented(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if name in ('colorsys', 'kit.invented'):
            return importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module):
        module.INVENTED = True


sys.meta_path.insert(0, Invented())
import colorsys
from kit import invented

print(colorsys.INVENTED, invented.INVENTED, importlib.util.find_spec('absent'))
try:
    import kit.absent
except ModuleNotFoundError as error:
    print(error)

data = [1, -2**70, 1.5, 2j, 'é', b'x', (None, True), {'a': {1}}, frozenset(), ...]
print(marshal.loads(marshal.dumps(data)) == data, marshal.loads(b'\xdb\x02\x00\x00\x00\xda\x01ar\x01\x00\x00\x00'))
print(callable(typing._overload_dummy), hasattr(typing, '_absent'), re._parser.parse('a+b').getwidth()[0])
