"""Random patterns over random text: every span of every group, as a digest for each batch."""

import re
import zlib

state = 2026


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def pick(items):
    return items[below(len(items))]


ATOMS = [*"aaabbbc  _1Aé€KkſsİıiΣς.", "ab", *r"\d \w \W \s \S [ab] [^a] [^\W\d] [a-z] [à-ÿb] [\s\S] \n [^k]".split()]
OPENERS = ["(", "(", "(", "(", "(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?a:"]
ALPHABETS = ["ab", "abc 1\n", "abAé€É\u212akſSİIıσΣ _"]


def atom(depth):
    roll = below(100)
    if roll < 57 or depth > 1:
        return pick(ATOMS)
    if roll < 60:
        return r"\1"
    if roll < 66:
        return pick(["(?<=", "(?<!"]) + pick(ATOMS) + pick(["", "(a)", "b"]) + ")"
    return pick(OPENERS) + alternatives(depth + 1) + ")"


def item(depth):
    if below(10) == 0:
        return pick(["^", "$", r"\b", r"\B", r"\A", r"\Z"])
    if below(2):
        return atom(depth)
    return atom(depth) + pick(["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"]) + pick(["", "", "", "?", "?", "+"])


def alternatives(depth):
    return "|".join("".join(item(depth) for _ in range(below(4))) for _ in range(pick([1, 1, 2])))


def outcomes(source, flags, texts):
    try:
        pattern = re.compile(source, flags)
    except re.error as error:
        return str(error)
    matches = [
        match for text in texts for match in (*pattern.finditer(text), pattern.match(text, 1), pattern.fullmatch(text))
    ]
    last = texts[-1]
    others = pattern.split(last), pattern.findall(last), pattern.subn(lambda match: match[0] * 2, last)
    return [match and (match.regs, match.lastindex) for match in matches], others


for batch in range(4):
    results = []
    for _ in range(25):
        source, texts = alternatives(0), ["".join(pick(letters) for _ in range(below(8))) for letters in ALPHABETS]
        if below(6) == 0:
            source, texts = source.encode(), [text.encode() for text in texts]
        results.append(outcomes(source, pick([0, 0, re.I, re.M, re.S, re.A | re.I]), texts))
    print(batch, zlib.crc32(ascii(results).encode()))
