//! Importing modules.

use crate::prelude::*;

impl Vm {
    /// The module of this absolute name, imported if need be.
    pub fn import_module(&mut self, name: &str) -> PyResult<Value> {
        let key = Str::new(name);
        if let Some(module) = self.modules().get_name(&key) {
            return Ok(module);
        }
        let def =
            ModuleDef::find(name).ok_or_else(|| error!(exc::MODULE_NOT_FOUND_ERROR, "No module named '{name}'"))?;
        let module = Module::native(def)?;
        self.modules().set_name(&key, &module)?;
        Ok(module.into())
    }

    /// `from module import name`
    pub fn import_attr(&mut self, module: &str, name: &Ref<Str>) -> PyResult<Value> {
        let module = self.import_module(module)?;
        self.get_attr(&module, name)
    }
}
