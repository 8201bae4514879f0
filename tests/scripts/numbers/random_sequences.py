# Names are used inside the evaluated strings, and every error is part of the output.
# ruff: noqa: BLE001
import copy
import random
from random import *


def show(*sources):
    for source in sources:
        try:
            result = repr(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(source, "->", result)


class Steady(Random):
    def random(self):
        return 0.25


for start in 0, -5, 2**70, 1.5, "text", b"bytes":
    seed(start)
    print(random(), getrandbits(70), randint(1, 6))
seed("old", version=1)
show(
    "random()",
    "[randrange(10), randrange(-5, 5), randrange(0, 100, 7), randrange(100, 0, -7), randrange(10**30), randint(a=1, b=2**62)]",
    "randrange(0)",
    "randrange(5, 1)",
    "randrange(1.5)",
    "randint(2, 1)",
    "choice('abc'), choice([1, 2, 3]), choice(range(10**12)), choice({0: 'a'})",
    "choice([])",
    "(cards := list(range(12)), shuffle(cards))",
    "sample(range(10), 4), sample(range(1000), k=8), sample('abcdef', 6), sample('ab', 3, counts=[2, 2])",
    "sample([1], 2)",
    "sample({1}, 1)",
    "choices('abc', k=5), choices('abc', [1, 0.5, 10], k=5), choices('abc', cum_weights=(1, 2, 3))",
    "choices('abc', [1])",
    "choices('ab', [0, 0])",
    "uniform(1, 2.5), gauss(), gauss(10, sigma=2), gauss(), normalvariate(5, 1), expovariate(2)",
    "triangular(), betavariate(2, 3), binomialvariate(50, 0.3), randbytes(3)",
    "seed([])",
    "getrandbits(-1)",
    "Steady().randrange(100), Steady().choice('abcde'), Steady().uniform(0, 8)",
    "isinstance(SystemRandom(), Random)",
    "setstate((9,))",
)
state = getstate()
twin = Random()
twin.setstate(state)
print(twin.gauss() == gauss(), copy.copy(twin).random() == random(), len(state[1]))
twin.random = lambda: 0.5
print(twin.uniform(0, 4))
