"""What `importlib` asks of the interpreter. Native modules count as built in, and embedded ones as frozen."""

import sys

from _runtime import embedded_code, library_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

check_hash_based_pycs = "default"
# No CPython has this number, so each `.pyc` file is refused before it is read.
pyc_magic_number_token = 0x0A0D_4D4E


def acquire_lock() -> None:
    """There is no global lock on imports."""


release_lock = acquire_lock


def lock_held() -> bool:
    return False


def extension_suffixes() -> list[str]:
    return []


def is_builtin(name: str) -> int:
    return int(name in sys.builtin_module_names)


def create_builtin(spec: Any) -> ModuleType:
    return library_module(spec.name)


def exec_builtin(module: ModuleType) -> int:
    return 0


def is_frozen(name: str) -> bool:
    return embedded_code(name) is not None


def find_frozen(name: str, /, *, withdata: bool = False) -> tuple[None, bool, str] | None:
    return (None, is_frozen_package(name), name) if is_frozen(name) else None


def _frozen(name: str) -> tuple[CodeType, bool]:
    if (found := embedded_code(name)) is None:
        raise ImportError(f"No such frozen object named {name!r}", name=name)
    return found


def get_frozen_object(name: str, data: object = None, /) -> CodeType:
    return _frozen(name)[0]


def is_frozen_package(name: str) -> bool:
    return _frozen(name)[1]


def source_hash(key: int, source: bytes) -> bytes:
    import hashlib

    return hashlib.blake2b(source, digest_size=8, key=key.to_bytes(8, "little", signed=True)).digest()
