//! The compiled modules of matplotlib, pillow, kiwisolver and contourpy.

use montane_vm::prelude::*;

embedded_python!();
