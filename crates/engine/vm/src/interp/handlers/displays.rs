//! Building containers and strings, and taking them apart. `x` points at the `c` operands.

use std::mem;

use super::prelude::*;
use super::sequences::{items_of, lengthen};
use crate::budget::ITEMS_PER_STEP;
use crate::builtins::dict::Entry;
use crate::builtins::set::Set;
use crate::builtins::slice::Slice;
use crate::interp::op::Operand;
use crate::ops::plain_items;

/// More operands than any variant unrolls.
const MANY: u16 = u16::MAX;

#[inline(always)]
unsafe fn operands<'a, const COUNT: u16>(at: At) -> &'a [Operand] {
    at.operands(if COUNT == MANY { at.op().c } else { COUNT }.into())
}

pub fn tuple(op: Op) -> Handler {
    unsafe fn build<const COUNT: u16>(at: At, _: &mut Vm) -> At {
        let operands = operands::<COUNT>(at);
        at.finish(Tuple::small(operands.len(), |index| at.read(operands.get_unchecked(index))).into())
    }
    variant!(build, op.c => [2 3 MANY])
}

pub fn list(op: Op) -> Handler {
    unsafe fn build<const COUNT: u16>(at: At, _: &mut Vm) -> At {
        let operands = operands::<COUNT>(at);
        let mut items = HeapVec::<Value>::with_capacity(operands.len());
        for (index, operand) in operands.iter().enumerate() {
            items.as_mut_ptr().add(index).write(at.read(operand));
        }
        items.set_len(operands.len());
        at.finish(List::from_vec(items).into())
    }
    variant!(build, op.c => [0 2 MANY])
}

/// A dict whose keys are distinct constant strings.
pub unsafe fn record(at: At, vm: &mut Vm) -> At {
    at.save(vm);
    let (dict, pairs) = (Dict::empty(), operands::<MANY>(at).as_chunks().0);
    let fill = |table: &mut Table| {
        table.make_room(pairs.len())?;
        pairs.iter().try_for_each(|[key, value]| {
            let (key, value) = (at.read(key), at.read(value));
            table.push(Entry { hash: Ref::<Str>::cast(&key).hash(), key, value })
        })
    };
    let filled = fill(&mut dict.table_mut());
    at.conclude(vm, filled.map(|()| Flow::ready(dict)))
}

/// Makes something of the operands, and then releases them.
#[inline(always)]
unsafe fn gather(at: At, vm: &mut Vm, make: impl FnOnce(&mut Vm, &[Operand]) -> PyResult<Value>) -> At {
    at.calling(vm, |vm| {
        let made = make(vm, operands::<MANY>(at));
        at.release(operands::<MANY>(at));
        at.conclude(vm, made.map(Flow::ready))
    })
}

pub unsafe fn dict(at: At, vm: &mut Vm) -> At {
    gather(at, vm, |vm, operands| {
        let dict = Dict::from_table(Table::for_display(operands.iter().step_by(2).map(|key| at.peek(key)))?);
        for [key, value] in operands.as_chunks().0 {
            dict.set(vm, &at.peek(key).clone(), at.peek(value).clone())?;
        }
        Ok(dict.into())
    })
}

pub unsafe fn set(at: At, vm: &mut Vm) -> At {
    gather(at, vm, |vm, operands| {
        let set = Set::empty();
        operands.iter().try_for_each(|key| set.add(vm, &at.peek(key).clone())).map(|()| set.into())
    })
}

pub unsafe fn slice(at: At, _: &mut Vm) -> At {
    let operands = operands::<3>(at);
    at.finish(Slice::new(at.read(&operands[0]), at.read(&operands[1]), at.read(&operands[2])).into())
}

pub unsafe fn string(at: At, vm: &mut Vm) -> At {
    gather(at, vm, |vm, parts| vm.join_parts(parts.iter().map(|part| at.peek(part))))
}

/// `format(b, c)`, or `format(b)`.
pub unsafe fn format<const HAS_SPEC: bool>(at: At, vm: &mut Vm) -> At {
    let value = at.source::<ANY>(B);
    if !HAS_SPEC && value.kind() == Kind::Str {
        return at.finish(at.owned::<ANY>(B));
    }
    match if HAS_SPEC { at.source::<ANY>(C).exact() } else { Some(s!("")) } {
        Some(spec) => at.apply(vm, |vm| vm.start_format(value, spec)),
        None => portable(at, vm),
    }
}

/// Into `a` and `c`.
pub fn unpack_pair(op: Op) -> Handler {
    unsafe fn unpack<const PAIR: u8>(at: At, vm: &mut Vm) -> At {
        let Some([first, second]) = items_of(at.source::<PAIR>(B)) else { return unpack_subclass(at, vm) };
        let (first, second) = (first.clone(), second.clone());
        let spent = [at.spend::<PAIR>(B), at.store(first), mem::replace(at.register(at.op().c), second)];
        at.next().go_dropping(vm, spent)
    }
    #[cold]
    #[inline(never)]
    unsafe fn unpack_subclass(at: At, vm: &mut Vm) -> At {
        let Some([first, second]) = plain_items(at.source::<ANY>(B)) else { return portable(at, vm) };
        let (first, second) = (first.clone(), second.clone());
        drop([at.spend::<ANY>(B), at.store(first), mem::replace(at.register(at.op().c), second)]);
        at.next()
    }
    variant!(unpack, op.mode(B) => [KEEP TAKE CONSTANT])
}

/// Into the operands.
pub unsafe fn unpack(at: At, vm: &mut Vm) -> At {
    let targets = operands::<MANY>(at);
    let items_of = |sequence| items_of(sequence).or_else(|| plain_items(sequence));
    if items_of(at.source::<ANY>(B)).is_none_or(|items| items.len() != targets.len()) {
        return portable(at, vm);
    }
    let sequence = at.owned::<ANY>(B);
    for (target, item) in targets.iter().zip(items_of(&sequence).unwrap_or_default()) {
        *target.place(at.registers) = item.clone();
    }
    at.next()
}

/// As [`unpack`], where the operand `y` is starred.
pub unsafe fn unpack_starred(at: At, vm: &mut Vm) -> At {
    let (targets, star) = (operands::<MANY>(at), at.op().y as usize);
    let fits = |items: &[Value]| (targets.len() - 1..ITEMS_PER_STEP).contains(&items.len());
    if !items_of(at.source::<ANY>(B)).is_some_and(fits) {
        return portable(at, vm);
    }
    let sequence = at.owned::<ANY>(B);
    let items = items_of(&sequence).unwrap_or_default();
    let (before, rest) = items.split_at(star);
    let (starred, after) = rest.split_at(items.len() + 1 - targets.len());
    for (target, item) in targets.iter().zip(before) {
        *target.place(at.registers) = item.clone();
    }
    *targets[star].place(at.registers) = List::from_vec(starred.iter().cloned().collect()).into();
    for (target, item) in targets[star + 1..].iter().zip(after) {
        *target.place(at.registers) = item.clone();
    }
    at.next()
}

pub fn append(op: Op) -> Handler {
    unsafe fn in_room<const ITEM: u8>(at: At, vm: &mut Vm) -> At {
        let Some(place) = lengthen(at.source::<KEEP>(B)) else { return growing(at, vm) };
        place.write(at.owned::<ITEM>(A));
        at.next().go(vm)
    }
    #[cold]
    #[inline(never)]
    unsafe fn growing(at: At, vm: &mut Vm) -> At {
        let Some(list) = at.source::<KEEP>(B).exact::<List>().cloned() else { return portable(at, vm) };
        at.save(vm);
        at.conclude_effect(vm, list.push(at.owned::<ANY>(A)).map(Flow::ready))
    }
    variant!(in_room, op.mode(A) => [KEEP TAKE CONSTANT])
}

pub unsafe fn extend(at: At, vm: &mut Vm) -> At {
    let items = at.source::<ANY>(A);
    match at.source::<KEEP>(B).exact().filter(|_| items_of(items).is_some()) {
        Some(list) => at.perform(vm, |vm| vm.start_extend(list, items)),
        None => portable(at, vm),
    }
}

pub unsafe fn to_tuple(at: At, vm: &mut Vm) -> At {
    let Some(list) = at.source::<ANY>(B).exact::<List>() else { return portable(at, vm) };
    at.apply(vm, |_| Tuple::from_slice(&list.items()).map(Flow::ready))
}

pub unsafe fn add_to_set(at: At, vm: &mut Vm) -> At {
    let Some(set) = at.source::<KEEP>(B).exact::<Set>() else { return portable(at, vm) };
    at.perform(vm, |vm| set.add(vm, at.source::<ANY>(A)).map(|_| Flow::ready(())))
}

pub unsafe fn convert<const TO_REPR: bool>(at: At, vm: &mut Vm) -> At {
    at.apply(vm, |vm| if TO_REPR { vm.start_repr(at.source::<ANY>(B)) } else { vm.start_str(at.source::<ANY>(B)) })
}
