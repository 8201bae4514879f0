"""Giving figures and images to the host. Each function says whether the host took it."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import _host_os

_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")


def _show(save: Callable[..., None]) -> bool:
    if not _host_os.takes_images():
        return False
    file = BytesIO()
    save(file, format="png")
    return _host_os.show_image(file.getvalue(), "image/png")


def show_figure(figure: Any) -> bool:
    return _show(figure.savefig)


def show_picture(image: Any) -> bool:
    return _show((image if image.mode in _PNG_MODES else image.convert("RGBA")).save)
