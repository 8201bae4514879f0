//! `StringDType`. An item is a `str`, or the dtype's object for missing data.

use super::Descriptor;
use super::classes::STRING;
use crate::prelude::*;
use crate::scalar;

/// How missing strings behave.
#[derive(Clone, Copy, PartialEq, Eq, State)]
#[state(name = "numpy.Absence")]
pub enum Absence {
    /// As the text of the object.
    Text,
    /// They spread through operations, and sort last.
    Nan,
    /// Most operations refuse them.
    Opaque,
}

/// The `na_object` of a `StringDType`.
#[derive(Clone, State)]
#[state(name = "numpy.Missing")]
pub struct Missing {
    pub object: Value,
    pub absence: Absence,
    /// All such objects count as one.
    pub is_float_nan: bool,
}

impl Missing {
    fn new(vm: &mut Vm, object: &Value) -> PyResult<Self> {
        let absence = if object.downcast::<Str>().is_some() {
            vm.str(object).map(|_| Absence::Text)?
        } else {
            let differs = vm.start_compare(CompareOp::Ne, object, object);
            let differs = vm.finish(differs)?;
            match vm.truth(&differs) {
                Ok(false) => Absence::Opaque,
                Err(error) if vm.is_aborting() => return Err(error),
                _ => Absence::Nan,
            }
        };
        let is_float_nan = object.is_instance(&FLOAT) && vm.to_f64(object)?.is_nan();
        Ok(Self { object: object.clone(), absence, is_float_nan })
    }

    fn same_as(&self, other: &Self) -> bool {
        self.object.is(&other.object)
            || self.is_float_nan && other.is_float_nan
            || quick_eq(&self.object, &other.object) == Some(true)
    }

    /// Whether storing `value` stores a missing string.
    pub fn matches(&self, vm: &mut Vm, value: &Value) -> PyResult<bool> {
        if value.is(&self.object) {
            return Ok(true);
        }
        if let Some(text) = value.downcast::<Str>() {
            return Ok(self.object.downcast::<Str>().is_some_and(|own| own.equals(text)));
        }
        let is_inexact = value.is_instance(&FLOAT)
            || value.is_instance(&COMPLEX)
            || scalar::dtype_of(value).is_some_and(|dtype| matches!(dtype.kind().family(), b'f' | b'c'));
        match self.absence {
            Absence::Nan if is_inexact => vm.compare(CompareOp::Ne, value, value),
            Absence::Opaque => vm.eq(value, &self.object),
            _ => Ok(false),
        }
    }
}

impl DType {
    pub fn strings(missing: Option<Missing>, coerces: bool) -> PyResult<Self> {
        Self::described(Descriptor { missing, coerces, ..Descriptor::plain(Kind::String) })
    }

    #[inline]
    pub fn missing(&self) -> Option<&Missing> {
        self.descriptor.as_ref()?.missing.as_ref()
    }

    #[inline]
    pub fn absence(&self) -> Option<Absence> {
        self.missing().map(|missing| missing.absence)
    }

    /// Whether objects that are not strings are stored as their text.
    pub fn coerces(&self) -> bool {
        self.descriptor.as_ref().is_none_or(|descriptor| descriptor.coerces)
    }

    pub fn has_missing_of(&self, other: &Self) -> bool {
        match (self.missing(), other.missing()) {
            (Some(ours), Some(theirs)) => ours.same_as(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

fn absence(this: &Descriptor) -> Option<Absence> {
    this.missing.as_ref().map(|missing| missing.absence)
}

#[members(STRING)]
impl StringDTypeMembers {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        #[keyword]
        #[default(true)]
        coerce: bool,
        #[keyword] na_object: Given<&Value>,
    ) -> PyResult<Ref<Descriptor>> {
        let missing = match na_object.0 {
            Some(object) if !object.is(&vm.import_attr("numpy", s!("_NoValue"))?) => Some(Missing::new(vm, object)?),
            _ => None,
        };
        DType::strings(missing, coerce)?.object(vm)
    }

    #[alias("__str__")]
    fn __repr__(vm: &mut Vm, this: &Ref<Descriptor>) -> PyResult<String> {
        let missing = this.missing.as_ref().map(|missing| vm.repr(&missing.object)).transpose()?;
        let options = [missing.map(|text| format!("na_object={text}")), (!this.coerces).then(|| "coerce=False".into())];
        Ok(format!("StringDType({})", options.into_iter().flatten().collect::<Vec<_>>().join(", ")))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Descriptor>) -> PyResult<Ref<Tuple>> {
        let mut args = vec![Value::from(i64::from(this.coerces))];
        args.extend(this.missing.as_ref().map(|missing| missing.object.clone()));
        let rebuild = vm.import_attr("numpy._core._internal", s!("_convert_to_stringdtype_kwargs"))?;
        Ok(tuple![rebuild, Tuple::from_slice(&args)?])
    }

    #[getter]
    fn na_object(this: &Ref<Descriptor>) -> PyResult<Value> {
        let object = this.missing.as_ref().map(|missing| missing.object.clone());
        object.ok_or_else(|| attribute_error!("'numpy.dtypes.StringDType' object has no attribute 'na_object'"))
    }

    #[getter]
    fn coerce(this: &Ref<Descriptor>) -> bool {
        this.coerces
    }

    #[getter]
    fn _has_na(this: &Ref<Descriptor>) -> bool {
        this.missing.is_some()
    }

    #[getter]
    fn _has_nan_na(this: &Ref<Descriptor>) -> bool {
        absence(this) == Some(Absence::Nan)
    }

    #[getter]
    fn _has_string_na(this: &Ref<Descriptor>) -> bool {
        absence(this) == Some(Absence::Text)
    }
}
