//! Making bytes from other objects, for `bytes` and `bytearray`.

use super::{BYTES, Buffer, Bytes, copy_of};
use crate::builtins::bytearray::{BYTEARRAY, ByteArray};
use crate::prelude::*;
use crate::text::codecs::{self, Name};
use crate::text::count_or;
use crate::text::sequence::index_value;

#[inline]
pub(crate) fn byte_value(vm: &mut Vm, value: &Value) -> PyResult<u8> {
    u8::try_from(vm.to_clamped_i64(value)?).map_err(|_| value_error!("byte must be in range(0, 256)"))
}

/// What the `__bytes__` of `value` gives, if it has one.
pub(crate) fn bytes_by_protocol(vm: &mut Vm, value: &Value) -> PyResult<Option<Ref<Bytes>>> {
    let result = vm.call_special(value, s!("__bytes__"), &[])?;
    let non_bytes = |other: Value| type_error!("__bytes__ returned non-bytes (type {})", other.type_name());
    result.map(|result| result.into_ref().map_err(non_bytes)).transpose()
}

/// Reads an iterable of small integers.
#[derive(State)]
struct Gather {
    iterable: Value,
    iterator: Option<Value>,
    data: HeapVec<u8>,
    /// The class of `bytes` to make, or the `bytearray` to extend.
    target: Value,
}

resumable!(Gather, "gather_bytes");

impl Routine for Gather {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let iterator = match &self.iterator {
            Some(iterator) => iterator,
            None => self.iterator.insert(cx.wait(vm, |vm| vm.start_iter(&self.iterable))?),
        };
        let subject = if self.target.downcast::<Type>().is_some() { "bytes" } else { "byte" };
        while let Some(item) = cx.next(vm, iterator)? {
            let byte = u8::try_from(vm.to_clamped_i64(&item)?);
            self.data.add(byte.map_err(|_| value_error!("{subject} must be in range(0, 256)"))?)?;
        }
        Ok(deliver(vm, &self.target, &self.data)?)
    }
}

fn deliver(vm: &mut Vm, target: &Value, data: &[u8]) -> PyResult<Value> {
    vm.charge_bytes(data.len())?;
    match (target.downcast::<Type>(), target.downcast::<ByteArray>()) {
        (Some(class), _) => Bytes::with_class(class, copy_of(data)?).map(Into::into),
        (_, array) => array.map_or(Ok(()), |array| array.extend(data)).map(Into::into),
    }
}

/// Gives the bytes of a bytes-like object or an iterable to `target`: a class of `bytes`, or a `bytearray` to extend.
/// `None` if `source` is neither.
pub(crate) fn start_gather(vm: &mut Vm, target: &Value, source: &Value) -> PyResult<Option<Step>> {
    if let Some(data) = Buffer::gathered(vm, source)? {
        return Ok(Some(deliver(vm, target, &data).map(Flow::ready)));
    }
    let gather = Gather { iterable: source.clone(), iterator: None, data: HeapVec::new(), target: target.clone() };
    Ok((vm.is_iterable(source) && source.downcast::<Str>().is_none()).then(|| vm.run(gather)))
}

/// The arguments of both constructors, except for what only needs gathering.
enum Source<'a> {
    Encoded(Ref<Bytes>),
    Zeros(usize),
    Other(&'a Value),
}

fn classify<'a>(
    vm: &mut Vm,
    source: Option<&'a Value>,
    encoding: Option<&str>,
    errors: Option<&str>,
) -> PyResult<Source<'a>> {
    let Some(source) = source.filter(|_| encoding.is_none() && errors.is_none()) else {
        return match (source.and_then(Value::downcast::<Str>), encoding, errors) {
            (_, None, None) => Ok(Source::Zeros(0)),
            (Some(text), Some(_), _) => codecs::encode(vm, text, encoding, errors).map(Source::Encoded),
            (Some(_), None, _) => Err(type_error!("string argument without an encoding")),
            (None, Some(_), _) => Err(type_error!("encoding without a string argument")),
            (None, None, _) => Err(type_error!("errors without a string argument")),
        };
    };
    if source.downcast::<Str>().is_some() {
        return Err(type_error!("string argument without an encoding"));
    }
    match index_value(vm, source, &exc::OVERFLOW_ERROR) {
        Ok(Some(..0)) => Err(value_error!("negative count")),
        Ok(Some(count)) => Ok(Source::Zeros(count_or(count, 0))),
        Err(error) if !error.is(&exc::TYPE_ERROR) => Err(error),
        _ => Ok(Source::Other(source)),
    }
}

fn convert(vm: &mut Vm, target: &Value, source: &Value, kind: &str) -> Step {
    start_gather(vm, target, source)?
        .ok_or_else(|| type_error!("cannot convert '{}' object to {kind}", source.type_name()))?
}

#[members(BYTES)]
impl BytesConstructor {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] source: Given<&Value>,
        #[named]
        #[default(Name(None))]
        encoding: Name<'_>,
        #[named]
        #[default(Name(None))]
        errors: Name<'_>,
    ) -> Step {
        let plain = source.0.filter(|_| encoding.0.is_none() && errors.0.is_none());
        let source = match plain.map(|source| bytes_by_protocol(vm, source)).transpose()?.flatten() {
            Some(bytes) => Source::Encoded(bytes),
            None => classify(vm, source.0, encoding.0, errors.0)?,
        };
        match source {
            Source::Encoded(bytes) if cls.is(&BYTES) => Ok(Flow::ready(bytes)),
            Source::Encoded(bytes) => deliver(vm, cls.as_value(), &bytes).map(Flow::ready),
            Source::Zeros(count) => {
                let mut data = HeapVec::new();
                data.grow(count)?;
                vm.charge_bytes(count)?;
                data.resize(count, 0);
                Bytes::with_class(cls, data).map(Flow::ready)
            }
            Source::Other(source) => convert(vm, cls.as_value(), source, "bytes"),
        }
    }
}

#[members(BYTEARRAY)]
impl ByteArrayConstructor {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<ByteArray>> {
        Ref::with_class(cls, ByteArray::default())
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<ByteArray>,
        #[named] source: Given<&Value>,
        #[named]
        #[default(Name(None))]
        encoding: Name<'_>,
        #[named]
        #[default(Name(None))]
        errors: Name<'_>,
    ) -> Step {
        this.resize(vm, 0)?;
        match classify(vm, source.0, encoding.0, errors.0)? {
            Source::Encoded(bytes) => this.extend(&bytes).map(Flow::ready),
            Source::Zeros(count) => this.resize(vm, count).map(Flow::ready),
            Source::Other(source) => convert(vm, this.as_value(), source, "bytearray"),
        }
    }
}
