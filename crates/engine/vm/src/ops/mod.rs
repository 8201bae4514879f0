//! Python's protocols, as methods of the VM: what operators and builtins do with any object.
//!
//! `start_x` can pause (see [`crate::flow`]); plain `x` blocks until it is done.

mod arithmetic;
mod attr;
mod call;
mod compare;
mod convert;
mod hash;
mod instance;
mod item;
mod iterate;
mod operator;
pub(crate) mod step;

pub(crate) use arithmetic::{float_binary, inline_binary, int_binary, quick_binary, quick_unary};
pub use attr::{attribute_name, missing_attribute};
pub(crate) use attr::{is_plain_method, overrides_instance};
pub(crate) use call::ReturnInstance;
pub use compare::{Ordered, quick_compare, quick_eq, quick_less};
pub(crate) use compare::{as_exact_float, compare_numbers, relate};
pub(crate) use convert::{core_truth, known_len, quick_len, quick_truth};
pub(crate) use hash::hash_identity;
pub use hash::{hash_int, quick_hash, quick_hash_of_items};
pub(crate) use instance::{quick_is_instance, quick_is_of_class};
pub(crate) use item::{
    declared_item, declared_store, plain_entries, plain_items, plain_list, position, quick_contains, quick_item,
};
pub(crate) use iterate::quick_iter;
pub(crate) use montane_bytecode::{BinaryOp, CompareOp, UnaryOp};
pub(crate) use operator::{defers, is_repetition};
pub(crate) use step::quick_next;
