"""What matplotlib asks of the window system. A sandbox has none."""


def display_is_valid() -> bool:
    return False


def xdisplay_is_valid() -> bool:
    return False


def _only_on_windows(*args: object) -> None:
    """As on Linux, there is nothing to get or to set."""


Win32_GetCurrentProcessExplicitAppUserModelID = Win32_SetCurrentProcessExplicitAppUserModelID = _only_on_windows
Win32_GetForegroundWindow = Win32_SetForegroundWindow = Win32_SetProcessDpiAwareness_max = _only_on_windows
