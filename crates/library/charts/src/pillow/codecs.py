"""pillow's decoders and encoders. Each gathers all of its data, and has Rust do the rest in one go."""

import os
from typing import Any

import _charts_imaging as native

# What a reader gives when its data ends too soon.
_TRUNCATED = 1


class _Codec:
    pulls_fd = pushes_fd = False

    def __init__(self, mode: str, rawmode: str, *options: Any) -> None:
        self._rawmode, self._options = rawmode, options

    def setimage(self, image: Any, extents: tuple[int, int, int, int] | None = None) -> None:
        self._image, self._extents = image, extents if extents and any(extents) else (0, 0, *image.size)
        self._target = image, self._extents, self._rawmode
        self._row_size = native.row_size(self._target)

    def setfd(self, file: Any) -> None:
        self._file = file

    def cleanup(self) -> None:
        """It holds nothing but memory."""

    def _option(self, index: int, default: Any) -> Any:
        return self._options[index] if index < len(self._options) else default


def _finished(status: int) -> tuple[int, int]:
    """What `decode` gives for the status of a reader."""
    from . import ImageFile

    if status == _TRUNCATED and not ImageFile.LOAD_TRUNCATED_IMAGES:
        raise OSError("image file is truncated")
    return -1, min(status, 0)


class raw_decoder(_Codec):
    def decode(self, data: Any) -> tuple[int, int]:
        """Take the whole rows of the data."""
        data = memoryview(data).cast("B")
        stride, upwards = self._option(0, 0) or self._row_size, self._option(1, 1) < 0
        if stride < self._row_size:
            return -1, -8
        if native.read_raw(data, stride, upwards, self._target):
            return -1, 0
        rows = len(data) // stride
        left, top, right, bottom = self._target[1]
        rest = (left, top, right, bottom - rows) if upwards else (left, top + rows, right, bottom)
        self._target = self._image, rest, self._rawmode
        return rows * stride, 0


class zip_decoder(_Codec):
    pulls_fd = True

    def decode(self, data: Any) -> tuple[int, int]:
        """The file is at the data of PNG's first chunk of pixels. It is left there for pillow, which skips them all."""
        start, pieces = self._file.tell(), []
        self._file.seek(start - 8)
        header = self._file.read(8)
        # The chunks of an animation's later frames start with a number.
        kind, skipped = (b"IDAT", 0) if header[4:] == b"IDAT" else (b"fdAT", 4)
        self._file.seek(start - 8 - skipped)
        while (header := self._file.read(8))[4:] == kind:
            pieces.append(self._file.read(int.from_bytes(header[:4]))[skipped:])
            self._file.read(4)
        self._file.seek(start)
        return _finished(native.read_png(b"".join(pieces), self._option(0, False), self._target))


class gif_decoder(_Codec):
    pulls_fd = True

    def __init__(self, mode: str, *options: Any) -> None:
        super().__init__(mode, mode, *options)

    def decode(self, data: Any) -> tuple[int, int]:
        blocks = []
        while size := int.from_bytes(self._file.read(1)):
            blocks.append(self._file.read(size))
        options = self._option(0, 8), self._option(1, False), self._option(2, -1)
        return _finished(native.read_gif(b"".join(blocks), *options, self._target))


class jpeg_decoder(_Codec):
    pulls_fd = True

    def decode(self, data: Any) -> tuple[int, int]:
        return _finished(native.read_jpeg(self._image, data or self._file.read(), self._option(1, 1)))


class _Encoder(_Codec):
    def setimage(self, image: Any, extents: Any = None) -> None:
        if not all(image.size):
            raise ValueError("cannot write empty image")
        super().setimage(image, extents)

    def encode(self, size: int = 0) -> tuple[int, int, bytes]:
        """All of the data, whatever the size that is asked for."""
        data = self._encoded()
        return len(data), 1, data

    def encode_to_file(self, descriptor: int, size: int = 0) -> int:
        rest = memoryview(self._encoded())
        while rest:
            rest = rest[os.write(descriptor, rest) :]
        return 1


class raw_encoder(_Encoder):
    def _encoded(self) -> bytes:
        return native.write_raw(self._option(0, 0), self._option(1, 1) < 0, self._target)


class zip_encoder(_Encoder):
    def _encoded(self) -> bytes:
        return native.write_png(9 if self._option(0, False) else self._option(1, -1), self._option(2, -1), self._target)


class gif_encoder(_Encoder):
    def _encoded(self) -> bytes:
        data = native.write_gif(self._option(1, False), self._target)
        blocks = (data[start : start + 255] for start in range(0, len(data), 255))
        return b"".join(bytes([len(block)]) + block for block in blocks)


def _segment(marker: int, content: bytes | None) -> bytes:
    return bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content if content else b""


class jpeg_encoder(_Encoder):
    def _encoded(self) -> bytes:
        quality, progressive, _, optimise, keep_rgb, _, dpi, subsampling, _, _, tables, comment, extra, exif = (
            self._options
        )
        if keep_rgb:
            raise ValueError("montane cannot keep RGB in a JPEG file: leave out keep_rgb")
        if tables:
            # We choose the tables by a quality. The usual one for brightness adds up to 3688 at a quality of 50.
            percent = sum(tables[0]) / 36.88
            quality = round(100 - percent / 2 if percent <= 100 else 5000 / percent)
        comment = comment.encode() if isinstance(comment, str) else comment
        image = self._image.crop(self._extents)
        data = native.write_jpeg(image, 75 if quality < 0 else quality, progressive, optimise, subsampling, dpi)
        # Other segments follow the start of the image and JFIF's.
        header = 4 + int.from_bytes(data[4:6])
        return b"".join([data[:header], _segment(0xE1, exif), extra or b"", _segment(0xFE, comment), data[header:]])
