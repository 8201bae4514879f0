//! `sqlite3.Blob`

use std::cell::Cell;
use std::rc::Rc;

use montane_vm::prelude::*;

use crate::SQLITE;
use crate::arguments::Name;
use crate::connection::{CONNECTION, Connection};
use crate::errors::PROGRAMMING_ERROR;
use crate::native::{BlobHandle, Frame, OpenBlob};

#[derive(State)]
#[state(name = "sqlite3.Blob")]
struct Blob {
    handle: OpenBlob,
    connection: Ref<Connection>,
    offset: Cell<usize>,
}

class!(BLOB: Blob = ClassDef::new("sqlite3.Blob").hidden().weak());

impl Blob {
    /// Its length, if it can still be used.
    fn len(&self, vm: &mut Vm) -> PyResult<usize> {
        self.connection.database(vm)?;
        if self.handle.0.is_closed.get() {
            return Err(error!(PROGRAMMING_ERROR, "Cannot operate on a closed blob."));
        }
        Ok(self.handle.0.len.get())
    }

    fn with<T>(&self, vm: &mut Vm, action: impl FnOnce(&Rc<BlobHandle>, &Frame<'_>) -> PyResult<T>) -> PyResult<T> {
        self.len(vm)?;
        self.connection.enter(vm, |frame| action(&self.handle.0, frame))
    }

    fn position(&self, vm: &mut Vm, index: &Value) -> PyResult<usize> {
        if !vm.has_index(index) {
            return Err(type_error!("Blob indices must be integers"));
        }
        let (index, len) = (sequence::index_value(vm, index, &exc::INDEX_ERROR)?.unwrap_or_default(), self.len(vm)?);
        let position = usize::try_from(if index < 0 { index + len as i64 } else { index }).ok();
        position.filter(|&at| at < len).ok_or_else(|| index_error!("Blob index out of range"))
    }

    /// The positions that a slice selects, and the range that covers them.
    fn span(&self, vm: &mut Vm, slice: &Slice) -> PyResult<(sequence::Span, std::ops::Range<usize>)> {
        let span = Bounds::new(vm, &slice.start, &slice.stop, &slice.step)?.adjust(self.len(vm)?);
        if span.step < 0 && span.len > 0 {
            return Err(value_error!("Blob doesn't support slices with a negative step"));
        }
        let ends = span.positions().next().zip(span.positions().next_back());
        Ok((span, ends.map_or(0..0, |(first, last)| first..last + 1)))
    }

    fn assign_slice(&self, vm: &mut Vm, slice: &Slice, value: &Value) -> PyResult<()> {
        let ((span, range), data) = (self.span(vm, slice)?, Buffer::require(vm, value)?);
        if data.len() != span.len {
            return Err(index_error!("Blob slice assignment is wrong size"));
        }
        self.with(vm, |handle, frame| {
            if span.step == 1 {
                return handle.write(frame, range.start, &data);
            }
            let mut bytes = handle.read(frame, range.clone())?;
            span.positions().zip(data.iter()).for_each(|(at, &byte)| bytes[at - range.start] = byte);
            handle.write(frame, range.start, &bytes)
        })
    }
}

#[members(SQLITE)]
impl Exported {
    #[constant]
    fn Blob() -> &'static Class {
        &BLOB
    }
}

#[members(CONNECTION)]
impl Opening {
    /// Open and return a BLOB object.
    fn blobopen(
        vm: &mut Vm,
        this: &Ref<Connection>,
        table: Name<'_>,
        column: Name<'_>,
        rowid: i64,
        #[keyword]
        #[default(false)]
        readonly: bool,
        #[keyword]
        #[default(Name("main"))]
        name: Name<'_>,
    ) -> PyResult<Ref<Blob>> {
        let handle = this.enter(vm, |frame| BlobHandle::open(frame, [name.0, table.0, column.0], rowid, !readonly))?;
        let blob = Ref::new(Blob { handle, connection: this.clone(), offset: Cell::new(0) });
        blob.as_value().set_needs_finalizing(!readonly);
        Ok(blob)
    }
}

#[members(BLOB)]
impl BlobMembers {
    /// Close the blob.
    fn close(vm: &mut Vm, this: &Ref<Blob>) -> PyResult<()> {
        this.connection.enter(vm, |frame| this.handle.0.close(frame))
    }

    /// Closing may commit, which needs the host.
    fn __del__(vm: &mut Vm, this: &Ref<Blob>) -> PyResult<()> {
        if this.len(vm).is_ok() { Self::close(vm, this) } else { Ok(()) }
    }

    /// Read data at the current offset position.
    fn read(vm: &mut Vm, this: &Ref<Blob>, #[default(-1)] length: i32) -> PyResult<Ref<Bytes>> {
        let (start, len) = (this.offset.get(), this.len(vm)?);
        let end = usize::try_from(length).map_or(len, |length| start.saturating_add(length).min(len));
        let bytes = this.with(vm, |handle, frame| handle.read(frame, start..end))?;
        this.offset.set(end);
        Ok(Bytes::from_vec(bytes))
    }

    /// Write data at the current offset. This cannot change the blob's length.
    fn write(vm: &mut Vm, this: &Ref<Blob>, data: Buffer<'_>) -> PyResult<()> {
        let start = this.offset.get();
        if data.len() > this.len(vm)?.saturating_sub(start) {
            return Err(value_error!("data longer than blob length"));
        }
        this.with(vm, |handle, frame| handle.write(frame, start, &data)).map(|()| this.offset.set(start + data.len()))
    }

    /// Set the current access position to offset.
    fn seek(vm: &mut Vm, this: &Ref<Blob>, offset: i32, #[default(0)] origin: i32) -> PyResult<()> {
        let len = this.len(vm)?;
        let base = usize::try_from(origin).ok().and_then(|origin| [0, this.offset.get(), len].get(origin).copied());
        let base = base.ok_or_else(|| value_error!("'origin' should be os.SEEK_SET, os.SEEK_CUR, or os.SEEK_END"))?;
        let target =
            offset.checked_add(base as i32).ok_or_else(|| overflow_error!("seek offset results in overflow"))?;
        let target = usize::try_from(target).ok().filter(|&target| target <= len);
        target.map(|target| this.offset.set(target)).ok_or_else(|| value_error!("offset out of blob range"))
    }

    /// Return the current access position for the blob.
    fn tell(vm: &mut Vm, this: &Ref<Blob>) -> PyResult<usize> {
        this.len(vm).map(|_| this.offset.get())
    }

    fn __enter__(vm: &mut Vm, this: &Ref<Blob>) -> PyResult<Value> {
        this.len(vm).map(|_| this.into())
    }

    fn __exit__(vm: &mut Vm, this: &Ref<Blob>, _type: &Value, _val: &Value, _tb: &Value) -> PyResult<bool> {
        this.with(vm, |handle, frame| handle.close(frame)).map(|()| false)
    }

    fn __len__(vm: &mut Vm, this: &Ref<Blob>) -> PyResult<usize> {
        this.len(vm)
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Blob>, key: &Value) -> PyResult<Value> {
        this.len(vm)?;
        let Some(slice) = key.exact::<Slice>() else {
            let at = this.position(vm, key)?;
            return this
                .with(vm, |handle, frame| handle.read(frame, at..at + 1))
                .map(|bytes| bytes.first().copied().into());
        };
        let (span, range) = this.span(vm, slice)?;
        let bytes = this.with(vm, |handle, frame| handle.read(frame, range.clone()))?;
        let picked = || span.positions().filter_map(|at| bytes.get(at - range.start).copied()).collect();
        Ok(if span.step == 1 { Bytes::from_vec(bytes) } else { Bytes::from_vec(picked()) }.into())
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Blob>, key: &Value, value: &Value) -> PyResult<()> {
        this.len(vm)?;
        if let Some(slice) = key.exact::<Slice>() {
            return this.assign_slice(vm, slice, value);
        }
        let at = this.position(vm, key)?;
        if !value.is_instance(&INT) {
            return Err(type_error!("'{}' object cannot be interpreted as an integer", value.type_name()));
        }
        let byte =
            u8::try_from(vm.to_clamped_i64(value)?).map_err(|_| value_error!("byte must be in range(0, 256)"))?;
        this.with(vm, |handle, frame| handle.write(frame, at, &[byte]))
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<Blob>, key: &Value) -> PyResult<()> {
        let what = if key.exact::<Slice>().is_some() { "slice" } else { "item" };
        this.len(vm).and(Err(type_error!("Blob doesn't support {what} deletion")))
    }

    /// It has items, but is no sequence to iterate.
    fn __iter__(_this: &Ref<Blob>) -> PyResult<()> {
        Err(type_error!("'sqlite3.Blob' object is not iterable"))
    }

    fn __contains__(_this: &Ref<Blob>, _item: &Value) -> PyResult<()> {
        Err(type_error!("argument of type 'sqlite3.Blob' is not a container or iterable"))
    }
}
