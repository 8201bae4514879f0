//! SQLite's interface to files, clocks and entropy. It is the only one in the process, so no SQL reaches the host's
//! own.

use std::ffi::{CString, c_char, c_int, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr;
use std::rc::Rc;
use std::sync::OnceLock;

use libsqlite3_sys as ffi;
use montane_types::collapse_path;
use montane_vm::prelude::*;

use super::{Frame, bytes_of, memory};
use crate::datum::Datum;
use crate::errors::NOT_SUPPORTED_ERROR;
use crate::vfs::{Fault, File, Host, Outcome, Path, hide_wal_mode};

/// The name by which a scratch connection opens [`Frame::image`]. No path of the sandbox is like it.
pub(super) const IMAGE: &str = "//image";
const UNIX_EPOCH_IN_JULIAN_MILLISECONDS: i64 = 210_866_760_000_000;
/// Where SQLite reads the bytes that tell it whether its cache is still good.
const CHANGE_COUNTER: (i64, c_int) = (24, 16);

/// A VFS under a name that no program can guess. Each session has its own, as only connections of one VFS share caches.
pub(super) struct Registered(*mut ffi::sqlite3_vfs, pub CString);

impl Registered {
    pub fn new() -> PyResult<Self> {
        static IS_OURS: OnceLock<bool> = OnceLock::new();
        if !IS_OURS.get_or_init(take_over) {
            return Err(error!(
                NOT_SUPPORTED_ERROR,
                "the host program has already started SQLite, so it cannot be confined"
            ));
        }
        Ok(Self::register())
    }

    fn register() -> Self {
        let name = super::c_string(format!("{:x}{:x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1)));
        let vfs = Box::into_raw(Box::new(ffi::sqlite3_vfs {
            iVersion: 2,
            szOsFile: size_of::<Handle>() as c_int,
            mxPathname: 4096,
            zName: name.as_ptr(),
            xOpen: Some(open),
            xDelete: Some(delete),
            xAccess: Some(access),
            xFullPathname: Some(full_path),
            xRandomness: Some(randomness),
            xSleep: Some(sleep),
            xCurrentTimeInt64: Some(current_time),
            // SAFETY: the rest are pointers, which may be null while extensions cannot be loaded.
            ..unsafe { std::mem::zeroed() }
        }));
        // SAFETY: the VFS and its name live until it is unregistered.
        unsafe { ffi::sqlite3_vfs_register(vfs, 0) };
        Self(vfs, name)
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        // SAFETY: each connection keeps its engine, and so this, alive until it is closed.
        unsafe {
            ffi::sqlite3_vfs_unregister(self.0);
            drop(Box::from_raw(self.0));
        }
    }
}

/// Starts SQLite with our allocator and time zone, and without the VFSs that it comes with.
fn take_over() -> bool {
    type LocalTime = unsafe extern "C" fn(*const i64, *mut [c_int; 6]) -> c_int;
    // SAFETY: nothing else has started SQLite, or `install` fails.
    unsafe {
        if !memory::install() || ffi::sqlite3_initialize() != ffi::SQLITE_OK {
            return false;
        }
        while let Some(vfs) = ffi::sqlite3_vfs_find(ptr::null()).as_mut() {
            ffi::sqlite3_vfs_unregister(vfs);
        }
        ffi::sqlite3_test_control(ffi::SQLITE_TESTCTRL_LOCALTIME_FAULT, 2, local_time as LocalTime);
    }
    // The first is the default, which must outlive every session.
    std::mem::forget(Registered::register());
    true
}

enum Contents {
    Disk(Rc<File>),
    Memory(HeapVec<u8>),
    Image,
}

#[repr(C)]
struct Handle {
    base: ffi::sqlite3_file,
    contents: Contents,
}

static METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(sync),
    xFileSize: Some(file_size),
    xLock: Some(lock),
    xUnlock: Some(unlock),
    xCheckReservedLock: Some(is_reserved),
    xFileControl: Some(control),
    xSectorSize: Some(sector_size),
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: None,
    xShmLock: None,
    xShmBarrier: None,
    xShmUnmap: None,
    xFetch: None,
    xUnfetch: None,
};

impl Frame<'_> {
    /// The result code of an operation on a file. An `OSError` becomes `otherwise`, and any other ends the statement.
    fn code_of(&self, outcome: Outcome, otherwise: c_int) -> c_int {
        let (code, explanation) = match outcome {
            Ok(()) => return ffi::SQLITE_OK,
            Err(Fault::Code(code)) => return code,
            Err(Fault::Explained(code, why)) => (code, Some(why.to_owned())),
            Err(Fault::Python(error)) if error.is(&exc::OS_ERROR) => {
                (otherwise, self.attempt(|vm| vm.str(&error.into())).map(|why| why.to_string()))
            }
            Err(Fault::Python(error)) => {
                self.fail(error);
                (otherwise, None)
            }
        };
        self.explanation.replace(explanation);
        code
    }

    /// The file beneath a database of this connection, if it has a path.
    pub(super) fn file_of(&self, schema: &str) -> Option<Rc<File>> {
        let (schema, mut file) = (super::c_string(schema), ptr::null_mut::<Handle>());
        // SAFETY: the control gives the pager's file, which is a `Handle` if it has our methods.
        unsafe {
            ffi::sqlite3_file_control(
                self.raw(),
                schema.as_ptr(),
                ffi::SQLITE_FCNTL_FILE_POINTER,
                (&raw mut file).cast(),
            );
            let is_ours = !file.is_null() && ptr::eq((*file).base.pMethods, &METHODS);
            is_ours.then(|| if let Contents::Disk(file) = &(*file).contents { Some(file.clone()) } else { None })?
        }
    }
}

fn in_frame(otherwise: c_int, action: impl FnOnce(&Frame<'_>, Host<'_, '_>) -> Outcome) -> c_int {
    Frame::current(|frame| frame.code_of(frame.with_host(|host| action(frame, host)), otherwise)).unwrap_or(otherwise)
}

/// # Safety
/// `file` is one that `open` has filled, and that nothing else is using.
unsafe fn on_file(
    file: *mut ffi::sqlite3_file,
    otherwise: c_int,
    action: impl FnOnce(&Frame<'_>, Host<'_, '_>, &mut Contents) -> Outcome,
) -> c_int {
    // SAFETY: as the caller promises.
    in_frame(otherwise, |frame, host| action(frame, host, unsafe { &mut (*file.cast::<Handle>()).contents }))
}

fn charge(host: Host<'_, '_>, bytes: usize) -> Outcome {
    Ok(host.iter_mut().try_for_each(|vm| vm.charge_bytes(bytes))?)
}

// SAFETY (each function below): SQLite passes what the docs of `sqlite3_vfs` and `sqlite3_io_methods` say.

unsafe extern "C" fn open(
    _: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    file: *mut ffi::sqlite3_file,
    flags: c_int,
    flags_out: *mut c_int,
) -> c_int {
    unsafe { (*file).pMethods = ptr::null() };
    in_frame(ffi::SQLITE_CANTOPEN, |frame, host| {
        let (contents, is_read_only) = match unsafe { bytes_of(name) }.filter(|_| flags & ffi::SQLITE_OPEN_MAIN_DB != 0)
        {
            None => (Contents::Memory(HeapVec::new()), false),
            Some(name) if name == IMAGE.as_bytes() => (Contents::Image, true),
            Some(name) => {
                let vm = host.as_deref_mut().ok_or(Fault::Code(ffi::SQLITE_CANTOPEN))?;
                let (file, is_read_only) = frame.engine.files.open(vm, Path(name.to_vec()), flags)?;
                (Contents::Disk(file), is_read_only)
            }
        };
        let flags = if is_read_only { flags & !ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_READONLY } else { flags };
        unsafe {
            file.cast::<Handle>().write(Handle { base: ffi::sqlite3_file { pMethods: &METHODS }, contents });
            flags_out.as_mut().into_iter().for_each(|out| *out = flags);
        }
        Ok(())
    })
}

/// SQLite's own journals are in memory, and go when they are closed.
extern "C" fn delete(_: *mut ffi::sqlite3_vfs, _: *const c_char, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

unsafe extern "C" fn access(_: *mut ffi::sqlite3_vfs, _: *const c_char, _: c_int, exists: *mut c_int) -> c_int {
    unsafe { exists.write(0) };
    ffi::SQLITE_OK
}

unsafe extern "C" fn full_path(_: *mut ffi::sqlite3_vfs, name: *const c_char, room: c_int, out: *mut c_char) -> c_int {
    let name = unsafe { bytes_of(name) }.unwrap_or_default();
    in_frame(ffi::SQLITE_CANTOPEN, |frame, host| {
        let cwd = host.as_deref_mut().filter(|_| !name.starts_with(b"/")).map(|vm| vm.feed_state().cwd.clone());
        let is_image = name == IMAGE.as_bytes() && frame.is_quiet.get();
        let joined = [cwd.as_deref().map_or(&[][..], Str::as_bytes), b"/", name].concat();
        let path = [if is_image { name.to_vec() } else { collapse_path(&joined) }, vec![0]].concat();
        if path.len() > room as usize {
            return Err(Fault::Code(ffi::SQLITE_CANTOPEN));
        }
        unsafe { out.copy_from_nonoverlapping(path.as_ptr().cast(), path.len()) };
        Ok(())
    })
}

/// This seeds the generator that the whole process shares, for names of temporary files and the like.
unsafe extern "C" fn randomness(_: *mut ffi::sqlite3_vfs, count: c_int, out: *mut c_char) -> c_int {
    let state = RandomState::new();
    (0..count as usize).for_each(|at| unsafe { out.add(at).write(state.hash_one(at) as c_char) });
    count
}

/// Nothing else in the session runs while SQLite does, so to wait for a lock would be in vain.
extern "C" fn sleep(_: *mut ffi::sqlite3_vfs, microseconds: c_int) -> c_int {
    microseconds
}

fn call_time(vm: &mut Vm, function: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
    let native = ModuleDef::find("time").map(|time| time.resolve(vm, function)).transpose()?.flatten();
    vm.call(&native.unwrap_or_default(), args)
}

unsafe extern "C" fn current_time(_: *mut ffi::sqlite3_vfs, out: *mut i64) -> c_int {
    let now = |frame: &Frame<'_>| {
        frame.taped_integer(|| {
            let seconds = frame.attempt(|vm| call_time(vm, s!("time"), &[]).and_then(|now| vm.to_f64(&now)));
            seconds.into_iter().for_each(|seconds| frame.engine.last_time.set((seconds * 1000.0) as i64));
            Some(frame.engine.last_time.get())
        })
    };
    let Some(now) = Frame::current(now).flatten() else { return ffi::SQLITE_ERROR };
    unsafe { out.write(now.saturating_add(UNIX_EPOCH_IN_JULIAN_MILLISECONDS)) };
    ffi::SQLITE_OK
}

/// Fills the fields that every `struct tm` starts with, from the second up to the year.
unsafe extern "C" fn local_time(time: *const i64, out: *mut [c_int; 6]) -> c_int {
    let convert = |frame: &Frame<'_>| {
        let ask = |vm: &mut Vm| {
            call_time(vm, s!("localtime"), &[unsafe { time.read() }.into()]).and_then(|fields| vm.collect(&fields))
        };
        let fields = frame.taped(
            |tape| {
                let fields = frame.attempt(ask)?;
                let number = |field: &Value| field.as_small_int().unwrap_or_default() as i16;
                tape.push(Datum::Blob(
                    &fields.iter().take(6).rev().flat_map(|it| number(it).to_le_bytes()).collect::<Vec<_>>(),
                ));
                Some(())
            },
            |datum| {
                if let Datum::Blob(bytes) = datum { <[[u8; 2]; 6]>::try_from(bytes.as_chunks().0).ok() } else { None }
            },
        );
        fields.flatten().map(|fields| fields.map(|field| c_int::from(i16::from_le_bytes(field))))
    };
    let Some([second, minute, hour, day, month, year]) = Frame::current(convert).flatten() else { return 1 };
    unsafe { out.write([second, minute, hour, day, month - 1, year - 1900]) };
    0
}

unsafe extern "C" fn close(file: *mut ffi::sqlite3_file) -> c_int {
    unsafe { file.cast::<Handle>().drop_in_place() };
    ffi::SQLITE_OK
}

fn copy_from(bytes: &[u8], offset: usize, out: &mut [u8]) {
    let rest = bytes.get(offset..).unwrap_or_default();
    let (found, missing) = out.split_at_mut(rest.len().min(out.len()));
    found.copy_from_slice(&rest[..found.len()]);
    missing.fill(0);
}

impl Contents {
    fn len(&self, frame: &Frame<'_>) -> u64 {
        match self {
            Self::Disk(file) => file.disk.borrow().len(),
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Image => frame.image.borrow().len() as u64,
        }
    }
}

unsafe extern "C" fn read(file: *mut ffi::sqlite3_file, out: *mut c_void, len: c_int, offset: i64) -> c_int {
    let out = unsafe {
        out.write_bytes(0, len as usize);
        std::slice::from_raw_parts_mut(out.cast::<u8>(), len as usize)
    };
    let read = |frame: &Frame<'_>, host: Host<'_, '_>, contents: &mut Contents| {
        let available = contents.len(frame).saturating_sub(offset as u64).min(len as u64) as usize;
        match contents {
            Contents::Disk(file) => {
                let disk = &mut *file.disk.borrow_mut();
                disk.read(host, offset as u64, &mut out[..available])?;
                if (offset, len) == CHANGE_COUNTER && std::mem::take(&mut disk.is_reloaded) {
                    out.fill(0xfe);
                }
            }
            Contents::Memory(bytes) => copy_from(bytes, offset as usize, out),
            Contents::Image => {
                copy_from(&frame.image.borrow(), offset as usize, out);
                (offset == 0).then(|| hide_wal_mode(out));
            }
        }
        if available < out.len() { Err(Fault::Code(ffi::SQLITE_IOERR_SHORT_READ)) } else { Ok(()) }
    };
    unsafe { on_file(file, ffi::SQLITE_IOERR_READ, read) }
}

unsafe extern "C" fn write(file: *mut ffi::sqlite3_file, data: *const c_void, len: c_int, offset: i64) -> c_int {
    let data = unsafe { super::slice_of(data.cast(), len) };
    let write = |frame: &Frame<'_>, host: Host<'_, '_>, contents: &mut Contents| match contents {
        Contents::Disk(file) => {
            charge(host, data.len()).and_then(|()| file.disk.borrow_mut().write(host, offset as u64, data))
        }
        Contents::Memory(bytes) => {
            let end = usize::try_from(offset).ok().and_then(|offset| offset.checked_add(data.len()));
            let end = end.ok_or(Fault::Code(ffi::SQLITE_FULL))?;
            let more = end.saturating_sub(bytes.len());
            if end > bytes.capacity() && !frame.has_room_for(more.max(bytes.len() / 2)) {
                return Err(Fault::Code(ffi::SQLITE_IOERR_NOMEM));
            }
            let len = bytes.len() + more;
            bytes.resize(len, 0);
            bytes[end - data.len()..end].copy_from_slice(data);
            Ok(())
        }
        Contents::Image => Err(Fault::Code(ffi::SQLITE_READONLY)),
    };
    unsafe { on_file(file, ffi::SQLITE_IOERR_WRITE, write) }
}

unsafe extern "C" fn truncate(file: *mut ffi::sqlite3_file, len: i64) -> c_int {
    match unsafe { &mut (*file.cast::<Handle>()).contents } {
        Contents::Disk(file) => file.disk.borrow_mut().truncate(len as u64),
        Contents::Memory(bytes) => bytes.truncate(len as usize),
        Contents::Image => {}
    }
    ffi::SQLITE_OK
}

extern "C" fn sync(_: *mut ffi::sqlite3_file, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

unsafe extern "C" fn file_size(file: *mut ffi::sqlite3_file, out: *mut i64) -> c_int {
    let len = Frame::current(|frame| unsafe { out.write((*file.cast::<Handle>()).contents.len(frame) as i64) });
    len.map_or(ffi::SQLITE_IOERR_FSTAT, |()| ffi::SQLITE_OK)
}

unsafe extern "C" fn lock(file: *mut ffi::sqlite3_file, level: c_int) -> c_int {
    let lock = |frame: &Frame<'_>, host: Host<'_, '_>, contents: &mut Contents| {
        let Contents::Disk(file) = contents else { return Ok(()) };
        frame.engine.files.lock(host, file, level)?;
        match host.as_deref_mut() {
            Some(vm) if level == ffi::SQLITE_LOCK_RESERVED && frame.db.outlasts_statement() => {
                file.disk.borrow_mut().make_resident(vm)
            }
            _ => Ok(()),
        }
    };
    unsafe { on_file(file, ffi::SQLITE_IOERR_LOCK, lock) }
}

unsafe extern "C" fn unlock(file: *mut ffi::sqlite3_file, level: c_int) -> c_int {
    if let Contents::Disk(file) = unsafe { &(*file.cast::<Handle>()).contents } {
        file.unlock(level);
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn is_reserved(file: *mut ffi::sqlite3_file, out: *mut c_int) -> c_int {
    let check = |frame: &Frame<'_>, _: Host<'_, '_>, contents: &mut Contents| {
        let is_reserved = matches!(contents, Contents::Disk(file) if frame.engine.files.is_reserved(file));
        unsafe { out.write(is_reserved.into()) };
        Ok(())
    };
    unsafe { on_file(file, ffi::SQLITE_IOERR_CHECKRESERVEDLOCK, check) }
}

unsafe extern "C" fn control(file: *mut ffi::sqlite3_file, operation: c_int, argument: *mut c_void) -> c_int {
    let control = |frame: &Frame<'_>, host: Host<'_, '_>, contents: &mut Contents| match (contents, operation) {
        // The first comes with each commit, and with a rollback that rewrites the file. The second follows a
        // truncation.
        (Contents::Disk(file), ffi::SQLITE_FCNTL_SYNC | ffi::SQLITE_FCNTL_COMMIT_PHASETWO) => {
            let may_write = frame.has_host && (!file.has_inherited.get() || frame.is_committing.get());
            if may_write { frame.engine.files.commit(host, file) } else { Ok(()) }
        }
        (Contents::Disk(file), ffi::SQLITE_FCNTL_PRAGMA) => unsafe {
            journal_mode(frame, host, file, &mut *argument.cast())
        },
        _ => Err(Fault::Code(ffi::SQLITE_NOTFOUND)),
    };
    unsafe { on_file(file, ffi::SQLITE_IOERR_WRITE, control) }
}

/// WAL mode needs shared memory, so SQLite stays in rollback mode and the file behaves as if it were in it.
unsafe fn journal_mode(frame: &Frame<'_>, host: Host<'_, '_>, file: &File, words: &mut [*mut c_char; 3]) -> Outcome {
    let (name, value) = unsafe { (bytes_of(words[1]).unwrap_or_default(), bytes_of(words[2])) };
    if name.eq_ignore_ascii_case(b"journal_mode") {
        let disk = &mut *file.disk.borrow_mut();
        let is_free = file.lock() == 0 && frame.db.is_autocommit() && !frame.is_quiet.get();
        if let Some(value) = value.filter(|_| is_free) {
            disk.set_wal(host, value.eq_ignore_ascii_case(b"wal"))?;
        }
        if disk.is_wal {
            words[0] = unsafe { ffi::sqlite3_mprintf(c"wal".as_ptr()) };
            return Ok(());
        }
    }
    Err(Fault::Code(ffi::SQLITE_NOTFOUND))
}

extern "C" fn sector_size(_: *mut ffi::sqlite3_file) -> c_int {
    512
}

extern "C" fn characteristics(_: *mut ffi::sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_POWERSAFE_OVERWRITE | ffi::SQLITE_IOCAP_SAFE_APPEND
}
