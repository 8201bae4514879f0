//! `itertools`

/// Declares a class of this module that is its own iterator.
macro_rules! iterator_class {
    ($class:ident: $payload:ident = $name:literal, $block:ident $(, $bulk:path)?) => {
        class!($class: $payload = ClassDef::new(concat!("itertools.", $name))$(.bulk($bulk))?.subclassable());
        iterator!($class, $block);
    };
}

mod combinatorics;
mod combining;
mod endless;
mod grouping;
mod selecting;
mod tee;

use montane_vm::prelude::sequence::refuse_keywords;
use montane_vm::prelude::*;

module!(ITERTOOLS = ModuleDef::new("itertools").doc("Building blocks for iterators."));

/// For a class whose constructor takes positional arguments only.
fn no_keywords(cls: &Ref<Type>, base: &Ref<Type>, keywords: Keywords<'_>) -> PyResult<()> {
    refuse_keywords(cls, base, s!("__init__"), keywords)
}
