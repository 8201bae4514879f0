//! `float`

mod methods;
mod operators;

pub(crate) use methods::hash_part;
pub(crate) use operators::{operand, operate, ordering, power};

use crate::object::Kind;
use crate::prelude::*;

/// A float too big or too small to be inline, a NaN, or an instance of a subclass.
#[derive(State)]
pub struct Float(pub f64);

class!(
    /// The class `float`.
    pub FLOAT: Float = ClassDef::new("float").kind(Kind::Float).blank(|| Value::float(0.0)).convert(methods::convert).subclassable().matches_self()
);

impl Float {
    #[cold]
    pub(crate) fn boxed(number: f64) -> Value {
        Ref::new(Self(number)).into()
    }
}
