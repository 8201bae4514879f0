//! What a session has assigned to attributes of builtin functions and classes, which are static and cannot hold it.

use crate::native::Native;
use crate::prelude::*;

#[derive(State)]
#[state(name = "AssignedToBuiltins")]
struct Assigned(Ref<Dict>);

class!(ASSIGNED: Assigned = ClassDef::new("@assigned").hidden());

impl Default for Assigned {
    fn default() -> Self {
        Self(Dict::empty())
    }
}

fn key(builtin: &Value, attribute: &str) -> Option<Ref<Str>> {
    Some(Str::new(&match builtin.downcast::<Native>() {
        Some(native) => format!("{}.{}.{attribute}", native.def.owner.name(), native.def.name),
        None => format!("{}.{attribute}", builtin.downcast::<Type>()?.builtin_name()?),
    }))
}

impl Vm {
    /// Changes the `__doc__`, `__module__` or `__text_signature__` that this session sees on a builtin function,
    /// descriptor or class. False for any other object.
    pub fn assign_to_builtin(&mut self, builtin: &Value, attribute: &str, value: Value) -> PyResult<bool> {
        let Some(key) = key(builtin, attribute) else { return Ok(false) };
        self.state::<Assigned>().0.set_name(&key, value).map(|()| true)
    }

    pub(crate) fn assigned_to_builtin(&self, builtin: &Value, attribute: &str) -> Option<Value> {
        self.existing_state::<Assigned>()?.0.get_name(&key(builtin, attribute)?)
    }
}
