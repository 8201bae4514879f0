//! Decodes an OS call, has a mount carry it out, and encodes the reply. The call is untrusted.

use std::time::{Duration, SystemTime};

use montane_text::glob::{Glob, code_points, join};
use montane_types::{
    Answer, Call, Errno, Item, Kind, MontyException, MontyObject, OsFunction, OsService, Packed, PackedError, Reader,
    Writer, collapse_path,
};

use crate::error::{FsError, FsResult};
use crate::mount::Mount;
use crate::names::validate;
use crate::scan::Subtree;
use crate::store::{Links, Stat, Write};
use crate::table::{MountTable, Place};

/// The values of a tuple, or the keys and values of a dict, in order.
#[derive(Clone)]
pub(crate) struct Values<'a> {
    reader: Reader<'a>,
    count: usize,
    /// The values that may be referred to again.
    slots: Vec<Item<'a>>,
}

impl<'a> Values<'a> {
    pub fn new(packed: &'a Packed) -> Result<Self, PackedError> {
        let mut values = Self { reader: packed.reader(), count: 0, slots: Vec::new() };
        if let Item::Tuple(count) | Item::Dict(count) = values.item()? {
            values.count = count;
        }
        Ok(values)
    }

    fn item(&mut self) -> Result<Item<'a>, PackedError> {
        match self.reader.item()? {
            Item::Define => {
                let item = self.reader.item()?;
                self.slots.push(item);
                Ok(item)
            }
            Item::Ref(slot) => self.slots.get(slot).copied().ok_or(PackedError::BadReference),
            item => Ok(item),
        }
    }

    /// A path, a str or bytes.
    pub fn bytes(&mut self) -> Result<&'a [u8], PackedError> {
        let mut item = self.item()?;
        if item == Item::Record(Kind::Path) {
            item = self.item()?;
        }
        match item {
            Item::Str(text) => Ok(text.as_bytes()),
            Item::Bytes(bytes) | Item::ByteArray(bytes) => Ok(bytes),
            _ => Err(PackedError::Expected("text or bytes")),
        }
    }

    fn size(&mut self) -> FsResult<u64> {
        let Item::Int(number) = self.item()? else { return Err(PackedError::Expected("an int").into()) };
        Ok(u64::try_from(number).map_err(|_| Errno::EINVAL)?)
    }

    fn time(&mut self, mount: &Mount) -> FsResult<SystemTime> {
        let seconds = match self.item()? {
            Item::Float(seconds) => seconds,
            Item::Int(seconds) => seconds as f64,
            _ => match mount.overlay() {
                Some(overlay) => overlay.now(),
                None => return Ok(SystemTime::now()),
            },
        };
        let span = Duration::try_from_secs_f64(seconds.abs()).map_err(|_| Errno::EINVAL)?;
        let shift = if seconds < 0.0 { SystemTime::checked_sub } else { SystemTime::checked_add };
        Ok(shift(&SystemTime::UNIX_EPOCH, span).ok_or(Errno::EINVAL)?)
    }
}

/// The keyword arguments of every call.
#[derive(Default)]
struct Options<'a> {
    parents: bool,
    exist_ok: bool,
    permissions: Option<u32>,
    max_depth: Option<u64>,
    follow_symlinks: bool,
    pattern: Option<Vec<&'a [u8]>>,
    case_sensitive: Option<bool>,
    recurse_symlinks: bool,
}

impl<'a> Options<'a> {
    fn new(kwargs: &'a Packed) -> FsResult<Self> {
        let (mut values, mut options) = (Values::new(kwargs)?, Self::default());
        for _ in 0..values.count {
            match (values.bytes()?, values.item()?) {
                (_, Item::None) => {}
                (b"parents", Item::Bool(flag)) => options.parents = flag,
                (b"exist_ok", Item::Bool(flag)) => options.exist_ok = flag,
                (b"permissions", Item::Int(bits)) => options.permissions = Some(bits as u32),
                (b"max_depth", Item::Int(depth)) => options.max_depth = Some(depth.max(0) as u64),
                (b"follow_symlinks", Item::Bool(flag)) => options.follow_symlinks = flag,
                (b"case_sensitive", Item::Bool(flag)) => options.case_sensitive = Some(flag),
                (b"recurse_symlinks", Item::Bool(flag)) => options.recurse_symlinks = flag,
                (b"pattern", Item::List(count) | Item::Tuple(count)) => {
                    let (mut parts, mut spelled) = (Vec::new(), Vec::new());
                    for _ in 0..count {
                        let part = values.bytes()?;
                        spelled.push(b'/');
                        spelled.extend_from_slice(part);
                        validate(&spelled)?;
                        parts.push(part);
                    }
                    options.pattern = Some(parts);
                }
                _ => return Err(PackedError::Expected("a known keyword").into()),
            }
        }
        Ok(options)
    }
}

fn write_stat(writer: &mut Writer, stat: &Stat, device: u64) {
    writer.tuple(10);
    for number in [stat.mode.into(), stat.inode, device, stat.links, 0, 0, stat.size] {
        writer.int(number as i64);
    }
    for seconds in [stat.accessed, stat.modified, stat.changed] {
        writer.float(seconds);
    }
}

fn int(number: u64) -> Packed {
    Packed::build(|writer| writer.int(number as i64))
}

fn text(text: &[u8]) -> Packed {
    Packed::build(|writer| writer.text(text))
}

/// A call on files, with its paths read and its other arguments still to come.
pub(crate) struct FileCall<'a> {
    pub function: OsFunction,
    pub path: &'a [u8],
    pub target: Option<&'a [u8]>,
    args: Values<'a>,
    kwargs: &'a Packed,
}

impl<'a> FileCall<'a> {
    pub fn new(call: &'a Call) -> Option<Self> {
        let function = OsFunction::from_name(&call.name).filter(|function| function.path_count() > 0)?;
        let mut args = Values::new(&call.args).ok()?;
        let path = args.bytes().ok()?;
        let target = if function.path_count() > 1 { Some(args.bytes().ok()?) } else { None };
        Some(Self { function, path, target, args, kwargs: &call.kwargs })
    }

    /// Whether it changes the content of a file that exists.
    pub fn edits(&self) -> bool {
        use OsFunction::*;
        let truncates = || self.args.clone().bytes().is_ok_and(|mode| mode.starts_with(b"w"));
        matches!(
            self.function,
            CreateExclusive | WriteText | WriteBytes | AppendText | AppendBytes | WriteBytesAt | Truncate
        ) || self.function == Open && truncates()
    }

    pub fn failure(&self, error: FsError) -> MontyException {
        let shown = |path| String::from_utf8_lossy(&collapse_path(path)).into_owned();
        error.exception(Some(shown(self.path)), self.target.map(shown))
    }
}

impl MountTable {
    /// Whether the call names a path in a mount.
    pub fn covers(&self, call: &Call) -> bool {
        FileCall::new(call).is_some_and(|call| self.first_place(&call).is_some())
    }

    /// Answers a call from the mount that covers it. `None` leaves it to the host's handler.
    pub fn handle_os_call(&mut self, call: &Call) -> Option<Answer> {
        let mut call = FileCall::new(call)?;
        match self.carry_out(&mut call) {
            Some(result) => Some(result.map_err(|error| call.failure(error)).into()),
            None => (call.function.service() == OsService::MountExtra)
                .then(|| Answer::Return(Packed::build(Writer::ellipsis))),
        }
    }

    /// `None` if no mount covers the call.
    pub(crate) fn carry_out(&mut self, call: &mut FileCall<'_>) -> Option<FsResult<Packed>> {
        let spelled = self.first_place(call)?;
        let place = self.follow_parents(call.path).unwrap_or(spelled);
        Some(self.perform(call, &place).map_err(|error| match error {
            FsError::Os(Errno::ENOENT) if self.history.has_lost(&place.absolute) => FsError::Discarded,
            other => other,
        }))
    }

    fn first_place(&self, call: &FileCall<'_>) -> Option<Place> {
        self.locate(call.path).or_else(|| self.locate(call.target?))
    }

    /// Checks what collapsing a path hides: its raw components, and a last slash, which asks for a directory.
    fn validate_spelling(&self, function: OsFunction, raw: &[u8], place: &Place) -> FsResult<()> {
        use OsFunction::*;
        validate(raw)?;
        if function != Mkdir {
            self.require_parents(raw)?;
        }
        if function == Mkdir || !raw.ends_with(b"/") && !raw.ends_with(b"/.") {
            return Ok(());
        }
        match self.kind(place) {
            Ok(kind) if !kind.is_dir => Err(Errno::ENOTDIR.into()),
            Err(_) if matches!(function, CreateExclusive | WriteText | WriteBytes) => Err(Errno::EISDIR.into()),
            Err(error) => Err(error),
            Ok(_) => Ok(()),
        }
    }

    /// What stands before a `..` must be a directory that can be entered.
    fn require_parents(&self, raw: &[u8]) -> FsResult<()> {
        let is_parent = |&at: &usize| raw[at..].starts_with(b"/..") && matches!(raw.get(at + 3), None | Some(b'/'));
        let mut before = (0..raw.len()).filter(is_parent).map(|at| &raw[..at]);
        before.next_back().and_then(|path| self.follow_parents(path).or_else(|| self.locate(path))).map_or(
            Ok(()),
            |place| {
                let kind = self.mounts[place.mount].store().stat(place.relative(), Links::Follow)?.kind();
                if kind.is_dir { Ok(()) } else { Err(Errno::ENOTDIR.into()) }
            },
        )
    }

    fn perform(&mut self, call: &mut FileCall<'_>, place: &Place) -> FsResult<Packed> {
        use OsFunction::*;
        let (function, path, args) = (call.function, place.relative(), &mut call.args);
        let spelling = self.validate_spelling(function, call.path, place);
        let mount = &mut self.mounts[place.mount];
        let links = if matches!(function, IsSymlink | Lstat) { Links::Keep } else { Links::Follow };
        if matches!(function, Exists | IsFile | IsDir | IsSymlink) {
            let found = spelling.and_then(|()| mount.store().stat(path, links));
            let holds = found.is_ok_and(|stat| match function {
                IsFile => stat.kind().is_file,
                IsDir => stat.kind().is_dir,
                IsSymlink => stat.kind().is_symlink,
                _ => true,
            });
            return Ok(Packed::build(|writer| writer.bool(holds)));
        }
        if !matches!(function, Resolve | Absolute) {
            spelling?;
        }
        let done = |result: FsResult<()>| result.map(|()| Packed::NONE);
        match function {
            Open => mount.open(path, args.bytes()?).map(int),
            CreateExclusive => {
                let permissions = Options::new(call.kwargs)?.permissions.unwrap_or(0o666);
                mount.write(path, Write::CreateNew { permissions }).map(int)
            }
            ReadText | ReadBytes | ReadRange => {
                let (start, size) = if function == ReadRange { (args.size()?, args.size()?) } else { (0, u64::MAX) };
                let data = mount.store().read(path, start..start.saturating_add(size), &mut mount.room())?;
                let is_text = function == ReadText && str::from_utf8(&data).is_ok();
                Ok(Packed::build(|writer| if is_text { writer.text(&data) } else { writer.bytes(&data) }))
            }
            WriteText | WriteBytes | AppendText | AppendBytes => {
                let data = args.bytes()?;
                let appends = matches!(function, AppendText | AppendBytes);
                mount.write(path, if appends { Write::Append(data) } else { Write::Replace(data) })?;
                let is_text = matches!(function, WriteText | AppendText) && !data.is_ascii();
                Ok(int(if is_text { code_points(data).count() } else { data.len() } as u64))
            }
            WriteBytesAt => {
                let (offset, data) = (args.size()?, args.bytes()?);
                mount.write(path, Write::At(offset, data)).map(|_| int(data.len() as u64))
            }
            Truncate => mount.write(path, Write::Resize(args.size()?)).map(|_| Packed::NONE),
            Mkdir => {
                let options = Options::new(call.kwargs)?;
                done(mount.make_directory(path, options.parents, options.exist_ok))
            }
            // The mounted directory itself is the host's.
            Rmdir | Chmod if path.is_empty() => Err(Errno::EACCES.into()),
            Unlink => done(mount.remove_file(path)),
            Rmdir => done(mount.change(0, |store, room| store.remove_directory(path, room))),
            Chmod => {
                let permissions = args.size()? as u32;
                done(mount.change(0, |store, room| store.set_permissions(path, permissions, room)))
            }
            Utime => {
                let (accessed, modified) = (args.time(mount)?, args.time(mount)?);
                done(mount.change(0, |store, room| store.set_times(path, accessed, modified, room)))
            }
            Rename => done(self.rename(call.path, call.target.unwrap_or_default())),
            Stat | Lstat => {
                let stat = mount.store().stat(path, links)?;
                Ok(Packed::build(|writer| write_stat(writer, &stat, mount.device)))
            }
            DiskUsage => {
                let (total, free) = mount.store().stat(path, links).and_then(|_| mount.disk_usage())?;
                let bytes = |count: u64| MontyObject::Int(count.try_into().unwrap_or(i64::MAX));
                Ok(MontyObject::Tuple(vec![bytes(total), bytes(free)]).pack())
            }
            Readlink => mount.store().read_link(path).map(|target| text(&target)),
            Resolve => Ok(text(&collapse_path(&join(mount.virtual_path.as_bytes(), &mount.resolve(path))))),
            Absolute => Ok(text(&place.absolute)),
            Iterdir => self.iterdir(place),
            Scan => self.scan(place, &Options::new(call.kwargs)?),
            _ => Err(Errno::ENOSYS.into()),
        }
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> FsResult<()> {
        validate(to)?;
        let locate = |path| self.follow_parents(path).or_else(|| self.locate(path));
        match (locate(from), locate(to)) {
            (Some(from), Some(to)) if from.mount == to.mount => {
                self.mounts[from.mount].rename(from.relative(), to.relative())
            }
            _ => Err(Errno::EXDEV.into()),
        }
    }

    fn iterdir(&self, place: &Place) -> FsResult<Packed> {
        let mut room = self.mounts[place.mount].room();
        let entries = self.list(place, &mut room)?;
        room.take((place.absolute.len() as u64).saturating_mul(entries.len() as u64))?;
        Ok(Packed::build(|writer| {
            writer.list(entries.len());
            for entry in &entries {
                writer.text(&join(&place.absolute, &entry.name));
            }
        }))
    }

    fn scan(&self, place: &Place, options: &Options<'_>) -> FsResult<Packed> {
        let subtree = Subtree::new(self, place);
        if let Some(parts) = &options.pattern {
            let glob = Glob::new(parts.iter().copied(), options.case_sensitive, options.recurse_symlinks);
            let matches = subtree.matches(&glob)?;
            return Ok(Packed::build(|writer| {
                writer.dict(1);
                writer.str("matches");
                writer.list(matches.len());
                matches.iter().for_each(|path| writer.text(path));
            }));
        }
        let entries = subtree.entries(options.max_depth.unwrap_or(u64::MAX), options.follow_symlinks)?;
        Ok(Packed::build(|writer| {
            writer.list(entries.len());
            for entry in &entries {
                writer.tuple(4);
                writer.text(&entry.name);
                for flag in [entry.kind.is_dir, entry.kind.is_file, entry.kind.is_symlink] {
                    writer.bool(flag);
                }
            }
        }))
    }
}
