//! The tests of patterns and of `except` clauses, which jump if they fail.

use super::at::MANY;
use super::prelude::*;
use crate::interp::execute::catches;
use crate::interp::op::Operand;
use crate::interp::views::{Jumps, Keys, Pattern};
use crate::object::Traits;
use crate::ops::{quick_hash, quick_is_of_class, quick_len};

#[inline(always)]
unsafe fn heavy_require<V: Jumps>(at: At<V>, vm: &mut Vm, holds: Option<bool>) -> Heavy {
    match holds {
        Some(holds) => at.heavy_branch(vm, !holds, 1),
        None => portable(at, vm),
    }
}

/// # Safety
/// `b` is a register.
pub unsafe fn caught(at: At<Pattern>, vm: &mut Vm) -> Heavy {
    heavy_require(at, vm, catches(at.source::<ANY>(C), at.source::<KEEP>(B)).ok())
}

/// The length is the least one, unless `IS_EXACT`.
pub unsafe fn shape<const IS_MAPPING: bool, const IS_EXACT: bool>(at: At<Pattern>, vm: &mut Vm) -> Light {
    let (subject, least) = (at.source::<ANY>(B), at.view().length as usize);
    let holds = if subject.class_ref().traits().has(if IS_MAPPING { Traits::MAPPING } else { Traits::SEQUENCE }) {
        let Some(len) = quick_len(subject) else { return portable(at, vm).into() };
        if IS_EXACT { len == least } else { len >= least }
    } else {
        false
    };
    at.light_branch(vm, !holds, 1, [at.spend::<ANY>(B), Value::none()])
}

/// A class pattern with no subpattern.
pub unsafe fn class(at: At<Pattern>, vm: &mut Vm) -> Heavy {
    heavy_require(at, vm, quick_is_of_class(at.source::<ANY>(B), at.source::<ANY>(C)))
}

/// A class pattern with subpatterns. A builtin class gives a lone one the subject itself.
pub unsafe fn class_with_parts(at: At<Pattern>, vm: &mut Vm) -> Heavy {
    let matches_self = |class: &Ref<Type>| class.heap().is_none() && class.traits().has(Traits::MATCHES_SELF);
    match quick_is_of_class(at.source::<ANY>(B), at.source::<ANY>(C)) {
        Some(true) if at.view().has_one_part && at.source::<ANY>(C).exact().is_some_and(matches_self) => {
            drop(at.spend::<ANY>(C));
            at.heavy_store(at.owned::<ANY>(B))
        }
        holds => heavy_require(at, vm, holds.filter(|holds| !holds)),
    }
}

/// # Safety
/// `b` is a register.
pub unsafe fn keys(at: At<Keys>, vm: &mut Vm) -> Heavy {
    heavy_require(at, vm, find_keys(at, at.operands::<MANY>().as_chunks().0))
}

#[inline(always)]
unsafe fn find_keys(at: At<Keys>, pairs: &[[Operand; 2]]) -> Option<bool> {
    const MAX_KEYS: usize = 8;
    let dict = at.source::<KEEP>(B).exact::<Dict>()?.clone();
    let (table, mut positions) = (dict.table(), [0; MAX_KEYS]);
    for ([key, _], position) in pairs.iter().zip(positions.get_mut(..pairs.len())?) {
        let Some(found) = table.quick_find(at.peek(key), quick_hash(at.peek(key))?)? else { return Some(false) };
        *position = found;
    }
    for ([_, target], &position) in pairs.iter().zip(&positions) {
        *target.place(at.registers()) = table.value_at(position).cloned().unwrap_or_default();
    }
    Some(true)
}
