//! `import`, `from … import`, `__import__`, and what `importlib` needs.

use super::absent;
use super::host::File;
use super::load::{Search, split_last};
use super::{Linked, import_error, library, specs};
use crate::builtins::runtime::RUNTIME;
use crate::builtins::{BUILTINS, INTRINSICS};
use crate::native::Native;
use crate::prelude::*;

#[members(INTRINSICS)]
impl ImportIntrinsics {
    fn import_name(vm: &mut Vm, name: &Ref<Str>, fromlist: &Value, level: i64) -> Step {
        let globals = vm.globals();
        if vm.all_frames().next().is_some_and(|frame| frame.code().source.hidden) {
            // A helper is part of a native module, which neither `sys.modules` nor `__import__` can break.
            let gives_itself = !fromlist.is_none() || !name.as_bytes().contains(&b'.');
            if level == 0 && gives_itself && vm.is_displaced(name) {
                return vm.import_module(name.to_str()?).map(Flow::ready);
            }
        } else if let Some(hook) = replaced_import(vm, &globals)? {
            return vm.start_call(&hook, &[name.into(), globals.into(), Value::none(), fromlist.clone(), level.into()]);
        }
        // The optional imports of bundled modules never reach the host.
        let may_ask_host = vm.all_frames().next().is_none_or(|frame| !frame.code().source.text.is_empty());
        start(vm, name, Some(&globals), fromlist, level, may_ask_host)
    }

    fn import_from(vm: &mut Vm, module: &Value, name: &Ref<Str>) -> Step {
        let step = vm.start_find_attr(module, name);
        vm.then(step, Member { module: module.clone(), name: name.clone() })
    }

    fn import_star(vm: &mut Vm, module: &Value, namespace: Option<Value>) -> PyResult<()> {
        let namespace = namespace.unwrap_or_else(|| vm.globals().into());
        let (names, only_public) = match vm.find_attr(module, s!("__all__"))? {
            Some(all) => (all, false),
            None => (vm.get_attr(module, s!("__dict__"))?, true),
        };
        for name in vm.collect(&names)?.iter() {
            vm.charge(1)?;
            let Some(text) = name.downcast::<Str>() else {
                let (what, list) = if only_public { ("Key", "__dict__") } else { ("Item", "__all__") };
                let module = module_name(vm, module)?;
                return Err(type_error!("{what} in {module}.{list} must be str, not {}", name.type_name()));
            };
            if !(only_public && text.as_bytes().starts_with(b"_")) {
                let value = vm.get_attr(module, text)?;
                vm.set_item(&namespace, name, value)?;
            }
        }
        Ok(())
    }
}

#[members(BUILTINS)]
impl ImportBuiltin {
    /// Import a module, as the import statement does.
    fn __import__(
        vm: &mut Vm,
        #[named] name: &Value,
        #[named] globals: Option<&Value>,
        #[named] locals: Option<&Value>,
        #[named] fromlist: Option<Value>,
        #[named]
        #[default(0)]
        level: i64,
    ) -> Step {
        _ = locals;
        let name = name.downcast().ok_or_else(|| type_error!("module name must be a string"))?;
        start(vm, name, globals.and_then(Value::downcast), &fromlist.unwrap_or_default(), level, true)
    }
}

#[members(RUNTIME)]
impl ImportSupport {
    fn absolute_name(name: &Ref<Str>, package: &Ref<Str>, level: i64) -> PyResult<Ref<Str>> {
        resolve(name, package, level)
    }

    /// Runs a module's source again.
    fn load_again(vm: &mut Vm, name: &Ref<Str>, parent: Option<Value>, module: &Ref<Module>) -> Step {
        let step = Search { name: name.clone(), parent }.load(vm, true, Some(module.clone()));
        vm.then(step, Located { keep_reply: true })
    }

    /// Loads a module as if there were no finders but the standard ones. None if there is no such module.
    fn load_directly(vm: &mut Vm, name: &Ref<Str>, parent: Option<Value>, may_ask_host: bool) -> Step {
        let step = Search { name: name.clone(), parent }.load(vm, may_ask_host, None);
        vm.then(step, Located { keep_reply: true })
    }

    /// The origin of a module and whether it is a package, or None.
    fn locate(vm: &mut Vm, name: &Ref<Str>, parent: Option<Value>) -> Step {
        match Linked::find(name) {
            Some(Linked::Native(def)) => Ok(Flow::ready(("built-in", def.is_package))),
            Some(Linked::Embedded(module)) => Ok(Flow::ready(("frozen", module.is_package))),
            None => Self::search_path(vm, name, parent),
        }
    }

    /// The same, leaving out the library. A host's module has no origin, and that of a namespace package is a list.
    fn search_path(vm: &mut Vm, name: &Ref<Str>, parent: Option<Value>) -> Step {
        let step = Search { name: name.clone(), parent }.request(vm, true);
        vm.then(step, Located { keep_reply: false })
    }
}

#[derive(State)]
struct Located {
    keep_reply: bool,
}

resumable!(Located, "import.located");

impl Sequel for Located {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let describe = |reply: Value| match File::of(&reply) {
            _ if self.keep_reply => reply,
            Some(file) => (file.path, file.is_package).into(),
            None => (specs::portions(&reply), specs::portions(&reply).is_some()).into(),
        };
        Ok(Flow::ready(outcome?.item().map(describe)))
    }
}

/// The `__import__` that the program has put in place of the builtin one.
fn replaced_import(vm: &mut Vm, globals: &Dict) -> PyResult<Option<Value>> {
    let hook = match globals.get_name(s!("__builtins__")).as_ref().and_then(Value::downcast::<Dict>) {
        Some(own) => {
            Some(own.get_name(s!("__import__")).ok_or_else(|| error!(exc::IMPORT_ERROR, "__import__ not found"))?)
        }
        None => vm.builtins_module().dict.get_name(s!("__import__")),
    };
    Ok(hook.filter(|hook| hook.exact::<Native>().is_none_or(|native| native.def.name != "__import__")))
}

fn start(
    vm: &mut Vm,
    name: &Ref<Str>,
    globals: Option<&Ref<Dict>>,
    fromlist: &Value,
    level: i64,
    may_ask_host: bool,
) -> Step {
    let absolute = match level {
        ..0 => return Err(value_error!("level must be >= 0")),
        0 if name.is_empty() => return Err(value_error!("Empty module name")),
        0 => name.clone(),
        _ => resolve(name, &package_of(globals.ok_or_else(|| type_error!("globals must be a dict"))?)?, level)?,
    };
    let wanted = if vm.truth(fromlist)? {
        Wanted::Members(vm.collect(fromlist)?)
    } else {
        let below = memchr::memchr(b'.', name.as_bytes()).map_or(0, |dot| name.byte_len() - dot);
        Wanted::Package(absolute.piece(&absolute.as_bytes()[..absolute.byte_len() - below]))
    };
    vm.run(Import { name: absolute, module: None, wanted, may_ask_host, expanded_star: false, submodule: None })
}

fn package_of(globals: &Dict) -> PyResult<Ref<Str>> {
    if let Some(package) = globals.get_name(s!("__package__")).filter(|package| !package.is_none()) {
        return package.into_ref().map_err(|_| type_error!("package must be a string"));
    }
    let name = globals.get_name(s!("__name__")).ok_or_else(|| error!(exc::KEY_ERROR, "'__name__' not in globals"))?;
    let name = name.into_ref().map_err(|_| type_error!("__name__ must be a string"))?;
    Ok(if globals.get_name(s!("__path__")).is_some() { name } else { split_last(&name).0 })
}

fn resolve(name: &Ref<Str>, package: &Ref<Str>, level: i64) -> PyResult<Ref<Str>> {
    if package.is_empty() {
        return Err(error!(exc::IMPORT_ERROR, "attempted relative import with no known parent package"));
    }
    let text = package.as_bytes();
    let end = [text.len()].into_iter().chain(memchr::memrchr_iter(b'.', text)).nth(level.max(1) as usize - 1);
    let end = end.ok_or_else(|| error!(exc::IMPORT_ERROR, "attempted relative import beyond top-level package"))?;
    let base = package.piece(&text[..end]);
    if name.is_empty() { Ok(base) } else { join(&base, name) }
}

fn join(package: &Str, name: &Str) -> PyResult<Ref<Str>> {
    Str::concat([package, s!("."), name].into_iter(), 0)
}

#[derive(State)]
enum Wanted {
    /// `import a.b` gives `a`.
    Package(Ref<Str>),
    /// The names of `from … import` that may still be submodules to load.
    Members(HeapVec<Value>),
}

#[derive(State)]
struct Import {
    name: Ref<Str>,
    module: Option<Value>,
    wanted: Wanted,
    may_ask_host: bool,
    expanded_star: bool,
    /// The one being loaded.
    submodule: Option<Search>,
}

resumable!(Import, "import.import");

impl Routine for Import {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let may_ask_host = self.may_ask_host;
        if self.module.is_none() {
            self.module = Some(cx.wait(vm, |vm| vm.start_import(&self.name, may_ask_host))?);
            if let Wanted::Members(names) = &mut self.wanted {
                names.reverse();
            }
        }
        let module = self.module.clone().unwrap_or_default();
        let names = match &mut self.wanted {
            Wanted::Package(package) if package.equals(&self.name) => return Ok(module),
            Wanted::Package(package) => return cx.wait(vm, |vm| vm.start_import(package, may_ask_host)),
            Wanted::Members(names) => names,
        };
        if module.downcast::<Module>().is_none_or(|module| module.dict.get_name(s!("__path__")).is_none()) {
            return Ok(module);
        }
        loop {
            if let Some(search) = &self.submodule {
                if cx.wait_item(vm, |vm| search.clone().start(vm, may_ask_host))?.is_none() {
                    absent::stand_in_for_member(vm, search)?;
                }
                self.submodule = None;
            }
            let Some(name) = names.pop() else { return Ok(module) };
            let name = name
                .downcast::<Str>()
                .ok_or_else(|| type_error!("Item in ``from list'' must be str, not {}", name.type_name()))?;
            vm.charge(1)?;
            if **name != *"*" {
                match vm.find_attr(&module, name)? {
                    Some(member) => drop(absent::admit(vm, member)?),
                    None => {
                        self.submodule = Some(Search { name: join(&self.name, name)?, parent: Some(module.clone()) })
                    }
                }
            } else if let Some(all) = vm.find_attr(&module, s!("__all__"))?.filter(|_| !self.expanded_star) {
                self.expanded_star = true;
                vm.collect(&all)?.iter().rev().try_for_each(|name| names.add(name.clone()))?;
            }
        }
    }
}

fn module_name(vm: &mut Vm, module: &Value) -> PyResult<Ref<Str>> {
    let name = vm.find_attr(module, s!("__name__"))?.and_then(|name| name.into_ref().ok());
    Ok(name.unwrap_or_else(|| Str::new("<unknown module name>")))
}

/// Finishes `from module import name` when there may be no such attribute.
#[derive(State)]
struct Member {
    module: Value,
    name: Ref<Str>,
}

resumable!(Member, "import.member");

impl Sequel for Member {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        if let Some(value) = outcome?.item() {
            return Ok(Flow::ready(value));
        }
        // In a circular import, a submodule is not yet an attribute of its package.
        let package = module_name(vm, &self.module)?;
        if let Some(submodule) = vm.modules().get_name(&join(&package, &self.name)?) {
            return Ok(Flow::ready(submodule));
        }
        let globals = self.module.downcast::<Module>().map(|module| &module.dict);
        let file = globals.and_then(|globals| globals.get_name(s!("__file__"))?.into_ref::<Str>().ok());
        let source = match globals.is_some_and(|globals| library::is_running(vm, globals)) && *package != *"__main__" {
            true => format!("partially initialized module '{package}' (most likely due to a circular import)"),
            false => format!("'{package}'"),
        };
        let place = file.as_ref().map_or("unknown location".into(), |file| file.to_str_lossy());
        let message = format!("cannot import name '{}' from {source} ({place})", self.name);
        let error = import_error(vm, &exc::IMPORT_ERROR, message, package);
        Err(error.with_member(exc::PATH, file).with_member(exc::NAME_FROM, self.name))
    }
}
