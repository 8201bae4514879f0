"""The tokenizer beneath `tokenize`."""

import token

from _runtime import tokenize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


def TokenizerIter(readline: Callable[[], Any], /, *, extra_tokens: bool, encoding: str | None = None) -> Iterator[Any]:
    lines = [line.decode(encoding) if encoding else line for line in iter(readline, b"" if encoding else "")]
    data = "".join(lines).encode()
    rows = data.splitlines(keepends=True)
    row = row_start = 0

    def locate(offset: int, *, is_end: bool) -> tuple[int, int]:
        nonlocal row, row_start
        while row < len(rows) - 1 and offset - is_end >= row_start + len(rows[row]):
            row_start += len(rows[row])
            row += 1
        return row + 1, len(data[row_start:offset].decode())

    after_last = (len(rows) + 1, 0)
    for name, first, last in tokenize(data.decode()):
        if name == "DEDENT" and first == len(data):
            yield token.DEDENT, "", after_last, after_last, ""
            continue
        start, end = locate(first, is_end=False), locate(last, is_end=last > first)
        text, line = data[first:last].decode(), b"".join(rows[start[0] - 1 : end[0]]).decode()
        if name == "ERRORTOKEN" and text in ("$", "?", "`"):
            name = "OP"
        # Leading zeros are left for the parser to refuse.
        if name == "ERRORTOKEN" and extra_tokens and text[:1] == "0" and text.replace("_", "").isdigit():
            name = "NUMBER"
        if name == "ERRORTOKEN":
            mistake = IndentationError if text.isspace() else SyntaxError
            message = "unindent does not match any outer indentation level" if text.isspace() else "invalid token"
            raise mistake(message, ("<string>", start[0], start[1] + 1, line))
        if name == "NEWLINE" and not text:
            end = (end[0], end[1] + 1)
        if extra_tokens or name not in ("COMMENT", "NL"):
            yield getattr(token, name), text, start, end, line
    yield token.ENDMARKER, "", after_last, after_last, ""
