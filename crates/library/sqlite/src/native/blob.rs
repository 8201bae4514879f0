//! A handle on one blob, which is opened again after a dump.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::{Rc, Weak};

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::engine::Remains;
use super::{Database, Frame, c_string};

#[derive(Default, State)]
#[state(name = "sqlite3.BlobHandle")]
pub struct BlobHandle {
    schema: String,
    table: String,
    column: String,
    row: i64,
    is_writable: bool,
    pub len: Cell<usize>,
    pub is_closed: Cell<bool>,
    #[state(skip)]
    raw: Cell<*mut ffi::sqlite3_blob>,
    /// While the connection lists it.
    #[state(skip)]
    db: RefCell<Weak<Database>>,
}

/// The owner of a handle, which closes it.
#[derive(State)]
#[state(name = "sqlite3.OpenBlob")]
pub struct OpenBlob(pub Rc<BlobHandle>);

impl Drop for OpenBlob {
    fn drop(&mut self) {
        if let Some(db) = self.0.db.take().upgrade() {
            db.engine().release(db.clone(), Remains::Blob(self.0.clone()));
        }
    }
}

impl BlobHandle {
    pub fn open(
        frame: &Frame<'_>,
        [schema, table, column]: [&str; 3],
        row: i64,
        is_writable: bool,
    ) -> PyResult<OpenBlob> {
        let (schema, table, column) = (schema.to_owned(), table.to_owned(), column.to_owned());
        let this = Rc::new(Self { schema, table, column, row, is_writable, ..Self::default() });
        this.handle(frame).map(|_| OpenBlob(this))
    }

    fn handle(self: &Rc<Self>, frame: &Frame<'_>) -> PyResult<*mut ffi::sqlite3_blob> {
        if self.raw.get().is_null() {
            let [schema, table, column] = [&self.schema, &self.table, &self.column].map(c_string);
            let (mut raw, flags) = (ptr::null_mut(), self.is_writable.into());
            // SAFETY: the connection is open, and the names outlive the call.
            unsafe {
                let code = ffi::sqlite3_blob_open(
                    frame.raw(),
                    schema.as_ptr(),
                    table.as_ptr(),
                    column.as_ptr(),
                    self.row,
                    flags,
                    &mut raw,
                );
                frame.check(code)?;
                self.len.set(ffi::sqlite3_blob_bytes(raw) as usize);
            }
            self.raw.set(raw);
            self.db.replace(Rc::downgrade(frame.db));
            let blobs = &mut *frame.db.blobs.borrow_mut();
            blobs.retain(|blob| !blob.raw.get().is_null() && !Rc::ptr_eq(blob, self));
            blobs.push(self.clone());
        }
        Ok(self.raw.get())
    }

    pub fn read(self: &Rc<Self>, frame: &Frame<'_>, range: std::ops::Range<usize>) -> PyResult<HeapVec<u8>> {
        let (raw, mut bytes) = (self.handle(frame)?, HeapVec::new());
        let len = range.len();
        if range.end > self.len.get() {
            return Err(index_error!("Blob index out of range"));
        }
        frame.with_vm(|vm| vm.charge_bytes(len)).and_then(|()| bytes.grow(len))?;
        bytes.resize(len, 0);
        // SAFETY: the handle is open, the buffer has that length, and SQLite checks the range.
        frame
            .check(unsafe { ffi::sqlite3_blob_read(raw, bytes.as_mut_ptr().cast(), len as i32, range.start as i32) })?;
        Ok(bytes)
    }

    pub fn write(self: &Rc<Self>, frame: &Frame<'_>, offset: usize, bytes: &[u8]) -> PyResult<()> {
        let (raw, len) = (self.handle(frame)?, bytes.len().min(i32::MAX as usize));
        frame.with_vm(|vm| vm.charge_bytes(len))?;
        frame.db.writes.set(frame.db.writes.get().wrapping_add(1));
        // SAFETY: the handle is open, the buffer has that length, and SQLite checks the range.
        frame.check(unsafe { ffi::sqlite3_blob_write(raw, bytes.as_ptr().cast(), len as i32, offset as i32) })
    }

    /// Outside a transaction, this commits what was written.
    pub(super) fn release_handle(&self, frame: &Frame<'_>) -> PyResult<()> {
        // SAFETY: the handle is null or open, and is forgotten first.
        match unsafe { ffi::sqlite3_blob_close(self.raw.replace(ptr::null_mut())) } {
            // It repeats the error of a write that was refused, which has been raised already.
            ffi::SQLITE_READONLY | ffi::SQLITE_ABORT => Ok(()),
            code => frame.check(code),
        }
    }

    pub fn close(&self, frame: &Frame<'_>) -> PyResult<()> {
        self.is_closed.set(true);
        self.db.take();
        frame.db.blobs.borrow_mut().retain(|blob| !ptr::eq(&**blob, self));
        self.release_handle(frame)
    }
}
