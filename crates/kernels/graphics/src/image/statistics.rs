//! Counting and finding pixels.

use std::collections::HashMap;

use super::{Image, Ink, MISMATCH, Mode};
use crate::geometry::Window;
use crate::metered::{Add, Budget, Error, Result};

impl Image {
    /// Gives `visit` each pixel with its index.
    #[inline]
    fn visit(&self, budget: &mut dyn Budget, mut visit: impl FnMut(Ink, usize)) -> Result<()> {
        let count = self.width * self.height;
        for start in (0..count).step_by(4096) {
            budget.charge(2048.min(count as u64))?;
            (start..count.min(start + 4096)).for_each(|index| visit(self.get(index), index));
        }
        Ok(())
    }

    /// 256 counts for each band. In a wide mode they divide `range`.
    pub fn histogram(&self, budget: &mut dyn Budget, mask: Option<&Self>, range: Option<[f64; 2]>) -> Result<Vec<u64>> {
        if mask.is_some_and(|mask| mask.size() != self.size()) {
            return Err(MISMATCH);
        }
        if mask.is_some_and(|mask| !matches!(mask.mode, Mode::Bilevel | Mode::Grey)) {
            return Err(Error::Value("bad transparency mask"));
        }
        let mut counts = vec![0; 256 * self.mode.bands()];
        let range = range.filter(|_| self.mode.is_wide());
        self.visit(budget, |ink, index| match range {
            _ if mask.is_some_and(|mask| mask.pixels[index] == 0) => {}
            Some([low, high]) => {
                let bin = (self.mode.number(ink) - low) * (255.0 / (high - low));
                if high > low && bin > -1.0 && bin < 256.0 {
                    counts[bin as usize] += 1;
                }
            }
            None => (0..self.mode.bands()).for_each(|band| counts[256 * band + usize::from(ink[band])] += 1),
        })?;
        Ok(counts)
    }

    /// Each colour with its count, in the order of their first pixels. `None` if there are more than `most`.
    pub fn census(&self, budget: &mut dyn Budget, most: usize) -> Result<Option<Vec<(Ink, u64)>>> {
        let (mut places, mut census, mut last) = (HashMap::new(), Vec::<(Ink, u64)>::new(), 0);
        for index in 0..self.width * self.height {
            if index % 1024 == 0 {
                budget.charge(2048)?;
                budget.reserve(80 * census.len() as u64)?;
            }
            let ink = self.get(index);
            if census.get(last).is_none_or(|entry| entry.0 != ink) {
                last = *places.entry(ink).or_insert(census.len());
            }
            match census.get_mut(last) {
                Some(entry) => entry.1 += 1,
                None if last >= most => return Ok(None),
                None => census.add(budget, (ink, 1))?,
            }
        }
        Ok(Some(census))
    }

    /// The least and the greatest of the first band.
    pub fn extrema(&self, budget: &mut dyn Budget) -> Result<Option<[f64; 2]>> {
        let mut range = None;
        self.visit(budget, |ink, _| {
            let number = self.mode.number(ink);
            range = Some(range.map_or([number; 2], |[low, high]: [f64; 2]| [low.min(number), high.max(number)]));
        })?;
        Ok(range)
    }

    /// For each column and for each row, 1 if it has a pixel that is not zero.
    pub fn projections(&self, budget: &mut dyn Budget, alpha_only: bool) -> Result<[Vec<u8>; 2]> {
        let mut columns = crate::metered::filled(budget, &[self.width], 0)?;
        let mut rows = crate::metered::filled(budget, &[self.height], 0)?;
        let first = if alpha_only && self.mode.has_alpha() { self.mode.depth() - 1 } else { 0 };
        self.visit(budget, |ink, index| {
            if u32::from_le_bytes(ink) >> (8 * first) != 0 {
                (columns[index % self.width], rows[index / self.width]) = (1, 1);
            }
        })?;
        Ok([columns, rows])
    }

    /// Around the pixels that are not zero.
    pub fn bounds(&self, budget: &mut dyn Budget, alpha_only: bool) -> Result<Option<Window>> {
        let ends = |marks: Vec<u8>| {
            Some((
                marks.iter().position(|&mark| mark > 0)? as i64,
                marks.iter().rposition(|&mark| mark > 0)? as i64 + 1,
            ))
        };
        let [across, down] = self.projections(budget, alpha_only)?.map(ends);
        Ok(across.zip(down).map(|((left, right), (top, bottom))| Window { left, top, right, bottom }))
    }
}
