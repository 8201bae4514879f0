//! Where ordinary imports meet `importlib`, which no session loads until it asks for a spec, a finder or a hook.

use super::load::Search;
use super::{Linked, is_bundled};
use crate::builtins::runtime::RUNTIME;
use crate::prelude::*;

const IMPORT_SYSTEM: &str = "_import_system";
/// A path with one of these in it may lead into an archive, which only `zipimport` can search.
const ARCHIVES: [&str; 4] = [".zip", ".whl", ".egg", ".pyz"];

fn described_lazily() -> [&'static Ref<Str>; 2] {
    [s!("__spec__"), s!("__loader__")]
}

/// The `__spec__` or `__loader__` of an imported module, which are made on first use. `None` for any other name.
pub fn lazy_attribute(vm: &mut Vm, globals: &Ref<Dict>, name: &Ref<Str>) -> PyResult<Option<Value>> {
    if !described_lazily().iter().any(|lazy| lazy.equals(name)) {
        return Ok(None);
    }
    let module = globals.get_name(s!("__name__")).and_then(|name| name.into_ref::<Str>().ok());
    let is_imported = |module: Ref<Str>| {
        *module != *"__main__" && (globals.get_name(s!("__file__")).is_some() || Linked::find(&module).is_some())
    };
    if !module.is_some_and(is_imported) {
        return Ok(None);
    }
    let describe = vm.import_attr(IMPORT_SYSTEM, s!("describe"))?;
    vm.call(&describe, &[globals.into(), name.into()]).map(Some)
}

/// Modules in dumps of format 1 have `None` for both.
pub fn forget_placeholders(module: &Module) {
    for name in described_lazily().into_iter().filter(|name| module.dict.get_name(name).is_some_and(|it| it.is_none()))
    {
        module.dict.table_mut().remove_name(name);
    }
}

/// The directories of a namespace package, if that is what a search has found.
pub fn portions(reply: &Value) -> Option<&Ref<List>> {
    let [file, _, directories] = &reply.exact::<Tuple>()?[..] else { return None };
    directories.exact().filter(|_| file.is_none())
}

fn names_an_archive(entry: &Value) -> bool {
    let parts = entry.downcast::<Str>().and_then(|entry| entry.as_str()).unwrap_or_default().split('/');
    parts.into_iter().any(|part| ARCHIVES.iter().any(|suffix| part.ends_with(suffix)))
}

impl Search {
    /// Whether the program has touched the finders, or the path to search has an archive on it.
    pub fn needs_finders(&self, vm: &mut Vm) -> PyResult<bool> {
        let Some(sys) = vm.modules().get_name(s!("sys")).and_then(|sys| sys.into_ref::<Module>().ok()) else {
            return Ok(false);
        };
        if [s!("meta_path"), s!("path_hooks"), s!("path_importer_cache")]
            .iter()
            .any(|it| sys.dict.get_name(it).is_some())
        {
            return Ok(true);
        }
        let path = match &self.parent {
            _ if Linked::find(&self.name).is_some() => None,
            Some(parent) => parent.downcast::<Module>().and_then(|parent| parent.dict.get_name(s!("__path__"))),
            None => sys.dict.get_name(s!("path")),
        };
        let Some(path) = path.as_ref().and_then(Value::downcast::<List>) else { return Ok(false) };
        vm.charge(path.len())?;
        Ok(path.items().iter().any(names_an_archive))
    }

    pub fn ask_finders(self, vm: &mut Vm, may_ask_host: bool) -> Step {
        let arguments = [self.name.to_value(), self.parent.clone().into(), may_ask_host.into()];
        self.delegate(vm, s!("find_and_load"), &arguments)
    }

    pub fn make_namespace_package(self, vm: &mut Vm, portions: &Ref<List>) -> Step {
        let arguments = [self.name.to_value(), portions.into()];
        self.delegate(vm, s!("load_namespace_package"), &arguments)
    }

    fn delegate(self, vm: &mut Vm, function: &Ref<Str>, arguments: &[Value]) -> Step {
        let function = vm.import_attr(IMPORT_SYSTEM, function)?;
        let step = vm.start_call(&function, arguments);
        vm.then(step, Delegated(self))
    }
}

/// Waits for `importlib` to give the module, or `None`.
#[derive(State)]
struct Delegated(Search);

resumable!(Delegated, "import.delegated");

impl Sequel for Delegated {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let module = outcome?.value();
        if module.is_none() { Ok(Flow::exhausted()) } else { self.0.publish(vm, module) }
    }
}

#[members(RUNTIME)]
impl Finding {
    fn is_in_library(name: &Ref<Str>) -> bool {
        name.as_str().is_some_and(is_bundled)
    }

    fn is_archive(entry: &Value) -> bool {
        names_an_archive(entry)
    }

    /// The code of an embedded module and whether it is a package, or None.
    fn embedded_code(name: &Ref<Str>) -> Option<(Ref<Code>, bool)> {
        let Linked::Embedded(module) = Linked::find(name)? else { return None };
        Some((Code::new(module.unit()), module.is_package))
    }

    /// The module that the library itself would use.
    fn library_module(vm: &mut Vm, name: &str) -> PyResult<Value> {
        vm.import_module(name)
    }
}
