//! `pandas._libs.ops`: operators on arrays of objects.

use montane_numpy::prelude::*;

use crate::column::{Line, map_objects};
use crate::scalars::is_missing;

module!(pub OPS = ModuleDef::new("pandas._libs.ops").lazy(&[
    ("_pandas_ops", &["maybe_convert_bool", "scalar_binop", "vec_binop"]),
]));

/// A parameter that is one of the six comparisons of the module `operator`.
struct Comparison(CompareOp);

impl FromValue<'_> for Comparison {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let name = vm.find_attr(value, s!("__name__"))?;
        Ok(Self(match name.as_ref().and_then(|name| name.downcast::<Str>()?.as_str()) {
            Some("eq") => CompareOp::Eq,
            Some("ne") => CompareOp::Ne,
            Some("lt") => CompareOp::Lt,
            Some("le") => CompareOp::Le,
            Some("gt") => CompareOp::Gt,
            Some("ge") => CompareOp::Ge,
            _ => return Err(value_error!("Unrecognized operator")),
        }))
    }
}

impl Comparison {
    /// What is missing differs from everything.
    #[inline]
    fn holds(&self, vm: &mut Vm, left: &Value, right: &Value) -> PyResult<bool> {
        let (is_ne, is_equality) = (self.0 == CompareOp::Ne, matches!(self.0, CompareOp::Eq | CompareOp::Ne));
        match (left.exact::<Str>(), right.exact::<Str>()) {
            (Some(ours), Some(theirs)) if is_equality => Ok(ours.equals(theirs) != is_ne),
            _ if is_missing(vm, left)? || is_missing(vm, right)? => Ok(is_ne),
            _ if is_equality && left.is(right) => Ok(!is_ne),
            _ => vm.compare(self.0, left, right),
        }
    }
}

#[members(OPS)]
impl Functions {
    fn scalar_compare(vm: &mut Vm, values: Line, val: &Value, op: Comparison) -> PyResult<Array> {
        map_objects(vm, &values, |vm, item| match op.holds(vm, item, val) {
            Err(error) if error.is(&exc::TYPE_ERROR) && matches!(op.0, CompareOp::Eq | CompareOp::Ne) => {
                Ok(Bool::from(op.0 == CompareOp::Ne))
            }
            verdict => verdict.map(Bool::from),
        })
    }

    fn vec_compare(vm: &mut Vm, left: Line, right: Line, op: Comparison) -> PyResult<Array> {
        if left.len() != right.len() {
            return Err(value_error!("Arrays were different lengths: {} vs {}", left.len(), right.len()));
        }
        let mut others = right.objects(vm)?.into_iter();
        map_objects(vm, &left, |vm, item| op.holds(vm, item, &others.next().into()).map(Bool::from))
    }
}
