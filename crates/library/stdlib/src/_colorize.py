"""The sandbox has no terminal, so every colour is the empty string."""

COLORIZE = False


class _Colors:
    def __getattr__(self, name: str) -> str:
        return ""


class _Theme:
    argparse = syntax = traceback = unittest = _Colors()


ANSIColors = _Colors()


def can_colorize(*, file: object = None) -> bool:
    return False


def decolor(text: str) -> str:
    return text


def get_colors(colorize: bool = False, *, file: object = None) -> _Colors:
    return ANSIColors


def get_theme(**options: object) -> _Theme:
    return _Theme()
