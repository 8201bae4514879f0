//! The embedded modules that a session holds, and the version of each.
//!
//! Natives and hidden helpers find one another here, whatever the program has done to `sys.modules`. A dump carries the
//! code of its modules, and keeps each for as long as this release has the same version of it. So old objects and new
//! ones share their classes, and Rust never calls Python that is older than the interface that it was written for.

use montane_bytecode::Scope;

use super::Linked;
use super::load::Search;
use crate::prelude::*;

/// How the file name of an embedded module starts.
const EMBEDDED: &[u8] = b"<stdlib>/";

#[derive(State)]
struct Library {
    /// `(module, version)`, by the name under which the module is imported.
    held: Ref<Dict>,
}

class!(LIBRARY: Library = ClassDef::new("@import.library").hidden());

impl Default for Library {
    fn default() -> Self {
        Self { held: Dict::empty() }
    }
}

fn entry(vm: &Vm, name: &Ref<Str>) -> Option<(Value, i64)> {
    let entry = vm.find_state::<Library>()?.held.get_name(name)?;
    let [module, version] = &entry.exact::<Tuple>()?[..] else { return None };
    Some((module.clone(), version.as_small_int()?))
}

pub fn held(vm: &Vm, name: &Ref<Str>) -> Option<Value> {
    entry(vm, name).map(|(module, _)| module)
}

/// The first copy of a module is the one that is held.
pub fn hold(vm: &mut Vm, name: &Ref<Str>, module: &Ref<Module>, version: u32) -> PyResult<()> {
    if held(vm, name).is_some() { Ok(()) } else { vm.state::<Library>().held.set_name(name, (module, version)) }
}

/// Takes a module out of `sys.modules` and out of the library, so that the next import runs it again.
pub fn forget(vm: &Vm, name: &Ref<Str>, module: &Value) {
    let remove = |dict: &Dict| drop(dict.table_mut().remove_name(name));
    if vm.modules().get_name(name).is_some_and(|it| it.is(module)) {
        remove(&vm.modules());
    }
    if held(vm, name).is_some_and(|it| it.is(module)) {
        vm.find_state::<Library>().into_iter().for_each(|library| remove(&library.held));
    }
}

fn is_embedded(module: &Module) -> bool {
    let file = module.dict.get_name(s!("__file__"));
    file.as_ref().and_then(Value::downcast::<Str>).is_some_and(|file| file.as_bytes().starts_with(EMBEDDED))
}

/// Whether the interpreter made this module, and not the program.
fn is_genuine(linked: Linked, module: &Value) -> bool {
    module.downcast::<Module>().is_some_and(|module| match linked {
        Linked::Embedded(_) => is_embedded(module),
        Linked::Native(_) if module.def().is_some() => true,
        Linked::Native(_) => {
            module.dict.get_name(s!("__file__")).is_none()
                && module.dict.get_name(s!("__loader__")).is_none_or(|loader| !loader.is_none())
        }
    })
}

/// Whether the body of the module with these globals is running.
pub fn is_running(vm: &Vm, globals: &Ref<Dict>) -> bool {
    vm.all_frames().any(|frame| frame.code().bytecode.scope == Scope::Module && frame.code().globals().is(globals))
}

impl Vm {
    /// The library's module of this name, if the session has loaded it.
    pub fn loaded_module(&self, name: &Ref<Str>) -> Option<Value> {
        let linked = Linked::find(name)?;
        self.modules().get_name(name).filter(|module| is_genuine(linked, module)).or_else(|| held(self, name))
    }

    /// The library's module of this absolute name, imported if need be. What the program has put in its place in
    /// `sys.modules` is not used, and stays there.
    pub fn import_module(&mut self, name: &str) -> PyResult<Value> {
        let key = Str::new(name);
        if let Some(module) = self.loaded_module(&key) {
            return Ok(module);
        } else if Linked::named(name).is_none() {
            let step = self.start_import(&key, false);
            return self.finish(step);
        }
        let parent = name.rsplit_once('.').map(|(package, _)| self.import_module(package)).transpose()?;
        if let Some(module) = self.loaded_module(&key) {
            return Ok(module);
        }
        let impostor = self.modules().get_name(&key);
        let step = Search { name: key.clone(), parent }.load(self, false, None);
        let module = self.finish(step);
        impostor.into_iter().try_for_each(|impostor| self.modules().set_name(&key, impostor))?;
        module
    }

    /// `from module import name`, from the library.
    pub fn import_attr(&mut self, module: &str, name: &Ref<Str>) -> PyResult<Value> {
        let module = self.import_module(module)?;
        self.get_attr(&module, name)
    }

    /// Whether the program has put something else in the place of this module of the library.
    pub(super) fn is_displaced(&self, name: &Ref<Str>) -> bool {
        self.modules().get_name(name).zip(Linked::find(name)).is_some_and(|(module, it)| !is_genuine(it, &module))
    }

    /// After a load, forgets each embedded module of which this release has another version. Whatever refers to the old
    /// one keeps it.
    pub(crate) fn retire_outdated_modules(&mut self) -> PyResult<()> {
        if self.find_state::<Library>().is_none() {
            self.hold_unversioned_modules()?;
        }
        let names = self.find_state::<Library>().map(|library| names_in(&library.held));
        for name in names.unwrap_or_default() {
            let Some((module, version)) = entry(self, &name) else { continue };
            let is_current = matches!(Linked::find(&name), Some(Linked::Embedded(it)) if version == it.version.into());
            if !is_current && !module.downcast::<Module>().is_some_and(|module| is_running(self, &module.dict)) {
                forget(self, &name, &module);
                let (package, attribute) = super::load::split_last(&name);
                if let Some(package) = self.modules().get_name(&package).as_ref().and_then(Value::downcast::<Module>) {
                    package.dict.table_mut().remove_name(&attribute);
                }
            }
        }
        Ok(())
    }

    /// A dump of format 1 has no library: its embedded modules are in `sys.modules`, and all are version 1.
    fn hold_unversioned_modules(&mut self) -> PyResult<()> {
        for name in names_in(&self.modules()) {
            let Some(module) = self.modules().get_name(&name).and_then(|it| it.into_ref::<Module>().ok()) else {
                continue;
            };
            if is_embedded(&module) && Linked::find(&name).is_some() {
                hold(self, &name, &module, 1)?;
                super::specs::forget_placeholders(&module);
            }
        }
        Ok(())
    }
}

fn names_in(dict: &Dict) -> Vec<Ref<Str>> {
    dict.table().iter().filter_map(|(name, _)| name.downcast().cloned()).collect()
}
