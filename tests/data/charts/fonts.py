"""Fonts are found without a scan, and text has FreeType's measures."""

import warnings
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager, ft2font
from matplotlib.ft2font import LoadFlags
from matplotlib.mathtext import MathTextParser

folder = Path(mpl.get_data_path(), "fonts")
manager = font_manager.fontManager
listed = {(entry.fname, entry.name, entry.style, entry.weight) for entry in manager.ttflist}
for file in sorted(folder.glob("ttf/*.ttf")):
    entry = font_manager.ttfFontProperty(ft2font.FT2Font(file))
    assert (entry.fname, entry.name, entry.style, entry.weight) in listed, entry
print({entry.fname for entry in manager.afmlist} >= set(map(str, folder.glob("*/*.afm"))))

for pattern in "DejaVu Sans", "DejaVu Serif:bold", "DejaVu Sans Mono:oblique":
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(pattern)))
    print(font.postscript_name, font.style_flags, font.bbox, font.height, font.underline_position)
    for size, flags in (
        (8, LoadFlags.DEFAULT),
        (10.3, LoadFlags.DEFAULT),
        (22, LoadFlags.DEFAULT),
        (11, LoadFlags.NO_HINTING),
    ):
        font.set_size(size, 100)
        places = font.set_text("AVoid office −1.5 é", 0, flags)
        print(places[-1], font.get_width_height(), font.get_descent(), font.load_char(ord("g"), flags).bbox)
    print([(item.char, item.glyph_index, item.x) for item in font._layout("fiT.", LoadFlags.DEFAULT)])
    font.load_char(ord("g"), LoadFlags.NO_HINTING)
    print(font.get_path()[0][:2].tolist(), font.get_glyph_name(36), font.get_name_index("plusminus"))

parsed = MathTextParser("path").parse(r"$\frac{a^2}{\sqrt{b}}$", 100)
print(parsed.width, parsed.height, parsed.depth)

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    font.set_text("a几")
print(*(warning.message for warning in caught))

content = (folder / "ttf/cmr10.ttf").read_bytes()
print(ft2font.FT2Font(BytesIO(content)).family_name)
for damaged in b"", content[:200], content[100:]:
    try:
        ft2font.FT2Font(BytesIO(damaged))
    except RuntimeError as error:
        print(str(error).split()[0])
