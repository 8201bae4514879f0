//! GIF's rows, compressed with LZW. The data here is not yet cut into GIF's blocks.

use weezl::{BitOrder, LzwStatus};

use super::Reading;
use crate::image::raw::Tile;
use crate::image::{Image, WRONG_MODE};
use crate::metered::{Budget, Result, filled};

fn row_order(height: usize, interlaced: bool) -> impl Iterator<Item = usize> {
    let passes = if interlaced { &[(0, 8), (4, 8), (2, 4), (1, 2)][..] } else { &[(0, 1)] };
    passes.iter().flat_map(move |&(first, step)| (first..height).step_by(step))
}

/// How a frame is stored.
pub struct Frame {
    pub bits: u8,
    pub interlaced: bool,
    /// The index that leaves the image as it is.
    pub transparent: Option<u8>,
}

pub fn read(
    budget: &mut dyn Budget,
    image: &mut Image,
    tile: &Tile,
    mut data: &[u8],
    frame: &Frame,
) -> Result<Reading> {
    if image.mode.depth() != 1 {
        return Err(WRONG_MODE);
    }
    if !(1..=8).contains(&frame.bits) {
        return Ok(Reading::Damaged);
    }
    let mut decoder =
        weezl::decode::Configuration::new(BitOrder::Lsb, frame.bits).with_yield_on_full_buffer(true).build();
    let mut row = filled(budget, &[tile.window.width()], 0)?;
    for y in row_order(tile.window.height(), frame.interlaced) {
        let mut done = 0;
        while done < row.len() {
            let progress = decoder.decode_bytes(&data[..data.len().min(1 << 16)], &mut row[done..]);
            budget.charge(1 + (progress.consumed_in + progress.consumed_out / 2) as u64)?;
            (data, done) = (&data[progress.consumed_in..], done + progress.consumed_out);
            match progress.status {
                _ if done == row.len() => {}
                Ok(LzwStatus::Ok) => {}
                Ok(_) => return Ok(Reading::Truncated),
                Err(_) => return Ok(Reading::Damaged),
            }
        }
        let range = tile.range(image, y);
        let shown = image.pixels[range].iter_mut().zip(&row).filter(|&(_, &index)| Some(index) != frame.transparent);
        shown.for_each(|(pixel, &index)| *pixel = index);
    }
    Ok(Reading::Whole)
}

/// With codes for eight bits.
pub fn write(budget: &mut dyn Budget, image: &Image, tile: &Tile, interlaced: bool) -> Result<Vec<u8>> {
    let (mut encoder, mut out) = (weezl::encode::Encoder::new(BitOrder::Lsb, 8), Vec::new());
    let (mut row, mut piece) = (filled(budget, &[tile.row_size()], 0)?, [0; 4096]);
    for y in row_order(tile.window.height(), interlaced).map(Some).chain([None]) {
        match y {
            Some(y) => tile.raw.pack(&image.pixels[tile.range(image, y)], &mut row),
            None => encoder.finish(),
        }
        let mut rest = if y.is_some() { &row[..] } else { &[] };
        loop {
            let progress = encoder.encode_bytes(rest, &mut piece);
            budget.charge(1 + progress.consumed_in as u64)?;
            budget.reserve(2 * out.len() as u64)?;
            out.extend(&piece[..progress.consumed_out]);
            rest = &rest[progress.consumed_in..];
            if y.is_some() && rest.is_empty() || !matches!(progress.status, Ok(LzwStatus::Ok)) {
                break;
            }
        }
    }
    Ok(out)
}
