"""The East Asian codecs. The library's modules for them need an extension of CPython's, so these stand in."""

import _codecs
import codecs
from encodings.aliases import aliases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_native: Any = _codecs


def search(name: str) -> codecs.CodecInfo | None:
    name = aliases.get(name, name)
    if name == "hz" or name.startswith("iso2022_"):
        from _codec_shifting import SETS, codec

        return codec(name) if name in SETS else None
    if not _native._has_multibyte(name):
        return None

    def encode(input: str, errors: str = "strict") -> Any:
        return _native._multibyte_encode(name, input, errors)

    def decode(input: Any, errors: str = "strict", final: bool = True) -> Any:
        return _native._multibyte_decode(name, input, errors, final)

    class IncrementalEncoder(codecs.IncrementalEncoder):
        def encode(self, input: str, final: bool = False) -> Any:
            return encode(input, self.errors)[0]

    class IncrementalDecoder(codecs.BufferedIncrementalDecoder):
        def _buffer_decode(self, input: Any, errors: str, final: bool) -> Any:
            return decode(input, errors, final)

    class StreamWriter(codecs.StreamWriter):
        def encode(self, input: str, errors: str = "strict") -> Any:
            return encode(input, errors)

    class StreamReader(codecs.StreamReader):
        def decode(self, input: Any, errors: str = "strict") -> Any:
            return decode(input, errors, False)

    return codecs.CodecInfo(encode, decode, StreamReader, StreamWriter, IncrementalEncoder, IncrementalDecoder, name)
