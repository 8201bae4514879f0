//! The tests of patterns and of `except` clauses, which jump if they fail.

use super::prelude::*;
use crate::interp::execute::catches;
use crate::interp::op::Operand;
use crate::object::Traits;
use crate::ops::{quick_hash, quick_is_of_class, quick_len};

#[inline(always)]
unsafe fn require(at: At, vm: &mut Vm, holds: Option<bool>) -> At {
    match holds {
        Some(holds) => at.decide(vm, !holds, 1),
        None => portable(at, vm),
    }
}

pub unsafe fn caught(at: At, vm: &mut Vm) -> At {
    require(at, vm, catches(at.source::<ANY>(C), at.source::<KEEP>(B)).ok())
}

/// `y` is the length, which is the least one unless `IS_EXACT`.
pub unsafe fn shape<const IS_MAPPING: bool, const IS_EXACT: bool>(at: At, vm: &mut Vm) -> At {
    let (subject, least) = (at.source::<ANY>(B), at.op().y as usize);
    let holds = if subject.class_ref().traits().has(if IS_MAPPING { Traits::MAPPING } else { Traits::SEQUENCE }) {
        let Some(len) = quick_len(subject) else { return portable(at, vm) };
        if IS_EXACT { len == least } else { len >= least }
    } else {
        false
    };
    at.branch(vm, !holds, 1, [at.spend::<ANY>(B), Value::none()])
}

/// A class pattern with no subpattern.
pub unsafe fn class(at: At, vm: &mut Vm) -> At {
    require(at, vm, quick_is_of_class(at.source::<ANY>(B), at.source::<ANY>(C)))
}

/// A class pattern with subpatterns. If `WHEN`, there is one, in `a`, which a builtin class gives the subject itself.
pub unsafe fn class_with_parts(at: At, vm: &mut Vm) -> At {
    let matches_self = |class: &Ref<Type>| class.heap().is_none() && class.traits().has(Traits::MATCHES_SELF);
    match quick_is_of_class(at.source::<ANY>(B), at.source::<ANY>(C)) {
        Some(true) if at.op().has(flag::WHEN) && at.source::<ANY>(C).exact().is_some_and(matches_self) => {
            drop(at.spend::<ANY>(C));
            at.finish(at.owned::<ANY>(B))
        }
        holds => require(at, vm, holds.filter(|holds| !holds)),
    }
}

/// `y` points at `c` operands, which alternate between constant keys and registers.
pub unsafe fn keys(at: At, vm: &mut Vm) -> At {
    let operands: &[Operand] =
        std::slice::from_raw_parts(std::ptr::with_exposed_provenance(at.op().y as usize), at.op().c.into());
    require(at, vm, find_keys(at, operands.as_chunks().0))
}

#[inline(always)]
unsafe fn find_keys(at: At, pairs: &[[Operand; 2]]) -> Option<bool> {
    const MAX_KEYS: usize = 8;
    let dict = at.source::<KEEP>(B).exact::<Dict>()?.clone();
    let (table, mut positions) = (dict.table(), [0; MAX_KEYS]);
    for ([key, _], position) in pairs.iter().zip(positions.get_mut(..pairs.len())?) {
        let Some(found) = table.quick_find(at.peek(key), quick_hash(at.peek(key))?)? else { return Some(false) };
        *position = found;
    }
    for ([_, target], &position) in pairs.iter().zip(&positions) {
        *target.place(at.registers) = table.value_at(position).cloned().unwrap_or_default();
    }
    Some(true)
}
