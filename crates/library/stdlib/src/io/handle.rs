//! How an open file crosses the boundary: as its path, its mode and its position.

use montane_types::Kind;
use montane_vm::prelude::boundary::Crossing;
use montane_vm::prelude::*;

boundary::submit!(Crossing { kind: Kind::FileHandle, export, import });

fn export(vm: &mut Vm, value: &Value) -> PyResult<Option<Vec<Value>>> {
    if value.class().heap().is_none() || !super::is_of_io(value) {
        return Ok(None);
    }
    let describe = vm.import_attr("_io_file", s!("handle_fields"))?;
    let fields = vm.call(&describe, std::slice::from_ref(value))?;
    Ok(fields.downcast::<Tuple>().map(|fields| fields.to_vec()))
}

fn import(vm: &mut Vm, fields: &[Value]) -> PyResult<Value> {
    let class = vm.import_attr("_descriptors", s!("MontyFileHandle"))?;
    vm.call(&class, fields)
}
