//! Loads, stores and deletes names.

use super::flow::bit;
use super::*;
use crate::scopes::{Mapping, Place, Variable, VariableId};

/// Where class bodies and `exec` keep their mapping.
pub const NAMESPACE: Src = Src::Keep(Reg(0));

/// Where a name is stored.
enum Storage {
    Local(Reg),
    Cell(CellRef),
    Namespace,
    Global,
}

impl<'a> Generator<'a> {
    pub fn prepare_locals(&mut self) {
        for &id in &self.current().locals {
            let &Variable { reg, is_cell, is_deleted, is_inlined, .. } = self.variable(id);
            if is_deleted {
                self.flow.deletable |= bit(reg);
            }
            if is_cell && !is_inlined {
                self.emit(Instr::MakeCell { reg });
            }
        }
    }

    pub fn mark_parameters(&mut self, params: Params) {
        (0..params.count() as u32).for_each(|reg| self.flow.set_bound(Reg(reg), true));
    }

    /// Compiles a scope that shares this frame. Its variables are new each time and gone afterwards.
    pub fn inlined<T>(&mut self, scope: ScopeId, compile: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let own = self.current().symbols.values().filter(|symbol| symbol.is_local());
        let all = &self.program.scopes.variables;
        let variables = own.filter_map(|symbol| symbol.place.variable).map(|id| &all[id]);
        for &Variable { reg, .. } in variables.clone().filter(|variable| variable.is_cell) {
            // An exception may have left the last run's cell here.
            self.clear(reg);
            self.emit(Instr::MakeCell { reg });
        }
        let result = compile(self)?;
        for &Variable { reg, .. } in variables {
            self.clear(reg);
            self.flow.set_bound(reg, false);
        }
        self.scope = outer;
        Ok(result)
    }

    fn variable(&self, id: VariableId) -> &'a Variable<'a> {
        &self.program.scopes.variables[id]
    }

    pub fn cell(&self, id: VariableId) -> CellRef {
        match self.program.scopes.scopes[self.owner].frees.get_index_of(&id) {
            Some(index) => CellRef::Free(index as u32),
            None => CellRef::Own(self.variable(id).reg),
        }
    }

    fn place(&self, name: &'a str) -> Place {
        let scope = self.current();
        scope.symbols[&scope.mangle(name)].place
    }

    fn storage(&self, place: Place) -> Storage {
        match place.variable {
            Some(id) if self.variable(id).is_cell => Storage::Cell(self.cell(id)),
            Some(id) => Storage::Local(self.variable(id).reg),
            None if place.mapping.is_some() => Storage::Namespace,
            None => Storage::Global,
        }
    }

    /// The register of a target that is a plain local.
    pub fn local(&self, target: &'a Expr) -> Option<Reg> {
        let Storage::Local(reg) = self.storage(self.place(&target.as_name_expr()?.id)) else { return None };
        Some(reg)
    }

    /// Reads a name at `node`. `called` says that it is the callee of a call.
    pub fn load(&mut self, name: &'a str, node: TextRange, hint: Option<Reg>, called: bool) -> Src {
        let place = self.place(name);
        let storage = self.storage(place);
        if let (Storage::Local(reg), Some(id)) = (&storage, place.variable) {
            if !self.flow.is_bound(*reg) {
                self.emit_at(node, Instr::CheckBound { reg: *reg });
                self.flow.set_bound(*reg, true);
            }
            let value = Src::Keep(*reg);
            return if hint.is_none() && self.variable(id).is_rebound_after(node.start()) {
                self.snapshot(value)
            } else {
                value
            };
        }
        self.at(node);
        let dst = if place.mapping.is_some() { self.temporary() } else { self.destination(hint) };
        let found = place.mapping.map(|mapping| {
            let namespace = match mapping {
                Mapping::Namespace => NAMESPACE,
                Mapping::ClassDict(id) => {
                    self.emit(Instr::LoadCell { dst, cell: self.cell(id) });
                    Src::Take(dst)
                }
            };
            let (name, found) = (self.mangled(name), self.flow.label());
            self.emit(Instr::LoadNamespace { dst, namespace, name, found });
            found
        });
        let instr = match storage {
            Storage::Cell(cell) => Instr::LoadCell { dst, cell },
            _ => Instr::LoadGlobal { dst, name: self.mangled(name), called },
        };
        self.emit(instr);
        found.inspect(|&found| self.flow.bind(found));
        Src::Take(dst)
    }

    pub fn store(&mut self, name: &'a str, src: Src) {
        self.store_in(self.storage(self.place(name)), self.current().mangle(name), src);
    }

    /// Stores a name that the source does not mention, in a class or module.
    pub fn store_special(&mut self, name: &'static str, src: Src) {
        self.store_in(if self.has_namespace() { Storage::Namespace } else { Storage::Global }, name.into(), src);
    }

    pub fn has_namespace(&self) -> bool {
        self.owner != MODULE || self.program.options.namespace
    }

    /// The mapping of a class or module, where `None` stands for the globals.
    pub fn namespace_or_none(&mut self) -> Src {
        if self.has_namespace() { NAMESPACE } else { self.none() }
    }

    fn store_in(&mut self, storage: Storage, name: Cow<'a, str>, src: Src) {
        let instr = match storage {
            Storage::Local(reg) => {
                self.move_to(reg, src);
                return self.flow.set_bound(reg, true);
            }
            Storage::Cell(cell) => Instr::StoreCell { cell, src },
            Storage::Namespace => Instr::SetItem { object: NAMESPACE, key: self.string(&name), value: src },
            Storage::Global => Instr::StoreGlobal { name: self.name(name), src },
        };
        self.emit(instr);
    }

    pub fn delete(&mut self, name: &'a str) {
        let instr = match self.storage(self.place(name)) {
            Storage::Local(reg) => {
                if !self.flow.is_bound(reg) {
                    self.emit(Instr::CheckBound { reg });
                }
                self.flow.set_bound(reg, false);
                Instr::Clear { reg }
            }
            Storage::Cell(cell) => Instr::DeleteCell { cell },
            Storage::Namespace => Instr::DeleteNamespace { namespace: NAMESPACE, name: self.mangled(name) },
            Storage::Global => Instr::DeleteGlobal { name: self.mangled(name) },
        };
        self.emit(instr);
    }

    /// Deletes a name that may be unbound already.
    pub fn unbind(&mut self, name: &'a str) {
        if let Storage::Local(reg) = self.storage(self.place(name)) {
            self.flow.set_bound(reg, true);
        } else {
            let none = self.none();
            self.store(name, none);
        }
        self.delete(name);
    }
}
