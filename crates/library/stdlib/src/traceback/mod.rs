//! `traceback`. The interpreter's own report serves the everyday calls, and CPython's module all others.

use montane_vm::prelude::*;

const LIBRARY: &str = "_library_traceback";
const IN_PYTHON: &[&str] = &[
    "__all__",
    "FrameSummary",
    "StackSummary",
    "TracebackException",
    "clear_frames",
    "extract_stack",
    "extract_tb",
    "format_list",
    "format_stack",
    "format_tb",
    "print_last",
    "print_list",
    "print_stack",
    "print_tb",
    "walk_stack",
    "walk_tb",
    "_RECURSIVE_CUTOFF",
    "_cause_message",
    "_context_message",
];

module!(TRACEBACK = ModuleDef::new("traceback").lazy(&[(LIBRARY, IN_PYTHON)]));

fn start_in_library(vm: &mut Vm, name: &Ref<Str>, args: Args<'_>) -> Step {
    let function = vm.import_attr(LIBRARY, name)?;
    vm.start_call_with(&function, args)
}

/// The exception of `f(exception)` or `f(type, exception, exception.__traceback__)`.
fn given(args: Args<'_>) -> Option<Ref<Exception>> {
    let has_own = |exception: &&Ref<Exception>, traceback: &Value| traceback.is(&exception.traceback.get().into());
    match args.values() {
        _ if args.has_keywords() => None,
        [exception] => exception.downcast().cloned(),
        [_, exception, traceback] => exception.downcast().filter(|it| has_own(it, traceback)).cloned(),
        _ => None,
    }
}

fn handled(vm: &mut Vm, args: Args<'_>) -> Option<Ref<Exception>> {
    vm.handled_exception().filter(|_| args.values().is_empty())
}

fn print(vm: &mut Vm, exception: Option<Ref<Exception>>, name: &Ref<Str>, args: Args<'_>) -> Step {
    let Some(exception) = exception else { return start_in_library(vm, name, args) };
    let text = report::render(vm, &exception);
    report::write_to_stderr(vm, text)
}

#[members(TRACEBACK)]
impl Functions {
    /// Like print_exc() but return a string.
    fn format_exc(vm: &mut Vm, args: Args<'_>) -> Step {
        match handled(vm, args) {
            Some(exception) => Ok(Flow::ready(report::render(vm, &exception))),
            None => start_in_library(vm, s!("format_exc"), args),
        }
    }

    /// Format a stack trace and the exception information.
    fn format_exception(vm: &mut Vm, args: Args<'_>) -> Step {
        match given(args) {
            Some(exception) => Ok(Flow::ready(report::pieces(vm, &exception))),
            None => start_in_library(vm, s!("format_exception"), args),
        }
    }

    /// Format the exception part of a traceback.
    fn format_exception_only(vm: &mut Vm, args: Args<'_>) -> Step {
        let last = args.values().last().filter(|_| !args.has_keywords() && args.values().len() <= 2);
        // Without a traceback, CPython suggests no variable.
        match last.filter(|last| !last.is_instance(&exc::NAME_ERROR)).and_then(Value::downcast) {
            Some(exception) => Ok(Flow::ready(report::summary(vm, exception))),
            None => start_in_library(vm, s!("format_exception_only"), args),
        }
    }

    /// Shorthand for 'print_exception(sys.exception(), limit=limit, file=file, chain=chain)'.
    fn print_exc(vm: &mut Vm, args: Args<'_>) -> Step {
        let exception = handled(vm, args);
        print(vm, exception, s!("print_exc"), args)
    }

    /// Print exception up to 'limit' stack trace entries from 'tb' to 'file'.
    fn print_exception(vm: &mut Vm, args: Args<'_>) -> Step {
        print(vm, given(args), s!("print_exception"), args)
    }
}
