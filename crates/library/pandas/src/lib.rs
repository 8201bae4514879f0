//! `pandas._libs`

pub mod interval;
pub mod tslibs;

use montane_vm::prelude::*;

embedded_python!();
