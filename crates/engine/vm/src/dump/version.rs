//! The versions of saved types. A dump lists those of its types that are past version 1, and so format 1, which has no
//! list, holds version 1 of everything.

use super::{LoadError, LoadResult};

/// A saved type that is past version 1, as [`versioned!`](crate::versioned) declares it.
pub struct Versioned {
    /// What dumps call it.
    pub name: &'static str,
    /// The version that this release writes.
    pub current: u16,
}

#[doc(hidden)]
pub struct VersionedEntry(pub &'static Versioned);

inventory::collect!(VersionedEntry);

/// Declares the version of a type that implements `State` by hand: `versioned!(VERSION = "Table", 2);`
#[doc(hidden)]
#[macro_export]
macro_rules! versioned {
    ($item:ident = $name:expr, $current:expr) => {
        static $item: $crate::__private::Versioned = $crate::__private::Versioned { name: $name, current: $current };
        $crate::__private::inventory::submit!($crate::__private::VersionedEntry(&$item));
    };
}

pub(super) fn declared() -> impl Iterator<Item = &'static Versioned> {
    inventory::iter::<VersionedEntry>().map(|entry| entry.0)
}

/// The versions in one dump. They are few, so a search by address beats a map.
#[derive(Default)]
pub(crate) struct Versions(Vec<(&'static Versioned, u16)>);

impl Versions {
    #[inline]
    pub fn of(&self, saved: &'static Versioned) -> u16 {
        self.0.iter().find(|(known, _)| std::ptr::eq(*known, saved)).map_or(1, |&(_, version)| version)
    }

    #[inline]
    pub fn note(&mut self, saved: &'static Versioned) {
        if self.of(saved) != saved.current {
            self.0.push((saved, saved.current));
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let entry = |&(saved, version): &(&Versioned, u16)| postcard::to_allocvec(&(saved.name, version));
        self.0.iter().flat_map(|it| entry(it).expect("a vector takes any bytes")).collect()
    }

    pub fn decode(mut list: &[u8]) -> LoadResult<Self> {
        let malformed = || Box::new(LoadError::Invalid("the list of versions is malformed".into()));
        let mut versions = Self::default();
        while !list.is_empty() {
            let ((name, version), rest): ((&str, u16), _) = postcard::take_from_bytes(list).map_err(|_| malformed())?;
            let saved = declared().find(|saved| saved.name == name).filter(|saved| version <= saved.current);
            let saved = saved.ok_or_else(|| LoadError::NewerType(format!("{name:.80}").into(), version))?;
            if version < 2 || versions.of(saved) != 1 {
                return Err(malformed());
            }
            versions.0.push((saved, version));
            list = rest;
        }
        Ok(versions)
    }
}
