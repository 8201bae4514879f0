"""Propagates changes through a network of constraints of several classes."""


class Cell:
    def __init__(self, value=0):
        self.value, self.users, self.stamp = value, [], 0


class Rule:
    def __init__(self, inputs, output):
        self.inputs, self.output = inputs, output
        for cell in inputs:
            cell.users.append(self)

    def fire(self, stamp):
        value = self.compute()
        if value == self.output.value:
            return False
        self.output.value, self.output.stamp = value, stamp
        return True


class Copy(Rule):
    def compute(self):
        return self.inputs[0].value


class Scale(Copy):
    def __init__(self, inputs, output, factor):
        super().__init__(inputs, output)
        self.factor = factor

    def compute(self):
        return super().compute() * self.factor % 1009


class Total(Rule):
    def compute(self):
        return sum(cell.value for cell in self.inputs) % 1009


class Largest(Rule):
    def compute(self):
        first, second = self.inputs
        return first.value if first.value > second.value else second.value


cells = [Cell()]
for n in range(400):
    cell, pair = Cell(), [cells[-1], cells[n // 2]]
    [
        lambda: Copy(pair[:1], cell),
        lambda: Scale(pair[:1], cell, n + 2),
        lambda: Total(pair, cell),
        lambda: Largest(pair, cell),
    ][n % 4]()
    cells.append(cell)
fired = 0
for stamp in range(1, 900):
    cells[0].value, cells[0].stamp = stamp, stamp
    for cell in cells:
        if cell.stamp == stamp:
            for rule in cell.users:
                fired += rule.fire(stamp)
print(fired, cells[-1].value)
