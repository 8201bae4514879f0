//! Pixels as files and buffers lay them out: pillow's raw modes, such as `BGRX`, `P;4` and `F;64BF`.

use super::{Image, Ink, Mode, ink_of, store};
use crate::geometry::Window;
use crate::metered::{Budget, Error, Result, filled};

enum Layout {
    /// The image's own.
    Same,
    /// Several pixels in a byte. A value times `scale` is the pixel.
    Packed {
        bits: usize,
        scale: u8,
        lowest_first: bool,
    },
    /// For each sample, the bands that it stands for. `size` bytes make a sample, of which that at `high` is used.
    Samples {
        bands: Vec<std::ops::Range<usize>>,
        size: usize,
        high: usize,
        planar: bool,
    },
    /// Blue, green and red in two bytes.
    Short {
        green_bits: u32,
    },
    Number {
        size: usize,
        big_endian: bool,
        signed: bool,
        float: bool,
    },
}

pub struct RawMode {
    mode: Mode,
    layout: Layout,
    /// What each byte is XORed with.
    inversion: u8,
}

fn number_layout(name: &str) -> Option<Layout> {
    let flags = name.strip_prefix("I;").or_else(|| name.strip_prefix("F;"))?;
    let letters = flags.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let (size, float) = (flags[..flags.len() - letters.len()].parse::<usize>().ok()?, letters.contains('F'));
    let is_known = matches!((size, float), (8 | 16 | 32, false) | (32 | 64, true))
        && letters.chars().all(|flag| "BLNSF".contains(flag));
    is_known.then(|| Layout::Number {
        size: size / 8,
        big_endian: letters.contains('B'),
        signed: letters.contains('S'),
        float,
    })
}

fn sample_layout(mode: Mode, letters: &str, flags: &str) -> Option<Layout> {
    let letters = Mode::named(letters).map_or(letters.as_bytes(), |mode| mode.letters());
    let band = |&letter: &u8| match mode.letters().iter().position(|&own| own == letter) {
        Some(band) => Some(band..band + 1),
        None if mode.bands() == 1 && b"LP".contains(&letter) => Some(0..1),
        None if letter == b'L' && mode.name().starts_with("RGB") => Some(0..3),
        None => b"XA".contains(&letter).then_some(0..0),
    };
    let (size, high) = match flags {
        "" | "I" | "L" | "8" => (1, 0),
        "16B" => (2, 0),
        "16" | "16L" | "16N" => (2, 1),
        _ => return None,
    };
    let bands: Vec<_> = letters.iter().map(band).collect::<Option<_>>()?;
    (1..=8).contains(&bands.len()).then_some(Layout::Samples { bands, size, high, planar: flags == "L" })
}

impl RawMode {
    /// `None` if there is no such raw mode for images in `mode`.
    pub fn new(mode: Mode, name: &str) -> Option<Self> {
        let (letters, flags) = name.split_once(';').unwrap_or((name, ""));
        let packed = |bits: usize| {
            let scale = if letters == "P" { 1 } else { 255 / ((1 << bits) - 1) };
            (mode.depth() == 1).then(|| Layout::Packed { bits, scale, lowest_first: flags.contains('R') })
        };
        let layout = match (letters, flags.trim_end_matches(['I', 'R'])) {
            ("1", "") | ("L" | "P", "1") => packed(1)?,
            ("L" | "P", "2") => packed(2)?,
            ("L" | "P", "4") => packed(4)?,
            _ if name == mode.name() => Layout::Same,
            _ if mode.is_wide() => number_layout(name)?,
            ("BGR", "15") => Layout::Short { green_bits: 5 },
            ("BGR", "16") => Layout::Short { green_bits: 6 },
            _ => sample_layout(mode, letters, flags)?,
        };
        Some(Self { mode, layout, inversion: if flags.contains('I') { 255 } else { 0 } })
    }

    pub fn bits(&self) -> usize {
        match &self.layout {
            Layout::Same => 8 * self.mode.depth(),
            Layout::Packed { bits, .. } => *bits,
            Layout::Samples { bands, size, .. } => 8 * size * bands.len(),
            Layout::Short { .. } => 16,
            Layout::Number { size, .. } => 8 * size,
        }
    }

    /// The bytes of a row of this many pixels.
    pub fn row_size(&self, width: usize) -> usize {
        usize::try_from((width as u64 * self.bits() as u64).div_ceil(8)).unwrap_or(usize::MAX)
    }

    /// A bilevel pixel is black or white outside its image.
    fn level(&self, byte: u8) -> u8 {
        if self.mode == Mode::Bilevel && byte != 0 { 255 } else { byte }
    }

    /// `raw` has at least the size for the pixels of `row`.
    pub fn unpack(&self, raw: &[u8], row: &mut [u8]) {
        let (depth, width) = (self.mode.depth(), row.len() / self.mode.depth());
        if let Layout::Same = self.layout {
            return row.copy_from_slice(&raw[..row.len()]);
        }
        for (x, pixel) in row.chunks_exact_mut(depth).enumerate() {
            store(pixel, self.read(raw, x, width, ink_of(pixel)));
        }
    }

    #[inline]
    fn read(&self, raw: &[u8], x: usize, width: usize, old: Ink) -> Ink {
        match self.layout {
            Layout::Same => old,
            Layout::Packed { bits, scale, lowest_first } => {
                let byte = raw[x / (8 / bits)] ^ self.inversion;
                let byte = if lowest_first { byte.reverse_bits() } else { byte };
                [(byte << (x % (8 / bits) * bits) >> (8 - bits)) * scale, 0, 0, 0]
            }
            Layout::Samples { ref bands, size, high, planar } => {
                // One band alone leaves the others as they are. Otherwise what is missing is opaque.
                let mut ink = if bands.len() == 1 { old } else { [255; 4] };
                for (sample, band) in bands.iter().enumerate() {
                    let index = if planar { sample * width + x } else { x * bands.len() + sample };
                    ink[band.clone()].fill(self.level(raw[index * size + high] ^ self.inversion));
                }
                ink
            }
            Layout::Short { green_bits } => {
                let word = u32::from(u16::from_le_bytes([raw[2 * x], raw[2 * x + 1]]));
                let part = |shift: u32, bits: u32| ((word >> shift) % (1 << bits) * 255 / ((1 << bits) - 1)) as u8;
                [part(5 + green_bits, 5), part(5, green_bits), part(0, 5), 255]
            }
            Layout::Number { size, big_endian, signed, float } => {
                let mut bytes = [0; 8];
                bytes[..size].copy_from_slice(&raw[x * size..][..size]);
                if big_endian {
                    bytes[..size].reverse();
                }
                let (word, unused) = (u64::from_le_bytes(bytes), 64 - 8 * size);
                self.mode.ink(match size {
                    4 if float => f32::from_bits(word as u32).into(),
                    8 => f64::from_bits(word),
                    _ if signed || size == 4 && self.mode == Mode::Integer => {
                        ((word << unused) as i64 >> unused) as f64
                    }
                    _ => word as f64,
                })
            }
        }
    }

    /// `raw` has the size for the pixels of `row`.
    pub fn pack(&self, row: &[u8], raw: &mut [u8]) {
        let (depth, width) = (self.mode.depth(), row.len() / self.mode.depth());
        if let Layout::Same = self.layout {
            return raw.copy_from_slice(row);
        }
        raw.fill(0);
        row.chunks_exact(depth).enumerate().for_each(|(x, pixel)| self.write(raw, x, width, ink_of(pixel)));
    }

    #[inline]
    fn write(&self, raw: &mut [u8], x: usize, width: usize, ink: Ink) {
        match self.layout {
            Layout::Same => {}
            Layout::Packed { bits, scale, lowest_first } => {
                let value = (self.level(ink[0]) ^ self.inversion) / scale;
                let shifted = value << (8 - bits) >> (x % (8 / bits) * bits);
                raw[x / (8 / bits)] |= if lowest_first { shifted.reverse_bits() } else { shifted };
            }
            Layout::Samples { ref bands, size, high, planar } => {
                for (sample, band) in bands.iter().enumerate() {
                    let index = if planar { sample * width + x } else { x * bands.len() + sample };
                    raw[index * size + high] =
                        if band.is_empty() { 255 } else { self.level(ink[band.start]) ^ self.inversion };
                }
            }
            Layout::Short { green_bits } => {
                let [red, green, blue, _] = ink.map(u16::from);
                let word = red >> 3 << (5 + green_bits) | green >> (8 - green_bits) << 5 | blue >> 3;
                raw[2 * x..][..2].copy_from_slice(&word.to_le_bytes());
            }
            Layout::Number { size, big_endian, signed, float } => {
                let number = self.mode.number(ink);
                let word = match size {
                    4 if float => (number as f32).to_bits().into(),
                    8 => number.to_bits(),
                    2 if !signed => (number as u16).into(),
                    _ => number as i64 as u64,
                };
                let bytes = &mut raw[x * size..][..size];
                bytes.copy_from_slice(&word.to_le_bytes()[..size]);
                if big_endian {
                    bytes.reverse();
                }
            }
        }
    }
}

/// A part of an image, and how its rows are stored.
pub struct Tile {
    pub(super) window: Window,
    pub(super) raw: RawMode,
}

impl Tile {
    pub fn new(image: &Image, window: Window, raw: RawMode) -> Result<Self> {
        let fits = raw.mode == image.mode && window.within(image.window()) == window;
        fits.then_some(Self { window, raw }).ok_or(Error::Value("tile cannot extend outside image"))
    }

    pub fn row_size(&self) -> usize {
        self.raw.row_size(self.window.width())
    }

    /// The bytes in the image of the tile's row `y`.
    pub(super) fn range(&self, image: &Image, y: usize) -> std::ops::Range<usize> {
        let start = (self.window.top as usize + y) * image.stride() + self.window.left as usize * image.mode.depth();
        start..start + self.window.width() * image.mode.depth()
    }

    fn place(&self, index: usize, upwards: bool) -> usize {
        if upwards { self.window.height() - 1 - index } else { index }
    }

    /// Reads as many rows as `data` has, each `stride` bytes after the last. Says whether that was all.
    pub fn read(
        &self,
        budget: &mut dyn Budget,
        image: &mut Image,
        data: &[u8],
        stride: usize,
        upwards: bool,
    ) -> Result<bool> {
        let rows = data.chunks(stride.max(self.row_size()).max(1)).filter(|raw| raw.len() >= self.row_size());
        let mut count = 0;
        for raw in rows.take(self.window.height()) {
            budget.charge(1 + raw.len() as u64 / 8)?;
            let range = self.range(image, self.place(count, upwards));
            self.raw.unpack(raw, &mut image.pixels[range]);
            count += 1;
        }
        Ok(count == self.window.height())
    }

    pub fn write(&self, budget: &mut dyn Budget, image: &Image, stride: usize, upwards: bool) -> Result<Vec<u8>> {
        let stride = stride.max(self.row_size());
        let mut data = filled(budget, &[stride, self.window.height()], 0)?;
        for (index, raw) in data.chunks_mut(stride.max(1)).enumerate() {
            budget.charge(1 + raw.len() as u64 / 8)?;
            self.raw.pack(&image.pixels[self.range(image, self.place(index, upwards))], &mut raw[..self.row_size()]);
        }
        Ok(data)
    }
}
