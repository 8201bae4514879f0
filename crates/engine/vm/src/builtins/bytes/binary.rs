//! The methods that `bytes` and `bytearray` share, and `str` lacks.

use montane_text::armor::hex;

use super::{BYTES, Buffer, Bytes};
use crate::builtins::bytearray::{BYTEARRAY, ByteArray};
use crate::builtins::memoryview::MemoryView;
use crate::prelude::*;
use crate::text::codecs::{self, Name};
use crate::text::{Text, invalid, new_str};

/// The hexadecimal digits of `data`, for `hex(sep, bytes_per_sep)`.
pub fn hex_of(vm: &mut Vm, data: &[u8], separator: Option<&Value>, group: i32) -> PyResult<Vec<u8>> {
    let separator = separator.map(|separator| {
        if vm.len(separator)? != 1 {
            return Err(value_error!("sep must be length 1."));
        }
        let text = Text::of(separator)
            .filter(|text| !text.is_mutable())
            .ok_or_else(|| type_error!("sep must be str or bytes."))?;
        text.first().copied().filter(u8::is_ascii).ok_or_else(|| value_error!("sep must be ASCII."))
    });
    let (separator, mut out) = (separator.transpose()?, Vec::new());
    out.grow(data.len().saturating_mul(2 + usize::from(separator.is_some())))?;
    vm.charge(data.len() / 8)?;
    hex::encode(&mut out, data, separator, group as isize);
    Ok(out)
}

fn from_hex(vm: &mut Vm, class: &Ref<Type>, source: &Value) -> Step {
    let text = match source.downcast::<Str>() {
        Some(text) => Some(Buffer::borrowed(text.as_bytes())),
        None => Buffer::of(vm, source)?,
    };
    let text =
        text.ok_or_else(|| type_error!("fromhex() argument must be str or bytes-like, not {}", source.type_name()))?;
    let mut out = Vec::new();
    out.grow(text.len() / 2)?;
    vm.charge(text.len() / 4)?;
    hex::decode_spaced(&mut out, &text).map_err(invalid)?;
    let made: Value = if class.is_subclass(&BYTES) { Bytes::new(&out)?.into() } else { ByteArray::new(&out)?.into() };
    if made.has_class(class) { Ok(Flow::ready(made)) } else { vm.start_call(class.as_value(), &[made]) }
}

fn translate(vm: &mut Vm, text: &Text<'_>, table: Option<&[u8]>, deleted: &[u8]) -> PyResult<Value> {
    let identity = std::array::from_fn(|byte| byte as u8);
    let table = table.map_or(Ok(&identity), <&[u8; 256]>::try_from);
    let mut table = table.map_err(|_| value_error!("translation table must be 256 characters long"))?.map(Some);
    vm.charge(32 + (text.len() + deleted.len()) / 8)?;
    deleted.iter().for_each(|&byte| table[usize::from(byte)] = None);
    let mut out = Vec::new();
    out.grow(text.len())?;
    out.extend(text.iter().filter_map(|&byte| table[usize::from(byte)]));
    if out == **text { text.unchanged() } else { text.make(&out) }
}

fn translation_table(vm: &mut Vm, from: &[u8], to: &[u8]) -> PyResult<Ref<Bytes>> {
    if from.len() != to.len() {
        return Err(value_error!("maketrans arguments must have same length"));
    }
    vm.charge(from.len() / 8)?;
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    Bytes::new(&table)
}

macro_rules! binary_methods {
    ($($class:ident $block:ident),*) => {$(
        #[members($class)]
        impl $block {
            /// Return a memoryview of the bytes.
            fn __buffer__(this: &Value, flags: i32) -> PyResult<Ref<MemoryView>> {
                MemoryView::of_items(this, this, b'B', 1).check_request(flags)
            }

            fn __sizeof__(this: Text<'_>) -> usize {
                size_of::<crate::object::Header>() + size_of::<Bytes>() + this.len()
            }

            /// Decode the bytes with the codec registered for encoding.
            fn decode(vm: &mut Vm, this: Text<'_>, #[named] #[default(Name(None))] encoding: Name<'_>, #[named] #[default(Name(None))] errors: Name<'_>) -> PyResult<Ref<Str>> {
                codecs::decode(vm, &this, encoding.0, errors.0)
            }

            /// Return a copy with new in place of old, at most count times.
            fn replace(vm: &mut Vm, this: Text<'_>, old: Buffer<'_>, new: Buffer<'_>, #[default(-1)] count: i64) -> PyResult<Value> {
                this.replace(vm, &old, &new, count)
            }

            /// Return two hexadecimal digits for each byte, with sep between groups of bytes_per_sep.
            fn hex(
                vm: &mut Vm,
                this: Text<'_>,
                #[named] sep: Given<&Value>,
                #[named] #[default(1)] bytes_per_sep: i32,
            ) -> PyResult<Ref<Str>> {
                new_str(&hex_of(vm, &this, sep.0, bytes_per_sep)?)
            }

            /// Read pairs of hexadecimal digits, which whitespace may separate.
            fn fromhex(vm: &mut Vm, cls: &Ref<Type>, string: &Value) -> Step {
                from_hex(vm, cls, string)
            }

            /// Return a copy without the bytes in delete, and with the others mapped through a table of 256.
            fn translate(vm: &mut Vm, this: Text<'_>, table: &Value, #[named] delete: Given<Buffer<'_>>) -> PyResult<Value> {
                let table = (!table.is_none()).then(|| Buffer::require(vm, table)).transpose()?;
                translate(vm, &this, table.as_deref(), delete.0.as_deref().unwrap_or_default())
            }

            /// Return a table for translate() that maps the bytes of frm to those of to.
            fn maketrans(vm: &mut Vm, frm: Buffer<'_>, to: Buffer<'_>) -> PyResult<Ref<Bytes>> {
                translation_table(vm, &frm, &to)
            }
        }
    )*};
}

binary_methods!(BYTES BytesBinaryMethods, BYTEARRAY ByteArrayBinaryMethods);
