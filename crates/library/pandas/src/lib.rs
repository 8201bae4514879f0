//! `pandas._libs`
#![allow(clippy::too_many_arguments, reason = "the packages choose the signatures")]

mod algos;
mod column;
mod groupby;
mod hashtable;
mod index;
mod internals;
pub mod interval;
mod join;
mod json;
mod libs;
mod missing;
mod ops;
mod parsers;
mod scalars;
pub mod tslibs;
mod window;

use montane_vm::prelude::*;

embedded_python!();
