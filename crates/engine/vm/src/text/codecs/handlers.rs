//! What happens when a codec fails: the built-in error handlers, and calls to registered ones.

use montane_text::codec::{Codec, Failure};
use montane_text::{escape, number, utf8};

use super::REGISTRY;
use crate::builtins::bytes::Bytes;
use crate::prelude::*;
use crate::text::new_str;

/// The name of a codec in errors, and the codec itself if it is a native one.
type Identity = (&'static str, Option<Codec>);

/// Converts the input from an offset on, appending to the output, until the end or a failure.
type Convert<'a, T> = &'a mut dyn FnMut(&mut Vm, &mut Vec<u8>, &[u8], usize) -> PyResult<Result<T, Failure>>;

/// The values of `errors=` that need no call to Python.
#[derive(Clone, Copy, PartialEq)]
pub enum Handler {
    /// `strict`: raises.
    Strict,
    /// `ignore`: drops what cannot be converted.
    Ignore,
    /// `replace`: writes `?`, or U+FFFD when decoding.
    Replace,
    /// `backslashreplace`: writes an escape such as `\xe9`.
    Backslash,
    /// `xmlcharrefreplace`: writes a reference such as `&#233;`.
    CharacterReference,
    /// `surrogateescape`: bytes that cannot be decoded pass as lone surrogates.
    SurrogateEscape,
    /// `surrogatepass`: surrogates are converted like other code points.
    SurrogatePass,
}

impl Handler {
    /// `None` for a handler that only the registry knows.
    pub fn named(errors: Option<&str>) -> Option<Self> {
        Some(match errors.unwrap_or("strict") {
            "strict" => Self::Strict,
            "ignore" => Self::Ignore,
            "replace" => Self::Replace,
            "backslashreplace" => Self::Backslash,
            "xmlcharrefreplace" => Self::CharacterReference,
            "surrogateescape" => Self::SurrogateEscape,
            "surrogatepass" => Self::SurrogatePass,
            _ => return None,
        })
    }

    /// Whether what [`Self::encode`] gives is output already, rather than text to be encoded.
    pub fn gives_bytes(self) -> bool {
        matches!(self, Self::SurrogateEscape | Self::SurrogatePass)
    }

    /// Appends what stands for a character that cannot be encoded, and returns whether anything can.
    pub fn encode(self, out: &mut Vec<u8>, point: u32, codec: Option<Codec>) -> bool {
        match self {
            Self::Ignore => {}
            Self::Replace => out.push(b'?'),
            Self::Backslash => escape::write_numeric_escape(out, point),
            Self::CharacterReference => {
                out.extend_from_slice(b"&#");
                number::write_u64(out, point.into());
                out.push(b';');
            }
            Self::SurrogateEscape
                if (0xDC80..0xDD00).contains(&point) && codec.is_none_or(|codec| codec.unit() == 1) =>
            {
                out.push(point as u8)
            }
            Self::SurrogatePass => return codec.is_some_and(|codec| codec.encode_surrogate(out, point)),
            Self::Strict | Self::SurrogateEscape => return false,
        }
        true
    }

    /// Appends what stands for the first `bad` bytes of `input`, and returns how many bytes that replaces.
    pub fn decode(self, out: &mut Vec<u8>, input: &[u8], bad: usize, codec: Option<Codec>) -> Option<usize> {
        match self {
            Self::Ignore => {}
            Self::Replace => utf8::push(out, 0xFFFD),
            Self::Backslash => input.iter().take(bad).for_each(|&byte| escape::write_numeric_escape(out, byte.into())),
            Self::SurrogateEscape => {
                let escapable = input.iter().take(bad.min(4)).take_while(|byte| !byte.is_ascii());
                return Some(escapable.map(|&byte| utf8::push(out, 0xDC00 + u32::from(byte))).count())
                    .filter(|&count| count > 0);
            }
            Self::SurrogatePass => {
                let (point, len) = codec?.decode_surrogate(input)?;
                utf8::push(out, point);
                return Some(len);
            }
            Self::Strict | Self::CharacterReference => return None,
        }
        Some(bad)
    }
}

fn unicode_error(
    vm: &mut Vm,
    class: &Ref<Type>,
    name: &str,
    object: Value,
    (start, end): (usize, usize),
    reason: &str,
) -> PyErr {
    let error = vm.call(class.as_value(), &[name.into(), object, start.into(), end.into(), reason.into()]);
    error
        .and_then(|error| error.into_ref().map_err(|_| system_error!("expected an exception")))
        .map_or_else(|error| error, PyErr::from)
}

/// Calls a registered handler for its replacement and the position to go on from.
fn ask_handler(vm: &mut Vm, errors: Option<&str>, error: &PyErr, wrong: &str) -> PyResult<(Value, i64)> {
    let look_up = vm.import_attr(REGISTRY, s!("lookup_error"))?;
    let handler = vm.call(&look_up, &[errors.into()])?;
    let answer = vm.call(&handler, &[error.exception().into()])?;
    match answer.downcast::<Tuple>().map(|answer| &answer[..]) {
        Some([replacement, position]) => Ok((replacement.clone(), vm.to_i64(position)?)),
        _ => Err(PyErr::new(&exc::TYPE_ERROR, wrong)),
    }
}

fn resume_at(position: i64, len: usize) -> PyResult<usize> {
    let position = if position < 0 { position + len as i64 } else { position };
    let inside = usize::try_from(position).ok().filter(|&at| at <= len);
    inside.ok_or_else(|| index_error!("position {position} from error handler out of bounds"))
}

/// Appends the encoding of `text`, with the handler named `errors` applied wherever `convert` fails.
pub fn encode_with(
    vm: &mut Vm,
    out: &mut Vec<u8>,
    text: &Ref<Str>,
    (name, codec): Identity,
    errors: Option<&str>,
    convert: Convert<'_, ()>,
) -> PyResult<()> {
    const WRONG: &str = "encoding error handler must return (str/bytes, int) tuple";
    let (handler, mut from, mut scratch) = (Handler::named(errors), 0, Vec::new());
    while let Err(Failure { range, reason }) = convert(vm, out, text.as_bytes(), from)? {
        vm.charge(range.len())?;
        reserve(out.len())?;
        let error_from = |vm: &mut Vm, start: usize| {
            let span = (text.char_index(start), text.char_index(range.end));
            unicode_error(vm, &exc::UNICODE_ENCODE_ERROR, name, text.into(), span, reason)
        };
        let Some(handler) = handler else {
            let error = error_from(vm, range.start);
            let (replacement, position) = ask_handler(vm, errors, &error, WRONG)?;
            let fits = match (replacement.downcast::<Str>(), replacement.downcast::<Bytes>()) {
                (Some(more), _) => {
                    out.grow(more.byte_len().saturating_mul(4))?;
                    let is_unicode = matches!(codec, Some(Codec::Utf8 | Codec::Utf16(_) | Codec::Utf32(_)));
                    (more.is_ascii() || !is_unicode) && convert(vm, out, more.as_bytes(), 0)?.is_ok()
                }
                (_, Some(more)) => out.add_all(more).map(|()| more.len() % codec.map_or(1, Codec::unit) == 0)?,
                _ => return Err(type_error!("{WRONG}")),
            };
            from = text.byte_offset(resume_at(position, text.len())?);
            // A handler that goes back has text converted again.
            vm.charge(range.start.saturating_sub(from))?;
            if fits { continue } else { return Err(error) }
        };
        let mut points = utf8::code_points(&text.as_bytes()[range.clone()]);
        while let Some(point) = points.next() {
            out.grow(64)?;
            scratch.clear();
            if !handler.encode(if handler.gives_bytes() { out } else { &mut scratch }, point, codec) {
                let at = range.end - points.rest().len() - utf8::encoded_len(point);
                return Err(error_from(
                    vm,
                    if handler == Handler::SurrogateEscape && name != "charmap" { at } else { range.start },
                ));
            }
            if convert(vm, out, &scratch, 0)?.is_err() {
                return Err(error_from(vm, range.start));
            }
        }
        from = range.end;
    }
    Ok(())
}

/// Decodes `input[from..]` with the handler named `errors` applied wherever `convert` fails, and says where it stopped.
pub fn decode_with(
    vm: &mut Vm,
    original: &[u8],
    mut from: usize,
    (name, codec): Identity,
    errors: Option<&str>,
    convert: Convert<'_, usize>,
) -> PyResult<(Ref<Str>, usize)> {
    const WRONG: &str = "decoding error handler must return (str, int) tuple";
    let (handler, mut out) = (Handler::named(errors), Vec::new());
    out.grow(original.len())?;
    // The input as an exception shows it. A registered handler may put another in its place.
    let mut object: Option<Ref<Bytes>> = None;
    loop {
        let input = object.as_ref().map_or(original, |object| object);
        let Failure { range, reason } = match convert(vm, &mut out, input, from)? {
            Ok(end) => return Ok((new_str(&out)?, end)),
            Err(failure) => failure,
        };
        vm.charge(range.len())?;
        reserve(out.len())?;
        out.grow(4 * range.len())?;
        if let Some(skipped) =
            handler.and_then(|handler| handler.decode(&mut out, &input[range.start..], range.len(), codec))
        {
            from = range.start + skipped;
            continue;
        }
        let shown = object.clone().map_or_else(|| Bytes::new(original), Ok)?;
        let error = unicode_error(vm, &exc::UNICODE_DECODE_ERROR, name, shown.into(), (range.start, range.end), reason);
        match handler {
            Some(Handler::CharacterReference) => {
                return Err(type_error!("don't know how to handle UnicodeDecodeError in error callback"));
            }
            Some(_) => return Err(error),
            None => {}
        }
        let (replacement, position) = ask_handler(vm, errors, &error, WRONG)?;
        out.add_all(replacement.downcast::<Str>().ok_or_else(|| type_error!("{WRONG}"))?.as_bytes())?;
        let shown = vm.get_attr(error.exception().as_value(), s!("object"))?.into_ref::<Bytes>();
        let shown = shown.map_err(|_| type_error!("UnicodeError 'object' attribute must be a bytes"))?;
        from = resume_at(position, shown.len())?;
        vm.charge(range.start.saturating_sub(from))?;
        object = Some(shown);
    }
}
