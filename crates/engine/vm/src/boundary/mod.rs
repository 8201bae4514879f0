//! Where the program meets its host: values and exceptions both ways, host calls, and stand-ins for host objects.

mod agent;
mod calls;
mod contents;
mod drain;
mod ending;
mod exceptions;
mod host_objects;
mod names;
mod pack;
mod packages;
mod proxies;
mod records;
mod unpack;

pub use calls::outcome;
pub use ending::advance_ending;
pub use exceptions::{export_exception, import_exception};
pub use host_objects::name_host_module;
pub use names::{offer_names, overrides_builtin, start_unknown_name};
pub use pack::pack;
pub use records::Crossing;
pub use unpack::unpack;

use crate::prelude::*;

/// What a session remembers of its dealings with the host.
#[derive(State)]
struct Boundary {
    /// The values that the host has given for undefined names, until a later feed's host defines them too.
    names: Ref<Dict>,
    /// The classes and modules that were made to stand for the host's, by a key that says which.
    stand_ins: Ref<Dict>,
    /// The id of each host module, by the module.
    module_ids: Ref<Dict>,
    /// The latest exceptions that came from the host, with the ids that it gave them.
    exceptions: std::cell::RefCell<HeapVec<(Value, u64)>>,
    proxies: proxies::Registry,
}

class!(BOUNDARY: Boundary = ClassDef::new("@boundary").hidden());

impl Default for Boundary {
    fn default() -> Self {
        let [names, stand_ins, module_ids] = std::array::from_fn(|_| Dict::empty());
        Self { names, stand_ins, module_ids, exceptions: Default::default(), proxies: Default::default() }
    }
}

/// The session's one stand-in for `key`, so that what crosses twice is one object.
fn stand_in(vm: &mut Vm, key: Ref<Tuple>, make: impl FnOnce(&mut Vm) -> PyResult<Value>) -> PyResult<Value> {
    let known = vm.state::<Boundary>().stand_ins.clone();
    if let Some(value) = known.get(vm, key.as_value())? {
        return Ok(value);
    }
    let value = make(vm)?;
    known.set(vm, key.as_value(), value.clone()).map(|()| value)
}

/// A class with nothing of its own, which prints as its bare name.
fn empty_subclass(metaclass: &Ref<Type>, name: &Ref<Str>, base: &Ref<Type>) -> PyResult<Ref<Type>> {
    let class = Type::new_class(metaclass, name.clone(), tuple![base], base, base.member_count(), base.traits())?;
    class.set(s!("__module__"), s!("builtins").into()).map(|()| class)
}

fn malformed(kind: montane_types::Kind) -> PyErr {
    type_error!("the host sent a malformed {}", kind.name())
}
