//! What `import numpy` needs to find, and is still to be written.

use crate::prelude::*;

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
