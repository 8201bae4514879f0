# What a program does to sys.modules does not reach the builtins that are partly written in Python.
import decimal
import pathlib
import sys

kinds = type(decimal.Decimal(1).as_tuple()), type(pathlib.Path('a'))
private = [name for name in sys.modules if name.startswith('_') and name != '__main__']
for name in [*private, '_io_open', '_io_text', '_descriptors', '_help']:
    sys.modules[name] = None

print(type(decimal.Decimal(2).as_tuple()) is kinds[0], type(pathlib.Path('b') / 'c') is kinds[1])
with open('note.txt', 'w') as file:
    file.write('kept')
print(pathlib.Path('note.txt').read_text(), sys.modules['_io_open'])
