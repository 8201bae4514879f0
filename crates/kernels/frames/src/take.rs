//! Moving items, whatever they mean, within and between strided matrices.

use montane_arrays::strided::Run;

use crate::fill::Carrier;
use crate::pace::{self, Budget, Error, Result};

/// Where the items of a matrix lie in a slice. Whoever makes one sees that all are inside it.
#[derive(Clone, Copy)]
pub struct Grid {
    pub start: usize,
    pub shape: [usize; 2],
    pub strides: [isize; 2],
}

impl Grid {
    #[inline]
    fn row(self, row: usize) -> Run {
        let start = self.start.wrapping_add_signed(self.strides[0].wrapping_mul(row as isize));
        Run { start, stride: self.strides[1], len: self.shape[1] }
    }

    fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    /// Whether it is quicker to go down the columns.
    fn is_columnar(self) -> bool {
        self.shape[0] > 1 && (self.shape[1] == 1 || self.strides[0].unsigned_abs() < self.strides[1].unsigned_abs())
    }
}

const OUT_OF_BOUNDS: Error = Error::Value("an index is out of bounds");

/// For each axis, the place in the source of each place in the target, or `None` if they are the same.
pub type Indexers<'a> = [Option<&'a [i64]>; 2];

/// Where an indexer has -1, the target gets `fill`.
pub fn take<T: Clone>(
    budget: &mut dyn Budget,
    (target, mut to): (&mut [T], Grid),
    (source, mut from): (&[T], Grid),
    mut indexers: Indexers<'_>,
    fill: &T,
) -> Result<()> {
    for (axis, indexer) in indexers.iter().enumerate() {
        pace::same_length(to.shape[axis], indexer.map_or(from.shape[axis], <[i64]>::len))?;
    }
    if to.shape.contains(&0) {
        return Ok(());
    }
    if to.is_columnar() {
        (to, from, indexers) = (to.transposed(), from.transposed(), [indexers[1], indexers[0]]);
    }
    let mut unpaid = 0;
    for row in 0..to.shape[0] {
        let line = match indexers[0].map_or(row as i64, |rows| rows[row]) {
            -1 => None,
            index if (index as u64) < from.shape[0] as u64 => Some(from.row(index as usize)),
            _ => return Err(OUT_OF_BOUNDS),
        };
        for piece in pace::pieces(to.shape[1]) {
            let places = Run { start: to.row(row).at(piece.start), len: piece.len(), ..to.row(row) };
            unpaid += piece.len() + 2;
            match (line, indexers[1]) {
                (None, _) => places.offsets().for_each(|place| target[place] = fill.clone()),
                (Some(line), None) => copy((target, places), (source, Run { start: line.at(piece.start), ..line })),
                (Some(line), Some(columns)) => gather((target, places), (source, line), &columns[piece], fill)?,
            }
            if unpaid > pace::PIECE {
                pace::pay(budget, std::mem::take(&mut unpaid))?;
            }
        }
    }
    Ok(())
}

#[inline]
fn copy<T: Clone>((target, places): (&mut [T], Run), (source, line): (&[T], Run)) {
    if places.stride == 1 && line.stride == 1 {
        return target[places.start..][..places.len].clone_from_slice(&source[line.start..][..places.len]);
    }
    places.offsets().zip(line.offsets()).for_each(|(place, item)| target[place] = source[item].clone());
}

#[inline]
fn gather<T: Clone>(
    (target, places): (&mut [T], Run),
    (source, line): (&[T], Run),
    indexer: &[i64],
    fill: &T,
) -> Result<()> {
    if places.stride == 1 && line.stride == 1 && line.len > 0 {
        let items = &source[line.start..][..line.len];
        for (place, &index) in target[places.start..][..places.len].iter_mut().zip(indexer) {
            *place = match usize::try_from(index).ok().and_then(|index| items.get(index)) {
                Some(item) => item.clone(),
                None if index == -1 => fill.clone(),
                None => return Err(OUT_OF_BOUNDS),
            };
        }
        return Ok(());
    }
    for (place, &index) in places.offsets().zip(indexer) {
        target[place] = match index {
            _ if (index as u64) < line.len as u64 => source[line.at(index as usize)].clone(),
            -1 => fill.clone(),
            _ => return Err(OUT_OF_BOUNDS),
        };
    }
    Ok(())
}

/// Spreads each column of the source over `width` columns of the target, at the places that `present` flags.
pub fn unstack<T: Clone>(
    budget: &mut dyn Budget,
    (target, to): (&mut [T], Grid),
    (source, from): (&[T], Grid),
    present: &[u8],
    width: usize,
) -> Result<()> {
    pace::same_length(present.len(), to.shape[0].saturating_mul(width))?;
    pace::same_length(to.shape[1], from.shape[1].saturating_mul(width))?;
    for column in 0..if present.is_empty() { 0 } else { from.shape[1] } {
        let mut items = from.transposed().row(column).offsets();
        pace::pay(budget, present.len())?;
        for (row, flags) in present.chunks(width).enumerate() {
            let places = flags.iter().enumerate().filter(|&(_, &flag)| flag != 0);
            for ((place, _), item) in places.zip(&mut items) {
                target[to.row(row).at(column * width + place)] = source[item].clone();
            }
        }
    }
    Ok(())
}

/// Carries items along each row over those that `missing` flags, and clears the flags of those that it fills.
pub fn pad<T: Clone>(
    budget: &mut dyn Budget,
    (items, grid): (&mut [T], Grid),
    missing: &mut [u8],
    limit: u64,
) -> Result<()> {
    pace::same_length(missing.len(), grid.shape[0] * grid.shape[1])?;
    for (row, flags) in missing.chunks_mut(grid.shape[1].max(1)).enumerate() {
        let (line, mut carrier) = (grid.row(row), Carrier::default());
        pace::each(budget, line.len, |column| {
            if let Some(source) = carrier.step(column, flags[column] != 0, limit).filter(|&source| source != column) {
                items[line.at(column)] = items[line.at(source)].clone();
                flags[column] = 0;
            }
        })?;
    }
    Ok(())
}

/// Puts `fill` at the first `limit` flagged places of each row and clears their flags. Gives how many there were.
pub fn put<T: Clone>(
    budget: &mut dyn Budget,
    (items, grid): (&mut [T], Grid),
    missing: &mut [u8],
    (fill, limit): (&T, u64),
) -> Result<u64> {
    pace::same_length(missing.len(), grid.shape[0] * grid.shape[1])?;
    let mut total = 0;
    for (row, flags) in missing.chunks_mut(grid.shape[1].max(1)).enumerate() {
        let (line, mut filled) = (grid.row(row), 0);
        pace::each(budget, line.len, |column| {
            if flags[column] != 0 && filled < limit {
                (items[line.at(column)], flags[column], filled) = (fill.clone(), 0, filled + 1);
            }
        })?;
        total += filled;
    }
    Ok(total)
}
