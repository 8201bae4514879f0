//! Changes kept in memory over a host directory that is only read, or over nothing.
//!
//! The changed part of the tree is held as directories whose entries override those of the host directory that shows
//! through them. A moved file or directory remembers its host path, so a rename copies nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use montane_text::glob::{Entry, Kind, join};
use montane_types::Errno;
use serde::{Deserialize, Serialize};

use crate::error::{FsError, FsResult};
use crate::names::{below, components, split_name};
use crate::store::{
    DIRECTORY, HostStore, Links, PERMISSION_MASK, REGULAR, Room, Stat, Store, Write, epoch_seconds, require_regular,
};

/// Above every inode number that a host directory reports.
const FIRST_INODE: u64 = 1 << 62;
/// What a node takes in memory, beside its name and content.
const NODE_BYTES: u64 = 256;
const ROOT: u64 = 0;
/// Stands for the time of a change that was made while there was no clock.
pub(crate) const UNDATED: f64 = f64::MIN;

/// Everything that a dump keeps. Its layout is part of the dump format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// Held by number rather than nested, so that no depth of tree makes dropping or loading recurse.
    directories: BTreeMap<u64, Directory>,
    last_number: u64,
}

impl Changes {
    fn cost(&self) -> u64 {
        self.directories.values().map(Directory::cost).sum()
    }

    /// A tree that is all there is.
    pub fn empty_root(time: f64) -> Self {
        let root = Directory { stat: new_stat(DIRECTORY | 0o755, 0, time), shows: None, entries: BTreeMap::new() };
        Self { directories: [(ROOT, root)].into(), last_number: 0 }
    }

    /// Among the first `most` entries, the outermost that the host has nothing for, or something else.
    pub fn added_paths(&self, mut most: usize) -> Vec<Vec<u8>> {
        let (mut added, mut pending) = (Vec::new(), vec![(Vec::new(), ROOT)]);
        while let Some((parent, number)) = pending.pop() {
            for (name, node) in self.directories.get(&number).iter().flat_map(|directory| &directory.entries).take(most)
            {
                most -= 1;
                let path = join(&parent, name);
                let shows_itself =
                    |number| self.directories.get(number).is_some_and(|it| it.shows.as_ref() == Some(&path));
                match node {
                    Node::Removed => {}
                    Node::Directory(number) if shows_itself(number) => pending.push((path, *number)),
                    _ => added.push(path),
                }
            }
        }
        added
    }
}

fn new_stat(mode: u32, number: u64, time: f64) -> Stat {
    let (links, size) = if mode & DIRECTORY == 0 { (1, 0) } else { (2, 4096) };
    Stat { mode, inode: FIRST_INODE | number, links, size, accessed: time, modified: time, changed: time }
}

#[derive(Debug, Serialize, Deserialize)]
struct Directory {
    stat: Stat,
    shows: Option<Vec<u8>>,
    entries: BTreeMap<Vec<u8>, Node>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Node {
    Removed,
    Directory(u64),
    Written {
        stat: Stat,
        #[serde(with = "serde_bytes")]
        data: Vec<u8>,
    },
    /// Anything of the host's but a directory, under a new name or with new attributes.
    Moved {
        stat: Stat,
        from: Vec<u8>,
    },
}

impl Node {
    fn cost(&self, name: &[u8]) -> u64 {
        let content = match self {
            Self::Written { data: bytes, .. } | Self::Moved { from: bytes, .. } => bytes.len(),
            Self::Removed | Self::Directory(_) => 0,
        };
        NODE_BYTES + (name.len() + content) as u64
    }
}

impl Directory {
    fn cost(&self) -> u64 {
        let entries: u64 = self.entries.iter().map(|(name, node)| node.cost(name)).sum();
        entries + self.shows.as_ref().map_or(0, |path| path.len() as u64)
    }
}

/// What a path leads to.
enum Found<'a> {
    Directory(&'a Directory),
    Written(&'a Stat, &'a [u8]),
    Host(Stat, Vec<u8>),
}

impl Found<'_> {
    fn stat(&self) -> Stat {
        match self {
            Self::Directory(directory) => directory.stat,
            Self::Written(stat, data) => Stat { size: data.len() as u64, ..**stat },
            Self::Host(stat, _) => *stat,
        }
    }
}

pub(crate) struct Overlay {
    host: Option<Box<dyn HostStore>>,
    /// The time of changes, in place of the system's.
    pub time: Option<f64>,
    changes: Changes,
    /// The cost of all directories.
    retained: u64,
}

impl Overlay {
    /// `changes` may come from a forged dump. A wrong number in it is an I/O error, and its host paths are as
    /// confined as any other.
    pub fn new(host: Option<Box<dyn HostStore>>, changes: Changes) -> Self {
        Self { host, time: None, retained: changes.cost(), changes }
    }

    pub fn changes(&self) -> Option<&Changes> {
        (!self.changes.directories.is_empty()).then_some(&self.changes)
    }

    /// Swaps the changes for others.
    pub fn replace_changes(&mut self, changes: Changes) -> Changes {
        self.retained = changes.cost();
        std::mem::replace(&mut self.changes, changes)
    }

    pub fn now(&self) -> f64 {
        self.time.unwrap_or_else(|| epoch_seconds(SystemTime::now()))
    }

    /// Gives the present time to what is [`UNDATED`].
    pub fn date(&mut self) {
        let now = self.now();
        for directory in self.changes.directories.values_mut() {
            let files = directory
                .entries
                .values_mut()
                .filter_map(|node| if let Node::Written { stat, .. } = node { Some(stat) } else { None });
            for stat in files.chain([&mut directory.stat]) {
                for time in [&mut stat.accessed, &mut stat.modified, &mut stat.changed] {
                    *time = if *time == UNDATED { now } else { *time };
                }
            }
        }
    }

    fn host(&self) -> FsResult<&dyn HostStore> {
        Ok(self.host.as_deref().ok_or(Errno::EIO)?)
    }

    pub fn retained(&self) -> u64 {
        self.retained
    }

    fn directory(&self, number: u64) -> FsResult<&Directory> {
        Ok(self.changes.directories.get(&number).ok_or(Errno::EIO)?)
    }

    fn directory_mut(&mut self, number: u64) -> FsResult<&mut Directory> {
        Ok(self.changes.directories.get_mut(&number).ok_or(Errno::EIO)?)
    }

    fn on_host(&self, path: Vec<u8>) -> FsResult<Found<'_>> {
        Ok(Found::Host(self.host()?.stat(&path, Links::Keep)?, path))
    }

    fn child<'a>(&'a self, parent: &Found<'a>, name: &[u8]) -> FsResult<Found<'a>> {
        match parent {
            Found::Directory(directory) => match (directory.entries.get(name), &directory.shows) {
                (Some(Node::Removed), _) | (None, None) => Err(Errno::ENOENT.into()),
                (Some(Node::Directory(number)), _) => self.directory(*number).map(Found::Directory),
                (Some(Node::Written { stat, data }), _) => Ok(Found::Written(stat, data)),
                (Some(Node::Moved { stat, from }), _) => Ok(Found::Host(*stat, from.clone())),
                (None, Some(shown)) => self.on_host(join(shown, name)),
            },
            Found::Host(stat, path) if stat.kind().is_dir => self.on_host(join(path, name)),
            Found::Host(stat, _) if stat.kind().is_symlink => Err(Errno::EACCES.into()),
            Found::Host(..) | Found::Written(..) => Err(Errno::ENOTDIR.into()),
        }
    }

    /// No link is followed: its target would be the host's file, not the overlay's view of it.
    fn find(&self, path: &[u8], links: Links) -> FsResult<Found<'_>> {
        let mut found = match self.changes.directories.get(&ROOT) {
            Some(root) => Found::Directory(root),
            None if path.is_empty() => self.on_host(Vec::new())?,
            None => Found::Host(Stat { mode: DIRECTORY, ..Stat::default() }, Vec::new()),
        };
        for name in components(path) {
            found = self.child(&found, name)?;
        }
        if links == Links::Follow && found.stat().kind().is_symlink { Err(Errno::EACCES.into()) } else { Ok(found) }
    }

    /// As `find`, but a missing last name is `None`.
    fn find_in_parent(&self, path: &[u8], links: Links) -> FsResult<Option<Found<'_>>> {
        match self.find(path, links) {
            Err(FsError::Os(Errno::ENOENT)) => self.find(split_name(path).0, Links::Follow).map(|_| None),
            found => found.map(Some),
        }
    }

    fn new_stat(&mut self, mode: u32) -> Stat {
        self.changes.last_number = self.changes.last_number.wrapping_add(1);
        new_stat(mode, self.changes.last_number, self.now())
    }

    fn add_directory(&mut self, stat: Stat, shows: Option<Vec<u8>>) -> Node {
        self.changes.last_number = self.changes.last_number.wrapping_add(1);
        let directory = Directory { stat, shows, entries: BTreeMap::new() };
        self.retained += directory.cost();
        self.changes.directories.insert(self.changes.last_number, directory);
        Node::Directory(self.changes.last_number)
    }

    /// Sets or forgets an entry, and hands back what was there.
    fn replace(&mut self, parent: u64, name: &[u8], node: Option<Node>) -> FsResult<Option<Node>> {
        let added = node.as_ref().map_or(0, |node| node.cost(name));
        let entries = &mut self.directory_mut(parent)?.entries;
        let old = match node {
            Some(node) => entries.insert(name.to_vec(), node),
            None => entries.remove(name),
        };
        self.retained = (self.retained + added).saturating_sub(old.as_ref().map_or(0, |old| old.cost(name)));
        Ok(old)
    }

    /// Sets an entry, and frees the directory that it displaces.
    fn put(&mut self, parent: u64, name: &[u8], node: Node) -> FsResult<()> {
        let old = self.replace(parent, name, Some(node))?;
        self.discard(old);
        self.touch(parent)
    }

    fn discard(&mut self, node: Option<Node>) {
        if let Some(Node::Directory(number)) = node
            && let Some(directory) = self.changes.directories.remove(&number)
        {
            self.retained = self.retained.saturating_sub(directory.cost());
        }
    }

    fn touch(&mut self, directory: u64) -> FsResult<()> {
        let (now, stat) = (self.now(), &mut self.directory_mut(directory)?.stat);
        (stat.modified, stat.changed) = (now, now);
        Ok(())
    }

    /// Takes an entry out, leaving a marker only if the host has something of that name to hide.
    fn take(&mut self, parent: u64, name: &[u8]) -> FsResult<Option<Node>> {
        let shows = self.directory(parent)?.shows.as_ref();
        let hides = shows.is_some_and(|shown| self.on_host(join(shown, name)).is_ok());
        self.touch(parent)?;
        self.replace(parent, name, hides.then_some(Node::Removed))
    }

    /// Gives what `name` stands for a node of its own, which changes nothing that a program can see.
    fn adopt(&mut self, parent: u64, name: &[u8], room: &mut Room) -> FsResult<&mut Node> {
        let directory = self.directory(parent)?;
        if !directory.entries.contains_key(name)
            && let Found::Host(stat, from) = self.child(&Found::Directory(directory), name)?
        {
            room.take(NODE_BYTES + (name.len() + from.len()) as u64)?;
            let node =
                if stat.kind().is_dir { self.add_directory(stat, Some(from)) } else { Node::Moved { stat, from } };
            self.replace(parent, name, Some(node))?;
        }
        Ok(self.directory_mut(parent)?.entries.get_mut(name).ok_or(Errno::EIO)?)
    }

    /// Adopts every directory above `path`, and gives the innermost with the name in it.
    fn adopt_parent<'p>(&mut self, path: &'p [u8], room: &mut Room) -> FsResult<(u64, &'p [u8])> {
        if !self.changes.directories.contains_key(&ROOT) {
            let stat = self.host()?.stat(b"", Links::Keep)?;
            self.changes
                .directories
                .insert(ROOT, Directory { stat, shows: Some(Vec::new()), entries: BTreeMap::new() });
        }
        let (parent, name) = split_name(path);
        let mut number = ROOT;
        for step in components(parent) {
            let Node::Directory(inner) = self.adopt(number, step, room)? else { return Err(Errno::ENOTDIR.into()) };
            number = *inner;
        }
        Ok((number, name))
    }

    fn attributes(&mut self, path: &[u8], room: &mut Room) -> FsResult<&mut Stat> {
        self.find(path, Links::Follow)?;
        let (parent, name) = self.adopt_parent(path, room)?;
        let number = match name {
            [] => Some(ROOT),
            _ if let Node::Directory(number) = self.adopt(parent, name, room)? => Some(*number),
            _ => None,
        };
        match number {
            Some(number) => Ok(&mut self.directory_mut(number)?.stat),
            None => match self.adopt(parent, name, room)? {
                Node::Written { stat, .. } | Node::Moved { stat, .. } => Ok(stat),
                Node::Removed | Node::Directory(_) => Err(Errno::EIO.into()),
            },
        }
    }

    fn remove(&mut self, path: &[u8], room: &mut Room) -> FsResult<()> {
        // What the overlay itself holds can always be removed, since that is how a program makes room.
        if matches!(self.find(path, Links::Keep)?, Found::Host(..)) {
            room.take(Node::Removed.cost(path))?;
        }
        let (parent, name) = self.adopt_parent(path, room)?;
        let old = self.take(parent, name)?;
        self.discard(old);
        Ok(())
    }

    fn require_empty_directory(&self, path: &[u8], mut room: Room) -> FsResult<()> {
        let is_empty = match self.find(path, Links::Keep)? {
            Found::Directory(Directory { shows: None, entries, .. }) => entries.is_empty(),
            found if found.stat().kind().is_dir => self.list(path, &mut room)?.is_empty(),
            _ => return Err(Errno::ENOTDIR.into()),
        };
        if is_empty { Ok(()) } else { Err(Errno::ENOTEMPTY.into()) }
    }
}

impl Store for Overlay {
    fn stat(&self, path: &[u8], links: Links) -> FsResult<Stat> {
        self.find(path, links).map(|found| found.stat())
    }

    fn read(&self, path: &[u8], range: Range<u64>, room: &mut Room) -> FsResult<Cow<'_, [u8]>> {
        match self.find(path, Links::Follow)? {
            Found::Directory(_) => Err(Errno::EISDIR.into()),
            Found::Host(_, path) => self.host()?.read(&path, range, room),
            Found::Written(_, data) => {
                let end = range.end.min(data.len() as u64);
                let part = &data[range.start.min(end) as usize..end as usize];
                room.take(part.len() as u64)?;
                Ok(part.into())
            }
        }
    }

    fn list(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>> {
        let directory = match self.find(path, Links::Follow)? {
            Found::Directory(directory) => directory,
            Found::Host(_, path) => return self.host()?.list_without_following(&path, room),
            Found::Written(..) => return Err(Errno::ENOTDIR.into()),
        };
        let shown = directory.shows.as_ref().map(|shown| self.host()?.list_without_following(shown, room));
        let mut entries = shown.transpose()?.unwrap_or_default();
        entries.retain(|entry| !directory.entries.contains_key(&entry.name));
        for (name, node) in &directory.entries {
            let kind = match node {
                Node::Removed => continue,
                Node::Directory(_) => Kind::DIRECTORY,
                Node::Written { .. } => Kind::FILE,
                Node::Moved { stat, .. } => stat.kind(),
            };
            room.take_entry(name)?;
            entries.push(Entry { name: name.clone(), kind });
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn read_link(&self, path: &[u8]) -> FsResult<Vec<u8>> {
        match self.find(path, Links::Keep)? {
            Found::Host(_, path) => self.host()?.read_link(&path),
            Found::Directory(_) | Found::Written(..) => Err(Errno::EINVAL.into()),
        }
    }

    fn canonical(&self, path: &[u8]) -> Option<Vec<u8>> {
        Some(path.to_vec())
    }

    fn write(&mut self, path: &[u8], write: Write<'_>, room: &mut Room) -> FsResult<u64> {
        let is_new = matches!(write, Write::CreateNew { .. });
        let found = self.find_in_parent(path, if is_new { Links::Keep } else { Links::Follow })?;
        match &found {
            Some(_) if is_new => return Err(Errno::EEXIST.into()),
            Some(found) => require_regular(found.stat().kind())?,
            None if write.creates() => {}
            None => return Err(Errno::ENOENT.into()),
        }
        let old_stat = found.as_ref().map(Found::stat);
        let new_size = write.new_size(old_stat.map_or(0, |stat| stat.size));
        let copied = match (found, write) {
            (Some(Found::Host(..)), Write::Append([]) | Write::At(_, [])) => return Ok(new_size),
            (Some(Found::Written(_, data)), Write::Append([]) | Write::At(_, [])) => return Ok(data.len() as u64),
            (Some(Found::Written(_, data)), _) => {
                room.take(new_size.saturating_sub(data.len() as u64))?;
                None
            }
            (found, _) => {
                let mut room_to_copy = *room;
                room.take(new_size.saturating_add(Node::Removed.cost(path)))?;
                Some(match (found, write) {
                    (Some(Found::Host(_, from)), Write::Append(_) | Write::At(..) | Write::Resize(_)) => {
                        self.host()?.read(&from, 0..new_size, &mut room_to_copy)?.into_owned()
                    }
                    _ => Vec::new(),
                })
            }
        };

        let (parent, name) = self.adopt_parent(path, room)?;
        if let Some(data) = copied {
            let permissions = if let Write::CreateNew { permissions } = write { permissions & 0o755 } else { 0o644 };
            let stat = old_stat.unwrap_or_else(|| self.new_stat(REGULAR | permissions));
            self.put(parent, name, Node::Written { stat, data })?;
        }
        let now = self.now();
        let Node::Written { stat, data } = self.adopt(parent, name, room)? else { return Err(Errno::EIO.into()) };
        let before = data.len() as u64;
        apply(write, data, usize::try_from(new_size).map_err(|_| Errno::EFBIG)?)?;
        (stat.modified, stat.changed) = (now, now);
        self.retained = (self.retained + new_size).saturating_sub(before);
        Ok(new_size)
    }

    fn make_directory(&mut self, path: &[u8], room: &mut Room) -> FsResult<()> {
        if self.find_in_parent(path, Links::Keep)?.is_some() {
            return Err(Errno::EEXIST.into());
        }
        room.take(Node::Removed.cost(path))?;
        let (parent, name) = self.adopt_parent(path, room)?;
        let stat = self.new_stat(DIRECTORY | 0o755);
        let node = self.add_directory(stat, None);
        self.put(parent, name, node)
    }

    fn remove_file(&mut self, path: &[u8], room: &mut Room) -> FsResult<()> {
        if self.stat(path, Links::Keep)?.kind().is_dir { Err(Errno::EISDIR.into()) } else { self.remove(path, room) }
    }

    fn remove_directory(&mut self, path: &[u8], room: &mut Room) -> FsResult<()> {
        self.require_empty_directory(path, *room)?;
        self.remove(path, room)
    }

    fn rename(&mut self, from: &[u8], to: &[u8], room: &mut Room) -> FsResult<()> {
        // The checks come in Linux's order.
        let source = self.find_in_parent(from, Links::Keep)?;
        let target = self.find_in_parent(to, Links::Keep)?;
        let is_dir = source.ok_or(Errno::ENOENT)?.stat().kind().is_dir;
        match target {
            _ if from == to => return Ok(()),
            _ if below(to, from).is_some() => return Err(Errno::EINVAL.into()),
            _ if below(from, to).is_some() => return Err(Errno::ENOTEMPTY.into()),
            Some(_) if is_dir => self.require_empty_directory(to, *room)?,
            Some(target) if target.stat().kind().is_dir => return Err(Errno::EISDIR.into()),
            _ => {}
        }
        room.take(Node::Removed.cost(to))?;
        let (old_parent, old_name) = self.adopt_parent(from, room)?;
        let (new_parent, new_name) = self.adopt_parent(to, room)?;
        self.adopt(old_parent, old_name, room)?;
        let node = self.take(old_parent, old_name)?.ok_or(Errno::EIO)?;
        self.put(new_parent, new_name, node)
    }

    fn set_permissions(&mut self, path: &[u8], permissions: u32, room: &mut Room) -> FsResult<()> {
        let stat = self.attributes(path, room)?;
        stat.mode = stat.mode & !0o7777 | permissions & PERMISSION_MASK;
        Ok(())
    }

    fn set_times(&mut self, path: &[u8], accessed: SystemTime, modified: SystemTime, room: &mut Room) -> FsResult<()> {
        let stat = self.attributes(path, room)?;
        (stat.accessed, stat.modified) = (epoch_seconds(accessed), epoch_seconds(modified));
        Ok(())
    }
}

fn apply(write: Write<'_>, data: &mut Vec<u8>, new_size: usize) -> FsResult<()> {
    data.try_reserve(new_size.saturating_sub(data.len())).map_err(|_| Errno::ENOMEM)?;
    data.resize(new_size, 0);
    let (start, bytes) = match write {
        Write::Replace(bytes) | Write::Append(bytes) => (new_size - bytes.len(), bytes),
        Write::At(offset, bytes) if !bytes.is_empty() => (offset as usize, bytes),
        Write::At(..) | Write::Resize(_) | Write::CreateNew { .. } => (0, &[][..]),
    };
    data[start..start + bytes.len()].copy_from_slice(bytes);
    // Only the length counts against the limit, so a file that shrinks must give its memory back.
    data.shrink_to(new_size.saturating_mul(2));
    Ok(())
}
