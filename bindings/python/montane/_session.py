"""Sessions, and the blocking loop that runs their feeds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, Unpack

from ._base_session import BaseSession, NoAutomaticAnswer
from ._snapshots import SyncSnapshot, sync_snapshot

if TYPE_CHECKING:
    from ._core import Step
    from ._responder import Responder
    from ._types import Callbacks, FeedOptions, Mounts


class MontySession(BaseSession):
    """A sandbox whose globals last from feed to feed. It holds a worker from `with` to the end of the block."""

    def __enter__(self) -> Self:
        with self._checking_out():
            self._open()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._core.close()

    def feed_run(self, code: str, **options: Unpack[FeedOptions]) -> Any:
        """Run `code`, and return the value of its last expression.

        `inputs` are copied in as globals. `external_lookup` serves the names that the code leaves undefined, and its
        callables become host functions. `print_callback` takes the output, which otherwise goes to the host's streams.
        `image_callback(data, media_type)` takes each figure that the program shows.
        `mount` and then `os` answer calls to the operating system, and `cwd` moves the working directory. Callbacks
        run on the calling thread. `skip_type_check` runs this feed unchecked in a session that checks types.
        """
        return self._run(self._feed(code, False, **options), False)[1]

    def feed_start(self, code: str, **options: Unpack[FeedOptions]) -> SyncSnapshot:
        """Run `code` until it first needs the host. The options are those of `feed_run`, and serve `resume_auto`."""
        return self._advance(self._feed(code, True, **options))

    def dump(self) -> bytes:
        """The whole session, idle or paused, as bytes that any pool can load."""
        return self._core.dump()

    def load_session(self, state: bytes) -> None:
        """Make this fresh session a copy of one that was dumped between feeds."""
        self._load(state)

    def load_snapshot(
        self, state: bytes, *, mount: Mounts | None = None, **callbacks: Unpack[Callbacks]
    ) -> SyncSnapshot:
        """Make this fresh session a copy of one that was dumped at a pause, and return that pause."""
        responder = self._responder(**callbacks)
        self._load(state, responder, mount)
        return self._advance(responder)

    def variables(self) -> dict[str, str]:
        """A short `repr` of each global, made without running sandbox code."""
        return dict(self._core.variables())

    def _advance(self, responder: Responder) -> SyncSnapshot:
        return sync_snapshot(self, responder, self._run(responder, True), self._advance)

    def _run(self, responder: Responder, shown: bool) -> Step:
        core = self._core
        try:
            while True:
                step = core.next(True)
                tag = step[0]
                if tag == "complete" or tag == "paused":
                    return step
                if tag == "print":
                    responder.print(step)
                elif tag == "futures":
                    self._decline_futures(shown)
                elif (awaitable := responder.respond(step)) is not None:
                    getattr(awaitable, "close", lambda: None)()
                    raise RuntimeError(f"the host answered {step[1]!r} with an awaitable, which needs AsyncMonty")
        except NoAutomaticAnswer:
            raise
        except BaseException:
            core.abandon()
            raise
