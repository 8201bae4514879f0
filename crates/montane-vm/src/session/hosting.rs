//! What a host that compiles source itself needs from a session.

use montane_compiler::CompileError;
use montane_types::{Host, MontyException};

use super::Session;
use crate::boundary::export_exception;
use crate::builtins::compile::compile_error;
use crate::prelude::*;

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

    pub fn has_imported(&mut self, module: &str) -> bool {
        self.enter(|vm| vm.modules().get_name(&Str::new(module)).is_some())
    }
}
