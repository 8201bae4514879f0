//! Import statements.

use super::*;

impl<'a> Generator<'a> {
    fn import_module(&mut self, name: &'a str, from_list: Src, level: u32) -> Reg {
        let args = [self.string(&self.current().mangle(name)), from_list, self.int(level as usize)];
        let module = self.temporary();
        self.intrinsic(module, intrinsics::IMPORT_NAME, &args);
        module
    }

    fn import_member(&mut self, dst: Reg, module: Src, name: &'a str) -> Src {
        let name = self.string(&self.current().mangle(name));
        self.intrinsic(dst, intrinsics::IMPORT_FROM, &[module, name])
    }

    pub fn import(&mut self, alias: &'a ast::Alias) -> Res {
        let none = self.none();
        let module = self.import_module(&alias.name, none, 0);
        let mut parts = alias.name.split('.');
        let package = parts.next().unwrap_or("");
        if alias.asname.is_some() {
            parts.for_each(|part| _ = self.import_member(module, Src::Take(module), part));
        }
        self.store(alias.asname.as_deref().unwrap_or(package), Src::Take(module));
        Ok(())
    }

    pub fn import_from(&mut self, import: &'a ast::StmtImportFrom) -> Res {
        let names = import.names.iter().map(|alias| self.string(&alias.name)).collect();
        let from_list = self.tuple_of(names, self.top, None, import.range);
        let module = self.import_module(import.module.as_deref().unwrap_or(""), from_list, import.level);
        let member = self.temporary();
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                let namespace = self.namespace_or_none();
                self.run_intrinsic(intrinsics::IMPORT_STAR, &[Src::Keep(module), namespace]);
            } else {
                let value = self.import_member(member, Src::Keep(module), &alias.name);
                self.store(alias.asname.as_ref().unwrap_or(&alias.name), value);
            }
        }
        self.clear(module);
        Ok(())
    }
}
