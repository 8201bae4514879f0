//! `struct`

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use montane_binary::layout::{Kind, Layout, Run};
use montane_binary::scalar;
use montane_vm::prelude::*;

module!(STRUCTS = ModuleDef::new("struct"));
class!(ERROR(exc::EXCEPTION): Exception = exc::exception("struct.error"));

#[derive(Default, State)]
struct Struct {
    format: Slot<Option<Ref<Bytes>>>,
    #[state(skip)]
    parsed: RefCell<Option<Rc<Format>>>,
}

#[derive(State)]
struct UnpackIterator {
    format: Ref<Bytes>,
    buffer: Value,
    offset: Cell<usize>,
    #[state(skip)]
    parsed: OnceCell<Format>,
}

class!(STRUCT: Struct = ClassDef::new("_struct.Struct").hidden().subclassable().weak());
class!(UNPACK_ITERATOR: UnpackIterator = ClassDef::new("_struct.unpack_iterator").hidden());

struct Format {
    layout: Layout,
    /// Counts the layout, once an object keeps it.
    memory: Charge,
}

impl FromValue<'_> for Format {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::parse(vm, value)
    }
}

impl Struct {
    #[inline]
    fn parsed(&self, vm: &mut Vm) -> PyResult<Rc<Format>> {
        if let Some(format) = &*self.parsed.borrow() {
            return Ok(format.clone());
        }
        let format = Rc::new(Format::to_keep(vm, &self.text()?)?);
        Ok(self.parsed.borrow_mut().insert(format).clone())
    }

    fn text(&self) -> PyResult<Ref<Bytes>> {
        self.format.get().ok_or_else(|| runtime_error!("Struct object is not initialized"))
    }
}

impl UnpackIterator {
    fn new(vm: &mut Vm, format: Ref<Bytes>, buffer: &Value) -> PyResult<Ref<Self>> {
        let this = Self { format, buffer: buffer.clone(), offset: Cell::new(0), parsed: OnceCell::new() };
        let size = this.parsed(vm)?.layout.size;
        match Buffer::require(vm, buffer)?.len().checked_rem(size) {
            None => Err(error!(ERROR, "cannot iteratively unpack with a struct of length 0")),
            Some(0) => Ok(Ref::new(this)),
            Some(_) => Err(error!(ERROR, "iterative unpacking requires a buffer of a multiple of {size} bytes")),
        }
    }

    #[inline]
    fn parsed(&self, vm: &mut Vm) -> PyResult<&Format> {
        self.parsed.get().map_or_else(|| Format::to_keep(vm, &self.format).map(|it| self.parsed.get_or_init(|| it)), Ok)
    }
}

fn binary_contents(value: &Value) -> Option<Buffer<'_>> {
    value
        .downcast::<Bytes>()
        .map(|bytes| Buffer::borrowed(bytes))
        .or_else(|| value.downcast::<ByteArray>().map(|array| array.read()))
}

fn pack_float(to: &mut [u8], value: f64, big_endian: bool) -> PyResult<()> {
    let code = if to.len() == 2 { 'e' } else { 'f' };
    let bits = scalar::float_bits(value, to.len())
        .ok_or_else(|| overflow_error!("float too large to pack with {code} format"))?;
    scalar::write(to, bits, big_endian);
    Ok(())
}

fn int_too_large() -> PyErr {
    error!(ERROR, "int too large to convert")
}

fn pack_field(vm: &mut Vm, to: &mut [u8], run: &Run, big_endian: bool, value: &Value) -> PyResult<()> {
    let code = char::from(run.code);
    let required =
        |vm: &Vm, error, what| if vm.is_aborting() { error } else { error!(ERROR, "required argument is not {what}") };
    match run.kind {
        Kind::Bytes | Kind::Pascal => {
            let data =
                binary_contents(value).ok_or_else(|| error!(ERROR, "argument for '{code}' must be a bytes object"))?;
            let (prefix, body) = to.split_at_mut(usize::from(run.kind == Kind::Pascal).min(to.len()));
            let count = body.len().min(data.len());
            body[..count].copy_from_slice(&data[..count]);
            prefix.fill(count.min(255) as u8);
        }
        Kind::Char => match value.downcast::<Bytes>() {
            Some(byte) if byte.len() == 1 => to.copy_from_slice(byte),
            _ => return Err(error!(ERROR, "char format requires a bytes object of length 1")),
        },
        Kind::Float => {
            let number = vm.to_f64(value).map_err(|error| required(vm, error, "a float"))?;
            let is_int = || value.is_instance(&INT);
            pack_float(to, number, big_endian).map_err(|error| if is_int() { int_too_large() } else { error })?;
        }
        Kind::Complex => {
            let argument = if value.downcast::<Str>().is_some() { Value::none() } else { value.clone() };
            let number = vm.call(COMPLEX.as_value(), &[argument]).map_err(|error| required(vm, error, "a complex"))?;
            let parts = number.downcast::<Complex>().map_or([0.0; 2], |number| [number.re, number.im]);
            // The parts are cast, so one that is too large becomes infinite.
            let parts = parts.map(|part| if run.size == 8 { f64::from(part as f32) } else { part });
            to.chunks_mut(run.size / 2).zip(parts).try_for_each(|(to, part)| pack_float(to, part, big_endian))?;
        }
        kind if kind != Kind::Bool && !vm.has_index(value) => {
            return Err(error!(ERROR, "required argument is not an integer"));
        }
        kind => match Scalar::native(kind).bits(vm, value, run.size)? {
            Some(bits) => scalar::write(to, bits, big_endian),
            None if kind == Kind::Pointer => return Err(int_too_large()),
            None => {
                let range = scalar::int_range(run.size, kind == Kind::Signed);
                return Err(error!(ERROR, "'{code}' format requires {} <= number <= {}", range.start(), range.end()));
            }
        },
    }
    Ok(())
}

impl Format {
    fn parse(vm: &mut Vm, text: &Value) -> PyResult<Self> {
        let bytes = match (text.downcast::<Str>(), text.downcast::<Bytes>()) {
            (Some(text), _) if !text.is_ascii() => &text::encode(vm, text, Some("ascii"), None)?,
            (Some(text), _) => text.as_bytes(),
            (_, Some(bytes)) => bytes,
            _ => {
                return Err(type_error!("Struct() argument 1 must be a str or bytes object, not {}", text.type_name()));
            }
        };
        vm.charge(bytes.len())?;
        reserve(bytes.len().saturating_mul(size_of::<Run>()))?;
        let layout = Layout::parse(bytes).map_err(|message| PyErr::new(&ERROR, message))?;
        Ok(Self { layout, memory: Charge::default() })
    }

    fn to_keep(vm: &mut Vm, text: &Ref<Bytes>) -> PyResult<Self> {
        let mut format = Self::parse(vm, text.as_value())?;
        format.memory = Charge::new(text.len() * size_of::<Run>());
        Ok(format)
    }

    /// The text of a valid format, as bytes.
    fn checked_text(vm: &mut Vm, text: &Value) -> PyResult<Ref<Bytes>> {
        Self::parse(vm, text)?;
        text.clone().into_ref().or_else(|text| Bytes::new(text.downcast::<Str>().map_or(&[], |text| text.as_bytes())))
    }

    fn pack(&self, vm: &mut Vm, function: &str, values: &[Value]) -> PyResult<HeapVec<u8>> {
        let layout = &self.layout;
        if values.len() != layout.values {
            return Err(error!(
                ERROR,
                "{function} expected {} items for packing (got {})",
                layout.values,
                values.len()
            ));
        }
        let mut packed = HeapVec::new();
        packed.grow(layout.size)?;
        vm.charge(layout.values + layout.size / 64)?;
        packed.resize(layout.size, 0);
        for ((run, place), value) in layout.fields().zip(values) {
            pack_field(vm, &mut packed[place], run, layout.big_endian, value)?;
        }
        Ok(packed)
    }

    fn pack_into(&self, vm: &mut Vm, arguments: &[Value]) -> PyResult<()> {
        let [buffer, offset, values @ ..] = arguments else {
            return Err(error!(
                ERROR,
                "pack_into expected {} argument",
                if arguments.is_empty() { "buffer" } else { "offset" }
            ));
        };
        let target = Writable::of(vm, buffer)?;
        let target = target
            .ok_or_else(|| type_error!("argument must be read-write bytes-like object, not {}", buffer.type_name()))?;
        let offset = sequence::index_value(vm, offset, &exc::INDEX_ERROR)?.map_or_else(|| vm.to_i64(offset), Ok)?;
        let start = self.start_in(target.len(), offset, true)?;
        target.write(start, &self.pack(vm, "pack_into", values)?)
    }

    /// Where a struct at `offset` starts in a buffer of `len` bytes, if it fits.
    fn start_in(&self, len: usize, offset: i64, packing: bool) -> PyResult<usize> {
        let (size, wide) = (self.layout.size, i128::from(offset));
        let (function, verb, lack) =
            if packing { ("pack_into", "pack", "no space") } else { ("unpack_from", "unpack", "not enough data") };
        if offset < 0 && wide + size as i128 > 0 {
            return Err(error!(ERROR, "{lack} to {verb} {size} bytes at offset {offset}"));
        }
        let start = if offset < 0 { wide + len as i128 } else { wide };
        match start + size as i128 {
            _ if start < 0 => Err(error!(ERROR, "offset {offset} out of range for {len}-byte buffer")),
            end if end > len as i128 => Err(error!(
                ERROR,
                "{function} requires a buffer of at least {end} bytes for {verb}ing {size} bytes at offset {start} (actual buffer size is {len})"
            )),
            _ => Ok(start as usize),
        }
    }

    fn unpack(&self, vm: &mut Vm, data: &[u8]) -> PyResult<Ref<Tuple>> {
        let Layout { big_endian, size, values: count, .. } = self.layout;
        if data.len() != size {
            return Err(error!(ERROR, "unpack requires a buffer of {size} bytes"));
        }
        reserve(count.saturating_mul(size_of::<Value>()))?;
        let mut values = HeapVec::with_capacity(count);
        for (run, place) in self.layout.fields() {
            vm.charge(1 + place.len() / 64)?;
            values.push(match (run.kind, &data[place]) {
                (Kind::Pascal, [len, body @ ..]) => Bytes::new(&body[..body.len().min((*len).into())])?.into(),
                (Kind::Complex, bytes) => {
                    let (real, imag) = bytes.split_at(run.size / 2);
                    Complex::value_of(scalar::read_float(real, big_endian), scalar::read_float(imag, big_endian))
                }
                (kind, bytes) => Scalar { kind, big_endian }.read(bytes)?,
            });
        }
        Tuple::from_items(values)
    }

    fn unpack_from(&self, vm: &mut Vm, data: &[u8], offset: i64) -> PyResult<Ref<Tuple>> {
        self.unpack(vm, &data[self.start_in(data.len(), offset, false)?..][..self.layout.size])
    }
}

fn split_format<'a>(vm: &mut Vm, arguments: &'a [Value]) -> PyResult<(Format, &'a [Value])> {
    let (format, rest) = arguments.split_first().ok_or_else(|| type_error!("missing format argument"))?;
    Ok((Format::parse(vm, format)?, rest))
}

#[members(STRUCTS)]
impl Functions {
    #[constant]
    #[name("Struct")]
    fn struct_class() -> Value {
        STRUCT.to_value()
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        vec!["calcsize", "pack", "pack_into", "unpack", "unpack_from", "iter_unpack", "Struct", "error"]
    }

    /// Return the size in bytes of the struct that the format describes.
    fn calcsize(format: Format) -> usize {
        format.layout.size
    }

    /// pack(format, v1, v2, ...): return the values as bytes.
    fn pack(vm: &mut Vm, #[rest] arguments: &[Value]) -> PyResult<Ref<Bytes>> {
        let (format, values) = split_format(vm, arguments)?;
        format.pack(vm, "pack", values).map(Bytes::from_vec)
    }

    /// pack_into(format, buffer, offset, v1, v2, ...): write the values into the buffer.
    fn pack_into(vm: &mut Vm, #[rest] arguments: &[Value]) -> PyResult<()> {
        let (format, rest) = split_format(vm, arguments)?;
        format.pack_into(vm, rest)
    }

    /// Return the values that fill the buffer.
    fn unpack(vm: &mut Vm, format: Format, buffer: Buffer<'_>) -> PyResult<Ref<Tuple>> {
        format.unpack(vm, &buffer)
    }

    /// Return the values at an offset of the buffer.
    fn unpack_from(
        vm: &mut Vm,
        format: Format,
        #[named] buffer: Buffer<'_>,
        #[named]
        #[default(0)]
        offset: i64,
    ) -> PyResult<Ref<Tuple>> {
        format.unpack_from(vm, &buffer, offset)
    }

    /// Iterate over the structs that fill the buffer.
    fn iter_unpack(vm: &mut Vm, format: &Value, buffer: &Value) -> PyResult<Ref<UnpackIterator>> {
        let format = Format::checked_text(vm, format)?;
        UnpackIterator::new(vm, format, buffer)
    }
}

#[members(STRUCT)]
impl StructMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Struct>> {
        Ref::with_class(cls, Struct::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Struct>, #[named] format: &Value) -> PyResult<()> {
        this.format.set(Some(Format::checked_text(vm, format)?));
        this.parsed.take();
        Ok(())
    }

    fn __repr__(this: &Ref<Struct>) -> PyResult<String> {
        let format = this.text()?;
        Ok(format!("{}({})", this.as_value().class().name(), montane_text::escape::str_repr(&format)))
    }

    #[getter]
    fn format(this: &Ref<Struct>) -> PyResult<Ref<Str>> {
        let format = this.format.get().filter(|format| format.is_ascii());
        new_str(
            &format.ok_or_else(|| {
                attribute_error!("'{}' object has no attribute 'format'", this.as_value().type_name())
            })?,
        )
    }

    #[getter]
    fn size(vm: &mut Vm, this: &Ref<Struct>) -> PyResult<i64> {
        Ok(if this.format.get().is_some() { this.parsed(vm)?.layout.size as i64 } else { -1 })
    }

    /// Return the values as bytes.
    fn pack(vm: &mut Vm, this: &Ref<Struct>, #[rest] values: &[Value]) -> PyResult<Ref<Bytes>> {
        this.parsed(vm)?.pack(vm, "pack", values).map(Bytes::from_vec)
    }

    /// pack_into(buffer, offset, v1, v2, ...): write the values into the buffer.
    fn pack_into(vm: &mut Vm, this: &Ref<Struct>, #[rest] arguments: &[Value]) -> PyResult<()> {
        this.parsed(vm)?.pack_into(vm, arguments)
    }

    /// Return the values that fill the buffer.
    fn unpack(vm: &mut Vm, this: &Ref<Struct>, buffer: Buffer<'_>) -> PyResult<Ref<Tuple>> {
        this.parsed(vm)?.unpack(vm, &buffer)
    }

    /// Return the values at an offset of the buffer.
    fn unpack_from(
        vm: &mut Vm,
        this: &Ref<Struct>,
        #[named] buffer: Buffer<'_>,
        #[named]
        #[default(0)]
        offset: i64,
    ) -> PyResult<Ref<Tuple>> {
        this.parsed(vm)?.unpack_from(vm, &buffer, offset)
    }

    /// Iterate over the structs that fill the buffer.
    fn iter_unpack(vm: &mut Vm, this: &Ref<Struct>, buffer: &Value) -> PyResult<Ref<UnpackIterator>> {
        UnpackIterator::new(vm, this.text()?, buffer)
    }
}

#[members(UNPACK_ITERATOR)]
impl UnpackIteratorMethods {
    fn __next__(vm: &mut Vm, this: &Ref<UnpackIterator>) -> PyResult<Option<Ref<Tuple>>> {
        let (format, data) = (this.parsed(vm)?, Buffer::require(vm, &this.buffer)?);
        let Some(next) = data.get(this.offset.get()..).and_then(|rest| rest.get(..format.layout.size)) else {
            return Ok(None);
        };
        this.offset.set(this.offset.get() + next.len());
        format.unpack(vm, next).map(Some)
    }

    fn __length_hint__(vm: &mut Vm, this: &Ref<UnpackIterator>) -> PyResult<usize> {
        let left = Buffer::require(vm, &this.buffer)?.len().saturating_sub(this.offset.get());
        Ok(left.checked_div(this.parsed(vm)?.layout.size).unwrap_or(0))
    }
}

iterator!(UNPACK_ITERATOR, UnpackIteratorIsIterable);
