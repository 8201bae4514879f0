"""print, input and the standard streams."""

import contextlib
import io
import sys


class Tap:
    def __init__(self):
        self.calls = []

    def write(self, text):
        self.calls.append(text)

    def flush(self):
        self.calls.append("flush")


class Noisy:
    def __str__(self):
        print("[inner]", end="")
        return "outer"


print()
print(1, 2.5, None, [1, "a"], sep=None, end=None)
print("a", Noisy(), "b", sep="|", end="$\n")
tap = Tap()
print(1, "b", file=tap, flush=True)
print(tap.calls)
for options in {"sep": 1}, {"end": b""}, {"file": 1}, {"colour": 1}:
    try:
        print("x", **options)
    except (TypeError, AttributeError) as error:
        print(type(error).__name__, error)

with contextlib.redirect_stdout(io.StringIO()) as captured:
    print("hidden", 1)
print(repr(captured.getvalue()))
sys.stdout = None
print("dropped")
sys.stdout = sys.__stdout__

print(sys.stdout.write("é\n"), sys.stdout.encoding, sys.stdout.isatty(), sys.stderr.fileno(), sys.stdout.name)
sys.stdout.writelines(["a", "b\n"])
sys.stdout.flush()
sys.stdout.buffer.write("é\n".encode())
sys.stdout.buffer.flush()
print(isinstance(sys.stdout, io.TextIOBase))

sys.stdin = io.StringIO("first\nlast")
print(input("? "), input())
try:
    input()
except EOFError as error:
    print(error)
