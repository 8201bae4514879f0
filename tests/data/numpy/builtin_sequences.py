# An array or a numpy number on the right goes before a builtin sequence's concatenation or repetition.
import array
import collections
import operator

import numpy as np


class Row(list):
    pass


for make in list, Row, tuple, bytearray, collections.deque, lambda items: array.array("b", items):
    for right in np.array([3, 4]), np.array(2), np.int64(2), np.float64(2):
        for apply in operator.add, operator.iadd, operator.mul, operator.imul:
            try:
                print(repr(apply(make([1, 2]), right)))
            except TypeError:
                print("TypeError")
