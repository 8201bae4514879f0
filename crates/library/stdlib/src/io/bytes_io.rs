//! `io.BytesIO`

use std::cell::Cell;

use montane_vm::prelude::*;

use super::lines::LineEnd;
use super::{Limit, STREAM, optional_index, restore, saved_attributes, state_items};

#[derive(Default, State)]
#[state(version = 2)]
struct BytesIo {
    /// The stream is closed when it has neither this nor `initial`.
    content: Slot<Option<Ref<ByteArray>>>,
    /// It may lie past the end.
    position: Cell<usize>,
    /// The bytes that it was made from, which are not copied until it is changed.
    #[state(since = 2)]
    initial: Slot<Option<Ref<Bytes>>>,
}

class!(BYTES_IO(STREAM): new BytesIo = ClassDef::new("_io.BytesIO").subclassable().dict().weak()
    .doc("A binary stream in memory."));

fn closed() -> PyErr {
    value_error!("I/O operation on closed file.")
}

impl BytesIo {
    fn view(&self) -> PyResult<Buffer<'static>> {
        let view = self.initial.get().map(Buffer::immutable).or_else(|| Some(self.content.get()?.read()));
        view.ok_or_else(closed)
    }

    #[inline]
    fn writable(&self, vm: &mut Vm) -> PyResult<Ref<ByteArray>> {
        if let Some(initial) = self.initial.get() {
            vm.charge_bytes(initial.len())?;
            self.content.set(Some(ByteArray::new(&initial)?));
            self.initial.set(None);
        }
        self.content.get().ok_or_else(closed)
    }

    /// `piece` is a part of the content.
    fn bytes_of(&self, vm: &mut Vm, piece: &[u8]) -> PyResult<Ref<Bytes>> {
        let whole = self.initial.get().filter(|initial| initial.len() == piece.len());
        whole.map_or_else(|| vm.charge_bytes(piece.len()).and_then(|()| Bytes::new(piece)), Ok)
    }

    /// Fails while a view from `getbuffer` is alive.
    fn check_unshared(&self) -> PyResult<()> {
        self.content.get().map_or(Ok(()), |content| content.check_resizable())
    }

    /// Passes as many of the unread bytes as `measure` says to `deliver`.
    fn read<T>(
        &self,
        vm: &mut Vm,
        Limit(limit): Limit,
        measure: impl FnOnce(&[u8]) -> Option<usize>,
        deliver: impl FnOnce(&mut Vm, &[u8]) -> PyResult<T>,
    ) -> PyResult<T> {
        let content = self.view()?;
        let rest = content.get(self.position.get()..).unwrap_or_default();
        let window = &rest[..rest.len().min(limit)];
        let piece = &window[..measure(window).unwrap_or(window.len())];
        let delivered = deliver(vm, piece)?;
        self.position.set(self.position.get() + piece.len());
        Ok(delivered)
    }

    fn readline(&self, vm: &mut Vm, limit: Limit) -> PyResult<Ref<Bytes>> {
        let deliver = |vm: &mut Vm, line: &[u8]| vm.charge_bytes(line.len()).and_then(|()| Bytes::new(line));
        self.read(vm, limit, |window| LineEnd::Lf.find(window), deliver)
    }

    fn replace(&self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        let data = Buffer::require(vm, value)?;
        self.check_unshared()?;
        let initial = value.exact::<Bytes>().cloned();
        let copy = initial.is_none().then(|| vm.charge_bytes(data.len()).and_then(|()| ByteArray::new(&data)));
        self.content.set(copy.transpose()?);
        self.initial.set(initial);
        self.position.set(0);
        Ok(())
    }
}

#[members(BYTES_IO)]
impl BytesIoMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<BytesIo>> {
        Ref::with_class(cls, BytesIo { initial: Slot::new(Some(Bytes::new(b"")?)), ..BytesIo::default() })
    }

    fn __init__(vm: &mut Vm, this: &Ref<BytesIo>, #[named] initial_bytes: Option<Value>) -> PyResult<()> {
        this.replace(vm, &initial_bytes.map_or_else(|| Bytes::new(b"").map(Value::from), Ok)?)
    }

    /// The whole content.
    fn getvalue(vm: &mut Vm, this: &Ref<BytesIo>) -> PyResult<Ref<Bytes>> {
        this.bytes_of(vm, &this.view()?)
    }

    /// A writable view of the content.
    fn getbuffer(vm: &mut Vm, this: &Ref<BytesIo>) -> PyResult<Ref<MemoryView>> {
        Ok(MemoryView::of_items(this.writable(vm)?.as_value(), this.as_value(), b'B', 1))
    }

    fn write(vm: &mut Vm, this: &Ref<BytesIo>, b: &Value) -> PyResult<usize> {
        this.view()?;
        let data = Buffer::require(vm, b)?;
        let (content, start) = (this.writable(vm)?, this.position.get());
        content.check_resizable()?;
        if data.is_empty() {
            return Ok(0);
        }
        if start > content.len() {
            content.resize(vm, start)?;
        }
        if start == content.len() {
            vm.charge_bytes(data.len())?;
            content.extend(&data)?;
        } else {
            content.splice(vm, start..start + data.len(), &data)?;
        }
        this.position.set(start + data.len());
        Ok(data.len())
    }

    #[alias("read1")]
    fn read(vm: &mut Vm, this: &Ref<BytesIo>, #[default(Limit::NONE)] size: Limit) -> PyResult<Ref<Bytes>> {
        this.read(vm, size, |_| None, |vm, piece| this.bytes_of(vm, piece))
    }

    #[alias("readinto1")]
    fn readinto(vm: &mut Vm, this: &Ref<BytesIo>, buffer: Writable) -> PyResult<usize> {
        this.read(
            vm,
            Limit(buffer.len()),
            |_| None,
            |vm, piece| {
                vm.charge_bytes(piece.len())?;
                buffer.write(0, piece).map(|()| piece.len())
            },
        )
    }

    fn readline(vm: &mut Vm, this: &Ref<BytesIo>, #[default(Limit::NONE)] size: Limit) -> PyResult<Ref<Bytes>> {
        this.readline(vm, size)
    }

    fn readlines(vm: &mut Vm, this: &Ref<BytesIo>, size: Option<&Value>) -> PyResult<HeapVec<Value>> {
        if let Some(size) = size.filter(|size| size.to_big_int().is_none()) {
            return Err(type_error!("integer argument expected, got '{}'", size.type_name()));
        }
        let hint = size.map(|size| vm.to_i64(size)).transpose()?.filter(|&hint| hint > 0).unwrap_or(i64::MAX);
        let (mut lines, mut total) = (HeapVec::default(), 0);
        while total < hint
            && let Some(line) = Self::__next__(vm, this)?
        {
            vm.charge(1)?;
            total += line.len() as i64;
            lines.add(line.into())?;
        }
        Ok(lines)
    }

    fn __next__(vm: &mut Vm, this: &Ref<BytesIo>) -> PyResult<Option<Ref<Bytes>>> {
        Ok(Some(this.readline(vm, Limit::NONE)?).filter(|line| !line.is_empty()))
    }

    fn tell(this: &Ref<BytesIo>) -> PyResult<usize> {
        this.view().map(|_| this.position.get())
    }

    fn seek(this: &Ref<BytesIo>, pos: i64, #[default(0)] whence: i32) -> PyResult<usize> {
        let content = this.view()?;
        let base = match whence {
            0 if pos < 0 => return Err(value_error!("negative seek value {pos}")),
            0 => 0,
            1 => this.position.get(),
            2 => content.len(),
            _ => return Err(value_error!("invalid whence ({whence}, should be 0, 1 or 2)")),
        };
        let target = i64::try_from(base).ok().and_then(|base| base.checked_add(pos)?.max(0).try_into().ok());
        this.position.set(target.ok_or_else(|| overflow_error!("new position too large"))?);
        Ok(this.position.get())
    }

    fn truncate(vm: &mut Vm, this: &Ref<BytesIo>, #[default(Value::none())] size: Value) -> PyResult<usize> {
        let size = optional_index(vm, &size)?;
        let content = this.writable(vm)?;
        content.check_resizable()?;
        let negative = |size| value_error!("negative size value {size}");
        let size = size.map_or(Ok(this.position.get()), |size| size.try_into().map_err(|_| negative(size)))?;
        content.resize(vm, size.min(content.len())).map(|()| size)
    }

    fn close(this: &Ref<BytesIo>) -> PyResult<()> {
        this.check_unshared()?;
        this.content.set(None);
        this.initial.set(None);
        Ok(())
    }

    #[getter]
    fn closed(this: &Ref<BytesIo>) -> bool {
        this.content.get().is_none() && this.initial.get().is_none()
    }

    fn __getstate__(vm: &mut Vm, this: &Ref<BytesIo>) -> PyResult<Ref<Tuple>> {
        Ok(tuple![Self::getvalue(vm, this)?, this.position.get(), saved_attributes(this.as_value())?])
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<BytesIo>, state: &Value) -> PyResult<()> {
        let [value, position, attributes] = state_items(this.as_value(), state)?;
        this.view()?;
        this.replace(vm, value)?;
        this.position.set(restore(vm, this.as_value(), position, attributes)?);
        Ok(())
    }
}
