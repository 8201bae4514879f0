//! `_pickle_core`: protocols 4 and 5, for `pickle`'s four functions. It writes the bytes that CPython does.

mod load;
mod opcodes;
mod save;

use montane_vm::prelude::*;

module!(PICKLE = ModuleDef::new("_pickle_core"));

#[members(PICKLE)]
impl Functions {
    /// `name_of(object, name)` gives the module and the name that a global is pickled by.
    fn dumps(
        vm: &mut Vm,
        object: &Value,
        protocol: i32,
        reducers: &Ref<Dict>,
        name_of: &Value,
        buffer_class: &Ref<Type>,
    ) -> PyResult<Ref<Bytes>> {
        save::dumps(vm, object, save::Setup { protocol: protocol as u8, reducers, name_of, buffer_class })
    }

    /// Goes on from `position` through whole opcodes. Gives the position reached, and how many more bytes the pickle
    /// has at least: zero if it is complete, and `None` if `loads` cannot take it.
    fn scan(vm: &mut Vm, data: Buffer<'_>, position: i64) -> PyResult<(usize, Option<usize>)> {
        let position = usize::try_from(position).unwrap_or(0).min(data.len());
        vm.charge_items(data.len() - position).map(|()| opcodes::scan(&data, position))
    }

    fn loads(vm: &mut Vm, data: &Ref<Bytes>, helper: Value, error_class: &Ref<Type>) -> Step {
        vm.run(load::Load::new(data.clone(), helper, error_class.clone()))
    }
}
