"""A builtin that takes a generator's items as they are yielded behaves as if it had asked for each."""

from fractions import Fraction


def traced(items, log):
    try:
        for item in items:
            log.append((yield item))
    finally:
        log.append("closed")


def nested(items):
    for item in items:
        yield sum(part for part in range(item)) + len(list(str(part) for part in range(item)))
    yield from (item * 2 for item in items)


def failing():
    yield 1
    yield 2
    raise KeyError("midway")


for consume in sum, list, tuple, sorted, max, min, any, all, set:
    for items in [1, 2, 3], [0, 0.5, 2**70, 3], [1, Fraction(1, 2), 0, 4]:
        log = []
        generator = traced(items, log)
        result = consume(generator)
        print(consume.__name__, sorted(result) if consume is set else result, log, list(generator))
    try:
        consume(failing())
    except KeyError as error:
        print(error, end=" ")
    print(consume(nested([1, 3])))


def reentering():
    yield 1
    yield sum(itself)


itself = reentering()
try:
    sum(itself)
except ValueError as error:
    print(error)
