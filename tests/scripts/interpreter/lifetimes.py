"""Objects die when they do in CPython, and deep structures are freed without recursion."""

import gc
import weakref


class Noisy:
    def __init__(self, name): self.name = name
    def __del__(self): print("freed", self.name)
    def method(self, *args): return self.name


Noisy("unused")
print(Noisy("receiver").method(Noisy("argument").name))
print([Noisy("item")][0].name)
for item in (Noisy(n) for n in "ab"):
    print("using", item.name)
del item


def guarded():
    try:
        yield
    finally:
        print("closed")


generator = guarded()
next(generator)
generator = None
print("dropped")

gc.disable()
cycle = Noisy("cycle")
cycle.me = cycle
reference = weakref.ref(cycle)
del cycle
gc.collect()
print(reference())

saved = []


class Phoenix:
    def __del__(self): saved.append(self)


Phoenix()
print(len(saved))
saved.clear()
print(len(saved))

chain = None
for _ in range(3000):
    chain = [(chain,)]
del chain
print("done")
