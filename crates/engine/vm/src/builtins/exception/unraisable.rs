//! Exceptions that nothing can catch, such as those of finalizers.

use super::{Exception, report};
use crate::builtins::INTRINSICS;
use crate::builtins::object::{OBJECT, Object};
use crate::prelude::*;

class!(HOOK_ARGS(OBJECT): Object = ClassDef::new("UnraisableHookArgs").hidden().members(5));

#[members(HOOK_ARGS)]
impl HookArgs {
    #[member]
    const EXC_TYPE: usize = 0;
    #[member]
    const EXC_VALUE: usize = 1;
    #[member]
    const EXC_TRACEBACK: usize = 2;
    #[member]
    const ERR_MSG: usize = 3;
    #[member]
    const OBJECT: usize = 4;
}

/// What `sys.unraisablehook` does unless the program replaces it.
pub fn print_unraisable(vm: &mut Vm, unraisable: &Value) -> Step {
    let exception = unraisable.has_class(&HOOK_ARGS).then(|| unraisable.member(HookArgs::EXC_VALUE)?.into_ref().ok());
    let wrong = || type_error!("sys.unraisablehook argument type must be UnraisableHookArgs");
    let exception = exception.flatten().ok_or_else(wrong)?;
    let heading = vm.str(&unraisable.member(HookArgs::ERR_MSG).into())?;
    let text = format!("{heading}:\n{}", report::render_alone(vm, &exception));
    report::write_to_stderr(vm, text)
}

#[members(INTRINSICS)]
impl Unraisable {
    /// `culprit` is the `__del__` or the callback that failed.
    fn unraisable(vm: &mut Vm, exception: &Ref<Exception>, culprit: &Value) -> Step {
        let is_finalizer = vm
            .find_attr(culprit, s!("__name__"))?
            .is_some_and(|name| name.downcast::<Str>().is_some_and(|it| **it == *"__del__"));
        let role = if is_finalizer { "deallocator" } else { "weakref callback" };
        let heading = format!("Exception ignored while calling {role} {}", vm.repr(culprit)?);
        start_unraisable(vm, exception, heading)
    }
}

/// Hands an exception that nothing can catch to `sys.unraisablehook`. `heading` says where it was raised.
pub fn start_unraisable(vm: &mut Vm, exception: &Ref<Exception>, heading: String) -> Step {
    let args = Value::from(Ref::with_class(&HOOK_ARGS, Object)?);
    let fields = tuple![exception.as_value().class(), exception, exception.traceback.get(), heading];
    fields.iter().enumerate().for_each(|(member, field)| drop(args.set_member(member, Some(field.clone()))));
    match vm.sys_attr(s!("unraisablehook"))?.filter(|hook| !hook.is_none()) {
        Some(hook) => vm.start_call(&hook, &[args]),
        None => print_unraisable(vm, &args),
    }
}
