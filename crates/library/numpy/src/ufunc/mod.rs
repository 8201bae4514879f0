//! Universal functions. OWNER: ufuncs.

use crate::prelude::*;

/// `np.<name>(*args)`, for other natives.
pub fn call(_vm: &mut Vm, _name: &str, _args: &[Value]) -> PyResult<Value> {
    Err(type_error!("not written yet"))
}
