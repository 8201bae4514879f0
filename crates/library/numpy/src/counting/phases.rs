//! The ufunc beneath `np.unwrap`.

use montane_arrays::ops::{Add, Faults, Item, Operation, Remainder, Subtract};

use super::PIECE;
use crate::prelude::*;
use crate::scalar::Number;
use crate::ufunc::{Definition, Loops};
use crate::ufuncs;

ufuncs!(CORE, Phases;
    UNWRAP _unwrap = Definition::new(3, 1)
        .signature("(n),(),()->(n)")
        .loops(&[Loops::whole("bhilq", "TdT->T", unwrap), Loops::whole("efdg", "TTT->T", unwrap)]);
);

fn unwrap(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let ([phases, jumps, periods], [out]) = (inputs, outputs) else { return Err(system_error!("wrong operands")) };
    with_element!(out.kind(), reals, T => {
        let (phases, jumps, periods) = (phases.elements::<T>(vm)?, jumps.elements::<f64>(vm)?, periods.elements::<T>(vm)?);
        let len = out.shape().last().map_or(1, |&len| len.max(1));
        out.modify::<T, _>(vm, |vm, out| {
            let mut faults = Faults::NONE;
            for ((phases, out), (&jump, &period)) in phases.chunks(len).zip(out.chunks_mut(len)).zip(jumps.iter().zip(periods.iter())) {
                faults |= unwrap_row(vm, phases, out, jump, period)?;
            }
            Ok(faults)
        })
    }, _ => Err(system_error!("wrong operands")))
}

/// Brings each step of at least `jump` into half a period either way, rounding as the ufuncs do.
fn unwrap_row<T>(vm: &mut Vm, phases: &[T], out: &mut [T], jump: f64, period: T) -> PyResult<Faults>
where
    T: Element + Item + PartialOrd,
    Add: Operation<(T, T), Out = T>,
    Subtract: Operation<(T, T), Out = T>,
    Remainder: Operation<(T, T), Out = T>,
{
    let (zero, wide) = (T::zeroed(), Number::new(period));
    // An odd period has no halfway point.
    let (high, has_tie): (T, _) = match wide.to_i128() {
        Some(whole) => (Number::wrapping(T::KIND, whole.div_euclid(2)).get(), whole % 2 == 0),
        None => (Number::nearest(T::KIND, wide.to_f64() / 2.0, 0.0).get(), true),
    };
    let (low, mut shift, mut faults) = (Subtract::apply((zero, high)), zero, Faults::NONE);
    out[0] = phases[0];
    for (nth, (&[last, next], out)) in phases.array_windows().zip(&mut out[1..]).enumerate() {
        if nth % PIECE == 0 {
            vm.charge(phases.len().min(PIECE))?;
        }
        let step = Subtract::apply((next, last));
        let size = Number::new(if step < zero { Subtract::apply((zero, step)) } else { step }).to_f64();
        if size.partial_cmp(&jump).is_none_or(std::cmp::Ordering::is_ge) {
            let (rest, raised) = Remainder::checked((Subtract::apply((step, low)), period));
            let wrapped = Add::apply((rest, low));
            let wrapped = if has_tie && wrapped == low && step > zero { high } else { wrapped };
            (shift, faults) = (Add::apply((shift, Subtract::apply((wrapped, step)))), faults | raised);
        }
        *out = Add::apply((next, shift));
    }
    Ok(faults)
}
