//! The methods of `array.array`.

use std::cell::Cell;
use std::ops::Range;

use montane_text::utf8;
use montane_vm::prelude::sequence::{index_value, position};
use montane_vm::prelude::*;

use super::{ARRAY, Array, ArrayIterator, Extend, TYPE_CODES, character};
use montane_binary::layout::Kind;
use montane_binary::scalar::read_unsigned;

fn index_of(vm: &mut Vm, key: &Value) -> PyResult<i64> {
    index_value(vm, key, &exc::INDEX_ERROR)?.ok_or_else(|| type_error!("array indices must be integers"))
}

fn cannot_assign() -> PyErr {
    index_error!("array assignment index out of range")
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Array>, other: &Value) -> PyResult<Option<bool>> {
    let Some(other) = other.downcast::<Array>() else { return Ok(None) };
    let mut index = 0;
    while let (Some(left), Some(right)) = (this.get(index)?, other.get(index)?) {
        vm.charge(1)?;
        if !vm.compare(CompareOp::Eq, &left, &right)? {
            return vm.compare(op, &left, &right).map(Some);
        }
        index += 1;
    }
    Ok(Some(op.holds(Some(this.len().cmp(&other.len())))))
}

comparisons!(ARRAY, ArrayComparisons, &Ref<Array>, compare);

impl Array {
    fn find(&self, vm: &mut Vm, value: &Value, indices: Range<usize>) -> PyResult<Option<usize>> {
        let (kind, size) = self.kind_and_size();
        if value.as_small_int().is_some() && kind != Kind::Float && !self.is_text() {
            let Some(bits) = Scalar::native(kind).bits(vm, value, size)? else { return Ok(None) };
            let (memory, wanted) = (self.memory.read(), bits & u64::MAX >> (64 - 8 * size));
            let rest = memory.get(self.place(indices.start).start..).unwrap_or_default();
            let found = rest.chunks_exact(size).take(indices.len()).position(|it| read_unsigned(it, false) == wanted);
            vm.charge_items(found.unwrap_or(indices.len().min(rest.len() / size)))?;
            return Ok(found.map(|at| indices.start + at));
        }
        for index in indices {
            vm.charge(1)?;
            let Some(item) = self.get(index)? else { break };
            if vm.eq(&item, value)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// `value`, if it is an array of this type. `wrong` starts the message for another class.
    fn sibling<'a>(&self, value: &'a Value, wrong: impl FnOnce(String) -> PyErr) -> PyResult<&'a Ref<Self>> {
        let other = value.downcast::<Self>().ok_or_else(|| wrong(value.type_name()))?;
        if other.code == self.code { Ok(other) } else { Err(type_error!("bad argument type for built-in operation")) }
    }

    fn require_text(&self, method: &str) -> PyResult<()> {
        self.is_text()
            .then_some(())
            .ok_or_else(|| value_error!("{method}() may only be called on unicode type arrays ('u' or 'w')"))
    }

    /// The bytes of the array repeated.
    fn repeated(&self, vm: &mut Vm, count: &Value) -> PyResult<Ref<ByteArray>> {
        let repeated = vm.call_method(self.memory.as_value(), s!("__mul__"), std::slice::from_ref(count))?;
        repeated.into_ref().map_err(|_| system_error!("expected a bytearray"))
    }
}

#[members(ARRAY)]
impl ArrayMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        typecode: &Value,
        initializer: Given<&Value>,
        #[kwargs] keywords: Keywords<'_>,
    ) -> Step {
        if cls.is(&ARRAY) && !keywords.is_empty() {
            return Err(type_error!("array.array() takes no keyword arguments"));
        }
        let code = typecode.downcast::<Str>().filter(|code| code.len() == 1);
        let code = code.ok_or_else(|| {
            type_error!("array() argument 1 must be a unicode character, not {}", typecode.type_name())
        })?;
        let code = code.as_bytes().first().copied().filter(|code| TYPE_CODES.as_bytes().contains(code));
        let code =
            code.ok_or_else(|| value_error!("bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)"))?;
        let array = Ref::with_class(cls, Array { code, memory: ByteArray::new(&[])? })?;
        let Some(source) = initializer.0 else { return Ok(Flow::ready(array)) };
        let is_text_array = source.downcast::<Array>().is_some_and(|other| other.is_text());
        if !array.is_text() && (is_text_array || source.downcast::<Str>().is_some()) {
            let kind = if is_text_array { "unicode array" } else { "str" };
            return Err(type_error!("cannot use a {kind} to initialize an array with typecode '{}'", char::from(code)));
        }
        if source.downcast::<Bytes>().is_some() || source.downcast::<ByteArray>().is_some() {
            let bytes = Buffer::require(vm, source)?;
            return array.push_bytes(vm, &bytes).map(|()| Flow::ready(array));
        }
        if let Some(len) =
            source.downcast::<List>().map(|list| list.len()).or(source.downcast::<Tuple>().map(|it| it.len()))
            && source.class().heap().is_some()
        {
            for index in 0..len {
                let item = vm.charge(1).and_then(|()| vm.get_item(source, &index.into()))?;
                array.push(vm, &item)?;
            }
            return Ok(Flow::ready(array));
        }
        vm.run(Extend { result: array.to_value(), array, iterable: source.clone(), iterator: None })
    }

    #[constant]
    fn __hash__() {}

    fn __repr__(vm: &mut Vm, this: &Ref<Array>) -> Step {
        let (name, code) = (this.as_value().class().name(), Str::from_ascii(this.code));
        let (template, values) = match this.len() {
            0 => (s!("%s(%r)"), tuple![name, code]),
            _ if this.is_text() => (s!("%s(%r, %r)"), tuple![name, code, Self::tounicode(vm, this)?]),
            _ => (s!("%s(%r, %r)"), tuple![name, code, Self::tolist(vm, this)?]),
        };
        vm.start_binary(BinaryOp::Mod, template.as_value(), values.as_value())
    }

    fn __buffer__(this: &Ref<Array>, _flags: i32) -> Ref<MemoryView> {
        MemoryView::of_items(
            this.memory.as_value(),
            this.as_value(),
            if this.is_text() { b'w' } else { this.code },
            this.item_size(),
        )
    }

    fn __release_buffer__(this: &Value, buffer: &Ref<MemoryView>) -> PyResult<()> {
        buffer.release_from(this)
    }

    fn __len__(this: &Ref<Array>) -> usize {
        this.len()
    }

    fn __iter__(this: &Ref<Array>) -> Ref<ArrayIterator> {
        Ref::new(ArrayIterator { array: Slot::new(Some(this.clone())), index: Cell::new(0) })
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Array>, key: &Value) -> PyResult<bool> {
        Ok(this.find(vm, key, 0..usize::MAX)?.is_some())
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Array>, key: &Value) -> PyResult<Value> {
        let Some(slice) = key.downcast::<Slice>() else {
            let item = position(index_of(vm, key)?, this.len()).map(|at| this.get(at)).transpose()?;
            return item.flatten().ok_or_else(|| index_error!("array index out of range"));
        };
        let (span, memory, mut picked) = (slice.bounds(vm)?.adjust(this.len()), this.memory.read(), Vec::new());
        vm.charge_items(span.len)?;
        span.positions().try_for_each(|at| picked.add_all(&memory[this.place(at)]))?;
        this.like(vm, &picked).map(Into::into)
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Array>, key: &Value, value: &Value) -> PyResult<()> {
        let Some(slice) = key.downcast::<Slice>() else {
            let place = this.place(position(index_of(vm, key)?, this.len()).ok_or_else(cannot_assign)?);
            let item = this.encode(vm, value)?;
            return this
                .memory
                .modify(|bytes| bytes.get_mut(place).map(|to| to.copy_from_slice(&item[..to.len()])))?
                .ok_or_else(cannot_assign);
        };
        let span = slice.bounds(vm)?.adjust(this.len());
        let other =
            this.sibling(value, |given| type_error!("can only assign array (not \"{given}\") to array slice"))?;
        match other.len() {
            0 => this.resizable()?.delete_items(vm, span, this.item_size()),
            len if len == span.len => this.memory.assign_items(vm, span, this.item_size(), &other.memory.read()),
            _ if span.step == 1 => this.resizable()?.assign_items(vm, span, this.item_size(), &other.memory.read()),
            len => Err(value_error!("attempt to assign array of size {len} to extended slice of size {}", span.len)),
        }
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<Array>, key: &Value) -> PyResult<()> {
        let Some(slice) = key.downcast::<Slice>() else {
            let at = position(index_of(vm, key)?, this.len()).ok_or_else(cannot_assign)?;
            return this.resizable()?.splice(vm, this.place(at), &[]);
        };
        let span = slice.bounds(vm)?.adjust(this.len());
        this.resizable()?.delete_items(vm, span, this.item_size())
    }

    fn __add__(vm: &mut Vm, this: &Ref<Array>, value: &Value) -> PyResult<Ref<Array>> {
        let other = this.sibling(value, |given| type_error!("can only append array (not \"{given}\") to array"))?;
        let both = Self::__copy__(vm, this, Given(None))?;
        both.push_bytes(vm, &other.memory.read()).map(|()| both)
    }

    fn __iadd__(vm: &mut Vm, this: &Ref<Array>, value: &Value) -> PyResult<Value> {
        if value.downcast::<Array>().is_none() {
            return Err(type_error!("can only extend array with array (not \"{}\")", value.type_name()));
        }
        Self::extend(vm, this, value).map(|_| this.into())
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &Ref<Array>, value: &Value) -> PyResult<Value> {
        Ok(Ref::new(Array { code: this.code, memory: this.repeated(vm, value)? }).into())
    }

    fn __imul__(vm: &mut Vm, this: &Ref<Array>, value: &Value) -> PyResult<Value> {
        let repeated = this.repeated(vm, value)?;
        this.resizable()?.splice(vm, 0..usize::MAX, &repeated.read()).map(|()| this.into())
    }

    #[alias("__deepcopy__")]
    fn __copy__(vm: &mut Vm, this: &Ref<Array>, _memo: Given<&Value>) -> PyResult<Ref<Array>> {
        this.like(vm, &this.memory.read())
    }

    fn __reduce_ex__(
        vm: &mut Vm,
        this: &Ref<Array>,
        _protocol: i32,
    ) -> PyResult<(Ref<Type>, Ref<Tuple>, Option<Value>)> {
        let arguments = tuple![Str::from_ascii(this.code), Self::tolist(vm, this)?];
        Ok((this.as_value().class(), arguments, vm.find_attr(this.as_value(), s!("__dict__"))?))
    }

    #[getter]
    fn typecode(this: &Ref<Array>) -> Ref<Str> {
        Str::from_ascii(this.code)
    }

    #[getter]
    fn itemsize(this: &Ref<Array>) -> usize {
        this.item_size()
    }

    /// Add a value to the end.
    fn append(vm: &mut Vm, this: &Ref<Array>, v: &Value) -> PyResult<()> {
        this.push(vm, v)
    }

    /// Add the items of an iterable to the end.
    fn extend(vm: &mut Vm, this: &Ref<Array>, bb: &Value) -> Step {
        match bb.downcast::<Array>() {
            Some(other) if other.code == this.code => this.push_bytes(vm, &other.memory.read()).map(Flow::ready),
            Some(_) => Err(type_error!("can only extend with array of same kind")),
            None => vm.run(Extend { array: this.clone(), iterable: bb.clone(), iterator: None, result: Value::none() }),
        }
    }

    /// Insert a value before the index.
    fn insert(vm: &mut Vm, this: &Ref<Array>, i: i64, v: &Value) -> PyResult<()> {
        let item = this.encode(vm, v)?;
        let at = this.place(Bounds { start: i, stop: i, step: 1 }.adjust(this.len()).position(0)).start;
        this.resizable()?.splice(vm, at..at, &item[..this.item_size()])
    }

    /// Remove and return the item at the index, the last by default.
    fn pop(vm: &mut Vm, this: &Ref<Array>, #[default(-1)] i: i64) -> PyResult<Option<Value>> {
        let missing = if this.len() == 0 { "pop from empty array" } else { "pop index out of range" };
        let at = position(i, this.len()).ok_or_else(|| index_error!("{missing}"))?;
        let item = this.get(at)?;
        this.resizable()?.splice(vm, this.place(at), &[]).map(|()| item)
    }

    /// Remove the first item that equals the value.
    fn remove(vm: &mut Vm, this: &Ref<Array>, v: &Value) -> PyResult<()> {
        let at = this.find(vm, v, 0..usize::MAX)?.ok_or_else(|| value_error!("array.remove(x): x not in array"))?;
        this.resizable()?.splice(vm, this.place(at), &[])
    }

    /// Remove all items.
    fn clear(vm: &mut Vm, this: &Ref<Array>) -> PyResult<()> {
        this.resizable()?.resize(vm, 0)
    }

    /// Return the index of the first item that equals the value.
    fn index(
        vm: &mut Vm,
        this: &Ref<Array>,
        v: &Value,
        #[default(0)] start: i64,
        #[default(i64::MAX)] stop: i64,
    ) -> PyResult<usize> {
        let indices = Bounds { start, stop, step: 1 }.adjust(this.len()).contiguous().unwrap_or_default();
        this.find(vm, v, indices)?.ok_or_else(|| value_error!("array.index(x): x not in array"))
    }

    /// Return how many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<Array>, v: &Value) -> PyResult<usize> {
        let (mut count, mut from) = (0, 0);
        while let Some(at) = this.find(vm, v, from..usize::MAX)? {
            (count, from) = (count + 1, at + 1);
        }
        Ok(count)
    }

    /// Reverse the order of the items.
    fn reverse(vm: &mut Vm, this: &Ref<Array>) -> PyResult<()> {
        Self::byteswap(vm, this).and_then(|()| this.memory.modify(<[u8]>::reverse))
    }

    /// Reverse the bytes of each item.
    fn byteswap(vm: &mut Vm, this: &Ref<Array>) -> PyResult<()> {
        vm.charge_items(this.len())?;
        this.memory.modify(|bytes| bytes.chunks_mut(this.item_size()).for_each(<[u8]>::reverse))
    }

    /// Return a number that identifies the memory, and the count of items.
    fn buffer_info(this: &Ref<Array>) -> (u64, usize) {
        (this.memory.as_value().id(), this.len())
    }

    /// Add the items that the bytes hold.
    fn frombytes(vm: &mut Vm, this: &Ref<Array>, buffer: Buffer<'_>) -> PyResult<()> {
        this.push_bytes(vm, &buffer)
    }

    /// Return the bytes of the items.
    fn tobytes(vm: &mut Vm, this: &Ref<Array>) -> PyResult<Ref<Bytes>> {
        vm.charge_bytes(this.memory.len()).and_then(|()| Bytes::new(&this.memory.read()))
    }

    /// Add all the items of a list, or none if one does not fit.
    fn fromlist(vm: &mut Vm, this: &Ref<Array>, list: &Value) -> PyResult<()> {
        let items =
            Tuple::from_slice(&list.downcast::<List>().ok_or_else(|| type_error!("arg must be list"))?.items())?;
        let more = this.like(vm, &[])?;
        items.iter().try_for_each(|item| vm.charge(1).and_then(|()| more.push(vm, item)))?;
        this.push_bytes(vm, &more.memory.read())
    }

    /// Return the items as a list.
    fn tolist(vm: &mut Vm, this: &Ref<Array>) -> PyResult<HeapVec<Value>> {
        if !this.is_text() {
            return Scalar::native(this.kind_and_size().0).read_all(vm, &this.memory.read(), this.item_size());
        }
        let mut items = HeapVec::new();
        items.grow(this.len())?;
        while let Some(item) = this.get(items.len())? {
            vm.charge(1)?;
            items.push(item);
        }
        Ok(items)
    }

    /// Add the characters of a string.
    fn fromunicode(vm: &mut Vm, this: &Ref<Array>, ustr: &Ref<Str>) -> Step {
        this.require_text("fromunicode")?;
        Self::extend(vm, this, ustr.as_value())
    }

    /// Return the characters as a string.
    fn tounicode(vm: &mut Vm, this: &Ref<Array>) -> PyResult<Ref<Str>> {
        this.require_text("tounicode")?;
        vm.charge_items(this.len())?;
        let mut text = Vec::new();
        this.memory.read().chunks(4).try_for_each(|item| text.add_all(utf8::encode(character(item)?, &mut [0; 4])))?;
        new_str(&text)
    }

    /// Read n items from a binary file.
    fn fromfile(vm: &mut Vm, this: &Ref<Array>, f: &Value, n: i64) -> Step {
        let size = this.place(usize::try_from(n).map_err(|_| value_error!("negative count"))?).start;
        let read = vm.start_call_method(f, s!("read"), &[size.into()]);
        vm.then(read, AfterFile::Read { array: this.clone(), size })
    }

    /// Write all items to a binary file.
    fn tofile(vm: &mut Vm, this: &Ref<Array>, f: &Value) -> Step {
        let bytes = Self::tobytes(vm, this)?;
        let written = vm.start_call_method(f, s!("write"), &[bytes.into()]);
        vm.then(written, AfterFile::Written)
    }
}

#[derive(State)]
enum AfterFile {
    Read { array: Ref<Array>, size: usize },
    Written,
}

resumable!(AfterFile, "array.after_file");

impl Sequel for AfterFile {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let result = outcome?.value();
        if let Self::Read { array, size } = self {
            let bytes = result.downcast::<Bytes>().ok_or_else(|| type_error!("read() didn't return bytes"))?;
            array.push_bytes(vm, bytes)?;
            if bytes.len() != size {
                return Err(error!(exc::EOF_ERROR, "read() didn't return enough bytes"));
            }
        }
        Ok(Flow::ready(()))
    }
}
