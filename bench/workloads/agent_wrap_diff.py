"""Wrap, indent and shorten paragraphs with `textwrap`, and compare them with `difflib`."""

import difflib
import textwrap

ROUNDS = 14

words = "the quick-witted parcel service delivers well before noon unless roads are closed".split()
paragraphs = [" ".join(words[(i * j + j) % len(words)] for j in range(90)) for i in range(40)]
size = 0
for turn in range(ROUNDS):
    old = [line for text in paragraphs for line in textwrap.wrap(text, 60 + turn % 3)]
    new = [line.replace("noon", "dusk") if i % 9 == 0 else line for i, line in enumerate(old)]
    size += len(list(difflib.unified_diff(old, new))) + len(textwrap.dedent(textwrap.indent("\n".join(old), "   ")))
    size += sum(len(textwrap.shorten(text, 70)) for text in paragraphs)
    size += len(difflib.get_close_matches("delivery", words * 10))
print(size)
