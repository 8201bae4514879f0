"""Generator expressions, `map`, `filter` and `zip` feeding the builtins that consume them."""

ROUNDS = 70


def windows(values, size):
    window = ()
    for value in values:
        window = (*window[1 - size :], value)
        if len(window) == size:
            yield window


def main():
    total = 0
    for turn in range(ROUNDS):
        data = [(i * i + turn) % 251 for i in range(4000)]
        total += sum(x * y for x, y in zip(data, reversed(data)))
        total += max(map(sum, windows(data, 4))) + len(list(filter(lambda x: x & 3, data)))
        total += any(x > 999 for x in data) + all(x >= 0 for x in data)
        total += sum(map(lambda pair: pair[0] ^ pair[1], enumerate(data)))
        total += len(dict((x, i) for i, x in enumerate(data)))
    print(total)


main()
