"""A parser with the interface of expat. It loads no external entity."""

import codecs
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any, NoReturn

    Events: Any
    _grow: Any
else:
    from _xml_events import Events
    from _xml_tree import grow as _grow

# The release whose interface this follows.
version_info = (2, 7, 1)
EXPAT_VERSION = "expat_2.7.1"
native_encoding = "UTF-8"
XML_PARAM_ENTITY_PARSING_NEVER, XML_PARAM_ENTITY_PARSING_UNLESS_STANDALONE, XML_PARAM_ENTITY_PARSING_ALWAYS = range(3)

_ERRORS = {
    1: ("NO_MEMORY", "out of memory"),
    2: ("SYNTAX", "syntax error"),
    3: ("NO_ELEMENTS", "no element found"),
    4: ("INVALID_TOKEN", "not well-formed (invalid token)"),
    5: ("UNCLOSED_TOKEN", "unclosed token"),
    6: ("PARTIAL_CHAR", "partial character"),
    7: ("TAG_MISMATCH", "mismatched tag"),
    8: ("DUPLICATE_ATTRIBUTE", "duplicate attribute"),
    9: ("JUNK_AFTER_DOC_ELEMENT", "junk after document element"),
    10: ("PARAM_ENTITY_REF", "illegal parameter entity reference"),
    11: ("UNDEFINED_ENTITY", "undefined entity"),
    12: ("RECURSIVE_ENTITY_REF", "recursive entity reference"),
    13: ("ASYNC_ENTITY", "asynchronous entity"),
    14: ("BAD_CHAR_REF", "reference to invalid character number"),
    16: ("ATTRIBUTE_EXTERNAL_ENTITY_REF", "reference to external entity in attribute"),
    17: ("MISPLACED_XML_PI", "XML or text declaration not at start of entity"),
    20: ("UNCLOSED_CDATA_SECTION", "unclosed CDATA section"),
    27: ("UNBOUND_PREFIX", "unbound prefix"),
    28: ("UNDECLARING_PREFIX", "must not undeclare prefix"),
    29: ("INCOMPLETE_PE", "incomplete markup in parameter entity"),
    30: ("XML_DECL", "XML declaration not well-formed"),
    32: ("PUBLICID", "illegal character(s) in public id"),
    36: ("FINISHED", "parsing finished"),
    43: ("AMPLIFICATION_LIMIT_BREACH", "limit on input amplification factor (from DTD and entities) breached"),
}
_FINISHED = 36
_LONGEST_DECLARATION = 4096

errors = sys.modules["pyexpat.errors"] = type(sys)("pyexpat.errors")
vars(errors).update(
    {f"XML_ERROR_{name}": message for name, message in _ERRORS.values()},
    messages={code: message for code, (_, message) in _ERRORS.items()},
    codes={message: code for code, (_, message) in _ERRORS.items()},
)
model = sys.modules["pyexpat.model"] = type(sys)("pyexpat.model")
vars(model).update(
    {f"XML_CTYPE_{name}": code for code, name in enumerate(["EMPTY", "ANY", "MIXED", "NAME", "CHOICE", "SEQ"], 1)},
    **{f"XML_CQUANT_{name}": code for code, name in enumerate(["NONE", "OPT", "REP", "PLUS"])},
)


class ExpatError(Exception):
    __module__ = "xml.parsers.expat"
    code: int
    lineno: int
    offset: int


error = ExpatError


def ErrorString(code: int, /) -> str | None:
    return _ERRORS.get(code, (None, None))[1]


def _encoding_of(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head[:2] in (b"<\0", b"\0<"):
        return "utf-16-le" if head[0] else "utf-16-be"
    declared = re.match(rb'<\?xml[^>]*\sencoding\s*=\s*["\']([\w.-]+)', head)
    return declared[1].decode() if declared else "utf-8"


class xmlparser:
    CommentHandler = DefaultHandler = EndCdataSectionHandler = EndDoctypeDeclHandler = None
    EndElementHandler = EndNamespaceDeclHandler = ProcessingInstructionHandler = StartCdataSectionHandler = None
    StartDoctypeDeclHandler = StartNamespaceDeclHandler = XmlDeclHandler = ExternalEntityRefHandler = None
    AttlistDeclHandler = NotStandaloneHandler = None
    CharacterDataHandler: Callable[..., object] | None = None
    ElementDeclHandler: Callable[..., object] | None = None
    EntityDeclHandler: Callable[..., object] | None = None
    NotationDeclHandler: Callable[..., object] | None = None
    UnparsedEntityDeclHandler: Callable[..., object] | None = None
    DefaultHandlerExpand: Callable[..., object] | None = None
    SkippedEntityHandler: Callable[..., object] | None = None
    StartElementHandler: Callable[..., object] | None = None
    buffer_text = namespace_prefixes = ordered_attributes = specified_attributes = False
    buffer_size = 8192
    ErrorCode = 0
    # The arguments with which `_grow` builds ElementTree's elements, in place of the handlers for tags and text.
    _growth: list[object] | None = None

    def __init__(self, encoding: str | None, separator: str | None, intern: dict[str, str]) -> None:
        self.intern = intern
        self._events = Events(separator)
        self._encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._head = b""
        self._base: str | None = None
        self._is_finished = False
        self._defers = True
        self._parameter_parsing = XML_PARAM_ENTITY_PARSING_NEVER

    def _decode(self, data: bytes, is_final: bool) -> str:
        if self._decoder is None:
            # The declaration that names the encoding ends at the first bracket.
            data = self._head = self._head + data
            if b">" not in data and len(data) < _LONGEST_DECLARATION and not is_final:
                return ""
            self._decoder = codecs.getincrementaldecoder(self._encoding or _encoding_of(data))()
            self._head = b""
        try:
            return self._decoder.decode(data, is_final)
        except UnicodeDecodeError as failure:
            # No document may hold a NUL, so the parser will report this place.
            return bytes(failure.object[: failure.start]).decode(failure.encoding, "replace") + "\0"

    def Parse(self, data: str | bytes, isfinal: bool = False, /) -> int:
        if self.ErrorCode or self._is_finished:
            self._fail(self.ErrorCode or _FINISHED)
        text = data if isinstance(data, str) else self._decode(bytes(memoryview(data)), isfinal)
        self._events.heed_doctype(not self.specified_attributes, self._parameter_parsing)
        self._events.feed(text, isfinal, self.namespace_prefixes)
        if not self._defers:
            self._events.feed("", isfinal, self.namespace_prefixes)
        self._is_finished = isfinal
        buffered: list[str] = []
        growth = self._growth
        for name, arguments in iter(lambda: _grow(self._events, *growth), None) if growth else self._events:
            if (handler := getattr(self, name)) is None:
                continue
            if name != "CharacterDataHandler":
                if buffered and (name != "_start_element" or self.StartElementHandler):
                    self._flush(buffered)
                handler(*arguments)
            elif self.buffer_text:
                buffered += arguments
            else:
                self._give_lines(*arguments)
        self._flush(buffered)
        return 1

    def _flush(self, buffered: list[str]) -> None:
        text = "".join(buffered)
        buffered.clear()
        if text and self.CharacterDataHandler is not None:
            self.CharacterDataHandler(text)

    def _give_lines(self, text: str) -> None:
        """Expat gives each line break by itself."""
        for piece in re.split("(\n)", text):
            if piece and self.CharacterDataHandler is not None:
                self.CharacterDataHandler(piece)

    def ParseFile(self, file: IO[bytes], /) -> int:
        while data := file.read(1 << 16):
            self.Parse(data)
        return self.Parse(b"", True)

    def _start_element(self, name: str, attributes: list[str]) -> None:
        if (handler := self.StartElementHandler) is not None:
            handler(name, attributes if self.ordered_attributes else dict(zip(attributes[::2], attributes[1::2])))

    def _declare_element(self, name: str, particles: list[tuple[int, int, str | None, int]]) -> None:
        if self.ElementDeclHandler is not None:
            nodes: list[object] = []
            for *fields, count in particles:
                first = len(nodes) - count
                nodes[first:] = [(*fields, tuple(nodes[first:]))]
            self.ElementDeclHandler(name, nodes[0])

    def _declare_entity(self, name: str, is_parameter: int, value: str | None, *source: str | None) -> None:
        if source[-1] is not None and self.UnparsedEntityDeclHandler is not None:
            self.UnparsedEntityDeclHandler(name, self._base, *source)
        elif self.EntityDeclHandler is not None:
            self.EntityDeclHandler(name, is_parameter, value, self._base, *source)

    def _declare_notation(self, name: str, system: str | None, public: str | None) -> None:
        if self.NotationDeclHandler is not None:
            self.NotationDeclHandler(name, self._base, system, public)

    def _skip_entity(self, name: str) -> None:
        if self.SkippedEntityHandler is not None:
            self.SkippedEntityHandler(name, 0)
        elif self.DefaultHandlerExpand is not None:
            self.DefaultHandlerExpand(f"&{name};")

    def _fail(self, code: int) -> NoReturn:
        self.ErrorCode = code
        line, column, _ = self._events.place
        failure = ExpatError(f"{ErrorString(code)}: line {line}, column {column}")
        failure.code, failure.lineno, failure.offset = code, line, column
        raise failure

    CurrentLineNumber = ErrorLineNumber = property(lambda self: self._events.place[0])
    CurrentColumnNumber = ErrorColumnNumber = property(lambda self: self._events.place[1])
    CurrentByteIndex = ErrorByteIndex = property(lambda self: self._events.place[2])

    def GetBase(self) -> str | None:
        return self._base

    def SetBase(self, base: str, /) -> None:
        self._base = base

    def SetParamEntityParsing(self, flag: int, /) -> int:
        self._parameter_parsing = flag
        return 1

    def GetReparseDeferralEnabled(self) -> bool:
        return self._defers

    def SetReparseDeferralEnabled(self, flag: bool, /) -> None:
        self._defers = bool(flag)


XMLParserType = xmlparser


def ParserCreate(
    encoding: str | None = None, namespace_separator: str | None = None, intern: dict[str, str] | None = None
) -> xmlparser:
    if namespace_separator is not None and len(namespace_separator) > 1:
        raise ValueError("namespace_separator must be at most one character, omitted, or None")
    return xmlparser(encoding, namespace_separator, {} if intern is None else intern)
