import binascii
import codecs

ROUNDS = 14
state = 13


def below(n):
    global state
    state = state * 48271 % 2147483647
    return state % n


def pick(items):
    return items[below(len(items))]


def report(label, results):
    print(label, binascii.crc32(ascii(results).encode()), ascii(results[0]))


ENCODINGS = 'utf-8 utf-8-sig utf-16 utf-16-be utf-32 utf-32-le ascii latin-1 cp1252 koi8-r utf-7 unicode_escape raw_unicode_escape'
ENCODINGS += ' sjis cp932 euc-jp gbk gb2312 big5 cp949 euc-kr'
HANDLERS = 'strict ignore replace backslashreplace surrogateescape surrogatepass xmlcharrefreplace namereplace'.split()
PIECES = [b'a', b'+', b'-', b'AGE', b'\\', b'\\x4', b'\\u00e9', b'\\N{DIGIT ONE}', b'\0', b'\0', b'\xd8', b'\xdc', b'\x81']
PIECES += [b'\xc3\xa9', b'\xe2\x82', b'\xed\xa0\x80', b'\xb0\xa1', b'\xff\xfe', b'\xef\xbb\xbf']


def attempt(action, *args):
    try:
        return action(*args)
    except UnicodeError as error:
        return error.encoding, error.start, error.end, error.reason


def bytewise(encoding, data):
    decoder = codecs.getincrementaldecoder(encoding)('replace')
    return [decoder.decode(data[at : at + 1], at == len(data)) for at in range(len(data) + 1)]


for encoding in ENCODINGS.split():
    results = []
    for _ in range(ROUNDS):
        text = ''.join([pick('ab+\\\né€ж日¥\ud800\udc80🚀') for _ in range(below(6))])
        data, errors = b''.join([pick(PIECES) for _ in range(below(6))]), pick(HANDLERS)
        results.append((text, errors, attempt(text.encode, encoding, errors)))
        errors = pick(HANDLERS[:6])
        results.append((data, errors, attempt(data.decode, encoding, errors)))
        results.append((text, bytewise(encoding, text.encode(encoding, 'ignore'))))
    report(encoding, results)
