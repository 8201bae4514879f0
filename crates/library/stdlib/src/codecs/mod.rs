//! `_codecs`, on which the library's `codecs` and `encodings` are built.

mod charmap;
mod handlers;

use montane_text::codec::multibyte::Multibyte;
use montane_text::codec::{Codec, Encoding, Order, escapes, utf7};
use montane_text::escape;
use montane_vm::prelude::text::{decode_as, decode_with, encode_as, encode_with, pieces};
use montane_vm::prelude::*;

use crate::unicodedata;

module!(
    CODECS = ModuleDef::new("_codecs").lazy(&[(
        "_codec_registry",
        &[
            "register",
            "unregister",
            "lookup",
            "encode",
            "decode",
            "register_error",
            "lookup_error",
            "_unregister_error"
        ],
    )])
);

/// The output, and how much of the input it stands for.
type Encoded = PyResult<(Ref<Bytes>, usize)>;
type Decoded = PyResult<(Ref<Str>, usize)>;

fn encode(vm: &mut Vm, text: &Ref<Str>, codec: Codec, marked: bool, errors: Option<&str>) -> Encoded {
    Ok((encode_as(vm, text, Encoding { codec, marked }, errors)?, text.len()))
}

/// Python gives a byte order as a negative number for little-endian, a positive one for big, and zero for a mark.
fn with_order(family: fn(Order) -> Codec, order: i32) -> Encoding {
    Encoding { codec: family(if order > 0 { Order::Big } else { Order::Little }), marked: order == 0 }
}

fn decode_marked(
    vm: &mut Vm,
    data: &[u8],
    encoding: Encoding,
    errors: Option<&str>,
    last: bool,
) -> PyResult<(Ref<Str>, usize, i32)> {
    let (codec, mark) = encoding.sniff(data);
    let is_big = matches!(codec, Codec::Utf16(Order::Big) | Codec::Utf32(Order::Big));
    let order = if encoding.marked && mark == 0 {
        0
    } else if is_big {
        1
    } else {
        -1
    };
    decode_as(vm, data, mark, codec, errors, last).map(|(text, end)| (text, end, order))
}

/// Encodes with a codec that cannot fail, and makes no byte more than five.
fn encode_all(vm: &mut Vm, text: &Str, encode: impl FnOnce(&mut Vec<u8>, &[u8])) -> Encoded {
    let mut out = Vec::new();
    out.grow(text.byte_len().saturating_mul(5))?;
    vm.charge(text.len() / 2)?;
    encode(&mut out, text.as_bytes());
    Ok((Bytes::new(&out)?, text.len()))
}

/// The escape decoders take a `str` too, as its UTF-8.
fn text_or_bytes<'a>(vm: &mut Vm, data: &'a Value) -> PyResult<Buffer<'a>> {
    match data.downcast::<Str>() {
        Some(text) => Ok(Buffer::borrowed(text.to_str()?.as_bytes())),
        None => Buffer::require(vm, data),
    }
}

fn decode_escapes(vm: &mut Vm, data: &Value, errors: Option<&str>, raw: bool, last: bool) -> Decoded {
    let data = text_or_bytes(vm, data)?;
    vm.charge(data.len() / 2)?;
    let name = if raw { "rawunicodeescape" } else { "unicodeescape" };
    decode_with(vm, &data, 0, (name, None), errors, &mut |_, out, input, from| {
        Ok(escapes::decode(out, input, from, raw, last, unicodedata::character_named))
    })
}

fn multibyte(name: &str) -> PyResult<&'static Multibyte> {
    Multibyte::named(name).ok_or_else(|| error!(exc::LOOKUP_ERROR, "unknown encoding: {name}"))
}

macro_rules! unicode_codecs {
    ($($encode:ident $decode:ident $codec:expr;)*) => {
        #[members(CODECS)]
        impl UnicodeCodecs {$(
            fn $encode(vm: &mut Vm, text: &Ref<Str>, errors: Option<&str>) -> Encoded {
                encode(vm, text, $codec, false, errors)
            }

            fn $decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>, #[default(false)] r#final: bool) -> Decoded {
                decode_as(vm, &data, 0, $codec, errors, r#final)
            }
        )*}
    };
}

unicode_codecs! {
    utf_8_encode utf_8_decode Codec::Utf8;
    utf_16_le_encode utf_16_le_decode Codec::Utf16(Order::Little);
    utf_16_be_encode utf_16_be_decode Codec::Utf16(Order::Big);
    utf_32_le_encode utf_32_le_decode Codec::Utf32(Order::Little);
    utf_32_be_encode utf_32_be_decode Codec::Utf32(Order::Big);
}

macro_rules! marked_codecs {
    ($($encode:ident $decode:ident $with_order:ident $family:expr;)*) => {
        #[members(CODECS)]
        impl MarkedCodecs {$(
            fn $encode(vm: &mut Vm, text: &Ref<Str>, errors: Option<&str>, #[default(0)] byteorder: i32) -> Encoded {
                let Encoding { codec, marked } = with_order($family, byteorder);
                encode(vm, text, codec, marked, errors)
            }

            fn $decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>, #[default(false)] r#final: bool) -> Decoded {
                decode_marked(vm, &data, with_order($family, 0), errors, r#final).map(|(text, end, _)| (text, end))
            }

            fn $with_order(
                vm: &mut Vm,
                data: Buffer<'_>,
                errors: Option<&str>,
                #[default(0)] byteorder: i32,
                #[default(false)] r#final: bool,
            ) -> PyResult<(Ref<Str>, usize, i32)> {
                decode_marked(vm, &data, with_order($family, byteorder), errors, r#final)
            }
        )*}
    };
}

marked_codecs! {
    utf_16_encode utf_16_decode utf_16_ex_decode Codec::Utf16;
    utf_32_encode utf_32_decode utf_32_ex_decode Codec::Utf32;
}

#[members(CODECS)]
impl OtherCodecs {
    fn ascii_encode(vm: &mut Vm, text: &Ref<Str>, errors: Option<&str>) -> Encoded {
        encode(vm, text, Codec::Ascii, false, errors)
    }

    fn ascii_decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>) -> Decoded {
        decode_as(vm, &data, 0, Codec::Ascii, errors, true)
    }

    fn latin_1_encode(vm: &mut Vm, text: &Ref<Str>, errors: Option<&str>) -> Encoded {
        encode(vm, text, Codec::Latin1, false, errors)
    }

    fn latin_1_decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>) -> Decoded {
        decode_as(vm, &data, 0, Codec::Latin1, errors, true)
    }

    fn utf_7_encode(vm: &mut Vm, text: &Ref<Str>, _errors: Option<&str>) -> Encoded {
        encode_all(vm, text, utf7::encode)
    }

    fn utf_7_decode(vm: &mut Vm, data: Buffer<'_>, errors: Option<&str>, #[default(false)] r#final: bool) -> Decoded {
        vm.charge(data.len() / 2)?;
        decode_with(vm, &data, 0, ("utf7", None), errors, &mut |_, out, input, from| {
            Ok(utf7::decode(out, input, from, r#final))
        })
    }

    fn unicode_escape_encode(vm: &mut Vm, text: &Ref<Str>, _errors: Option<&str>) -> Encoded {
        encode_all(vm, text, |out, text| escapes::encode(out, text, false))
    }

    fn unicode_escape_decode(
        vm: &mut Vm,
        data: &Value,
        errors: Option<&str>,
        #[default(true)] r#final: bool,
    ) -> Decoded {
        decode_escapes(vm, data, errors, false, r#final)
    }

    fn raw_unicode_escape_encode(vm: &mut Vm, text: &Ref<Str>, _errors: Option<&str>) -> Encoded {
        encode_all(vm, text, |out, text| escapes::encode(out, text, true))
    }

    fn raw_unicode_escape_decode(
        vm: &mut Vm,
        data: &Value,
        errors: Option<&str>,
        #[default(true)] r#final: bool,
    ) -> Decoded {
        decode_escapes(vm, data, errors, true, r#final)
    }

    fn escape_encode(vm: &mut Vm, data: &Ref<Bytes>, _errors: Option<&str>) -> Encoded {
        let mut out = Vec::new();
        for piece in pieces(data, false) {
            vm.charge(piece.len() / 4)?;
            out.grow(4 * piece.len())?;
            escape::write_literal_body(&mut out, piece, b'\'', false);
        }
        Ok((Bytes::new(&out)?, data.len()))
    }

    fn escape_decode(vm: &mut Vm, data: &Value, errors: Option<&str>) -> Encoded {
        let (data, mut out, mut from) = (text_or_bytes(vm, data)?, Vec::new(), 0);
        out.grow(data.len())?;
        vm.charge(data.len() / 2)?;
        while let Err(failure) = escapes::decode_bytes(&mut out, &data, from) {
            match errors.unwrap_or("strict") {
                _ if failure.range.is_empty() => return Err(value_error!("{}", failure.reason)),
                "strict" => return Err(value_error!("{} at position {}", failure.reason, failure.range.start)),
                "replace" => out.push(b'?'),
                "ignore" => {}
                other => return Err(value_error!("decoding error; unknown error handling code: {other}")),
            }
            from = failure.range.end;
        }
        Ok((Bytes::new(&out)?, data.len()))
    }

    fn _has_multibyte(name: &str) -> bool {
        Multibyte::named(name).is_some()
    }

    fn _multibyte_encode(vm: &mut Vm, name: &str, text: &Ref<Str>, errors: Option<&str>) -> Encoded {
        let (codec, mut out) = (multibyte(name)?, Vec::new());
        out.grow(text.byte_len())?;
        vm.charge(text.len())?;
        encode_with(vm, &mut out, text, (codec.name, None), errors, &mut |_, out, text, from| {
            Ok(codec.encode(out, text, from))
        })?;
        Ok((Bytes::new(&out)?, text.len()))
    }

    fn _multibyte_decode(
        vm: &mut Vm,
        name: &str,
        data: Buffer<'_>,
        errors: Option<&str>,
        #[default(true)] r#final: bool,
    ) -> Decoded {
        let codec = multibyte(name)?;
        vm.charge(data.len())?;
        decode_with(vm, &data, 0, (codec.name, None), errors, &mut |_, out, input, from| {
            Ok(codec.decode(out, input, from, r#final))
        })
    }

    fn readbuffer_encode(vm: &mut Vm, data: &Value, _errors: Option<&str>) -> Encoded {
        let data = text_or_bytes(vm, data)?;
        vm.charge_bytes(data.len())?;
        Ok((Bytes::new(&data)?, data.len()))
    }
}
