"""Images survive being saved and opened, and damaged files raise."""

import random
import struct
import zlib
from io import BytesIO

from PIL import Image, ImageChops, ImageStat

random.seed(8)


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def opened(data):
    image = Image.open(BytesIO(data))
    image.load()
    return image


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def png(width, height, depth, colour, rows, interlaced=0):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced))
    stream = zlib.compress(rows)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", stream[:9]) + chunk(b"IDAT", stream[9:]) + chunk(b"IEND", b"")


noise = Image.frombytes("RGBA", (21, 18), random.randbytes(21 * 18 * 4))
for kind, modes in (
    ("PNG", "1 L LA P RGB RGBA"),
    ("BMP", "1 L P RGB"),
    ("TIFF", "L RGB RGBA CMYK I F"),
    ("PPM", "1 L RGB"),
    ("GIF", "L P"),
):
    for mode in modes.split():
        image = noise.convert("RGB").convert(mode)
        print(kind, mode, opened(saved(image, kind)).convert("RGB").tobytes() == image.convert("RGB").tobytes())

# Every filter and depth, with and without interlacing.
for depth, colour, samples in (1, 0, 1), (4, 0, 1), (16, 0, 1), (8, 2, 3), (16, 2, 3), (16, 4, 2), (8, 6, 4):
    for interlaced, passes in (0, [(8, 8)]), (1, [(1, 1), (1, 1), (2, 1), (2, 2), (4, 2), (4, 4), (8, 4)]):
        sizes = [-(-width * depth * samples // 8) for width, height in passes for _ in range(height)]
        rows = b"".join(bytes([random.randrange(5)]) + random.randbytes(size) for size in sizes)
        image = opened(png(8, 8, depth, colour, rows, interlaced))
        print(image.mode, zlib.crc32(image.tobytes()))

frames = [Image.new("RGB", (12, 9), colour) for colour in ("red", "navy", "gold")]
frames[1].paste("white", (2, 2, 5, 5))
for kind in "GIF", "PNG":
    film = opened(saved(frames[0], kind, save_all=True, append_images=frames[1:], duration=40))
    for index, frame in enumerate(frames):
        film.seek(index)
        print(kind, film.n_frames, film.info["duration"], film.convert("RGB").tobytes() == frame.tobytes())

smooth = noise.convert("RGB").resize((3, 3)).resize((64, 48))
for mode, options in (
    ("RGB", {}),
    ("L", {"optimize": True}),
    ("CMYK", {}),
    ("RGB", {"progressive": True, "quality": 95}),
):
    back = opened(saved(smooth.convert(mode), "JPEG", dpi=(144, 144), comment="hello", **options))
    error = max(ImageStat.Stat(ImageChops.difference(back, smooth.convert(mode))).mean)
    print(back.mode, back.size, back.info["dpi"], back.info["comment"], error < 2)
small = Image.open(BytesIO(saved(smooth, "JPEG")))
small.thumbnail((8, 8))
print(small.size)

for data in (
    *(saved(noise.convert("RGB").resize((90, 90)), kind)[:-900] for kind in ("PNG", "JPEG", "GIF", "BMP")),
    png(4, 4, 8, 0, b"\x09" * 20),
    png(40_000, 40_000, 8, 6, bytes(99)),
    b"not an image",
):
    try:
        opened(data)
    except Exception as error:
        print(type(error).__name__)
print(opened(png(2, 2, 8, 0, bytes(1_000_000))).size)
