//! Finding the size or the unit that a requested dtype leaves open.

use montane_arrays::datetime::iso;
use montane_text::utf8;

use super::Texts;
use crate::datetime::{self, Base, Parser, Unit};
use crate::dtype::classes;
use crate::prelude::*;
use crate::scalar;

/// Whether `wanted` lacks its size or its unit.
#[inline]
pub fn is_incomplete(wanted: &DType) -> bool {
    wanted.is_unsized() || wanted.kind().is_time() && wanted.unit().is_generic()
}

/// The characters that the text of any item needs, where the dtype tells.
pub(super) fn text_width(dtype: &DType) -> Option<usize> {
    let digits = [3, 5, 10, 20].get(dtype.size().checked_ilog2().unwrap_or(0) as usize).copied();
    match dtype.kind().family() {
        b'b' => Some(5),
        b'u' => digits,
        b'i' => digits.map(|digits| digits + 1),
        b'f' => Some(if dtype.kind() == Kind::LongDouble { 48 } else { 32 }),
        b'c' => Some(if dtype.kind() == Kind::CLongDouble { 96 } else { 64 }),
        b'S' | b'U' => Some(dtype.width()),
        b'M' => Some(iso::width(dtype.unit().base)),
        b'm' => Some(21),
        _ => None,
    }
}

/// `wanted`, with the size or the unit that it takes for any items of `source`.
pub fn completed(vm: &mut Vm, source: &DType, wanted: &DType) -> PyResult<DType> {
    let kind = wanted.kind();
    match kind {
        _ if !is_incomplete(wanted) => return Ok(wanted.clone()),
        _ if source.kind() == Kind::String => {}
        Kind::Datetime | Kind::Timedelta => return DType::time(kind, source.unit()),
        Kind::Void if source.kind() == Kind::Void => return Ok(source.clone()),
        Kind::Void if source.kind() != Kind::Object => return DType::sized(kind, source.size()),
        _ if let Some(width) = text_width(source) => return DType::text_of(kind, width),
        _ => {}
    }
    Err(type_error!("cannot cast dtype {} to <class '{}'>.", source.text(vm)?, classes::class_of(kind).message_name()))
}

/// What `source.astype(wanted)` has: `wanted` with the size or the unit that it lacks, which may depend on the items.
pub fn adapt(vm: &mut Vm, source: &Array, wanted: &DType) -> PyResult<DType> {
    match (source.kind(), wanted.kind()) {
        _ if !is_incomplete(wanted) => Ok(wanted.clone()),
        (Kind::Object, _) => adapt_to_objects(vm, source, wanted),
        (Kind::Bytes | Kind::Unicode, Kind::Datetime) => {
            let (mut texts, mut unit) = (Texts::of(vm, source)?, Unit::GENERIC);
            for index in 0..source.len() {
                let base: Base = Parser::base_of(texts.get(vm, index)?.unwrap_or_default());
                unit = unit.common(false, base.into(), false).map_err(datetime::error)?;
            }
            DType::time(Kind::Datetime, unit)
        }
        (Kind::String, kind) if kind.is_flexible() => {
            let (mut texts, missing) = (Texts::of(vm, source)?, super::text::missing_text(vm, source.dtype())?);
            let mut width = 1;
            for index in 0..source.len() {
                let text = texts.get(vm, index)?.unwrap_or(missing.as_bytes());
                width = width.max(if kind == Kind::Unicode { utf8::count(text) } else { text.len() });
            }
            DType::text_of(kind, width)
        }
        _ => completed(vm, source.dtype(), wanted),
    }
}

fn adapt_to_objects(vm: &mut Vm, source: &Array, wanted: &DType) -> PyResult<DType> {
    let mut common: Option<DType> = None;
    for offset in source.cursor() {
        vm.charge(1)?;
        let item = source.object_at(offset)?;
        let fits = |common: &DType| item.exact::<Str>().is_some_and(|text| text.len() <= common.width());
        if wanted.kind().is_fixed_text() && common.as_ref().is_some_and(fits) {
            continue;
        }
        let own = adapt_to_item(vm, &item, wanted)?;
        common = Some(common.map_or(Ok(own.clone()), |common| super::promote(vm, &common, &own))?);
    }
    match common {
        None if wanted.kind() == Kind::Void => DType::sized(Kind::Void, 8),
        common => Ok(common.unwrap_or_else(|| wanted.clone())),
    }
}

/// The dtype that a Python object takes as one item of a `wanted` that lacks its size or unit: `U5` for `12345`,
/// `M8[D]` for `"2020-01-01"`. `np.array` promotes these over all its items.
pub fn adapt_to_item(vm: &mut Vm, item: &Value, wanted: &DType) -> PyResult<DType> {
    let kind = wanted.kind();
    if kind.is_time() {
        return DType::time(kind, datetime::unit_for(vm, kind, item)?);
    }
    let bytes = item.downcast::<Bytes>().map(|bytes| bytes.len());
    match scalar::dtype_of(item) {
        Some(own) if kind == Kind::Void || own.kind().is_number() => completed(vm, &own, wanted),
        _ if kind == Kind::Void => DType::sized(
            kind,
            bytes.ok_or_else(|| type_error!("A bytes-like object is required, not '{}'", item.type_name()))?,
        ),
        _ => {
            let width = bytes.or_else(|| Some(item.downcast::<Str>()?.len()));
            DType::text_of(kind, width.map_or_else(|| vm.str(item).map(|text| text.len()), Ok)?.max(1))
        }
    }
}
