"""Damaged images and fonts, and absurd coordinates, give a result or an exception."""

import random
import warnings
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

ROUNDS = 25
random.seed(2)
warnings.simplefilter("ignore")
Image.MAX_IMAGE_PIXELS = 100_000


def damaged(data):
    data = bytearray(data)
    for _ in range(random.choice([1, 3, 12])):
        data[int(len(data) * random.random() ** 2)] = random.choice([0, 1, 255, random.randrange(256)])
    return BytesIO(data)


def survive(label, use, data):
    use(BytesIO(data))
    for _ in range(ROUNDS):
        try:
            use(damaged(data))
        except OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError:
            pass
    print(label, "survived")


picture = Image.frombytes("RGB", (6, 5), random.randbytes(90)).resize((24, 20))
for kind, options in ("PNG", {}), ("GIF", {}), ("BMP", {}), ("JPEG", {}), ("JPEG", {"progressive": True}):
    file = BytesIO()
    picture.save(file, kind, **options)
    survive(kind, lambda file: Image.open(file, formats=["PNG", "GIF", "BMP", "JPEG"]).convert("RGBA"), file.getvalue())
survive("font", lambda file: ImageFont.truetype(file, 14).getmask("Wag"), ImageFont.load_default().font_bytes)

pen = ImageDraw.Draw(picture)
pen.rectangle((-(10**6), -50, 10**6, 50), fill="red")
pen.line((-(10**6), 3, 10**6, 3), fill="blue")
print(sorted(picture.getcolors()))
