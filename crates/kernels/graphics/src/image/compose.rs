//! Putting images and colours together.

use super::{Image, Ink, MISMATCH, Mode, WRONG_MODE, store};
use crate::geometry::Window;
use crate::metered::{Budget, Error, Result};
use crate::raster::{multiply, over};

/// What is pasted.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Image(&'a Image),
    Colour(Ink),
}

/// `weight` 255ths of `new`, and the rest of `old`.
#[inline]
pub(super) fn mix(old: u8, new: u8, weight: u8) -> u8 {
    let sum = u32::from(old) * u32::from(255 - weight) + u32::from(new) * u32::from(weight) + 128;
    ((sum + (sum >> 8)) >> 8) as u8
}

/// One of pillow's channel operations, by its name.
pub fn channel_operation(name: &str) -> Option<fn(i32, i32) -> i32> {
    fn light(a: i32, b: i32, is_dark: bool) -> i32 {
        if is_dark { a * b / 127 } else { 255 - (255 - a) * (255 - b) / 127 }
    }
    Some(match name {
        "lighter" => i32::max,
        "darker" => i32::min,
        "difference" => |a, b| (a - b).abs(),
        "multiply" => |a, b| a * b / 255,
        "screen" => |a, b| 255 - (255 - a) * (255 - b) / 255,
        "add" => |a, b| a + b,
        "subtract" => |a, b| a - b,
        "add_modulo" => |a, b| (a + b) & 255,
        "subtract_modulo" => |a, b| (a - b) & 255,
        "and" => |a, b| 255 * i32::from(a != 0 && b != 0),
        "or" => |a, b| 255 * i32::from(a != 0 || b != 0),
        "xor" => |a, b| 255 * i32::from((a != 0) != (b != 0)),
        "soft_light" => |a, b| (255 - a) * a * b / 65536 + a * (255 - (255 - a) * (255 - b) / 255) / 255,
        "hard_light" => |a, b| light(a, b, b < 128),
        "overlay" => |a, b| light(a, b, a < 128),
        _ => return None,
    })
}

/// One of the operations of `ImageMath`, by its name. Those on one image ignore the second number.
pub fn arithmetic(name: &str, mode: Mode) -> Option<fn(f64, f64) -> f64> {
    Some(match (name, mode == Mode::Integer) {
        ("abs", _) => |a, _| a.abs(),
        ("neg", _) => |a, _| -a,
        ("add", _) => |a, b| a + b,
        ("sub", _) => |a, b| a - b,
        ("mul", _) => |a, b| a * b,
        ("div", _) => |a, b| if b == 0.0 { 0.0 } else { a / b },
        ("mod", _) => |a, b| if b == 0.0 { 0.0 } else { a % b },
        ("pow", true) => |a, b| a.powf(b) + 0.5,
        ("pow", false) => f64::powf,
        ("diff", _) => |a, b| (a - b).abs(),
        ("min", _) => f64::min,
        ("max", _) => f64::max,
        ("eq", _) => |a, b| (a == b).into(),
        ("ne", _) => |a, b| (a != b).into(),
        ("lt", _) => |a, b| (a < b).into(),
        ("le", _) => |a, b| (a <= b).into(),
        ("gt", _) => |a, b| (a > b).into(),
        ("ge", _) => |a, b| (a >= b).into(),
        ("invert", true) => |a, _| -a - 1.0,
        ("and", true) => |a, b| (a as i32 & b as i32).into(),
        ("or", true) => |a, b| (a as i32 | b as i32).into(),
        ("xor", true) => |a, b| (a as i32 ^ b as i32).into(),
        ("lshift", true) => |a, b| (a as i32).wrapping_shl(b as u32).into(),
        ("rshift", true) => |a, b| (a as i32).wrapping_shr(b as u32).into(),
        _ => return None,
    })
}

impl Image {
    /// A source image and a mask have the size of `place`, which may reach outside this image.
    pub fn paste(&mut self, budget: &mut dyn Budget, source: Source, place: Window, mask: Option<&Self>) -> Result<()> {
        let (size, depth, shown) = ((place.width(), place.height()), self.mode.depth(), place.within(self.window()));
        let fits = match source {
            Source::Image(image) => {
                image.size() == size && (image.mode.depth() == depth || depth == 3 && image.mode.has_alpha())
            }
            Source::Colour(_) => true,
        };
        if !fits || mask.is_some_and(|mask| mask.size() != size) {
            return Err(MISMATCH);
        }
        if mask.is_some_and(|mask| !matches!(mask.mode.name(), "1" | "L" | "LA" | "RGBA" | "RGBa")) {
            return Err(Error::Value("bad transparency mask"));
        }
        let mode = self.mode;
        for y in shown.rows() {
            budget.charge(1 + shown.width() as u64 / 2)?;
            let start = (y as i64 - place.top) as usize * size.0 + (shown.left - place.left) as usize;
            let row = &mut self.row_mut(y)[shown.left as usize * depth..shown.right as usize * depth];
            match (source, mask) {
                (Source::Image(image), None) if image.mode.depth() == depth => {
                    row.copy_from_slice(&image.pixels[start * depth..][..row.len()]);
                }
                (Source::Colour(ink), None) => row.chunks_exact_mut(depth).for_each(|pixel| store(pixel, ink)),
                _ => (start..)
                    .zip(row.chunks_exact_mut(depth))
                    .for_each(|(index, pixel)| source.put(pixel, mode, mask, index)),
            }
        }
        Ok(())
    }

    /// Each byte from the two at its place, for as much as the images share.
    pub fn combine(&self, budget: &mut dyn Budget, other: &Self, operation: impl Fn(u8, u8) -> u8) -> Result<Self> {
        self.require_bytes()?;
        if other.mode.is_wide() || self.mode.bands() != other.mode.bands() {
            return Err(MISMATCH);
        }
        let mut out = self.blank(budget, self.width.min(other.width), self.height.min(other.height))?;
        for y in 0..out.height {
            budget.charge(1 + out.stride() as u64 / 4)?;
            out.row_mut(y)
                .iter_mut()
                .zip(self.row(y))
                .zip(other.row(y))
                .for_each(|((out, &a), &b)| *out = operation(a, b));
        }
        Ok(out)
    }

    pub fn under(&self, budget: &mut dyn Budget, top: &Self) -> Result<Self> {
        if !matches!(self.mode, Mode::Rgba | Mode::GreyAlpha) {
            return Err(WRONG_MODE);
        }
        if (self.mode, self.size()) != (top.mode, top.size()) {
            return Err(MISMATCH);
        }
        self.map(budget, self.mode, |ink, index| {
            let (mut pixel, colour) = (self.colour(ink), top.colour(top.get(index)));
            over(&mut pixel, colour, colour[3]);
            if self.mode == Mode::Rgba { pixel } else { [pixel[0], pixel[3], 0, 0] }
        })
    }

    fn check_band(&self, band: usize) -> Result<()> {
        self.require_bytes()?;
        if band < self.mode.bands() { Ok(()) } else { Err(Error::Value("band index out of range")) }
    }

    pub fn band(&self, budget: &mut dyn Budget, band: usize) -> Result<Self> {
        if band == 0 && self.mode.bands() == 1 {
            return self.copy(budget);
        }
        self.check_band(band)?;
        self.map(budget, Mode::Grey, |ink, _| [ink[band]; 4])
    }

    pub fn put_band(&mut self, budget: &mut dyn Budget, band: usize, source: Source) -> Result<()> {
        self.check_band(band)?;
        budget.charge(self.pixels.len() as u64 / 16)?;
        let levels = self.pixels.iter_mut().skip(band).step_by(self.mode.depth());
        match source {
            Source::Image(image) if image.size() != (self.width, self.height) || image.mode.depth() != 1 => {
                return Err(MISMATCH);
            }
            Source::Image(image) => levels.zip(&image.pixels).for_each(|(level, &new)| *level = new),
            Source::Colour(ink) => levels.for_each(|level| *level = ink[0]),
        }
        Ok(())
    }
}

impl Source<'_> {
    #[inline]
    fn put(self, pixel: &mut [u8], mode: Mode, mask: Option<&Image>, index: usize) {
        let ink = match self {
            Self::Image(image) if image.mode.depth() != pixel.len() => image.colour(image.get(index)),
            Self::Image(image) => image.get(index),
            Self::Colour(ink) => ink,
        };
        let weight = mask.map_or(255, |mask| match mask.get(index)[mask.mode.depth() - 1] {
            1.. if mask.mode == Mode::Bilevel => 255,
            weight => weight,
        });
        if weight == 255 {
            store(pixel, ink);
        } else if mask.is_some_and(|mask| mask.mode == Mode::RgbPremultiplied) && mode.depth() == 4 {
            pixel.iter_mut().zip(ink).for_each(|(old, new)| *old = multiply(*old, !weight).saturating_add(new));
        } else if weight > 0 {
            // A colour takes nothing from the colour of a pixel that is transparent.
            let last = pixel.len() - 1;
            if matches!(self, Self::Colour(_)) && mode.has_alpha() && pixel[last] == 0 {
                pixel[..last].copy_from_slice(&ink[..last]);
            }
            pixel.iter_mut().zip(ink).for_each(|(old, new)| *old = mix(*old, new, weight));
        }
    }
}
