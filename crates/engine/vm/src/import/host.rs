//! Modules that the host provides, as objects or as source.

use montane_compiler::Options;
use montane_types::{ModuleSearch, OsFunction};

use super::load::{Body, Search};
use super::packaged::{self, within_packages};
use crate::boundary::name_host_module;
use crate::builtins::compile::{compile, source_text};
use crate::prelude::*;

/// The host's reply, when it is a file.
pub struct File<'a> {
    pub path: &'a Ref<Str>,
    pub is_package: bool,
    source: &'a Value,
}

impl<'a> File<'a> {
    pub fn of(reply: &'a Value) -> Option<Self> {
        let [path, is_package, source] = &reply.exact::<Tuple>()?[..] else { return None };
        Some(Self { path: path.downcast()?, is_package: is_package.as_bool()?, source })
    }
}

/// The directory that an entry of `sys.path` stands for.
pub fn directory_of(entry: &str, cwd: &str) -> String {
    match entry {
        "" | "." => cwd.to_owned(),
        absolute if absolute.starts_with('/') => absolute.to_owned(),
        relative => format!("{}/{relative}", cwd.trim_end_matches('/')),
    }
}

impl Search {
    fn directories(&self, vm: &mut Vm) -> PyResult<Vec<String>> {
        let entries = match &self.parent {
            Some(parent) => vm.find_attr(parent, s!("__path__"))?,
            None => vm.sys_attr(s!("path"))?,
        };
        let cwd = vm.feed_state().cwd.to_string();
        let mut directories = Vec::new();
        for entry in entries.map(|entries| vm.collect(&entries)).transpose()?.iter().flat_map(|entries| entries.iter())
        {
            let Some(entry) = entry.downcast::<Str>().and_then(|entry| entry.as_str()) else { continue };
            directories.add(directory_of(entry, &cwd))?;
        }
        Ok(directories)
    }

    /// The host's whole search is one request, and the packages come after it. Exhausted if neither has the module.
    pub fn request(&self, vm: &mut Vm, may_ask_host: bool) -> Step {
        let has_packages = !vm.packages.is_empty();
        if !may_ask_host && !has_packages {
            return Ok(Flow::exhausted());
        }
        let (mut packaged, outside): (Vec<_>, Vec<_>) =
            self.directories(vm)?.into_iter().partition(|it| has_packages && within_packages(it).is_some());
        // A dump may be of a session that had no packages, and so has none in its `sys.path`.
        packaged.extend((has_packages && self.parent.is_none()).then(|| montane_bundle::ROOT.to_owned()));
        let step = match may_ask_host && (self.parent.is_none() || !outside.is_empty()) {
            true => vm.start_os_call(OsFunction::Import, Args::new(&[self.name.to_value(), outside.into()])),
            false => Ok(Flow::exhausted()),
        };
        if packaged.is_empty() {
            step
        } else {
            vm.then(step, OrPackaged { name: self.name.clone(), directories: packaged })
        }
    }

    pub fn look_outside(self, vm: &mut Vm, may_ask_host: bool, existing: Option<Ref<Module>>) -> Step {
        let step = self.request(vm, may_ask_host);
        vm.then(step, Asked { search: self, existing })
    }
}

#[derive(State)]
struct OrPackaged {
    name: Ref<Str>,
    #[state(serde)]
    directories: Vec<String>,
}

resumable!(OrPackaged, "import.or_packaged");

impl Sequel for OrPackaged {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let search = ModuleSearch { name: self.name.to_string(), directories: self.directories };
        // A directory without `__init__.py` is a package only if no real one follows it.
        let portions = match outcome?.item() {
            Some(reply) => match super::specs::portions(&reply) {
                Some(portions) => portions.clone(),
                None => return Ok(Flow::ready(reply)),
            },
            None => List::empty(),
        };
        if let Some(found) = packaged::find(&vm.packages, &search)? {
            return Ok(Flow::ready(found));
        }
        let is_directory =
            |path: &str| within_packages(path).is_some_and(|it| matches!(vm.packages.is_directory(it), Ok(true)));
        search.portions(is_directory).into_iter().try_for_each(|portion| portions.push(portion.into()))?;
        Ok(if portions.is_empty() { Flow::exhausted() } else { Flow::ready(tuple![(), true, portions]) })
    }
}

#[derive(State)]
struct Asked {
    search: Search,
    existing: Option<Ref<Module>>,
}

resumable!(Asked, "import.asked");

impl Sequel for Asked {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Some(reply) = outcome?.item() else { return Ok(Flow::exhausted()) };
        if let Some(portions) = super::specs::portions(&reply) {
            return self.search.make_namespace_package(vm, portions);
        }
        let Some(file) = File::of(&reply) else {
            name_host_module(&reply, &self.search.name)?;
            return self.search.publish(vm, reply);
        };
        let path = file.path.to_str()?;
        let code = match file.source.exact::<Code>() {
            Some(code) => code.clone(),
            None => {
                let text = source_text(vm, file.source, path)?;
                let text = text.ok_or_else(|| type_error!("a module's source must be str or bytes"))?;
                Code::new(&compile(vm, text.to_str()?, path, Options::default())?)
            }
        };
        let directories =
            file.is_package.then(|| vec![path.rsplit_once('/').map_or("", |(directory, _)| directory).into()]);
        let name = &self.search.name.clone();
        self.search.execute(vm, Body { name, code, directories }, self.existing)
    }
}
