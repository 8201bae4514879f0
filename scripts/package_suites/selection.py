"""Which tests to run. CPython and the sandbox load this too."""

import re
from dataclasses import dataclass
from hashlib import sha256


@dataclass(frozen=True)
class Selection:
    """A test is `file::name[parameters]`.

    A sample is drawn twice, of functions and then of their tests, so that most functions need not be collected. Each
    test is equally likely to be in it, and a larger fraction has all the tests of a smaller one.
    """

    pattern: str = ""
    fraction: float = 1
    seed: int = 0
    slow: bool = False

    def _draws(self, name: str) -> bool:
        if self.fraction >= 1:
            return True
        ticket = int.from_bytes(sha256(f"{self.seed} {name}".encode(errors="replace")).digest()[:4])
        return (ticket / 2**32) ** 2 < self.fraction

    def has_function(self, function: str) -> bool:
        return self._draws(function)

    def has(self, test: str) -> bool:
        return self._draws(function_of(test)) and self._draws(f"{test}.") and bool(re.search(self.pattern, test))

    def covers(self, other: "Selection") -> bool:
        has_sample = self.fraction >= 1 or (self.seed == other.seed and self.fraction >= other.fraction)
        return has_sample and self.pattern in ("", other.pattern) and self.slow == other.slow


def function_of(test: str) -> str:
    return test.partition("[")[0]
