//! What a host asks of a workspace. `montane_types::WorkspaceFiles` lists the requests.

use montane_text::glob::join;
use montane_types::{Errno, MontyException, Packed, PackedError, WORKSPACE_DIRECTORY, Writer, workspace_path};

use super::SessionFiles;
use crate::calls::Values;
use crate::error::{FsError, FsResult};
use crate::names::below;
use crate::scan::Subtree;
use crate::store::{Links, Room};

/// A file's absolute path and its size.
type Listed = (Vec<u8>, u64);

/// Why a request of the host failed.
pub enum Refusal {
    /// A write does not fit the session's memory.
    NoRoom,
    Other(MontyException),
}

impl<T: Into<MontyException>> From<T> for Refusal {
    fn from(error: T) -> Self {
        Self::Other(error.into())
    }
}

impl SessionFiles {
    /// A reply does not stay in the session, so it may take `reply_limit` bytes however full that is.
    pub fn serve(&mut self, request: &Packed, reply_limit: u64) -> Result<Packed, Refusal> {
        let (mut values, room) = (Values::new(request)?, Room { left: reply_limit, limit: reply_limit });
        let operation = values.bytes()?;
        match operation {
            b"list" => return Ok(self.sizes(room)?),
            b"changed" => return Ok(self.take_changed(room)?),
            _ => {}
        }
        let path = workspace_path(values.bytes()?)?;
        let size = self.file_size(&path);
        let reply = match (operation, size) {
            (b"size" | b"read", None) => Ok(Packed::NONE),
            (b"size", Some(size)) => Ok(Packed::build(|writer| writer.int(size as i64))),
            (b"read", Some(_)) => self.build(|writer| self.write_content(writer, &path)),
            (b"write", _) => self.put(&path, values.bytes()?).map(|()| Packed::NONE),
            (b"remove", None) => Ok(Packed::build(|writer| writer.bool(false))),
            (b"remove", Some(_)) => self
                .at(&path, |mount, path| mount.remove_file(path))
                .map(|()| Packed::build(|writer| writer.bool(true))),
            _ => Err(PackedError::Expected("a request of the workspace").into()),
        };
        match reply {
            Ok(_) if operation == b"write" || operation == b"remove" && size.is_some() => self.changed.forget(&path),
            Err(FsError::MemoryLimit(_)) => return Err(Refusal::NoRoom),
            _ => {}
        }
        Ok(reply.map_err(|error| error.exception(Some(String::from_utf8_lossy(&path).into_owned()), None))?)
    }

    fn build(&self, write: impl FnOnce(&mut Writer) -> FsResult<()>) -> FsResult<Packed> {
        let mut writer = Writer::new();
        write(&mut writer).map(|()| writer.finish())
    }

    fn file_size(&self, path: &[u8]) -> Option<u64> {
        let stat = self.mount().store().stat(self.tree.0.locate(path)?.relative(), Links::Keep).ok()?;
        stat.kind().is_file.then_some(stat.size)
    }

    fn write_content(&self, writer: &mut Writer, path: &[u8]) -> FsResult<()> {
        let place = self.tree.0.locate(path).ok_or(Errno::EACCES)?;
        let mut unlimited = Room { left: u64::MAX, limit: u64::MAX };
        writer.bytes(&self.mount().store().read(place.relative(), 0..u64::MAX, &mut unlimited)?);
        Ok(())
    }

    /// The files at and below a path, sorted.
    fn files_at(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Listed>> {
        if let Some(size) = self.file_size(path) {
            return Ok(vec![(path.to_vec(), size)]);
        }
        let Some(place) = self.tree.0.locate(path).filter(|_| self.exists(path)) else { return Ok(Vec::new()) };
        let entries = Subtree::within(&self.tree.0, &place, *room).entries(u64::MAX, false)?;
        let paths = entries.iter().filter(|entry| entry.kind.is_file).map(|entry| join(path, &entry.name));
        let mut files: Vec<_> = paths.filter_map(|path| self.file_size(&path).map(|size| (path, size))).collect();
        files.iter().try_for_each(|(path, _)| room.take(path.len() as u64))?;
        files.sort_unstable();
        Ok(files)
    }

    fn by_name(&self, files: &[Listed], write: impl Fn(&mut Writer, &Listed) -> FsResult<()>) -> FsResult<Packed> {
        self.build(|writer| {
            writer.dict(files.len());
            files.iter().try_for_each(|file| {
                writer.text(below(&file.0, WORKSPACE_DIRECTORY.as_bytes()).unwrap_or_default());
                write(writer, file)
            })
        })
    }

    fn sizes(&self, mut room: Room) -> FsResult<Packed> {
        let files = self.files_at(WORKSPACE_DIRECTORY.as_bytes(), &mut room)?;
        self.by_name(&files, |writer, (_, size)| {
            writer.int(*size as i64);
            Ok(())
        })
    }

    fn take_changed(&mut self, mut room: Room) -> FsResult<Packed> {
        let mut files = Vec::new();
        for path in self.changed.outermost() {
            files.append(&mut self.files_at(path, &mut room)?);
        }
        files.iter().try_for_each(|(_, size)| room.take(*size))?;
        let reply = self.by_name(&files, |writer, (path, _)| self.write_content(writer, path))?;
        self.changed = Default::default();
        Ok(reply)
    }
}
