"""Structures that a program makes deep or cyclic end in errors or finite reports."""

import dataclasses
import traceback


@dataclasses.dataclass
class Link:
    next: object


def outcome(action):
    try:
        return type(action()).__name__
    except RecursionError:
        return 'RecursionError'


cycle = Link(None)
cycle.next = [cycle]
print(cycle, outcome(lambda: dataclasses.asdict(cycle)), outcome(lambda: cycle == Link([Link(cycle.next)])))

first, second = ValueError(1), KeyError(2)
first.__cause__, second.__context__ = second, first
print(''.join(traceback.format_exception(first)))

group = ValueError()
for depth in range(12):
    group = ExceptionGroup(str(depth), [group])
print(''.join(traceback.format_exception(group)))


class Broken(Exception):
    def __str__(self):
        raise RuntimeError


print(traceback.format_exception_only(Broken()))
