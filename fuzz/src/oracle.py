"""Runs each program on standard input, and answers with what it prints. Each text follows its length in bytes."""

import contextlib
import gc
import io
import resource
import signal
import sys
import warnings


class Expired(BaseException):
    pass


def expire(*_: object) -> None:
    raise Expired


assert sys.version_info[:2] == (3, 14), "CPYTHON must be CPython 3.14"
warnings.simplefilter("ignore")
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
signal.signal(signal.SIGALRM, expire)
gc.freeze()
while length := sys.stdin.buffer.readline():
    source, printed = sys.stdin.buffer.read(int(length)), io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            signal.setitimer(signal.ITIMER_REAL, 2, 0.1)
            exec(source, {"__name__": "__main__"})  # noqa: S102
        except (Exception, Expired) as error:  # noqa: BLE001
            printed.write("TimeoutError" if isinstance(error, Expired) else type(error).__name__)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    answer = printed.getvalue().encode()
    sys.stdout.buffer.write(b"%d\n%b" % (len(answer), answer))
    sys.stdout.buffer.flush()
    # A generator that the program left suspended would otherwise print in a later one.
    with contextlib.redirect_stdout(printed):
        gc.collect()
