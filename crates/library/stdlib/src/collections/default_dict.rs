//! `defaultdict`

use montane_vm::prelude::mapping::missing_key;
use montane_vm::prelude::sequence::Shown;
use montane_vm::prelude::*;

use super::iterate_items;

class!(DEFAULT_DICT(DICT): Dict = ClassDef::new("collections.defaultdict").doc("A dict that calls a factory for each missing key.").length(super::dict_length).subclassable().mapping().matches_self().members(1));
class_getitem!(DEFAULT_DICT, DefaultDictAlias);

fn factory(this: &Value) -> Value {
    this.member(DefaultDictMethods::DEFAULT_FACTORY).unwrap_or_default()
}

/// A dict of the same class and factory as `model`, with the entries of `source`.
fn start_like(vm: &mut Vm, model: &Value, source: &Value) -> Step {
    vm.start_call(model.class().as_value(), &[factory(model), source.clone()])
}

fn union(vm: &mut Vm, _: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    if left.downcast::<Dict>().and(right.downcast::<Dict>()).is_none() {
        return Ok(Value::not_implemented());
    }
    let step = start_like(vm, if left.is_instance(&DEFAULT_DICT) { left } else { right }, left);
    let union = vm
        .finish(step)?
        .into_ref::<Dict>()
        .map_err(|other| type_error!("expected a dict, not {}", other.type_name()))?;
    let step = vm.start_dict_update(&union, right);
    vm.finish(step)
}

operators!(DEFAULT_DICT, DefaultDictOperators, union; Or: __or__ __ror__);

#[derive(State)]
struct StoreDefault {
    dict: Ref<Dict>,
    key: Value,
}

resumable!(StoreDefault, "defaultdict.store");

impl Sequel for StoreDefault {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        self.dict.set_default(vm, &self.key, &outcome?.value()).map(Flow::ready)
    }
}

#[members(DEFAULT_DICT)]
impl DefaultDictMethods {
    #[member]
    const DEFAULT_FACTORY: usize = 0;

    fn __init__(vm: &mut Vm, this: &Ref<Dict>, #[rest] args: &[Value], #[kwargs] kwargs: Keywords<'_>) -> Step {
        if args.first().is_some_and(|factory| !factory.is_none() && !vm.is_callable(factory)) {
            return Err(type_error!("first argument must be callable or None"));
        }
        if args.len() > 2 {
            return Err(type_error!("dict expected at most 1 argument, got {}", args.len() - 1));
        }
        this.as_value().set_member(Self::DEFAULT_FACTORY, args.first().cloned());
        Dict::start_update(vm, this, args.get(1), kwargs)
    }

    /// Store and return a new value from the factory.
    fn __missing__(vm: &mut Vm, this: &Ref<Dict>, key: Value) -> Step {
        let step = match factory(this.as_value()) {
            factory if factory.is_none() => return Err(missing_key(&key)),
            factory => vm.start_call(&factory, &[]),
        };
        vm.then(step, StoreDefault { dict: this.clone(), key })
    }

    /// A new defaultdict with the same factory and entries.
    #[alias("__copy__")]
    fn copy(vm: &mut Vm, this: &Value) -> Step {
        start_like(vm, this, this)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Ref<Str>> {
        let (entries, factory) = (Dict::repr(vm, this)?, factory(this.as_value()));
        let mut shown = Shown::new(&format!("{}(", this.as_value().class().name()))?;
        if vm.unless_cyclic(&factory, |vm| shown.repr(vm, &factory))?.is_none() {
            shown.text("...")?;
        }
        shown.text(", ")?;
        shown.str(vm, &entries)?;
        shown.close(")")
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Tuple>> {
        let args = Some(factory(this)).filter(|factory| !factory.is_none()).map_or_else(Tuple::empty, |it| tuple![it]);
        Ok(tuple![this.class(), args, (), (), iterate_items(vm, this)?])
    }
}
