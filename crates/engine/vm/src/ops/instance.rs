//! `isinstance` and `issubclass`.

use crate::builtins::BUILTINS;
use crate::builtins::class::TYPE;
use crate::builtins::object::OBJECT;
use crate::prelude::*;

/// A flat tuple of this many classes costs no step.
const FREE_CLASSES: usize = 8;

/// `isinstance`, for a class whose metaclass is `type`.
#[inline(always)]
pub(crate) fn quick_is_of_class(object: &Value, class: &Value) -> Option<bool> {
    let class = class.exact::<Type>()?;
    if object.header().map_or(object.as_bool().is_none(), |header| header.kind.is_core()) {
        Some(object.has_class(class) || class.is(&OBJECT))
    } else if object.is_instance(class) {
        Some(true)
    } else {
        (!object.hooks().can_disguise).then_some(false)
    }
}

/// `isinstance`, for such a class or a short tuple of them.
#[inline(always)]
pub(crate) fn quick_is_instance(object: &Value, classes: &Value) -> Option<bool> {
    let classes = classes.exact::<Tuple>().map_or(std::slice::from_ref(classes), |tuple| tuple);
    for class in Some(classes).filter(|classes| classes.len() <= FREE_CLASSES)? {
        if quick_is_of_class(object, class)? {
            return Some(true);
        }
    }
    Some(false)
}

impl Vm {
    /// `isinstance(object, class)`
    #[inline]
    pub fn is_instance(&mut self, object: &Value, class: &Value) -> PyResult<bool> {
        if class.downcast::<Type>().is_some_and(|class| object.has_class(class)) {
            return Ok(true);
        }
        if class.exact::<Type>().is_some() {
            return self.is_real_instance(object, class);
        }
        self.check_by_hook(object, class, s!("__instancecheck__"), Self::is_instance, Self::is_real_instance)
    }

    /// `issubclass(derived, class)`
    pub fn is_subclass(&mut self, derived: &Value, class: &Value) -> PyResult<bool> {
        if let Some(base) = class.exact::<Type>() {
            let known = derived.downcast::<Type>().map(|derived| derived.is_subclass(base));
            return known.map_or_else(|| self.is_real_subclass(derived, class), Ok);
        }
        self.check_by_hook(derived, class, s!("__subclasscheck__"), Self::is_subclass, Self::is_real_subclass)
    }

    fn check_by_hook(
        &mut self,
        subject: &Value,
        class: &Value,
        hook: &Ref<Str>,
        again: Check,
        plainly: Check,
    ) -> PyResult<bool> {
        if let Some(classes) = class.downcast::<Tuple>() {
            return self.any_of(classes, |vm, class| again(vm, subject, class));
        }
        match self.call_special(class, hook, std::slice::from_ref(subject))? {
            Some(result) => self.truth(&result),
            None => plainly(self, subject, class),
        }
    }

    fn any_of(
        &mut self,
        classes: &[Value],
        mut test: impl FnMut(&mut Self, &Value) -> PyResult<bool>,
    ) -> PyResult<bool> {
        self.guard_stack(|vm| {
            for class in classes {
                // What `quick_is_instance` can do is free.
                vm.charge(usize::from(classes.len() > FREE_CLASSES || class.exact::<Type>().is_none()))?;
                if test(vm, class)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// `type.__instancecheck__`, which believes an object's `__class__`.
    pub fn is_real_instance(&mut self, object: &Value, class: &Value) -> PyResult<bool> {
        match class.downcast::<Type>() {
            Some(class) if object.is_instance(class) => return Ok(true),
            Some(_) if !object.hooks().can_disguise => return Ok(false),
            Some(_) => {}
            None => drop(self.bases_of(class, "isinstance() arg 2 must be a type, a tuple of types, or a union")?),
        }
        match self.find_attr(object, s!("__class__"))? {
            Some(claimed) => self.derives(&claimed, class),
            None => Ok(false),
        }
    }

    /// `type.__subclasscheck__`
    pub(crate) fn is_real_subclass(&mut self, derived: &Value, class: &Value) -> PyResult<bool> {
        if derived.downcast::<Type>().is_none() || class.downcast::<Type>().is_none() {
            self.bases_of(derived, "issubclass() arg 1 must be a class")?;
            self.bases_of(class, "issubclass() arg 2 must be a class, a tuple of classes, or a union")?;
        }
        self.derives(derived, class)
    }

    /// Anything with a tuple of `__bases__` can stand for a class.
    fn bases_of(&mut self, class: &Value, problem: &str) -> PyResult<Ref<Tuple>> {
        self.find_attr(class, s!("__bases__"))?
            .and_then(|bases| bases.into_ref().ok())
            .ok_or_else(|| type_error!("{problem}"))
    }

    fn derives(&mut self, derived: &Value, class: &Value) -> PyResult<bool> {
        if let (Some(derived), Some(class)) = (derived.downcast::<Type>(), class.downcast::<Type>()) {
            return Ok(derived.is_subclass(class));
        }
        if derived.is(class) {
            return Ok(true);
        }
        self.charge(1)?;
        let bases = self.find_attr(derived, s!("__bases__"))?.and_then(|bases| bases.into_ref::<Tuple>().ok());
        bases.map_or(Ok(false), |bases| self.any_of(&bases, |vm, base| vm.derives(base, class)))
    }
}

type Check = fn(&mut Vm, &Value, &Value) -> PyResult<bool>;

#[members(BUILTINS)]
impl Checks {
    /// Return whether an object is an instance of a class or of a subclass thereof.
    #[shortcut(IsInstance)]
    fn isinstance(vm: &mut Vm, obj: &Value, class_or_tuple: &Value) -> PyResult<bool> {
        vm.is_instance(obj, class_or_tuple)
    }

    /// Return whether 'cls' is derived from another class or is the same class.
    fn issubclass(vm: &mut Vm, class: &Value, class_or_tuple: &Value) -> PyResult<bool> {
        vm.is_subclass(class, class_or_tuple)
    }
}

#[members(TYPE)]
impl ClassChecks {
    fn __instancecheck__(vm: &mut Vm, this: &Value, instance: &Value) -> PyResult<bool> {
        vm.is_real_instance(instance, this)
    }

    fn __subclasscheck__(vm: &mut Vm, this: &Value, subclass: &Value) -> PyResult<bool> {
        vm.is_real_subclass(subclass, this)
    }
}
