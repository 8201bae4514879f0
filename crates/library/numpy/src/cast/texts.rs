//! The items of any array of strings as slices of bytes: those of `S` and `V` as they are, and all others in UTF-8.

use montane_text::utf8;

use crate::prelude::*;

/// Without the zeros that pad a fixed-width string.
#[inline]
pub fn trimmed<T: Copy + Default + PartialEq>(item: &[T]) -> &[T] {
    &item[..item.iter().rposition(|unit| *unit != T::default()).map_or(0, |last| last + 1)]
}

/// The array, or just its one item if that is broadcast to every place.
pub fn unrepeated(array: &Array) -> PyResult<Array> {
    let is_one_item = !array.is_empty() && array.strides().iter().all(|stride| *stride == 0);
    if is_one_item { array.at_offset(array.offset()) } else { Ok(array.clone()) }
}

enum Source {
    Bytes(Elements<u8>),
    Characters(Elements<u32>),
    Objects(HeapVec<Value>),
}

/// A snapshot of the strings of an array, in C order.
pub struct Texts {
    source: Source,
    width: usize,
    /// The index of the last string that is stored. One that is broadcast is stored once.
    last: usize,
    encoded: Vec<u8>,
}

impl Texts {
    pub fn of(vm: &mut Vm, array: &Array) -> PyResult<Self> {
        let array = &unrepeated(array)?;
        let source = match array.kind() {
            Kind::String => Source::Objects(array.objects(vm)?),
            Kind::Unicode => Source::Characters(array.clone().into_dtype(vm, &array.dtype().native()?)?.raw(vm)?),
            _ => Source::Bytes(array.raw(vm)?),
        };
        Ok(Self { source, width: array.dtype().width(), last: array.len().saturating_sub(1), encoded: Vec::new() })
    }

    /// The string at `index`, which is in range, or `None` for a missing one that has no text. It charges the VM.
    #[inline]
    pub fn get(&mut self, vm: &mut Vm, index: usize) -> PyResult<Option<&[u8]>> {
        let index = index.min(self.last);
        let text = match &self.source {
            Source::Bytes(all) => Some(trimmed(&all[index * self.width..][..self.width])),
            // A broadcast string is encoded once.
            Source::Characters(_) if self.last == 0 && !self.encoded.is_empty() => Some(&self.encoded[..]),
            Source::Characters(all) => {
                Some(encode(trimmed(&all[index * self.width..][..self.width]), &mut self.encoded)?)
            }
            Source::Objects(all) => all[index].downcast::<Str>().map(|text| text.as_bytes()),
        };
        vm.charge_bytes(text.map_or(0, <[u8]>::len) + self.width + 64)?;
        Ok(text)
    }
}

#[inline]
fn encode<'a>(characters: &[u32], out: &'a mut Vec<u8>) -> PyResult<&'a [u8]> {
    out.clear();
    let mut bits = 0;
    out.extend(characters.iter().map(|point| {
        bits |= *point;
        *point as u8
    }));
    if bits < 0x80 {
        return Ok(out);
    }
    out.clear();
    match characters.iter().fold(0, |highest, point| highest.max(*point)) {
        ..0x11_0000 => characters.iter().for_each(|point| utf8::push(out, *point)),
        point => return Err(value_error!("character U+{point:x} is not in range [U+0000; U+10ffff]")),
    }
    Ok(out)
}

/// Makes an array of strings, item by item in C order.
pub struct TextBuilder {
    shape: Shape,
    dtype: DType,
    /// Those of a fixed-width type, which are all there from the start, and how many are filled.
    bytes: HeapVec<u8>,
    filled: usize,
    objects: HeapVec<Value>,
}

impl TextBuilder {
    /// `dtype` is native.
    pub fn new(shape: &[usize], dtype: DType) -> PyResult<Self> {
        let len =
            montane_arrays::strided::count(shape, dtype.size()).ok_or_else(|| value_error!("array is too big"))?;
        let (mut bytes, mut objects) = (HeapVec::new(), HeapVec::new());
        if dtype.kind() == Kind::String {
            objects.grow(len * (dtype.size() / crate::array::OBJECT_SIZE))?;
        } else {
            bytes = HeapVec::zeroed(len * dtype.size())?;
        }
        Ok(Self { shape: shape.into(), dtype, bytes, filled: 0, objects })
    }

    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    /// What a fixed-width item has no room for is left out. It charges the VM.
    #[inline]
    pub fn push(&mut self, vm: &mut Vm, text: &[u8]) -> PyResult<()> {
        let size = self.dtype.size();
        vm.charge_bytes(text.len() + size + 64)?;
        if self.dtype.kind() == Kind::String {
            return new_str(text).map(|text| self.push_object(text.into()));
        }
        let place = &mut self.bytes[self.filled..][..size];
        self.filled += size;
        if self.dtype.kind() != Kind::Unicode {
            let kept = text.len().min(size);
            place[..kept].copy_from_slice(&text[..kept]);
        } else if text.is_ascii() {
            place
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(text)
                .for_each(|(place, byte)| *place = u32::from(*byte).to_le_bytes());
        } else {
            let points = utf8::code_points(text);
            place.as_chunks_mut().0.iter_mut().zip(points).for_each(|(place, point)| *place = point.to_le_bytes());
        }
        Ok(())
    }

    /// For a `StringDType`, each of whose items has the room of two objects.
    #[inline]
    pub fn push_object(&mut self, object: Value) {
        self.objects.extend([object, Value::none()]);
    }

    /// The dtype's object for missing strings.
    pub fn push_missing(&mut self) {
        self.push_object(self.dtype.missing().map_or_else(|| Str::empty().into(), |missing| missing.object.clone()));
    }

    pub fn finish(self) -> PyResult<Array> {
        let is_boxed = self.dtype.kind() == Kind::String;
        let memory = if is_boxed { Memory::of_objects(self.objects) } else { Memory::of_bytes(self.bytes) };
        Array::filling(memory, &self.shape, self.dtype)
    }
}
