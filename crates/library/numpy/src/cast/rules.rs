//! How much each cast may lose.

use super::adapt::text_width;
use crate::datetime::Unit;
use crate::dtype::Field;
use crate::prelude::*;

/// Bool, unsigned, signed, float, complex: a cast to a later family or within one is `same_kind`.
const fn family_rank(kind: Kind) -> u8 {
    match kind.family() {
        b'b' => 0,
        b'u' => 1,
        b'i' => 2,
        b'f' => 3,
        _ => 4,
    }
}

/// Whether numpy calls it safe to cast one kind of number to another.
pub const fn is_safe_kind(from: Kind, to: Kind) -> bool {
    let (size, part) = (from.size(), to.alignment());
    match (from.family(), to.family()) {
        (b'b', _) => to.is_number(),
        (b'u', b'u') | (b'i', b'i') | (b'c', b'c') => size <= to.size(),
        (b'u', b'i') => size < to.size(),
        (b'u' | b'i', b'f' | b'c') => size < part || part == 8,
        (b'f', b'f' | b'c') => size <= part,
        _ => false,
    }
}

/// The strictest rule that allows this change of unit.
pub fn unit_casting(kind: Kind, from: Unit, to: Unit) -> Casting {
    let is_span = kind == Kind::Timedelta;
    match () {
        () if from.reduced() == to.reduced() => Casting::No,
        () if from.is_generic() => Casting::Safe,
        () if to.is_generic() || is_span && from.base.is_calendar() != to.base.is_calendar() => Casting::Unsafe,
        () if from.base <= to.base && from.is_multiple_of(to, is_span) => Casting::Safe,
        () => Casting::SameKind,
    }
}

fn safe_if(is_safe: bool, otherwise: Casting) -> Casting {
    if is_safe { Casting::Safe } else { otherwise }
}

/// The strictest rule that allows the cast, if any does.
pub fn casting(from: &DType, to: &DType) -> Option<Casting> {
    let (source, target) = (from.kind(), to.kind());
    let order = if from.is_swapped() == to.is_swapped() { Casting::No } else { Casting::Equivalent };
    Some(match (source, target) {
        _ if source.is_number() && target.is_number() => match () {
            () if source.canonical() == target.canonical() => order,
            () if family_rank(source) > family_rank(target) => Casting::Unsafe,
            () => safe_if(is_safe_kind(source, target), Casting::SameKind),
        },
        (Kind::Object, Kind::Object) => Casting::No,
        (_, Kind::Object) => Casting::Safe,
        (Kind::Object, _) => Casting::Unsafe,
        (Kind::String, _) | (_, Kind::String) => string_casting(from, to),
        (Kind::Void, _) | (_, Kind::Void) => return void_casting(from, to),
        _ if source == target && source.is_time() => unit_casting(source, from.unit(), to.unit()).max(order),
        _ if source == target && (to.is_unsized() || from.size() == to.size()) => order,
        (_, Kind::Timedelta) if source.is_number() && family_rank(source) <= 2 => {
            safe_if(is_safe_kind(source, Kind::Int64), Casting::SameKind)
        }
        (Kind::Unicode, Kind::Bytes) => Casting::Unsafe,
        (_, Kind::Bytes | Kind::Unicode) if !source.is_time() => {
            safe_if(to.is_unsized() || text_width(from)? <= to.width(), Casting::SameKind)
        }
        _ => Casting::Unsafe,
    })
}

fn string_casting(from: &DType, to: &DType) -> Casting {
    match (from.kind(), to.kind()) {
        (Kind::String, Kind::String) if from.missing().is_none() || from.has_missing_of(to) => Casting::No,
        (Kind::String, Kind::String) => safe_if(to.missing().is_some(), Casting::Unsafe),
        (Kind::String, Kind::Bool | Kind::Bytes | Kind::Unicode | Kind::Void) | (Kind::Void, _) => Casting::SameKind,
        (Kind::String, _) => Casting::Unsafe,
        _ => Casting::Safe,
    }
}

fn void_casting(from: &DType, to: &DType) -> Option<Casting> {
    let fields = |dtype| DType::fields(dtype).filter(|_| dtype.kind() == Kind::Void);
    let is_void = from.kind() == Kind::Void;
    match (fields(from), fields(to), from.subarray(), to.subarray()) {
        _ if is_void && to.is_raw_bytes() && to.is_unsized() => Some(Casting::No),
        (Some(sources), Some(targets), ..) => {
            let padding = if from.size() == to.size() { Casting::No } else { Casting::Equivalent };
            let mut pairs = (sources.len() == targets.len()).then(|| sources.iter().zip(targets))?;
            pairs.try_fold(padding, |worst, (source, target)| Some(worst.max(field_casting(source, target)?)))
        }
        (Some([only]), ..) => casting(&only.dtype, to).map(|_| Casting::Unsafe),
        (Some(_), ..) => None,
        (_, Some(_), ..) => Some(Casting::Unsafe),
        (.., Some(source), Some(target)) => {
            casting(source.0, target.0).map(|base| if source.1 == target.1 { base } else { Casting::Unsafe })
        }
        (.., Some((base, _))) if !is_void => casting(from, base).map(|base| base.max(Casting::Safe)),
        _ if !to.is_raw_bytes() || from.subarray().is_some() => Some(Casting::Unsafe),
        _ if is_void && from.size() == to.size() => Some(Casting::No),
        _ => Some(safe_if(
            to.is_unsized() || from.size() <= to.size(),
            if is_void { Casting::SameKind } else { Casting::Unsafe },
        )),
    }
}

fn field_casting(from: &Field, to: &Field) -> Option<Casting> {
    let place = if from.offset == to.offset { Casting::No } else { Casting::Equivalent };
    Some(casting(&from.dtype, &to.dtype)?.max(if from.is_named_like(to) { place } else { Casting::Safe }))
}

/// `np.can_cast`
#[inline]
pub fn can_cast(_vm: &mut Vm, from: &DType, to: &DType, rule: Casting) -> PyResult<bool> {
    Ok(casting(from, to).is_some_and(|least| least <= rule))
}

#[cold]
pub(super) fn refusal(vm: &mut Vm, array: &Array, to: &DType, rule: &str) -> PyErr {
    let what = if array.ndim() == 0 { "scalar" } else { "array data" };
    match array.dtype().repr(vm).and_then(|from| Ok((from, to.repr(vm)?))) {
        Ok((from, to)) => type_error!("Cannot cast {what} from {from} to {to} according to the rule '{rule}'"),
        Err(error) => error,
    }
}

/// Raises numpy's `TypeError` unless `rule` allows the cast.
#[inline]
pub fn check(vm: &mut Vm, array: &Array, to: &DType, rule: Casting) -> PyResult<()> {
    if can_cast(vm, array.dtype(), to, rule)? { Ok(()) } else { Err(refusal(vm, array, to, rule.name())) }
}
