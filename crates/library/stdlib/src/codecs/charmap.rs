//! Codecs that a Python mapping defines, which is how the library defines the single-byte ones.

use montane_text::codec::{Codec, Failure};
use montane_text::utf8;
use montane_vm::prelude::text::{code_point, decode_as, decode_with, encode_with};
use montane_vm::prelude::*;

use super::{CODECS, Decoded, Encoded, encode};

const NAME: &str = "charmap";
const UNDEFINED: &str = "character maps to <undefined>";
/// In a decoding table, this stands for a byte without a character.
const HOLE: u32 = 0xFFFE;

fn look_up(vm: &mut Vm, mapping: &Value, key: u32) -> PyResult<Option<Value>> {
    vm.charge(2)?;
    match vm.get_item(mapping, &key.into()) {
        Err(error) if error.is(&exc::LOOKUP_ERROR) => Ok(None),
        found => Ok(Some(found?).filter(|value| !value.is_none())),
    }
}

fn encode_from(
    vm: &mut Vm,
    out: &mut Vec<u8>,
    text: &[u8],
    mut at: usize,
    mapping: &Value,
) -> PyResult<Result<(), Failure>> {
    let mut undefined_from = None;
    while let Some((point, len)) = utf8::first(&text[at..]) {
        match look_up(vm, mapping, point)? {
            None => undefined_from = undefined_from.or(Some(at)),
            Some(_) if undefined_from.is_some() => break,
            Some(value) if value.is_int() => {
                let byte = value.as_i64().and_then(|byte| u8::try_from(byte).ok());
                out.add(byte.ok_or_else(|| type_error!("character mapping must be in range(256)"))?)?;
            }
            Some(value) => {
                let wrong =
                    || type_error!("character mapping must return integer, bytes or None, not {}", value.type_name());
                out.add_all(value.downcast::<Bytes>().ok_or_else(wrong)?)?;
            }
        }
        at += len;
    }
    Ok(undefined_from.map_or(Ok(()), |start| Err(Failure { range: start..at, reason: UNDEFINED })))
}

/// Appends what `byte` means, and returns whether it means anything.
#[inline]
fn decode_byte(vm: &mut Vm, out: &mut Vec<u8>, byte: u8, mapping: &Value) -> PyResult<bool> {
    let point = match mapping.exact::<Str>() {
        Some(table) => table.char_at(byte.into()),
        None => match look_up(vm, mapping, byte.into())? {
            None => None,
            Some(value) if value.is_int() => Some(
                value
                    .as_i64()
                    .and_then(code_point)
                    .ok_or_else(|| type_error!("character mapping must be in range(0x110000)"))?,
            ),
            Some(value) => match value
                .downcast::<Str>()
                .ok_or_else(|| type_error!("character mapping must return integer, None or str"))?
            {
                text if text.len() == 1 => text.char_at(0),
                text => return out.add_all(text.as_bytes()).map(|()| true),
            },
        },
    };
    let Some(point) = point.filter(|&point| point != HOLE) else { return Ok(false) };
    out.grow(utf8::encoded_len(point))?;
    utf8::push(out, point);
    Ok(true)
}

#[members(CODECS)]
impl Charmap {
    fn charmap_encode(vm: &mut Vm, text: &Ref<Str>, errors: Option<&str>, mapping: Option<&Value>) -> Encoded {
        let Some(mapping) = mapping else { return encode(vm, text, Codec::Latin1, false, errors) };
        let mut out = Vec::new();
        encode_with(vm, &mut out, text, (NAME, None), errors, &mut |vm, out, text, from| {
            encode_from(vm, out, text, from, mapping)
        })?;
        Ok((Bytes::new(&out)?, text.len()))
    }

    fn charmap_decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>, mapping: Option<&Value>) -> Decoded {
        let Some(mapping) = mapping else { return decode_as(vm, &data, 0, Codec::Latin1, errors, true) };
        vm.charge(data.len() / 2)?;
        // Indexing text is slow, so a table is decoded once for an input that repays that.
        let table = mapping.exact::<Str>().filter(|_| data.len() > 64).map_or(&[][..], |table| table.as_bytes());
        let points: Vec<u32> = utf8::code_points(table).take(256).collect();
        decode_with(vm, &data, 0, (NAME, None), errors, &mut |vm, out, input, from| {
            for (at, &byte) in input.iter().enumerate().skip(from) {
                if let Some(&point) = points.get(usize::from(byte)).filter(|&&point| point != HOLE) {
                    out.grow(4).map(|()| utf8::push(out, point))?;
                } else if !decode_byte(vm, out, byte, mapping)? {
                    return Ok(Err(Failure { range: at..at + 1, reason: UNDEFINED }));
                }
            }
            Ok(Ok(input.len()))
        })
    }

    /// Return the mapping for charmap_encode() that undoes a decoding table.
    fn charmap_build(vm: &mut Vm, map: &Ref<Str>) -> PyResult<Ref<Dict>> {
        let mapping = Dict::empty();
        for (point, byte) in utf8::code_points(map.as_bytes()).zip(0..=u8::MAX).filter(|&(point, _)| point != HOLE) {
            mapping.set(vm, &point.into(), byte.into())?;
        }
        Ok(mapping)
    }
}
