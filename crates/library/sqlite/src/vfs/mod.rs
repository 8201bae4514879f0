//! Files as SQLite sees them. A database with a name is a file of the sandbox. Every other file, such as a journal or
//! the runs of a sort, stays in the session's memory.

mod disk;
mod journal;
mod os;
pub mod patch;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

pub use disk::{Disk, Host, hide_wal_mode};
use libsqlite3_sys as ffi;
use montane_vm::prelude::*;
pub use os::Path;

/// Why an operation on a file failed.
pub enum Fault {
    Code(i32),
    /// With a note for the exception.
    Explained(i32, &'static str),
    Python(PyErr),
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

pub type Outcome<T = ()> = Result<T, Fault>;

/// A database file that one connection has open.
pub struct File {
    path: Path,
    lock: Cell<i32>,
    pub disk: RefCell<Disk>,
    /// It holds changes that SQLite does not know of, which only a `COMMIT` may write.
    pub has_inherited: Cell<bool>,
}

/// The database files that are open in a session. They lock each other out as processes do.
#[derive(Default)]
pub struct Files(RefCell<Vec<Weak<File>>>);

impl Files {
    /// The file, and whether it can only be read.
    pub fn open(&self, vm: &mut Vm, path: Path, flags: i32) -> Outcome<(Rc<File>, bool)> {
        if flags & ffi::SQLITE_OPEN_CREATE == 0 {
            path.open(vm, "r")?;
        }
        let is_read_only = flags & ffi::SQLITE_OPEN_READWRITE == 0
            || match path.open(vm, "a") {
                Ok(()) => false,
                Err(error) if error.is(&exc::OS_ERROR) && path.open(vm, "r").is_ok() => true,
                Err(error) => return Err(error.into()),
            };
        let mut disk = Disk::new(path.clone());
        disk.refresh(&mut Some(vm))?;
        let file =
            Rc::new(File { path, lock: Cell::new(0), disk: RefCell::new(disk), has_inherited: Cell::new(false) });
        self.0.borrow_mut().retain(|file| file.strong_count() > 0);
        self.0.borrow_mut().push(Rc::downgrade(&file));
        Ok((file, is_read_only))
    }

    /// The other connections' handles on the same file, if they hold at least this lock.
    fn rivals(&self, file: &File, lock: i32) -> Vec<Rc<File>> {
        let is_rival =
            |other: &Rc<File>| other.lock.get() >= lock && !std::ptr::eq(&**other, file) && other.path == file.path;
        self.0.borrow().iter().filter_map(Weak::upgrade).filter(is_rival).collect()
    }

    pub fn is_reserved(&self, file: &File) -> bool {
        !self.rivals(file, ffi::SQLITE_LOCK_RESERVED).is_empty()
    }

    pub fn lock(&self, host: Host<'_, '_>, file: &File, lock: i32) -> Outcome {
        if file.lock.get() >= lock {
            return Ok(());
        }
        let disk = &mut *file.disk.borrow_mut();
        // In WAL mode only writers exclude each other.
        let excluded_by = match lock {
            ffi::SQLITE_LOCK_SHARED if disk.is_wal => i32::MAX,
            ffi::SQLITE_LOCK_SHARED => ffi::SQLITE_LOCK_PENDING,
            _ if disk.is_wal || lock == ffi::SQLITE_LOCK_RESERVED => ffi::SQLITE_LOCK_RESERVED,
            _ => ffi::SQLITE_LOCK_SHARED,
        };
        if !self.rivals(file, excluded_by).is_empty() {
            return Err(Fault::Code(ffi::SQLITE_BUSY));
        }
        match (lock, disk.obstacle()) {
            (ffi::SQLITE_LOCK_SHARED, _) if file.has_inherited.get() => {}
            (ffi::SQLITE_LOCK_SHARED, _) => disk.refresh(host)?,
            (_, Some(code)) => return Err(Fault::Code(code)),
            (_, None) => {}
        }
        file.lock.set(lock);
        Ok(())
    }

    pub fn commit(&self, host: Host<'_, '_>, file: &File) -> Outcome {
        let readers = self.rivals(file, ffi::SQLITE_LOCK_SHARED);
        file.has_inherited.set(false);
        file.disk.borrow_mut().commit(host, |originals| {
            readers
                .iter()
                .filter_map(|reader| reader.disk.try_borrow_mut().ok())
                .for_each(|mut disk| disk.keep_snapshot(originals));
        })
    }
}

impl File {
    pub fn lock(&self) -> i32 {
        self.lock.get()
    }

    pub fn unlock(&self, lock: i32) {
        if self.lock.replace(lock.min(self.lock.get())) >= ffi::SQLITE_LOCK_RESERVED {
            self.has_inherited.set(false);
            self.disk.borrow_mut().release();
        }
    }
}
