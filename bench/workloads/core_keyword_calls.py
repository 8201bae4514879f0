"""Keyword, default and star arguments through layers of decorators."""

import functools

ROUNDS = 150_000


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


def scaled(factor):
    def decorate(function):
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs) * factor

        return wrapper

    return decorate


@counted
@scaled(3)
def price(base, quantity=1, *, discount=0, tax=20):
    return (base * quantity - discount) * (100 + tax) // 100


def span(*values, start=0):
    return start + values[-1] - values[0]


def main():
    total = 0
    options = {"discount": 2, "tax": 7}
    for i in range(ROUNDS):
        total += price(i % 90) + price(5, quantity=i % 4, tax=0) + price(*(i % 7, 2), **options)
        total += span(1, 2, i, start=4)
    print(total, price.calls)


main()
