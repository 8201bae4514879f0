//! A directory of the host, reached only through its descriptor.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom, Write as _};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use cap_fs_ext::{DirExt, MetadataExt as _, OpenOptionsSyncExt, SystemTimeSpec};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use montane_text::glob::{Entry, Kind, join};
use montane_types::Errno;

use crate::error::FsResult;
use crate::host_names::{from_host, to_host};
use crate::names::split_name;
use crate::store::{HostStore, Links, PERMISSION_MASK, Room, Stat, Store, Write, epoch_seconds, require_regular};

pub(crate) struct HostDir(pub Arc<Dir>);

fn to_stat(metadata: &Metadata) -> Stat {
    let seconds = |time: io::Result<cap_std::time::SystemTime>| time.map_or(0.0, |time| epoch_seconds(time.into_std()));
    let modified = seconds(metadata.modified());
    let (mode, changed) = platform::mode_and_change_time(metadata, modified);
    let (inode, links) = (metadata.ino() & (u64::MAX >> 2), metadata.nlink());
    Stat { mode, inode, links, size: metadata.len(), accessed: seconds(metadata.accessed()), modified, changed }
}

impl HostDir {
    /// Opens a regular file and tells its size.
    ///
    /// Opening a device or a FIFO has effects of its own, so the type is checked beforehand. If one is swapped in
    /// after that, the open does not block and the second check refuses it.
    fn open(&self, path: &[u8], options: &mut OpenOptions) -> FsResult<(File, u64)> {
        if let Ok(stat) = self.stat(path, Links::Follow) {
            require_regular(stat.kind())?;
        }
        let file = self.0.open_with(to_host(path)?, options.nonblock(true))?;
        let stat = to_stat(&file.metadata()?);
        require_regular(stat.kind())?;
        Ok((file, stat.size))
    }
}

impl HostStore for HostDir {
    fn disk_usage(&self) -> FsResult<(u64, u64)> {
        Ok(platform::disk_usage(&self.0)?)
    }

    fn list_without_following(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in self.0.read_dir(to_host(path)?)? {
            let entry = entry?;
            let name = from_host(&entry.file_name());
            room.take_entry(&name)?;
            let format = entry.file_type()?;
            // Some file systems leave the type out of a listing.
            let is_known = format.is_dir() || format.is_file() || format.is_symlink();
            let format = if is_known { format } else { entry.metadata().map_or(format, |it| it.file_type()) };
            let kind = Kind { is_dir: format.is_dir(), is_file: format.is_file(), is_symlink: format.is_symlink() };
            entries.push(Entry { name, kind });
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }
}

impl Store for HostDir {
    fn stat(&self, path: &[u8], links: Links) -> FsResult<Stat> {
        let path = to_host(path)?;
        Ok(to_stat(&if links == Links::Follow { self.0.metadata(path) } else { self.0.symlink_metadata(path) }?))
    }

    fn read(&self, path: &[u8], range: Range<u64>, room: &mut Room) -> FsResult<Cow<'_, [u8]>> {
        let (mut file, size) = self.open(path, OpenOptions::new().read(true))?;
        let length = range.end.min(size).saturating_sub(range.start);
        room.take(length)?;
        let mut data = Vec::new();
        data.try_reserve_exact(usize::try_from(length).map_err(|_| Errno::EFBIG)?).map_err(|_| Errno::ENOMEM)?;
        if range.start > 0 && length > 0 {
            file.seek(SeekFrom::Start(range.start))?;
        }
        file.into_std().take(length).read_to_end(&mut data)?;
        Ok(data.into())
    }

    fn list(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>> {
        let mut entries = self.list_without_following(path, room)?;
        for entry in entries.iter_mut().filter(|entry| entry.kind.is_symlink) {
            if let Ok(target) = self.stat(&join(path, &entry.name), Links::Follow) {
                entry.kind = Kind { is_symlink: true, ..target.kind() };
            }
        }
        Ok(entries)
    }

    fn read_link(&self, path: &[u8]) -> FsResult<Vec<u8>> {
        let target = from_host(self.0.read_link(to_host(path)?)?.as_os_str());
        // The text of a link that leads out of the mount would show the host's layout.
        match self.stat(&join(split_name(path).0, &target), Links::Follow) {
            Err(error) if error == Errno::EACCES.into() => Err(error),
            _ => Ok(target),
        }
    }

    fn canonical(&self, path: &[u8]) -> Option<Vec<u8>> {
        let canonical = from_host(self.0.canonicalize(to_host(path).ok()?).ok()?.as_os_str());
        Some(if canonical == b"." { Vec::new() } else { canonical })
    }

    fn write(&mut self, path: &[u8], write: Write<'_>, _: &mut Room) -> FsResult<u64> {
        let mut options = OpenOptions::new();
        options.write(true).create(write.creates()).append(matches!(write, Write::Append(_)));
        if let Write::CreateNew { permissions } = write {
            platform::create_with_permissions(&mut options, permissions & PERMISSION_MASK);
            self.0.open_with(to_host(path)?, options.create_new(true))?;
            return Ok(0);
        }
        let (mut file, size) = self.open(path, &mut options)?;
        match write {
            Write::Replace(data) => {
                if size > 0 {
                    file.set_len(0)?;
                }
                file.write_all(data)?;
            }
            Write::Append(data) => file.write_all(data)?,
            Write::At(offset, data) => {
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(data)?;
            }
            Write::Resize(size) => file.set_len(size)?,
            Write::CreateNew { .. } => {}
        }
        Ok(write.new_size(size))
    }

    fn make_directory(&mut self, path: &[u8], _: &mut Room) -> FsResult<()> {
        Ok(self.0.create_dir(to_host(path)?)?)
    }

    fn remove_file(&mut self, path: &[u8], _: &mut Room) -> FsResult<()> {
        Ok(self.0.remove_file(to_host(path)?)?)
    }

    fn remove_directory(&mut self, path: &[u8], _: &mut Room) -> FsResult<()> {
        Ok(self.0.remove_dir(to_host(path)?)?)
    }

    fn rename(&mut self, from: &[u8], to: &[u8], _: &mut Room) -> FsResult<()> {
        Ok(self.0.rename(to_host(from)?, &self.0, to_host(to)?)?)
    }

    fn set_permissions(&mut self, path: &[u8], permissions: u32, _: &mut Room) -> FsResult<()> {
        let path = to_host(path)?;
        let metadata = self.0.metadata(&path)?;
        if !metadata.is_dir() {
            require_regular(to_stat(&metadata).kind())?;
        }
        let mut changed = metadata.permissions();
        platform::set_permissions(&mut changed, permissions & PERMISSION_MASK);
        Ok(self.0.set_permissions(path, changed)?)
    }

    fn set_times(&mut self, path: &[u8], accessed: SystemTime, modified: SystemTime, _: &mut Room) -> FsResult<()> {
        let kind = self.stat(path, Links::Follow)?.kind();
        if !kind.is_dir {
            require_regular(kind)?;
        }
        let spec = |time| Some(SystemTimeSpec::Absolute(cap_std::time::SystemTime::from_std(time)));
        Ok(self.0.set_times(to_host(path)?, spec(accessed), spec(modified))?)
    }
}

#[cfg(unix)]
mod platform {
    use cap_std::fs::{Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};

    pub fn disk_usage(directory: &cap_std::fs::Dir) -> std::io::Result<(u64, u64)> {
        let disk = rustix::fs::fstatvfs(directory)?;
        Ok((disk.f_blocks.saturating_mul(disk.f_frsize), disk.f_bavail.saturating_mul(disk.f_frsize)))
    }

    pub fn mode_and_change_time(metadata: &Metadata, _modified: f64) -> (u32, f64) {
        (metadata.mode(), metadata.ctime() as f64 + metadata.ctime_nsec() as f64 / 1e9)
    }

    pub fn create_with_permissions(options: &mut OpenOptions, bits: u32) {
        options.mode(bits);
    }

    pub fn set_permissions(permissions: &mut Permissions, bits: u32) {
        permissions.set_mode(bits);
    }
}

#[cfg(not(unix))]
mod platform {
    use cap_std::fs::{Metadata, OpenOptions, Permissions};

    use crate::store::{DIRECTORY, REGULAR, SYMLINK};

    pub fn disk_usage(_: &cap_std::fs::Dir) -> Result<(u64, u64), montane_types::Errno> {
        Err(montane_types::Errno::ENOSYS)
    }

    pub fn mode_and_change_time(metadata: &Metadata, modified: f64) -> (u32, f64) {
        let writable = if metadata.permissions().readonly() { 0 } else { 0o200 };
        let mode = match (metadata.is_symlink(), metadata.is_dir()) {
            (true, _) => SYMLINK | 0o777,
            (_, true) => DIRECTORY | 0o555 | writable,
            _ => REGULAR | 0o444 | writable,
        };
        (mode, modified)
    }

    /// A new file takes its access rules from its directory.
    pub fn create_with_permissions(_: &mut OpenOptions, _: u32) {}

    pub fn set_permissions(permissions: &mut Permissions, bits: u32) {
        permissions.set_readonly(bits & 0o200 == 0);
    }
}
