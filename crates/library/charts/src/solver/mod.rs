//! The tableau beneath kiwisolver's `Solver`. It knows variables and constraints by number.

use std::cell::RefCell;

use montane_graphics::solver::{Relation, Solver, Tag};
use montane_vm::prelude::*;

use crate::{each, unpack};

module!(SOLVER = ModuleDef::new("_charts_solver"));

#[derive(State)]
#[state(name = "charts.Tableau")]
pub struct Tableau {
    #[state(serde)]
    system: RefCell<(Solver, Vec<Tag>)>,
    #[state(charge = Self::size)]
    charge: Charge,
}

class!(TABLEAU: Tableau = ClassDef::new("_charts_solver.Tableau"));

impl Tableau {
    fn size(&self) -> usize {
        let (solver, tags) = &*self.system.borrow();
        solver.size() + size_of_val(&tags[..])
    }

    fn tag(&self, constraint: i64) -> PyResult<Tag> {
        self.system
            .borrow()
            .1
            .get(constraint as usize)
            .copied()
            .ok_or_else(|| index_error!("there is no such constraint"))
    }
}

#[members(TABLEAU)]
impl Methods {
    fn __new__(_cls: &Ref<Type>) -> Ref<Tableau> {
        Ref::new(Tableau { system: RefCell::default(), charge: Charge::new(0) })
    }

    fn variable(this: &Ref<Tableau>) -> u64 {
        this.system.borrow_mut().0.variable()
    }

    fn value(this: &Ref<Tableau>, variable: i64) -> f64 {
        this.system.borrow().0.value(variable as u64)
    }

    /// `terms` are pairs of a variable and a coefficient. Gives the new constraint, or `None` if it cannot hold.
    fn add(
        vm: &mut Vm,
        this: &Ref<Tableau>,
        terms: &Value,
        constant: f64,
        operator: &str,
        strength: f64,
    ) -> PyResult<Option<usize>> {
        let terms = each(vm, terms, |vm, term| {
            let [variable, coefficient] = unpack(vm, term)?;
            Ok((vm.to_i64(&variable)? as u64, vm.to_f64(&coefficient)?))
        })?;
        let relation = match operator {
            "<=" => Relation::AtMost,
            ">=" => Relation::AtLeast,
            _ => Relation::Equal,
        };
        let tag = vm.metered(|budget| this.system.borrow_mut().0.add(budget, &terms, constant, relation, strength));
        this.charge.resize(this.size());
        let tags = &mut this.system.borrow_mut().1;
        tag?.map(|tag| tags.add(tag).map(|()| tags.len() - 1)).transpose()
    }

    fn remove(vm: &mut Vm, this: &Ref<Tableau>, constraint: i64) -> PyResult<()> {
        let tag = this.tag(constraint)?;
        vm.metered(|budget| this.system.borrow_mut().0.remove(budget, &tag))
    }

    fn shift(vm: &mut Vm, this: &Ref<Tableau>, constraint: i64, change: f64) -> PyResult<()> {
        let tag = this.tag(constraint)?;
        vm.metered(|budget| this.system.borrow_mut().0.shift(budget, &tag, change))
    }
}
