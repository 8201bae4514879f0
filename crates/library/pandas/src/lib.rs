//! `pandas._libs`

pub mod interval;
mod json;
mod parsers;
pub mod tslibs;

use montane_vm::prelude::*;

embedded_python!();
