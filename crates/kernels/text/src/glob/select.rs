//! Selecting the paths of a tree that a sequence of patterns names.

use std::collections::BTreeMap;

use super::{Pattern, has_wildcard};

/// What a name stands for. `is_dir` and `is_file` describe the target of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kind {
    pub is_dir: bool,
    pub is_file: bool,
    pub is_symlink: bool,
}

impl Kind {
    pub const DIRECTORY: Self = Self { is_dir: true, is_file: false, is_symlink: false };
    pub const FILE: Self = Self { is_dir: false, is_file: true, is_symlink: false };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: Vec<u8>,
    pub kind: Kind,
}

/// A tree to search. Paths are relative to its root, which is the empty path.
pub trait Tree {
    type Error;

    /// The entries of a directory; none if it cannot be read.
    fn list(&mut self, directory: &[u8]) -> Result<Vec<Entry>, Self::Error>;

    /// `None` if there is no such name.
    fn kind(&mut self, path: &[u8]) -> Result<Option<Kind>, Self::Error>;

    /// Accounts for work, in bytes compared or kept.
    fn charge(&mut self, work: usize) -> Result<(), Self::Error>;
}

/// Appends a name to a path, which may be empty or end in a slash.
pub fn join(directory: &[u8], name: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if matches!(directory, [] | [.., b'/']) { b"" } else { b"/" };
    [directory, separator, name].concat()
}

#[derive(Debug)]
enum Part {
    /// `**`
    Descend,
    /// What a trailing slash leaves: only a directory gets this far.
    Slash,
    Literal(Vec<u8>),
    Wildcard {
        pattern: Pattern,
        length: usize,
    },
}

/// The components of a glob pattern.
#[derive(Debug)]
pub struct Glob {
    parts: Vec<Part>,
    recurse_symlinks: bool,
}

/// The directories still to be entered from one directory, each with the parts that apply inside it.
type Visits = BTreeMap<Vec<u8>, Vec<usize>>;

impl Glob {
    pub fn new<'a>(
        parts: impl IntoIterator<Item = &'a [u8]>,
        case_sensitive: Option<bool>,
        recurse_symlinks: bool,
    ) -> Self {
        let compile = |part: &[u8]| match part {
            b"**" => Part::Descend,
            b"" => Part::Slash,
            _ if part == b".." || case_sensitive.is_none() && !has_wildcard(part) => Part::Literal(part.to_vec()),
            _ => Part::Wildcard { pattern: Pattern::new(part, case_sensitive.unwrap_or(true)), length: part.len() },
        };
        Self { parts: parts.into_iter().map(compile).collect(), recurse_symlinks }
    }

    /// Every match once, a directory's own before those below it. A directory that was matched before the last part
    /// ends in a slash. Each directory is listed at most once, however many `**` the pattern has.
    pub fn select<T: Tree>(&self, tree: &mut T) -> Result<Vec<Vec<u8>>, T::Error> {
        let mut matches = Vec::new();
        if !tree.kind(b"")?.is_some_and(|kind| kind.is_dir) {
            return Ok(matches);
        }
        let mut pending = vec![(Vec::new(), vec![0])];
        while let Some((directory, positions)) = pending.pop() {
            let positions = self.with_skipped_descents(positions);
            tree.charge(positions.len())?;
            let visits = self.search(tree, &directory, &positions, &mut matches)?;
            for (name, positions) in visits.into_iter().rev() {
                tree.charge(directory.len() + name.len())?;
                pending.push((join(&directory, &name), positions));
            }
        }
        Ok(matches)
    }

    /// Adds the positions reached when a `**` matches nothing.
    fn with_skipped_descents(&self, mut positions: Vec<usize>) -> Vec<usize> {
        positions.sort_unstable();
        let mut reached: Vec<usize> = Vec::with_capacity(positions.len() + 1);
        for mut position in positions {
            while reached.last().is_none_or(|&last| last < position) {
                reached.push(position);
                position += usize::from(matches!(self.parts.get(position), Some(Part::Descend)));
            }
        }
        reached
    }

    fn search<T: Tree>(
        &self,
        tree: &mut T,
        directory: &[u8],
        positions: &[usize],
        matches: &mut Vec<Vec<u8>>,
    ) -> Result<Visits, T::Error> {
        let part = |&position: &usize| self.parts.get(position);
        if positions.iter().any(|position| matches!(part(position), None | Some(Part::Slash))) {
            matches.push(join(directory, b""));
        }
        let lists =
            positions.iter().any(|position| matches!(part(position), Some(Part::Descend | Part::Wildcard { .. })));
        let entries = if lists { tree.list(directory)? } else { Vec::new() };

        let mut visits = Visits::new();
        let mut found = Vec::new();
        for &position in positions {
            let is_last = position + 1 == self.parts.len();
            let mut advance = |name: &[u8], kind: Kind| {
                if is_last {
                    found.push(join(directory, name));
                } else if kind.is_dir {
                    visits.entry(name.to_vec()).or_default().push(position + 1);
                }
            };
            match self.parts.get(position) {
                None | Some(Part::Slash) => {}
                Some(Part::Literal(name)) => {
                    if let Some(kind) = tree.kind(&join(directory, name))? {
                        advance(name, kind);
                    }
                }
                Some(Part::Wildcard { pattern, length }) => {
                    for Entry { name, kind } in &entries {
                        tree.charge(name.len().saturating_mul(*length) / 64)?;
                        if pattern.matches(name) {
                            advance(name, *kind);
                        }
                    }
                }
                Some(Part::Descend) => {
                    tree.charge(entries.len())?;
                    for Entry { name, kind } in &entries {
                        if kind.is_dir && (self.recurse_symlinks || !kind.is_symlink) {
                            visits.entry(name.clone()).or_default().push(position);
                        } else if is_last {
                            found.push(join(directory, name));
                        }
                    }
                }
            }
        }
        tree.charge(found.iter().map(Vec::len).sum())?;
        matches.append(&mut found);
        Ok(visits)
    }
}
