//! The Python modules inside the interpreter: part of CPython's library, under the licence in
//! `PSF-LICENSE`, and montane's own.
//!
//! ```
//! let module = montane_pylib::find("textwrap").unwrap();
//! assert!(module.unit().code.children.iter().any(|function| &*function.name == "dedent"));
//! ```

use std::sync::OnceLock;

use montane_bytecode::Unit;

/// Before the name of a module of CPython's library, finds it even if another one has replaced it.
pub const LIBRARY_PREFIX: &str = "_library_";

pub struct Module {
    /// Its `__name__`, which never has [`LIBRARY_PREFIX`].
    pub name: &'static str,
    pub is_package: bool,
    encoded: &'static [u8],
    decoded: OnceLock<Unit>,
}

// `OWN` and `LIBRARY`, each sorted by name.
include!(concat!(env!("OUT_DIR"), "/modules.rs"));

impl Module {
    const fn new(name: &'static str, is_package: bool, encoded: &'static [u8]) -> Self {
        Self { name, is_package, encoded, decoded: OnceLock::new() }
    }

    /// The code, which is decoded on first use and shared by all sessions.
    pub fn unit(&self) -> &Unit {
        self.decoded.get_or_init(|| postcard::from_bytes(self.encoded).expect("the build script encoded it"))
    }
}

/// Finds a module by its full dotted name.
pub fn find(name: &str) -> Option<&'static Module> {
    let search =
        |table: &'static [Module], name| table.binary_search_by_key(&name, |it| it.name).ok().map(|at| &table[at]);
    search(&OWN, name).or_else(|| search(&LIBRARY, name.strip_prefix(LIBRARY_PREFIX).unwrap_or(name)))
}

/// Every module. A name occurs twice if one of ours replaces CPython's.
pub fn modules() -> impl Iterator<Item = &'static Module> {
    OWN.iter().chain(&LIBRARY)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_module_is_found_and_valid() {
        for module in super::modules() {
            assert_eq!(super::find(module.name).map(|found| found.name), Some(module.name));
            assert_eq!(montane_bytecode::verify(module.unit()), Ok(()), "{}", module.name);
        }
    }
}
