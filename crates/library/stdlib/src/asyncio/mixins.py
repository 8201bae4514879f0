"""The base of locks and queues."""

from ._loop import EventLoop, get_running_loop


class _LoopBoundMixin:
    def _get_loop(self) -> EventLoop:
        # Every loop of a session shares one scheduler, so nothing is bound to the first that it meets.
        return get_running_loop()
