"""The codecs that shift between character sets: the ISO 2022 family, and HZ.

Each set of two bytes is read through the EUC codec that has it, where its bytes have their high bit set.
"""

import codecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # What is designated to G0, G1 and G2, and whether G1 is shifted in.
    State = list[int]

ESC, SHIFT_OUT, SHIFT_IN = 0x1B, 0x0E, 0x0F
ILLEGAL, INCOMPLETE = "illegal multibyte sequence", "incomplete multibyte sequence"
# A set is known by the last byte of its escape sequence, with the high bit if its codes have two bytes.
ASCII, ROMAN, KATAKANA, LATIN, GREEK = b"BJIAF"
JIS_1978, GB, JIS, KOREAN, JIS_EXTRA, JIS_2000, JIS_PLANE_2, JIS_2004 = (0x80 | mark for mark in b"@ABCDOPQ")
# The EUC codec, and what precedes a code in it.
WIDE_SETS = {
    JIS_1978: ("euc_jp", b""),
    JIS: ("euc_jp", b""),
    JIS_EXTRA: ("euc_jp", b"\x8f"),
    GB: ("gb2312", b""),
    KOREAN: ("cp949", b""),
    JIS_2000: ("euc_jisx0213", b""),
    JIS_2004: ("euc_jis_2004", b""),
    JIS_PLANE_2: ("euc_jis_2004", b"\x8f"),
}
# The sets of each codec, in the order in which an encoder tries them.
SETS = {
    "hz": [GB],
    "iso2022_kr": [KOREAN],
    "iso2022_jp": [JIS, ROMAN, JIS_1978],
    "iso2022_jp_1": [JIS, JIS_EXTRA, ROMAN, JIS_1978],
    "iso2022_jp_2": [JIS, JIS_EXTRA, KOREAN, GB, ROMAN, JIS_1978, LATIN, GREEK],
    "iso2022_jp_3": [JIS, JIS_2000, JIS_PLANE_2],
    "iso2022_jp_2004": [JIS, JIS_2004, JIS_PLANE_2],
    "iso2022_jp_ext": [JIS, JIS_EXTRA, ROMAN, KATAKANA, JIS_1978],
}
NARROW_SETS = {
    ROMAN: {byte: chr(byte) for byte in range(0x20, 0x80)} | {0x5C: "¥", 0x7E: "‾"},
    KATAKANA: {byte: chr(0xFF40 + byte) for byte in range(0x21, 0x60)},
}
HIGH_BIT = bytes(byte ^ 0x80 for byte in range(256))


class Fault(Exception):
    """Its arguments are a number of bytes or characters, and a reason."""


def is_in_plane_2(code: bytes) -> bool:
    """The EUC codecs of JIS X 0213 fill the other rows of that plane from JIS X 0212."""
    return code[0] - 0x20 in (1, 3, 4, 5, 8, 12, 13, 14, 15) or code[0] >= 0x6E


def character(charset: int, code: bytes) -> str:
    if charset in NARROW_SETS:
        return NARROW_SETS[charset].get(code[0], "")
    if charset not in WIDE_SETS or not 0x20 < min(code) <= max(code) < 0x7F:
        return ""
    if charset == JIS_PLANE_2 and not is_in_plane_2(code):
        return ""
    euc, prefix = WIDE_SETS[charset]
    text = (prefix + code.translate(HIGH_BIT)).decode(euc, "replace")
    return "" if "\ufffd" in text else text


def code_in(charset: int, text: str) -> bytes:
    if charset in NARROW_SETS:
        return bytes(byte for byte, it in NARROW_SETS[charset].items() if it == text)
    euc, prefix = WIDE_SETS.get(charset, ("ascii", b""))
    code = text.encode(euc, "ignore")
    is_there = len(code) == len(prefix) + 2 and code.startswith(prefix) and min(code[-2:]) > 0xA0
    code = code[-2:].translate(HIGH_BIT)
    return code if is_there and character(charset, code) == text else b""


class Iso2022:
    """Reads or writes one step at a time. A step that fails changes nothing."""

    def __init__(self, name: str) -> None:
        self.name, self.sets = name, SETS[name]
        self.state = [ASCII, ASCII, ASCII, 0]
        self.codes: dict[str, tuple[int, bytes]] = {}

    def read(self, data: bytes, at: int) -> tuple[str, int]:
        """The text that the next bytes stand for, and how many they are."""
        byte = data[at]
        if byte == ESC:
            return self.read_escape(data[at : at + 16])
        if self.name == "iso2022_kr" and byte in (SHIFT_OUT, SHIFT_IN, 0x0A):
            self.state[3] = byte == SHIFT_OUT
            return "\n" * (byte == 0x0A), 1
        charset = self.state[self.state[3]]
        return (chr(byte), 1) if byte < 0x20 else self.read_code(charset, data, at)

    def read_code(self, charset: int, data: bytes, at: int) -> tuple[str, int]:
        if data[at] >= 0x80:
            raise Fault(1, ILLEGAL)
        if charset == ASCII:
            return chr(data[at]), 1
        width = 1 + (charset >> 7)
        if len(code := data[at : at + width]) < width:
            raise Fault(len(code), INCOMPLETE)
        if not (text := character(charset, code)):
            raise Fault(1 if self.name == "hz" else width, ILLEGAL)
        return text, width

    def read_escape(self, data: bytes) -> tuple[str, int]:
        if data[1:2] == b"N" and LATIN in self.sets and len(data) > 2:
            codec = {LATIN: "latin-1", GREEK: "iso8859-7"}.get(self.state[2])
            text = (data[2:3].translate(HIGH_BIT) if codec else data[2:3]).decode(codec or "ascii", "ignore")
            if not text:
                raise Fault(3, ILLEGAL)
            return text, 3
        length = next((at + 1 for at, byte in enumerate(data) if 0x40 <= byte <= 0x5A), 0)
        if len(data) > 1 and data[1] not in b"()$.&":
            # Another kind of sequence, such as a terminal's, passes as text.
            return data[: length or None].decode("latin-1"), length or len(data)
        if not length:
            raise Fault(*((len(data), INCOMPLETE) if len(data) < 16 else (1, ILLEGAL)))
        middle, mark = data[1 : length - 1], data[length - 1]
        if (middle, mark) == (b"&", 0x40) and JIS in self.sets:
            return "", length
        place = {b"(": 0, b"$": 0, b"$(": 0, b")": 1, b"$)": 1, b".": 2 if LATIN in self.sets else None}.get(middle)
        charset = mark | 0x80 * middle.startswith(b"$")
        if place is None or charset not in (ASCII, *self.sets):
            raise Fault(length, ILLEGAL)
        self.state[place] = charset
        return "", length

    def find(self, text: str) -> tuple[int, bytes]:
        if text not in self.codes:
            found = ((charset, code) for charset in self.sets if (code := code_in(charset, text)))
            self.codes[text] = next(found, (ASCII, text.encode() if text.isascii() else b""))
        return self.codes[text]

    def write(self, text: str, at: int) -> tuple[bytes, int]:
        """The bytes for the next characters, and how many those are."""
        if text[at] < "\x80":
            return self.shift(ASCII) + self.escaped(text[at].encode()), 1
        # JIS X 0213 has codes for some letters with their marks.
        may_pair = JIS_PLANE_2 in self.sets and text[at + 1 : at + 2] in (
            "\u02e5",
            "\u02e9",
            "\u0300",
            "\u0301",
            "\u309a",
        )
        for length in (2, 1) if may_pair else (1,):
            charset, code = self.find(text[at : at + length])
            if code:
                return self.shift(charset) + code, length
        raise Fault(1, ILLEGAL)

    def escaped(self, plain: bytes) -> bytes:
        return plain

    def shift(self, charset: int) -> bytes:
        """What makes it the set in use."""
        state, out = self.state, b""
        place = int(self.name == "iso2022_kr" and charset != ASCII)
        if state[place] != charset:
            middle = b"$)" if place else b"(" if charset < 0x80 else b"$" if charset == JIS else b"$("
            state[place], out = charset, bytes([ESC, *middle, charset & 0x7F])
        if state[3] != place:
            state[3], out = place, out + bytes([SHIFT_OUT if place else SHIFT_IN])
        return out


class Hz(Iso2022):
    def read(self, data: bytes, at: int) -> tuple[str, int]:
        if data[at] != ord("~"):
            return self.read_code(self.state[0], data, at)
        if not (sign := data[at + 1 : at + 2]):
            raise Fault(1, INCOMPLETE)
        if sign not in ((b"~", b"\n", b"{") if self.state[0] == ASCII else (b"}",)):
            raise Fault(1, ILLEGAL)
        self.state[0] = GB if sign == b"{" else ASCII
        return "~" * (sign == b"~"), 2

    def escaped(self, plain: bytes) -> bytes:
        return plain.replace(b"~", b"~~")

    def shift(self, charset: int) -> bytes:
        before, self.state[0] = self.state[0], charset
        return b"" if before == charset else b"~}" if charset == ASCII else b"~{"


def recover(errors: str, error: UnicodeError, length: int) -> tuple[Any, int]:
    """What the handler puts in place of an error, and where to go on."""
    replacement, position = codecs.lookup_error(errors)(error)
    if not -length <= position <= length:
        raise IndexError(f"position {position} from error handler out of bounds")
    return replacement, position + length if position < 0 else position


def encode(machine: Iso2022, text: str, errors: str, final: bool) -> bytes:
    out, at = bytearray(), 0
    while at < len(text):
        try:
            code, length = machine.write(text, at)
        except Fault:
            length = 0
        if not length:
            code, at = recover(errors, UnicodeEncodeError(machine.name, text, at, at + 1, ILLEGAL), len(text))
        out += encode(machine, code, "strict", False) if isinstance(code, str) else code
        at += length
    return bytes(out + machine.shift(ASCII) if final else out)


def decode(machine: Iso2022, data: bytes, errors: str, final: bool) -> tuple[str, int]:
    out, at = [], 0
    while at < len(data):
        try:
            text, length = machine.read(data, at)
            reason = None
        except Fault as fault:
            length, reason = fault.args
        if reason is None:
            at += length
        elif reason is INCOMPLETE and not final:
            break
        else:
            text, at = recover(errors, UnicodeDecodeError(machine.name, data, at, at + length, reason), len(data))
        out.append(text)
    return "".join(out), at


class Shifting:
    """What the incremental and stream classes of a codec share."""

    name: str
    errors: str

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.start()

    def start(self) -> None:
        self.machine = (Hz if self.name == "hz" else Iso2022)(self.name)

    def shift_state(self) -> int:
        """It is 0 at the start."""
        return int.from_bytes(self.machine.state) ^ int.from_bytes(b"BBB\0")

    def set_shift_state(self, state: int) -> None:
        self.machine.state = list((state ^ int.from_bytes(b"BBB\0")).to_bytes(4))


class IncrementalEncoder(Shifting, codecs.IncrementalEncoder):
    reset, getstate = Shifting.start, Shifting.shift_state

    def encode(self, input: str, final: bool = False) -> bytes:
        return encode(self.machine, input if isinstance(input, str) else str(input), self.errors, final)

    def setstate(self, state: Any) -> None:
        self.set_shift_state(state)


class IncrementalDecoder(Shifting, codecs.BufferedIncrementalDecoder):
    def _buffer_decode(self, input: Any, errors: str, final: bool) -> tuple[str, int]:
        return decode(self.machine, input, errors, final)

    def reset(self) -> None:
        self.setstate((b"", 0))

    def getstate(self) -> tuple[bytes, int]:
        return self.buffer, self.shift_state()

    def setstate(self, state: tuple[bytes, int]) -> None:
        self.buffer = state[0]
        self.set_shift_state(state[1])


class StreamWriter(Shifting, codecs.StreamWriter):
    def encode(self, input: str, errors: str = "strict") -> tuple[bytes, int]:
        return encode(self.machine, input, errors, False), len(input)

    def reset(self) -> None:
        self.stream.write(self.machine.shift(ASCII))
        self.start()


class StreamReader(Shifting, codecs.StreamReader):
    def decode(self, input: Any, errors: str = "strict") -> tuple[str, int]:
        return decode(self.machine, input, errors, False)

    def reset(self) -> None:
        super().reset()
        self.start()


def codec(name: str) -> codecs.CodecInfo:
    classes = StreamReader, StreamWriter, IncrementalEncoder, IncrementalDecoder
    reader, writer, encoder, decoder = (type(base.__name__, (base,), {"name": name}) for base in classes)

    def encode_all(input: str, errors: str = "strict") -> tuple[bytes, int]:
        return encoder(errors or "strict").encode(input, True), len(input)

    def decode_all(input: Any, errors: str = "strict") -> tuple[str, int]:
        return decoder(errors or "strict").decode(view := memoryview(input), True), view.nbytes

    return codecs.CodecInfo(encode_all, decode_all, reader, writer, encoder, decoder, name)
