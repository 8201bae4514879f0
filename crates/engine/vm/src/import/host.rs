//! Modules that the host provides, as objects or as source.

use montane_compiler::Options;
use montane_types::OsFunction;

use super::load::{Body, Search};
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
    /// The whole search is one request. Exhausted if the host has no such module.
    pub fn request(&self, vm: &mut Vm) -> Step {
        let entries = match &self.parent {
            Some(parent) => vm.find_attr(parent, s!("__path__"))?,
            None => vm.sys_attr(s!("path"))?,
        };
        let cwd = vm.feed_state().cwd.to_string();
        let mut directories = Vec::<Value>::new();
        for entry in entries.map(|entries| vm.collect(&entries)).transpose()?.iter().flat_map(|entries| entries.iter())
        {
            let Some(entry) = entry.downcast::<Str>().and_then(|entry| entry.as_str()) else { continue };
            directories.add(directory_of(entry, &cwd).into())?;
        }
        if directories.is_empty() && self.parent.is_some() {
            return Ok(Flow::exhausted());
        }
        vm.start_os_call(OsFunction::Import, Args::new(&[self.name.to_value(), directories.into()]))
    }

    pub fn ask_host(self, vm: &mut Vm, existing: Option<Ref<Module>>) -> Step {
        let step = self.request(vm);
        vm.then(step, Asked { search: self, existing })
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
        let Some(file) = File::of(&reply) else {
            name_host_module(&reply, &self.search.name)?;
            return self.search.publish(vm, reply);
        };
        let path = file.path.to_str()?;
        let text =
            source_text(vm, file.source, path)?.ok_or_else(|| type_error!("a module's source must be str or bytes"))?;
        let unit = compile(vm, text.to_str()?, path, Options::default())?;
        let directories =
            file.is_package.then(|| vec![path.rsplit_once('/').map_or("", |(directory, _)| directory).into()]);
        let name = &self.search.name.clone();
        self.search.execute(vm, Body { name, unit: &unit, directories }, self.existing)
    }
}
