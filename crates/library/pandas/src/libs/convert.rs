//! Giving an array of objects the dtype that its items call for.

use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::infer::{datetimes64, timedeltas};
use super::{LIB, infer_in_python};
use crate::column::{all_objects, check_dimensions, map_objects, missing_mask, sorts_within};
use crate::scalars::{Sorts, complex_parts, integer, real};

#[derive(Clone, Copy, Default)]
pub struct Conversion {
    /// Also whatever else has a `__float__`.
    pub try_float: bool,
    /// No integer becomes a float.
    pub safe: bool,
    pub numeric: bool,
    pub nullable: bool,
    pub non_numeric: bool,
}

/// What the numbers of an array need.
#[derive(Default)]
struct Needs {
    signed: bool,
    unsigned: bool,
    /// The size of the widest item, or `usize::MAX` if one is not numpy's.
    size: usize,
}

impl Needs {
    /// `None` if no dtype has all the integers.
    fn of(vm: &mut Vm, objects: &Array) -> PyResult<Option<Self>> {
        let mut this = Self::default();
        let fits = all_objects(vm, objects, |_, _, item| {
            let kind = if item.is_inline() { None } else { scalar::kind_of(item) };
            this.size = this.size.max(kind.map_or(usize::MAX, Kind::size));
            match kind.map(Kind::family) {
                Some(b'i') => this.signed = true,
                Some(b'u') => this.unsigned = true,
                None if item.is_int() => match item.as_i64() {
                    Some(number) => this.signed |= number < 0,
                    None if integer(item).is_some_and(|number| u64::try_from(number).is_ok()) => this.unsigned = true,
                    None => return Ok(false),
                },
                _ => {}
            }
            Ok(!(this.signed && this.unsigned))
        })?;
        Ok(fits.then_some(this))
    }

    fn narrowed(&self, vm: &mut Vm, array: Array) -> PyResult<Array> {
        let fits = |kind: &&Kind| kind.family() == array.kind().family() && kind.size() == self.size;
        match Kind::ALL.iter().find(fits) {
            Some(&kind) => array.into_dtype(vm, &kind.into()),
            None => Ok(array),
        }
    }
}

fn to_floats(vm: &mut Vm, objects: &Array) -> PyResult<Option<Array>> {
    let floats = map_objects(vm, objects, |vm, item| match real(item) {
        Some(number) => Ok(number),
        None if Sorts::of(item).meets(Sorts::NULL) => Ok(f64::NAN),
        None => vm.to_f64(item),
    });
    match floats {
        Err(error) if error.is(&exc::TYPE_ERROR) || error.is(&exc::VALUE_ERROR) => Ok(None),
        floats => floats.map(Some),
    }
}

impl Conversion {
    pub const NUMERIC: Self =
        Self { try_float: false, safe: false, numeric: true, nullable: false, non_numeric: false };

    fn numbers(self) -> Sorts {
        let others = (Sorts::DECIMAL | Sorts::OTHER).when(self.try_float);
        (Sorts::BOOL | Sorts::INT | Sorts::FLOAT | Sorts::COMPLEX | others).when(self.numeric)
    }

    /// The plain array for numbers of the sorts `found`, with zeros or NaNs for those that are missing.
    fn to_numbers(self, vm: &mut Vm, objects: &Array, found: Sorts) -> PyResult<Option<Array>> {
        let present = found.without(Sorts::NULL);
        let is_whole = self.nullable || !found.meets(Sorts::NULL);
        if present.meets(Sorts::BOOL) {
            let is_true = |item: &Value| Bool::from(Sorts::of(item) == Sorts::BOOL && integer(item) == Some(1));
            return (present == Sorts::BOOL && is_whole)
                .then(|| map_objects(vm, objects, |_, item| Ok(is_true(item))))
                .transpose();
        }
        if found.is_within(Sorts::NONE | Sorts::NA) || self.safe && found.meets(Sorts::INT) && found != Sorts::INT {
            return Ok(None);
        }
        let Some(needs) = Needs::of(vm, objects)? else { return Ok(None) };
        let array = if present == Sorts::INT && is_whole {
            let bits = |item: &Value| if Sorts::of(item) == Sorts::INT { integer(item).unwrap_or(0) as i64 } else { 0 };
            let array = map_objects(vm, objects, |_, item| Ok(bits(item)))?;
            if needs.unsigned { array.reinterpreted(Kind::UInt64)? } else { array }
        } else if present.meets(Sorts::COMPLEX) {
            let parts = |item: &Value| complex_parts(item).unwrap_or_else(|| (real(item).unwrap_or(f64::NAN), 0.0));
            map_objects(vm, objects, |_, item| Ok(Complex64::new(parts(item).0, parts(item).1)))?
        } else {
            let Some(floats) = to_floats(vm, objects)? else { return Ok(None) };
            floats
        };
        if self.nullable { Ok(Some(array)) } else { needs.narrowed(vm, array).map(Some) }
    }

    /// `None` if the objects are to stay as they are.
    pub fn apply(self, vm: &mut Vm, given: &Ref<NdArray>, dtype_if_all_nat: &Value) -> PyResult<Option<Value>> {
        let objects = &given.get();
        let nulls = Sorts::NONE | Sorts::NAN | Sorts::NA.when(self.nullable);
        let times = Sorts::DATETIME | datetimes64() | timedeltas() | Sorts::NAT | Sorts::PERIOD;
        let others = (Sorts::STR | times | Sorts::INTERVAL | Sorts::NA).when(self.non_numeric);
        let Some(found) = sorts_within(vm, objects, nulls | self.numbers() | others)? else { return Ok(None) };
        if found.is_within(nulls | self.numbers()) {
            let Some(array) = self.numeric.then(|| self.to_numbers(vm, objects, found)).transpose()?.flatten() else {
                return Ok(None);
            };
            if !self.nullable || array.kind().is_complex() {
                return Ok(Some(array.into()));
            }
            let mask = missing_mask(vm, objects, false)?;
            return infer_in_python(vm, s!("to_masked"), &[array.into(), mask.into()]).map(Some);
        }
        let present = found.without(Sorts::NULL | Sorts::NAT);
        let (name, option) = match present {
            Sorts::STR if !found.meets(Sorts::NAT) => (s!("to_strings"), self.nullable.into()),
            Sorts::EMPTY if !found.meets(Sorts::NA) => (s!("to_all_nat"), dtype_if_all_nat.clone()),
            Sorts::EMPTY => return Ok(None),
            Sorts::PERIOD if !found.meets(Sorts::NA) => (s!("to_periods"), Value::none()),
            Sorts::INTERVAL if !found.meets(Sorts::NA | Sorts::NAT) => (s!("to_intervals"), Value::none()),
            _ if present.is_within(Sorts::DATETIME | datetimes64()) => (s!("to_datetimes"), Value::none()),
            _ if present.is_within(timedeltas()) => (s!("to_timedeltas"), Value::none()),
            _ => return Ok(None),
        };
        // pandas knows that strings still share their memory by finding this very array in the result.
        infer_in_python(vm, name, &[given.to_value(), option]).map(|array| (!array.is_none()).then_some(array))
    }
}

#[members(LIB)]
impl Functions {
    fn maybe_convert_objects(
        vm: &mut Vm,
        objects: &Ref<NdArray>,
        #[keyword]
        #[default(false)]
        try_float: bool,
        #[keyword]
        #[default(false)]
        safe: bool,
        #[keyword]
        #[default(true)]
        convert_numeric: bool,
        #[keyword]
        #[default(false)]
        convert_to_nullable_dtype: bool,
        #[keyword]
        #[default(false)]
        convert_non_numeric: bool,
        #[keyword] dtype_if_all_nat: Option<Value>,
    ) -> PyResult<Value> {
        let array = objects.get();
        check_dimensions(&array, 1)?;
        if array.kind() != Kind::Object {
            return Err(value_error!(
                "Buffer dtype mismatch, expected 'Python object' but got '{}'",
                array.dtype().name()
            ));
        }
        let (numeric, nullable, non_numeric) = (convert_numeric, convert_to_nullable_dtype, convert_non_numeric);
        let conversion = Conversion { try_float, safe, numeric, nullable, non_numeric };
        Ok(conversion.apply(vm, objects, &dtype_if_all_nat.into())?.unwrap_or_else(|| objects.to_value()))
    }
}
