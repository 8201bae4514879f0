"""How many tool calls a run can start without outgrowing its history.

A run cannot continue as new while calls are under way, nor take many results along. So a call starts only if the history
has room for the largest result that it could give, and for the turn that hands this to the program.
"""

from ._parcels import MAX_MESSAGE, MAX_VALUE, largest_value

MAX_RUNNING = 100
"""Tool calls of one program at a time. The server allows 2,000."""

PLANNED_HISTORY = 40 << 20
"""The server terminates a run at 50 MiB. The rest is for what no plan foresees, such as signals."""

HISTORY_LEFT_AT_START = PLANNED_HISTORY - MAX_MESSAGE


def history_cost(answer_bytes: int, dump: str) -> int:
    """Of giving answers to the program: each turn that it takes has the dump in its argument and in its result."""
    return answer_bytes + 2 * len(dump) * answer_bytes // MAX_VALUE


def call_cost(dump: str) -> int:
    """In an activity: the most history that one call can take."""
    return largest_value() + history_cost(largest_value(), dump)


def room_for_calls(history_left: int, cost: int, running: int) -> int:
    """One call can always run, so that the program goes on."""
    return max(history_left // cost, 1) - running
