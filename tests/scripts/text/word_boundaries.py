"""Text is scanned eight bytes at a time, so every length and offset around those is compared with a plain loop."""
import random
import unicodedata
from itertools import dropwhile

generator = random.Random(7)


def sample(alphabet, length):
    return ''.join(generator.choice(alphabet) for _ in range(length))


for alphabet in 'ab', 'aaaaaaaaaaab\x01`', 'aé€😀':
    for length in [*range(19), 31, 32, 33, 49, 128, 137, 300]:
        text = sample(alphabet, length)
        for size in 0, 1, 2, 3, 9:
            needle = sample(alphabet, size) if size < 9 else text[-size:]
            places = [at for at in range(length + 1) if text[at : at + len(needle)] == needle] or [-1]
            assert (text.find(needle), text.rfind(needle)) == (places[0], places[-1])
        for new in '', 'é', 'xyz':
            assert text.replace('b', new) == ''.join(new if it == 'b' else it for it in text)
            assert text.translate({98: new}) == text.replace('b', new)
        assert [len(part) for part in text.partition('a')] == [sum(1 for _ in part) for part in text.partition('a')]
        assert len(text.encode().decode()) == length and text.lstrip('ab') == ''.join(dropwhile('ab'.__contains__, text))
        assert text[::3] == ''.join(list(text)[::3]) and text.upper() == ''.join(it.upper() for it in text)
        for encoding in 'utf-16-le', 'utf-16-be', 'utf-32-le', 'utf-32-be':
            assert text.encode(encoding) == b''.join(it.encode(encoding) for it in text)
        for at in range(min(length, 20)):
            other = text[:at] + sample(alphabet, generator.choice([0, 1, length - at]))
            assert (text < other) == (list(map(ord, text)) < list(map(ord, other)))
    print(ascii(alphabet), 'agrees')

for text in 'é', 'e\u0301', 'a\u0301\u0323', 'ḋ\u0323', '\xa0½', '한\u1112\u1161', '\ud800é\u0378\u0301', 'ﷺ', '\u0958':
    forms = 'NFC', 'NFD', 'NFKC', 'NFKD'
    print(*(ascii(unicodedata.normalize(it, text)) for it in forms), *(unicodedata.is_normalized(it, text) for it in forms))
