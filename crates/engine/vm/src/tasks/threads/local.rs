//! `threading.local`: an object whose `__dict__` is that of whichever thread uses it.

use super::{MAIN, Thread, Threads};
use crate::builtins::object::OBJECT;
use crate::heap::{WEAK_REFERENCE, Weak};
use crate::prelude::*;

#[derive(State)]
struct Local {
    /// For the `__init__` that runs in each thread.
    args: OwnedArgs,
    /// By the identity of the thread.
    dicts: Ref<Dict>,
}

class!(LOCAL: Local = ClassDef::new("_thread._local").subclassable().dict().weak().doc("Thread-local data"));

impl Local {
    fn add_dict(vm: &mut Vm, this: &Ref<Self>) -> PyResult<()> {
        let (ident, dict) = (vm.thread_ident(), Dict::empty());
        if ident != MAIN {
            let (thread, weak) = (Threads::of(vm).current.get(), Weak::new_in(&WEAK_REFERENCE, this.as_value(), None)?);
            let mut locals = thread.locals.borrow_mut();
            if locals.len() == locals.capacity() {
                locals.retain(|weak| weak.get().is_some());
                let live = locals.len();
                locals.grow(live)?;
            }
            locals.add(weak)?;
        }
        this.as_value().set_instance_dict(dict.clone());
        this.dicts.set(vm, &ident.into(), dict.into())
    }

    /// Does what `object` would for a special method, with the running thread's attributes.
    fn start_access(vm: &mut Vm, this: &Ref<Self>, method: &Ref<Str>, args: &[Value]) -> Step {
        let ident = Value::from(vm.thread_ident());
        if !this.dicts.contains(vm, &ident)? {
            Self::add_dict(vm, this)?;
            let init = vm.get_attr(this.as_value().class().as_value(), s!("__init__"))?;
            let init = crate::builtins::function::Method::bind(init, this.into());
            let step = vm.start_call_with(&init, this.args.args());
            vm.finish(step).or_else(|error| this.dicts.remove(vm, &ident).and(Err(error)))?;
        }
        if let Some(dict) = this.dicts.get(vm, &ident)?.and_then(|dict| dict.into_ref().ok()) {
            this.as_value().set_instance_dict(dict);
        }
        vm.start_call(&OBJECT.lookup(method).unwrap_or_default(), args)
    }
}

impl Thread {
    /// Drops the attributes that a thread which is ending has in every `_local`.
    pub(super) fn clear_locals(&self, vm: &mut Vm) -> PyResult<()> {
        for local in self.locals.take().iter().filter_map(|weak| weak.get()?.into_ref::<Local>().ok()) {
            local.as_value().set_instance_dict(Dict::empty());
            local.dicts.remove(vm, &self.ident.into())?;
        }
        Ok(())
    }
}

fn refuse_dict(this: &Ref<Local>, name: &Value) -> PyResult<()> {
    if name.downcast::<Str>().is_some_and(|name| **name == *"__dict__") {
        return Err(attribute_error!("'{}' object attribute '__dict__' is read-only", this.as_value().type_name()));
    }
    Ok(())
}

#[members(LOCAL)]
impl Methods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Local>> {
        let inits = cls.lookup(s!("__init__")).zip(OBJECT.lookup(s!("__init__")));
        if !args.values().is_empty() && inits.is_some_and(|(own, plain)| own.is(&plain)) {
            return Err(type_error!("Initialization arguments are not supported"));
        }
        let this = Ref::with_class(cls, Local { args: OwnedArgs::new(args)?, dicts: Dict::empty() })?;
        Local::add_dict(vm, &this).map(|()| this)
    }

    fn __getattribute__(vm: &mut Vm, this: &Ref<Local>, name: Value) -> Step {
        Local::start_access(vm, this, s!("__getattribute__"), &[this.into(), name])
    }

    fn __setattr__(vm: &mut Vm, this: &Ref<Local>, name: Value, value: Value) -> Step {
        refuse_dict(this, &name)?;
        Local::start_access(vm, this, s!("__setattr__"), &[this.into(), name, value])
    }

    fn __delattr__(vm: &mut Vm, this: &Ref<Local>, name: Value) -> Step {
        refuse_dict(this, &name)?;
        Local::start_access(vm, this, s!("__delattr__"), &[this.into(), name])
    }
}
