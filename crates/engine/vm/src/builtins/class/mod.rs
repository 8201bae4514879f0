//! `type`. Its storage is in `object::class`, its attribute access in `ops::attr` and its `__call__` in `ops::call`.

mod attributes;
pub mod create;
mod lineage;
mod slots;
mod statement;
pub mod super_;

pub(crate) use attributes::{basic_size, sorted_abstract_methods};
pub use create::{new_class, start_new_class};
pub use lineage::most_derived_metaclass;

use crate::object::Kind;
use crate::prelude::*;

class!(
    /// The class `type`.
    pub TYPE: Type = ClassDef::new("type")
        .kind(Kind::Type)
        .subclassable()
        .weak()
        .doc("type(object) -> the object's type\ntype(name, bases, dict, **kwds) -> a new type")
);
