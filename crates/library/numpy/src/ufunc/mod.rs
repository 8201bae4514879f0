//! Universal functions. OWNER: ufuncs.

use crate::prelude::*;

/// `np.<name>(*args)`, for other natives.
pub fn call(_vm: &mut Vm, _name: &str, _args: &[Value]) -> PyResult<Value> {
    Err(type_error!("not written yet"))
}

/// Warns of `faults`, or raises, as `np.errstate` says.
pub fn report(_vm: &mut Vm, _faults: montane_arrays::ops::Faults, _name: &str) -> PyResult<()> {
    Err(type_error!("not written yet"))
}
