"""`python -m montane`, and the `montane` command that pip installs: both run the executable in this package."""

import os
import signal
import subprocess
import sys

from ._pool import BUNDLED_BINARY


def main() -> None:
    command = [os.fspath(BUNDLED_BINARY), *sys.argv[1:]]
    if sys.platform != "win32":
        # In the same process, so that signals reach it.
        os.execv(command[0], command)
    # Windows has no `exec`, and gives Ctrl-C to every process of the console.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
