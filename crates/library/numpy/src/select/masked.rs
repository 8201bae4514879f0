//! Writing where a mask is true: `where`, `copyto` and `putmask`.

use std::hint::select_unpredictable;

use bytemuck::Pod;

use super::{Positions, Shifts, move_blocks, nonzero, true_positions};
use crate::arguments::shape_text;
use crate::array::{BLOCK_BYTES, memory_order};
use crate::prelude::*;
use crate::{cast, coerce};

fn blend<T: Pod>(places: &mut [u8], items: &[u8], flags: &[u8]) {
    let size = size_of::<T>();
    for ((place, item), &flag) in places.chunks_exact_mut(size).zip(items.chunks_exact(size)).zip(flags) {
        let chosen: T =
            select_unpredictable(flag != 0, bytemuck::pod_read_unaligned(item), bytemuck::pod_read_unaligned(place));
        place.copy_from_slice(bytemuck::bytes_of(&chosen));
    }
}

/// `target[mask] = source[mask]`. The source has the target's dtype, and it and the mask broadcast to its shape.
pub fn assign_where(vm: &mut Vm, target: &Array, source: &Array, mask: &Array) -> PyResult<()> {
    let fitted = |vm: &mut Vm, what: &str, array: &Array| {
        let apart = if array.memory().is(target.memory()) { array.copy(vm, Order::Keep)? } else { array.clone() };
        apart.without_leading_ones(target.ndim()).broadcast_to(target.shape()).ok_or_else(|| {
            value_error!(
                "could not broadcast {what} from shape {} into shape {}",
                shape_text(array.shape()),
                shape_text(target.shape())
            )
        })
    };
    let (source, mask) = (fitted(vm, "input array", source)?, fitted(vm, "where mask", mask)?);
    let blend = match target.item_size() {
        _ if target.is_empty() => return Ok(()),
        _ if target.dtype().has_objects() || target.dtype().fields().is_some() => {
            return move_chosen(vm, target, &source, &mask);
        }
        1 => blend::<u8>,
        2 => blend::<u16>,
        4 => blend::<u32>,
        8 => blend::<u64>,
        _ => return move_chosen(vm, target, &source, &mask),
    };
    let (axes, size) = (memory_order(target.ndim(), &[target]), target.item_size());
    let [mut to, mut from, mut truths] = [target, &source, &mask].map(|array| array.permuted(&axes).cursor());
    let (bytes, flags) = (source.memory().bytes()?, mask.memory().bytes()?);
    let mut scratch = [Vec::new(), Vec::new(), Vec::new()];
    target.write_bytes(|places| {
        while let Some(run) = to.run(BLOCK_BYTES / size) {
            vm.charge_items(run.len + 8)?;
            let [old, items, truth] = &mut scratch;
            let (items, flags) = (from.block(&bytes, size, run.len, items), truths.block(&flags, 1, run.len, truth));
            if run.stride == size as isize {
                blend(&mut places[run.start..][..run.len * size], items, flags);
                continue;
            }
            old.resize(run.len * size, 0);
            run.gather(places, size, old);
            blend(old, items, flags);
            run.scatter(places, size, old);
        }
        Ok(())
    })?
}

fn move_chosen(vm: &mut Vm, target: &Array, source: &Array, mask: &Array) -> PyResult<()> {
    let indices = if mask.ndim() == 0 { vec![true_positions(vm, mask)?] } else { nonzero(vm, mask)? };
    let mut positions_in = |array: &Array| {
        let axes = indices.iter().zip(array.shape()).zip(array.strides());
        axes.map(|((indices, &len), &stride)| Ok((Positions::checked(vm, indices, 0, len)?, stride)))
            .collect::<PyResult<Vec<_>>>()
    };
    let (to, from) = (positions_in(target)?, positions_in(source)?);
    let (target, source) = (target.at_offset(target.offset())?, source.at_offset(source.offset())?);
    move_blocks(vm, indices[0].len(), (&target, Shifts::picked(&to)), (&source, Shifts::picked(&from)))
}

/// An operand that is to be cast to `dtype`. One of Python's own numbers or strings takes that dtype if it can.
pub fn operand_for(vm: &mut Vm, operand: &Value, dtype: &DType, rule: Casting) -> PyResult<Array> {
    let is_weak = coerce::is_weak(operand);
    let taken = match dtype.kind() {
        Kind::Object if is_weak || cast::takes_whole(dtype, operand) => return coerce::array(vm, operand, Some(dtype)),
        // An integer is no datetime without a unit, and converting it says so.
        Kind::Datetime if is_weak && dtype.unit().is_generic() => dtype.clone(),
        _ if cast::takes_whole(dtype, operand) => dtype.clone(),
        kind if is_weak && kind.is_number() => {
            let beside = dtype.object(vm)?;
            cast::result_type(vm, &[beside.into(), operand.clone()])?
        }
        _ => return coerce::array(vm, operand, None),
    };
    if rule < Casting::Safe && cast::Operand::weak_kind(operand) != Some(taken.kind().canonical()) {
        let (from, to) = (operand.type_name(), taken.text(vm)?);
        return Err(type_error!("cannot cast Python {from} to {to} under the casting rule '{}'", rule.name()));
    }
    coerce::array(vm, operand, Some(&taken))
}

#[members(CORE)]
impl Functions {
    #[name("where")]
    fn choose_by(vm: &mut Vm, condition: &Value, x: Given<&Value>, y: Given<&Value>) -> Step {
        let operands = match (x.0, y.0) {
            (Some(x), Some(y)) => [x, y],
            (None, None) => {
                let condition = coerce::array(vm, condition, None)?.into();
                return vm.start_call_method(&condition, s!("nonzero"), &[]);
            }
            _ => return Err(value_error!("either both or neither of x and y should be given")),
        };
        let mask = coerce::array(vm, condition, None)?.into_dtype(vm, &Kind::Bool.into())?;
        let [x, y] = operands.map(|it| {
            if coerce::is_weak(it) { Ok(it.clone()) } else { coerce::any_array(vm, it, None).map(Value::from) }
        });
        let converted = [x?, y?];
        let dtype = cast::result_type(vm, &converted)?;
        let [x, y] = [0, 1].map(|side| {
            let operand = if cast::takes_whole(&dtype, operands[side]) { operands[side] } else { &converted[side] };
            coerce::array(vm, operand, Some(&dtype))
        });
        let views = Array::broadcast_together(&[&mask, &x?, &y?])?;
        let result = Array::zeros_beside(views[0].shape(), dtype, &[&views[0], &views[1], &views[2]])?;
        result.assign(vm, &views[2])?;
        assign_where(vm, &result, &views[1], &views[0]).map(|()| Flow::ready(result))
    }

    fn copyto(
        vm: &mut Vm,
        #[named] dst: &Value,
        #[named] src: &Value,
        #[named] casting: Option<Casting>,
        #[named] r#where: Option<&Value>,
    ) -> PyResult<()> {
        let target = dst.downcast::<NdArray>().map(|dst| dst.get());
        let target = target
            .ok_or_else(|| type_error!("copyto() argument 1 must be a numpy.ndarray, not {}", dst.type_name()))?;
        let casting = casting.unwrap_or(Casting::SameKind);
        let source = operand_for(vm, src, target.dtype(), casting)?;
        target.check_writeable("assignment destination")?;
        cast::check(vm, &source, target.dtype(), casting)?;
        let Some(mask) = r#where.filter(|mask| mask.as_bool() != Some(true)) else { return target.assign(vm, &source) };
        let mask = coerce::array_as(vm, mask, &Kind::Bool.into(), Casting::Safe)?;
        if source.dtype().same_as(target.dtype()) || source.len() == 1 && source.kind().is_number() {
            let source = source.into_dtype(vm, target.dtype())?;
            return assign_where(vm, &target, &source, &mask);
        }
        // Only the chosen items are cast, since the others may fail.
        let views = Array::broadcast_together(&[&target, &source.without_leading_ones(target.ndim()), &mask])?;
        let mask = views[2].clone().into();
        let chosen = crate::index::get(vm, &NdArray::new(views[1].clone()), &mask)?;
        crate::index::set(vm, target, &mask, &chosen)
    }

    fn putmask(vm: &mut Vm, a: &Value, #[named] mask: &Value, #[named] values: &Value) -> PyResult<()> {
        let target =
            a.downcast::<NdArray>().ok_or_else(|| type_error!("putmask: first argument must be an array"))?.get();
        target.check_writeable("putmask: output array")?;
        let mask = coerce::array(vm, mask, Some(&Kind::Bool.into()))?;
        if mask.len() != target.len() {
            return Err(value_error!("putmask: mask and data must be the same size"));
        }
        let values = coerce::array_as(vm, values, target.dtype(), Casting::Safe)?;
        let values = match values.len() {
            0 => return Ok(()),
            1 => values.reshaped(vm, &[])?,
            _ => super::take::cycled(vm, &values, target.len())?.reshaped(vm, target.shape())?,
        };
        let mask = mask.reshaped(vm, target.shape())?;
        assign_where(vm, &target, &values, &mask)
    }
}
