//! Putting one colour over another.

use super::Canvas;
use super::coverage::Span;

pub type Rgba = [u8; 4];

/// From channels between 0 and 1.
#[inline]
pub fn rgba(channels: [f64; 4]) -> Rgba {
    channels.map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// The product of two fractions of 255.
#[inline]
pub fn multiply(a: u8, b: u8) -> u8 {
    let product = u32::from(a) * u32::from(b) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

/// Puts `colour` over `pixel`, with `alpha` in place of its own.
#[inline]
pub fn over(pixel: &mut Rgba, colour: Rgba, alpha: u8) {
    let (top, rest) = (u32::from(alpha), u32::from(255 - alpha));
    if alpha == 255 {
        *pixel = [colour[0], colour[1], colour[2], 255];
    } else if pixel[3] == 255 {
        let mix = |at: usize| ((u32::from(colour[at]) * top + u32::from(pixel[at]) * rest + 127) / 255) as u8;
        *pixel = [mix(0), mix(1), mix(2), 255];
    } else if alpha > 0 {
        let (top, below) = (top * 255, u32::from(pixel[3]) * rest);
        let total = top + below;
        let mix = |at: usize| ((u32::from(colour[at]) * top + u32::from(pixel[at]) * below + total / 2) / total) as u8;
        *pixel = [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8];
    }
}

/// A canvas, and how much of each pixel the clip path lets through. What it is given lies within the canvas.
pub struct Target<'a> {
    pub canvas: Canvas<'a>,
    pub mask: Option<&'a [u8]>,
}

impl Target<'_> {
    #[inline]
    pub fn fill(&mut self, span: Span, colour: Rgba) {
        if self.mask.is_some() {
            return self.shade(span.x, span.y, span.len, |_| (colour, span.cover));
        }
        let pixels = &mut self.canvas.pixels[span.y as usize * self.canvas.width + span.x as usize..][..span.len];
        match multiply(colour[3], span.cover) {
            255 => pixels.fill(colour),
            alpha => pixels.iter_mut().for_each(|pixel| over(pixel, colour, alpha)),
        }
    }

    /// `paint` gives the colour and the cover of each of the `len` pixels.
    #[inline]
    pub fn shade(&mut self, x: i64, y: i64, len: usize, paint: impl Fn(usize) -> (Rgba, u8)) {
        let start = y as usize * self.canvas.width + x as usize;
        for (index, pixel) in self.canvas.pixels[start..][..len].iter_mut().enumerate() {
            let (colour, cover) = paint(index);
            let cover = self.mask.map_or(cover, |mask| multiply(cover, mask[start + index]));
            over(pixel, colour, multiply(colour[3], cover));
        }
    }
}
