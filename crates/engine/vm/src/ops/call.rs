//! Calling anything.

use super::is_plain_method;
use crate::builtins::INTRINSICS;
use crate::builtins::class::TYPE;
use crate::builtins::function::Method;
use crate::builtins::object::OBJECT;
use crate::flow::is_paused;
use crate::native::{Borrowed, Def, Native, OwnedArgs, side_by_side};
use crate::object::Kind;
use crate::prelude::*;

impl Vm {
    /// `callee(*args)`
    #[inline]
    pub fn call(&mut self, callee: &Value, args: &[Value]) -> PyResult<Value> {
        self.call_with(callee, Args::new(args))
    }

    /// As [`Self::call`], with keyword arguments too.
    pub fn call_with(&mut self, callee: &Value, args: Args<'_>) -> PyResult<Value> {
        let step = self.start_call_with(callee, args);
        self.finish(step)
    }

    /// `object.name(*args)`
    pub fn call_method(&mut self, object: &Value, name: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
        let step = self.start_call_method(object, name, args);
        self.finish(step)
    }

    /// The pausable form of [`Self::call`].
    #[inline(always)]
    pub fn start_call(&mut self, callee: &Value, args: &[Value]) -> Step {
        match callee.exact::<Function>() {
            Some(function) if self.has_stack() => self.start_function(function, Args::new(args)),
            _ => self.start_builtin_call(callee, args),
        }
    }

    /// Each branch makes its own `Args`: copying one that was just written stalls the processor.
    #[inline(never)]
    fn start_builtin_call(&mut self, callee: &Value, args: &[Value]) -> Step {
        match (callee.exact::<Native>(), callee.exact::<Type>()) {
            _ if !self.has_stack() => self.start_call_with(callee, Args::new(args)),
            (Some(native), _) => match &native.receiver {
                None => (native.def.call)(self, native.def, Args::new(args)),
                Some(receiver) => self.start_native_bound(native.def, receiver, Args::new(args)),
            },
            (_, Some(class)) if let (Some(convert), [only]) = (class.def().and_then(|def| def.convert), args) => {
                convert(self, only)
            }
            (_, Some(class)) if !class.is(&TYPE) && class.native_constructors()[0].is_some() => {
                self.start_builtin_class(class, Args::new(Borrowed::new().prepend(callee, args)))
            }
            _ if callee.kind() == Kind::Other
                && let Some(call) = self.lookup_special(callee, s!("__call__")) =>
            {
                self.start_class_function(call, callee, Args::new(args))
            }
            _ => self.start_any_call(callee, Args::new(args)),
        }
    }

    /// The pausable form of [`Self::call_with`].
    #[inline]
    pub fn start_call_with(&mut self, callee: &Value, args: Args<'_>) -> Step {
        match callee.exact::<Function>() {
            _ if !self.has_stack() => self.guard_stack(|vm| vm.start_any_call(callee, args)),
            Some(function) => self.start_function(function, args),
            None => self.start_any_call(callee, args),
        }
    }

    fn start_any_call(&mut self, callee: &Value, args: Args<'_>) -> Step {
        if let Some(native) = callee.exact::<Native>() {
            return self.start_native(native, args);
        }
        if let Some(function) = callee.exact::<Function>() {
            return self.start_function(function, args);
        }
        if let Some(method) = callee.exact::<Method>() {
            return self.start_call_bound(&method.function, &method.receiver, args);
        }
        if let Some(class) = callee.exact::<Type>() {
            return self.start_construct(class, args);
        }
        let step = self.start_special_with(callee, s!("__call__"), args);
        step.unwrap_or_else(|| Err(type_error!("'{}' object is not callable", callee.type_name())))
    }

    #[inline]
    pub(crate) fn start_native(&mut self, native: &Native, args: Args<'_>) -> Step {
        let def = native.def;
        match &native.receiver {
            None => (def.call)(self, def, args),
            Some(receiver) => self.start_native_bound(def, receiver, args),
        }
    }

    #[inline(always)]
    fn start_native_bound(&mut self, def: &'static Def, first: &Value, args: Args<'_>) -> Step {
        #[inline(never)]
        fn with_many(vm: &mut Vm, def: &'static Def, first: &Value, args: Args<'_>) -> Step {
            args.with_first(first, |all| (def.call)(vm, def, all))
        }
        match args.values() {
            _ if args.has_keywords() => with_many(self, def, first, args),
            [] => (def.call)(self, def, Args::new(std::slice::from_ref(first))),
            [second] => (def.call)(self, def, Args::new(&side_by_side([first, second])[..])),
            [second, third] => (def.call)(self, def, Args::new(&side_by_side([first, second, third])[..])),
            _ => with_many(self, def, first, args),
        }
    }

    /// `callee(first, *args)`
    #[inline]
    pub fn start_call_bound(&mut self, callee: &Value, first: &Value, args: Args<'_>) -> Step {
        const FEW: usize = 16;
        if let Some(function) = callee.exact::<Function>().filter(|_| self.has_stack()) {
            return self.start_method(function, first, args);
        }
        if args.values().len() > FEW {
            return self.start_wide_call(callee, first, args);
        }
        args.with_first(first, |args| self.start_call_with(callee, args))
    }

    /// Each method of a chain of bound methods copies all the arguments, so the copies count.
    #[cold]
    fn start_wide_call(&mut self, callee: &Value, first: &Value, args: Args<'_>) -> Step {
        let bytes = 2 * size_of_val(args.values());
        reserve(bytes)?;
        let _copy = Charge::new(bytes);
        self.charge_items(args.values().len())?;
        args.with_first(first, |args| self.start_call_with(callee, args))
    }

    /// `object.name(*args)`. A descriptor that provides the method cannot pause.
    pub fn start_call_method(&mut self, object: &Value, name: &Ref<Str>, args: &[Value]) -> Step {
        if let Some(method) = self.cached_method(object, name).or_else(|| Self::plain_method(object, name)) {
            return self.start_class_function(method, object, Args::new(args));
        }
        let method = self.get_attr(object, name)?;
        self.start_call(&method, args)
    }

    /// Calls a special method, which is looked up on the type. `None` if the type has none.
    #[inline(never)]
    pub fn start_special(&mut self, object: &Value, name: &Ref<Str>, args: &[Value]) -> Option<Step> {
        self.start_special_with(object, name, Args::new(args))
    }

    /// As [`Self::start_special`], with keyword arguments too.
    #[inline(always)]
    pub fn start_special_with(&mut self, object: &Value, name: &Ref<Str>, args: Args<'_>) -> Option<Step> {
        let method = self.lookup_special(object, name)?;
        Some(self.start_class_function(method, object, args))
    }

    /// As [`Self::start_special`], blocking.
    pub fn call_special(&mut self, object: &Value, name: &Ref<Str>, args: &[Value]) -> PyResult<Option<Value>> {
        self.start_special(object, name, args).map(|step| self.finish(step)).transpose()
    }

    /// Binds an attribute of `object`'s class to it, and calls the result.
    #[inline(always)]
    pub fn start_class_function(&mut self, attr: Value, object: &Value, args: Args<'_>) -> Step {
        match (attr.exact::<Function>(), attr.exact::<Native>()) {
            (Some(function), _) if self.has_stack() => self.start_method(function, object, args),
            (_, Some(native)) if self.has_stack() && is_plain_method(&attr) => {
                self.start_native_bound(native.def, object, args)
            }
            _ => self.start_any_class_function(attr, object, args),
        }
    }

    #[inline(never)]
    fn start_any_class_function(&mut self, attr: Value, object: &Value, args: Args<'_>) -> Step {
        if is_plain_method(&attr) {
            return match attr.exact::<Native>() {
                Some(native) => self.guard_stack(|vm| vm.start_native_bound(native.def, object, args)),
                None => self.start_call_bound(&attr, object, args),
            };
        }
        let bound = self.guard_stack(|vm| vm.start_descriptor_get(attr, Some(object), &object.class()));
        let bound = self.finish(bound)?;
        self.start_call_with(&bound, args)
    }

    /// `callable(value)`
    pub fn is_callable(&self, value: &Value) -> bool {
        matches!(value.kind(), Kind::Function | Kind::Native | Kind::Method | Kind::Type)
            || value.class().lookup(s!("__call__")).is_some()
    }

    /// Calls a member of [`INTRINSICS`].
    pub fn start_intrinsic(&mut self, name: &Str, args: &[Value]) -> Step {
        let member = INTRINSICS.member(name).ok_or_else(|| system_error!("there is no intrinsic '{name}'"))?;
        self.start_call(member.as_value(), args)
    }

    /// `type.__call__`
    pub fn start_construct(&mut self, class: &Ref<Type>, args: Args<'_>) -> Step {
        if let ([object], true) = (args.values(), class.is(&TYPE) && !args.has_keywords()) {
            return Ok(Flow::ready(object.class()));
        }
        if class.native_constructors()[0].is_some() {
            return match args.values() {
                [only] if !args.has_keywords() => {
                    self.start_builtin_class(class, Args::new(&side_by_side([class.as_value(), only])[..]))
                }
                _ => args.with_first(class.as_value(), |all| self.start_builtin_class(class, all)),
            };
        }
        let new = self.lookup_in(class, s!("__new__"));
        let inherits_from_object = |new: &Value| Native::is_member(new, &OBJECT, "__new__");
        let Some(new) = new.filter(|new| class.heap().is_some() || class.is(&OBJECT) || !inherits_from_object(new))
        else {
            return Err(type_error!("cannot create '{}' instances", class.message_name()));
        };
        let new =
            if new.kind() == Kind::Native { Ok(Flow::ready(new)) } else { self.start_descriptor_get(new, None, class) };
        let new = self.finish(new)?;
        let step = match new.exact::<Native>().filter(|new| new.receiver.is_none() && self.has_stack()) {
            Some(new) => self.start_native_bound(new.def, class.as_value(), args),
            None => self.start_call_bound(&new, class.as_value(), args),
        };
        if is_paused(&step) {
            let args = OwnedArgs::new(args);
            return self.suspend(Initialize { class: class.clone(), args });
        }
        self.start_init(class, step?.value(), args)
    }

    /// Calls a class that has a native `__new__` of its own. `all` starts with the class.
    #[inline(always)]
    pub(crate) fn start_builtin_class(&mut self, class: &Ref<Type>, all: Args<'_>) -> Step {
        match (class.def().filter(|_| !all.has_keywords()), all.values()) {
            (Some(ClassDef { blank: Some(blank), .. }), [_]) => return Ok(Flow::ready(blank())),
            (Some(ClassDef { convert: Some(convert), .. }), [_, only]) => return convert(self, only),
            _ => {}
        }
        let ([Some(new), init], Some((_, args))) = (class.native_constructors(), all.split_first()) else {
            return Err(system_error!("a class has no native constructor"));
        };
        let flow = (new.call)(self, new, all)?;
        if flow.is_paused() {
            return self.suspend(Initialize { class: class.clone(), args: OwnedArgs::new(args) });
        }
        let instance = flow.value();
        match init {
            _ if !instance.has_class(class) => self.start_init(class, instance, args),
            Some(init) => {
                let step = self.start_native_bound(init, &instance, args);
                self.then(step, ReturnInstance(instance))
            }
            None => Ok(Flow::ready(instance)),
        }
    }

    fn start_init(&mut self, class: &Ref<Type>, instance: Value, args: Args<'_>) -> Step {
        let init = instance.is_instance(class).then(|| self.lookup_special(&instance, s!("__init__"))).flatten();
        // With `__init__` left to `object`, it is for `__new__` to refuse arguments.
        let Some(init) = init.filter(|init| !Native::is_member(init, &OBJECT, "__init__")) else {
            return Ok(Flow::ready(instance));
        };
        let step = self.start_class_function(init, &instance, args);
        self.then(step, ReturnInstance(instance))
    }
}

#[derive(State)]
struct Initialize {
    class: Ref<Type>,
    /// A pause cannot be abandoned, so a failure to keep the arguments waits for its end.
    args: PyResult<OwnedArgs>,
}

resumable!(Initialize, "initialize");

impl Sequel for Initialize {
    fn resume(self, vm: &mut Vm, instance: Step) -> Step {
        vm.start_init(&self.class, instance?.value(), self.args?.args())
    }
}

/// Follows `__init__`.
#[derive(State)]
pub(crate) struct ReturnInstance(pub Value);

resumable!(ReturnInstance, "return_instance");

impl Sequel for ReturnInstance {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        match outcome?.value() {
            result if result.is_none() => Ok(Flow::ready(self.0)),
            result => Err(type_error!("__init__() should return None, not '{}'", result.type_name())),
        }
    }
}

#[members(TYPE)]
impl ClassCall {
    fn __call__(vm: &mut Vm, this: &Ref<Type>, args: Args<'_>) -> Step {
        vm.start_construct(this, args)
    }
}
