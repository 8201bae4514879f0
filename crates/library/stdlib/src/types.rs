//! `types`

use montane_vm::builtins::descriptor::MEMBER_DESCRIPTOR;
use montane_vm::builtins::dict::proxy::MAPPING_PROXY;
use montane_vm::builtins::function::{self, natives};
use montane_vm::builtins::object::{OBJECT, Object};
use montane_vm::builtins::{exception, frame, generator, generic, module, singletons};
use montane_vm::interp::CODE;
use montane_vm::prelude::*;

const IN_PYTHON: &[&str] = &[
    "DynamicClassAttribute",
    "coroutine",
    "get_original_bases",
    "new_class",
    "prepare_class",
    "resolve_bases",
    "_GeneratorWrapper",
];

module!(TYPES = ModuleDef::new("types").lazy(&[("_library_types", IN_PYTHON)]));
class!(
    /// Capsules hold the pointers of C extensions, so there are none.
    CAPSULE(OBJECT): Object = ClassDef::new("PyCapsule").hidden()
);

macro_rules! names {
    ($($name:ident = $class:path),* $(,)?) => {
        #[members(TYPES)]
        impl Names {
            $(#[constant] fn $name() -> &'static Class { &$class })*

            #[constant]
            fn __all__() -> Vec<&'static str> {
                TYPES.names().filter(|name| !name.starts_with('_')).collect()
            }

            /// Lets the generators of a function be awaited.
            fn _mark_coroutine(function: &Ref<Function>) -> PyResult<()> {
                function.set_detail(s!("iterable coroutine"), true.into())
            }

            fn _is_marked_coroutine(generator: &Ref<generator::Generator>) -> bool {
                generator.is_iterable_coroutine()
            }
        }
    };
}

names! {
    AsyncGeneratorType = generator::ASYNC_GENERATOR,
    BuiltinFunctionType = natives::BUILTIN_FUNCTION,
    BuiltinMethodType = natives::BUILTIN_FUNCTION,
    CapsuleType = CAPSULE,
    CellType = function::CELL,
    ClassMethodDescriptorType = natives::CLASSMETHOD_DESCRIPTOR,
    CodeType = CODE,
    CoroutineType = generator::COROUTINE,
    EllipsisType = singletons::ELLIPSIS_TYPE,
    FrameType = frame::FRAME,
    FunctionType = function::FUNCTION,
    GeneratorType = generator::GENERATOR,
    GetSetDescriptorType = natives::GETSET_DESCRIPTOR,
    LambdaType = function::FUNCTION,
    MappingProxyType = MAPPING_PROXY,
    MemberDescriptorType = MEMBER_DESCRIPTOR,
    MethodDescriptorType = natives::METHOD_DESCRIPTOR,
    MethodType = function::METHOD,
    MethodWrapperType = natives::METHOD_WRAPPER,
    ModuleType = module::MODULE,
    NoneType = singletons::NONE_TYPE,
    NotImplementedType = singletons::NOT_IMPLEMENTED_TYPE,
    TracebackType = exception::TRACEBACK,
    UnionType = generic::UNION,
    WrapperDescriptorType = natives::WRAPPER_DESCRIPTOR,
}
