//! Evaluating the annotations of functions, classes and modules when they are first asked for.

use crate::prelude::*;

/// `annotationlib.Format.VALUE`
const VALUE_FORMAT: i64 = 1;

/// Checks a new `__annotate__`. `None` stands for Python's.
pub(crate) fn assigned_annotate(vm: &Vm, annotate: Given<Value>, if_deleted: &str) -> PyResult<Option<Value>> {
    match annotate.0 {
        None => Err(type_error!("{if_deleted}")),
        Some(annotate) if annotate.is_none() => Ok(None),
        Some(annotate) if vm.is_callable(&annotate) => Ok(Some(annotate)),
        Some(_) => Err(type_error!("__annotate__ must be callable or None")),
    }
}

/// Calls the `__annotate__` of a function, class or module, which then keeps the result.
pub(crate) fn start_evaluate(vm: &mut Vm, owner: &Value) -> Step {
    let annotate = vm.get_attr(owner, s!("__annotate__"))?;
    let step = if vm.is_callable(&annotate) {
        vm.start_call(&annotate, &[VALUE_FORMAT.into()])
    } else {
        Ok(Flow::ready(Dict::empty()))
    };
    vm.then(step, Keep(owner.clone()))
}

#[derive(State)]
struct Keep(Value);

resumable!(Keep, "keep_annotations");

impl Sequel for Keep {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let annotations = outcome?.value();
        if annotations.downcast::<Dict>().is_none() {
            return Err(type_error!("__annotate__ returned non-dict of type '{}'", annotations.type_name()));
        }
        if let Some(function) = self.0.exact::<Function>() {
            function.set_detail(s!("__annotations__"), annotations.clone())?;
        } else if let Some(class) = self.0.downcast::<Type>() {
            class.set(s!("__annotations_cache__"), annotations.clone())?;
        } else if let Some(module) = self.0.downcast::<Module>()
            // A module whose body still runs may have more to annotate.
            && !vm.all_frames().any(|it| &*it.code().bytecode.name == "<module>" && it.code().globals().is(&module.dict))
        {
            module.dict.set_name(s!("__annotations__"), &annotations)?;
        }
        Ok(Flow::ready(annotations))
    }
}
