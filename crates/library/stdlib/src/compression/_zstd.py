"""The classes and constants beneath `compression.zstd`."""

from _compression_base import END, Decompressor, Stream, c_int, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer
    from typing import Any, Self

# The release whose interface this follows.
zstd_version, zstd_version_number = "1.5.7", 10507
ZSTD_CLEVEL_DEFAULT, ZSTD_DStreamOutSize = 3, 1 << 17

_LEVEL, _WINDOW_LOG, _CONTENT_SIZE, _CHECKSUM, _DICTIONARY_ID = 100, 101, 200, 201, 202
# For each parameter, its name in libzstd and its bounds.
_COMPRESSING = {
    _LEVEL: ("compressionLevel", -131072, 22),
    _WINDOW_LOG: ("windowLog", 10, 31),
    102: ("hashLog", 6, 30),
    103: ("chainLog", 6, 30),
    104: ("searchLog", 1, 30),
    105: ("minMatch", 3, 7),
    106: ("targetLength", 0, 131072),
    107: ("strategy", 1, 9),
    160: ("enableLongDistanceMatching", 0, 2),
    161: ("ldmHashLog", 6, 30),
    162: ("ldmMinMatch", 4, 4096),
    163: ("ldmBucketSizeLog", 1, 8),
    164: ("ldmHashRateLog", 0, 25),
    _CONTENT_SIZE: ("contentSizeFlag", 0, 1),
    _CHECKSUM: ("checksumFlag", 0, 1),
    _DICTIONARY_ID: ("dictIDFlag", 0, 1),
    400: ("nbWorkers", 0, 256),
    401: ("jobSize", 0, 1 << 30),
    402: ("overlapLog", 0, 9),
}
ZSTD_d_windowLogMax = 100
_PARAMETERS = {"compression": _COMPRESSING, "decompression": {ZSTD_d_windowLogMax: ("windowLogMax", 10, 31)}}
_STRATEGIES = "fast", "dfast", "greedy", "lazy", "lazy2", "btlazy2", "btopt", "btultra", "btultra2"
globals().update({f"ZSTD_c_{name}": key for key, (name, _, _) in _COMPRESSING.items()})
globals().update({f"ZSTD_{name}": code for code, name in enumerate(_STRATEGIES, 1)})

_MESSAGES = {
    "Format": "Unknown frame descriptor",
    "Corrupt": "Data corruption detected",
    "Checksum": "Restored data doesn't match checksum",
    "MemoryLimit": "Frame requires too much memory for decoding",
    "Dictionary": "Dictionary mismatch",
}
_DIGESTED, _UNDIGESTED, _PREFIX = range(3)
_SMALLEST_DICTIONARY = 256
_parameter_types: dict[str, Any] = {}


class ZstdError(Exception):
    """Data or options that are not valid."""

    __module__ = "compression.zstd"


class ZstdDict:
    """Content that compressed data can refer to."""

    __module__ = "compression.zstd"
    __slots__ = "_content", "_id"
    _content: bytes
    _id: int

    def __new__(cls, dict_content: Buffer, /, *, is_raw: bool = False) -> Self:
        self = super().__new__(cls)
        self._content = content = memoryview(dict_content).tobytes()
        if len(content) < 8:
            raise ValueError("Zstandard dictionary content too short (must have at least eight bytes)")
        self._id = int.from_bytes(content[4:8], "little") if content.startswith(b"\x37\xa4\x30\xec") else 0
        if not is_raw and not self._id:
            raise ValueError("invalid Zstandard dictionary")
        return self

    dict_content = property(lambda self: self._content)
    dict_id = property(lambda self: self._id)
    as_digested_dict = property(lambda self: (self, _DIGESTED))
    as_undigested_dict = property(lambda self: (self, _UNDIGESTED))
    as_prefix = property(lambda self: (self, _PREFIX))
    __reduce__ = Stream.__reduce__

    def __len__(self) -> int:
        return len(self._content)

    def __repr__(self) -> str:
        return f"<ZstdDict dict_id={self._id} dict_size={len(self)}>"


def _dictionary(given: object) -> tuple[bytes, int]:
    """Its content, and how it is to be used."""
    match given:
        case None:
            return b"", _UNDIGESTED
        case ZstdDict():
            return given.dict_content, _UNDIGESTED
        case tuple((ZstdDict() as dictionary, int(use))) if _DIGESTED <= c_int(use) <= _PREFIX:
            return dictionary.dict_content, use
    raise TypeError("zstd_dict argument should be a ZstdDict object.")


def _level(level: object) -> int:
    if not isinstance(level, int):
        raise TypeError("invalid type for level, expected int")
    _, lowest, highest = _COMPRESSING[_LEVEL]
    if not lowest <= level <= highest:
        shown = f" {level}" if -(1 << 31) <= level < 1 << 31 else ""
        raise ValueError(f"illegal compression level{shown}; the valid range is [{lowest}, {highest}]")
    return level


def _options(options: object, doing: str, other: str) -> dict[int, int]:
    if not isinstance(options, dict | None):
        raise TypeError(f"invalid type for options, expected dict, got {type(options).__name__}")
    checked = {}
    for key, value in (options or {}).items():
        if isinstance(key, _parameter_types.get(other, ())):
            raise TypeError(f"{doing} options dictionary key must not be a {other.title()}Parameter attribute")
        key, value = c_int(key), c_int(value)
        lowest, highest = get_param_bounds(key, doing == "compression")
        if (doing, key) == ("compression", _LEVEL):
            _level(value)
        elif value and not lowest <= value <= highest:
            raise ValueError(
                f"{doing} parameter '{_parameter_types[doing](key).name}' received an illegal value {value}; "
                f"the valid range is [{lowest}, {highest}]"
            )
        checked[key] = value
    return checked


class ZstdCompressor(Stream):
    """Compresses data a piece at a time, into any number of frames."""

    __module__ = "compression.zstd"
    __slots__ = "_dictionary", "_last_mode", "_options", "_pledged", "_size", "_use"
    _dictionary: bytes
    _options: dict[int, int]
    _use: int
    CONTINUE, FLUSH_BLOCK, FLUSH_FRAME = range(3)
    last_mode = property(lambda self: self._last_mode)

    def __new__(cls, level: int | None = None, options: Any = None, zstd_dict: Any = None) -> Self:
        self = super().__new__(cls)
        if level is not None and options is not None:
            raise TypeError("Only one of level or options should be used.")
        self._options = _options(options, "compression", "decompression") if level is None else {_LEVEL: _level(level)}
        self._dictionary, self._use = _dictionary(zstd_dict)
        self._end_frame()
        if self._use == _DIGESTED:
            self._open()
        return self

    @staticmethod
    def _error(kind: str) -> Exception:
        return ZstdError("Failed to create a ZSTD_CDict instance from Zstandard dictionary content.")

    def _end_frame(self) -> None:
        self._stream, self._last_mode, self._size = None, END, 0
        self._pledged: int | None = None

    def _open(self) -> Any:
        option = self._options.get
        level, window_log = option(_LEVEL) or ZSTD_CLEVEL_DEFAULT, option(_WINDOW_LOG) or 31
        size = self._pledged if option(_CONTENT_SIZE, 1) else None
        flags = option(_CHECKSUM, 0), option(_DICTIONARY_ID, 1)
        return self._call(native.zstd_compressor, self._dictionary, level, window_log, size, *flags)

    def compress(self, data: Buffer, mode: int = CONTINUE) -> Any:
        """Take more data, and return the output that is ready."""
        size = memoryview(data).nbytes
        if (mode := c_int(mode)) not in range(3):
            raise ValueError(
                "mode argument wrong value, it should be one of "
                "ZstdCompressor.CONTINUE, ZstdCompressor.FLUSH_BLOCK, ZstdCompressor.FLUSH_FRAME."
            )
        if self._stream is None:
            self._pledged = size if mode == END else self._pledged
            self._stream = self._open()
            self._dictionary = b"" if self._use == _PREFIX else self._dictionary
        stream, self._last_mode = self._stream, mode
        self._size += size
        is_wrong = self._pledged is not None and (
            self._size > self._pledged or mode == END and self._size < self._pledged
        )
        if is_wrong or mode == END:
            self._end_frame()
        if is_wrong:
            raise ZstdError("Unable to compress Zstandard data: Src size is incorrect")
        return stream.write(data, mode)

    def flush(self, mode: int = FLUSH_FRAME) -> Any:
        """End the block or the frame, and return the rest of the output."""
        if c_int(mode) not in (self.FLUSH_BLOCK, self.FLUSH_FRAME):
            raise ValueError(
                "mode argument wrong value, it should be ZstdCompressor.FLUSH_FRAME or ZstdCompressor.FLUSH_BLOCK."
            )
        return self.compress(b"", mode)

    def set_pledged_input_size(self, size: int | None, /) -> None:
        """Say how much data the next frame will have, for its header."""
        if size is not None and not 0 <= size < (1 << 64) - 2:
            raise ValueError(f"size argument should be a positive int less than {(1 << 64) - 2}")
        if self._last_mode != END:
            raise ValueError("set_pledged_input_size() method must be called when last_mode == FLUSH_FRAME")
        self._pledged = size


class ZstdDecompressor(Decompressor):
    """Decompresses one frame, a piece at a time."""

    __module__ = "compression.zstd"
    __slots__ = ()
    _ENDED = "Already at the end of a Zstandard frame."

    def __new__(cls, zstd_dict: Any = None, options: Any = None) -> Self:
        self = super().__new__(cls)
        dictionary, _ = _dictionary(zstd_dict)
        window_log = _options(options, "decompression", "compression").get(ZSTD_d_windowLogMax) or 27
        try:
            self._stream = native.zstd_decompressor(dictionary, window_log)
        except native.Failure:
            raise ZstdError("Failed to create a ZSTD_DDict instance from Zstandard dictionary content.") from None
        return self

    @staticmethod
    def _error(kind: str) -> Exception:
        return ZstdError(f"Unable to decompress Zstandard data: {_MESSAGES[kind]}")


def set_parameter_types(c_parameter_type: type, d_parameter_type: type) -> None:
    if not isinstance(c_parameter_type, type) or not isinstance(d_parameter_type, type):
        raise TypeError("set_parameter_types() arguments must be types")
    _parameter_types.update(compression=c_parameter_type, decompression=d_parameter_type)


def get_param_bounds(parameter: int, is_compress: bool) -> tuple[int, int]:
    doing = "compression" if is_compress else "decompression"
    if parameter not in _PARAMETERS[doing]:
        raise ValueError(f"invalid {doing} parameter 'unknown parameter (key {parameter})'")
    return _PARAMETERS[doing][parameter][1:]


def get_frame_info(frame_buffer: Buffer) -> Any:
    if (header := native.zstd_header(frame_buffer)) is None:
        raise ZstdError(
            "Error when getting information from the header of a Zstandard frame. Ensure the frame_buffer argument "
            "starts from the beginning of a frame, and its length is not less than the frame header (6~18 bytes)."
        )
    return header


def get_frame_size(frame_buffer: Buffer) -> Any:
    """Return the length of the frame that the data starts with."""
    if (size := native.zstd_frame_len(frame_buffer)) is None:
        raise ZstdError(
            "Error when finding the compressed size of a Zstandard frame. Ensure the frame_buffer argument starts "
            "from the beginning of a frame, and its length is not less than this complete frame."
        )
    return size


def _check_samples(samples: object, sizes: object, dict_size: int) -> None:
    if not isinstance(samples, bytes) or not isinstance(sizes, tuple):
        raise TypeError("the samples must be bytes, and their sizes a tuple")
    if c_int(dict_size, 64) <= 0:
        raise ValueError("dict_size argument should be positive number.")
    if not all(isinstance(size, int) for size in sizes):
        raise TypeError("the sizes of the samples must be integers")
    if min(sizes, default=0) < 0 or sum(sizes) != len(samples):
        raise ValueError("The samples size tuple doesn't match the concatenation's size.")
    if dict_size < _SMALLEST_DICTIONARY:
        raise ZstdError("Unable to train the Zstandard dictionary: Destination buffer is too small")


def finalize_dict(content: bytes, samples: bytes, sizes: tuple[int, ...], dict_size: int, level: int, /) -> Any:
    from zlib import crc32

    if not isinstance(content, bytes):
        raise TypeError(f"finalize_dict() argument 1 must be bytes, not {type(content).__name__}")
    c_int(level)
    _check_samples(samples, sizes, dict_size)
    try:
        # Lower numbers are reserved.
        return native.zstd_finalize(content, (1 << 15) + (crc32(content) >> 2), dict_size)
    except native.Failure:
        raise ZstdError("Unable to finalize the Zstandard dictionary: Dictionary is corrupted") from None


def train_dict(samples: bytes, sizes: tuple[int, ...], dict_size: int, /) -> Any:
    _check_samples(samples, sizes, dict_size)
    return finalize_dict(native.zstd_train(samples, dict_size), samples, sizes, dict_size, 0)
