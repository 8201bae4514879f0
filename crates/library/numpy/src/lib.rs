//! The compiled modules of numpy. numpy's own Python runs on them.
//!
//! [`Array`] is what all the code works on: a dtype, a shape and strides over shared [`Memory`]. It is a plain value,
//! so Python code that runs meanwhile cannot change it. [`NdArray`] is the Python object that holds one.
#![allow(clippy::too_many_arguments, reason = "the packages choose the signatures")]

pub mod arguments;
pub mod array;
mod budget;
pub mod cast;
pub mod coerce;
mod constants;
mod counting;
pub mod create;
pub mod datetime;
pub mod dtype;
mod fft;
pub mod index;
mod linalg;
pub mod ndarray;
mod nditer;
pub mod overrides;
pub mod printing;
mod products;
pub mod python;
mod random;
pub mod scalar;
pub mod select;
pub mod sort;
mod strings;
mod text;
pub mod ufunc;

use prelude::*;

/// What most code that works on arrays needs.
pub mod prelude {
    pub use montane_arrays::element::{Bool, Complex32, Complex64, f16};
    pub use montane_arrays::strided::{Cursor, Run, Shape, Strides};
    pub use montane_vm::prelude::*;

    pub use crate::arguments::{Casting, Order};
    pub use crate::array::{Array, Element, Elements, Memory};
    pub use crate::dtype::{DType, Kind};
    pub use crate::ndarray::{NDARRAY, NdArray};
    pub use crate::{CORE, with_element};
}

embedded_python!();

module!(
    /// Each file adds its own functions to this module.
    pub CORE = ModuleDef::new("numpy._core._multiarray_umath").lazy(&[])
);
