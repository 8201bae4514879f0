"""`re.Scanner`"""

import re


class Scanner:
    """Splits text into tokens. At each position, the first pattern of the lexicon that matches wins."""

    __module__ = "re"

    def __init__(self, lexicon: list[tuple[str, object]], flags: int = 0) -> None:
        self.lexicon = lexicon
        self._rules = [(re.compile(phrase, flags), action) for phrase, action in lexicon]

    def scan(self, string: str) -> tuple[list[object], str]:
        tokens, position = [], 0
        while True:
            for pattern, action in self._rules:
                if match := pattern.match(string, position):
                    break
            else:
                break
            if match.end() == position:
                break
            position = match.end()
            if callable(action):
                self.match = match
                action = action(self, match.group())
            if action is not None:
                tokens.append(action)
        return tokens, string[position:]
