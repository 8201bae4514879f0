//! `functools`

mod cache;
mod cached_property;
mod key;
pub mod partial;

use montane_vm::prelude::*;

use self::partial::Partial;

const COLD: &[&str] = &[
    "RLock",
    "_lt_from_le",
    "_lt_from_gt",
    "_lt_from_ge",
    "_le_from_lt",
    "_le_from_gt",
    "_le_from_ge",
    "_gt_from_lt",
    "_gt_from_le",
    "_gt_from_ge",
    "_ge_from_lt",
    "_ge_from_le",
    "_ge_from_gt",
    "partialmethod",
    "singledispatch",
    "singledispatchmethod",
    "total_ordering",
    "_c3_mro",
    "_compose_mro",
    "_find_impl",
    "_make_key",
    "_singledispatchmethod_get",
    "_unwrap_partial",
    "_unwrap_partialmethod",
];
const NATIVE: &[&str] = &["Placeholder", "_PlaceholderType", "_lru_cache_wrapper", "cmp_to_key", "partial", "reduce"];

module!(
    FUNCTOOLS =
        ModuleDef::new("functools").doc("Tools for working with functions.").lazy(&[("_library_functools", COLD)])
);
module!(ACCELERATOR = ModuleDef::new("_functools").lazy(&[("functools", NATIVE)]));

#[derive(State)]
struct Reduce {
    function: Value,
    iterator: Value,
    total: Option<Value>,
    item: Option<Value>,
}

resumable!(Reduce, "functools.reduce");

impl Routine for Reduce {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if self.item.is_none() {
                self.item = cx.next(vm, &self.iterator)?;
            }
            self.total = Some(match (&self.total, &self.item) {
                (Some(total), Some(item)) => cx.call(vm, &self.function, &[total.clone(), item.clone()])?,
                (None, Some(item)) => item.clone(),
                (Some(total), None) => return Ok(total.clone()),
                (None, None) => return Err(type_error!("reduce() of empty iterable with no initial value").into()),
            });
            self.item = None;
        }
    }
}

/// The attribute names that a parameter gives, or else those of a constant of the module.
fn names(vm: &mut Vm, given: Option<Value>, default: &Ref<Str>) -> PyResult<Value> {
    given.map_or_else(|| FUNCTOOLS.resolve(vm, default).map(Value::from), Ok)
}

fn update_wrapper(
    vm: &mut Vm,
    wrapper: &Value,
    wrapped: &Value,
    assigned: Option<Value>,
    updated: Option<Value>,
) -> PyResult<()> {
    let (assigned, updated) =
        (names(vm, assigned, s!("WRAPPER_ASSIGNMENTS"))?, names(vm, updated, s!("WRAPPER_UPDATES"))?);
    for name in vm.collect(&assigned)? {
        let name = attribute_name(&name)?;
        if let Some(value) = vm.find_attr(wrapped, name)? {
            vm.set_attr(wrapper, name, value)?;
        }
    }
    for name in vm.collect(&updated)? {
        let name = attribute_name(&name)?;
        let target = vm.get_attr(wrapper, name)?;
        let source = vm.find_attr(wrapped, name)?.unwrap_or_else(|| Dict::empty().into());
        vm.call_method(&target, s!("update"), &[source])?;
    }
    vm.set_attr(wrapper, s!("__wrapped__"), wrapped)
}

#[members(FUNCTOOLS)]
impl Functions {
    #[constant]
    fn WRAPPER_ASSIGNMENTS() -> Ref<Tuple> {
        tuple![
            s!("__module__"),
            s!("__name__"),
            s!("__qualname__"),
            s!("__doc__"),
            s!("__annotate__"),
            s!("__type_params__")
        ]
    }

    #[constant]
    fn WRAPPER_UPDATES() -> Ref<Tuple> {
        tuple![s!("__dict__")]
    }

    /// Combine the items from left to right with a function of two arguments.
    fn reduce(vm: &mut Vm, function: Value, iterable: &Value, #[named] initial: Given<Value>) -> Step {
        let iterator = vm.iter(iterable).map_err(|error| {
            if error.is(&exc::TYPE_ERROR) { type_error!("reduce() arg 2 must support iteration") } else { error }
        })?;
        vm.run(Reduce { function, iterator, total: initial.0, item: None })
    }

    /// Make a wrapper look like the function that it wraps, and return it.
    fn update_wrapper(
        vm: &mut Vm,
        #[named] wrapper: Value,
        #[named] wrapped: &Value,
        #[named] assigned: Given<Value>,
        #[named] updated: Given<Value>,
    ) -> PyResult<Value> {
        update_wrapper(vm, &wrapper, wrapped, assigned.0, updated.0).map(|()| wrapper)
    }

    /// A decorator that applies `update_wrapper`.
    fn wraps(
        vm: &mut Vm,
        #[named] wrapped: &Value,
        #[named] assigned: Given<Value>,
        #[named] updated: Given<Value>,
    ) -> PyResult<Ref<Partial>> {
        let keywords = Dict::empty();
        keywords.set_name(s!("wrapped"), wrapped)?;
        keywords.set_name(s!("assigned"), names(vm, assigned.0, s!("WRAPPER_ASSIGNMENTS"))?)?;
        keywords.set_name(s!("updated"), names(vm, updated.0, s!("WRAPPER_UPDATES"))?)?;
        Ok(Ref::new(Partial::new(FUNCTOOLS.resolve(vm, s!("update_wrapper"))?.into(), tuple![], keywords)))
    }
}
