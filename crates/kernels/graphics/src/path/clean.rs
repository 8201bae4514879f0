//! Dropping what cannot be drawn, clipping, snapping to pixels and sketching.

use super::{Code, Path, Vertex};
use crate::geometry::{Point, Rect, point};
use crate::metered::{Budget, Result};

/// Whether vertices move to the pixel grid, which makes level and upright lines crisp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Snap {
    #[default]
    Never,
    Always,
    /// If the path is short and has only level and upright lines.
    Auto,
}

/// The wobble of a line drawn by hand.
#[derive(Clone, Copy, Debug)]
pub struct Sketch {
    pub scale: f64,
    pub length: f64,
    pub randomness: f64,
}

/// The stages, in their order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cleaning {
    pub keep_nans: bool,
    /// Lines are cut a pixel outside it. That is right only for a path that is not filled.
    pub clip: Option<Rect>,
    pub snap: Snap,
    pub stroke_width: f64,
    /// How far a dropped vertex may lie from the line that replaces it.
    pub simplify: Option<f64>,
    pub keep_curves: bool,
    pub sketch: Option<Sketch>,
}

impl Path {
    pub fn cleaned(mut self, budget: &mut dyn Budget, cleaning: &Cleaning) -> Result<Self> {
        budget.charge(8 + self.0.len() as u64)?;
        if !cleaning.keep_nans && !self.points().all(Point::is_finite) {
            self = self.without_nans(budget)?;
        }
        if let Some(clip) = cleaning.clip {
            self = self.clipped(budget, clip.padded(1.0))?;
        }
        if self.snaps(cleaning.snap) {
            self.snap(cleaning.stroke_width);
        }
        if let Some(threshold) = cleaning.simplify {
            self = self.simplified(budget, threshold)?;
        }
        let sketch = cleaning.sketch.filter(|sketch| sketch.scale != 0.0);
        if !cleaning.keep_curves || sketch.is_some() {
            self = self.flattened(budget)?;
        }
        match sketch {
            Some(sketch) => self.sketched(budget, sketch),
            None => Ok(self),
        }
    }

    /// Without NaNs or curves.
    pub fn plain(self, budget: &mut dyn Budget) -> Result<Self> {
        self.cleaned(budget, &Cleaning::default())
    }

    /// A segment with a point that is not finite leaves a gap, and a piece with a gap is no longer closed.
    fn without_nans(&self, budget: &mut dyn Budget) -> Result<Self> {
        let mut out = Self::default();
        let (mut start, mut has_gap, mut is_lost, mut follows_gap) = (point(f64::NAN, 0.0), false, false, false);
        for segment in self.segments() {
            let (first, last) = (segment[0], segment[segment.len() - 1]);
            match first.code {
                Code::Move => (start, has_gap) = (first.at, false),
                Code::Close if !has_gap && !out.0.is_empty() => out.add(budget, Code::Close, first.at)?,
                Code::Close if !follows_gap && start.is_finite() => out.add(budget, Code::Line, start)?,
                _ => {}
            }
            if first.code == Code::Close {
                continue;
            }
            follows_gap = !segment.iter().all(|vertex| vertex.at.is_finite());
            has_gap |= follows_gap;
            if (follows_gap || is_lost && segment.len() == 1) && last.at.is_finite() {
                out.add(budget, Code::Move, last.at)?;
            } else if !follows_gap {
                if is_lost {
                    out.add(budget, Code::Move, first.at)?;
                }
                segment.iter().try_for_each(|vertex| out.add(budget, vertex.code, vertex.at))?;
            }
            is_lost = !last.at.is_finite();
        }
        Ok(out)
    }

    fn clipped(&self, budget: &mut dyn Budget, clip: Rect) -> Result<Self> {
        let mut out = Self::default();
        let (mut start, mut last) = (None, point(f64::NAN, f64::NAN));
        let (mut owes_move, mut was_cut) = (true, false);
        for &Vertex { at, code } in &self.0 {
            match code {
                Code::Move => {
                    if owes_move && start.is_some() && clip.contains(last) {
                        out.add(budget, Code::Move, last)?;
                    }
                    (start, last, owes_move, was_cut) = (Some(at), at, true, false);
                }
                Code::Line | Code::Close => {
                    let Some(end) = (if code == Code::Close { start } else { Some(at) }) else { continue };
                    let visible = clip.clip(last, end);
                    was_cut |= visible != Some((last, end));
                    if let Some((from, to)) = visible {
                        if std::mem::take(&mut owes_move) || from != last {
                            out.add(budget, Code::Move, from)?;
                        }
                        out.add(budget, Code::Line, to)?;
                    }
                    if code == Code::Close && !was_cut {
                        out.add(budget, code, end)?;
                    }
                    last = end;
                }
                Code::Quadratic | Code::Cubic => {
                    if std::mem::take(&mut owes_move) {
                        out.add(budget, Code::Move, last)?;
                    }
                    out.add(budget, code, at)?;
                    last = at;
                }
            }
        }
        if owes_move && start.is_some() && clip.contains(last) {
            out.add(budget, Code::Move, last)?;
        }
        Ok(out)
    }

    pub(crate) fn snaps(&self, snap: Snap) -> bool {
        let is_square = |[from, to]: &[Vertex; 2]| match to.code {
            Code::Quadratic | Code::Cubic => false,
            Code::Line => (from.at.x - to.at.x).abs() < 1e-4 || (from.at.y - to.at.y).abs() < 1e-4,
            Code::Move | Code::Close => true,
        };
        match snap {
            Snap::Auto => (1..=1024).contains(&self.0.len()) && self.0.array_windows().all(is_square),
            _ => snap == Snap::Always,
        }
    }

    /// A line of odd width runs through the middles of pixels, and any other between them.
    fn snap(&mut self, stroke_width: f64) {
        let offset = if stroke_width.round() % 2.0 == 0.0 { 0.0 } else { 0.5 };
        for Vertex { at, .. } in self.0.iter_mut().filter(|vertex| vertex.code != Code::Close) {
            *at = point((at.x + 0.5).floor() + offset, (at.y + 0.5).floor() + offset);
        }
    }

    /// Moves each pixel's worth of a line sideways, by a sine wave whose phase advances at a random rate.
    fn sketched(&self, budget: &mut dyn Budget, sketch: Sketch) -> Result<Self> {
        let mut out = Self::default();
        let mut seed = 0u32;
        let frequency = std::f64::consts::TAU / (sketch.length * sketch.randomness);
        for (piece, closed) in self.pieces() {
            let Some(first) = piece.first() else { continue };
            out.add(budget, Code::Move, first.at)?;
            let (mut from, mut phase) = (first.at, 0.0);
            for to in piece[1..].iter().chain(closed.then_some(first)).map(|vertex| vertex.at) {
                let length = (to - from).length();
                let along = (to - from) * (1.0 / length);
                let steps = if length > 0.0 { (length.ceil() as u64).saturating_sub(1).max(1) } else { 0 };
                for step in 1..=steps {
                    seed = seed.wrapping_mul(214_013).wrapping_add(2_531_011);
                    phase += sketch.randomness.powf(2.0 * f64::from(seed) / 2f64.powi(32));
                    let swing = Some((phase * frequency).sin() * sketch.scale).filter(|swing| swing.is_finite());
                    let at = if step == steps { to } else { from + along * step as f64 };
                    out.add(budget, Code::Line, at - along.right() * swing.unwrap_or(0.0))?;
                }
                from = to;
            }
            if closed {
                out.add(budget, Code::Close, first.at)?;
            }
        }
        Ok(out)
    }
}
