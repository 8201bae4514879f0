import binascii
import struct

ROUNDS = 120
state = 17


def below(n):
    global state
    state = state * 48271 % 2147483647
    return state % n


def pick(items):
    return items[below(len(items))]


def outcome(action, *args, **kwargs):
    try:
        return action(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def report(label, results):
    print(label, binascii.crc32(ascii(results).encode()), ascii(results[0]))


def real():
    bits = below(1 << 22) << 42 | below(1 << 21) << 21 | below(1 << 21)
    special = pick([0.0, -0.0, float('inf'), float('nan'), 1e16, 1e15, 1e-4, 1e-5, 5e-324, 999999.5, 0.5, 2.5, 1e22])
    scaled = (below(2000000) - 1000000) / 10 ** below(9)
    return pick([struct.unpack('<d', struct.pack('<Q', bits))[0], special, scaled, scaled, below(4000) / 16])


def whole():
    return (below(2000) - 1000) ** pick([1, 1, 3, 9])


def maybe(*choices):
    return pick(choices) if below(3) == 0 else ''


def spec(kinds):
    head = maybe('<', '>', '^', '=', '*^', '0=', 'é>', '0<') + maybe('+', '-', ' ') + maybe('z', '#', '0', '0', '#0')
    tail = maybe(',', '_') + maybe('.0', '.1', '.2', '.7', '.25', '.8_', '.,')
    return head + pick(['', str(below(25))]) + tail + pick(kinds)


def directive():
    return '%' + maybe('-', '+', ' ', '#', '0', '0+', '-0', '#0') + maybe('7', '12') + maybe('.', '.3', '.12') + pick('diouxXeEfFgGcsra')


CASES = {
    'repr': lambda: (repr, real()),
    'round trip': lambda: (float, repr(real())),
    'float': lambda: (format, real(), spec(['', '', 'f', 'f', 'e', 'g', 'G', '%', 'n', 'F', 'd'])),
    'int': lambda: (format, whole(), spec(['', '', 'd', 'x', 'X', 'o', 'b', 'n', 'f', 'c', 's'])),
    'str': lambda: (format, pick(['', 'abc', 'héllo wörld']), spec(['', '', '', 's', 'd'])),
    'complex': lambda: (format, complex(real(), real()), spec(['', '', 'f', 'e', 'g', '%'])),
    'percent': lambda: (str.__mod__, directive(), pick([whole(), real(), 'é'])),
    'bytes percent': lambda: (bytes.__mod__, directive().encode(), pick([whole(), real(), b'x'])),
    'template': lambda: (str.format, ''.join([pick('{{{}}}01:!r[].<5') for _ in range(below(8))]), ['a', 'b'], 5),
}

for label, case in CASES.items():
    report(label, [(args[1:], outcome(*args)) for args in [case() for _ in range(ROUNDS)]])
