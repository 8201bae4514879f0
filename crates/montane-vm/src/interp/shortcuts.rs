//! The common cases of operations, which run no Python code. `None` leaves the instruction to `execute`.
//!
//! Most are kept out of line, so that the loop stays small enough to keep its state in registers.
#![allow(unsafe_code)]

use montane_bytecode::{CellRef, Instr};

use super::op::{Op, Operand};
use super::stack::Frame;
use crate::builtins::dict::Entry;
use crate::builtins::list::ListIter;
use crate::builtins::module::MODULE;
use crate::builtins::range::RangeIter;
use crate::builtins::tuple::TupleIter;
use crate::object::Traits;
use crate::ops::{quick_compare, quick_contains, quick_hash, quick_len};
use crate::prelude::*;

/// What becomes of the item of a builtin iterator.
pub(crate) enum Next {
    Item(Value),
    End,
    Unknown,
}

#[inline(always)]
pub(crate) fn quick_next(iterator: &Value) -> Next {
    let step = |index: &std::cell::Cell<usize>, items: Option<&[Value]>| match items
        .and_then(|items| items.get(index.get()))
    {
        Some(item) => {
            index.set(index.get() + 1);
            Next::Item(item.clone())
        }
        // Nobody could tell that an iterator which dies here was not marked as exhausted.
        None if iterator.is_unique() => Next::End,
        None => Next::Unknown,
    };
    // SAFETY: nothing is written while the slots are borrowed.
    unsafe {
        if let Some(list) = iterator.exact::<ListIter>() {
            step(
                &list.index,
                list.list.peek().as_ref().and_then(|list| Some(&list.items.try_borrow_unguarded().ok()?[..])),
            )
        } else if let Some(range) = iterator.exact::<RangeIter>() {
            range.advance().map_or(Next::End, Next::Item)
        } else if let Some(tuple) = iterator.exact::<TupleIter>() {
            step(&tuple.index, tuple.tuple.peek().as_ref().map(|tuple| &tuple[..]))
        } else {
            Next::Unknown
        }
    }
}

/// `object[key] = value` for a dict that leaves this to `dict`.
#[inline(never)]
pub(super) fn store_entry(object: &Value, key: &Value, value: &Value) -> Option<PyResult<()>> {
    let (mut table, hash) = (crate::ops::plain_entries(object)?.table_mut(), quick_hash(key)?);
    let position = table.quick_find(key, hash)?;
    Some(table.put(position, key, hash, value.clone()))
}

/// The value of a string key, for an operation whose `c` is where it was found last.
///
/// # Safety
/// `op` points at such an operation.
#[inline(always)]
pub(super) unsafe fn hinted_entry(dict: &Dict, key: &Value, op: *mut Op) -> Option<Value> {
    // SAFETY: nothing is written to the table meanwhile, and operations are in cells.
    unsafe { dict.table.try_borrow_unguarded().ok()?.get_hinted(key, &mut (*op).c).cloned() }
}

/// An attribute that a module has in its dict, and its class does not hide.
///
/// # Safety
/// As for [`hinted_entry`].
#[inline(always)]
pub(super) unsafe fn module_attr(object: &Value, name: &Ref<Str>, op: *mut Op) -> Option<Value> {
    let module =
        object.exact::<Module>().filter(|_| object.has_class(&MODULE) && name.as_bytes().first() != Some(&b'_'))?;
    // SAFETY: as the caller promises.
    unsafe { hinted_entry(&module.dict, name.as_value(), op) }
}

/// False if the list has to grow first.
#[inline(always)]
pub(super) fn append(list: &List, item: &Value) -> bool {
    list.items.try_borrow_mut().is_ok_and(|mut items| items.push_within_capacity(item.clone()).is_ok())
}

/// By their discriminants.
pub(super) const OPERATORS: [CompareOp; 6] =
    [CompareOp::Lt, CompareOp::Le, CompareOp::Eq, CompareOp::Ne, CompareOp::Gt, CompareOp::Ge];

#[inline(never)]
pub(super) fn compare_objects<const OP: u8>(left: &Value, right: &Value) -> Option<bool> {
    quick_compare(const { OPERATORS[OP as usize] }, left, right)
}

#[inline(never)]
pub(super) fn compare_any(op: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    quick_compare(op, left, right)
}

#[inline(never)]
pub(super) fn contains(container: &Value, item: &Value) -> Option<bool> {
    quick_contains(container, item)
}

/// `isinstance`, for a class whose metaclass is `type`.
#[inline(never)]
pub(super) fn is_instance(object: &Value, class: &Value) -> Option<bool> {
    // SAFETY: no Python code runs here.
    let (own, class) = (unsafe { object.class_ref() }, class.exact::<Type>()?);
    if own.is_subclass(class) { Some(true) } else { (!own.hooks().can_disguise).then_some(false) }
}

/// Whether this is a builtin class whose one positional subpattern gets the subject itself.
#[inline]
pub(super) fn matches_self(class: &Value) -> bool {
    class.exact::<Type>().is_some_and(|class| class.heap().is_none() && class.traits().has(Traits::MATCHES_SELF))
}

#[inline(always)]
pub(super) fn has_shape(subject: &Value, kind: Traits, least: usize, is_exact: bool) -> Option<bool> {
    // SAFETY: no Python code runs here.
    if !unsafe { subject.class_ref() }.traits().has(kind) {
        return Some(false);
    }
    quick_len(subject).map(|len| if is_exact { len == least } else { len >= least })
}

/// Looks up constant keys in an exact dict.
///
/// # Safety
/// The operands alternate between constants and some of these registers.
#[inline(never)]
pub(super) unsafe fn match_keys(subject: &Value, operands: &[Operand], registers: *mut Value) -> Option<bool> {
    const MAX_KEYS: usize = 8;
    let (pairs, dict) = (operands.as_chunks().0, subject.exact::<Dict>()?.clone());
    let (table, mut positions) = (dict.table(), [0; MAX_KEYS]);
    // SAFETY: as the caller promises.
    unsafe {
        for ([key, _], position) in pairs.iter().zip(positions.get_mut(..pairs.len())?) {
            let key = &*key.place(registers);
            let Some(found) = table.quick_find(key, quick_hash(key)?)? else { return Some(false) };
            *position = found;
        }
        for ([_, target], position) in pairs.iter().zip(positions) {
            *target.place(registers) = table.value_at(position).cloned().unwrap_or_default();
        }
    }
    Some(true)
}

#[inline(never)]
pub(super) fn make_function(frame: &Frame, instr: &Instr) -> Option<Value> {
    let Instr::MakeFunction { code, closure, .. } = instr else { return None };
    let cell = |at: usize| match closure[at] {
        CellRef::Own(register) => frame.read(register.0 as usize).unwrap_or_default(),
        CellRef::Free(index) => frame.free_cell(index as usize).into(),
    };
    let cells = (!closure.is_empty()).then(|| Tuple::small(closure.len(), cell));
    Some(Function::new(frame.body()?.children.get(code.0 as usize)?.clone(), cells).into())
}

/// # Safety
/// The operands are of the frame with these registers.
#[inline(never)]
pub(super) unsafe fn build_record(operands: &[Operand], registers: *mut Value) -> PyResult<Value> {
    let (dict, pairs) = (Dict::empty(), operands.as_chunks().0);
    let mut table = dict.table_mut();
    table.make_room(pairs.len())?;
    for [key, value] in pairs {
        // SAFETY: as the caller promises.
        let (key, value) = unsafe { (key.read(registers), value.read(registers)) };
        table.push(Entry { hash: key.exact::<Str>().map_or(0, |key| key.hash()), key, value })?;
    }
    drop(table);
    Ok(dict.into())
}

/// The bits of a receiver, if there is one, and of some arguments, side by side.
#[repr(C)]
pub(super) struct Contiguous<const R: usize, const N: usize>(pub [u64; R], pub [u64; N]);

impl<const R: usize, const N: usize> Contiguous<R, N> {
    /// # Safety
    /// The values whose bits these are stay alive while the result is used.
    #[inline(always)]
    pub unsafe fn values(&self) -> &[Value] {
        // SAFETY: a value is its bits, and these are never dropped.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), R + N) }
    }
}
