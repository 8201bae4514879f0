"""Sorting random keys of every ranked kind, and the exact comparisons made for the others."""

state = 1


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2147483648
    return (state >> 8) % limit


def digest(total, text):
    return (total * 1000003 + int.from_bytes(text.encode())) % (2**61 - 1)


def text():
    return "shared prefix " * below(3) + "".join("ab\0é\U0001f600"[below(5)] for _ in range(below(4)))


MAKERS = {
    "ints": lambda: below(40) - 20,
    "wide ints": lambda: (below(9) - 4) << below(70),
    "numbers": lambda: [below(9) / 4 - 1, below(5) - 2, -0.0, float("inf"), 1e300, True][below(6)],
    "nans": lambda: float("nan") if below(6) == 0 else below(50) / 2,
    "text": text,
    "tuples": lambda: (below(2), text(), below(3) / 2),
    "ragged": lambda: tuple(below(2) for _ in range(below(4))),
    "lists": lambda: [below(3), below(3)],
}
for name, make in MAKERS.items():
    total = 0
    for size in (0, 1, 2, 11, 12, 90):
        keys = [make() for _ in range(size)]
        total = digest(total, repr(sorted(keys)))
        total = digest(total, repr(sorted(range(size), key=keys.__getitem__, reverse=True)))
    print(name, total)


class Logged:
    def __init__(self, number):
        self.number = number

    def __lt__(self, other):
        global log, count
        log, count = (log * 31 + self.number * 1009 + other.number) % 1000000007, count + 1
        return below(2) == 0 if lying else self.number < other.number


def runs(size):
    numbers = []
    while len(numbers) < size:
        start, step = below(400), below(5) - 2
        numbers += [start + step * n for n in range(below(90))]
    return numbers


for lying, numbers in [
    (False, [below(99) for _ in range(150)]),
    (False, runs(500)),
    (False, runs(300)),
    (True, runs(140)),
]:
    log = count = 0
    result = [item.number for item in sorted(map(Logged, numbers))]
    print(count, log, digest(0, repr(result)), sorted(result) == sorted(numbers))
