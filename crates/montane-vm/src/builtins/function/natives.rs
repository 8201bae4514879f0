//! The classes of native functions and of their descriptors.

use crate::builtins::object::OBJECT;
use crate::native::Native;
use crate::object::Kind;
use crate::prelude::*;

const fn native(name: &'static str) -> ClassDef {
    ClassDef::new(name).kind(Kind::Native).hidden()
}

class!(pub BUILTIN_FUNCTION: Native = native("builtin_function_or_method").weak());
class!(pub METHOD_WRAPPER(OBJECT): Native = native("method-wrapper"));
class!(pub METHOD_DESCRIPTOR(OBJECT): Native = native("method_descriptor"));
class!(pub WRAPPER_DESCRIPTOR(OBJECT): Native = native("wrapper_descriptor"));
class!(pub CLASSMETHOD_DESCRIPTOR(OBJECT): Native = native("classmethod_descriptor"));
class!(pub GETSET_DESCRIPTOR(OBJECT): Native = native("getset_descriptor"));
