//! PNG's rows: each is the difference from a prediction, and all are one zlib stream.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateFlush, Status, Strategy};

use super::Reading;
use crate::image::Image;
use crate::image::raw::Tile;
use crate::metered::{Budget, Error, Result, filled};

#[inline]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let [a, b, c] = [left, up, corner].map(i16::from);
    let [to_left, to_up, to_corner] = [b - c, a - c, a + b - 2 * c].map(i16::abs);
    if to_left <= to_up && to_left <= to_corner {
        left
    } else if to_up <= to_corner {
        up
    } else {
        corner
    }
}

/// Rows start with `step` zeros, which stand for the pixel before the first.
fn restore(filter: u8, row: &mut [u8], above: &[u8], step: usize) -> bool {
    #[inline]
    fn add(row: &mut [u8], above: &[u8], step: usize, predict: impl Fn(u8, u8, u8) -> u8) {
        (step..row.len())
            .for_each(|at| row[at] = row[at].wrapping_add(predict(row[at - step], above[at], above[at - step])));
    }
    match filter {
        0 => {}
        1 => add(row, above, step, |left, _, _| left),
        2 => row.iter_mut().zip(above).for_each(|(byte, &up)| *byte = byte.wrapping_add(up)),
        3 => add(row, above, step, |left, up, _| left.midpoint(up)),
        4 => add(row, above, step, paeth),
        _ => return false,
    }
    true
}

/// Writes the filter's number and the differences, and gives their total size.
fn differences(filter: u8, row: &[u8], above: &[u8], step: usize, out: &mut [u8]) -> u64 {
    #[inline]
    fn subtract(row: &[u8], above: &[u8], step: usize, out: &mut [u8], predict: impl Fn(u8, u8, u8) -> u8) {
        let around = row.iter().zip(&above[step..]).zip(above);
        for ((out, byte), ((&left, &up), &corner)) in out.iter_mut().zip(&row[step..]).zip(around) {
            *out = byte.wrapping_sub(predict(left, up, corner));
        }
    }
    out[0] = filter;
    let out = &mut out[1..];
    match filter {
        0 => out.copy_from_slice(&row[step..]),
        1 => subtract(row, above, step, out, |left, _, _| left),
        2 => subtract(row, above, step, out, |_, up, _| up),
        _ => subtract(row, above, step, out, paeth),
    }
    let size = |bytes: &[u8]| bytes.iter().map(|&byte| u32::from((byte as i8).unsigned_abs())).sum::<u32>();
    out.chunks(1 << 16).map(|bytes| u64::from(size(bytes))).sum()
}

/// Fills `out` from the stream.
fn inflate(budget: &mut dyn Budget, stream: &mut Inflate, data: &[u8], mut out: &mut [u8]) -> Result<Reading> {
    while !out.is_empty() {
        let (taken, given) = (stream.total_in() as usize, stream.total_out());
        let piece = &data[taken..data.len().min(taken + (1 << 16))];
        let outcome = stream.decompress(piece, out, InflateFlush::NoFlush);
        let (used, count) = (stream.total_in() as usize - taken, (stream.total_out() - given) as usize);
        budget.charge(1 + (used + count) as u64 / 4)?;
        out = &mut out[count..];
        match outcome {
            _ if out.is_empty() => {}
            Err(_) => return Ok(Reading::Damaged),
            Ok(_) if used + count == 0 => return Ok(Reading::Truncated),
            Ok(_) => {}
        }
    }
    Ok(Reading::Whole)
}

/// Inflates no more than the tile has room for.
pub fn read(budget: &mut dyn Budget, image: &mut Image, tile: &Tile, data: &[u8], interlaced: bool) -> Result<Reading> {
    // The first column and row of each pass, and its steps across and down.
    const ADAM7: [[usize; 4]; 7] =
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    let (mut stream, step, depth) = (Inflate::new(true, 15), tile.raw.bits().div_ceil(8), image.mode.depth());
    for &[left, top, across, down] in if interlaced { &ADAM7[..] } else { &[[0, 0, 1, 1]] } {
        let width = tile.window.width().saturating_sub(left).div_ceil(across);
        let len = tile.raw.row_size(width).saturating_add(step);
        let (mut row, mut above) = (filled(budget, &[len], 0)?, filled(budget, &[len], 0)?);
        let mut pixels = filled(budget, &[width, depth], 0)?;
        for y in (top..tile.window.height()).step_by(down).filter(|_| width > 0) {
            match inflate(budget, &mut stream, data, &mut row[step - 1..])? {
                Reading::Whole if restore(std::mem::take(&mut row[step - 1]), &mut row, &above, step) => {}
                Reading::Whole => return Ok(Reading::Damaged),
                fault => return Ok(fault),
            }
            let range = tile.range(image, y);
            let out = &mut image.pixels[range];
            if across == 1 {
                tile.raw.unpack(&row[step..], out);
            } else {
                tile.raw.unpack(&row[step..], &mut pixels);
                let places = out.chunks_mut(depth).skip(left).step_by(across);
                places.zip(pixels.chunks(depth)).for_each(|(place, pixel)| place.copy_from_slice(pixel));
            }
            std::mem::swap(&mut row, &mut above);
        }
    }
    Ok(Reading::Whole)
}

struct Compressor {
    stream: Deflate,
    out: Vec<u8>,
}

impl Compressor {
    fn write(&mut self, budget: &mut dyn Budget, mut data: &[u8], flush: DeflateFlush) -> Result<()> {
        const PIECE: usize = 1 << 16;
        loop {
            let (taken, given) = (self.stream.total_in(), self.stream.total_out() as usize);
            if self.out.len() < given + PIECE / 2 {
                budget.reserve(2 * (given + PIECE) as u64)?;
                self.out.resize(given + PIECE, 0);
            }
            let piece = &data[..data.len().min(PIECE)];
            budget.charge(1 + piece.len() as u64)?;
            let status = self.stream.compress(piece, &mut self.out[given..], flush);
            let status = status.map_err(|_| Error::Value("the image cannot be compressed"))?;
            data = &data[(self.stream.total_in() - taken) as usize..];
            if status == Status::StreamEnd || data.is_empty() && flush == DeflateFlush::NoFlush {
                return Ok(());
            }
        }
    }
}

/// `level` and `strategy` are zlib's, or -1.
pub fn write(budget: &mut dyn Budget, image: &Image, tile: &Tile, level: i32, strategy: i32) -> Result<Vec<u8>> {
    // Differences between indices mean nothing.
    let (filters, usual) =
        if image.mode.is_indexed() { (&[][..], Strategy::Default) } else { (&[2, 1, 4][..], Strategy::Filtered) };
    let (level, strategy) = (if level < 0 { 6 } else { level.min(9) }, strategy.try_into().unwrap_or(usual));
    let stream = Deflate::new_with_config(DeflateConfig { level, strategy, mem_level: 9, ..DeflateConfig::default() });
    let (mut compressor, step) = (Compressor { stream, out: Vec::new() }, tile.raw.bits().div_ceil(8));
    let mut buffer = |extra: usize| filled(budget, &[tile.row_size().saturating_add(extra)], 0);
    let (mut row, mut above, mut best, mut other) = (buffer(step)?, buffer(step)?, buffer(1)?, buffer(1)?);
    for y in 0..tile.window.height() {
        tile.raw.pack(&image.pixels[tile.range(image, y)], &mut row[step..]);
        let mut least = differences(0, &row, &above, step, &mut best);
        for &filter in filters {
            let size = if least == 0 { break } else { differences(filter, &row, &above, step, &mut other) };
            if size < least {
                least = size;
                std::mem::swap(&mut best, &mut other);
            }
        }
        compressor.write(budget, &best, DeflateFlush::NoFlush)?;
        std::mem::swap(&mut row, &mut above);
    }
    compressor.write(budget, &[], DeflateFlush::Finish)?;
    compressor.out.truncate(compressor.stream.total_out() as usize);
    Ok(compressor.out)
}
