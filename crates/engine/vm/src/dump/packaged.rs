//! A package's code in a dump: the name of its wheel, its file and its number, and none of its bytecode.
//!
//! A wheel or a module is written in full where its number first appears.

use std::sync::Arc;

use montane_bundle::{Function, Module, Packages, WheelId};
use rustc_hash::FxHashMap;

use super::{LoadError, LoadResult, Loader, Saver};
use crate::State;

#[derive(Default)]
pub(super) struct SavedPackages {
    wheels: FxHashMap<*const WheelId, usize>,
    modules: FxHashMap<*const Module, usize>,
}

impl SavedPackages {
    pub fn is_empty(&self) -> bool {
        self.modules.is_empty()
    }
}

/// The number of `key`, and whether it is new.
fn number<T>(numbers: &mut FxHashMap<*const T, usize>, key: &T) -> (usize, bool) {
    let next = numbers.len();
    let number = *numbers.entry(key).or_insert(next);
    (number, number == next)
}

impl Saver {
    pub(super) fn place_in_package(&mut self, Function { module, number: function }: &Function) {
        let (module_number, is_new) = number(&mut self.packages.modules, module);
        self.serde(&(function, module_number));
        if is_new {
            let (wheel_number, is_new) = number(&mut self.packages.wheels, module.wheel());
            self.serde(&(module.path(), module.fingerprint(), wheel_number));
            if is_new {
                self.serde(module.wheel());
            }
        }
    }
}

pub(super) struct LoadedPackages {
    available: Packages,
    wheels: Vec<WheelId>,
    modules: Vec<Arc<Module>>,
}

impl LoadedPackages {
    pub fn new(available: Packages) -> Self {
        Self { available, wheels: Vec::new(), modules: Vec::new() }
    }
}

impl Loader<'_> {
    pub(super) fn place_in_package(&mut self) -> LoadResult<Function> {
        let (function, number) = (u32::load(self)?, usize::load(self)?);
        if number == self.packages.modules.len() {
            let module = self.packaged_module()?;
            self.packages.modules.push(module);
        }
        Ok(self.packages.modules.get(number).ok_or_else(|| self.invalid("a module is missing"))?.function(function))
    }

    fn packaged_module(&mut self) -> LoadResult<Arc<Module>> {
        let (path, fingerprint, number): (String, u64, usize) = self.serde()?;
        if number == self.packages.wheels.len() {
            let wheel = self.serde()?;
            self.packages.wheels.push(wheel);
        }
        let wheel = self.packages.wheels.get(number).ok_or_else(|| self.invalid("a wheel is missing"))?;
        let module = self.packages.available.module_of_dump(wheel, &path, fingerprint);
        module.map_err(|error| LoadError::Packages(error.0.into()).into())
    }
}
