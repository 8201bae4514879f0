import binascii
import struct

ROUNDS = 25
state = 13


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


def data(alphabet, most):
    return bytes([pick(alphabet) for _ in range(below(most))])


def packed():
    code = pick('bBhHiIlLqQ?efdcsp')
    number = (below(600) - 300) ** pick([1, 2, 4, 8])
    value = data(b'abc', 4) if code in 'csp' else number / 7 ** below(12) if code in 'efd' else number
    layout = pick(['', '<', '>', '=']) + pick(['', 'x', '3x']) + pick(['', '3'] if code in 'sp' else ['']) + code
    return (lambda layout, value: (bits := struct.pack(layout, value), struct.unpack(layout, bits))), layout, value


def edited():
    array, log = bytearray(data(range(256), 12)), []
    for _ in range(4):
        where = slice(pick([None, below(16) - 8]), pick([None, below(16) - 8]), pick([None, None, 2, -1, -2]))
        log.append(outcome(array.__setitem__, where, data(b'xyz', 4)) if below(2) else array.__delitem__(where))
        log.append((where, bytes(array), memoryview(bytes(array))[where].tolist()))
    return list, log


CASES = {
    'b2a_base64': lambda: (binascii.b2a_base64, data(range(256), 9)),
    'a2b_base64': lambda: (lambda text, strict: binascii.a2b_base64(text, strict_mode=strict), data(b'Ab9/Ab9/==\n', 10), below(2)),
    'hexlify': lambda: (binascii.hexlify, data(range(256), 9), ':', below(7) - 3),
    'fromhex': lambda: (bytes.fromhex, data(b'01aF01aF g', 8).decode()),
    'b2a_uu': lambda: (binascii.b2a_uu, data(range(256), 50)),
    'a2b_uu': lambda: (binascii.a2b_uu, data(b'!"#A` \nz', 8)),
    'b2a_qp': lambda: (binascii.b2a_qp, data(pick([b'a_ .\t\r\n=\xe9', b'abcdefgh \xe9']), 120), below(2), below(2), below(2)),
    'a2b_qp': lambda: (binascii.a2b_qp, data(b'==3Da_\r\nz', 12), below(2)),
    'crc_hqx': lambda: (binascii.crc_hqx, data(range(256), 9), below(70000)),
    'struct': packed,
    'bytearray': edited,
}

for label, case in CASES.items():
    report(label, [(args[1:], outcome(*args)) for args in [case() for _ in range(ROUNDS)]])
