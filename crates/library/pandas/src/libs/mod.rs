//! `pandas._libs.lib`: inference, conversion, and small things that have no other home.

mod convert;
pub mod indexers;
mod infer;
mod map;
mod numeric;
mod objects;
mod predicates;

use montane_numpy::prelude::*;

module!(pub LIB = ModuleDef::new("pandas._libs.lib").lazy(&[
    ("_pandas_inference", &["no_default", "NoDefault", "_NoDefault", "is_interval_array", "is_datetime_with_singletz_array"]),
    ("_pandas_lib", &[
        "convert_nans_to_NA", "dicts_to_array", "eq_NA_compat", "fast_multiget", "fast_unique_multiple_list_gen",
        "fast_zip", "generate_bins_dt64", "get_level_sorter", "is_all_arraylike", "memory_usage_of_objects",
    ]),
]));

/// Calls a function of `inference.py`.
fn infer_in_python(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
    crate::column::call_helper(vm, "_pandas_inference", name, args)
}

#[members(LIB)]
impl Constants {
    #[constant]
    fn i8max() -> i64 {
        i64::MAX
    }

    #[constant]
    fn u8max() -> u64 {
        u64::MAX
    }
}
