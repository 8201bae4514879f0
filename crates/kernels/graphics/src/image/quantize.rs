//! Fewer colours: choosing a palette, and matching pixels to one.

use super::{Image, Ink, Mode, Palette, WRONG_MODE};
use crate::metered::{Budget, Error, Result, filled};
use crate::raster::Rgba;

fn nearest(colours: &[Rgba], wanted: Rgba, channels: usize) -> u8 {
    let distance =
        |colour: &Rgba| (0..channels).map(|at| u32::from(colour[at].abs_diff(wanted[at])).pow(2)).sum::<u32>();
    colours.iter().enumerate().min_by_key(|(_, colour)| distance(colour)).map_or(0, |(index, _)| index as u8)
}

/// Colours, each with how many pixels have it.
type Census = [(Ink, u64)];

fn mean(group: &Census) -> Rgba {
    let total = group.iter().map(|(_, count)| count).sum::<u64>().max(1);
    std::array::from_fn(|at| {
        ((group.iter().map(|(colour, count)| u64::from(colour[at]) * count).sum::<u64>() + total / 2) / total) as u8
    })
}

/// The channel in which the group is spread most, its mean there, and that spread.
fn widest(group: &Census) -> (usize, f64, f64) {
    let total: f64 = group.iter().map(|&(_, count)| count as f64).sum();
    let spread = |at: usize| {
        let moment = |term: &dyn Fn(f64) -> f64| {
            group.iter().map(|&(colour, count)| term(colour[at].into()) * count as f64).sum::<f64>()
        };
        let mean = moment(&|level| level) / total;
        (at, mean, moment(&|level| (level - mean).powi(2)))
    };
    (0..4).map(spread).max_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or_default()
}

/// Splits the group that is spread most, until there are `count` or each is one colour. The largest come first.
fn split<'a>(budget: &mut dyn Budget, census: &'a mut Census, count: usize) -> Result<Vec<&'a mut Census>> {
    let mut groups = vec![(widest(census), census)];
    while groups.len() < count {
        let splittable = (0..groups.len()).filter(|&index| groups[index].1.len() > 1);
        let Some(index) = splittable.max_by(|&a, &b| groups[a].0.2.total_cmp(&groups[b].0.2)) else { break };
        let ((at, mean, _), group) = groups.remove(index);
        budget.charge(4 * group.len() as u64)?;
        let mut high = 0;
        for index in 0..group.len() {
            if f64::from(group[index].0[at]) > mean {
                group.swap(index, high);
                high += 1;
            }
        }
        let halves: [&mut Census; 2] = group.split_at_mut(high.clamp(1, group.len() - 1)).into();
        groups.splice(index..index, halves.map(|half| (widest(half), half)));
    }
    groups.sort_by_cached_key(|(_, group)| std::cmp::Reverse(group.iter().map(|(_, count)| count).sum::<u64>()));
    Ok(groups.into_iter().map(|(_, group)| group).collect())
}

impl Image {
    /// Floyd and Steinberg's dithering. `choose` gives the pixel for some levels and the original, and that pixel's levels.
    pub(super) fn diffused<const N: usize>(
        &self,
        budget: &mut dyn Budget,
        mode: Mode,
        mut choose: impl FnMut([u8; N], Rgba) -> (Ink, [u8; N]),
        levels: impl Fn(Rgba) -> [u8; N],
    ) -> Result<Self> {
        // In 16ths, for this row and the next, with a spare at each end.
        let mut errors = [filled(budget, &[self.width + 2], [0i32; N])?, filled(budget, &[self.width + 2], [0; N])?];
        Self::new(budget, mode, self.width, self.height)?.paint(budget, 8, |x, y| {
            if x == 0 {
                errors.swap(0, 1);
                errors[1].fill([0; N]);
            }
            let colour = self.colour(self.get(y * self.width + x));
            let own = levels(colour);
            let wanted = std::array::from_fn(|at| (i32::from(own[at]) + errors[0][x + 1][at] / 16).clamp(0, 255) as u8);
            let (ink, given) = choose(wanted, colour);
            for (row, column, share) in [(0, x + 2, 7), (1, x, 3), (1, x + 1, 5), (1, x + 2, 1)] {
                (0..N).for_each(|at| errors[row][column][at] += share * (i32::from(wanted[at]) - i32::from(given[at])));
            }
            ink
        })
    }

    /// Colours that agree in the upper six bits of each channel get the same entry.
    pub(super) fn matched(&self, budget: &mut dyn Budget, mode: Mode, palette: Palette, dither: bool) -> Result<Self> {
        let mut found: Vec<Option<u8>> = filled(budget, &[1 << 18], None)?;
        budget.charge(20 * (self.width * self.height).min(1 << 18) as u64)?;
        let choose = |levels: [u8; 3], colour: Rgba| {
            let [red, green, blue] = levels.map(|level| level & !3);
            let key = usize::from(red) << 10 | usize::from(green) << 4 | usize::from(blue) >> 2;
            let index = *found[key].get_or_insert_with(|| nearest(&palette.colours, [red, green, blue, 0], 3));
            let [red, green, blue, _] = palette.colour(index);
            ([index, colour[3], 0, 0], if dither { [red, green, blue] } else { levels })
        };
        let image = self.diffused(budget, mode, choose, |[red, green, blue, _]| [red, green, blue])?;
        Ok(Self { palette, ..image })
    }

    /// With a palette of at most `count` colours that suit it. An image that has no more keeps them exactly.
    pub fn quantize(&self, budget: &mut dyn Budget, count: usize) -> Result<Self> {
        if !(1..=256).contains(&count) {
            return Err(Error::Value("bad number of colors"));
        }
        if !matches!(self.mode, Mode::Grey | Mode::Indexed | Mode::Rgb | Mode::Rgba) {
            return Err(WRONG_MODE);
        }
        let mode = if self.mode == Mode::Rgba { Mode::Rgba } else { Mode::Rgb };
        let visible = |[red, green, blue, alpha]: Rgba| match mode {
            Mode::Rgba if alpha == 0 => [0; 4],
            Mode::Rgba => [red, green, blue, alpha],
            _ => [red, green, blue, 255],
        };
        let plain = self.map(budget, Mode::Rgba, |ink, _| visible(self.colour(ink)))?;
        let mut census = plain.census(budget, usize::MAX)?.unwrap_or_default();
        let mut indices = std::collections::HashMap::with_capacity(census.len());
        let mut colours = Vec::new();
        for group in split(budget, &mut census, count)? {
            budget.charge(5 * group.len() as u64)?;
            indices.extend(group.iter().map(|&(colour, _)| (colour, colours.len() as u8)));
            colours.push(mean(group));
        }
        if mode == Mode::Rgba {
            // As in pillow, the entries that are left over are transparent.
            colours.resize(count, [0; 4]);
        }
        let mut last = None;
        let image = plain.map(budget, Mode::Indexed, |ink, _| {
            let entry = last
                .filter(|&(colour, _)| colour == ink)
                .unwrap_or_else(|| (ink, indices.get(&ink).copied().unwrap_or(0)));
            [last.insert(entry).1; 4]
        })?;
        Ok(Self { palette: Palette { mode, colours }, ..image })
    }
}
