//! Importing modules: native ones first, then embedded ones, then whatever the host finds.

mod absent;
mod host;
mod library;
mod load;
mod packaged;
mod registry;
mod specs;
mod statements;

use crate::prelude::*;
pub(crate) use host::directory_of;
use load::Search;
pub use load::is_bundled;
pub(crate) use packaged::bundle_error;
pub(crate) use registry::Linked;
pub use registry::{Embedded, EmbeddedTable};
pub(crate) use specs::lazy_attribute;

impl Vm {
    /// Imports a module and the packages above it, and gives the module.
    pub(crate) fn start_import(&mut self, name: &Ref<Str>, may_ask_host: bool) -> Step {
        match self.modules().get_name(name) {
            Some(module) if !module.is_none() => absent::admit(self, module).map(Flow::ready),
            _ => self.run(Descent { name: name.clone(), done: 0, parent: None, may_ask_host }),
        }
    }
}

/// The top-level modules that need no host, sorted.
pub fn bundled_names() -> Vec<&'static str> {
    let all = ModuleDef::all().map(|def| def.name).chain(Embedded::all().map(|module| module.name));
    let mut names: Vec<_> =
        all.filter(|name| !name.contains('.') && (!name.starts_with('_') || *name == "__future__")).collect();
    names.sort_unstable();
    names.dedup();
    names
}

impl Vm {
    /// An attribute of `sys`, as the program may have assigned it.
    pub fn sys_attr(&mut self, name: &Ref<Str>) -> PyResult<Option<Value>> {
        let sys = self.modules().get_name(s!("sys")).map_or_else(|| self.import_module("sys"), Ok)?;
        self.find_attr(&sys, name)
    }

    /// The directory of the session's packages, if it has any.
    pub fn packages_directory(&self) -> Option<&'static str> {
        (!self.packages.is_empty()).then_some(montane_bundle::ROOT)
    }
}

#[members(crate::builtins::runtime::RUNTIME)]
impl Inventory {
    fn bundled_modules() -> Vec<&'static str> {
        bundled_names()
    }

    fn native_modules() -> Vec<&'static str> {
        ModuleDef::all().map(|def| def.name).collect()
    }
}

/// Loads `a`, then `a.b`, then `a.b.c`.
#[derive(State)]
struct Descent {
    name: Ref<Str>,
    /// How many bytes of the name are loaded, with the dot after them.
    done: usize,
    parent: Option<Value>,
    may_ask_host: bool,
}

resumable!(Descent, "import.descent");

impl Routine for Descent {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let whole = self.name.as_bytes();
        loop {
            let rest = whole.get(self.done..).unwrap_or_default();
            let end = memchr::memchr(b'.', rest).map_or(whole.len(), |dot| self.done + dot);
            let search = Search { name: self.name.piece(&whole[..end]), parent: self.parent.clone() };
            let module = match cx.wait_item(vm, |vm| search.clone().start(vm, self.may_ask_host))? {
                Some(module) => absent::admit(vm, module)?,
                None => absent::stand_in(vm, &search)?.ok_or_else(|| absent::not_found(vm, &search))?,
            };
            if end == whole.len() {
                return Ok(module);
            }
            (self.done, self.parent) = (end + 1, Some(module));
        }
    }
}

fn import_error(vm: &mut Vm, class: &Ref<Type>, message: String, name: impl Into<Value>) -> PyErr {
    vm.instantiate_error(class, &[message.into()]).with_member(exc::NAME, name)
}
