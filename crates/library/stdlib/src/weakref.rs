//! `_weakref`: weak references and proxies. The containers are in CPython's `weakref`.

use montane_vm::prelude::objects::{WEAK_REFERENCE, Weak};
use montane_vm::prelude::*;

module!(WEAKREF = ModuleDef::new("_weakref"));
class!(PROXY(OBJECT): Weak = ClassDef::new("weakref.ProxyType"));
class!(CALLABLE_PROXY(OBJECT): Weak = ClassDef::new("weakref.CallableProxyType"));
class_getitem!(WEAK_REFERENCE, ReferenceSubscript);

/// References of a builtin class that have no callback are shared.
fn reference(vm: &mut Vm, class: &Ref<Type>, target: &Value, callback: Option<Value>) -> PyResult<Value> {
    if callback.is_none() && class.heap().is_none() {
        let (shared, passed) =
            Weak::find_to(target, |it| it.as_value().has_class(class) && it.callback.get().is_none());
        vm.charge_items(passed)?;
        if let Some(shared) = shared {
            return Ok(shared.into());
        }
    }
    Weak::new_in(class, target, callback).map(Value::from)
}

fn describe(vm: &mut Vm, this: &Ref<Weak>, kind: &str) -> PyResult<String> {
    let id = this.as_value().id();
    let Some(target) = this.get() else { return Ok(format!("<{kind} at {id:#x}; dead>")) };
    let is_named = kind == "weakref" && target.class().lookup(s!("__name__")).is_some();
    let name = if is_named {
        vm.find_attr(&target, s!("__name__"))?.filter(|it| it.downcast::<Str>().is_some())
    } else {
        None
    };
    let name = name.map(|name| vm.str(&name)).transpose()?.map(|name| format!(" ({name})")).unwrap_or_default();
    Ok(format!("<{kind} at {id:#x}; to '{}' at {:#x}{name}>", target.class().full_name(), target.id()))
}

#[members(WEAK_REFERENCE)]
impl ReferenceMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        object: &Value,
        callback: Option<Value>,
        #[kwargs] _others: Keywords<'_>,
    ) -> PyResult<Value> {
        reference(vm, cls, object, callback)
    }

    fn __init__(_this: &Value, _object: &Value, _callback: Option<&Value>) {}

    fn __call__(this: &Ref<Weak>) -> Option<Value> {
        this.get()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Weak>) -> PyResult<String> {
        describe(vm, this, "weakref")
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Weak>) -> PyResult<i64> {
        if let Some(hash) = this.hash.get() {
            return Ok(hash);
        }
        let hash = vm.hash(&this.get().ok_or_else(|| type_error!("weak object has gone away"))?)?;
        this.hash.set(Some(hash));
        Ok(hash)
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Weak>, other: &Value) -> Step {
        match other
            .downcast::<Weak>()
            .filter(|_| other.is_instance(&WEAK_REFERENCE))
            .map(|other| this.get().zip(other.get()))
        {
            Some(Some((left, right))) => vm.start_compare(CompareOp::Eq, &left, &right),
            Some(None) => Ok(Flow::ready(other.is(this.as_value()))),
            None => Ok(Flow::ready(Value::not_implemented())),
        }
    }

    #[getter]
    fn __callback__(this: &Ref<Weak>) -> Option<Value> {
        this.callback.get()
    }
}

/// The target of a proxy; any other value itself.
fn unwrap(value: &Value) -> PyResult<Value> {
    match value.downcast::<Weak>().filter(|_| value.has_class(&PROXY) || value.has_class(&CALLABLE_PROXY)) {
        Some(proxy) => {
            proxy.get().ok_or_else(|| error!(exc::REFERENCE_ERROR, "weakly-referenced object no longer exists"))
        }
        None => Ok(value.clone()),
    }
}

macro_rules! proxy_members {
    ($block:ident($class:ident);
     $($op:ident $left:ident $right:ident $in_place:ident),*;
     $($comparison:ident $compare:ident),*;
     $($unary:ident $single:ident),*;
     $($conversion:ident $builtin:literal),*) => {
        #[members($class)]
        impl $block {
            $(
                fn $left(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                    vm.start_binary(BinaryOp::$op, &unwrap(this)?, &unwrap(other)?)
                }

                fn $right(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                    vm.start_binary(BinaryOp::$op, &unwrap(other)?, &unwrap(this)?)
                }

                fn $in_place(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                    vm.start_in_place(BinaryOp::$op, &unwrap(this)?, &unwrap(other)?)
                }
            )*

            $(fn $compare(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                vm.start_compare(CompareOp::$comparison, &unwrap(this)?, &unwrap(other)?)
            })*

            $(fn $single(vm: &mut Vm, this: &Value) -> Step {
                vm.start_unary(UnaryOp::$unary, &unwrap(this)?)
            })*

            $(fn $conversion(vm: &mut Vm, this: &Value, #[rest] others: &[Value]) -> Step {
                let builtin = BUILTINS.resolve(vm, s!($builtin))?.unwrap_or_default();
                vm.start_call_bound(&builtin, &unwrap(this)?, Args::new(others))
            })*

            fn __getattribute__(vm: &mut Vm, this: &Value, name: &Value) -> Step {
                vm.start_get_attr(&unwrap(this)?, attribute_name(name)?)
            }

            fn __getitem__(vm: &mut Vm, this: &Value, key: &Value) -> Step {
                vm.start_get_item(&unwrap(this)?, key)
            }

            fn __setitem__(vm: &mut Vm, this: &Value, key: &Value, value: Value) -> Step {
                vm.start_set_item(&unwrap(this)?, key, value)
            }

            fn __delitem__(vm: &mut Vm, this: &Value, key: &Value) -> Step {
                vm.start_delete_item(&unwrap(this)?, key)
            }

            fn __contains__(vm: &mut Vm, this: &Value, item: &Value) -> Step {
                vm.start_contains(&unwrap(this)?, item)
            }

            fn __index__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
                vm.index(&unwrap(this)?)
            }

            fn __next__(vm: &mut Vm, this: &Value) -> Step {
                let target = unwrap(this)?;
                if !vm.is_iterator(&target) {
                    return Err(type_error!("Weakref proxy referenced a non-iterator '{}' object", target.type_name()));
                }
                vm.start_next(&target)
            }

            fn __rdivmod__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                let divmod = BUILTINS.resolve(vm, s!("divmod"))?.unwrap_or_default();
                vm.start_call(&divmod, &[unwrap(other)?, unwrap(this)?])
            }

            fn __repr__(vm: &mut Vm, this: &Ref<Weak>) -> PyResult<String> {
                describe(vm, this, "weakproxy")
            }

            #[constant]
            fn __hash__() {}
        }
    };
    ($block:ident($class:ident)) => {
        proxy_members!($block($class);
            Add __add__ __radd__ __iadd__, Sub __sub__ __rsub__ __isub__, Mul __mul__ __rmul__ __imul__,
            TrueDiv __truediv__ __rtruediv__ __itruediv__, FloorDiv __floordiv__ __rfloordiv__ __ifloordiv__,
            Mod __mod__ __rmod__ __imod__, Pow __pow__ __rpow__ __ipow__, LShift __lshift__ __rlshift__ __ilshift__,
            RShift __rshift__ __rrshift__ __irshift__, And __and__ __rand__ __iand__, Or __or__ __ror__ __ior__,
            Xor __xor__ __rxor__ __ixor__, MatMul __matmul__ __rmatmul__ __imatmul__;
            Eq __eq__, Ne __ne__, Lt __lt__, Le __le__, Gt __gt__, Ge __ge__;
            Neg __neg__, Pos __pos__, Invert __invert__;
            __str__ "str", __bytes__ "bytes", __bool__ "bool", __int__ "int", __float__ "float", __abs__ "abs",
            __len__ "len", __iter__ "iter", __reversed__ "reversed", __divmod__ "divmod", __setattr__ "setattr",
            __delattr__ "delattr");
    };
}

proxy_members!(ProxyMethods(PROXY));
proxy_members!(CallableProxyMethods(CALLABLE_PROXY));

#[members(CALLABLE_PROXY)]
impl ProxyCall {
    fn __call__(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        vm.start_call_with(&unwrap(this)?, args)
    }
}

#[members(WEAKREF)]
impl Functions {
    #[constant]
    #[alias("ref")]
    fn ReferenceType() -> &'static Class {
        &WEAK_REFERENCE
    }

    #[constant]
    fn ProxyType() -> &'static Class {
        &PROXY
    }

    #[constant]
    fn CallableProxyType() -> &'static Class {
        &CALLABLE_PROXY
    }

    /// Create a proxy object that weakly refers to 'object'.
    fn proxy(vm: &mut Vm, object: &Value, callback: Option<Value>) -> PyResult<Value> {
        reference(vm, if vm.is_callable(object) { &CALLABLE_PROXY } else { &PROXY }, object, callback)
    }

    /// Return a list of all weak reference objects pointing to 'object'.
    fn getweakrefs(vm: &mut Vm, object: &Value) -> PyResult<Vec<Value>> {
        let references = Weak::all_to(object);
        vm.charge_items(references.len()).map(|()| references)
    }

    /// Return the number of weak references to 'object'.
    fn getweakrefcount(vm: &mut Vm, object: &Value) -> PyResult<usize> {
        Self::getweakrefs(vm, object).map(|references| references.len())
    }

    fn _remove_dead_weakref(vm: &mut Vm, dct: &Ref<Dict>, key: &Value) -> PyResult<()> {
        let is_dead = |value: Value| value.downcast::<Weak>().is_some_and(|reference| reference.get().is_none());
        if dct.get(vm, key)?.is_some_and(is_dead) { dct.remove(vm, key).map(drop) } else { Ok(()) }
    }
}
