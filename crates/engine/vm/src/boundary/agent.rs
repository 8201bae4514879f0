//! The interpreter's part in a `Sandbox`. The module `_tools` has the rest.

use montane_types::Packed;

use super::pack::{Packing, Purpose};
use super::{pack, unpack};
use crate::builtins::bytes::Bytes;
use crate::prelude::*;

/// A session has this once tools are installed.
#[derive(Default, State)]
struct ToolHooks {
    /// Its keys are the names that `resolve` gives a value on first use.
    names: Slot<Option<Ref<Dict>>>,
    resolve: Slot,
    /// `member(enum name, value)`
    member: Slot,
}

class!(TOOL_HOOKS: ToolHooks = ClassDef::new("@tool_hooks").hidden());
module!(AGENT = ModuleDef::new("_agent"));

#[members(AGENT)]
impl Functions {
    fn set_hooks(vm: &mut Vm, names: &Ref<Dict>, resolve: Value, member: Value) {
        let hooks = vm.state::<ToolHooks>();
        hooks.names.set(Some(names.clone()));
        hooks.resolve.set(resolve);
        hooks.member.set(member);
        vm.host_functions.get_mut().clear();
        vm.heap().invalidate_globals();
    }

    fn encode(vm: &mut Vm, value: &Value) -> PyResult<Ref<Bytes>> {
        encode_data(vm, value)
    }

    fn decode(vm: &mut Vm, encoded: &Ref<Bytes>) -> PyResult<Value> {
        reserve(encoded.len())?;
        unpack(vm, &Packed::from_bytes(encoded.to_vec()))
    }
}

/// Only data is encoded, and no iterator is advanced.
fn encode_data(vm: &mut Vm, value: &Value) -> PyResult<Ref<Bytes>> {
    let mut packing = Packing::new(Purpose::Argument, None);
    let packed = packing.pack(vm, value)?;
    match packing.undrained.first() {
        Some(lazy) => Err(type_error!("cannot pass a '{}' object to the host: make a list of it", lazy.type_name())),
        None => Bytes::new(packed.as_bytes()),
    }
}

/// The class of the tools that an undefined name stands for.
pub(super) fn start_tool_class(vm: &mut Vm, name: &Ref<Str>) -> Option<Step> {
    let hooks = vm.existing_state::<ToolHooks>()?;
    hooks.names.get()?.get_name(name)?;
    Some(vm.start_call(&hooks.resolve.get(), &[name.into()]))
}

/// `fields` are the name of an enum and a value. Where the tools have no such enum, the value stands for itself.
pub(super) fn enum_member(vm: &mut Vm, fields: &[Value]) -> PyResult<Value> {
    let Some(hooks) = vm.existing_state::<ToolHooks>() else { return Ok(fields[1].clone()) };
    vm.call(&hooks.member.get(), fields)
}

/// In a sandbox, a feed's result is its `repr` with its encoding, which the host decodes only if it is asked to.
pub(super) fn shown_result(vm: &mut Vm, value: &Value) -> Option<PyResult<Packed>> {
    let show = |vm: &mut Vm| {
        let shown = vm.repr(value)?;
        let encoded: Value = match encode_data(vm, value) {
            Ok(bytes) => bytes.into(),
            Err(error) if vm.is_aborting() => return Err(error),
            Err(error) => vm.str(error.exception().as_value())?.into(),
        };
        pack(vm, tuple![shown, encoded].as_value())
    };
    (!value.is_none() && vm.existing_state::<ToolHooks>().is_some()).then(|| show(vm))
}
