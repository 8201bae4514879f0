//! What `bytes` does not share with `bytearray`.

use montane_text::escape;

use super::{BYTES, Bytes};
use crate::prelude::*;
use crate::text::{Text, new_str, write_literal};

#[members(BYTES)]
impl BytesMethods {
    #[alias("__str__")]
    fn __repr__(vm: &mut Vm, this: &Ref<Bytes>) -> PyResult<Ref<Str>> {
        let mut out = vec![b'b'];
        write_literal(vm, &mut out, this, escape::quote_for(this), false)?;
        new_str(&out)
    }

    fn __hash__(this: &Ref<Bytes>) -> i64 {
        this.hash()
    }

    /// Convert this value to the exact type bytes.
    fn __bytes__(this: Text<'_>) -> PyResult<Value> {
        this.unchanged()
    }

    fn __getnewargs__(this: Text<'_>) -> PyResult<(Value,)> {
        Ok((this.make(&this)?,))
    }
}
