//! Turning a connection into plain data, for a dump. It is closed meanwhile, and thaws when it is next used.

use std::ptr;
use std::rc::Rc;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;
use serde_bytes::ByteBuf;

use super::database::OPTIONS;
use super::transaction::Undo;
use super::{Database, Frame, bytes_of, c_string, quoted, string_of};
use crate::errors::{self, OPERATIONAL_ERROR};
use crate::vfs::patch::Patch;
use crate::vfs::{Fault, File};

/// The settings of a connection that a pragma can change and read back, and those of each of its databases.
const PRAGMAS: &str = "analysis_limit automatic_index busy_timeout cell_size_check count_changes defer_foreign_keys \
    full_column_names ignore_check_constraints query_only read_uncommitted recursive_triggers reverse_unordered_selects \
    short_column_names temp_store wal_autocheckpoint";
const SCHEMA_PRAGMAS: &str = "page_size auto_vacuum cache_size journal_mode journal_size_limit locking_mode max_page_count \
    secure_delete synchronous";
const LIMITS: std::ops::RangeInclusive<i32> = ffi::SQLITE_LIMIT_LENGTH..=ffi::SQLITE_LIMIT_TRIGGER_DEPTH;

#[derive(State)]
#[state(name = "sqlite3.Contents")]
pub(super) enum Contents {
    Memory(#[state(serde)] ByteBuf),
    File {
        #[state(serde)]
        path: ByteBuf,
        is_read_only: bool,
        /// The file's header, and what the transaction has changed, if it has begun to write.
        changes: Option<(Vec<u8>, Patch)>,
    },
}

/// `main`, `temp` or an attached database.
#[derive(State)]
#[state(name = "sqlite3.Schema")]
pub(super) struct Schema {
    pub name: String,
    pub contents: Contents,
    pub pragmas: Vec<(String, String)>,
}

#[derive(Default, State)]
#[state(name = "sqlite3.Frozen")]
pub(super) struct Frozen {
    pub schemas: Vec<Schema>,
    pub pragmas: Vec<(String, String)>,
    pub options: Vec<(i32, bool)>,
    pub limits: Vec<(i32, i32)>,
    pub last_rowid: i64,
    pub holds_locks: bool,
    /// Why its contents are lost, if they are.
    pub loss: Option<String>,
    #[state(charge = Self::bytes)]
    pub memory: Charge,
}

impl Frozen {
    pub fn bytes(&self) -> usize {
        let bytes = |schema: &Schema| match &schema.contents {
            Contents::Memory(image) => image.len(),
            Contents::File { changes, .. } => changes.as_ref().map_or(0, |(_, patch)| patch.bytes()),
        };
        self.schemas.iter().map(bytes).sum()
    }
}

/// A database of an open connection.
struct Attached {
    name: String,
    file: Option<Rc<File>>,
    is_written: bool,
}

impl Attached {
    fn is_resident(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.disk.borrow().is_resident())
    }
}

impl Database {
    /// Gives the reason if it cannot be done now.
    pub fn freeze(self: &Rc<Self>) -> Option<&'static str> {
        if self.is_running() {
            return Some("an SQLite statement is running");
        }
        if self.raw.get().is_null() {
            return None;
        }
        self.enter_without_host(|frame| {
            let obstacle = frame.obstacle().or_else(|| frame.prepare_runs());
            let frozen =
                || frame.freeze(&Undo::default()).err().map(|_| "an SQLite database is damaged, or cannot be read");
            let refusal = obstacle.or_else(frozen);
            frame.abandon_lost_runs();
            refusal
        })
    }
}

impl Frame<'_> {
    fn attached(&self) -> Vec<Attached> {
        // SAFETY: the connection is open, and each name is copied at once.
        let names = (0..).map_while(|index| unsafe { string_of(ffi::sqlite3_db_name(self.raw(), index)) });
        let describe = |name: String| {
            let state = unsafe { ffi::sqlite3_txn_state(self.raw(), c_string(&name).as_ptr()) };
            Attached { file: self.file_of(&name), is_written: state == ffi::SQLITE_TXN_WRITE, name }
        };
        names.map(describe).collect()
    }

    fn obstacle(&self) -> Option<&'static str> {
        let (attached, mut violations) = (self.attached(), [0; 2]);
        // SAFETY: the connection is open, and both pointers are to ints.
        unsafe {
            ffi::sqlite3_db_status(
                self.raw(),
                ffi::SQLITE_DBSTATUS_DEFERRED_FKS,
                &mut violations[0],
                &mut violations[1],
                0,
            )
        };
        let writes_file = attached.iter().any(|it| it.is_written && it.file.is_some());
        if violations[0] > 0 {
            Some("an SQLite transaction violates a deferred foreign key: resolve that or roll back first")
        } else if attached.iter().any(|it| it.is_written && !it.is_resident()) {
            Some("an SQLite transaction is writing to a file that is too large to hold in memory: commit first")
        } else if self.db.is_autocommit() && writes_file {
            Some("an SQLite blob in a file is open for writing: close it first")
        } else if self.db.shares_cache.get() && (!self.db.is_autocommit() || self.db.shared_name.borrow().is_none()) {
            Some("an SQLite database with cache=shared is attached or in a transaction: close it first")
        } else {
            None
        }
    }

    fn prepare_runs(&self) -> Option<&'static str> {
        let (runs, are_resident) = (self.db.runs.borrow().clone(), self.attached().iter().all(Attached::is_resident));
        // Those that can be run again may lose their statements, so they go last.
        let (repeatable, rest): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.is_repeatable(self));
        let are_ready = rest.into_iter().chain(repeatable).all(|run| run.prepare_to_freeze(self, are_resident));
        (!are_ready)
            .then_some("an SQLite cursor is reading rows that have since been written to: fetch them or close it first")
    }

    fn abandon_lost_runs(&self) {
        let runs = self.db.runs.borrow().clone();
        runs.iter().filter(|run| !self.raw().is_null() && run.has_lost_statement()).for_each(|run| run.abandon(self));
    }

    /// Undoes what a dump had made permanent, after SQLite has rolled back the rest.
    pub(super) fn complete_rollback(&self, undo: &Undo) -> PyResult<()> {
        self.quietly(|| {
            let runs = self.db.runs.borrow().clone();
            runs.iter().filter(|run| !run.prepare_to_freeze(self, true)).for_each(|run| run.abandon(self));
            self.without_host(|frame| frame.freeze(undo).inspect_err(|error| frame.lose(error)))
        })
    }

    /// The bytes of a database, with what the transaction has changed.
    pub fn serialize<T>(&self, schema: &str, take: impl FnOnce(&[u8]) -> PyResult<T>) -> PyResult<T> {
        let mut len = -1;
        // SAFETY: the connection is open, and the bytes are freed after their last use.
        unsafe {
            let bytes = self.quietly(|| ffi::sqlite3_serialize(self.raw(), c_string(schema).as_ptr(), &mut len, 0));
            let image = match (bytes.is_null(), len) {
                (false, _) => take(std::slice::from_raw_parts(bytes, len as usize)),
                (true, 0) => take(&[]),
                (true, ..0) if schema == "temp" && ffi::sqlite3_db_filename(self.raw(), c"temp".as_ptr()).is_null() => {
                    take(&[])
                }
                (true, _) => Err(self.failure_or(|| error!(OPERATIONAL_ERROR, "unable to serialize '{schema}'"))),
            };
            ffi::sqlite3_free(bytes.cast());
            image
        }
    }

    fn image(&self, schema: &str, undo: &Undo) -> PyResult<Vec<u8>> {
        let mut image = self.serialize(schema, |image| Ok(image.to_vec()))?;
        undo.apply(schema, &mut image);
        Ok(image)
    }

    fn pragmas(&self, prefix: &str, names: &str) -> Vec<(String, String)> {
        // Those that read a file which is not at hand fail, and the file itself holds them or they hardly matter.
        let read = |name: &str| Some((name.to_owned(), self.query(&format!("PRAGMA {prefix}{name}"), &[]).ok()??));
        names.split_whitespace().filter_map(read).collect()
    }

    /// `undo` is applied to the databases as SQLite has them.
    pub(super) fn freeze(&self, undo: &Undo) -> PyResult<()> {
        let limits: Vec<_> = LIMITS.map(|limit| Ok((limit, self.limit(limit, i32::MAX)?))).collect::<PyResult<_>>()?;
        let captured = self.capture(undo);
        let restore = || limits.iter().for_each(|&(category, limit)| drop(self.limit(category, limit)));
        let (mut frozen, images) = captured.inspect_err(|_| restore())?;
        frozen.limits = limits;
        self.db.earlier_changes.set((self.db.total_changes(), Some(self.changes())));
        self.db.runs.borrow().iter().for_each(|run| run.drop_statement());
        self.unwind(&images).inspect_err(|error| self.lose(error))?;
        for (schema, image) in frozen.schemas.iter_mut().zip(images) {
            if let (Contents::Memory(contents), Some(image)) = (&mut schema.contents, image.bytes) {
                *contents = image.into();
            }
        }
        self.close_handle();
        frozen.memory.resize(frozen.bytes());
        if frozen.holds_locks {
            self.engine.lock_holders.borrow_mut().push(Rc::downgrade(self.db));
        }
        self.db.frozen.replace(Some(frozen));
        Ok(())
    }

    /// All that can be learnt without disturbing the connection.
    fn capture(&self, undo: &Undo) -> PyResult<(Frozen, Vec<Image>)> {
        self.db.blobs.borrow().iter().try_for_each(|blob| blob.release_handle(self))?;
        if !self.db.is_autocommit() {
            // This has virtual tables write what they hold in memory.
            self.query("SAVEPOINT flush", &[]).and_then(|_| self.query("RELEASE flush", &[]))?;
        }
        let (attached, mut frozen, mut images) = (self.attached(), Frozen::default(), Vec::new());
        frozen.holds_locks = attached.iter().any(|it| it.file.as_ref().is_some_and(|file| file.lock() > 0));
        frozen.last_rowid = self.last_insert_rowid();
        frozen.options = OPTIONS.map(|option| Ok((option, self.configure(option, None)?))).collect::<PyResult<_>>()?;
        frozen.pragmas = self.pragmas("", PRAGMAS);
        for Attached { name, file, is_written } in attached {
            let bytes = (file.is_none() || is_written).then(|| self.image(&name, undo)).transpose()?;
            let contents = file
                .map_or(Ok(Contents::Memory(ByteBuf::new())), |file| self.describe(&name, &file, bytes.as_deref()))?;
            let is_unused = name == "temp" && bytes.as_ref().is_none_or(Vec::is_empty);
            let pragmas = if is_unused { Vec::new() } else { self.pragmas(&(quoted(&name) + "."), SCHEMA_PRAGMAS) };
            images.push(Image { schema: name.clone(), is_file: matches!(contents, Contents::File { .. }), bytes });
            frozen.schemas.push(Schema { name, contents, pragmas });
        }
        Ok((frozen, images))
    }

    fn describe(&self, schema: &str, file: &File, image: Option<&[u8]>) -> PyResult<Contents> {
        let (name, disk) = (c_string(schema), &mut *file.disk.borrow_mut());
        let changes = image.map(|image| Ok((disk.header.clone(), Patch::between(&disk.committed_image()?, image))));
        let changes = changes.transpose().map_err(|_: Fault| errors::of_code(ffi::SQLITE_IOERR, "disk I/O error"))?;
        // SAFETY: the connection is open, and the path is copied at once.
        unsafe {
            let path =
                bytes_of(ffi::sqlite3_db_filename(self.raw(), name.as_ptr())).unwrap_or_default().to_vec().into();
            Ok(Contents::File { path, is_read_only: ffi::sqlite3_db_readonly(self.raw(), name.as_ptr()) == 1, changes })
        }
    }

    /// Rolls back level by level, and notes how the start of each differs from `images`.
    fn unwind(&self, images: &[Image]) -> PyResult<()> {
        let count = self.db.transaction.borrow().levels.len();
        for at in (0..count).rev() {
            let (name, old) = {
                let level = &mut self.db.transaction.borrow_mut().levels[at];
                (quoted(&level.name), std::mem::take(&mut level.undo))
            };
            self.query(&if at == 0 { "ROLLBACK".to_owned() } else { format!("ROLLBACK TO {name}") }, &[])?;
            let patches = images.iter().filter_map(|image| self.patch_back(image, &old, at == 0).transpose());
            let undo = Undo(patches.collect::<PyResult<_>>()?);
            if at > 1 {
                self.query(&format!("RELEASE {name}"), &[])?;
            }
            let level = &mut self.db.transaction.borrow_mut().levels[at];
            level.undo = undo;
            level.memory.resize(level.bytes());
        }
        Ok(())
    }

    /// What turns `latest` into the start of the level that SQLite has just rolled back to, if they differ.
    fn patch_back(&self, latest: &Image, undo: &Undo, is_outermost: bool) -> PyResult<Option<(String, Patch)>> {
        let Some(bytes) = &latest.bytes else { return Ok(None) };
        if latest.is_file && is_outermost {
            // The file itself is as it should be, but SQLite's cache of it is not, so it has to be opened again.
            return Ok(Some((latest.schema.clone(), Patch::default())));
        }
        let start = self.image(&latest.schema, undo)?;
        Ok((start != *bytes).then(|| (latest.schema.clone(), Patch::between(bytes, &start))))
    }

    /// Makes every later use fail, when the state can no longer be trusted.
    fn lose(&self, error: &PyErr) {
        self.close();
        self.db.frozen.replace(Some(Frozen { loss: Some(errors::message_of(error)), ..Frozen::default() }));
    }

    /// Puts a database in memory, with these bytes, in the place of `schema`.
    pub fn deserialize(&self, schema: &str, image: &[u8]) -> PyResult<()> {
        if !self.db.is_autocommit() || !self.db.runs.borrow().is_empty() || self.db.depth.get() > 1 {
            return Err(errors::of_code(ffi::SQLITE_BUSY, "database is locked"));
        }
        let position = self.attached().iter().position(|it| it.name.eq_ignore_ascii_case(schema) && it.name != "temp");
        let position =
            position.ok_or_else(|| errors::of_code(ffi::SQLITE_ERROR, &format!("unknown database {schema}")))?;
        reserve(image.len())?;
        let mut image = image.to_vec();
        self.with_image(&mut image, |source| {
            // SAFETY: the handle is open.
            let code = unsafe {
                ffi::sqlite3_exec(source, c"PRAGMA schema_version".as_ptr(), None, ptr::null_mut(), ptr::null_mut())
            };
            if code == ffi::SQLITE_OK { Ok(()) } else { Err(self.error_of(source, code)) }
        })?;
        self.without_host(|frame| frame.freeze(&Undo::default()))?;
        if let Some(schema) = self.db.frozen.borrow_mut().as_mut().and_then(|frozen| frozen.schemas.get_mut(position)) {
            (schema.contents, schema.pragmas) = (Contents::Memory(image.into()), Vec::new());
        }
        self.db.shared_name.borrow_mut().take_if(|_| position == 0).inspect(|_| self.db.shares_cache.set(false));
        self.thaw()
    }
}

/// The bytes of a database that is in memory or is being written.
struct Image {
    schema: String,
    is_file: bool,
    bytes: Option<Vec<u8>>,
}
