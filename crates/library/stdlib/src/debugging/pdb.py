"""For packages that import the debugger. The sandbox cannot trace, so it cannot start."""

from bdb import Bdb, set_trace
from cmd import Cmd

__all__ = ["Pdb", "pm", "post_mortem", "run", "runcall", "runctx", "runeval", "set_trace"]


class Pdb(Bdb, Cmd):
    def __init__(
        self, completekey: str = "tab", stdin: object = None, stdout: object = None, **options: object
    ) -> None:
        Bdb.__init__(self, options.get("skip"))
        Cmd.__init__(self, completekey, stdin, stdout)

    interaction = set_trace


pm = post_mortem = run = runcall = runctx = runeval = set_trace
