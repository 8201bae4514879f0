//! Writing one item of an array.

use montane_text::utf8;

use super::{Number, Void, kind_of, own_array, to_array};
use crate::prelude::*;
use crate::{cast, coerce, datetime};

/// `array[i] = value`, for any value: Python's or numpy's scalars, a 0-d array, a tuple for a structured item.
#[inline]
pub fn set(vm: &mut Vm, array: &Array, offset: usize, value: &Value) -> PyResult<()> {
    match Number::as_it_stands(array.kind(), value) {
        Some(number) => number.write(array, offset),
        None => convert_and_set(vm, array, offset, value),
    }
}

fn convert_and_set(vm: &mut Vm, array: &Array, offset: usize, value: &Value) -> PyResult<()> {
    let kind = array.kind();
    if kind == Kind::Object {
        return array.set_object_at(offset, value.clone());
    }
    if let Some(source) = source_to_cast(vm, kind, value)? {
        return array.at_offset(offset)?.assign(vm, &source);
    }
    match kind {
        Kind::Bytes | Kind::Unicode => set_text(vm, array, offset, value),
        Kind::String => array.set_object_at(offset, cast::string_item(vm, array.dtype(), value)?),
        Kind::Void => set_void(vm, array, offset, value),
        Kind::Datetime | Kind::Timedelta => {
            let (count, _) = datetime::count_of(vm, kind, value, Some(array.dtype().unit()), Casting::SameKind)?;
            array.write_at(offset, if array.dtype().is_swapped() { count.swap_bytes() } else { count })
        }
        _ => Number::of_object(vm, kind, value)?.write(array, offset),
    }
}

/// The value as an array, if it is cast as one and not converted as Python's objects are.
fn source_to_cast(vm: &mut Vm, target: Kind, value: &Value) -> PyResult<Option<Array>> {
    if let Some(array) = value.downcast::<NdArray>() {
        let is_plain = value.exact::<NdArray>().is_some() || !target.is_number();
        return Ok((is_plain && array.borrow().ndim() == 0).then(|| array.get()));
    }
    match (kind_of(value), target) {
        (None, _) => Ok(None),
        (Some(kind), _) if kind == target && (kind.is_fixed_text() || kind.is_time()) => Ok(None),
        (Some(Kind::Unicode), Kind::Datetime) | (_, Kind::String) => Ok(None),
        // A signed integer refuses what it cannot hold.
        _ if target.family() == b'i' => Ok(None),
        _ => to_array(vm, value),
    }
}

impl Number {
    /// `value` as an item of `kind`, if that needs no Python code, no warning and no thought.
    #[inline(always)]
    pub fn as_it_stands(kind: Kind, value: &Value) -> Option<Self> {
        if let Some(integer) = value.as_small_int() {
            return match kind.family() {
                b'i' | b'u' => Self::fitting(kind, integer.into()),
                b'f' | b'c' => Self::finite(kind, integer as f64, 0.0),
                b'b' => Some(Self::new(Bool::from(integer != 0))),
                _ => None,
            };
        }
        match (kind, value.as_bool()) {
            (Kind::Float64, None) if let Some(float) = value.as_float() => Some(Self::new(float)),
            (Kind::Bool, Some(truth)) => Some(Self::new(Bool::from(truth))),
            _ if kind.is_number() => Self::of(value)?.without_loss(kind),
            _ => None,
        }
    }

    fn without_loss(self, kind: Kind) -> Option<Self> {
        match self.to_i128() {
            _ if self.kind() == kind => Some(self),
            Some(integer) if kind.is_integer() => Self::fitting(kind, integer),
            None if kind.is_float() && self.kind().is_float() => Self::finite(kind, self.to_f64(), 0.0),
            _ => cast::is_safe_kind(self.kind(), kind).then(|| self.widened(kind)),
        }
    }

    #[inline(always)]
    pub(super) fn fitting(kind: Kind, integer: i128) -> Option<Self> {
        Some(Self::wrapping(kind, integer)).filter(|number| number.to_i128() == Some(integer))
    }

    /// `None` if a part overflows.
    #[inline]
    fn finite(kind: Kind, re: f64, im: f64) -> Option<Self> {
        let number = Self::nearest(kind, re, im);
        let overflows = |narrow: f64, wide: f64| narrow.is_infinite() && wide.is_finite();
        (!overflows(number.to_f64(), re) && !overflows(number.imaginary(), im)).then_some(number)
    }

    /// What Python's `bool`, `int`, `float` or `complex` makes of `value`, as a number of `kind`.
    pub fn of_object(vm: &mut Vm, kind: Kind, value: &Value) -> PyResult<Self> {
        let is_array = value.downcast::<NdArray>().is_some();
        let (re, im) = match kind.family() {
            b'b' => return vm.truth(value).map(|it| Self::new(Bool::from(it))).map_err(|it| blame(vm, value, it)),
            b'i' | b'u' => {
                return match vm.to_int(value) {
                    Ok(integer) => Self::of_integer(kind, &integer),
                    Err(error) if is_array => Err(blame(vm, value, error)),
                    Err(error) => Err(error),
                };
            }
            _ if value.is_none() => (f64::NAN, if kind.is_complex() { f64::NAN } else { 0.0 }),
            b'f' => (vm.to_float(value).map_err(|error| blame(vm, value, error))?, 0.0),
            _ => to_complex(vm, value)?,
        };
        Self::finite(kind, re, im).map_or_else(|| Self::new(Complex64::new(re, im)).overflowing(vm, kind), Ok)
    }

    /// The cast reports the overflow.
    #[cold]
    fn overflowing(self, vm: &mut Vm, kind: Kind) -> PyResult<Self> {
        let wide = if kind.is_complex() { self } else { Self::new(self.to_f64()) };
        Self::read(&wide.to_array()?.cast(vm, kind.into(), Order::C)?, 0)
    }

    fn of_integer(kind: Kind, integer: &Value) -> PyResult<Self> {
        let unsigned = || u64::try_from(&*integer.as_big()?).ok().filter(|_| kind.family() == b'u' && kind.size() >= 4);
        let wide = integer.as_i64().map(i128::from).or_else(|| unsigned().map(i128::from));
        let wide = wide.ok_or_else(|| overflow_error!("Python int too large to convert to C long"))?;
        Self::fitting(kind, wide).ok_or_else(|| {
            overflow_error!("Python integer {wide} out of bounds for {}", super::class_of(kind.canonical()).name())
        })
    }
}

fn to_complex(vm: &mut Vm, value: &Value) -> PyResult<(f64, f64)> {
    let parsed = match value.downcast::<Bytes>() {
        Some(bytes) => Some(text::decode(vm, bytes, None, None)?.into()),
        None if value.downcast::<Str>().is_some() => Some(value.clone()),
        None => value.class().lookup(s!("__complex__")).map(|_| value.clone()),
    };
    let Some(parsed) = parsed else { return Ok((vm.to_f64(value)?, 0.0)) };
    let complex = if parsed.exact::<Complex>().is_some() { parsed } else { vm.call(COMPLEX.as_value(), &[parsed])? };
    Ok(complex.downcast::<Complex>().map_or((0.0, 0.0), |complex| (complex.re, complex.im)))
}

/// Whether it is a sequence of items, as text and arrays of no dimensions are not.
fn has_items(value: &Value) -> bool {
    match value.downcast::<NdArray>() {
        Some(array) => array.borrow().ndim() > 0,
        None if value.downcast::<Str>().is_some() || value.downcast::<Bytes>().is_some() => false,
        None => kind_of(value).is_none() && coerce::is_sequence(value) && value.class().lookup(s!("__len__")).is_some(),
    }
}

#[cold]
fn blame(vm: &mut Vm, value: &Value, error: PyErr) -> PyErr {
    if vm.is_aborting() || !has_items(value) {
        return error;
    }
    value_error!("setting an array element with a sequence.").caused_by(error)
}

/// Zeroes the item, and lets `fill` write to it.
fn overwrite(vm: &mut Vm, array: &Array, offset: usize, fill: impl FnOnce(&mut [u8])) -> PyResult<()> {
    vm.charge_bytes(array.item_size())?;
    array.write_bytes(|bytes| {
        let place = bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..array.item_size())).unwrap_or_default();
        place.fill(0);
        fill(place);
    })
}

/// As many of the bytes as fit, and then zeros.
fn set_bytes(vm: &mut Vm, array: &Array, offset: usize, bytes: &[u8]) -> PyResult<()> {
    let bytes = &bytes[..bytes.len().min(array.item_size())];
    overwrite(vm, array, offset, |place| place.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = byte))
}

fn set_text(vm: &mut Vm, array: &Array, offset: usize, value: &Value) -> PyResult<()> {
    let is_bytes = array.kind() == Kind::Bytes;
    let text = match value.downcast::<Bytes>() {
        Some(bytes) if is_bytes => return set_bytes(vm, array, offset, bytes),
        Some(bytes) => text::decode(vm, bytes, Some("ascii"), None)?,
        None if has_items(value) => return Err(value_error!("setting an array element with a sequence")),
        None if let Some(text) = value.downcast::<Str>().filter(|_| value.has_class(&super::STR_)) => text.clone(),
        None => vm.str(value)?,
    };
    if is_bytes {
        let bytes = text::encode(vm, &text, Some("ascii"), None)?;
        return set_bytes(vm, array, offset, &bytes);
    }
    let encode = if array.dtype().is_swapped() { u32::to_be_bytes } else { u32::to_le_bytes };
    overwrite(vm, array, offset, |place| {
        let characters = place.as_chunks_mut().0.iter_mut();
        characters.zip(utf8::code_points(text.as_bytes())).for_each(|(place, point)| *place = encode(point));
    })
}

fn set_void(vm: &mut Vm, array: &Array, offset: usize, value: &Value) -> PyResult<()> {
    let Some(fields) = array.dtype().fields() else {
        let bytes = Buffer::require(vm, value)?;
        return set_bytes(vm, array, offset, &bytes);
    };
    let record = array.at_offset(offset)?;
    if let Some(source) = value.downcast::<NdArray>() {
        return record.assign(vm, &source.get());
    }
    let values = value.downcast::<Tuple>();
    if let Some(given) = values.map(|values| values.len()).filter(|&given| given != fields.len()) {
        let wanted = fields.len();
        return Err(value_error!("could not assign tuple of length {given} to structure with {wanted} fields."));
    }
    vm.charge(fields.len())?;
    for (index, field) in fields.iter().enumerate() {
        set_field(vm, &record.field(field)?, values.map_or(value, |values| &values[index]))?;
    }
    Ok(())
}

/// Assigns to the view of one field of one record, which has dimensions if it is a subarray.
pub(super) fn set_field(vm: &mut Vm, field: &Array, value: &Value) -> PyResult<()> {
    match field.ndim() {
        0 => set(vm, field, field.offset(), value),
        _ if value.downcast::<Void>().is_some() => own_array(vm, value).and_then(|source| field.assign(vm, &source)),
        _ => coerce::assign(vm, field, value),
    }
}
