"""Reading, assigning and deleting random slices."""

state = 1


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2147483648
    return (state >> 8) % limit


def digest(total, text):
    return (total * 1000003 + int.from_bytes(text.encode())) % (2**61 - 1)


def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def bound():
    return [None, 10**30, -(10**30), 2**63 - 1, -(2**63)][below(5)] if below(4) == 0 else below(19) - 9


def assign(items, where, new):
    items[where] = new
    return items


def delete(items, where):
    del items[where]
    return items


for batch in range(6):
    total = 0
    for _ in range(50):
        size, where = below(8), slice(bound(), bound(), bound())
        numbers = range(below(9) - 4, below(21) - 10, below(3) + 1 if below(2) else -1 - below(3))
        for action in (
            lambda: list(range(size))[where],
            lambda: tuple(range(size))[where],
            lambda: (numbers[where], list(reversed(numbers[where])), size in numbers),
            lambda: where.indices(size),
            lambda: assign(list(range(size)), where, "abcd"[: below(5)]),
            lambda: delete(list(range(size)), where),
        ):
            total = digest(total, attempt(action))
    print(batch, total)
