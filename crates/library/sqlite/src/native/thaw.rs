//! Opening a frozen connection again.

use std::rc::Weak;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::freeze::{Contents, Frozen, Schema};
use super::vfs::IMAGE;
use super::{Engine, Frame, quoted};
use crate::datum::Datum;
use crate::errors::{self, OPERATIONAL_ERROR};

/// These would hinder the rest, or be reset by it.
const LATE_PRAGMAS: [&str; 3] = ["query_only", "defer_foreign_keys", "max_page_count"];

impl Engine {
    /// A connection that fails to thaw says so when it is itself used.
    #[inline]
    pub(super) fn thaw_lock_holders(&self, vm: &mut Vm) -> PyResult<()> {
        if self.lock_holders.borrow().is_empty() || self.depth.get() > 0 {
            return Ok(());
        }
        for db in self.lock_holders.take().iter().filter_map(Weak::upgrade) {
            match db.enter_as_it_is(vm, None, |frame| frame.require_open()) {
                Err(error) if !error.is(&errors::ERROR) => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Frame<'_> {
    /// If it fails, the connection stays frozen.
    pub(super) fn thaw(&self) -> PyResult<()> {
        if let Some(loss) = self.db.frozen.borrow().as_ref().and_then(|frozen| frozen.loss.as_ref()) {
            return Err(error!(OPERATIONAL_ERROR, "the connection's state was lost in a dump: {loss}"));
        }
        self.with_vm(|vm| self.engine.start(vm))?;
        let mut frozen = self.db.frozen.take().ok_or_else(errors::closed)?;
        frozen.memory.resize(0);
        let blobs = self.db.blobs.take();
        let thawed = self.quietly(|| self.restore(&mut frozen));
        if thawed.is_err() {
            self.without_host(|frame| frame.close_handle());
            frozen.memory.resize(frozen.bytes());
            self.db.frozen.replace(Some(frozen));
        }
        self.db.blobs.replace(blobs);
        thawed
    }

    fn restore(&self, frozen: &mut Frozen) -> PyResult<()> {
        let main = frozen.schemas.first().ok_or_else(errors::closed)?;
        let shared_name = self.db.shared_name.borrow().clone().filter(|_| matches!(main.contents, Contents::Memory(_)));
        let name = shared_name.map_or_else(|| main.contents.uri(), String::into_bytes);
        self.open_with(&name, ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE)?;
        let definitions = self.db.definitions.borrow().clone();
        definitions.iter().enumerate().try_for_each(|(index, definition)| self.register(index, definition))?;
        self.set_pragmas("", &frozen.pragmas, false)?;
        frozen.schemas.iter_mut().enumerate().try_for_each(|(index, schema)| self.restore_schema(index, schema))?;
        let like = self.db.like_pragma.borrow().clone();
        like.iter().try_for_each(|value| self.set_pragma("", "case_sensitive_like", value))?;
        // Inside the transaction a pragma would take a lock on a file, and keep it from others until the end.
        let is_untouched = |schema: &&Schema| matches!(schema.contents, Contents::File { changes: None, .. });
        let set_late = |schema: &Schema| self.set_pragmas(&(quoted(&schema.name) + "."), &schema.pragmas, true);
        frozen.schemas.iter().filter(is_untouched).try_for_each(set_late)?;
        self.restore_transaction(&frozen.schemas)?;
        self.set_pragmas("", &frozen.pragmas, true)?;
        frozen.schemas.iter().filter(|schema| !is_untouched(schema)).try_for_each(set_late)?;
        frozen.options.iter().try_for_each(|&(option, value)| self.configure(option, Some(value)).map(drop))?;
        // SAFETY: the connection is open.
        unsafe { ffi::sqlite3_set_last_insert_rowid(self.raw(), frozen.last_rowid) };
        let runs = self.db.runs.borrow().clone();
        runs.iter().try_for_each(|run| run.replay(self))?;
        frozen.limits.iter().try_for_each(|&(category, limit)| self.limit(category, limit).map(drop))
    }

    fn set_pragma(&self, prefix: &str, name: &str, value: &str) -> PyResult<()> {
        match self.query(&format!("PRAGMA {prefix}{} = '{}'", quoted(name), value.replace('\'', "''")), &[]) {
            // What a damaged or locked file refuses, it refused before.
            Err(error) if error.is(&errors::ERROR) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    fn set_pragmas(&self, prefix: &str, pragmas: &[(String, String)], late: bool) -> PyResult<()> {
        let mut due = pragmas.iter().filter(|(name, value)| LATE_PRAGMAS.contains(&&**name) == late && value != "wal");
        due.try_for_each(|(name, value)| self.set_pragma(prefix, name, value))
    }

    fn restore_schema(&self, index: usize, Schema { name, contents, pragmas }: &mut Schema) -> PyResult<()> {
        if index > 1 {
            self.query("ATTACH ? AS ?", &[Datum::Text(&contents.uri()), Datum::Text(name.as_bytes())])?;
        }
        // A file keeps this one itself, and setting it would write.
        pragmas.retain(|(pragma, _)| pragma != "auto_vacuum" || matches!(contents, Contents::Memory(_)));
        let prefix = quoted(name) + ".";
        match contents {
            Contents::Memory(image) if !image.is_empty() => {
                let page_size = image.get(16..18).map_or(0, |size| u32::from(size[0]) << 8 | u32::from(size[1]) << 16);
                self.set_pragma(&prefix, "page_size", &page_size.to_string())?;
                self.with_image(image, |source| self.copy_from((source, "main"), name, -1, |_, _, _| Ok(())))?;
                // The copy is no change as far as a query is concerned.
                self.db.writes.set(self.db.writes.get().wrapping_sub(1));
            }
            _ => {}
        }
        self.set_pragmas(&prefix, pragmas, false)
    }

    /// Lends `image` to a scratch connection.
    pub(super) fn with_image(
        &self,
        image: &mut Vec<u8>,
        action: impl FnOnce(*mut ffi::sqlite3) -> PyResult<()>,
    ) -> PyResult<()> {
        self.image.replace(std::mem::take(image));
        let outcome = self.quietly(|| {
            let source = self.open_handle(IMAGE.as_bytes(), ffi::SQLITE_OPEN_READONLY)?;
            let outcome = action(source);
            // SAFETY: the handle is ours, and has no statements.
            unsafe { ffi::sqlite3_close(source) };
            outcome
        });
        *image = self.image.take();
        outcome
    }

    fn restore_transaction(&self, schemas: &[Schema]) -> PyResult<()> {
        let statements: Vec<_> = {
            let transaction = self.db.transaction.borrow();
            let begin = transaction.levels.first().filter(|_| !transaction.is_implicit).map(|_| "BEGIN".to_owned());
            let savepoints =
                transaction.levels.iter().skip(1).map(|level| format!("SAVEPOINT {}", quoted(&level.name)));
            begin.into_iter().chain(savepoints).collect()
        };
        statements.iter().try_for_each(|sql| self.query(sql, &[]).map(drop))?;
        schemas.iter().try_for_each(|schema| self.restore_changes(schema))
    }

    fn restore_changes(&self, schema: &Schema) -> PyResult<()> {
        let Contents::File { changes: Some((header, changes)), .. } = &schema.contents else { return Ok(()) };
        let file =
            self.file_of(&schema.name).filter(|file| file.disk.borrow().header == *header && !self.db.is_autocommit());
        let file = file.ok_or_else(|| {
            error!(
                OPERATIONAL_ERROR,
                "the database file has changed since this transaction was dumped: close the connection"
            )
        })?;
        file.disk.borrow_mut().inherit(changes.clone());
        file.has_inherited.set(true);
        // A write that changes nothing takes the lock, and makes SQLite commit this file.
        let pragma = format!("PRAGMA {}.user_version", quoted(&schema.name));
        let version = self.query(&pragma, &[])?.unwrap_or_default();
        self.query(&format!("{pragma} = {version}"), &[]).map(drop)
    }
}

impl Contents {
    fn uri(&self) -> Vec<u8> {
        let Self::File { path, is_read_only, .. } = self else { return b":memory:".to_vec() };
        let escaped: String = path.iter().map(|byte| format!("%{byte:02x}")).collect();
        format!("file:{escaped}?mode={}", if *is_read_only { "ro" } else { "rw" }).into_bytes()
    }
}
