//! The built-in error handlers as the functions that `codecs.lookup_error` returns.

use std::ops::Range;

use montane_text::codec::Encoding;
use montane_text::utf8;
use montane_vm::prelude::text::Handler;
use montane_vm::prelude::*;

use crate::unicodedata;

module!(HANDLERS = ModuleDef::new("_codec_handlers"));

fn raised(error: &Value) -> PyErr {
    error.clone().into_ref().map_or_else(|_| type_error!("codec must pass exception instance"), PyErr::from)
}

/// The `start` and `end` of `error`, cut to an object of `len` items.
fn span(vm: &mut Vm, error: &Value, len: usize) -> PyResult<Range<usize>> {
    let mut bound = |name| vm.get_attr(error, name).and_then(|bound| vm.to_i64(&bound));
    let start = bound(s!("start"))?.min(len as i64 - 1).max(0) as usize;
    Ok(start..bound(s!("end"))?.max(1).min(len as i64) as usize)
}

/// `with_names` makes the backslash handler spell characters by their names.
fn handle(vm: &mut Vm, error: &Value, handler: Handler, with_names: bool) -> PyResult<(Value, usize)> {
    let decoding = error.is_instance(&exc::UNICODE_DECODE_ERROR);
    let translating = error.is_instance(&exc::UNICODE_TRANSLATE_ERROR);
    let only_encodes = with_names || handler == Handler::CharacterReference;
    let suits = decoding && !only_encodes || translating && !only_encodes && !handler.gives_bytes();
    if !suits && !error.is_instance(&exc::UNICODE_ENCODE_ERROR) {
        return Err(type_error!("don't know how to handle {} in error callback", error.type_name()));
    }
    let (object, name, mut out) = (vm.get_attr(error, s!("object"))?, vm.get_attr(error, s!("encoding"))?, Vec::new());
    let codec = name.downcast::<Str>().and_then(|name| Encoding::named(name.as_bytes())).map(|encoding| encoding.codec);
    let codec = codec.filter(|_| handler == Handler::SurrogatePass);
    if decoding {
        let input =
            object.downcast::<Bytes>().ok_or_else(|| type_error!("UnicodeError 'object' attribute must be a bytes"))?;
        let span = span(vm, error, input.len())?;
        out.grow(span.len().saturating_mul(4))?;
        vm.charge(span.len())?;
        let skipped = handler.decode(&mut out, &input[span.start..], span.len(), codec).ok_or_else(|| raised(error))?;
        return Ok((new_str(&out)?.into(), if handler.gives_bytes() { span.start + skipped } else { span.end }));
    }
    let text =
        object.downcast::<Str>().ok_or_else(|| type_error!("UnicodeError 'object' attribute must be a string"))?;
    let span = span(vm, error, text.len())?;
    for point in utf8::code_points(text.slice(span.clone()).as_bytes()) {
        vm.charge(2)?;
        out.grow(128)?;
        match with_names.then(|| unicodedata::name_of(point)).flatten() {
            Some(name) => out.extend_from_slice(format!("\\N{{{name}}}").as_bytes()),
            None if translating && handler == Handler::Replace => utf8::push(&mut out, 0xFFFD),
            None if handler.encode(&mut out, point, codec) => {}
            None => return Err(raised(error)),
        }
    }
    Ok((if handler.gives_bytes() { Bytes::new(&out)?.into() } else { new_str(&out)?.into() }, span.end))
}

macro_rules! handlers {
    ($($name:ident $handler:ident $with_names:literal),*) => {
        #[members(HANDLERS)]
        impl Handlers {
            fn strict(error: &Value) -> PyResult<()> {
                Err(raised(error))
            }
            $(
                fn $name(vm: &mut Vm, error: &Value) -> PyResult<(Value, usize)> {
                    handle(vm, error, Handler::$handler, $with_names)
                }
            )*
        }
    };
}

handlers!(
    ignore Ignore false, replace Replace false, xmlcharrefreplace CharacterReference false,
    backslashreplace Backslash false, namereplace Backslash true, surrogateescape SurrogateEscape false,
    surrogatepass SurrogatePass false
);
