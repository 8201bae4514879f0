"""`os.statvfs`"""

from errno import ENOSYS

from _host_os import ask, os_error
from _os_builtin import builtin
from _os_files import _item, checked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class statvfs_result(tuple):  # type: ignore[type-arg]
    """The result of `os.statvfs`."""

    __module__ = "os"
    f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail, f_flag, f_namemax = map(
        _item, range(10)
    )
    f_fsid = 0


@builtin
def statvfs(path: Any) -> statvfs_result:
    """The room that a mount or the workspace has under its limits, counted in blocks of one byte."""
    path = checked("statvfs", path, numbers=True)
    usage = ask("Path.disk_usage", path)
    if usage is ...:
        ask("Path.stat", path)
        raise os_error(ENOSYS, path)
    total, free = usage
    return statvfs_result((4096, 1, total, free, free, 0, 0, 0, 0, 255))
