//! Images as pillow has them. The errors carry pillow's messages.

pub mod codec;
pub mod compose;
mod convert;
pub mod draw;
mod filter;
mod mode;
mod quantize;
pub mod raw;
mod reshape;
mod resize;
mod statistics;

pub use mode::Mode;
use serde::{Deserialize, Serialize};

use crate::geometry::Window;
use crate::metered::{Budget, Error, Result, filled};
use crate::raster::Rgba;

pub const WRONG_MODE: Error = Error::Value("image has wrong mode");
pub const MISMATCH: Error = Error::Value("images do not match");

/// The bytes of a pixel. An image uses as many as its mode has.
pub type Ink = [u8; 4];

#[derive(Clone, Serialize, Deserialize)]
pub struct Palette {
    pub mode: Mode,
    pub colours: Vec<Rgba>,
}

impl Palette {
    pub fn colour(&self, index: u8) -> Rgba {
        self.colours.get(usize::from(index)).copied().unwrap_or([0, 0, 0, 255])
    }
}

#[derive(Serialize, Deserialize)]
pub struct Image {
    mode: Mode,
    width: usize,
    height: usize,
    /// Rows from the top, with no padding.
    pixels: Vec<u8>,
    /// It counts only in the modes P and PA.
    pub palette: Palette,
}

impl Image {
    const LONGEST_SIDE: usize = 1 << 30;

    /// All zero.
    pub fn new(budget: &mut dyn Budget, mode: Mode, width: usize, height: usize) -> Result<Self> {
        if width.max(height) > Self::LONGEST_SIDE {
            return Err(Error::Value("bad image size"));
        }
        let pixels = filled(budget, &[width, height, mode.depth()], 0)?;
        Ok(Self { mode, width, height, pixels, palette: Palette { mode: Mode::Rgb, colours: Vec::new() } })
    }

    /// With this one's mode and palette.
    pub fn blank(&self, budget: &mut dyn Budget, width: usize, height: usize) -> Result<Self> {
        Ok(Self { palette: self.palette.clone(), ..Self::new(budget, self.mode, width, height)? })
    }

    pub fn copy(&self, budget: &mut dyn Budget) -> Result<Self> {
        let mut copy = self.blank(budget, self.width, self.height)?;
        copy.pixels.copy_from_slice(&self.pixels);
        Ok(copy)
    }

    /// For one that was loaded. Nothing else may be asked of one that is not.
    pub fn is_valid(&self) -> bool {
        self.width.max(self.height) <= Self::LONGEST_SIDE
            && self.width as u64 * self.height as u64 * self.mode.depth() as u64 == self.pixels.len() as u64
            && self.palette.colours.len() <= 256
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.pixels
    }

    /// Makes an image of grey levels one of indices into its palette. Says whether it now is one.
    pub fn use_palette(&mut self) -> bool {
        self.mode = match self.mode {
            Mode::Grey | Mode::Indexed => Mode::Indexed,
            Mode::GreyAlpha | Mode::IndexedAlpha => Mode::IndexedAlpha,
            _ => return false,
        };
        true
    }

    pub fn window(&self) -> Window {
        Window::at(0, 0, self.width, self.height)
    }

    fn stride(&self) -> usize {
        self.width * self.mode.depth()
    }

    fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.stride()..][..self.stride()]
    }

    fn row_mut(&mut self, y: usize) -> &mut [u8] {
        let stride = self.stride();
        &mut self.pixels[y * stride..][..stride]
    }

    /// The pixel at an index that counts along the rows.
    #[inline]
    pub fn get(&self, index: usize) -> Ink {
        let depth = self.mode.depth();
        ink_of(self.pixels.get(index.saturating_mul(depth)..).and_then(|rest| rest.get(..depth)).unwrap_or_default())
    }

    #[inline]
    pub fn set(&mut self, index: usize, ink: Ink) {
        let depth = self.mode.depth();
        store(
            self.pixels
                .get_mut(index.saturating_mul(depth)..)
                .and_then(|rest| rest.get_mut(..depth))
                .unwrap_or_default(),
            ink,
        );
    }

    /// An image of this size, each of whose pixels `pixel` gives from its column and row at a cost of `steps`.
    #[inline]
    fn paint(
        mut self,
        budget: &mut dyn Budget,
        steps: usize,
        mut pixel: impl FnMut(usize, usize) -> Ink,
    ) -> Result<Self> {
        let piece_len = ((1 << 16) / steps.max(1)).clamp(1, 1024);
        let (depth, stride) = (self.mode.depth(), self.stride().max(1));
        for (y, row) in self.pixels.chunks_mut(stride).enumerate() {
            for (piece, pixels) in row.chunks_mut(piece_len * depth).enumerate() {
                budget.charge((pixels.len() / depth) as u64 * steps as u64 / 2 + 1)?;
                for (x, out) in (piece * piece_len..).zip(pixels.chunks_exact_mut(depth)) {
                    store(out, pixel(x, y));
                }
            }
        }
        Ok(self)
    }

    /// An image in `mode`, each of whose pixels comes from this one's and its index.
    #[inline]
    pub fn map(&self, budget: &mut dyn Budget, mode: Mode, mut pixel: impl FnMut(Ink, usize) -> Ink) -> Result<Self> {
        let blank = Self { palette: self.palette.clone(), ..Self::new(budget, mode, self.width, self.height)? };
        blank.paint(budget, 1, |x, y| pixel(self.get(y * self.width + x), y * self.width + x))
    }

    fn require_bytes(&self) -> Result<()> {
        if self.mode.is_wide() { Err(WRONG_MODE) } else { Ok(()) }
    }
}

#[inline]
fn ink_of(bytes: &[u8]) -> Ink {
    match *bytes {
        [a] => [a, 0, 0, 0],
        [a, b] => [a, b, 0, 0],
        [a, b, c] => [a, b, c, 0],
        [a, b, c, d, ..] => [a, b, c, d],
        [] => [0; 4],
    }
}

#[inline]
fn store(bytes: &mut [u8], ink: Ink) {
    match bytes {
        [a] => *a = ink[0],
        [a, b] => [*a, *b, ..] = ink,
        [a, b, c] => [*a, *b, *c, _] = ink,
        [a, b, c, d, ..] => [*a, *b, *c, *d] = ink,
        [] => {}
    }
}
