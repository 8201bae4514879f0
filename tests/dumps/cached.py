"""A compiled program, with the input `x`."""

import json


def scale(values, *, by=2):
    return {value: value * by for value in values}


print(json.dumps(scale(range(x, x + 3))))
