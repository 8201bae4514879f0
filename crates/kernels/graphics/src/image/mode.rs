//! What the bytes of a pixel mean.

use serde::{Deserialize, Serialize};

use super::Ink;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// A byte for each pixel, in which all but zero is white.
    Bilevel,
    Grey,
    GreyAlpha,
    GreyPremultiplied,
    Indexed,
    IndexedAlpha,
    Rgb,
    Rgba,
    RgbPremultiplied,
    Rgbx,
    Cmyk,
    YCbCr,
    Hsv,
    Lab,
    Integer,
    Float,
    Short,
    ShortLittle,
    ShortNative,
    ShortBig,
}

/// Each mode in order, with its name and a letter for each band.
const MODES: [(Mode, &str, &str); 20] = [
    (Mode::Bilevel, "1", "1"),
    (Mode::Grey, "L", "L"),
    (Mode::GreyAlpha, "LA", "LA"),
    (Mode::GreyPremultiplied, "La", "La"),
    (Mode::Indexed, "P", "P"),
    (Mode::IndexedAlpha, "PA", "PA"),
    (Mode::Rgb, "RGB", "RGB"),
    (Mode::Rgba, "RGBA", "RGBA"),
    (Mode::RgbPremultiplied, "RGBa", "RGBa"),
    (Mode::Rgbx, "RGBX", "RGBX"),
    (Mode::Cmyk, "CMYK", "CMYK"),
    (Mode::YCbCr, "YCbCr", "Ybr"),
    (Mode::Hsv, "HSV", "HSV"),
    (Mode::Lab, "LAB", "LAB"),
    (Mode::Integer, "I", "I"),
    (Mode::Float, "F", "F"),
    (Mode::Short, "I;16", "I"),
    (Mode::ShortLittle, "I;16L", "I"),
    (Mode::ShortNative, "I;16N", "I"),
    (Mode::ShortBig, "I;16B", "I"),
];

impl Mode {
    pub fn named(name: &str) -> Option<Self> {
        MODES.iter().find(|mode| mode.1 == name).map(|mode| mode.0)
    }

    pub fn name(self) -> &'static str {
        MODES[self as usize].1
    }

    #[inline]
    pub(super) fn letters(self) -> &'static [u8] {
        MODES[self as usize].2.as_bytes()
    }

    #[inline]
    pub fn bands(self) -> usize {
        self.letters().len()
    }

    /// Whether a pixel is one number of several bytes.
    #[inline]
    pub fn is_wide(self) -> bool {
        self as u8 >= Self::Integer as u8
    }

    pub fn is_indexed(self) -> bool {
        matches!(self, Self::Indexed | Self::IndexedAlpha)
    }

    /// If so, it is the last band.
    pub fn has_alpha(self) -> bool {
        matches!(self.letters(), [.., b'A' | b'a'])
    }

    /// The bytes of a pixel.
    #[inline]
    pub fn depth(self) -> usize {
        match self {
            Self::Integer | Self::Float => 4,
            _ if self.is_wide() => 2,
            _ => self.bands(),
        }
    }

    /// The value of the first band.
    #[inline]
    pub fn number(self, ink: Ink) -> f64 {
        match self {
            Self::Integer => i32::from_le_bytes(ink).into(),
            Self::Float => f32::from_le_bytes(ink).into(),
            Self::ShortBig => u16::from_be_bytes([ink[0], ink[1]]).into(),
            _ if self.is_wide() => u16::from_le_bytes([ink[0], ink[1]]).into(),
            _ => ink[0].into(),
        }
    }

    /// The pixel whose first band is the number, cut towards zero and held within the band's range.
    #[inline]
    pub fn ink(self, number: f64) -> Ink {
        match self {
            Self::Integer => (number as i32).to_le_bytes(),
            Self::Float => (number as f32).to_le_bytes(),
            Self::ShortBig => u32::from((number as u16).swap_bytes()).to_le_bytes(),
            _ if self.is_wide() => u32::from(number as u16).to_le_bytes(),
            _ => [number as u8, 0, 0, 0],
        }
    }

    /// As [`Self::ink`], but an integer is the nearest.
    pub(super) fn rounded(self, number: f64) -> Ink {
        self.ink(if self == Self::Float { number } else { number.round() })
    }
}
