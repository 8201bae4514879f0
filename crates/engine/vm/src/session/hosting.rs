//! What a host that compiles or checks source itself needs from a session.

use montane_compiler::CompileError;
use montane_types::{Feed, Host, MontyException};

use super::Session;
use crate::boundary::export_exception;
use crate::builtins::compile::compile_error;
use crate::import::directory_of;
use crate::prelude::*;

fn names_in(namespace: &Dict) -> Vec<String> {
    namespace.table().iter().filter_map(|(name, _)| Some(name.downcast::<Str>()?.as_str()?.to_owned())).collect()
}

impl Session {
    /// The exception with which a feed of that source would have failed.
    pub fn describe(&mut self, error: CompileError, host: &mut dyn Host) -> MontyException {
        let mut exception = self.enter_with(host, |vm| {
            vm.begin_turn();
            let error = compile_error(vm, error);
            let exception = export_exception(vm, &error);
            vm.end_turn();
            exception
        });
        exception.at_compile_time = true;
        exception
    }

    /// How many feeds have started, which is the number of the next.
    pub fn feed_count(&self) -> u64 {
        self.vm.roots.feed.count
    }

    /// The names that are defined in `__main__`.
    pub fn global_names(&mut self) -> Vec<String> {
        self.enter(|vm| names_in(&vm.roots.main.dict))
    }

    /// The keys of `sys.modules`.
    pub fn module_names(&mut self) -> Vec<String> {
        self.enter(|vm| names_in(&vm.modules()))
    }

    /// Where `feed`, as it starts, would look for a top-level module.
    pub fn import_directories(&mut self, feed: &Feed) -> Vec<String> {
        self.enter(|vm| {
            let moved = feed.cwd.as_ref().or(feed.initial_cwd.as_ref().filter(|_| vm.roots.feed.count == 0));
            let cwd = moved.cloned().unwrap_or_else(|| vm.roots.feed.cwd.to_string());
            let sys = vm.modules().get_name(s!("sys")).and_then(|sys| sys.into_ref::<Module>().ok());
            let Some(path) = sys.and_then(|sys| sys.dict.get_name(s!("path"))?.into_ref::<List>().ok()) else {
                return vec![cwd];
            };
            let directory = |entry: &Value| Some(directory_of(entry.downcast::<Str>()?.as_str()?, &cwd));
            path.items().iter().filter_map(directory).collect()
        })
    }

    /// Whether `sys.modules` has this dotted name.
    pub fn has_imported(&mut self, module: &str) -> bool {
        self.enter(|vm| vm.modules().get_name(&Str::new(module)).is_some())
    }
}
