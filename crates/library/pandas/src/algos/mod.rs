//! The natives beneath `pandas._libs.algos`, `reshape` and `hashing`, which are Python.

mod moves;
mod ordering;
mod statistics;

pub use moves::{gather, take_rows};
pub use ordering::{joint_keys, ordinals, trend};

use montane_numpy::coerce;
use montane_numpy::prelude::*;

use crate::column::{Line, map_objects};

module!(pub ALGOS = ModuleDef::new("pandas._libs._algos"));

/// `value` itself if it is an ndarray of the kind.
#[inline]
fn ensure(vm: &mut Vm, value: &Value, kind: Kind) -> PyResult<Value> {
    match value.downcast::<NdArray>() {
        Some(array) if array.borrow().kind() == kind => Ok(value.clone()),
        Some(_) => coerce::any_array(vm, value, Some(&kind.into())).map(Value::from),
        None => coerce::array(vm, value, Some(&kind.into())).map(Value::from),
    }
}

macro_rules! ensures {
    ($($name:ident $kind:ident),*) => {
        #[members(ALGOS)]
        impl Ensures {$(
            fn $name(vm: &mut Vm, arr: &Value) -> PyResult<Value> {
                ensure(vm, arr, Kind::$kind)
            }
        )*}
    };
}

ensures!(
    ensure_platform_int Int64, ensure_int64 Int64, ensure_int32 Int32, ensure_int16 Int16, ensure_int8 Int8,
    ensure_uint64 UInt64, ensure_float64 Float64, ensure_object Object
);

#[members(ALGOS)]
impl Functions {
    /// SipHash-2-4 of each `bytes`.
    #[expect(deprecated, reason = "this is the standard library's only hasher with a fixed algorithm and a key")]
    fn sip_hashes(vm: &mut Vm, items: Line, low: i64, high: i64) -> PyResult<Array> {
        use std::hash::{Hasher, SipHasher};
        map_objects(vm, &items, |vm, item| {
            let bytes =
                item.downcast::<Bytes>().ok_or_else(|| type_error!("expected bytes, not {}", item.type_name()))?;
            let mut hasher = SipHasher::new_with_keys(low as u64, high as u64);
            vm.charge_bytes(bytes.len())?;
            hasher.write(bytes);
            Ok(hasher.finish())
        })
    }
}
