//! The classes of native functions and of their descriptors.

use crate::builtins::descriptor::{reduce_to_getattr, start_get};
use crate::builtins::object::{INSTANCE, OBJECT};
use crate::builtins::str::hash_text;
use crate::native::{Native, Owner, Param, Role, Signature};
use crate::object::Kind;
use crate::prelude::*;

const fn native(name: &'static str) -> ClassDef {
    ClassDef::new(name).kind(Kind::Native).hidden()
}

class!(
    /// The class `builtin_function_or_method`.
    pub BUILTIN_FUNCTION: Native = native("builtin_function_or_method").weak()
);
class!(
    /// The class `method-wrapper`.
    pub METHOD_WRAPPER(OBJECT): Native = native("method-wrapper")
);
class!(
    /// The class `method_descriptor`.
    pub METHOD_DESCRIPTOR(OBJECT): Native = native("method_descriptor")
);
class!(
    /// The class `wrapper_descriptor`.
    pub WRAPPER_DESCRIPTOR(OBJECT): Native = native("wrapper_descriptor")
);
class!(
    /// The class `classmethod_descriptor`.
    pub CLASSMETHOD_DESCRIPTOR(OBJECT): Native = native("classmethod_descriptor")
);
class!(
    /// The class `getset_descriptor`.
    pub GETSET_DESCRIPTOR(OBJECT): Native = native("getset_descriptor")
);

impl Signature {
    /// As `__text_signature__` has it. Defaults are shown as `None`, which is all that is known of most.
    pub(crate) fn text(&self, receiver: Option<&str>) -> String {
        let (only, positional) = (usize::from(self.positional_only), usize::from(self.positional));
        let show = |param: &Param| if param.required { param.name.to_owned() } else { format!("{}=None", param.name) };
        let mut parts: Vec<String> =
            receiver.map(String::from).into_iter().chain(self.params[..only].iter().map(show)).collect();
        parts.extend((!parts.is_empty()).then(|| "/".into()));
        parts.extend(self.params[only..positional].iter().map(show));
        parts
            .extend(self.rest.then_some("*args").or((positional < self.params.len()).then_some("*")).map(String::from));
        parts.extend(self.params[positional..].iter().map(show));
        parts.extend(self.kwargs.then(|| "**kwargs".into()));
        format!("({})", parts.join(", "))
    }
}

impl Native {
    fn owner_class(&self) -> Option<Value> {
        match self.def.owner {
            Owner::Class(class) => Some(class.into()),
            Owner::Module(_) => None,
        }
    }

    fn describe(&self, class: &Ref<Type>) -> String {
        let (name, owner) = (self.def.name, self.def.owner.name());
        let receiver = self.receiver.clone().or_else(|| self.owner_class().filter(|_| class.is(&BUILTIN_FUNCTION)));
        match receiver.map(|receiver| format!("{} object at {:#x}", receiver.type_name(), receiver.id())) {
            Some(receiver) if class.is(&METHOD_WRAPPER) => format!("<method-wrapper '{name}' of {receiver}>"),
            Some(receiver) => format!("<built-in method {name} of {receiver}>"),
            None if class.is(&BUILTIN_FUNCTION) => format!("<built-in function {name}>"),
            None if class.is(&WRAPPER_DESCRIPTOR) => format!("<slot wrapper '{name}' of '{owner}' objects>"),
            None if class.is(&GETSET_DESCRIPTOR) => format!("<attribute '{name}' of '{owner}' objects>"),
            None => format!("<method '{name}' of '{owner}' objects>"),
        }
    }
}

/// Declares one block of members for each of several classes.
macro_rules! for_each_class {
    ($($block:ident($class:ident)),*: $members:tt) => {$(
        #[members($class)]
        impl $block $members
    )*};
}

for_each_class!(
    FunctionNames(BUILTIN_FUNCTION), WrapperNames(METHOD_WRAPPER), MethodNames(METHOD_DESCRIPTOR),
    SlotNames(WRAPPER_DESCRIPTOR), ClassMethodNames(CLASSMETHOD_DESCRIPTOR), GetterNames(GETSET_DESCRIPTOR): {
    fn __repr__(this: &Ref<Native>) -> String {
        this.describe(&this.as_value().class())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Native>) -> PyResult<Value> {
        match this.receiver.clone().or_else(|| this.owner_class()) {
            Some(owner) => reduce_to_getattr(vm, owner, this.def.name.into()),
            None => Ok(this.def.name.into()),
        }
    }

    #[getter]
    fn __name__(this: &Ref<Native>) -> &'static str {
        this.def.name
    }

    #[getter]
    fn __qualname__(this: &Ref<Native>) -> String {
        let receiver = this.receiver.as_ref().filter(|_| this.as_value().has_class(&BUILTIN_FUNCTION));
        match receiver.map(|it| it.downcast::<Type>().cloned().unwrap_or_else(|| it.class())) {
            Some(class) => format!("{}.{}", class.qualname(), this.def.name),
            None => this.def.qualname(),
        }
    }

    #[getter]
    fn __doc__(vm: &mut Vm, this: &Ref<Native>) -> Value {
        let assigned = vm.assigned_to_builtin(this.as_value(), "__doc__");
        assigned.unwrap_or_else(|| Some(this.def.doc).filter(|doc| !doc.is_empty()).into())
    }
});

for_each_class!(
    FunctionCall(BUILTIN_FUNCTION), WrapperCall(METHOD_WRAPPER), MethodCall(METHOD_DESCRIPTOR),
    SlotCall(WRAPPER_DESCRIPTOR), ClassMethodCall(CLASSMETHOD_DESCRIPTOR): {
    fn __call__(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        vm.start_call_with(this, args)
    }

    #[getter]
    fn __text_signature__(vm: &mut Vm, this: &Ref<Native>) -> Value {
        let receiver = match (this.def.role, this.def.owner) {
            (Role::ClassMethod | Role::New, _) => Some("$type"),
            (Role::Function, Owner::Module(_)) => Some("$module"),
            (Role::Function, Owner::Class(_)) => None,
            _ => Some("$self"),
        };
        let assigned = vm.assigned_to_builtin(this.as_value(), "__text_signature__");
        assigned.unwrap_or_else(|| this.def.signature.text(receiver).into())
    }
});

for_each_class!(BoundFunction(BUILTIN_FUNCTION), BoundWrapper(METHOD_WRAPPER): {
    fn __eq__(this: &Ref<Native>, other: &Value) -> Value {
        let Some(other) = other.exact::<Native>() else { return Value::not_implemented() };
        let receiver = |native: &Native| native.receiver.as_ref().map(Value::bits);
        (std::ptr::eq(this.def, other.def) && receiver(this) == receiver(other)).into()
    }

    fn __hash__(this: &Ref<Native>) -> i64 {
        let identity = this.receiver.as_ref().unwrap_or(this.as_value()).id();
        (identity.rotate_right(4) as i64 ^ hash_text(this.def.name.as_bytes())) >> 3
    }

    #[getter]
    fn __self__(vm: &mut Vm, this: &Ref<Native>) -> PyResult<Option<Value>> {
        match this.def.owner {
            Owner::Module(module) if this.receiver.is_none() => vm.import_module(module.name).map(Some),
            _ => Ok(this.receiver.clone().or_else(|| this.owner_class().filter(|_| this.def.role == Role::New))),
        }
    }
});

for_each_class!(
    MethodBinding(METHOD_DESCRIPTOR), SlotBinding(WRAPPER_DESCRIPTOR), ClassMethodBinding(CLASSMETHOD_DESCRIPTOR),
    GetterBinding(GETSET_DESCRIPTOR): {
    fn __get__(vm: &mut Vm, this: &Ref<Native>, instance: Option<&Value>, owner: Option<&Value>) -> Step {
        if let (Role::Method, Some(instance)) = (this.def.role, instance) {
            this.def.split_instance(Args::new(std::slice::from_ref(instance)))?;
        }
        start_get(vm, this.as_value(), instance, owner)
    }
});

for_each_class!(
    WrapperOwner(METHOD_WRAPPER), MethodOwner(METHOD_DESCRIPTOR), SlotOwner(WRAPPER_DESCRIPTOR),
    ClassMethodOwner(CLASSMETHOD_DESCRIPTOR), GetterOwner(GETSET_DESCRIPTOR): {
    #[getter]
    fn __objclass__(this: &Ref<Native>) -> Option<Value> {
        this.owner_class().map(|class| if class.is(INSTANCE.as_value()) { OBJECT.to_value() } else { class })
    }
});

#[members(BUILTIN_FUNCTION)]
impl FunctionModule {
    #[getter]
    fn __module__(vm: &mut Vm, this: &Ref<Native>) -> Value {
        let assigned = vm.assigned_to_builtin(this.as_value(), "__module__");
        assigned.unwrap_or_else(|| this.owner_class().is_none().then(|| this.def.owner.name()).into())
    }

    #[setter]
    fn set___module__(vm: &mut Vm, this: &Value, module: Value) -> PyResult<()> {
        vm.assign_to_builtin(this, "__module__", module).map(drop)
    }
}

#[members(GETSET_DESCRIPTOR)]
impl GetterAssignment {
    fn __set__(vm: &mut Vm, this: &Value, instance: &Value, value: Value) -> Step {
        vm.start_descriptor_set(this, instance, Some(value))
    }

    fn __delete__(vm: &mut Vm, this: &Value, instance: &Value) -> Step {
        vm.start_descriptor_set(this, instance, None)
    }
}
