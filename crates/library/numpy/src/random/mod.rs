//! `numpy.random`. Drawing is native; seeding, saved states and what is made of other draws are Python.

mod arrange;
mod bits;
mod integers;
mod laws;
mod methods;
mod parameters;
mod rows;
mod source;

use crate::prelude::*;

module!(
    /// What the Python in this folder is built on.
    SAMPLING = ModuleDef::new("_numpy_sampling")
);
module!(COMMON = ModuleDef::new("numpy.random._common").lazy(&[("_numpy_random_state", &["interface"])]));
module!(BOUNDED_INTEGERS = ModuleDef::new("numpy.random._bounded_integers"));

/// How many numbers are drawn between two looks at the limits.
const BLOCK: usize = 512;

/// The shape that a `size` argument asks for.
fn shape_of(vm: &mut Vm, size: Option<&Value>) -> PyResult<Option<Shape>> {
    size.map(|size| crate::arguments::Integers::of(vm, size)?.shape()).transpose()
}
