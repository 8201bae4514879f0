//! `pandas._libs`

use montane_vm::prelude::*;

embedded_python!();
