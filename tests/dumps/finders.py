"""A pause inside a finder of the program's own, while a traceback holds the variables of a frame."""

import importlib.machinery, sys


class Finder:
    def find_spec(self, name, path, target=None):
        return importlib.machinery.ModuleSpec(name, self) if name == "invented" else None

    def create_module(self, spec): ...

    def exec_module(self, module):
        module.answer = pause(42)


def fail(kept):
    raise ValueError


try:
    fail("kept")
except ValueError as error:
    frame = error.__traceback__.tb_next.tb_frame
sys.meta_path.insert(0, Finder())
import invented

print(invented.answer, frame.f_locals, importlib.machinery.__spec__.name)
