//! Gives each symbol its place, and each closure its cells.

use super::*;
use crate::error::{Res, syntax_error};

impl<'a> Scopes<'a> {
    /// A scope comes after its parent, so the variables that it can see already exist.
    pub(super) fn resolve(&mut self, module_has_namespace: bool) -> Res {
        for id in 0..self.scopes.len() {
            let scope = &self.scopes[id];
            if scope.unevaluated {
                continue;
            }
            let (kind, parent) = (scope.kind, scope.parent);
            if kind == Kind::Class || (kind == Kind::Module && module_has_namespace) {
                self.new_variable(id, ".namespace".into());
            }
            let around = &self.scopes[parent];
            if around.annotate == Some(id) && around.annotations.iter().any(|&(_, conditional)| conditional) {
                let executed = self.implicit_cell(parent, Implicit::Annotations);
                self.capture(id, executed);
            }
            let mut symbols = std::mem::take(&mut self.scopes[id].symbols);
            for (name, symbol) in &mut symbols {
                symbol.place = self.place(id, name, symbol, module_has_namespace)?;
            }
            self.scopes[id].symbols = symbols;
        }
        for scope in &mut self.scopes {
            scope.frees.sort_by(|&a, &b| self.variables[a].name.cmp(&self.variables[b].name));
        }
        Ok(())
    }

    #[expect(clippy::ptr_arg, reason = "a borrowed name is cloned without allocating")]
    fn place(
        &mut self,
        id: ScopeId,
        name: &Cow<'a, str>,
        symbol: &mut Symbol,
        module_has_namespace: bool,
    ) -> Res<Place> {
        let (kind, owner, flags) = (self.scopes[id].kind, self.scopes[id].owner, symbol.flags);
        if flags & NONLOCAL != 0 {
            return self.nonlocal(id, name, symbol);
        }
        let namespace = Place { mapping: Some(Mapping::Namespace), variable: None };
        if flags & (GLOBAL | GLOBAL_INSIDE) != 0 {
            return Ok(Place::default());
        }
        match kind {
            Kind::Module => return Ok(if module_has_namespace { namespace } else { Place::default() }),
            Kind::Class if flags & BOUND != 0 => return Ok(namespace),
            Kind::Class => return Ok(Place { variable: self.enclosing(id, name), ..namespace }),
            _ if flags & BOUND != 0 => {
                let variable = self.new_variable(owner, name.clone());
                let new = &mut self.variables[variable];
                (new.is_deleted, new.is_inlined) = (flags & DELETED != 0, owner != id);
                new.hazards = std::mem::take(&mut symbol.hazards);
                return Ok(Place { mapping: None, variable: Some(variable) });
            }
            _ => {}
        }
        if let Some(class) = self.visible_class(id, name) {
            return Ok(self.through_class(id, class, name));
        }
        let variable = self.enclosing(id, name);
        if variable.is_none() && owner == MODULE && module_has_namespace {
            let in_module = self.scopes[MODULE].symbols.get(name);
            if in_module.is_none_or(|symbol| symbol.flags & GLOBAL_INSIDE == 0) {
                return Ok(namespace);
            }
        }
        Ok(Place { mapping: None, variable })
    }

    fn nonlocal(&mut self, id: ScopeId, name: &str, symbol: &Symbol) -> Res<Place> {
        let message = if symbol.flags & GLOBAL != 0 {
            format!("name '{name}' is nonlocal and global")
        } else if id == MODULE {
            "nonlocal declaration not allowed at module level".into()
        } else {
            match self.enclosing(id, name) {
                None => format!("no binding for nonlocal '{name}' found"),
                Some(variable) if self.variables[variable].is_inlined => {
                    format!("nonlocal binding not allowed for type parameter '{name}'")
                }
                variable => {
                    let mapping = (self.scopes[id].kind == Kind::Class).then_some(Mapping::Namespace);
                    return Ok(Place { mapping, variable });
                }
            }
        };
        syntax_error(message, symbol.declared_at)
    }

    /// The class whose namespace an annotation or type parameter list searches for `name`.
    fn visible_class(&self, mut id: ScopeId, name: &str) -> Option<ScopeId> {
        while matches!(self.scopes[id].kind, Kind::Lazy | Kind::TypeParams) {
            id = self.scopes[id].parent;
            let scope = &self.scopes[id];
            if scope.kind == Kind::Class {
                return Some(id);
            } else if scope.symbols.get(name).is_some_and(Symbol::is_local) {
                break;
            }
        }
        None
    }

    fn through_class(&mut self, id: ScopeId, class: ScopeId, name: &str) -> Place {
        let in_class = self.scopes[class].symbols.get(name);
        if in_class.is_some_and(Symbol::is_declared_global) {
            return Place::default();
        }
        let variable = if in_class.is_some_and(Symbol::is_local) { None } else { self.enclosing(id, name) };
        if self.scopes[id].owner == class {
            return Place { mapping: Some(Mapping::Namespace), variable };
        }
        let class_dict = self.implicit_cell(class, Implicit::ClassDict);
        self.capture(id, class_dict);
        Place { mapping: Some(Mapping::ClassDict(class_dict)), variable }
    }

    /// Finds and captures the variable that `name` means in the scopes around `user`.
    fn enclosing(&mut self, user: ScopeId, name: &str) -> Option<VariableId> {
        let mut id = self.scopes[user].parent;
        let variable = loop {
            let scope = &self.scopes[id];
            match scope.kind {
                Kind::Module => return None,
                Kind::Class => {
                    if let Some(cell) = [Implicit::Class, Implicit::ClassDict].into_iter().find(|it| it.name() == name)
                    {
                        break self.implicit_cell(id, cell);
                    }
                }
                _ => match scope.symbols.get(name) {
                    Some(symbol) if symbol.is_declared_global() => return None,
                    Some(symbol) if symbol.is_local() => break symbol.place.variable?,
                    _ => {}
                },
            }
            id = self.scopes[id].parent;
        };
        self.capture(user, variable);
        Some(variable)
    }

    /// Passes a variable down from its owner to `user`.
    fn capture(&mut self, user: ScopeId, variable: VariableId) {
        let mut id = self.scopes[user].owner;
        while id != self.variables[variable].owner && self.scopes[id].frees.insert(variable) {
            self.variables[variable].is_cell = true;
            id = self.scopes[self.scopes[id].parent].owner;
        }
    }

    fn implicit_cell(&mut self, id: ScopeId, cell: Implicit) -> VariableId {
        let variable =
            self.scopes[id].implicit[cell as usize].unwrap_or_else(|| self.new_variable(id, cell.name().into()));
        self.variables[variable].is_cell = true;
        *self.scopes[id].implicit[cell as usize].insert(variable)
    }

    fn new_variable(&mut self, owner: ScopeId, name: Cow<'a, str>) -> VariableId {
        let (id, locals) = (self.variables.len(), &mut self.scopes[owner].locals);
        let reg = Reg(locals.len() as u32);
        locals.push(id);
        let hazards = Vec::new();
        self.variables.push(Variable {
            name,
            owner,
            reg,
            is_cell: false,
            is_deleted: false,
            is_inlined: false,
            hazards,
        });
        id
    }
}
