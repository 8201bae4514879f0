"""pillow's operations on seeded images, by the checksums of their pixels."""

import pickle
import random
from zlib import crc32

from PIL import Image, ImageChops, ImageEnhance, ImageFilter, ImageMath, ImageOps, ImageStat

random.seed(5)


def noise(mode, size=(23, 17)):
    return Image.frombytes(mode, size, random.randbytes(size[0] * size[1] * len(mode)))


def show(label, make):
    try:
        result = make()
    except Exception as error:
        result = repr(error)
    print(label, (result.mode, result.size, crc32(result.tobytes())) if isinstance(result, Image.Image) else result)


rgb, other, rgba, grey, pair = noise("RGB"), noise("RGB"), noise("RGBA"), noise("L"), noise("LA")
indexed = noise("P")
indexed.putpalette(random.randbytes(768))
wide, real = grey.convert("I").point(lambda x: x * 300 - 900), grey.convert("F").point(lambda x: x / 7)

for image in rgb, rgba, grey, pair, indexed, wide, real, noise("CMYK"), noise("HSV"):
    for mode in "1", "L", "LA", "RGB", "RGBA", "CMYK", "HSV", "YCbCr", "I", "F":
        show(f"{image.mode} to {mode}", lambda: image.convert(mode))
show("premultiplied", lambda: rgba.convert("RGBa").convert("RGBA"))
show("threshold", lambda: rgb.convert("1", dither=Image.Dither.NONE))
show("web", lambda: rgb.convert("P", dither=Image.Dither.NONE))
show("matrix", lambda: rgb.convert("RGB", (0.4, 0.7, 0.2, 0, 0.3, 0.7, 0.2, 0, 0.3, 0.5, 0.1, 9)))
show("few colours", lambda: ImageOps.posterize(rgb, 2).quantize().convert("RGB"))

for resampling in Image.Resampling:
    for image in rgb, rgba, grey, wide:
        show(f"{resampling.name} {image.mode} down", lambda: image.resize((9, 7), resampling))
    show(f"{resampling.name} up", lambda: rgb.resize((41, 39), resampling, box=(1.5, 2, 20, 15.25)))
for resampling in Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC:
    show(f"rotate {resampling.name}", lambda: rgb.rotate(31, resampling, expand=True, fillcolor="red"))
    show("quad", lambda: grey.transform((9, 9), Image.Transform.QUAD, (1, 1, 2, 14, 20, 15, 18, 3), resampling))
for method in Image.Transpose:
    show(method.name, lambda: rgb.transpose(method))
show("reduce", lambda: rgb.reduce((2, 3)))
show("crop", lambda: rgba.crop((-2, 3, 30, 11)))
show("pad", lambda: ImageOps.pad(rgb, (30, 30), color="teal"))
show("offset", lambda: ImageChops.offset(rgb, 5, -3))

for chosen in (
    *(ImageFilter.BLUR, ImageFilter.CONTOUR, ImageFilter.EMBOSS, ImageFilter.FIND_EDGES, ImageFilter.SHARPEN),
    *(ImageFilter.GaussianBlur(2), ImageFilter.GaussianBlur(0.7), ImageFilter.BoxBlur(30), ImageFilter.UnsharpMask()),
    *(ImageFilter.MedianFilter(3), ImageFilter.MaxFilter(5), ImageFilter.ModeFilter(9)),
):
    show(getattr(chosen, "name", "blur"), lambda: rgb.filter(chosen))
for enhancer in ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast, ImageEnhance.Sharpness:
    show(enhancer.__name__, lambda: enhancer(rgb).enhance(1.6))
for name in "lighter darker difference multiply screen add subtract add_modulo soft_light hard_light overlay".split():
    show(name, lambda: getattr(ImageChops, name)(rgb, other))
for operation in ImageOps.invert, ImageOps.autocontrast, ImageOps.equalize, ImageOps.solarize, ImageChops.invert:
    show(operation.__name__, lambda: operation(rgb))
show("blend", lambda: Image.blend(rgb, other, 0.3))
show("composite", lambda: Image.composite(rgb, other, grey))
show("over", lambda: Image.alpha_composite(rgb.convert("RGBA"), rgba))
show("merge", lambda: Image.merge("RGB", rgb.split()[::-1]))
show("math", lambda: ImageMath.lambda_eval(lambda x: (x["a"] * 3 - x["b"]) / 2 & 77, a=grey, b=wide))
show("pickle", lambda: pickle.loads(pickle.dumps(indexed)) == indexed)
for gradient in Image.linear_gradient, Image.radial_gradient:
    show(gradient.__name__, lambda: gradient("L"))

target = rgb.copy()
target.paste(rgba, (4, -3), rgba)
target.paste("gold", (1, 1), grey)
target.paste(target, (2, 2))
target.putalpha(grey)
target.putpixel((-1, 2), (1, 2, 300))
target.load()[3, 4] = (9, 8, 7, 6)
show("changed", lambda: target)

print(rgb.getextrema(), real.getextrema(), rgb.histogram()[:9], wide.histogram()[-9:], round(rgb.entropy(), 9))
print(ImageStat.Stat(rgb, grey).median, ImageOps.expand(rgb, 3).getbbox(), Image.new("RGBA", (2, 2)).getbbox())
print(sorted(ImageOps.posterize(rgb, 1).getcolors()), rgb.getcolors(), pair.get_flattened_data()[:3])
print(
    indexed.getpalette()[:6],
    Image.new("P", (1, 1)).getpalette(),
    Image.new("RGBA", (1, 1), 0x01020304).getpixel((0, 0)),
)

for fault in (
    lambda: rgb.getpixel((23, 0)),
    lambda: rgb.putpixel((0, 0), (1, 2)),
    lambda: rgb.putpixel((0, 0), 1.5),
    lambda: Image.new("L", (1, 1), (1, 2, 3)),
    lambda: Image.new("X", (1, 1)),
    lambda: rgb.resize((0, 1)),
    lambda: rgb.resize((1, 1), box=(0, 0, 99, 9)),
    lambda: rgb.paste(other, (0, 0, 1, 1)),
    lambda: rgb.paste(other, None, other),
    lambda: Image.blend(rgb, grey, 0.5),
    lambda: Image.alpha_composite(rgb, rgb),
    lambda: rgb.point([1]),
    lambda: Image.frombytes("RGB", (2, 2), b"abc"),
    lambda: Image.frombuffer("L", (2, 1), b"a"),
    lambda: grey.putdata([1] * 999),
    lambda: rgb.getchannel(5),
    lambda: rgb.quantize(0),
):
    show("fault", fault)
