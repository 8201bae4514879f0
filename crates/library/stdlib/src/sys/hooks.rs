//! The hooks of `sys` that report exceptions which nothing can catch.

use montane_vm::prelude::*;

use super::SYS;

#[members(SYS)]
impl Hooks {
    /// Handle an exception by displaying it with a traceback on sys.stderr.
    #[alias("__excepthook__")]
    fn excepthook(vm: &mut Vm, _exctype: &Value, value: &Value, _traceback: &Value) -> Step {
        let text = match value.downcast::<Exception>() {
            Some(exception) => report::render(vm, exception),
            None => {
                format!("TypeError: print_exception(): Exception expected for value, {} found\n", value.type_name())
            }
        };
        report::write_to_stderr(vm, text)
    }

    /// Handle an unraisable exception.
    #[alias("__unraisablehook__")]
    fn unraisablehook(vm: &mut Vm, unraisable: &Value) -> Step {
        report::print_unraisable(vm, unraisable)
    }
}
