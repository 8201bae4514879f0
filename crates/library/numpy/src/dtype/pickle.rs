//! Dtypes in pickles, in the form that numpy exchanges.

use montane_arrays::datetime::Unit;

use super::{DTYPE, Descriptor, Field, Structure};
use crate::arguments::Integers;
use crate::datetime;
use crate::prelude::*;

const ALIGNED_STRUCT: i64 = 128;

#[members(DTYPE)]
impl DTypePickling {
    fn __reduce__(vm: &mut Vm, this: &Ref<Descriptor>) -> PyResult<Ref<Tuple>> {
        let dtype = DType::of_descriptor(this);
        let (kind, unit) = (dtype.kind(), dtype.unit());
        let size = if kind == Kind::Unicode { dtype.width() } else { dtype.size() };
        let spec =
            dtype.draft().class.map_or_else(|| format!("{}{size}", char::from(kind.family())).into(), Value::from);
        let mut extra = dtype.metadata().map(Value::from);
        if kind.is_time() {
            extra = Some((extra, tuple![Bytes::new(unit.base.symbol().as_bytes())?, unit.count(), 1, 1]).into());
        }
        let layout = [dtype.size(), dtype.alignment()].map(|bytes| if kind.is_flexible() { bytes as i64 } else { -1 });
        let mut state: Vec<Value> = vec![
            (3 + i64::from(extra.is_some())).into(),
            Str::from_ascii(dtype.order_sign()).into(),
            dtype.subarray_pair(vm)?.into(),
            dtype.names()?.into(),
            dtype.field_table(vm)?.into(),
        ];
        state.extend(layout.into_iter().chain([dtype.flags()]).map(Value::from).chain(extra));
        Ok(tuple![DTYPE.to_value(), (spec, false, true), Tuple::from_slice(&state)?])
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<Descriptor>, state: &Ref<Tuple>) -> PyResult<()> {
        if this.is_builtin {
            return Ok(());
        }
        let saved = Saved::read(vm, state)?;
        let mut new = DType::of_descriptor(this).draft();
        new.swapped = saved.is_big_endian()? && new.kind.has_byte_order();
        new.structure = saved.structure(vm)?;
        new.is_aligned_struct = saved.flags & ALIGNED_STRUCT != 0;
        if new.kind.is_flexible() {
            let bytes = |vm: &mut Vm, count| Ok::<_, PyErr>(usize::try_from(vm.to_i64(count)?).unwrap_or(usize::MAX));
            (new.size, new.alignment) = (bytes(vm, saved.size)?, bytes(vm, saved.alignment)?.max(1));
        }
        (new.metadata, new.unit) = saved.metadata(vm, new.kind)?;
        this.restored.set(Some(new.into_object()?));
        Ok(())
    }
}

/// The state of any version.
struct Saved<'a> {
    order: &'a Value,
    subarray: &'a Value,
    names: Value,
    fields: &'a Value,
    size: &'a Value,
    alignment: &'a Value,
    flags: i64,
    extra: Option<&'a Value>,
}

/// Pickles from Python 2 have bytes for text.
fn text_of(vm: &mut Vm, value: &Value) -> PyResult<Option<Ref<Str>>> {
    match value.downcast::<Bytes>() {
        Some(bytes) => text::decode(vm, bytes, Some("ascii"), None).map(Some),
        None => Ok(value.downcast().cloned()),
    }
}

impl<'a> Saved<'a> {
    fn read(vm: &mut Vm, state: &'a [Value]) -> PyResult<Self> {
        let (version, rest) = match state.len() {
            5 => (0, state),
            6..=9 => (vm.to_i64(&state[0])?, &state[1..]),
            _ => {
                return Err(value_error!(
                    "Invalid state while unpickling. Is the pickle corrupted or created with a newer NumPy version?"
                ));
            }
        };
        match rest {
            _ if !(0..=4).contains(&version) => {
                Err(value_error!("can't handle version {version} of numpy.dtype pickle"))
            }
            [order, subarray, fields, size, alignment] if version < 2 => {
                let names = fields.downcast::<Dict>().map(|fields| fields.get(vm, &(-1).into())).transpose()?;
                Ok(Self {
                    order,
                    subarray,
                    names: names.flatten().into(),
                    fields,
                    size,
                    alignment,
                    flags: 0,
                    extra: None,
                })
            }
            [order, subarray, names, fields, size, alignment, later @ ..] => {
                let flags = later.first().and_then(Value::as_i64).unwrap_or(0);
                Ok(Self { order, subarray, names: names.clone(), fields, size, alignment, flags, extra: later.get(1) })
            }
            _ => Err(value_error!("Invalid numpy.dtype pickle: a 6-tuple state requires version 0 or 1")),
        }
    }

    fn is_big_endian(&self) -> PyResult<bool> {
        match crate::arguments::option_text("endian", self.order) {
            Ok([sign]) => Ok(*sign == b'>'),
            Ok(_) => Err(value_error!("endian is not 1-char string in Numpy dtype unpickling")),
            Err(_) => Err(value_error!("endian is not a string in Numpy dtype unpickling")),
        }
    }

    fn structure(&self, vm: &mut Vm) -> PyResult<Structure> {
        if !self.subarray.is_none() {
            let pair = self.subarray.downcast::<Tuple>().filter(|pair| pair.len() == 2);
            let parts = pair.and_then(|pair| Some((DType::of_object(&pair[0])?, &pair[1])));
            let (base, shape) = parts.ok_or_else(|| value_error!("incorrect subarray in __setstate__"))?;
            return Ok(DType::repeated(base, &Integers::of(vm, shape)?.shape()?)?.draft().structure);
        }
        let inconsistent = || value_error!("inconsistent fields and names in Numpy dtype unpickling");
        if self.names.is_none() && self.fields.is_none() {
            return Ok(Structure::None);
        }
        let (names, table) =
            self.names.downcast::<Tuple>().zip(self.fields.downcast::<Dict>()).ok_or_else(inconsistent)?;
        let mut fields = Vec::new();
        for name in names.iter() {
            vm.charge(1)?;
            let entry =
                table.get(vm, name)?.and_then(|entry| entry.into_ref::<Tuple>().ok()).ok_or_else(inconsistent)?;
            let [dtype, offset, title @ ..] = &entry[..] else { return Err(inconsistent()) };
            let offset = usize::try_from(vm.to_i64(offset)?).map_err(|_| inconsistent())?;
            let (name, dtype) = text_of(vm, name)?.zip(DType::of_object(dtype)).ok_or_else(inconsistent)?;
            fields.add(Field { title: title.first().cloned(), ..Field::new(name, dtype, offset) })?;
        }
        Ok(DType::structured(fields, super::MAX_SIZE, false)?.draft().structure)
    }

    fn metadata(&self, vm: &mut Vm, kind: Kind) -> PyResult<(Option<Ref<Dict>>, Unit)> {
        match self.extra {
            Some(extra) if kind.is_time() => match extra.downcast::<Tuple>().map(|pair| &pair[..]) {
                Some([metadata, unit]) => Ok((metadata.downcast().cloned(), datetime::pickled_unit(vm, unit)?)),
                _ => Err(value_error!("Invalid datetime dtype (metadata, c_metadata): {}", vm.repr(extra)?)),
            },
            extra => Ok((extra.and_then(Value::downcast).cloned(), Unit::GENERIC)),
        }
    }
}
