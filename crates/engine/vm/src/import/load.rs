//! Loads one module, whose package is loaded already.

use super::{Linked, import_error, library};
use crate::prelude::*;

/// Modules that CPython enters in `sys.modules` under a second name.
const ALIASES: [(&str, &str); 3] = [
    ("collections.abc", "_collections_abc"),
    ("_frozen_importlib", "importlib._bootstrap"),
    ("_frozen_importlib_external", "importlib._bootstrap_external"),
];

#[derive(Clone, State)]
pub struct Search {
    /// The key in `sys.modules`.
    pub name: Ref<Str>,
    pub parent: Option<Value>,
}

/// Whether the module of this dotted name is part of the interpreter.
pub fn is_bundled(name: &str) -> bool {
    Linked::named(name).is_some() || ALIASES.iter().any(|(alias, _)| *alias == name)
}

/// The source of a module, ready to run.
pub struct Body<'a> {
    pub name: &'a Ref<Str>,
    pub code: Ref<Code>,
    /// The `__path__` of a package.
    pub directories: Option<Vec<Value>>,
}

pub fn split_last(name: &Ref<Str>) -> (Ref<Str>, Ref<Str>) {
    let text = name.as_bytes();
    match memchr::memrchr(b'.', text) {
        Some(dot) => (name.piece(&text[..dot]), name.piece(&text[dot + 1..])),
        None => (Str::empty(), name.clone()),
    }
}

impl Search {
    /// Exhausted if there is no such module.
    pub fn start(self, vm: &mut Vm, may_ask_host: bool) -> Step {
        match vm.modules().get_name(&self.name) {
            Some(blocked) if blocked.is_none() => {
                let message = format!("import of {} halted; None in sys.modules", self.name);
                Err(import_error(vm, &exc::MODULE_NOT_FOUND_ERROR, message, &self.name))
            }
            Some(module) => Ok(Flow::ready(module)),
            // Finders have no say in what one module of the library imports of the others.
            None if (may_ask_host || Linked::find(&self.name).is_none()) && self.needs_finders(vm)? => {
                self.ask_finders(vm, may_ask_host)
            }
            None => self.load(vm, may_ask_host, None),
        }
    }

    /// Runs the module's source in a new module, or in `existing`.
    pub fn load(self, vm: &mut Vm, may_ask_host: bool, existing: Option<Ref<Module>>) -> Step {
        let linked = Linked::find(&self.name);
        if linked.is_some() && self.parent.is_some() {
            super::packaged::require_bundled_parent(vm, &self.name)?;
        }
        match linked {
            Some(Linked::Native(def)) => {
                let module = existing.map_or_else(|| Module::native(def), Ok)?;
                if def.is_package {
                    module.dict.set_name(s!("__path__"), List::empty())?;
                }
                self.publish(vm, module.into())
            }
            Some(Linked::Embedded(module)) => {
                if let Some(held) = library::held(vm, &self.name).filter(|_| existing.is_none() && module.is_helper()) {
                    return self.publish(vm, held);
                }
                let (name, directories) = (&Str::new(module.name), module.is_package.then(Vec::new));
                self.execute(vm, Body { name, code: Code::new(module.unit()), directories }, existing)
            }
            None => match self.stand_in(vm)? {
                Some(module) => self.publish(vm, module),
                None => self.look_outside(vm, may_ask_host, existing),
            },
        }
    }

    /// An alias, or a module that is simply an attribute of a native or host module, as `os.path` is.
    fn stand_in(&self, vm: &mut Vm) -> PyResult<Option<Value>> {
        if let Some((_, real)) = ALIASES.iter().find(|(alias, _)| *self.name == **alias) {
            return vm.import_module(real).map(Some);
        }
        let Some(parent) = self.parent.as_ref().and_then(Value::downcast::<Module>) else { return Ok(None) };
        if parent.dict.get_name(s!("__file__")).is_some() {
            return Ok(None);
        }
        Ok(parent.get(vm, &split_last(&self.name).1)?.filter(|child| child.downcast::<Module>().is_some()))
    }

    pub fn execute(self, vm: &mut Vm, body: Body<'_>, existing: Option<Ref<Module>>) -> Step {
        let is_new = existing.is_none();
        let module = existing.map_or_else(|| Module::named(body.name), Ok)?;
        let package = if body.directories.is_some() { body.name.clone() } else { split_last(body.name).0 };
        let globals = &module.dict;
        globals.set_name(s!("__doc__"), Value::none())?;
        globals.set_name(s!("__package__"), package)?;
        if let Some(directories) = body.directories {
            globals.set_name(s!("__path__"), directories)?;
        }
        globals.set_name(s!("__file__"), &*body.code.source.filename)?;
        vm.modules().set_name(&self.name, &module)?;
        if let Some(Linked::Embedded(embedded)) = Linked::find(&self.name) {
            library::hold(vm, &self.name, &module, embedded.version)?;
        }
        let step = vm.start_code(&body.code, globals, None);
        vm.then(step, Executed { search: self, is_new })
    }

    /// Enters a loaded module in `sys.modules` and in its package.
    pub fn publish(self, vm: &mut Vm, module: Value) -> Step {
        crate::boundary::name_host_module(&module, &self.name)?;
        vm.modules().set_name(&self.name, &module)?;
        let attribute = split_last(&self.name).1;
        if let Some(parent) = self.parent.as_ref().and_then(Value::downcast::<Module>) {
            parent.dict.set_name(&attribute, &module)?;
        } else if let Some(parent) = &self.parent {
            // Any object can stand in `sys.modules` as a package.
            let stored = vm.set_attr(parent, &attribute, module.clone());
            stored.or_else(
                |error| if error.is(&exc::ATTRIBUTE_ERROR) && !vm.is_aborting() { Ok(()) } else { Err(error) },
            )?;
        }
        Ok(Flow::ready(module))
    }
}

#[derive(State)]
struct Executed {
    search: Search,
    is_new: bool,
}

resumable!(Executed, "import.executed");

impl Sequel for Executed {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let (modules, name) = (vm.modules(), &self.search.name);
        if let Some(module) = modules.get_name(name).filter(|_| outcome.is_err() && self.is_new) {
            library::forget(vm, name, &module);
        }
        _ = outcome?;
        // A module may have put another object in its own place.
        let module = modules.get_name(name).ok_or_else(|| PyErr::new(&exc::KEY_ERROR, name))?;
        self.search.publish(vm, module)
    }
}
