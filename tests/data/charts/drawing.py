"""pillow's shapes, pixel by pixel, and the measures of its text."""

from zlib import crc32

from PIL import Image, ImageDraw, ImageFont


def show(*shapes):
    images = [Image.new("L", (16, 12)) for _ in shapes]
    for image, shape in zip(images, shapes, strict=True):
        shape(ImageDraw.Draw(image))
    for y in range(12):
        print(*("".join(".#"[image.getpixel((x, y)) > 0] for x in range(16)) for image in images))


show(
    lambda pen: pen.ellipse((0, 0, 12, 8), fill=1),
    lambda pen: pen.ellipse((1, 1, 10, 10), outline=1),
    lambda pen: pen.ellipse((0, 0, 13, 9), outline=1, width=2),
    lambda pen: pen.rectangle((1, 1, 13, 9), outline=1, width=3),
    lambda pen: pen.rounded_rectangle((0, 0, 15, 11), 4, fill=1),
)
show(
    lambda pen: pen.polygon([(1, 1), (12, 3), (5, 9)], fill=1),
    lambda pen: pen.polygon([(1, 1), (12, 3), (5, 9)], outline=1),
    lambda pen: pen.line((-9, 1, 12, 6, 10, 30), fill=1),
    lambda pen: pen.line((1, 2, 12, 6), fill=1, width=3),
    lambda pen: pen.line((1, 4, 12, 4, 12, 10), fill=1, width=2),
)
show(
    lambda pen: pen.pieslice((0, 0, 12, 8), 30, 200, fill=1),
    lambda pen: pen.pieslice((0, 0, 10, 10), 180, 270, fill=1),
    lambda pen: pen.arc((0, 0, 10, 10), 0, 180, fill=1),
    lambda pen: pen.chord((0, 0, 10, 10), 0, 180, fill=1),
    lambda pen: pen.point([1, 1, 3, 4, 99, 0], fill=1),
)

image = Image.new("RGB", (9, 9), "white")
ImageDraw.Draw(image, "RGBA").rectangle((2, 2, 6, 6), fill=(255, 0, 0, 90))
print(image.getpixel((3, 3)))
for fault in (5, 5, 1, 1), (5, 5, 1), (5, 5), "ab":
    try:
        ImageDraw.Draw(image).rectangle(fault)
    except Exception as error:
        print(repr(error))

for font in ImageFont.load_default(), ImageFont.load_default(20), ImageFont.load_default_imagefont():
    page = Image.new("L", (130, 60))
    pen = ImageDraw.Draw(page)
    pen.text((3, 2), "AVery big\njump", fill=255, font=font)
    print(font.getlength("AV To"), pen.textbbox((3, 2), "AVery big\njump", font), page.getbbox())
print(crc32(page.tobytes()))
font = ImageFont.load_default(20)
print(font.getname(), font.getmetrics(), font.getbbox(""), font.getbbox(" "))
print([font.getbbox("AV gy", anchor=anchor) for anchor in ("la", "ls", "mm", "rb", "lt", "ld")])
print(font.getmask2("Ho", stroke_width=2)[0].size)
