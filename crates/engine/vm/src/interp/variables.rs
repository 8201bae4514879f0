//! Reading and deleting variables, and the errors for those that are unbound.

use montane_bytecode::{CellRef, Instr, Reg, Src};

use super::running::Running;
use crate::boundary::{overrides_builtin, start_unknown_name};
use crate::builtins::function::ClosureCell;
use crate::prelude::*;

#[cold]
fn undefined(name: &Ref<Str>) -> PyErr {
    error!(exc::NAME_ERROR, "name '{name}' is not defined").with_member(exc::NAME, name)
}

impl Running<'_> {
    pub(super) fn check_bound(&self, register: Reg) -> PyResult<()> {
        if self.get(register).is_empty() { Err(self.unbound(CellRef::Own(register))) } else { Ok(()) }
    }

    pub(super) fn cell_contents(&self, cell: CellRef) -> PyResult<Value> {
        self.cell(cell)?.get().ok_or_else(|| self.unbound(cell))
    }

    #[cold]
    fn unbound(&self, variable: CellRef) -> PyErr {
        let (code, problem) = (&self.body.bytecode, "where it is not associated with a value");
        match variable {
            CellRef::Own(register) => {
                let name = code.locals.get(register.0 as usize).map_or("", |local| &local.name);
                error!(exc::UNBOUND_LOCAL_ERROR, "cannot access local variable '{name}' {problem}")
            }
            CellRef::Free(index) => {
                let name = code.free_names.get(index as usize).map_or("", |name| name);
                error!(exc::NAME_ERROR, "cannot access free variable '{name}' {problem} in enclosing scope")
                    .with_member(exc::NAME, name)
            }
        }
    }
}

/// A variable that has let go of its value a moment before the instruction's result replaces it.
pub(super) enum Target {
    Register(Reg),
    Cell(Ref<ClosureCell>),
    Global(Ref<Dict>, Ref<Str>),
}

impl Target {
    pub fn restore(&self, run: &Running<'_>, value: Value) {
        match self {
            Self::Register(register) => run.set(*register, value),
            Self::Cell(cell) => cell.set(Some(value)),
            // The key is there, so nothing grows.
            Self::Global(globals, name) => drop(globals.set_name(name, value)),
        }
    }
}

#[derive(State)]
struct OrUndefined(Ref<Str>);

resumable!(OrUndefined, "or_undefined");

impl Sequel for OrUndefined {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome.and_then(|flow| if flow.is_exhausted() { Err(undefined(&self.0)) } else { Ok(flow) })
    }
}

impl Vm {
    /// Empties the variable that `dst` is about to be stored in, if it holds `value`.
    pub(super) fn release_target(&mut self, run: &Running<'_>, dst: Reg, value: &Value) -> Option<Target> {
        let (target, held) = match *run.body.bytecode.instrs.get(run.position + 1)? {
            Instr::StoreGlobal { name, src } if src == Src::Take(dst) => {
                let (globals, name) = (run.body.code().globals(), run.name(name));
                let held = globals.get_name(name)?;
                (Target::Global(globals, name.clone()), held)
            }
            Instr::StoreCell { cell, src } if src == Src::Take(dst) => {
                (Target::Cell(run.cell(cell).ok()?), run.cell(cell).ok()?.get()?)
            }
            _ => (Target::Register(dst), run.get(dst)),
        };
        held.is(value).then(|| {
            target.restore(run, Value::none());
            target
        })
    }

    /// `namespace[name]`, or `None` in place of a `KeyError`.
    pub(super) fn find_name(&mut self, namespace: &Value, name: &Ref<Str>) -> PyResult<Option<Value>> {
        if let Some(dict) = namespace.exact::<Dict>() {
            return Ok(dict.get_name(name));
        }
        match self.get_item(namespace, name.as_value()) {
            Err(error) if error.is(&exc::KEY_ERROR) => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) fn delete_name(&mut self, namespace: &Value, name: &Ref<Str>) -> PyResult<()> {
        if let Some(dict) = namespace.exact::<Dict>() {
            return dict.table_mut().remove_name(name).map(drop).ok_or_else(|| undefined(name));
        }
        let step = self.start_delete_item(namespace, name.as_value());
        self.finish(step).map(drop).map_err(|error| if error.is(&exc::KEY_ERROR) { undefined(name) } else { error })
    }

    /// The mapping that stands in for the builtins, as in `eval(text, {"__builtins__": {}})`.
    fn own_builtins(&self, globals: &Dict) -> Option<Value> {
        let builtins = &self.roots.builtins;
        globals
            .get_name(s!("__builtins__"))
            .filter(|own| !own.is(builtins.as_value()) && !own.is(builtins.dict.as_value()))
    }

    pub(super) fn start_load_global(&mut self, code: &Code, name: &Ref<Str>, called: bool) -> Step {
        let globals = code.globals();
        if let Some(value) = self.find_name(globals.as_value(), name)? {
            return Ok(Flow::ready(value));
        }
        if let Some(value) = crate::import::lazy_attribute(self, &globals, name)? {
            return Ok(Flow::ready(value));
        }
        let own = self.own_builtins(&globals);
        let found = match own.as_ref().map(|own| (own, own.downcast::<Module>())) {
            Some((_, Some(module))) => module.get(self, name)?,
            Some((mapping, None)) => self.find_name(mapping, name)?,
            None if overrides_builtin(self, code, name) => None,
            None => self.builtins_module().get(self, name)?,
        };
        match found {
            Some(value) => Ok(Flow::ready(value)),
            // The library's own names never reach the host.
            None if own.is_some() || code.source.text.is_empty() => Err(undefined(name)),
            None => {
                let step = start_unknown_name(self, name, called);
                self.then(step, OrUndefined(name.clone()))
            }
        }
    }

    /// Where the value that the instruction loads or stores is, until the heap's `globals_epoch` changes.
    pub(super) fn locate_global(&self, run: &Running<'_>) -> Option<*mut Value> {
        let (code, Instr::LoadGlobal { name, .. } | Instr::StoreGlobal { name, .. }) = (run.body.code(), run.instr)
        else {
            return None;
        };
        let locate = |table: &mut Table| {
            let position = table.find_name(run.name(*name));
            Some(table.watch(position.unwrap_or(usize::MAX))).filter(|place| !place.is_null())
        };
        let globals = code.bound_globals()?.as_value().exact::<Dict>()?;
        let own = locate(&mut globals.table_mut());
        let (None, &Instr::LoadGlobal { called, .. }) = (own, run.instr) else { return own };
        self.own_builtins(globals).is_none().then_some(())?;
        let is_overridden = overrides_builtin(self, code, run.name(*name));
        let builtin = (!is_overridden).then(|| locate(&mut self.roots.builtins.dict.table_mut())).flatten();
        let of_host =
            || (called && !code.source.text.is_empty()).then(|| locate(&mut self.host_functions.borrow_mut()))?;
        // Either is cached only for as long as no name can come back to hide it.
        let vacated = &self.heap().vacated_global;
        builtin
            .or_else(of_host)
            .inspect(|_| vacated.set(vacated.get().filter(|&(.., hash)| hash != run.name(*name).hash())))
    }
}
