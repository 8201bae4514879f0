//! `help`, `breakpoint` and `__builtins__`.

use super::BUILTINS;
use crate::prelude::*;

#[members(BUILTINS)]
impl Conveniences {
    /// Every module sees it, without holding it in its globals.
    #[constant]
    fn __builtins__(vm: &mut Vm) -> Ref<Module> {
        vm.builtins_module()
    }

    /// Call sys.breakpointhook.
    fn breakpoint(vm: &mut Vm, args: Args<'_>) -> Step {
        let hook = vm.sys_attr(s!("breakpointhook"))?.ok_or_else(|| runtime_error!("lost sys.breakpointhook"))?;
        vm.start_call_with(&hook, args)
    }

    /// Print the signature and docstring of an object, and those of its public members.
    fn help(vm: &mut Vm, request: &Value) -> Step {
        let show = vm.import_attr("_help", s!("show"))?;
        vm.start_call(&show, std::slice::from_ref(request))
    }
}
