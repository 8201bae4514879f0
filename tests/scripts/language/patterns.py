class Point:
    __match_args__ = ('x', 'y')

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(subject):
    match subject:
        case None | True:
            return 'singleton'
        case 0 | -1 | 1 + 2j | 'a':
            return 'literal'
        case [x] | [0, x] if x:
            return 'one', x
        case [first, *_, Point(0, y=last)]:
            return 'ends', first, last
        case (a, *middle, b) as whole:
            return a, middle, b, whole
        case {'kind': str(kind), **rest}:
            return kind, rest
        case Point(x, y) | {'x': y, 'y': x}:
            return x, y
        case int() | float():
            return 'number'
    return 'nothing'


subjects = None, -1, 1 + 2j, [5], (0, 6), [0], [1, 2, Point(0, 3)], [0, 0], 'abc', {'kind': 'k', 'n': 1}, {'kind': 1}
for subject in *subjects, Point(1, 2), {'x': 1, 'y': 2}, 2.5, range(4):
    print(describe(subject))
