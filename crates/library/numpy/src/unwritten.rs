//! What `import numpy` needs to find, and is still to be written.

use crate::prelude::*;
use crate::ufunc::catalog::{ADD, MULTIPLY};

module!(LINALG = ModuleDef::new("numpy.linalg._umath_linalg"));

macro_rules! unwritten {
    ($owner:ident, $block:ident: $($name:ident),+) => {
        #[members($owner)]
        impl $block {$(
            fn $name(_args: Args<'_>) -> PyResult<()> {
                Err(error!(exc::NOT_IMPLEMENTED_ERROR, "{} is not written yet", stringify!($name)))
            }
        )+}
    };
}

unwritten!(CORE, Strings: _vec_string, compare_chararrays);

unwritten!(CORE, Products: c_einsum, correlate, correlate2, dot, inner, vdot);

unwritten!(CORE, Text: _load_from_filelike, fromfile, fromstring);
unwritten!(NDARRAY, Files: tofile);

#[members(NDARRAY)]
impl Dot {
    fn dot(vm: &mut Vm, this: &Ref<NdArray>, b: Array) -> PyResult<Value> {
        if this.borrow().ndim() != 1 || *this.borrow().shape() != *b.shape() {
            return Err(error!(exc::NOT_IMPLEMENTED_ERROR, "dot is not written yet"));
        }
        let products = MULTIPLY.call(vm, &[this.to_value(), b.into()])?;
        let products = crate::coerce::array(vm, &products, None)?;
        ADD.reduce(vm, products, &[true])?.or_scalar(vm)
    }
}
