"""How often each operand of `and`, `or` and `not` is tested, in a value and in an `assert`."""

from itertools import product


class Operand:
    def __init__(self, name, truth):
        self.name, self.truth = name, truth

    def __bool__(self):
        print(self.name, end="")
        return self.truth

    def __lt__(self, other):
        return self


for source in [
    "a and b or c",
    "(a or b) and c",
    "(a or b) or c",
    "(a and (b or c)) or a",
    "not (a and b) or c",
    "((a and b) if c else (a or b)) or c",
    "((a or b) if c else (a and b)) and c",
    "a < b < c or b",
    "(x := a and b) or c",
]:
    for statement in f"print('=', getattr({source}, 'name', 'bool'), end='')", f"assert {source}":
        for truths in product([False, True], repeat=3):
            try:
                exec(statement, {name: Operand(name, truth) for name, truth in zip("abc", truths)})
            except AssertionError:
                print("!", end="")
            print(end=" ")
        print()
