"""Indexes text that is not ASCII while it grows, and overwrites it in a StringIO, against a list of its characters."""

import io
import random

chance = random.Random(5)
LETTERS = "ab\né€😀\r"


def grow():
    text, model = "é", ["é"]
    for _ in range(300):
        more = "".join(chance.choices(LETTERS, k=chance.randrange(4)))
        text += more
        model += more
        at = chance.randrange(len(model))
        assert (text[-1], text[at], text[at : at + 3]) == (model[-1], model[at], "".join(model[at : at + 3]))
        assert text.find(model[at], at) == at
    return len(text)


def overwrite():
    file, seen = io.StringIO("é\n" * 60, newline=""), []
    for step in range(400):
        file.seek(chance.randrange(130))
        file.write("".join(chance.choices(LETTERS, k=2)))
        if step % 50 == 49:
            seen += file.read(3), file.readline(), file.truncate(110), file.tell()
    return seen, file.getvalue()


print(grow())
print(ascii(overwrite()))
