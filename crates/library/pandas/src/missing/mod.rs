//! `pandas._libs.missing`. `NA`'s operators are in Python.

use montane_numpy::prelude::*;

use crate::column::{each_object, map_objects};
use crate::scalars::{Sorts, is_missing, real};

module!(pub MISSING = ModuleDef::new("pandas._libs.missing").lazy(&[
    ("_pandas_na", &["NA", "NAType", "check_na_tuples_nonequal"]),
]));

#[derive(State)]
#[state(name = "pandas.NotAvailable")]
pub struct NotAvailable;

class!(NA_BASE: NotAvailable = ClassDef::new("pandas._libs.missing.C_NAType").subclassable());

#[inline]
pub fn is_na(value: &Value) -> bool {
    value.downcast::<NotAvailable>().is_some()
}

/// Whether both are missing, and in the same way.
pub fn is_matching_na(vm: &mut Vm, left: &Value, right: &Value, nan_matches_none: bool) -> PyResult<bool> {
    let (ours, theirs) = (Sorts::of(left), Sorts::of(right));
    if nan_matches_none && (ours | theirs).is_within(Sorts::NONE | Sorts::NAN) {
        return Ok(true);
    }
    if ours != theirs || !is_missing(vm, left)? || !is_missing(vm, right)? {
        return Ok(false);
    }
    let unit = |value| montane_numpy::scalar::time_of(value).map(|(_, dtype)| dtype.unit());
    Ok(unit(left) == unit(right))
}

#[members(NA_BASE)]
impl NaMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<NotAvailable>> {
        Ref::with_class(cls, NotAvailable)
    }
}

#[members(MISSING)]
impl Functions {
    fn checknull(vm: &mut Vm, #[named] val: &Value) -> PyResult<bool> {
        is_missing(vm, val)
    }

    #[name("is_matching_na")]
    fn match_na(
        vm: &mut Vm,
        left: &Value,
        right: &Value,
        #[named]
        #[default(false)]
        nan_matches_none: bool,
    ) -> PyResult<bool> {
        is_matching_na(vm, left, right, nan_matches_none)
    }

    fn isposinf_scalar(val: &Value) -> bool {
        Sorts::of(val) == Sorts::FLOAT && real(val) == Some(f64::INFINITY)
    }

    fn isneginf_scalar(val: &Value) -> bool {
        Sorts::of(val) == Sorts::FLOAT && real(val) == Some(f64::NEG_INFINITY)
    }

    fn isnaobj(vm: &mut Vm, arr: Array) -> PyResult<Array> {
        map_objects(vm, &arr, |vm, item| is_missing(vm, item).map(Bool::from))
    }

    fn isna_string(vm: &mut Vm, arr: Array) -> PyResult<Array> {
        map_objects(vm, &arr, |vm, item| match Sorts::of(item) {
            sort @ (Sorts::STR | Sorts::NA | Sorts::NAN) => Ok(Bool::from(sort != Sorts::STR)),
            _ => {
                let class = vm.repr(item.class().as_value())?;
                Err(value_error!("Array should only contain strings or pd.NA, got {class}"))
            }
        })
    }

    fn is_numeric_na(vm: &mut Vm, values: Array) -> PyResult<Array> {
        Array::build(values.shape(), |out: &mut [Bool]| {
            each_object(vm, &values, |vm, index, item| {
                if Sorts::of(item).meets(Sorts::NAT | Sorts::NAT_DATETIME64 | Sorts::NAT_TIMEDELTA64) {
                    return Err(type_error!("'values' contains non-numeric NA {}", vm.str(item)?));
                }
                is_missing(vm, item).map(|is_missing| out[index] = is_missing.into())
            })
        })
    }

    fn is_pdna_or_none(vm: &mut Vm, values: Array) -> PyResult<Array> {
        map_objects(vm, &values, |_, item| Ok(Bool::from(item.is_none() || is_na(item))))
    }
}
