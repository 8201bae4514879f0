//! `pandas._libs`

mod algos;
mod column;
mod groupby;
mod hashtable;
mod index;
mod internals;
mod join;
mod libs;
mod missing;
mod ops;
mod scalars;
pub mod interval;
mod json;
mod parsers;
pub mod tslibs;

use montane_vm::prelude::*;

embedded_python!();
