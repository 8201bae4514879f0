//! matplotlib's paths, canvas and images.

mod arguments;
mod canvas;
mod context;
mod path;
mod resample;

use montane_vm::prelude::*;

module!(CANVAS_MODULE = ModuleDef::new("_charts_canvas"));
