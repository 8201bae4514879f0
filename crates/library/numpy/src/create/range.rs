//! `np.arange`

use montane_arrays::loops::vectorized;

use crate::arguments::check_device;
use crate::array::BLOCK_BYTES;
use crate::overrides::Like;
use crate::prelude::*;
use crate::{cast, coerce, datetime, scalar};

fn length(vm: &mut Vm, start: &Value, stop: &Value, step: &Value) -> PyResult<usize> {
    let span = vm.binary(BinaryOp::Sub, stop, start)?;
    let quotient = vm.binary(BinaryOp::TrueDiv, &span, step)?;
    let steps = match quotient.downcast::<Complex>() {
        Some(_) => {
            let parts =
                [s!("real"), s!("imag")].map(|name| vm.get_attr(&quotient, name).and_then(|part| vm.to_f64(&part)));
            let [real, imaginary] = parts;
            real?.min(imaginary?)
        }
        None => vm.to_f64(&quotient)?,
    };
    match steps.ceil() {
        // The quotient can underflow.
        0.0 if steps.is_sign_positive() => vm.truth(&span).map(usize::from),
        count if count.is_nan() => Err(value_error!("arange: cannot compute length")),
        count if count.abs() >= isize::MAX as f64 => Err(value_error!("Maximum allowed size exceeded")),
        count => Ok(count as usize),
    }
}

/// Continues from the first two items, which is how numpy rounds.
fn continue_with<T: Element>(vm: &mut Vm, array: &Array, item: impl Fn(T, T, usize) -> T) -> PyResult<()> {
    array.modify(vm, |vm, items: &mut [T]| {
        let (first, second) = (items[0], items[1]);
        for (number, block) in items[2..].chunks_mut(BLOCK_BYTES).enumerate() {
            vm.charge_items(block.len())?;
            let start = 2 + number * BLOCK_BYTES;
            vectorized(
                #[inline(always)]
                || block.iter_mut().enumerate().for_each(|(index, place)| *place = item(first, second, start + index)),
            );
        }
        Ok(())
    })
}

fn continue_objects(vm: &mut Vm, array: &Array) -> PyResult<()> {
    let (first, mut last) = (array.object_at(0)?, array.object_at(array.item_size())?);
    let step = vm.binary(BinaryOp::Sub, &last, &first)?;
    for offset in array.cursor().skip(2) {
        vm.charge(1)?;
        last = vm.binary(BinaryOp::Add, &last, &step)?;
        array.set_object_at(offset, last.clone())?;
    }
    Ok(())
}

fn range(vm: &mut Vm, [start, stop, step]: [&Value; 3], dtype: DType) -> PyResult<Array> {
    let kind = dtype.kind();
    if !kind.is_number() && kind != Kind::Object {
        let class = dtype.object(vm)?.as_value().class();
        return Err(type_error!("arange() not supported for inputs with DType {}.", vm.repr(class.as_value())?));
    }
    let array = Array::zeros(&[length(vm, start, stop, step)?], dtype)?;
    if !array.is_empty() {
        scalar::set(vm, &array, 0, start)?;
    }
    if array.len() > 1 {
        let second = vm.binary(BinaryOp::Add, start, step)?;
        scalar::set(vm, &array, array.item_size(), &second)?;
    }
    match kind.canonical() {
        _ if array.len() <= 2 => Ok(()),
        Kind::Bool => Err(type_error!("arange() is only supported for booleans when the result has at most length 2.")),
        Kind::Object => continue_objects(vm, &array),
        Kind::Float16 | Kind::Float32 => continue_with(vm, &array, |a: f32, b, n| a + n as f32 * (b - a)),
        Kind::Float64 => continue_with(vm, &array, |a: f64, b, n| a + n as i64 as f64 * (b - a)),
        Kind::Complex64 => continue_with(vm, &array, |a: Complex32, b, n| a + (b - a) * n as f32),
        Kind::Complex128 => continue_with(vm, &array, |a: Complex64, b, n| a + (b - a) * n as f64),
        _ => with_element!(kind, integers, T => {
            continue_with(vm, &array, |a: T, b, n| a.wrapping_add(b.wrapping_sub(a).wrapping_mul(n as T)))
        }, _ => Ok(())),
    }?;
    Ok(array)
}

fn common_dtype(vm: &mut Vm, operands: [&Value; 3]) -> PyResult<DType> {
    operands.into_iter().try_fold(Kind::Int64.into(), |known: DType, operand| {
        if operand.as_small_int().is_some() {
            return Ok(known);
        }
        let own = coerce::array(vm, operand, None)?;
        cast::promote(vm, &known, own.dtype())
    })
}

#[members(CORE)]
impl Functions {
    fn arange(
        vm: &mut Vm,
        #[rest] given: &[Value],
        #[keyword] start: Option<&Value>,
        #[keyword] stop: Option<&Value>,
        #[keyword] step: Option<&Value>,
        #[keyword] dtype: Option<&Value>,
        #[keyword] device: Option<&Value>,
        #[keyword]
        #[default(Like::NONE)]
        like: Like<'_>,
    ) -> Step {
        check_device(vm, device)?;
        let mut all = [start, stop, step, dtype];
        if given.len() > all.len() {
            return Err(type_error!("arange() takes from 0 to 4 positional arguments but {} were given", given.len()));
        }
        for (position, (value, name)) in given.iter().zip(["start", "stop", "step", "dtype"]).enumerate() {
            if std::mem::replace(&mut all[position], Some(value).filter(|value| !value.is_none())).is_some() {
                return Err(type_error!(
                    "argument for arange() given by name ('{name}') and position (position {position})"
                ));
            }
        }
        let (start, stop, [.., step, dtype]) = match all {
            [start, Some(stop), ..] => (start, stop, all),
            [Some(stop), None, ..] if !given.is_empty() => (None, stop, all),
            _ => return Err(type_error!("arange() requires stop to be specified.")),
        };
        if like.is_given() {
            let named = [(s!("stop"), start.and(Some(stop))), (s!("step"), step), (s!("dtype"), dtype)];
            return like.start(
                vm,
                s!("arange"),
                start.unwrap_or(stop),
                &named.map(|(name, value)| (name, value.cloned())),
            );
        }
        let dtype = dtype.map(|dtype| DType::parse(vm, dtype)).transpose()?;
        if let Some(times) = datetime::arange(vm, start.unwrap_or(stop), start.and(Some(stop)), step, dtype.as_ref())? {
            return Ok(Flow::ready(times));
        }
        if step.is_none() && start.into_iter().chain([stop]).any(|end| end.downcast::<Complex>().is_some()) {
            return Err(value_error!(
                "arange: step must be specified when start or stop is complex; use numpy.linspace to generate evenly \
                 spaced complex values."
            ));
        }
        let (zero, one) = (0.into(), 1.into());
        let operands = [start.unwrap_or(&zero), stop, step.unwrap_or(&one)];
        let dtype = dtype.map_or_else(|| common_dtype(vm, operands), Ok)?;
        range(vm, operands, dtype).map(Flow::ready)
    }
}
