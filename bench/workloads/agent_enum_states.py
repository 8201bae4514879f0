"""A state machine over enums, flags and named tuples."""

from enum import Enum, Flag, auto
from typing import NamedTuple

COUNT = 120_000


class State(Enum):
    NEW = "new"
    PAID = "paid"
    SHIPPED = "shipped"
    CLOSED = "closed"


class Right(Flag):
    READ = auto()
    WRITE = auto()
    REFUND = auto()


class Event(NamedTuple):
    order: int
    target: State
    rights: Right


NEXT = {State.NEW: State.PAID, State.PAID: State.SHIPPED, State.SHIPPED: State.CLOSED, State.CLOSED: State.NEW}
names = [state.value for state in State]
orders, accepted, letters = {}, 0, 0
for i in range(COUNT):
    event = Event(i % 501, State(names[i * i % 7 % 4]), Right.READ | Right.WRITE if i % 5 else Right.READ)
    current = orders.get(event.order, State.NEW)
    if Right.WRITE in event.rights and NEXT[current] is event.target:
        orders[event.order] = event.target
        accepted += 1
    letters += len(current.name) + len(event.target.value)
print(accepted, letters)
