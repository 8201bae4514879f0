//! The loop of `matplotlib._image.resample`.

use montane_graphics::resample::{Filter, Mapping, Resampling};
use montane_numpy::prelude::*;

use super::CANVAS_MODULE;
use super::arguments::Transform;
use crate::arrays::Cast;

/// How samples are stored: as `T`, in which `full` is opaque.
struct Storage<T> {
    full: f64,
    store: fn(f64) -> T,
    alpha: f64,
    /// A filter can overshoot, and colours are held within their range.
    is_filtered: bool,
}

impl<T: Element + Into<f64>> Storage<T> {
    fn run(&self, vm: &mut Vm, resampling: &Resampling, input: &Array, output: &Array) -> PyResult<()> {
        let source = input.elements::<T>(vm)?;
        output.modify::<T, _>(vm, |vm, out| match input.ndim() {
            2 => vm.metered(|budget| {
                resampling.run(budget, source.as_chunks().0, |index, [level]| out[index] = self.grey(out[index], level))
            }),
            _ => vm.metered(|budget| {
                resampling.run(budget, source.as_chunks().0, |index, colour| {
                    self.blend(&mut out.as_chunks_mut().0[index], colour)
                })
            }),
        })
    }

    fn grey(&self, old: T, level: f64) -> T {
        (self.store)(if self.alpha == 1.0 { level } else { old.into() + (level - old.into()) * self.alpha })
    }

    #[inline]
    fn blend(&self, pixel: &mut [T; 4], mut colour: [f64; 4]) {
        if self.is_filtered {
            let alpha = colour[3].clamp(0.0, self.full);
            colour = colour.map(|channel| channel.max(0.0).min(alpha));
        }
        let top = colour[3] * self.alpha;
        let below = pixel[3].into() * (1.0 - top / self.full);
        if below == 0.0 && top > 0.0 {
            *pixel = [colour[0], colour[1], colour[2], top].map(self.store);
        } else if top > 0.0 {
            let mix = |at: usize| (colour[at] * top + pixel[at].into() * below) / (top + below);
            *pixel = [mix(0), mix(1), mix(2), top + below].map(self.store);
        }
    }
}

#[members(CANVAS_MODULE)]
impl Functions {
    /// Pixels come from `mesh`, or if that is `None` through the inverse of `matrix`.
    #[allow(clippy::too_many_arguments)]
    fn resample(
        vm: &mut Vm,
        input: Array,
        output: Array,
        matrix: Transform,
        mesh: Option<Cast<f64>>,
        filter: i64,
        radius: f64,
        widen: bool,
        alpha: f64,
    ) -> PyResult<()> {
        let (from, to) = match (input.shape(), output.shape()) {
            (&[a, b], &[c, d]) | (&[a, b, 4], &[c, d, 4]) => ([b, a], [d, c]),
            _ => return Err(value_error!("Input array must be a 2D or 3D array")),
        };
        let mapping =
            mesh.as_ref().map_or_else(|| Mapping::Affine(matrix.0.inverted()), |mesh| Mapping::Mesh(mesh.rows()));
        let resampling = Resampling { from, to, mapping, filter: Filter::numbered(filter, radius), widen };
        let is_filtered = resampling.filter.is_some();
        macro_rules! run {
            ($($element:ty: $full:expr, $store:expr;)*) => {$(
                if input.holds::<$element>() {
                    return Storage::<$element> { full: $full, store: $store, alpha, is_filtered }.run(vm, &resampling, &input, &output);
                }
            )*};
        }
        run! {
            u8: 255.0, |level| (level + 0.5) as u8;
            f32: 1.0, |level| level as f32;
            f64: 1.0, |level| level;
        }
        Err(value_error!("arrays must be of dtype byte, short, float32 or float64"))
    }
}
