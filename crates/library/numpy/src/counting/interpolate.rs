//! What `np.interp` calls.

use montane_arrays::sort::search_numbers;

use super::PIECE;
use crate::prelude::*;
use crate::scalar::Number;
use crate::{arguments, coerce};

/// A function that is linear between its points. Each value has `N` parts: two if it is complex.
struct Line<'a, const N: usize> {
    places: &'a [f64],
    values: &'a [[f64; N]],
    left: [f64; N],
    right: [f64; N],
}

impl<const N: usize> Line<'_, N> {
    /// `after` counts the points that are not beyond `x`.
    #[inline]
    fn at(&self, x: f64, after: usize) -> [f64; N] {
        let last = self.places.len() - 1;
        if x.is_nan() && last > 0 {
            return std::array::from_fn(|part| if part == 0 { x } else { 0.0 });
        }
        if x > self.places[last] || x < self.places[0] {
            return if x > self.places[last] { self.right } else { self.left };
        }
        let from = after.saturating_sub(1);
        if from == last || self.places[from] == x {
            return self.values[from];
        }
        let (x0, x1) = (self.places[from], self.places[from + 1]);
        std::array::from_fn(|part| {
            let (y0, y1) = (self.values[from][part], self.values[from + 1][part]);
            let slope = if N == 1 { (y1 - y0) / (x1 - x0) } else { (y1 - y0) * (x1 - x0).recip() };
            // An infinite end spoils one of the two ways to the point, or both.
            match (slope * (x - x0) + y0, slope * (x - x1) + y1) {
                (forward, _) if !forward.is_nan() => forward,
                (_, backward) if backward.is_nan() && y0 == y1 => y0,
                (_, backward) => backward,
            }
        })
    }
}

fn interpolate<const N: usize>(
    vm: &mut Vm,
    kind: Kind,
    [x, xp, fp]: [&Value; 3],
    ends: [Option<&Value>; 2],
) -> PyResult<Value> {
    let mut of_kind = |value, kind: Kind| coerce::array_as(vm, value, &kind.into(), Casting::Safe);
    let (fp, xp) = (arguments::flat(of_kind(fp, kind)?)?, arguments::flat(of_kind(xp, Kind::Float64)?)?);
    let x = of_kind(x, Kind::Float64)?;
    if fp.len() != xp.len() {
        return Err(value_error!("fp and xp are not of the same length."));
    }
    if x.is_empty() {
        return Array::zeros(x.shape(), kind).map(Value::from);
    }
    let (wanted, places, values) = (x.elements::<f64>(vm)?, xp.elements::<f64>(vm)?, fp.raw::<f64>(vm)?);
    let values = values.as_chunks::<N>().0;
    let mut end = |given: Option<&Value>, own: Option<&[f64; N]>| match given {
        Some(given) => {
            Number::of_object(vm, kind, given).map(|it| std::array::from_fn(|part| it.get::<[f64; 2]>()[part]))
        }
        None => own.copied().ok_or_else(|| value_error!("array of sample points is empty")),
    };
    end(None, values.first())?;
    let line =
        Line { places: &places, values, left: end(ends[0], values.first())?, right: end(ends[1], values.last())? };
    let mut counts = vec![0; wanted.len().min(PIECE)];
    let result = Array::build_as::<f64>(x.shape(), kind.into(), |out| {
        wanted.chunks(PIECE).zip(out.as_chunks_mut::<N>().0.chunks_mut(PIECE)).try_for_each(|(wanted, out)| {
            search_numbers(&places, wanted, true, &mut counts[..wanted.len()]);
            out.iter_mut().zip(wanted).zip(&counts).for_each(|((out, &x), &after)| *out = line.at(x, after as usize));
            vm.charge(4 * wanted.len())
        })
    });
    result?.or_scalar(vm)
}

#[members(CORE)]
impl Interpolation {
    fn interp(
        vm: &mut Vm,
        #[named] x: &Value,
        #[named] xp: &Value,
        #[named] fp: &Value,
        #[named] left: Option<&Value>,
        #[named] right: Option<&Value>,
    ) -> PyResult<Value> {
        interpolate::<1>(vm, Kind::Float64, [x, xp, fp], [left, right])
    }

    fn interp_complex(
        vm: &mut Vm,
        #[named] x: &Value,
        #[named] xp: &Value,
        #[named] fp: &Value,
        #[named] left: Option<&Value>,
        #[named] right: Option<&Value>,
    ) -> PyResult<Value> {
        interpolate::<2>(vm, Kind::Complex128, [x, xp, fp], [left, right])
    }
}
