//! `types`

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

            fn _is_marked_coroutine(generator: &Ref<objects::Generator>) -> bool {
                generator.is_iterable_coroutine()
            }
        }
    };
}

names! {
    AsyncGeneratorType = objects::ASYNC_GENERATOR,
    BuiltinFunctionType = objects::BUILTIN_FUNCTION,
    BuiltinMethodType = objects::BUILTIN_FUNCTION,
    CapsuleType = CAPSULE,
    CellType = objects::CELL,
    ClassMethodDescriptorType = objects::CLASSMETHOD_DESCRIPTOR,
    CodeType = objects::CODE,
    CoroutineType = objects::COROUTINE,
    EllipsisType = objects::ELLIPSIS_TYPE,
    FrameType = objects::FRAME,
    FunctionType = objects::FUNCTION,
    GeneratorType = objects::GENERATOR,
    GetSetDescriptorType = objects::GETSET_DESCRIPTOR,
    LambdaType = objects::FUNCTION,
    MappingProxyType = mapping::MAPPING_PROXY,
    MemberDescriptorType = objects::MEMBER_DESCRIPTOR,
    MethodDescriptorType = objects::METHOD_DESCRIPTOR,
    MethodType = objects::METHOD,
    MethodWrapperType = objects::METHOD_WRAPPER,
    ModuleType = objects::MODULE,
    NoneType = objects::NONE_TYPE,
    NotImplementedType = objects::NOT_IMPLEMENTED_TYPE,
    TracebackType = objects::TRACEBACK,
    UnionType = objects::UNION,
    WrapperDescriptorType = objects::WRAPPER_DESCRIPTOR,
}
