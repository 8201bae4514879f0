"""The classes and constants beneath `lzma`."""

import _compression_base as _base

_native = _base.native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self
del TYPE_CHECKING

FORMAT_AUTO, FORMAT_XZ, FORMAT_ALONE, FORMAT_RAW = range(4)
CHECK_NONE, CHECK_CRC32, CHECK_CRC64, CHECK_SHA256, CHECK_ID_MAX, CHECK_UNKNOWN = 0, 1, 4, 10, 15, 16
FILTER_LZMA1, FILTER_LZMA2 = 0x4000000000000001, 0x21
FILTER_DELTA, FILTER_X86, FILTER_POWERPC, FILTER_IA64, FILTER_ARM, FILTER_ARMTHUMB, FILTER_SPARC = range(3, 10)
MF_HC3, MF_HC4, MF_BT2, MF_BT3, MF_BT4 = 0x03, 0x04, 0x12, 0x13, 0x14
MODE_FAST, MODE_NORMAL = 1, 2
PRESET_DEFAULT, PRESET_EXTREME = 6, 1 << 31

_OPTIONS = "dict_size", "lc", "lp", "pb", "mode", "nice_len", "mf", "depth"
_MESSAGES = {
    "Format": "Input format not supported by decoder",
    "Corrupt": "Corrupt input data",
    "Checksum": "Unsupported integrity check",
    "Options": "Invalid or unsupported options",
    "MemoryLimit": "Memory usage limit exceeded",
}


class LZMAError(Exception):
    """Data or options that are not valid."""


def _error(kind: str) -> Exception:
    return LZMAError(_MESSAGES[kind])


def _unsigned(value: object, bits: int = 32) -> int:
    if not isinstance(value, int):
        raise TypeError("an integer is required")
    if value < 0:
        raise ValueError("Cannot convert negative int")
    if value >> bits:
        raise OverflowError(f"Value too large for uint{bits}_t type")
    return value


def _preset(preset: object) -> dict[str, int] | None:
    number = _unsigned(preset)
    if (level := number & ~PRESET_EXTREME) > 9:
        return None
    options = dict(zip(_OPTIONS, _native.lzma_preset(level)))
    if number & PRESET_EXTREME:
        options.update(mode=MODE_NORMAL, mf=MF_BT4, nice_len=273, depth=512)
    return options


def _filter(spec: Any) -> tuple[int, ...]:
    """The id, and then every option."""
    if not hasattr(spec, "keys"):
        raise TypeError("Filter specifier must be a dict or dict-like object")
    given = dict(spec)
    if "id" not in given:
        raise ValueError('Filter specifier must have an "id" entry')
    if (filter_id := _unsigned(given.pop("id"), 64)) in (FILTER_LZMA1, FILTER_LZMA2):
        kind, options = "LZMA", _preset(preset := given.pop("preset", PRESET_DEFAULT))
        if options is None:
            raise LZMAError(f"Invalid compression preset: {preset}")
    elif FILTER_DELTA <= filter_id <= FILTER_SPARC:
        kind, options = ("delta", {"dist": 1}) if filter_id == FILTER_DELTA else ("BCJ", {"start_offset": 0})
    else:
        raise ValueError(f"Invalid filter ID: {filter_id}")
    if not all(name in options and isinstance(value, int) and not value >> 32 for name, value in given.items()):
        raise ValueError(f"Invalid filter specifier for {kind} filter")
    return filter_id, *(options | given).values()


def _chain(filters: Any) -> tuple[tuple[int, ...], ...]:
    if hasattr(filters, "keys"):
        raise TypeError(f"{type(filters).__name__} is not a sequence")
    if len(filters) > 4:
        raise ValueError("Too many filters - liblzma supports a maximum of 4")
    return tuple(_filter(spec) for spec in filters)


class LZMACompressor(_base.Compressor):
    """Compresses data a piece at a time."""

    __slots__ = ()
    _error = staticmethod(_error)

    def __new__(cls, format: int = FORMAT_XZ, check: int = -1, preset: Any = None, filters: Any = None) -> Self:
        self = super().__new__(cls)
        format, check = _base.c_int(format), _base.c_int(check)
        if format != FORMAT_XZ and check not in (-1, CHECK_NONE):
            raise LZMAError("Integrity checks are only supported by FORMAT_XZ")
        if preset is not None and filters is not None:
            raise ValueError("Cannot specify both preset and filter chain")
        if (options := _preset(PRESET_DEFAULT if preset is None else preset)) is None:
            raise _error("Options")
        if format not in (FORMAT_XZ, FORMAT_ALONE, FORMAT_RAW):
            raise ValueError(f"Invalid container format: {format}")
        if filters is None and format == FORMAT_RAW:
            raise ValueError("Must specify filters for FORMAT_RAW")
        usual = {"id": FILTER_LZMA2 if format == FORMAT_XZ else FILTER_LZMA1, **options}
        chain = _chain([usual] if filters is None else filters)
        if format == FORMAT_ALONE and [fields[0] for fields in chain] != [FILTER_LZMA1]:
            raise ValueError("Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter")
        self._stream = self._call(_native.lzma_compressor, format, CHECK_CRC64 if check == -1 else check, chain)
        return self


class LZMADecompressor(_base.Decompressor):
    """Decompresses one stream, a piece at a time."""

    __slots__ = ()
    _error = staticmethod(_error)
    _ENDED = "Already at end of stream"

    def __new__(cls, format: int = FORMAT_AUTO, memlimit: int | None = None, filters: Any = None) -> Self:
        self = super().__new__(cls)
        is_raw = _base.c_int(format) == FORMAT_RAW
        if is_raw and memlimit is not None:
            raise ValueError("Cannot specify memory limit with FORMAT_RAW")
        limit = -1 if memlimit is None else min(_unsigned(memlimit, 64), 1 << 62)
        if is_raw != (filters is not None):
            problem = "Must specify filters for" if is_raw else "Cannot specify filters except with"
            raise ValueError(f"{problem} FORMAT_RAW")
        self._stream = self._call(_native.lzma_decompressor, format, limit, _chain(filters) if is_raw else ())
        return self

    @property
    def check(self) -> Any:
        """The kind of checksum that the stream has."""
        return CHECK_UNKNOWN if self._stream.check is None else self._stream.check


def is_check_supported(check_id: int, /) -> bool:
    """Return whether this kind of checksum can be used."""
    return _base.c_int(check_id) in (CHECK_NONE, CHECK_CRC32, CHECK_CRC64, CHECK_SHA256)


def _lzma2_dictionary(code: int) -> int:
    return min((2 | code & 1) << code // 2 + 11, 0xFFFFFFFF)


def _encode_filter_properties(spec: Any, /) -> bytes:
    filter_id, first, *rest = _filter(spec)
    if filter_id == FILTER_LZMA1:
        lc, lp, pb, *_ = rest
        return bytes([(pb * 5 + lp) * 9 + lc]) + first.to_bytes(4, "little")
    if filter_id == FILTER_DELTA and not 1 <= first <= 256:
        raise _error("Options")
    if filter_id == FILTER_LZMA2:
        return bytes([next(code for code in range(41) if _lzma2_dictionary(code) >= first)])
    return bytes([first - 1]) if filter_id == FILTER_DELTA else first.to_bytes(4 if first else 0, "little")


def _decode_filter_properties(filter_id: int, encoded_props: bytes, /) -> dict[str, int]:
    spec = {"id": _unsigned(filter_id, 64)}
    match filter_id, list(memoryview(encoded_props).tobytes()):
        case 0x4000000000000001, [code, *size] if len(size) == 4 and code < 225 and code % 9 + code // 9 % 5 <= 4:
            spec.update(lc=code % 9, lp=code // 9 % 5, pb=code // 45, dict_size=int.from_bytes(size, "little"))
        case 0x21, [code] if code <= 40:
            spec["dict_size"] = _lzma2_dictionary(code)
        case 3, [distance]:
            spec["dist"] = distance + 1
        case _, offset if FILTER_X86 <= filter_id <= FILTER_SPARC and len(offset) in (0, 4):
            if any(offset):
                spec["start_offset"] = int.from_bytes(offset, "little")
        case _:
            raise _error("Options")
    return spec
