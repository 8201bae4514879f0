"""The native module. Only this package uses it."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any, Final, Literal, TypeAlias, final

from ._values import Values

VERSION: Final[str]
DEFAULT_MEMORY_USAGE_LIMIT: Final[int]
DEFAULT_REMOTE_SESSIONS: Final[int]
POOL_EXHAUSTED: Final[str]

Step: TypeAlias = tuple[Any, ...]
"""What a feed needs next. The first item says which of these it is:

    ('complete', value)
    ('paused', question, script name, (filename, start, end))
    ('pending',)
    ('print', stream, text)

or one of the questions, which `reply` answers:

    ('function' | 'os' | 'async_os', name, object id, args, kwargs, call id, eager await)
    ('lookup', name, object id)
    ('module', dotted name)
    ('stubs', 'import_stubs', top-level names)
    ('hints', 'typing.get_type_hints', object id, function name or None for a class)
    ('description', 'help', the same two)
    ('futures', pending call ids, timeout)
"""

AnswerKind: TypeAlias = Literal["return", "raise", "future", "started", "not_found", "awaited", "settled"]
"""'started' is a future whose work this host runs, and which its feed therefore waits for if the program does not.
'awaited' comes with an outcome, `(failed, value or exception)`; 'settled' with outcomes by call id."""

def encode(values: Values, value: object, root: str) -> bytes:
    """`value` as it would cross into a sandbox. An error calls it `root`."""

def decode(values: Values, data: bytes) -> Any: ...

@final
class Options:
    def __new__(
        cls,
        script_name: str,
        limits: object,
        os_policy: object,
        assert_message_annotations: bool | int,
        print_flush_interval: float | None,
        type_check: tuple[bool, str | None, str | None, bool],
        workspace: Workspace | None,
    ) -> Options:
        """`type_check` is whether to check, the stubs, the format and whether to use colour."""
    @property
    def max_memory(self) -> int | None: ...
    @property
    def max_suspensions(self) -> int | None: ...
    @property
    def max_total_sleep_secs(self) -> float | None: ...

@final
class Workspace:
    def __new__(
        cls, files: list[tuple[str, bytes]], environ: list[tuple[str, str]], keep_overlays: bool
    ) -> Workspace: ...

@final
class Mount:
    def __new__(
        cls,
        host_path: str | PathLike[str],
        virtual_path: str,
        mode: str,
        write_bytes_limit: int | None,
        memory_usage_limit: int,
    ) -> Mount: ...
    @property
    def host_path(self) -> str: ...
    @property
    def virtual_path(self) -> str: ...

@final
class Pool:
    def __new__(cls, binary_path: str | PathLike[str], options: dict[str, object]) -> Pool: ...
    @property
    def max_processes(self) -> int: ...
    def package_names(self) -> list[str]: ...
    def start(self) -> None: ...
    def checkout(self, options: Options, values: Values) -> Session: ...
    def close(self) -> None: ...

@final
class RemotePool:
    def __new__(
        cls, url: str, pool: Pool, auto_resume: bool, max_decode_bytes: int | None, ca_certificates: bytes | None
    ) -> RemotePool:
        """`pool` only lends its options."""
    def checkout(self, options: Options, values: Values, headers: Callable[[], list[tuple[str, str]]]) -> Session:
        """Wait for the server to open a session. `headers` is called now, and each time that the session moves."""
    def close(self) -> None: ...

@final
class Session:
    @property
    def worker_pid(self) -> int | None: ...
    def start(
        self,
        code: str,
        inputs: dict[str, Any] | None,
        mounts: list[Mount],
        cwd: str | None,
        shown: bool,
        type_check: tuple[bool, Iterable[str] | None],
    ) -> None:
        """Begin a feed. With `shown`, each request comes back as a 'paused' step.

        `type_check` is whether to skip the check, and the names that the host will answer for.
        """
    def next(self, wait: bool) -> Step:
        """Run the feed until the host is needed. Without `wait`, give 'pending' rather than block."""
    def reply(self, kind: AnswerKind, value: object) -> None:
        """Answer a question. If the value cannot cross, the question stays open."""
    def resume(self, kind: AnswerKind, value: object) -> None:
        """Answer a 'paused' step."""
    def resume_auto(self) -> None:
        """Leave a 'paused' step to the feed driver."""
    def pause_again(self) -> None:
        """Take back a `resume_auto` that led to a question without an answer."""
    def fail_print(self, error: BaseException) -> None: ...
    def interrupt(self) -> None: ...
    def abandon(self) -> None:
        """End the feed, if there is one, and wait until the session is idle."""
    def dump(self) -> bytes: ...
    def load(self, state: bytes, paused: bool, mounts: list[Mount]) -> None: ...
    def variables(self) -> list[tuple[str, str]]: ...
    def set_answerers(self, handler: bool, modules: bool, images: bool) -> None:
        """Say whether later feeds have an `os` handler and host modules. At first they are taken to have both."""
    def ask_workspace(self, request: tuple[str | bytes, ...]) -> Any:
        """`WorkspaceFiles` in `montane-types` lists the requests."""
    def take_changed_files(self) -> dict[str, bytes]: ...
    def pending_calls(self) -> dict[int, tuple[str, tuple[Any, ...], dict[str, Any]]]: ...
    def close(self) -> None: ...

def decode_arguments(values: Values, data: bytes) -> Any:
    """As `decode`, but refuses a value that repeats its parts too often to be validated."""

@final
class Toolbox:
    SETUP_CODE: Final[str]
    CALL: Final[str]
    def __new__(cls, tools: str) -> Toolbox:
        """`tools` is a JSON list of what `montane_agent::Tool` reads."""
    def definitions(self) -> str: ...
    def names(self) -> list[str]: ...
    def stubs(self) -> str: ...
    def instructions(
        self, files: list[str], mounts: list[tuple[str, bool]], packages: list[str], options: Options, max_text: int
    ) -> str: ...

@final
class Transcript:
    DEFAULT_LIMIT: Final[int]
    LEAST_LIMIT: Final[int]
    def __new__(cls, limit: int) -> Transcript: ...
    def push(self, text: str) -> None: ...
    def finish(self, ending: str) -> str: ...

Waiting: TypeAlias = tuple[str, int, str, bool, bytes, bytes]
"""The id of an approval, its call id, its tool, whether that is async, and its arguments as given and as shown."""

@final
class Ledger:
    """`montane_agent::Ledger`. Its length is the number of calls that wait."""

    @staticmethod
    def load(saved: bytes, key: bytes | None) -> tuple[Ledger, bytes]: ...
    def save(self, dump: bytes, key: bytes | None) -> bytes: ...
    def __len__(self) -> int: ...
    def waiting(self) -> list[Waiting]: ...
    def hold(self, call_id: int, tool: str, is_async: bool, given: bytes, shown: bytes, summary: str) -> None: ...
    def keep(self, pending: list[int]) -> None: ...
    def decide(self, ids: list[str]) -> list[Waiting]: ...
    def keep_answer(self, call_id: int, answer: bytes) -> None: ...
    def has_answers(self) -> bool: ...
    def take_answers(self) -> list[tuple[int, bytes]]: ...
    def end_feed(self) -> None: ...
    def has_installed(self, toolbox: Toolbox) -> bool: ...
    def set_installed(self, toolbox: Toolbox) -> None: ...
    def describe(self) -> str: ...
