"""For packages that import the base of debuggers. The sandbox cannot trace, so none can start."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class BdbQuit(Exception):
    """Exception to give up completely."""


def set_trace(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("the sandbox has no debugger")


class Bdb:
    def __init__(self, skip: object = None, backend: str = "settrace") -> None:
        self.skip = skip

    run = runcall = runctx = runeval = set_trace = set_trace
