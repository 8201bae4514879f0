//! How `copy` and `pickle` take any object apart.

use super::{OBJECT, Object, inherits};
use crate::builtins::descriptor::MemberDescriptor;
use crate::prelude::*;

fn cannot_pickle(object: &Value) -> PyErr {
    type_error!("cannot pickle '{}' object", object.type_name())
}

/// `object.__getstate__`: the attributes, with those in `__slots__` apart.
fn default_state(vm: &mut Vm, object: &Value) -> PyResult<Value> {
    let (attributes, slots, class) = (Dict::empty(), Dict::empty(), object.class());
    let own = object.instance_attrs();
    vm.charge(own.len())?;
    own.into_iter().try_for_each(|(name, value)| attributes.set(vm, &name, value))?;
    let with_slots = class.mro().into_iter().filter(|class| class.member_count() > 0 && class.heap().is_some());
    for (_, entry) in with_slots.flat_map(|class| class.own_items()) {
        if let Some(member) = entry.exact::<MemberDescriptor>()
            && let Some(value) = vm.find_attr(object, &member.name)?
        {
            slots.set_name(&member.name, value)?;
        }
    }
    let attributes = Some(attributes).filter(|attributes| !attributes.is_empty());
    Ok(if slots.is_empty() { attributes.into() } else { (attributes, slots).into() })
}

/// `object.__getstate__()`, as its class defines it.
pub fn state_of(vm: &mut Vm, object: &Value) -> PyResult<Value> {
    vm.call_method(object, s!("__getstate__"), &[])
}

type NewArguments = (Ref<Tuple>, Option<Ref<Dict>>);

fn new_arguments(vm: &mut Vm, object: &Value) -> PyResult<Option<NewArguments>> {
    let tuple = |value: Value, method: &str| {
        value.into_ref::<Tuple>().map_err(|it| type_error!("{method} should return a tuple, not '{}'", it.type_name()))
    };
    let Some(both) = vm.call_special(object, s!("__getnewargs_ex__"), &[])? else {
        let args = vm.call_special(object, s!("__getnewargs__"), &[])?;
        return args.map(|args| Ok((tuple(args, "__getnewargs__")?, None))).transpose();
    };
    let both = tuple(both, "__getnewargs_ex__")?;
    let [args, keywords] = &both[..] else {
        return Err(value_error!("__getnewargs_ex__ should return a tuple of len 2, not {}", both.len()));
    };
    let wrong = |which: &str, kind: &str, given: &Value| {
        let given = given.type_name();
        type_error!("{which} item of the tuple returned by __getnewargs_ex__ must be a {kind}, not '{given}'")
    };
    let args = args.downcast::<Tuple>().ok_or_else(|| wrong("first", "tuple", args))?;
    let keywords = keywords.downcast::<Dict>().ok_or_else(|| wrong("second", "dict", keywords))?;
    Ok(Some((args.clone(), Some(keywords.clone()).filter(|keywords| !keywords.is_empty()))))
}

fn reduce(vm: &mut Vm, object: &Value, protocol: i32) -> PyResult<Value> {
    if protocol < 2 {
        let reduce = vm.import_attr("copyreg", s!("_reduce_ex"))?;
        return vm.call(&reduce, &[object.clone(), protocol.into()]);
    }
    let class = object.class();
    let arguments = new_arguments(vm, object)?;
    let (is_list, is_dict) = (object.downcast::<List>().is_some(), object.downcast::<Dict>().is_some());
    let hides_state = !(class.has_payload::<Object>() || is_list || is_dict || arguments.is_some());
    if hides_state && inherits(&class, s!("__getstate__")) {
        return Err(cannot_pickle(object));
    }
    let (maker, arguments) = match arguments.unwrap_or_else(|| (Tuple::empty(), None)) {
        (args, Some(keywords)) => (s!("__newobj_ex__"), tuple![class, args, keywords]),
        (args, None) => {
            (s!("__newobj__"), Args::new(&args).with_first(class.as_value(), |all| Tuple::from_slice(all.values()))?)
        }
    };
    let state = state_of(vm, object)?;
    let items = is_list.then(|| vm.iter(object)).transpose()?;
    let pairs = is_dict.then(|| vm.call_method(object, s!("items"), &[]).and_then(|pairs| vm.iter(&pairs)));
    Ok(tuple![vm.import_attr("copyreg", maker)?, arguments, state, items, pairs.transpose()?].into())
}

#[members(OBJECT)]
impl ObjectReduction {
    /// Helper for pickle.
    fn __getstate__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        default_state(vm, this)
    }

    /// Helper for pickle.
    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        reduce(vm, this, 0)
    }

    /// Helper for pickle.
    fn __reduce_ex__(vm: &mut Vm, this: &Value, protocol: i32) -> Step {
        if inherits(&this.class(), s!("__reduce__")) {
            return reduce(vm, this, protocol).map(Flow::ready);
        }
        vm.start_call_method(this, s!("__reduce__"), &[])
    }
}
