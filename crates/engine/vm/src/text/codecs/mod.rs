//! Encoding and decoding text. The common codecs run here; the registry, in embedded Python, finds the others.

mod handlers;

pub use handlers::{Handler, decode_with, encode_with};
use montane_text::codec::{Codec, Encoding};
use montane_text::utf8;

use super::new_str;
use crate::builtins::bytes::Bytes;
use crate::native::{FromValue, Site};
use crate::prelude::*;

const REGISTRY: &str = "_codec_registry";

/// The name of a codec or an error handler, as a parameter that may be omitted.
pub struct Name<'a>(pub Option<&'a str>);

impl<'a> FromValue<'a> for Name<'a> {
    #[inline]
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        let name = <&str>::from_value(vm, value, site)?;
        if name.contains('\0') { Err(value_error!("embedded null character")) } else { Ok(Self(Some(name))) }
    }
}

fn native(encoding: Option<&str>) -> Option<Encoding> {
    encoding.map_or(Some(Encoding::UTF8), |name| Encoding::named(name.as_bytes()))
}

/// `text.encode(encoding, errors)`
pub fn encode(vm: &mut Vm, text: &Ref<Str>, encoding: Option<&str>, errors: Option<&str>) -> PyResult<Ref<Bytes>> {
    if let Some(encoding) = native(encoding) {
        return encode_as(vm, text, encoding, errors);
    }
    let encoder = vm.import_attr(REGISTRY, s!("encode_text"))?;
    let encoded = vm.call(&encoder, &[text.into(), encoding.into(), errors.into()])?;
    encoded.into_ref().map_err(|other| type_error!("the encoder returned '{}' instead of 'bytes'", other.type_name()))
}

/// As [`encode`], for a native codec that has been looked up.
pub fn encode_as(vm: &mut Vm, text: &Ref<Str>, encoding: Encoding, errors: Option<&str>) -> PyResult<Ref<Bytes>> {
    let (codec, bytes) = (encoding.codec, text.as_bytes());
    vm.charge_bytes(bytes.len())?;
    let is_same =
        if text.is_ascii() { codec.unit() == 1 } else { codec == Codec::Utf8 && utf8::find_surrogate(bytes).is_none() };
    if is_same && !encoding.marked {
        return Bytes::new(bytes);
    }
    let mut out = Vec::new();
    out.grow(bytes.len().max(text.len().saturating_mul(codec.unit())).saturating_add(encoding.mark().len()))?;
    out.extend_from_slice(encoding.mark());
    vm.charge(text.len() / 4)?;
    let step = &mut |_: &mut Vm, out: &mut Vec<u8>, text: &[u8], from| Ok(codec.encode(out, text, from));
    encode_with(vm, &mut out, text, (encoding.error_name(), Some(codec)), errors, step)?;
    Bytes::new(&out)
}

/// `bytes.decode(encoding, errors)`
#[inline]
pub fn decode(vm: &mut Vm, input: &[u8], encoding: Option<&str>, errors: Option<&str>) -> PyResult<Ref<Str>> {
    match native(encoding) {
        Some(Encoding::UTF8) => Ok(decode_as(vm, input, 0, Codec::Utf8, errors, true)?.0),
        Some(encoding) => {
            let (codec, mark) = encoding.sniff(input);
            // Positions in errors count the mark of UTF-16 and UTF-32, but not that of UTF-8.
            let (input, from) = if codec == Codec::Utf8 { (&input[mark..], 0) } else { (input, mark) };
            Ok(decode_as(vm, input, from, codec, errors, true)?.0)
        }
        None if input.is_empty() => Ok(Str::empty()),
        None => {
            let decoder = vm.import_attr(REGISTRY, s!("decode_text"))?;
            let decoded = vm.call(&decoder, &[Bytes::new(input)?.into(), encoding.into(), errors.into()])?;
            decoded
                .into_ref()
                .map_err(|other| type_error!("the decoder returned '{}' instead of 'str'", other.type_name()))
        }
    }
}

/// The text of `input[from..]`, and where decoding stopped: before a partial character, unless the input is the `last`.
pub fn decode_as(
    vm: &mut Vm,
    input: &[u8],
    from: usize,
    codec: Codec,
    errors: Option<&str>,
    last: bool,
) -> PyResult<(Ref<Str>, usize)> {
    let rest = input.get(from..).unwrap_or_default();
    vm.charge(rest.len() / 16)?;
    if codec.unit() == 1 && rest.is_ascii() {
        return reserve(rest.len()).map(|()| (Str::from_counted(rest, rest.len()), input.len()));
    }
    if codec == Codec::Utf8 && str::from_utf8(rest).is_ok() {
        return Ok((new_str(rest)?, input.len()));
    }
    vm.charge(rest.len() / 4)?;
    let step = &mut |_: &mut Vm, out: &mut Vec<u8>, input: &[u8], from| Ok(codec.decode(out, input, from, last));
    decode_with(vm, input, from.min(input.len()), (codec.error_name(), Some(codec)), errors, step)
}
