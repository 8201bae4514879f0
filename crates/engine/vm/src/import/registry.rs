//! The modules that are linked into the interpreter. Each crate registers its own.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::{LazyLock, OnceLock};

use montane_bytecode::Verified;
use rustc_hash::FxHashMap;

use crate::prelude::*;

/// A module that is written in Python, and was compiled by its crate's build script.
#[doc(hidden)]
pub struct Embedded {
    /// Its `__name__`.
    pub name: &'static str,
    pub is_package: bool,
    /// A native module has its name, so it is imported as `_library_NAME`.
    is_behind_native: bool,
    /// It grows when the rest of the library can no longer work with a dumped copy.
    pub version: u32,
    encoded: &'static [u8],
    decoded: OnceLock<Verified>,
}

#[doc(hidden)]
pub struct EmbeddedTable(pub &'static [Embedded]);

inventory::collect!(EmbeddedTable);

/// Registers the Python modules that `montane_embed::build()` has compiled for this crate.
#[macro_export]
macro_rules! embedded_python {
    () => {
        #[allow(unsafe_code)]
        mod embedded_python {
            use $crate::__private::Embedded;
            include!(concat!(env!("OUT_DIR"), "/modules.rs"));
            $crate::__private::inventory::submit!($crate::__private::EmbeddedTable(&MODULES));
        }
    };
}

impl Embedded {
    /// # Safety
    /// `encoded` is a unit that the compiler has made.
    pub const unsafe fn new(
        name: &'static str,
        is_package: bool,
        is_behind_native: bool,
        version: u32,
        encoded: &'static [u8],
    ) -> Self {
        Self { name, is_package, is_behind_native, version, encoded, decoded: OnceLock::new() }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<EmbeddedTable>().flat_map(|table| table.0)
    }

    /// Whether it is a part of other modules, and so must never be loaded twice.
    pub(crate) fn is_helper(&self) -> bool {
        self.is_behind_native || self.unit().source.hidden
    }

    /// The code, which is decoded on first use and shared by all sessions.
    pub fn unit(&self) -> &Verified {
        let decode = || postcard::from_bytes(self.encoded).expect("the build script encoded it");
        // SAFETY: as the caller of `new` promises.
        self.decoded.get_or_init(|| unsafe { Verified::unchecked(decode()) })
    }
}

#[derive(Clone, Copy)]
pub enum Linked {
    Native(&'static ModuleDef),
    Embedded(&'static Embedded),
}

static BY_NAME: LazyLock<FxHashMap<Cow<str>, Linked>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::with_capacity_and_hasher(Linked::all().count(), Default::default());
    for module in Linked::all() {
        match by_name.entry(module.import_name()) {
            Entry::Vacant(entry) => _ = entry.insert(module),
            // Which of them a program got would depend on the linker.
            Entry::Occupied(entry) => panic!("two modules are named '{}': see modules.txt", entry.key()),
        }
    }
    by_name
});

impl Linked {
    pub fn all() -> impl Iterator<Item = Self> {
        ModuleDef::all().map(Self::Native).chain(Embedded::all().map(Self::Embedded))
    }

    pub fn named(name: &str) -> Option<Self> {
        BY_NAME.get(name).copied()
    }

    pub fn find(name: &Str) -> Option<Self> {
        Self::named(name.as_str()?)
    }

    pub(super) fn import_name(self) -> Cow<'static, str> {
        match self {
            Self::Native(def) => def.name.into(),
            Self::Embedded(module) if module.is_behind_native => format!("_library_{}", module.name).into(),
            Self::Embedded(module) => module.name.into(),
        }
    }
}
