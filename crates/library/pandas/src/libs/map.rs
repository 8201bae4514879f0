//! Calling a function on each item. The program can pause, and be dumped, inside it.

use montane_numpy::prelude::*;
use montane_numpy::{coerce, scalar};

use super::LIB;
use super::convert::Conversion;
use super::predicates::unboxed;
use crate::column::Line;
use crate::scalars::is_missing;

#[derive(State)]
#[state(name = "pandas.MapItems", check = Self::is_valid)]
struct Map {
    values: Array,
    function: Value,
    /// A byte for each item. Those that it flags are not given to the function.
    mask: Option<Array>,
    skips_missing: bool,
    /// What a skipped item becomes, unless it stays.
    replacement: Option<Value>,
    dtype: DType,
    converts: bool,
    results: HeapVec<Value>,
    /// Whether the function has been called on the next item.
    is_waiting: bool,
}

resumable!(Map, "pandas.map_infer");

impl Map {
    fn new(values: Array, function: Value, converts: bool) -> PyResult<Self> {
        let (mut results, dtype) = (HeapVec::new(), Kind::Object.into());
        results.grow(*values.shape().first().ok_or_else(|| type_error!("len() of unsized object"))?)?;
        let (mask, replacement) = (None, None);
        Ok(Self {
            values,
            function,
            mask,
            skips_missing: false,
            replacement,
            dtype,
            converts,
            results,
            is_waiting: false,
        })
    }

    fn is_valid(&self) -> bool {
        let fits = |mask: &Array| mask.is_valid() && mask.shape() == &self.values.shape()[..1];
        self.values.is_valid() && self.values.ndim() > 0 && self.mask.as_ref().is_none_or(fits)
    }

    #[inline]
    fn item(&self, vm: &mut Vm, row: usize) -> PyResult<Value> {
        if self.values.ndim() > 1 {
            return Ok(self.values.clone().indexed(0, row).into());
        }
        let offset = self.values.offset().wrapping_add_signed(self.values.strides()[0] * row as isize);
        if self.values.kind() == Kind::Object {
            self.values.object_at(offset)
        } else {
            scalar::get(vm, &self.values, offset, None)
        }
    }

    #[inline]
    fn is_skipped(&self, vm: &mut Vm, row: usize, item: &Value) -> PyResult<bool> {
        match &self.mask {
            _ if self.is_waiting => Ok(false),
            Some(mask) => {
                Ok(mask.read_at::<u8>(mask.offset().wrapping_add_signed(mask.strides()[0] * row as isize))? != 0)
            }
            None => Ok(self.skips_missing && is_missing(vm, item)?),
        }
    }

    fn finish(&mut self, vm: &mut Vm) -> PyResult<Value> {
        let results = Array::from_objects(std::mem::take(&mut self.results)).into_dtype(vm, &self.dtype)?;
        let converts = self.converts && results.kind() == Kind::Object;
        let results = NdArray::new(results);
        let converted = if converts { Conversion::NUMERIC.apply(vm, &results, &Value::none())? } else { None };
        Ok(converted.unwrap_or_else(|| results.into()))
    }
}

impl Routine for Map {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while self.results.len() < self.values.shape()[0] {
            let row = self.results.len();
            let item = self.item(vm, row)?;
            let result = if self.is_skipped(vm, row, &item)? {
                vm.charge(1)?;
                self.replacement.clone().unwrap_or(item)
            } else {
                self.is_waiting = true;
                let result = cx.call(vm, &self.function, &[item])?;
                self.is_waiting = false;
                unboxed(vm, result)?
            };
            self.results.add(result)?;
        }
        Ok(self.finish(vm)?)
    }
}

#[members(LIB)]
impl Functions {
    fn map_infer(
        vm: &mut Vm,
        #[named] arr: Array,
        #[named] f: Value,
        #[named]
        #[default(true)]
        convert: bool,
        #[named]
        #[default(false)]
        ignore_na: bool,
    ) -> Step {
        vm.run(Map { skips_missing: ignore_na, ..Map::new(arr, f, convert)? })
    }

    fn map_infer_mask(
        vm: &mut Vm,
        #[named] arr: &Value,
        #[named] f: Value,
        #[named] mask: Line,
        #[named]
        #[default(true)]
        convert: bool,
        #[named] na_value: Given<Value>,
        #[named] dtype: Option<DType>,
    ) -> Step {
        let mut map = Map::new(coerce::array(vm, arr, None)?, f, convert)?;
        montane_frames::pace::same_length(mask.len(), map.values.shape()[0])?;
        let no_default = vm.import_attr("_pandas_inference", s!("no_default"))?;
        map.replacement = na_value.0.filter(|value| !value.is(&no_default));
        map.mask = Some(if mask.item_size() == 1 { mask.0 } else { mask.cast(vm, Kind::Bool.into(), Order::C)? });
        map.dtype = dtype.unwrap_or(map.dtype);
        vm.run(map)
    }
}
