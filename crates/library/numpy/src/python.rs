//! Natives whose work is done by embedded Python, which is loaded when one is first called.

use crate::prelude::*;

module!(
    /// What our own Python needs of Rust, and numpy's does not.
    pub SUPPORT = ModuleDef::new("_numpy_support")
);

pub fn start(vm: &mut Vm, module: &str, function: &Ref<Str>, args: Args<'_>) -> Step {
    let function = vm.import_attr(module, function)?;
    vm.start_call_with(&function, args)
}

/// Declares methods of a class, or functions of a module, that call the functions of the same names in `$module`.
#[macro_export]
macro_rules! in_python {
    (methods of $class:ident, $block:ident, $module:literal: $($name:ident),*) => {
        #[members($class)]
        impl $block {$(
            fn $name(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
                args.with_first(this, |args| $crate::python::start(vm, $module, s!(stringify!($name)), args))
            }
        )*}
    };
    (functions of $owner:ident, $block:ident, $module:literal: $($name:ident),*) => {
        #[members($owner)]
        impl $block {$(
            fn $name(vm: &mut Vm, args: Args<'_>) -> Step {
                $crate::python::start(vm, $module, s!(stringify!($name)), args)
            }
        )*}
    };
}
