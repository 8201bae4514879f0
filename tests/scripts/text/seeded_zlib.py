import binascii
import zlib

ROUNDS = 10
state = 11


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


WORDS = [bytes([pick(b'etaoinshrdlu\0\xff') for _ in range(1 + below(9))]) for _ in range(60)]
SENTENCES = [b' '.join([pick(WORDS) for _ in range(12)]) for _ in range(40)]


def sample():
    return b'.'.join([pick(SENTENCES)[below(30) :] for _ in range(pick([0, 1, 20, 120]))]) + bytes(pick([0, 700]))


def streamed(level, bits, memory, strategy):
    data, stream = sample(), zlib.compressobj(level, 8, bits, memory, strategy)
    packed = stream.compress(data[:500]) + stream.compress(data[500:]) + stream.flush()
    reader, rest, pieces = zlib.decompressobj(bits), packed + b'after', []
    while not reader.eof:
        pieces.append(reader.decompress(rest, 1 + below(3000)))
        rest = reader.unconsumed_tail
    assert b''.join(pieces) == data and reader.unused_data == b'after'
    return level, bits, memory, strategy, len(data), len(packed), zlib.adler32(packed)


def damaged():
    packed = bytearray(zlib.compress(b''.join([pick(SENTENCES) for _ in range(below(5))])))
    packed[below(len(packed))] ^= 1 << below(8)
    return bytes(packed), outcome(zlib.decompress, packed)


report('streams', [streamed(1 + below(9), pick([15, -15, 31, 10]), pick([8, 3]), pick([0, 0, below(5)])) for _ in range(ROUNDS)])
report('damage', [damaged() for _ in range(ROUNDS)])

stream = zlib.compressobj(zdict=SENTENCES[0])
parts = [stream.compress(SENTENCES[0]) + stream.flush(mode) for mode in (zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH, zlib.Z_FINISH)]
reader = zlib.decompressobj(zdict=SENTENCES[0])
print([(part.hex(), reader.decompress(part) == SENTENCES[0]) for part in parts], reader.eof)
print(outcome(zlib.decompress, b''.join(parts)), outcome(zlib.compress, b'', 10), outcome(stream.flush))
print(zlib.compress(b'stored', 0), outcome(zlib.decompress, zlib.compress(b'cut')[:-1]))
