//! The compiled modules of numpy.

use montane_vm::prelude::*;

embedded_python!();
