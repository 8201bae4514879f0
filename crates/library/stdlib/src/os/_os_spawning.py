"""The functions of `os` that start or signal a process. They exist so that they can be named and mocked.

There is no `fork`: programs look for it to learn whether they have to prepare for one.
"""

from errno import ENOSYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_NAMES = """
    execl execle execlp execlpe execv execve execvp execvpe kill killpg popen posix_spawn posix_spawnp
    spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe system wait waitpid
"""


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        """The sandbox has no processes."""
        raise OSError(ENOSYS, f"os.{name}(): the sandbox has no processes; ask the host for a function")

    refuse.__module__, refuse.__name__, refuse.__qualname__ = "os", name, name
    return refuse


globals().update({name: _refusing(name) for name in _NAMES.split()})
