//! From one mode to another.

use super::{Image, Ink, Mode, Palette, WRONG_MODE};
use crate::metered::{Budget, Result};
use crate::raster::{Rgba, multiply};

/// The weights of ITU-R 601, in 65536ths.
#[inline]
fn luma([red, green, blue, _]: Rgba) -> u8 {
    ((u32::from(red) * 19595 + u32::from(green) * 38470 + u32::from(blue) * 7471 + 0x8000) >> 16) as u8
}

#[inline]
fn exact_luma([red, green, blue, _]: Rgba) -> f32 {
    (u32::from(red) * 299 + u32::from(green) * 587 + u32::from(blue) * 114) as f32 / 1000.0
}

#[inline]
fn divide(channel: u8, alpha: u8) -> u8 {
    (255 * u32::from(channel)).checked_div(alpha.into()).map_or(channel, |quotient| quotient.min(255) as u8)
}

fn to_hsv([red, green, blue, _]: Rgba) -> Ink {
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let range = f32::from(most - least);
    let [r, g, b] = [red, green, blue].map(|channel| f64::from(f32::from(most - channel) / range));
    let sixths = if red == most {
        b - g
    } else if green == most {
        2.0 + r - b
    } else {
        4.0 + g - r
    } as f32;
    let hue = ((f64::from(sixths) / 6.0 + 1.0) % 1.0) as f32;
    [(f64::from(hue) * 255.0) as u8, (f64::from(range / f32::from(most)) * 255.0) as u8, most, 0]
}

fn from_hsv([hue, saturation, value, _]: Ink) -> Rgba {
    let sixths = f64::from(hue) * 6.0 / 255.0;
    let dimmed = |part: f64| (f64::from(value) * (1.0 - f64::from(saturation) / 255.0 * part)).round() as u8;
    let (v, p, q, t) = (value, dimmed(1.0), dimmed(sixths.fract()), dimmed(1.0 - sixths.fract()));
    let [red, green, blue] = [[v, t, p], [q, v, p], [p, v, t], [p, q, v], [t, p, v], [v, p, q]][sixths as usize % 6];
    [red, green, blue, 255]
}

/// A sum of products, each of which is first rounded to 64ths.
fn weighted(terms: &[(f64, i32)]) -> i32 {
    terms.iter().map(|&(weight, value)| (weight * f64::from(value) * 64.0 + 0.5) as i32).sum::<i32>() >> 6
}

fn to_ycbcr(colour: Rgba) -> Ink {
    let [r, g, b, _] = colour.map(i32::from);
    let mix = |[x, y, z]: [f64; 3], offset: i32| (weighted(&[(x, r), (y, g), (z, b)]) + offset) as u8;
    [mix([0.299, 0.587, 0.114], 0), mix([-0.16874, -0.33126, 0.5], 128), mix([0.5, -0.41869, -0.08131], 128), 0]
}

fn from_ycbcr(ink: Ink) -> Rgba {
    let [y, cb, cr, _] = ink.map(i32::from);
    let mix = |blue: f64, red: f64| (y + weighted(&[(blue, cb - 128), (red, cr - 128)])).clamp(0, 255) as u8;
    [mix(0.0, 1.402), mix(-0.34414, -0.71414), mix(1.772, 0.0), 255]
}

impl Palette {
    pub fn greys() -> Self {
        Self { mode: Mode::Rgb, colours: (0..=255).map(|grey| [grey, grey, grey, 255]).collect() }
    }

    /// The 216 colours of early browsers, after ten entries that are kept free.
    pub fn web() -> Self {
        let cube = (0..216).map(|index| [index % 6 * 51, index / 6 % 6 * 51, index / 36 * 51, 255]);
        Self { mode: Mode::Rgb, colours: [[0, 0, 0, 255]; 10].into_iter().chain(cube).collect() }
    }
}

impl Mode {
    #[inline]
    fn encode(self, colour @ [red, green, blue, alpha]: Rgba) -> Ink {
        match self {
            Self::Rgb | Self::Rgba | Self::Lab => colour,
            Self::Rgbx => [red, green, blue, 255],
            Self::RgbPremultiplied => [multiply(red, alpha), multiply(green, alpha), multiply(blue, alpha), alpha],
            Self::Bilevel => [if exact_luma(colour) >= 128.0 { 255 } else { 0 }; 4],
            Self::GreyPremultiplied => [multiply(luma(colour), alpha), alpha, 0, 0],
            Self::Grey | Self::GreyAlpha | Self::Indexed | Self::IndexedAlpha => [luma(colour), alpha, 0, 0],
            Self::Cmyk => [!red, !green, !blue, 0],
            Self::YCbCr => to_ycbcr(colour),
            Self::Hsv => to_hsv(colour),
            Self::Float => exact_luma(colour).to_le_bytes(),
            _ => self.ink(luma(colour).into()),
        }
    }

    fn is_grey(self) -> bool {
        self.bands() < 3 && !self.is_indexed()
    }
}

impl Image {
    #[inline]
    pub(super) fn colour(&self, ink @ [a, b, c, d]: Ink) -> Rgba {
        let grey = |level: u8, alpha: u8| [level, level, level, alpha];
        let entry =
            || if self.palette.mode == Mode::Cmyk { from_cmyk(self.palette.colour(a)) } else { self.palette.colour(a) };
        match self.mode {
            Mode::Rgba => ink,
            Mode::Rgb | Mode::Rgbx | Mode::Lab => [a, b, c, 255],
            Mode::RgbPremultiplied => [divide(a, d), divide(b, d), divide(c, d), d],
            Mode::Bilevel => grey(if a == 0 { 0 } else { 255 }, 255),
            Mode::Grey => grey(a, 255),
            Mode::GreyAlpha => grey(a, b),
            Mode::GreyPremultiplied => grey(divide(a, b), b),
            Mode::Indexed => entry(),
            Mode::IndexedAlpha => [entry()[0], entry()[1], entry()[2], b],
            Mode::Cmyk => from_cmyk(ink),
            Mode::YCbCr => from_ycbcr(ink),
            Mode::Hsv => from_hsv(ink),
            mode => grey(mode.number(ink) as u8, 255),
        }
    }

    /// As [`Self::map`], for the common conversions. With the sizes of the pixels known, it is many times quicker.
    fn repack<const FROM: usize, const TO: usize>(
        &self,
        budget: &mut dyn Budget,
        mode: Mode,
        pixel: impl Fn([u8; FROM]) -> [u8; TO],
    ) -> Result<Self> {
        const PIECE: usize = 4096;
        let mut out = Self { palette: Palette::greys(), ..Self::new(budget, mode, self.width, self.height)? };
        for (new, old) in out.pixels.as_chunks_mut().0.chunks_mut(PIECE).zip(self.pixels.as_chunks().0.chunks(PIECE)) {
            budget.charge(old.len() as u64 / 8)?;
            new.iter_mut().zip(old).for_each(|(new, &old)| *new = pixel(old));
        }
        Ok(out)
    }

    /// Colours that become indices are matched to `palette`, or to the web's.
    pub fn convert(
        &self,
        budget: &mut dyn Budget,
        mode: Mode,
        dither: bool,
        palette: Option<&Palette>,
    ) -> Result<Self> {
        match (self.mode, mode) {
            (from, to) if from == to => self.copy(budget),
            (Mode::Rgb, Mode::Grey) => self.repack(budget, mode, |[red, green, blue]| [luma([red, green, blue, 0])]),
            (Mode::Rgba, Mode::Grey) => self.repack(budget, mode, |colour| [luma(colour)]),
            (Mode::Rgb, Mode::Rgba) => self.repack(budget, mode, |[red, green, blue]| [red, green, blue, 255]),
            (Mode::Rgba, Mode::Rgb) => self.repack(budget, mode, |[red, green, blue, _]| [red, green, blue]),
            (Mode::Grey, Mode::Rgb) => self.repack(budget, mode, |[level]| [level; 3]),
            (Mode::Lab, _) | (_, Mode::Lab) => Err(WRONG_MODE),
            (from, to) if from.is_wide() && to.is_wide() => self.map(budget, to, |ink, _| to.ink(from.number(ink))),
            (Mode::Indexed, Mode::IndexedAlpha) => self.map(budget, mode, |ink, _| [ink[0], self.colour(ink)[3], 0, 0]),
            (Mode::IndexedAlpha, Mode::Indexed) | (Mode::YCbCr, Mode::Grey) => self.map(budget, mode, |ink, _| ink),
            (from, to) if to.is_indexed() && !from.is_grey() => {
                self.matched(budget, to, palette.cloned().unwrap_or_else(Palette::web), dither)
            }
            (from, Mode::Bilevel) if dither && !from.is_indexed() => self.diffused(
                budget,
                mode,
                |colour: [u8; 1], _| {
                    let level = if colour[0] > 128 { 255 } else { 0 };
                    ([level; 4], [level])
                },
                |colour| [exact_luma(colour) as u8],
            ),
            (from, Mode::Cmyk) if from.is_grey() => self.map(budget, mode, |ink, _| [0, 0, 0, !self.colour(ink)[0]]),
            (from, Mode::YCbCr) if from.is_grey() => {
                self.map(budget, mode, |ink, _| [self.colour(ink)[0], 128, 128, 0])
            }
            _ => {
                let converted = self.map(budget, mode, |ink, _| mode.encode(self.colour(ink)))?;
                Ok(Self { palette: palette.cloned().unwrap_or_else(Palette::greys), ..converted })
            }
        }
    }

    /// To a mode with alpha, in which the pixels that equal `key` are transparent.
    pub fn convert_keyed(&self, budget: &mut dyn Budget, mode: Mode, key: Ink) -> Result<Self> {
        let depth = self.mode.depth();
        self.map(budget, mode, |ink, _| {
            let [red, green, blue, _] = self.colour(ink);
            mode.encode([red, green, blue, if ink[..depth] == key[..depth] { 0 } else { 255 }])
        })
    }

    /// Each row of the matrix gives a band from the three of this image and a constant.
    pub fn convert_by_matrix(&self, budget: &mut dyn Budget, mode: Mode, matrix: &[[f32; 4]]) -> Result<Self> {
        if self.mode.bands() != 3 || matrix.len() != mode.depth() {
            return Err(WRONG_MODE);
        }
        self.map(budget, mode, |ink, _| {
            let [red, green, blue, _] = ink.map(f32::from);
            std::array::from_fn(|band| {
                matrix.get(band).map_or(0, |[a, b, c, d]| (a * red + b * green + c * blue + d + 0.5) as u8)
            })
        })
    }

    /// Looks each band up in its own part of `table`.
    pub fn look_up(&self, budget: &mut dyn Budget, mode: Mode, table: &[f64]) -> Result<Self> {
        let bands = self.mode.bands();
        let entries = if self.mode.is_wide() { 1 << 16 } else { 256 * bands };
        if table.len() != entries {
            return Err(crate::metered::Error::Value("wrong number of lut entries"));
        }
        match (bands, mode.bands()) {
            (1, 1) => {
                self.map(budget, mode, |ink, _| mode.ink(table[(self.mode.number(ink) as usize).min(entries - 1)]))
            }
            _ if mode == self.mode => self.map(budget, mode, |ink, _| {
                std::array::from_fn(|band| {
                    table.get(256 * band + usize::from(ink[band])).map_or(0, |&entry| entry as u8)
                })
            }),
            _ => Err(crate::metered::Error::Value("point operation not supported for this mode")),
        }
    }
}

fn from_cmyk([cyan, magenta, yellow, black]: Ink) -> Rgba {
    let light = |ink: u8| !black - multiply(ink, !black);
    [light(cyan), light(magenta), light(yellow), 255]
}
