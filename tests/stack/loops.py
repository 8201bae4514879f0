"""Loops that each meet some of the light handlers, for the tests that they run in constant stack."""

STATEMENTS = [
    "x = n",
    "x = n + 1; x = n - i; x = 3 * n; x = n // 2; x = n % 7; x = n << 1; x = n >> 1; x = n & i; x = n | 1; x = n ^ i",
    "x = f + f; x = f * 2; x = f - 0.5; x = f / f; x = n * f; x = n / 2",
    "x = -n; x = ~n; x = not n; x = n < i; x = n is i",
    "x = 1 if n else 2; x = 1 if n < i else 2; x = 1 if 3 < n else 2; x = 1 if n is None else 2",
    "x = 1 if f < 2.0 else 2; x = 1 if s == 'a' else 2; x = 1 if s < 'b' else 2",
    "x = 1 if n in numbers else 2; x = 1 if s in ('a', 'b') else 2",
    "x = row[0]; x = pair[1]; x = s[0]; x = record['key']; row[0] = n; x, y = pair",
    "x = point.x; point.x = n; x = point.shared; x = Point.shared; x = point.double; x = point.get()",
    "x = total; total = n; x = cell; cell = n",
    "x = same(n); x = len(row); x = abs(n); x = min(n, i); x = int(f); x = type(n); x = s.isalpha()",
    "row.append(n); row.pop()",
    "for x in pair: pass",
    "for x, y in pairs: pass",
    "for x in ticks: break",
    "with point: pass",
    "match pair:\n    case [_, _, _]: pass",
]

TEMPLATE = """
def outer(cell):
    def repeat(times):
        global total
        nonlocal cell
        n, f, s, row, pair, pairs, record, numbers = 5, 1.5, "a", [1, 2], (1, 2), [(1, 2)], dict(key=1), set([5])
        point, ticks, total = Point(), forever(), 0
        for i in range(times):
{}
    return repeat
"""


class Point:
    shared = 1

    def __init__(self):
        self.x = 1

    @property
    def double(self):
        return self.x

    def get(self):
        return self.x

    def __enter__(self):
        pass

    def __exit__(self, kind, value, traceback):
        pass


def same(value):
    return value


def forever():
    while True:
        yield


def looping(statement, copies):
    """A function that runs that many copies of the statement, as often as it is told."""
    namespace = dict(globals())
    exec(TEMPLATE.format("\n".join(" " * 12 + line for line in statement.split("\n") * copies)), namespace)  # noqa: S102
    return namespace["outer"](0)
