//! Building containers and strings, and taking them apart.

use std::mem;

use super::at::MANY;
use super::prelude::*;
use super::sequences::{items_of, lengthen};
use crate::budget::ITEMS_PER_STEP;
use crate::builtins::dict::Entry;
use crate::builtins::set::Set;
use crate::builtins::slice::Slice;
use crate::interp::views::{Listed, Plain, UnpackPair};
use crate::ops::plain_items;

pub fn tuple(op: Op<Listed>) -> Handler<Listed> {
    unsafe fn build<const COUNT: usize>(at: At<Listed>, _: &mut Vm) -> Heavy {
        let operands = at.operands::<COUNT>();
        at.heavy_store(Tuple::small(operands.len(), |index| at.read(operands.get_unchecked(index))).into())
    }
    variant!(build, usize::from(op.view().count) => [2 3 MANY])
}

pub fn list(op: Op<Listed>) -> Handler<Listed> {
    unsafe fn build<const COUNT: usize>(at: At<Listed>, _: &mut Vm) -> Heavy {
        let operands = at.operands::<COUNT>();
        let mut items = HeapVec::<Value>::with_capacity(operands.len());
        for (index, operand) in operands.iter().enumerate() {
            items.as_mut_ptr().add(index).write(at.read(operand));
        }
        items.set_len(operands.len());
        at.heavy_store(List::from_vec(items).into())
    }
    variant!(build, usize::from(op.view().count) => [0 2 MANY])
}

/// A dict whose keys are distinct constant strings.
///
/// # Safety
/// The keys are strings.
pub unsafe fn record(at: At<Listed>, vm: &mut Vm) -> Heavy {
    at.save(vm);
    let (dict, pairs) = (Dict::empty(), at.operands::<MANY>().as_chunks().0);
    let entries = pairs.iter().map(|[key, value]| {
        let (key, value) = (at.read(key), at.read(value));
        Entry { hash: Ref::<Str>::cast(&key).hash(), key, value }
    });
    let filled = dict.table_mut().fill_with_names(entries);
    at.heavy_store_step(vm, filled.map(|()| Flow::ready(dict)))
}

pub unsafe fn dict(at: At<Listed>, vm: &mut Vm) -> Heavy {
    at.heavy_gather(vm, |vm, operands| {
        let dict = Dict::from_table(Table::for_display(operands.iter().step_by(2).map(|key| at.peek(key)))?);
        for [key, value] in operands.as_chunks().0 {
            dict.set(vm, &at.peek(key).clone(), at.peek(value).clone())?;
        }
        Ok(Flow::ready(dict))
    })
}

pub unsafe fn set(at: At<Listed>, vm: &mut Vm) -> Heavy {
    at.heavy_gather(vm, |vm, operands| {
        let set = Set::empty();
        operands.iter().try_for_each(|key| set.add(vm, &at.peek(key).clone())).map(|()| Flow::ready(set))
    })
}

/// # Safety
/// There are three operands.
pub unsafe fn slice(at: At<Listed>, _: &mut Vm) -> Heavy {
    let operands = at.operands::<3>();
    at.heavy_store(Slice::new(at.read(&operands[0]), at.read(&operands[1]), at.read(&operands[2])).into())
}

pub unsafe fn string(at: At<Listed>, vm: &mut Vm) -> Heavy {
    at.heavy_gather(vm, |vm, parts| vm.join_parts(parts.iter().map(|part| at.peek(part))).map(Flow::ready))
}

/// `format(b, c)`, or `format(b)`.
pub unsafe fn format<const HAS_SPEC: bool>(at: At<Plain>, vm: &mut Vm) -> Heavy {
    let value = at.source::<ANY>(B);
    if !HAS_SPEC && value.kind() == Kind::Str {
        return at.heavy_store(at.owned::<ANY>(B));
    }
    match if HAS_SPEC { at.source::<ANY>(C).exact().cloned() } else { Some(Str::empty()) } {
        Some(spec) => at.heavy_apply(vm, move |vm| vm.start_format(at.source::<ANY>(B), &spec)),
        None => portable(at, vm),
    }
}

pub fn unpack_pair(op: Op<UnpackPair>) -> Handler<UnpackPair> {
    unsafe fn unpack<const PAIR: u8>(at: At<UnpackPair>, vm: &mut Vm) -> Light {
        let Some([first, second]) = items_of(at.source::<PAIR>(B)) else { return unpack_subclass(at, vm).into() };
        let (first, second) = (first.clone(), second.clone());
        let spent = [at.spend::<PAIR>(B), at.store(first), mem::replace(at.register(at.view().second), second)];
        at.next().light_run_dropping(vm, spent)
    }
    #[cold]
    #[inline(never)]
    unsafe fn unpack_subclass(at: At<UnpackPair>, vm: &mut Vm) -> Heavy {
        let Some([first, second]) = plain_items(at.source::<ANY>(B)) else { return portable(at, vm) };
        let (first, second) = (first.clone(), second.clone());
        drop([at.spend::<ANY>(B), at.store(first), mem::replace(at.register(at.view().second), second)]);
        at.next().heavy_run()
    }
    variant!(unpack, op.mode(B) => [KEEP TAKE CONSTANT])
}

pub fn unpack(op: Op<Listed>) -> Handler<Listed> {
    variant!(unpack_all, usize::from(op.view().count) => [3 4 MANY])
}

/// Into the operands.
///
/// # Safety
/// They are registers.
unsafe fn unpack_all<const COUNT: usize>(at: At<Listed>, vm: &mut Vm) -> Heavy {
    let targets = at.operands::<COUNT>();
    let items_of = |sequence| items_of(sequence).or_else(|| plain_items(sequence));
    let Some(items) = items_of(at.source::<ANY>(B)).filter(|items| items.len() == targets.len()) else {
        return portable(at, vm);
    };
    // It keeps the items where they are, since dropping a value runs no Python code.
    let (_sequence, items) = (at.owned::<ANY>(B), std::slice::from_raw_parts(items.as_ptr(), targets.len()));
    for (target, item) in targets.iter().zip(items) {
        *at.registers().byte_add(target.offset) = item.clone();
    }
    at.next().heavy_run()
}

/// As [`unpack`], where one operand is starred.
///
/// # Safety
/// The operands are registers.
pub unsafe fn unpack_starred(at: At<Listed>, vm: &mut Vm) -> Heavy {
    let (targets, star) = (at.operands::<MANY>(), usize::from(at.view().starred));
    let fits = |items: &[Value]| (targets.len() - 1..ITEMS_PER_STEP).contains(&items.len());
    if !items_of(at.source::<ANY>(B)).is_some_and(fits) {
        return portable(at, vm);
    }
    let sequence = at.owned::<ANY>(B);
    let items = items_of(&sequence).unwrap_or_default();
    let (before, rest) = items.split_at(star);
    let (starred, after) = rest.split_at(items.len() + 1 - targets.len());
    for (target, item) in targets.iter().zip(before) {
        *target.place(at.registers()) = item.clone();
    }
    *targets[star].place(at.registers()) = List::from_vec(starred.iter().cloned().collect()).into();
    for (target, item) in targets[star + 1..].iter().zip(after) {
        *target.place(at.registers()) = item.clone();
    }
    at.next().heavy_run()
}

pub fn append(op: Op<Plain>) -> Handler<Plain> {
    /// # Safety
    /// `b` is a register, which the operation keeps.
    unsafe fn in_room<const ITEM: u8>(at: At<Plain>, vm: &mut Vm) -> Light {
        let Some(place) = lengthen(at.source::<KEEP>(B)) else { return growing(at, vm).into() };
        place.write(at.owned::<ITEM>(A));
        at.next().light_run(vm)
    }
    #[cold]
    #[inline(never)]
    unsafe fn growing(at: At<Plain>, vm: &mut Vm) -> Heavy {
        let Some(list) = at.source::<KEEP>(B).exact::<List>().cloned() else { return portable(at, vm) };
        at.save(vm);
        at.heavy_end_step(vm, list.push(at.owned::<ANY>(A)).map(Flow::ready))
    }
    variant!(in_room, op.mode(A) => [KEEP TAKE CONSTANT])
}

/// # Safety
/// `b` is a register, which the operation keeps.
pub unsafe fn extend(at: At<Plain>, vm: &mut Vm) -> Heavy {
    if at.source::<KEEP>(B).exact::<List>().is_none() || items_of(at.source::<ANY>(A)).is_none() {
        return portable(at, vm);
    }
    at.heavy_perform(vm, |vm| vm.start_extend(Ref::cast(at.source::<KEEP>(B)), at.source::<ANY>(A)))
}

pub unsafe fn to_tuple(at: At<Plain>, vm: &mut Vm) -> Heavy {
    if at.source::<ANY>(B).exact::<List>().is_none() {
        return portable(at, vm);
    }
    at.heavy_apply(vm, |_| Tuple::from_slice(&Ref::<List>::cast(at.source::<ANY>(B)).items()).map(Flow::ready))
}

/// # Safety
/// `b` is a register, which the operation keeps.
pub unsafe fn add_to_set(at: At<Plain>, vm: &mut Vm) -> Heavy {
    let Some(set) = at.source::<KEEP>(B).exact::<Set>() else { return portable(at, vm) };
    at.heavy_perform(vm, |vm| set.add(vm, at.source::<ANY>(A)).map(|_| Flow::ready(())))
}

pub unsafe fn convert<const TO_REPR: bool>(at: At<Plain>, vm: &mut Vm) -> Heavy {
    at.heavy_apply(
        vm,
        |vm| if TO_REPR { vm.start_repr(at.source::<ANY>(B)) } else { vm.start_str(at.source::<ANY>(B)) },
    )
}
