# bz2, lzma and zstd: streams that CPython wrote, round trips in pieces, archives, and damage.
import base64
import bz2
import codecs
import io
import lzma
import random
import tarfile
import zipfile
import zlib
from compression import zstd

rng = random.Random(18)
WORDS = [rng.randbytes(rng.randrange(1, 9)) for _ in range(50)]
TEXT = b"".join(rng.choices(WORDS, k=1500)) + bytes(700)
CHAIN = [{"id": lzma.FILTER_DELTA, "dist": 2}, {"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 1}]
DICTIONARY = zstd.ZstdDict(TEXT[:2000], is_raw=True)
FORMATS = {
    "bz2": (lambda: bz2.BZ2Compressor(1), bz2.BZ2Decompressor),
    "xz": (lambda: lzma.LZMACompressor(check=lzma.CHECK_SHA256), lzma.LZMADecompressor),
    "alone": (lambda: lzma.LZMACompressor(lzma.FORMAT_ALONE), lzma.LZMADecompressor),
    "raw": (
        lambda: lzma.LZMACompressor(lzma.FORMAT_RAW, filters=CHAIN),
        lambda: lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=CHAIN),
    ),
    "zstd": (lambda: zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1}), zstd.ZstdDecompressor),
    "zstd with a dictionary": (
        lambda: zstd.ZstdCompressor(9, None, DICTIONARY),
        lambda: zstd.ZstdDecompressor(DICTIONARY),
    ),
}


def pieces(data):
    cuts = sorted(rng.choices(range(len(data) + 1), k=5))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, None])]


for name, (make_compressor, make_decompressor) in FORMATS.items():
    for data in b"", b"a", TEXT:
        compressor, decompressor, out = make_compressor(), make_decompressor(), b""
        packed = b"".join(map(compressor.compress, pieces(data))) + compressor.flush()
        for piece in packed[:-1][:5], packed[5:-1], packed[-1:] + b"after":
            out += decompressor.decompress(piece, 2000)
            while not (decompressor.needs_input or decompressor.eof):
                out += decompressor.decompress(b"", 2000)
        print(name, out == data, decompressor.eof, decompressor.unused_data, len(packed) < len(TEXT) // 2)

print(zlib.crc32(bz2.compress(TEXT)), bz2.compress(b""))

FOREIGN = [
    "LRx4!F+o`-Q(4hey<Y$TY1x1P5C8-Kz&0ZU03ZNRfuLvwN`u8QG7)u_BB2|r)FXH!S-~9g5%{~3DZ+$?ilyrK",
    "{Wp48S^xk9=GL@E0stWa761SMbT8$j-~lB78(jc2nE{1?lIpkLpR{uxbu`IP*j8%N6$aFYKmY&$&hhsx$*;9Z00B3q0ssI2bwNarvBYQl0ssI200dcD",
    "D77#BWF`RB005Y2WGrrBZDk5KEOcpPI4osiVhRBO5K_w*MQ<%I",
]
for module, text in zip([bz2, lzma, zstd], FOREIGN):
    packed = base64.b85decode(text)
    with module.open(io.BytesIO(packed * 2), "rt") as file:
        print(len(lines := file.readlines()), repr(lines[-1]))
    for damaged in packed[:-3], b"plain text, not a stream", packed[:30] + b"?" + packed[31:]:
        try:
            module.decompress(damaged)
        except Exception as error:
            print(type(error).__name__, error if damaged[:30] != packed[:30] or len(damaged) < len(packed) else "")

compressor, decompressor = zstd.ZstdCompressor(), zstd.ZstdDecompressor()
print([decompressor.decompress(compressor.compress(word, compressor.FLUSH_BLOCK)) for word in (b"one", b"two")])
print(zstd.get_frame_info(zstd.compress(TEXT)))
trained = zstd.train_dict([b"".join(rng.choices(WORDS, k=40)) for _ in range(100)], 1000)
packed = zstd.compress(TEXT[:300], zstd_dict=trained)
print(zstd.decompress(packed, trained) == TEXT[:300], len(packed) < len(zstd.compress(TEXT[:300])))

for kind, method in ("bz2", zipfile.ZIP_BZIP2), ("xz", zipfile.ZIP_LZMA), ("zst", zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("a"), TEXT[:500], method)
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode=f"w:{kind}") as archive:
        (member := tarfile.TarInfo("a")).size = 500
        archive.addfile(member, io.BytesIO(TEXT))
    tarred.seek(0)
    print(kind, zipfile.ZipFile(zipped).read("a") == tarfile.open(fileobj=tarred).extractfile("a").read() == TEXT[:500])
print(codecs.decode(bz2.compress(b"abc"), "bz2"))
