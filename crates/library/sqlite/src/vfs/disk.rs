//! One connection's view of a database file: a cache of what is on disk, beneath the changes that it has not committed.
//!
//! Nothing reaches the disk before a commit, so rolling back needs no host. A commit goes through a rollback journal in
//! SQLite's own format, so that one which is cut short is undone by whoever opens the file next.

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;
use rustc_hash::FxHashMap;

use super::journal::{Pages, read_journal, read_log, write_journal};
use super::os::Path;
use super::patch::{BLOCK, Block, Patch, pieces};
use super::{Fault, Outcome};

const HEADER_BYTES: usize = 100;
/// The bytes of the header that are 2 in WAL mode and otherwise 1. SQLite is always shown 1.
const FORMAT_BYTES: std::ops::Range<usize> = 18..20;
const LEAST_READ_BLOCKS: u64 = 4;
/// The most that one OS call reads or writes.
const MOST_BLOCKS: u64 = 256;

/// Why the file is not what lies on disk.
#[derive(Clone, Copy, PartialEq)]
enum Cover {
    /// A commit was cut short, and these are the pages from before it.
    Journal,
    /// Another program has committed to a write-ahead log.
    Log,
    /// Another connection has committed in WAL mode since this one began to read.
    Snapshot,
}

/// The VM, or `None` where the host cannot be asked: in a dump or a `Drop`.
pub type Host<'a, 'b> = &'a mut Option<&'b mut Vm>;

fn vm<'a>(host: Host<'a, '_>) -> Outcome<&'a mut Vm> {
    host.as_deref_mut().ok_or(Fault::Code(ffi::SQLITE_IOERR))
}

#[derive(Default)]
pub struct Disk {
    pub path: Path,
    pub is_wal: bool,
    /// A handler's file, which is read and written whole.
    is_whole: bool,
    /// The start of the file when it was last looked at, which every commit changes.
    pub header: Vec<u8>,
    /// In WAL mode a commit need not change the header: the sizes and times of the file and the log.
    stats: [(u64, f64); 2],
    /// The [`Vm::file_epoch`] at which the cache was last known to be good.
    checked_at: Option<u64>,
    /// The cache has been emptied, and SQLite's own must be too.
    pub is_reloaded: bool,
    disk_len: u64,
    cache: FxHashMap<u64, Block>,
    /// The block after the last read from disk, and how many that read.
    read_ahead: (u64, u64),
    cover: Option<(Cover, Patch)>,
    changes: Option<Patch>,
    memory: Charge,
}

/// A file up to this size is kept in memory while it is written, and the cache holds twice as much.
fn resident_bytes(vm: &Vm) -> u64 {
    vm.config().limits.max_memory.map_or(u64::MAX, |limit| limit / 8).min(16 << 20)
}

impl Disk {
    pub fn new(path: Path) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.changes.as_ref().map_or(self.committed_len(), |changes| changes.len)
    }

    fn committed_len(&self) -> u64 {
        self.cover.as_ref().map_or(self.disk_len, |(_, cover)| cover.len)
    }

    fn recount(&self) {
        let patches = self.changes.iter().chain(self.cover.iter().map(|(_, cover)| cover));
        self.memory.resize(self.cache.len() * BLOCK + patches.map(Patch::bytes).sum::<usize>());
    }

    /// Drops the cache if the file may have changed. It asks only if something has happened that could change one.
    pub fn refresh(&mut self, host: Host<'_, '_>) -> Outcome {
        let Some(vm) = host.as_deref_mut().filter(|vm| Some(vm.file_epoch()) != self.checked_at) else {
            return Ok(());
        };
        match self.reload(vm) {
            // As with an open file that is unlinked, what is in memory can still be read.
            Err(Fault::Python(error)) if error.is(&exc::FILE_NOT_FOUND_ERROR) && self.checked_at.is_some() => {}
            outcome => outcome?,
        }
        self.checked_at = Some(vm.file_epoch());
        Ok(())
    }

    /// The header that is on disk, and a handler's whole file.
    fn read_header(&self, vm: &mut Vm) -> PyResult<(Vec<u8>, Option<Ref<Bytes>>)> {
        if let Some(header) = self.path.read_range(vm, 0, HEADER_BYTES)? {
            return Ok((header.to_vec(), None));
        }
        self.path.read(vm).map(|whole| (whole[..whole.len().min(HEADER_BYTES)].to_vec(), Some(whole)))
    }

    fn reload(&mut self, vm: &mut Vm) -> Outcome {
        let (header, whole) = self.read_header(vm)?;
        let (is_wal, log) = (header.get(FORMAT_BYTES.start) == Some(&2), self.path.with_suffix("-wal"));
        let mut stats = [(0, 0.0); 2];
        if is_wal && whole.is_none() {
            stats = [self.path.stat(vm)?, if log.exists(vm)? { log.stat(vm)? } else { (0, 0.0) }];
        }
        let is_covered_by_log = self.cover.as_ref().is_none_or(|(why, _)| *why == Cover::Log);
        if self.checked_at.is_some() && header == self.header && stats == self.stats && is_covered_by_log {
            return Ok(());
        }
        let is_wal = is_wal || header.is_empty() && self.is_wal;
        *self = Self {
            is_wal,
            header,
            stats,
            is_reloaded: true,
            is_whole: whole.is_some(),
            ..Self::new(self.path.clone())
        };
        self.disk_len = match &whole {
            Some(whole) => whole.len() as u64,
            None => self.path.stat(vm)?.0,
        };
        whole.iter().try_for_each(|whole| self.remember(0, whole))?;
        let journal = self.path.with_suffix("-journal");
        if stats[1].0 > 0 {
            let log = log.read(vm)?;
            self.cover_with(vm, Cover::Log, read_log(&log))
        } else if self.disk_len > 0 && journal.exists(vm)? {
            let journal = journal.read(vm)?;
            self.cover_with(vm, Cover::Journal, read_journal(&journal))
        } else {
            Ok(())
        }
    }

    fn cover_with(&mut self, vm: &mut Vm, why: Cover, found: Option<Pages<'_>>) -> Outcome {
        let Some(Pages { pages, len }) = found else { return Ok(()) };
        let written = pages.into_iter().try_for_each(|(offset, page)| self.write(&mut Some(vm), offset, page));
        let blocks = self.changes.take().unwrap_or_default().blocks;
        written.map(|()| self.cover = Some((why, Patch { len, blocks })))
    }

    fn remember(&mut self, first: u64, bytes: &[u8]) -> PyResult<()> {
        reserve(bytes.len())?;
        self.cache.extend((first..).zip(bytes.chunks(BLOCK).map(Block::of)));
        self.recount();
        Ok(())
    }

    fn fetch(&mut self, vm: &mut Vm, first: u64, count: u64) -> Outcome {
        if (self.cache.len() * BLOCK) as u64 > 2 * resident_bytes(vm) {
            self.cache.clear();
        }
        let bytes = self.path.read_range(vm, first * BLOCK as u64, count as usize * BLOCK)?;
        self.read_ahead = (first + count, count);
        Ok(self.remember(first, &bytes.ok_or(Fault::Code(ffi::SQLITE_IOERR_READ))?)?)
    }

    /// A block as the last commit left it.
    fn committed(&mut self, host: Host<'_, '_>, index: u64) -> Outcome<&[u8]> {
        let is_covered = self.cover.as_ref().is_some_and(|(_, cover)| cover.blocks.contains_key(&index));
        if !is_covered && index < self.disk_len.div_ceil(BLOCK as u64) && !self.cache.contains_key(&index) {
            let (next, count) = self.read_ahead;
            let count = if index == next { 2 * count } else { 0 };
            self.fetch(vm(host)?, index, count.clamp(LEAST_READ_BLOCKS, MOST_BLOCKS))?;
        }
        let covered = self.cover.as_ref().and_then(|(_, cover)| cover.blocks.get(&index));
        Ok(covered.or_else(|| self.cache.get(&index)).map_or(&[0; BLOCK], |block| &block.0[..]))
    }

    /// Whether it can be read without the host.
    pub fn is_resident(&self) -> bool {
        self.cache.len() as u64 >= self.disk_len.div_ceil(BLOCK as u64)
    }

    /// Reads all of a file that is small enough, so that a dump can do without the host.
    pub fn make_resident(&mut self, vm: &mut Vm) -> Outcome {
        if !self.is_resident() && self.disk_len <= resident_bytes(vm) {
            let blocks = self.disk_len.div_ceil(BLOCK as u64);
            (0..blocks).step_by(MOST_BLOCKS as usize).try_for_each(|first| self.fetch(vm, first, MOST_BLOCKS))?;
        }
        Ok(())
    }

    fn read_as_stored(&mut self, host: Host<'_, '_>, offset: u64, mut out: &mut [u8]) -> Outcome {
        for (index, range) in pieces(offset, out.len()) {
            let piece = out.split_off_mut(..range.len()).unwrap_or_default();
            match self.changes.as_ref().and_then(|changes| changes.blocks.get(&index)) {
                Some(block) => piece.copy_from_slice(&block.0[range]),
                None => piece.copy_from_slice(&self.committed(host, index)?[range]),
            }
        }
        Ok(())
    }

    pub fn read(&mut self, host: Host<'_, '_>, offset: u64, out: &mut [u8]) -> Outcome {
        self.read_as_stored(host, offset, out)?;
        if offset == 0 {
            hide_wal_mode(out);
        }
        Ok(())
    }

    /// The whole file as the last commit left it, which must be resident.
    pub fn committed_image(&mut self) -> Outcome<Vec<u8>> {
        let (changes, mut image) = (self.changes.take(), vec![0; self.committed_len() as usize]);
        let read = self.read(&mut None, 0, &mut image);
        self.changes = changes;
        read.map(|()| image)
    }

    fn changes_mut(&mut self) -> &mut Patch {
        let len = self.committed_len();
        self.changes.get_or_insert_with(|| Patch { len, ..Patch::default() })
    }

    pub fn write(&mut self, host: Host<'_, '_>, offset: u64, mut data: &[u8]) -> Outcome {
        let end = offset + data.len() as u64;
        for (index, range) in pieces(offset, data.len()) {
            if !self.changes_mut().blocks.contains_key(&index) {
                let block = Block::of(if range.len() < BLOCK { self.committed(host, index)? } else { &[] });
                self.changes_mut().blocks.insert(index, block);
            }
            let block = self.changes_mut().blocks.entry(index).or_default();
            block.0[range.clone()].copy_from_slice(data.split_off(..range.len()).unwrap_or_default());
        }
        self.changes_mut().len = self.len().max(end);
        self.recount();
        Ok(())
    }

    pub fn truncate(&mut self, len: u64) {
        let changes = self.changes_mut();
        changes.blocks.split_off(&len.div_ceil(BLOCK as u64));
        changes.len = len;
    }

    /// Takes up the changes of a transaction that a dump has interrupted.
    pub fn inherit(&mut self, changes: Patch) {
        self.changes = Some(changes).filter(|changes| changes.fits(self.committed_len()));
        self.is_reloaded = true;
        self.recount();
    }

    /// Ends a transaction: what it has not committed is dropped.
    pub fn release(&mut self) {
        if self.changes.take().is_some() {
            self.is_reloaded = true;
            self.recount();
        }
    }

    /// Why it cannot be written now.
    pub fn obstacle(&self) -> Option<i32> {
        match self.cover.as_ref()?.0 {
            Cover::Journal => None,
            Cover::Log => Some(ffi::SQLITE_BUSY),
            Cover::Snapshot => Some(ffi::SQLITE_BUSY_SNAPSHOT),
        }
    }

    /// Goes on showing these blocks, which another connection is about to overwrite.
    pub fn keep_snapshot(&mut self, originals: &Patch) {
        let len = self.disk_len;
        let (_, cover) = self.cover.get_or_insert_with(|| (Cover::Snapshot, Patch { len, ..Patch::default() }));
        for (&index, block) in &originals.blocks {
            cover.blocks.entry(index).or_insert_with(|| block.clone());
        }
        self.recount();
    }

    /// Writes the changes, all or none. `before` is shown what they overwrite.
    pub fn commit(&mut self, host: Host<'_, '_>, before: impl FnOnce(&Patch)) -> Outcome {
        let Some(mut changes) = self.changes.take() else { return Ok(()) };
        let committed = self.originals(host, &mut changes).and_then(|originals| {
            if changes.blocks.is_empty() && changes.len == originals.len {
                return Ok(());
            }
            before(&originals);
            self.store(vm(host)?, changes, &originals)
        });
        if committed.is_err() {
            (self.header, self.checked_at) = (Vec::new(), None);
        }
        self.recount();
        committed
    }

    /// What `changes` overwrite. Those that change nothing are removed.
    fn originals(&mut self, host: Host<'_, '_>, changes: &mut Patch) -> Outcome<Patch> {
        changes.blocks.get_mut(&0).into_iter().for_each(|first| self.mark_mode(&mut first.0));
        let mut originals = Patch { len: self.committed_len(), ..Patch::default() };
        let within: Vec<_> = changes.blocks.range(..originals.len.div_ceil(BLOCK as u64)).map(|(&at, _)| at).collect();
        for index in within {
            let (original, is_whole) =
                (Block::of(self.committed(host, index)?), (index + 1) * BLOCK as u64 <= originals.len);
            if is_whole && changes.blocks[&index].0 == original.0 {
                changes.blocks.remove(&index);
            } else {
                originals.blocks.insert(index, original);
            }
        }
        Ok(originals)
    }

    fn store(&mut self, vm: &mut Vm, changes: Patch, originals: &Patch) -> Outcome {
        self.require_unchanged(vm)?;
        if self.is_whole {
            let mut image = self.committed_image()?;
            changes.apply(&mut image);
            self.mark_mode(&mut image);
            self.path.write(vm, &image)?;
            self.cover.iter().try_for_each(|_| self.path.with_suffix("-journal").unlink(vm))?;
        } else {
            self.store_with_journal(vm, &changes, originals)?;
        }
        self.cache.extend(self.cover.take().into_iter().flat_map(|(_, cover)| cover.blocks).chain(changes.blocks));
        if changes.len < self.disk_len {
            self.cache.retain(|&index, _| index < changes.len.div_ceil(BLOCK as u64));
        }
        if let Some(first) = self.cache.get(&0) {
            self.header = first.0[..HEADER_BYTES].to_vec();
        }
        if self.is_wal && !self.is_whole {
            self.stats[0] = self.path.stat(vm)?;
        }
        (self.disk_len, self.checked_at) = (changes.len, Some(vm.file_epoch()));
        Ok(())
    }

    /// The host's locks are out of reach, so a commit of another program is found by its effect.
    fn require_unchanged(&self, vm: &mut Vm) -> Outcome {
        match self.read_header(vm) {
            Ok((header, _)) if header == self.header => Ok(()),
            Ok(_) => Err(Fault::Explained(
                ffi::SQLITE_IOERR_WRITE,
                "another program wrote to the file during this transaction",
            )),
            Err(error) if error.is(&exc::FILE_NOT_FOUND_ERROR) => {
                Err(Fault::Explained(ffi::SQLITE_READONLY_DBMOVED, "the file has been moved or deleted"))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn store_with_journal(&self, vm: &mut Vm, changes: &Patch, originals: &Patch) -> Outcome {
        let journal = self.path.with_suffix("-journal");
        if let Some((_, recovered)) = &self.cover {
            self.write_blocks(vm, recovered, 0..u64::MAX)?;
            self.path.truncate(vm, recovered.len)?;
        }
        let blocks = originals.blocks.iter().map(|(&index, block)| (index * BLOCK as u64, &block.0[..]));
        let end = originals.len.div_ceil(BLOCK as u64);
        // Growth is what a full disk or a limit refuses, and it is undone without writing, so it goes first.
        let grown = (journal.write(vm, &write_journal(originals.len, blocks)))
            .and_then(|()| self.write_blocks(vm, changes, end..u64::MAX));
        let has_overwritten = grown.is_ok();
        if let Err(error) = grown.and_then(|()| self.write_blocks(vm, changes, 0..end)) {
            // If this fails too, the journal stays.
            let _ = (self.write_blocks(vm, originals, 0..if has_overwritten { end } else { 0 }))
                .and_then(|()| self.path.truncate(vm, originals.len))
                .and_then(|()| journal.unlink(vm));
            return Err(error.into());
        }
        journal.unlink(vm)?;
        // The header gives the length, so what lies beyond it need not be in the journal.
        Ok(if changes.len < originals.len { self.path.truncate(vm, changes.len) } else { Ok(()) }?)
    }

    /// Writes each run of adjacent blocks in one call.
    fn write_blocks(&self, vm: &mut Vm, patch: &Patch, indices: std::ops::Range<u64>) -> PyResult<()> {
        let mut blocks = patch.blocks.range(indices).peekable();
        while let Some((&first, block)) = blocks.next() {
            let (offset, mut run) = (first * BLOCK as u64, block.0.to_vec());
            let follows = |index: u64, len: usize| index == first + (len / BLOCK) as u64 && index < first + MOST_BLOCKS;
            while let Some((_, block)) = blocks.next_if(|&(&index, _)| follows(index, run.len())) {
                run.extend_from_slice(&block.0);
            }
            run.truncate(patch.len.saturating_sub(offset).min(run.len() as u64) as usize);
            self.path.write_at(vm, offset, &run)?;
        }
        Ok(())
    }

    fn mark_mode(&self, start: &mut [u8]) {
        start.get_mut(FORMAT_BYTES).unwrap_or_default().fill(1 + u8::from(self.is_wal));
    }

    /// Turns WAL mode on or off. It lasts in the file's header.
    pub fn set_wal(&mut self, host: Host<'_, '_>, is_wal: bool) -> Outcome {
        self.refresh(host)?;
        if std::mem::replace(&mut self.is_wal, is_wal) == is_wal || self.len() < HEADER_BYTES as u64 {
            return Ok(());
        }
        self.obstacle().map_or(Ok(()), |code| Err(Fault::Code(code)))?;
        self.write(host, FORMAT_BYTES.start as u64, &[1 + u8::from(is_wal); 2])?;
        self.commit(host, |_| {})
    }
}

pub fn hide_wal_mode(start: &mut [u8]) {
    start.get_mut(FORMAT_BYTES).into_iter().flatten().filter(|byte| **byte == 2).for_each(|byte| *byte = 1);
}
