//! `Generator.integers` and `RandomState.randint`.

use montane_sampling::Bounded;

use super::parameters::{result_shape, spread, truncated};
use super::source::Source;
use super::{BLOCK, shape_of};
use crate::prelude::*;
use crate::{coerce, scalar};

/// The type of the integers, and whether the upper bound can be drawn.
#[derive(Clone, Copy)]
pub struct Interval {
    pub kind: Kind,
    pub is_closed: bool,
}

/// The kind that a `dtype` argument names.
pub fn kind_of(vm: &mut Vm, dtype: &Value, source: &Source) -> PyResult<Kind> {
    const SWAPPED: &str = "Providing a dtype with a non-native byteorder is not supported. If you require platform-independent byteorder, call byteswap when required.";
    let dtype = DType::parse(vm, dtype)?;
    if dtype.is_swapped() && source.is_legacy {
        let message = format!("{SWAPPED}\nIn future version, providing byteorder will raise a ValueError");
        vm.warn(&exc::DEPRECATION_WARNING, &message)?;
    } else if dtype.is_swapped() {
        return Err(value_error!("{SWAPPED}"));
    }
    if !dtype.kind().is_integer() && dtype.kind() != Kind::Bool {
        let method = if source.is_legacy { "randint" } else { "integers" };
        return Err(type_error!("Unsupported dtype {} for {method}", dtype.repr(vm)?));
    }
    Ok(dtype.kind().canonical())
}

/// `int(value)`, clamped far outside the range of any dtype.
#[inline]
fn bound(vm: &mut Vm, value: &Value) -> PyResult<i128> {
    if let Some(small) = value.as_i64() {
        return Ok(small.into());
    }
    let whole = truncated(vm, value)?;
    let number = whole.as_big().unwrap_or_default();
    let far = if *number < montane_num::IBig::ZERO { -1 << 100 } else { 1 << 100 };
    Ok(i128::try_from(&*number).map_or(far, |number| number.clamp(-1 << 100, 1 << 100)))
}

/// The bound for each place of `shape`, or one for all.
fn bounds(vm: &mut Vm, array: &Array, shape: &[usize]) -> PyResult<HeapVec<i128>> {
    let (array, mut bounds) = (spread(array, shape)?, HeapVec::new());
    bounds.grow(array.len())?;
    if array.kind().is_integer() && array.kind().canonical() != Kind::UInt64 {
        bounds.extend(array.elements::<i64>(vm)?.iter().map(|&bound| i128::from(bound)));
        return Ok(bounds);
    }
    for item in array.objects(vm)?.iter() {
        vm.charge(1)?;
        bounds.push(bound(vm, item)?);
    }
    Ok(bounds)
}

impl Interval {
    fn bits(self) -> u32 {
        if self.kind == Kind::Bool { 1 } else { 8 * self.kind.size() as u32 }
    }

    /// The lowest integer as bits, and how far above it the highest is.
    #[inline]
    fn span(self, vm: &mut Vm, low: i128, high: i128) -> PyResult<(u64, u64)> {
        let least = if self.kind.family() == b'i' { -1 << (self.bits() - 1) } else { 0 };
        let high = high - i128::from(!self.is_closed);
        if low < least || high >= least + (1 << self.bits()) {
            let end = if low < least { "low" } else { "high" };
            return Err(value_error!("{end} is out of bounds for {}", DType::plain(self.kind).text(vm)?));
        }
        let or_equal = if self.is_closed { "" } else { "=" };
        match low {
            _ if low <= high => Ok((low as u64, (high - low) as u64)),
            0 => Err(value_error!("high <{or_equal} 0")),
            _ => Err(value_error!("low >{or_equal} high")),
        }
    }

    /// One integer is a numpy scalar, unless `is_plain`.
    pub fn draw(
        self,
        vm: &mut Vm,
        source: &Source,
        (low, high): (&Value, Option<&Value>),
        size: Option<&Value>,
        is_plain: bool,
    ) -> PyResult<Value> {
        let (zero, size) = (Value::int(0), shape_of(vm, size)?);
        let (low, high) = high.map_or((&zero, low), |high| (low, high));
        if let Some(shape) = size.as_ref().filter(|shape| shape.contains(&0)) {
            return Array::zeros(shape, self.kind).map(Value::from);
        }
        if !low.is_int() || !high.is_int() {
            let (lows, highs) = (coerce::array(vm, low, None)?, coerce::array(vm, high, None)?);
            if lows.ndim() + highs.ndim() > 0 {
                return self.draw_each(vm, source, &lows, &highs, size.as_deref()).map(Value::from);
            }
        }
        let (low, high) = (bound(vm, low)?, bound(vm, high)?);
        let ((low, most), mut bounded) = (self.span(vm, low, high)?, Bounded::new(self.bits()));
        if let Some(shape) = size {
            let fill = |vm: &mut Vm, _, block: &mut [u64]| {
                source.draw(vm, block.len() / 2, |sampler| bounded.fill(sampler, low, most, block))
            };
            return self.build(vm, source, &shape, fill).map(Value::from);
        }
        let bits = low.wrapping_add(source.draw(vm, 1, |sampler| bounded.draw(sampler, most))?);
        match self.kind {
            Kind::Int64 if is_plain => Ok((bits as i64).into()),
            Kind::Bool if is_plain => Ok((bits != 0).into()),
            kind => with_element!(kind, integers, T => scalar::Number::new(bits as T).value(vm), _ => {
                Ok(scalar::boolean(vm, bits != 0))
            }),
        }
    }

    fn draw_each(
        self,
        vm: &mut Vm,
        source: &Source,
        lows: &Array,
        highs: &Array,
        size: Option<&[usize]>,
    ) -> PyResult<Array> {
        let shape = result_shape(&[lows.shape(), highs.shape()], size)?;
        let (lows, highs) = (bounds(vm, lows, &shape)?, bounds(vm, highs, &shape)?);
        let mut spans = HeapVec::new();
        for index in 0..if shape.contains(&0) { 0 } else { lows.len().max(highs.len()) } {
            vm.charge(1)?;
            spans.add(self.span(vm, lows[index.min(lows.len() - 1)], highs[index.min(highs.len() - 1)])?)?;
        }
        let mut bounded = Bounded::new(self.bits());
        self.build(vm, source, &shape, |vm, start, block| {
            source.draw(vm, block.len(), |sampler| {
                for (index, place) in (start..).zip(block) {
                    let (low, most) = spans[usize::min(index, spans.len() - 1)];
                    *place = low.wrapping_add(bounded.draw(sampler, most));
                }
            })
        })
    }

    /// An array of the low bits of what `fill` writes, a block at a time.
    fn build(
        self,
        vm: &mut Vm,
        source: &Source,
        shape: &[usize],
        mut fill: impl FnMut(&mut Vm, usize, &mut [u64]) -> PyResult<()>,
    ) -> PyResult<Array> {
        source.prepare(vm)?;
        let size = self.kind.size();
        if size == 8 {
            return Array::build_as(shape, self.kind.into(), |out: &mut [u64]| {
                (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)).try_for_each(|(start, block)| fill(vm, start, block))
            });
        }
        let mut wide = [0; BLOCK];
        Array::build_as(shape, self.kind.into(), |out: &mut [u8]| {
            for (start, block) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * size)) {
                let len = block.len() / size;
                fill(vm, start, &mut wide[..len])?;
                Run { start: 0, stride: 8, len }.gather(bytemuck::cast_slice(&wide), size, block);
            }
            Ok(())
        })
    }
}
