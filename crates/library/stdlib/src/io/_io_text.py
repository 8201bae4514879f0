"""Text over a binary stream. `TextBuffer` natively serves what needs nothing new from it."""

from __future__ import annotations

from _codecs import utf_8_decode
from _io import UnsupportedOperation

from _host_os import BinaryBuffer, TextBuffer
from _io_base import Detached, Wrapper, _TextIOBase, as_index, as_size, qualified_name
from _io_buffered import BufferedRandom, BufferedReader, BufferedWriter, gather_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LF, _CR, _CRLF = 1, 2, 4
_NEWLINES_SEEN = (None, "\n", "\r", ("\r", "\n"), "\r\n", ("\n", "\r\n"), ("\r", "\r\n"), ("\r", "\n", "\r\n"))
# Once a stream has begun, these encode ASCII as itself, with no state. The value says whether they are UTF-8.
_PLAIN_CODECS = {"utf-8": True, "utf-8-sig": True, "ascii": False, "iso8859-1": False, "cp1252": False}
_UNCHANGED: Any = object()
# A cookie of `tell()` is a byte offset, the decoder's flags there, and the characters to skip, 64 bits each.
_FIELD = (1 << 64) - 1


def is_utf8(encoding: str | None) -> bool:
    return encoding is None or encoding.lower() in ("utf-8", "utf8", "utf_8", "locale")


def check_text_options(function: str, encoding: object, errors: object, newline: object) -> None:
    for name, value in ("encoding", encoding), ("errors", errors), ("newline", newline):
        if value is not None and not isinstance(value, str):
            raise TypeError(f"{function}() argument {name!r} must be str or None, not {type(value).__name__}")
    if newline not in (None, "", "\n", "\r", "\r\n"):
        raise ValueError(f"illegal newline value: {newline}")


class _Utf8Decoder:
    """Spares the usual file the import of `codecs`."""

    def __init__(self, errors: str) -> None:
        self.errors = errors
        self.held = b""

    def decode(self, data: bytes, final: bool = False) -> str:
        data = self.held + data
        text, used = utf_8_decode(data, self.errors, final)
        self.held = data[used:]
        return text

    def getstate(self) -> tuple[bytes, int]:
        return self.held, 0

    def setstate(self, state: tuple[bytes, int]) -> None:
        self.held = state[0]

    def reset(self) -> None:
        self.held = b""


class IncrementalNewlineDecoder:
    """Wraps a decoder so that a CRLF is never split, and notes or translates the line endings."""

    __module__ = "_io"

    def __init__(self, decoder: Any, translate: bool, errors: str = "strict") -> None:
        self._decoder = decoder
        self._translate = translate
        self._holds_cr = False
        self._seen = 0

    def decode(self, input: Any, final: bool = False) -> str:
        text = input if self._decoder is None else self._decoder.decode(input, final)
        if not isinstance(text, str):
            raise TypeError(f"decoder should return a string result, not {type(text).__name__!r}")
        if self._holds_cr and (text or final):
            text, self._holds_cr = "\r" + text, False
        if "\r" not in text:
            self._seen |= "\n" in text
            return text
        if not final and text.endswith("\r"):
            text, self._holds_cr = text[:-1], True
        pairs = text.count("\r\n")
        self._seen |= (text.count("\n") > pairs and _LF) | (text.count("\r") > pairs and _CR) | (pairs and _CRLF)
        return text.replace("\r\n", "\n").replace("\r", "\n") if self._translate else text

    def getstate(self) -> tuple[bytes, int]:
        held, flags = (b"", 0) if self._decoder is None else self._decoder.getstate()
        return held, flags << 1 | self._holds_cr

    def setstate(self, state: tuple[bytes, int], /) -> None:
        if not isinstance(state, tuple):
            raise TypeError("state argument must be a tuple")
        held, flags = state
        self._holds_cr = bool(flags & 1)
        if self._decoder is not None:
            self._decoder.setstate((held, flags >> 1))

    def reset(self) -> None:
        self._seen, self._holds_cr = 0, False
        if self._decoder is not None:
            self._decoder.reset()

    @property
    def newlines(self) -> str | tuple[str, ...] | None:
        return _NEWLINES_SEEN[self._seen]


class TextIOWrapper(TextBuffer, Wrapper, _TextIOBase):
    """A text stream over a buffered binary one. Writes pass straight through to it."""

    __module__ = "_io"
    _CHUNK_SIZE = 8192
    _decoder: Any = None
    _encoder: Any = None
    _writable = _iterating = False
    # The decoder's flags before the queued text, and the bytes that it has been given since. Only `tell`
    # needs it, and a write discards the queued text only if it is there.
    _snapshot: tuple[int, bytes] | None = None

    def __init__(
        self,
        buffer: Any,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        line_buffering: bool = False,
        write_through: bool = False,
    ) -> None:
        check_text_options("TextIOWrapper", encoding, errors, newline)
        self._configure(buffer, encoding or "utf-8", errors or "strict", newline)
        self._inner = buffer
        self._line_buffering = bool(line_buffering)
        self._write_through = bool(write_through)
        self._seekable = buffer.seekable()
        self._read_some = getattr(buffer, "read1", None)

    def _configure(self, buffer: Any, encoding: str, errors: str, newline: str | None) -> None:
        codec = None
        if not is_utf8(encoding):
            import codecs

            codec = codecs.lookup(encoding)
            if not getattr(codec, "_is_text_encoding", True):
                raise LookupError(f"{encoding!r} is not a text encoding")
        self._encoding = "utf-8" if encoding == "locale" else encoding
        self._errors, self._newline = errors, newline
        self._decoder = self._encoder = None
        if buffer.readable():
            self._decoder = codec.incrementaldecoder(errors) if codec else _Utf8Decoder(errors)
            if newline in (None, "", "\r\n"):
                self._decoder = IncrementalNewlineDecoder(self._decoder, newline is None)
        self._gulps = codec is None and type(buffer) is BufferedReader
        is_plain = type(buffer) in (BufferedWriter, BufferedRandom) and isinstance(buffer, BinaryBuffer)
        # None unless text can go straight into the buffer's held write.
        self._plain_utf8 = _PLAIN_CODECS.get(codec.name if codec else "utf-8") if is_plain else None
        self._writable = buffer.writable()
        if self._writable and codec:
            self._encoder = codec.incrementalencoder(errors)
            self._restart_encoder(not buffer.seekable() or buffer.tell() == 0)
        self._end_lines_at("\n" if newline is None else newline)
        self._forget()

    def _restart_encoder(self, at_start: bool) -> None:
        """Only the start of a stream takes a byte order mark."""
        if self._encoder and at_start:
            self._encoder.reset()
        elif self._encoder:
            self._encoder.setstate(0)

    def _forget(self) -> None:
        self._clear()
        self._snapshot = None

    def reconfigure(
        self,
        *,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = _UNCHANGED,
        line_buffering: bool | None = None,
        write_through: bool | None = None,
    ) -> None:
        recodes = encoding is not None or errors is not None or newline is not _UNCHANGED
        newline = self._newline if newline is _UNCHANGED else newline
        check_text_options("reconfigure", encoding, errors, newline)
        if recodes and (self._queued() or (self._snapshot and self._snapshot[1])):
            raise UnsupportedOperation(
                "It is not possible to set the encoding or newline of stream after the first read"
            )
        self.flush()
        if recodes:
            errors = errors or ("strict" if encoding else self._errors)
            self._configure(self._inner, encoding or self._encoding, errors, newline)
        if line_buffering is not None:
            self._line_buffering = bool(as_index(line_buffering))
        if write_through is not None:
            self._write_through = bool(as_index(write_through))

    @property
    def buffer(self) -> Any:
        return None if isinstance(self._inner, Detached) else self._inner

    @property
    def encoding(self) -> str:
        return self._encoding

    @property
    def errors(self) -> str:
        return self._errors

    @property
    def line_buffering(self) -> bool:
        return self._line_buffering

    @property
    def write_through(self) -> bool:
        return self._write_through

    @property
    def newlines(self) -> Any:
        return self._decoder.newlines if self._decoder and not self._newline else None

    def readable(self) -> Any:
        return self._inner.readable()

    def writable(self) -> Any:
        return self._inner.writable()

    def detach(self) -> Any:
        return self._detach("underlying buffer has been detached")

    def flush(self) -> None:
        self._checkClosed()
        self._iterate_natively(False)
        self._iterating = False
        self._inner.flush()

    def _write(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self._inner.closed:
            raise ValueError("I/O operation on closed file.")
        if not self._writable:
            raise UnsupportedOperation("not writable")
        translated = text.replace("\n", self._newline) if self._newline else text
        if translated or self._encoder:
            encoder = self._encoder
            self._inner.write(encoder.encode(translated) if encoder else translated.encode("utf-8", self._errors))
            if self._plain_utf8 is not None and not self._line_buffering:
                self._write_past(self._inner, self._plain_utf8)
        if self._line_buffering and ("\n" in text or "\r" in text):
            self._inner.flush()
        if self._snapshot is not None:
            self._forget()
        if self._decoder:
            self._decoder.reset()
        return len(text)

    def writelines(self, lines: Any, /) -> None:
        # Lines that are all at hand make one call to the host, not one each.
        if type(self) is TextIOWrapper and type(lines) in (list, tuple) and set(map(type, lines)) == {str}:
            self.write("".join(lines))
        else:
            super().writelines(lines)

    def _require_readable(self) -> None:
        self._checkClosed()
        if not self._decoder:
            raise UnsupportedOperation("not readable")

    def _fill(self) -> bool:
        held, flags = self._decoder.getstate()
        data = (self._read_some or self._inner.read)(self._CHUNK_SIZE)
        if self._iterating and self._gulps:
            # The size of a chunk shows only in where a decoding error is raised, and ASCII raises none.
            self._gulps = self._inner._queued() == 0 or self._inner.peek().isascii()
            data += self._inner.read1() if self._gulps and self._inner._queued() else b""
        if not isinstance(data, (bytes, bytearray, memoryview)):
            method = "read1" if self._read_some else "read"
            raise TypeError(
                f"underlying {method}() should have returned a bytes-like object, not {type(data).__name__!r}"
            )
        self._load(self._decoder.decode(data, not data))
        if self._seekable and not self._iterating:
            self._snapshot = flags, held + data
        return bool(data or self._queued())

    def _read(self, size: int | None = -1, /) -> str:
        left = as_size(size)
        self._require_readable()
        if left < 0:
            data = self._inner.read()
            if data is None:
                raise BlockingIOError("Read returned None.")
            rest: str = self._decoder.decode(data, True)
            queued = self._take(-1)
            self._forget()
            return queued + rest if queued else rest
        pieces = []
        while left and (self._queued() or self._fill()):
            if piece := self._take(left):
                pieces.append(piece)
                left -= len(piece)
        return "".join(pieces)

    def _readline(self, size: int = -1, /) -> str:
        limit = as_index(size)
        self._require_readable()
        return "".join(gather_line(self, limit))

    def _next(self) -> str:
        self._iterating = True
        line = self.readline()
        if not isinstance(line, str):
            raise OSError(f"readline() should have returned a str object, not {type(line).__name__!r}")
        self._iterating = bool(line)
        self._snapshot = self._snapshot if line else None
        self._iterate_natively(self._iterating and type(self) is TextIOWrapper)
        return line

    def _require_seekable(self) -> None:
        self._checkClosed()
        if not self._inner.seekable():
            raise UnsupportedOperation("underlying stream is not seekable")

    def tell(self) -> int:
        self._require_seekable()
        if self._iterating:
            raise OSError("telling position disabled by next() call")
        self.flush()
        position: int = self._inner.tell()
        if self._snapshot is None:
            return position
        flags, data = self._snapshot
        saved = self._decoder.getstate()
        try:
            return self._cookie(position - len(data), flags, data, self._taken())
        finally:
            self._decoder.setstate(saved)

    def _cookie(self, start: int, flags: int, data: bytes, taken: str) -> int:
        """Find the last offset in `data` at or before the end of `taken` where the decoder holds no bytes."""

        def characters_in(length: int) -> int:
            self._decoder.setstate((b"", flags))
            return len(self._decoder.decode(data[:length])) if length else 0

        wanted = len(taken)
        length = len(taken.encode("utf-8", "surrogatepass"))
        if length > len(data) or characters_in(length) != wanted or self._decoder.getstate()[1] != flags:
            low, length = 0, len(data)
            while low < length:
                middle = (low + length) // 2
                low, length = (middle + 1, length) if characters_in(middle) < wanted else (low, middle)
        while True:
            decoded = characters_in(length)
            held, flags_there = self._decoder.getstate()
            if decoded <= wanted and not held:
                return int(start + length | flags_there << 64 | wanted - decoded << 128)
            length = max(0, length - (len(held) or 1))

    def seek(self, cookie: int, whence: int = 0, /) -> int:
        self._require_seekable()
        if as_index(whence) not in (0, 1, 2):
            raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")
        if whence and cookie != 0:
            raise UnsupportedOperation(f"can't do nonzero {'cur' if whence == 1 else 'end'}-relative seeks")
        if whence == 1:
            cookie = self.tell()
        if cookie < 0:
            raise ValueError(f"negative seek position {cookie!r}")
        self.flush()
        cookie = self._inner.seek(0, 2) if whence == 2 else int(cookie)
        flags, skip = cookie >> 64 & _FIELD, cookie >> 128
        self._inner.seek(cookie & _FIELD)
        self._forget()
        if self._decoder and (cookie == 0 or whence == 2):
            self._decoder.reset()
        elif self._decoder:
            self._decoder.setstate((b"", flags))
        if self._decoder and whence != 2:
            self._snapshot = flags, b""
        if skip and len(self._read(skip)) < skip:
            raise OSError("can't restore logical file position")
        self._restart_encoder(cookie == 0)
        return cookie

    def truncate(self, size: int | None = None, /) -> Any:
        self.flush()
        return self._inner.truncate(size)

    def __repr__(self) -> str:
        fields = ""
        for name in "name", "mode", "encoding":
            try:
                fields += f" {name}={getattr(self, name)!r}"
            except AttributeError, ValueError:
                continue
        return f"<{qualified_name(self)}{fields}>"
