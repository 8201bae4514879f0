# Streams of each format, halfway through compressing and through decompressing.
import bz2
import lzma
from compression import zstd

DATA = b"".join(b"%d,%d\n" % (n, n * n) for n in range(200))
streams = []
for module, packer, unpacker in [
    (bz2, bz2.BZ2Compressor(), bz2.BZ2Decompressor()),
    (lzma, lzma.LZMACompressor(), lzma.LZMADecompressor()),
    (zstd, zstd.ZstdCompressor(), zstd.ZstdDecompressor()),
]:
    streams.append((module, packer, packer.compress(DATA[:500]), unpacker, unpacker.decompress(module.compress(DATA), 700)))

pause()

for module, packer, packed, unpacker, unpacked in streams:
    packed += packer.compress(DATA[500:]) + packer.flush()
    print(module.__name__, module.decompress(packed) == DATA, unpacked + unpacker.decompress(b"") == DATA, unpacker.eof)
